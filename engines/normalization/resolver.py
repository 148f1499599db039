"""Chooses the genes of one mention, from its text and the document's. Other mentions play no part."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from spanbench.engines.normalization.context import TextContext
from spanbench.engines.normalization.index import Gene, Index
from spanbench.engines.normalization.lookup import Match
from spanbench.engines.normalization.regularization import content_words, key_of, telling_words, words_of
from spanbench.engines.taggers.gene_words import is_stop_word

FAMILY = "the name is that of a family or domain"
_FAMILY_AFTER = re.compile(
    r"\)?(?:[ -](?:gene|protein))?[ -]"
    r"(?:(?:super|sub)?famil(?:y|ies)|like|related|domains?|motifs?|repeats?|box)\b"
)
_DESCRIPTIVE = re.compile(r"(?:.*[ -])?(?!alpha|beta|gamma|delta|epsilon)[A-Za-z]+[a-z]{3}")
# What ends a name, as "alpha 1" does, is none by itself.
_MARKS = re.compile(r"\W*(?:(?:alpha|beta|gamma|delta|[α-ω])\W*\d*[A-Z]?|\w)\W*")
_PLURAL = re.compile(r"(?:[A-Z]{2}|ase|[a-z]{2}in|tor|gene|nel|ter|unit|form|zyme)s$")
# A descriptive name whose words more genes than this have is that of a class.
_MOST_GENES = 10


class WeighedGene(NamedTuple):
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

    def resolve(self, text: str, context: TextContext) -> list[Choice | str]:
        """For each name in a mention's text, its gene, or why it has none."""
        matches = self._matches(text, context)
        if self.abbreviations and not matches and (defined := self._defined(key_of(text), context)):
            matches = [defined.after("abbreviations")]
        return [self._veto(text, match) or self._choose(match, context) for match in matches] or [
            "the lexicon lacks the name"
        ]

    def names_family(self, text: str, end: int) -> bool:
        """Whether the words after `end` make the name before it that of a family or a domain."""
        return self.families and _FAMILY_AFTER.match(text, end) is not None

    def _matches(self, text: str, context: TextContext) -> list[Match]:
        """A loose match stands if the words that it leaves out are elsewhere in the document. The fewest win."""
        matches = []
        for match in self.matches(text):
            if "loose_matching" in match.steps:
                words = telling_words(words_of(match.name))
                omitted = [
                    (len(omission), id)
                    for id in match.ids
                    for omission in self.index.gene(id).omissions(words)
                    # The first of a family often goes without its number.
                    if omission - {"1"} <= context.words
                ]
                match = match._replace(ids=tuple(dict.fromkeys(id for n, id in omitted if n == min(omitted)[0])))
            if match.ids:
                matches.append(match)
        return matches

    def _defined(self, key: str, context: TextContext) -> Match | None:
        """The name that the document abbreviates to `key`, if the lexicon has it."""
        found = self._matches(context.long_forms[key], context) if key in context.long_forms else []
        if len(found) != 1 or {"parts", "conjunctions"} & {*found[0].steps} or self._is_generic(found[0]):
            return None
        return found[0]

    def _is_generic(self, match: Match) -> bool:
        """Whether a name, such as "serine protease", is part of the names of many genes and is none's own."""
        if not self.families or not _DESCRIPTIVE.fullmatch(match.name.removesuffix(" protein")):
            return False
        if any(key_of(self.index.gene(id).full_name) == match.key for id in match.ids):
            return False
        return len(self.index.with_words(telling_words(words_of(match.name)))) > _MOST_GENES

    def _veto(self, text: str, match: Match) -> str | None:
        if self.stop_words and (is_stop_word(match.name) or _MARKS.fullmatch(match.name)):
            return "the name is a stop word"
        is_plural = _PLURAL.search(text) and not {"parts", "conjunctions"} & {*match.steps}
        if self.families and (is_plural or self._is_generic(match)):
            return FAMILY
        return None

    def _choose(self, match: Match, context: TextContext) -> Choice | str:
        ids, grounds = match.ids, ""
        long_form = context.long_forms.get(match.key)
        defined = self._defined(match.key, context)
        if self.abbreviations and defined:
            shared = tuple(id for id in ids if id in defined.ids)
            if not shared and "loose_matching" in defined.steps:
                # The short form's exact match outweighs the long form's loose one.
                shared, defined = ids, None
            elif not shared:
                match = defined.after("abbreviations")
            elif shared != ids:
                grounds = f", and so is its long form '{long_form}'"
            ids = shared or match.ids
        genes = [self.index.gene(id) for id in ids]
        if self.long_form_veto and long_form and (words := content_words(words_of(long_form))):
            genes = [
                gene for gene in genes if (defined and gene.id in defined.ids) or words.intersection(gene.content_words)
            ]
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

    def _weigh(self, gene: Gene, match: Match, context: TextContext) -> WeighedGene:
        shared = sorted(context.content_words.intersection(gene.content_words) - content_words(words_of(match.name)))
        points: dict[str, float] = {
            "another of its names occurs": 3 * min(len(context.other_names(gene, match.key)), 2),
            "official symbol": key_of(gene.symbol) == match.key,
            "same spelling": 0.5 * (match.name in gene.names),
            "words of its description occur": sum(map(self.index.rarity, shared)),
            "its locus occurs": 3 * (self.locus and context.has_locus(gene)),
            "several lexicons agree": 0.5 * (gene.keys.get(match.key, 1) + len(gene.listings) - 2),
        }
        return WeighedGene(gene, sum(points.values()), tuple(ground for ground, value in points.items() if value))
