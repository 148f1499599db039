"""Chooses the genes of one mention, from its text and the document's. Other mentions play no part."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from spanbench.engines.normalization.context import Context
from spanbench.engines.normalization.index import Gene, Index
from spanbench.engines.normalization.lookup import Match
from spanbench.engines.normalization.regularization import content_words, exact_key, words_of
from spanbench.engines.taggers.gene_words import STOP_WORDS

NOT_LISTED = "the lexicon lacks the name"
_FAMILY_AFTER = re.compile(
    r"\)?(?:[ -](?:gene|protein))?[ -](?:(?:super|sub)?famil(?:y|ies)|like|related|domains?|motifs?|repeats?|box|type)\b"
)
_PLURAL = re.compile(r"(?:[A-Z]{2}|ase|[a-z]{2}in|tor|gene|nel|ter|unit|form|zyme)s$")
W = dict(name=3.0, symbol=1.0, spelled=0.5, words=1.0, locus=3.0, listed=0.5, long=3.0)


class Candidate(NamedTuple):
    """A gene that goes by a name, and what speaks for it."""

    gene: Gene
    points: float
    grounds: tuple[str, ...]


class Choice(NamedTuple):
    """The gene chosen for one name."""

    match: Match
    gene: Gene
    # How it was told from other genes of that name.
    grounds: str = ""

    @property
    def reason(self) -> str:
        gene = f"{self.gene.id} ({self.gene.symbol})" if self.gene.symbol else self.gene.id
        steps = f", found by {' and '.join(dict.fromkeys(self.match.steps))}" if self.match.steps else ""
        return f"'{self.match.name}' is a name of {gene}{steps}{self.grounds}"


@dataclass(frozen=True, kw_only=True)
class Resolver:
    index: Index
    matches: Callable[[str], list[Match]]
    abbreviations: bool
    disambiguation: bool
    locus: bool
    margin: float
    stop_words: bool
    families: bool
    long_form_veto: bool

    def resolve(self, text: str, context: Context) -> list[Choice | str]:
        """For each name in a mention's text, its gene, or why it has none."""
        matches = self.matches(text)
        if self.abbreviations and not matches:
            key = exact_key(words_of(text))
            if defined := self._defined(key, context):
                matches = [defined.after("abbreviations")]
        return [self._veto(text, match) or self._choose(match, context) for match in matches] or [NOT_LISTED]

    def names_family(self, text: str, end: int) -> bool:
        """Whether the words after `end` make the name before it that of a family or a domain."""
        return self.families and _FAMILY_AFTER.match(text, end) is not None

    def _defined(self, key: str, context: Context) -> Match | None:
        """The name that the document abbreviates to `key`, if the lexicon has it."""
        found = self.matches(context.long_forms[key]) if key in context.long_forms else []
        return found[0] if len(found) == 1 and not {"parts", "conjunctions"} & {*found[0].steps} else None

    def _veto(self, text: str, match: Match) -> str | None:
        name = match.name
        is_listed = name in STOP_WORDS or (name.istitle() and name.lower() in STOP_WORDS)
        if self.stop_words and (is_listed or len(match.key) < 2 or not any(map(str.isalpha, name))):
            return "the name is a stop word"
        if self.families and _PLURAL.search(text) and not {"parts", "conjunctions"} & {*match.steps}:
            return "the name is that of a family"
        return None

    def _choose(self, match: Match, context: Context) -> Choice | str:
        ids, grounds = match.ids, ""
        long_form = context.long_forms.get(match.key)
        defined = self._defined(match.key, context)
        if self.abbreviations and defined:
            shared = tuple(id for id in ids if id in defined.ids)
            if not shared:
                match = defined.after("abbreviations")
            elif shared != ids:
                grounds = f", and so is its long form '{long_form}'"
            ids = shared or defined.ids
        genes = [self.index.gene(id) for id in ids]
        if self.long_form_veto and long_form and (words := content_words(words_of(long_form))):
            genes = [gene for gene in genes if (defined and gene.id in defined.ids) or words.intersection(gene.words)]
            if not genes:
                return "the document defines the name as something else"
            if len(genes) < len(ids):
                grounds = f", and fits its long form '{long_form}'"
        if len(genes) == 1:
            return Choice(match, genes[0], grounds)
        if self.disambiguation:
            best, second, *_ = sorted((self._weigh(gene, match, context) for gene in genes), key=lambda c: -c.points)
            if (lead := round(best.points - second.points, 6)) > self.margin:
                why = f", which leads {second.gene.id} by {lead:.1f} points ({', '.join(best.grounds)})"
                return Choice(match, best.gene, grounds + why)
        return "several genes have the name"

    def _weigh(self, gene: Gene, match: Match, context: Context) -> Candidate:
        shared = sorted(context.content_words.intersection(gene.words) - content_words(words_of(match.name)))
        points = {
            "another of its names occurs": W["name"] * min(len(context.other_names(gene, match.key)), 2),
            "official symbol": W["symbol"] * (exact_key(words_of(gene.symbol)) == match.key),
            "same spelling": W["spelled"] * (match.name in gene.names),
            "words of its description occur": W["words"] * sum(map(self.index.rarity, shared)),
            "its locus occurs": W["locus"] * (self.locus and context.has_locus(gene)),
            "several lexicons agree": W["listed"] * (gene.keys.get(match.key, 1) + gene.listings - 2),
        }
        return Candidate(gene, sum(points.values()), tuple(ground for ground, value in points.items() if value))
