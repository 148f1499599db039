"""A logistic filter that decides, for each gene found in a document, whether the document is to be indexed by it."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from spanbench.engines.normalization.context import TextContext
from spanbench.engines.normalization.index import Index
from spanbench.engines.normalization.regularization import content_words, key_of, telling_words, words_of
from spanbench.engines.normalization.resolver import Choice
from spanbench.framework.model import Mention

WEIGHTS = Path(__file__).with_name("bc2gn_filter.json")

_REACH = 30
_HUMAN = re.compile(r"\bhuman(?: \S*)?$", re.IGNORECASE)
_OTHER_SPECIES = re.compile(
    r"\b(?:mouse|murine|rat|bovine|rabbit|chicken|yeast|cerevisiae|pombe|drosophila|xenopus|elegans|coli|viral|virus)"
    r"(?:\)?,? (?:\w+ )?\S*)?$",
    re.IGNORECASE,
)
_GENE_AFTER = re.compile(r"\b(?:gene|cDNA|mRNA|protein|transcript|locus|expression|promoter)\b")
_MODIFIER_AFTER = re.compile(
    r"-[a-z]{4}|\(?[+-]\)?(?!\w)| (?:receptors?|cells?|complex|pathway|binding|sites?|subunits)\b"
)


class Found(NamedTuple):
    """A mention with its genes. It is `trusted` if the first input layer holds it."""

    mention: Mention
    choices: Sequence[Choice]
    trusted: bool
    # Why it has no gene, if it has none.
    refusal: str


def gene_features(found: Sequence[Found], context: TextContext, index: Index) -> dict[str, dict[str, float]]:
    """The features of each gene that some mention names."""
    by_gene: dict[str, list[tuple[Found, Choice]]] = defaultdict(list)
    for one in found:
        for choice in one.choices:
            by_gene[choice.gene.id].append((one, choice))
    trusted = [one.mention for one in found if one.trusted and one.choices]
    return {id: _features(sightings, trusted, context, index) for id, sightings in by_gene.items()}


def _features(
    sightings: Sequence[tuple[Found, Choice]], trusted: Sequence[Mention], context: TextContext, index: Index
) -> dict[str, float]:
    text, gene = context.text, sightings[0][1].gene
    mentions = {one.mention for one, _ in sightings}
    believed = {one.mention for one, _ in sightings if one.trusted}
    matches = {choice.match for _, choice in sightings}
    keys = {match.key for match in matches}
    names = {match.name for match in matches}
    shared = context.content_words & gene.content_words - content_words(words_of(" ".join(names)))
    others = [other for other in trusted if other not in mentions]

    def share(holds: Sequence[object]) -> float:
        return sum(map(bool, holds)) / len(holds)

    def lead_in(mention: Mention) -> str:
        """The words before the mention, and its own first word, since some taggers include the species."""
        first_word = text[mention.begin : mention.end].partition(" ")[0]
        return text[max(0, mention.begin - _REACH) : mention.begin] + first_word

    return {
        "trusted": bool(believed),
        "trusted mentions": math.log1p(len(believed)),
        "share trusted": min(1, len(believed) / max(1, sum(map(context.count, keys)))),
        "in the title": min(m.begin for m in mentions) < context.title_end,
        "several names": len(keys) > 1,
        "another name occurs": any(context.other_names(gene, key) for key in keys),
        "description words": math.log1p(math.fsum(map(index.rarity, shared))),
        "locus": context.has_locus(gene),
        "official symbol": key_of(gene.symbol) in keys,
        "full name": key_of(gene.full_name) in keys,
        "same spelling": bool(names & gene.names),
        "name in several lexicons": any(gene.keys[key] > 1 for key in keys),
        "gene in several lexicons": len(gene.listings) > 1,
        "ambiguous": all(len(match.ids) > 1 for match in matches),
        "loose": all("loose_matching" in match.steps for match in matches),
        "part": all("parts" in match.steps for match in matches),
        "conjunct": any("conjunctions" in match.steps for match in matches),
        "defined": any(key in context.long_forms for key in keys),
        "length": math.log(min(10, max(map(len, keys)))),
        "has a digit": any(char.isdigit() for key in keys for char in key),
        "lower case": all(name[1:].islower() and name.replace(" ", "").isalpha() for name in names),
        "one word": all(name[1:].islower() and name.isalpha() for name in names),
        "genes with its words": math.log1p(min(len(index.with_words(telling_words(words_of(n)))) for n in names)),
        "stem of a family": all(sum(bool(index.ids(key + end)) for end in "123ab") > 1 for key in keys),
        "plural occurs": any(context.count(key + "s") for key in keys),
        "inside another mention": share(
            [any(other.begin <= m.begin and m.end <= other.end for other in others) for m in mentions]
        ),
        "after human": any(_HUMAN.search(lead_in(m)) for m in mentions),
        "after another species": share([_OTHER_SPECIES.search(lead_in(m)) for m in mentions]),
        "called a gene": any(_GENE_AFTER.search(text, max(m.begin, m.end - 8), m.end + 12) for m in mentions),
        "modifies the next word": share([_MODIFIER_AFTER.match(text, m.end) for m in mentions]),
    }


class Filter(NamedTuple):
    bias: float
    weights: Mapping[str, float]
    # The least probability at which a gene is kept.
    threshold: float

    def probability(self, features: Mapping[str, float]) -> float:
        total = self.bias + math.fsum(weight * features[name] for name, weight in self.weights.items())
        return (1 + math.tanh(total / 2)) / 2

    def kept(self, found: Sequence[Found], context: TextContext, index: Index) -> dict[str, float]:
        """The genes to keep, with their probabilities."""
        rated = ((id, self.probability(features)) for id, features in gene_features(found, context, index).items())
        return {id: probability for id, probability in rated if probability >= self.threshold}


@cache
def shipped_filter() -> Filter:
    return Filter(**json.loads(WEIGHTS.read_text(encoding="utf-8")))
