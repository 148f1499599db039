"""Everything that decides a count, and one document's counts under it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from operator import sub

from spanbench.consumers.scoring.coverage import covered_units, tokens_of
from spanbench.consumers.scoring.flat import FLAT_MATCHERS, flat_pairs
from spanbench.consumers.scoring.overlaps import Mentions
from spanbench.consumers.scoring.pairing import Credits, Pairing, check_recounts, count, independent_parts, pair
from spanbench.consumers.scoring.relations import RelationSelection
from spanbench.consumers.scoring.selection import Group, Groups, Layers, Selection, score_order
from spanbench.framework.input.min_score import above
from spanbench.framework.labels import LabelRules
from spanbench.framework.measures import Matcher, Measure
from spanbench.framework.model import RESERVED_LAYERS, Document, Layer
from spanbench.framework.notes import Notes
from spanbench.framework.results import Counts, Signature
from spanbench.framework.uima.choice import TypeChoice

# Raised when a rule of counting changes, so that old and new scores do not look comparable.
RULES_VERSION = 1
COVERAGE_LEVELS = ("character", "token")
# Their units are equal or not. Their one matcher is `strict`, under the level's name.
EXACT_LEVELS = ("document", *COVERAGE_LEVELS)


@dataclass(frozen=True, kw_only=True)
class CountingRules:
    selection: Selection
    matchers: Mapping[str, Matcher] = field(default_factory=dict)
    measures: Mapping[str, Measure] = field(default_factory=dict)
    pairing: Pairing = "one-to-one"
    alternatives: bool = False
    min_score: float | None = None
    # For the signature, where the minimum score or some of the label rules were applied before the selection.
    signed_labels: LabelRules | None = field(default=None, compare=False)
    signed_min_score: float | None = field(default=None, compare=False)
    # The UIMA types that were read as the mentions.
    types: TypeChoice | None = None

    @property
    def has_labels(self) -> bool:
        return self.selection.level != "document" and not self.selection.labels.ignore

    @property
    def between_concepts(self) -> bool:
        return isinstance(self.selection, RelationSelection) and self.selection.between_concepts

    @cached_property
    def takes_mentions_as_given(self) -> bool:
        """Whether all that are distinct and not empty count, by their spans and labels alone."""
        selection = self.selection
        selects = selection.labels or selection.attributes or self.min_score is not None
        return selection.level == "mention" and not selects

    def signature(self, matcher: str | None) -> str:
        """With no matcher, that of a measure which needs none."""
        level, labels = self.selection.level, self.signed_labels or self.selection.labels
        pairing = "alternatives" if self.alternatives else self.pairing
        parts = {
            "rules": RULES_VERSION,
            "level": level,
            "match": matcher,
            "pairing": matcher and level not in EXACT_LEVELS and pairing,
            "map": ",".join(f"{source}={target}" for source, target in sorted(labels.map.items())),
            "only": ",".join(sorted(labels.only)),
            "labels": labels.ignore and "ignored",
            "ids": self.selection.ignore_id_prefix and level in ("concept", "document", "relation") and "bare",
            "attributes": ",".join(sorted(self.selection.attributes)),
            "direction": isinstance(self.selection, RelationSelection) and self.selection.undirected and "ignored",
            "min_score": self.signed_min_score is not None and repr(self.signed_min_score),
            "type": self.types and ",".join(sorted(self.types.types)),
            "feature": self.types and self.types.feature,
            "id_feature": self.types and self.types.id_feature,
        }
        return str(Signature({key: str(value) for key, value in parts.items() if value}))

    def layer(self, document: Document, name: str, notes: Notes) -> Layer:
        """The layer to select from: empty if the document lacks it, and without predictions that score too low."""
        layer = document.layer(name) if document.has_layer(name) else Layer()
        if self.min_score is None or name in RESERVED_LAYERS:
            return layer
        return above(layer, self.min_score, self.selection.level, notes)

    def groups(self, document: Document, name: str) -> Groups:
        """What is scored in a layer, for a consumer that leaves the notes on the rest to the scorer."""
        return self.selection.groups(self.layer(document, name, Notes()), document.id, Notes())

    def units(self, document: Document, mentions: Layers) -> Layers:
        """What the level counts, from the selected mentions of each layer."""
        if self.selection.level not in COVERAGE_LEVELS:
            return mentions
        tokens = tokens_of(document) if self.selection.level == "token" else None
        return {name: covered_units(groups, document, tokens) for name, groups in mentions.items()}

    def pair(self, matcher: str, gold: Mentions, predicted: Mentions, alternatives: Mentions) -> Credits:
        """Of one group."""
        return pair(self.matchers[matcher], gold, predicted, self.pairing, alternatives if self.alternatives else None)

    def count(self, matcher: str, gold: Mentions, predicted: Mentions, alternatives: Mentions) -> Counts:
        """Of one group."""
        return count(self.matchers[matcher], gold, predicted, self.pairing, alternatives if self.alternatives else None)

    def count_all(self, gold: Mentions, predicted: Mentions, alternatives: Mentions) -> tuple[float, ...]:
        """The tp, fp and fn of one group under each matcher in turn."""
        if (places := self._flat_places) and (pairs := flat_pairs(gold, predicted)):
            return _flat_row(places, pairs, len(gold), len(predicted))
        return tuple(count for matcher in self.matchers for count in self.count(matcher, gold, predicted, alternatives))

    @cached_property
    def _flat_places(self) -> tuple[int, ...]:
        """Where `flat_pairs` gives each matcher's count. Empty if it does not count by these rules."""
        matchers = self.matchers.values()
        if self.alternatives or self.pairing != "one-to-one" or any(each not in FLAT_MATCHERS for each in matchers):
            return ()
        return tuple(map(FLAT_MATCHERS.index, matchers))


@lru_cache(maxsize=4096)
def _flat_row(places: tuple[int, ...], pairs: tuple[int, ...], golds: int, predictions: int) -> tuple[int, ...]:
    return tuple(count for at in places for count in (pairs[at], predictions - pairs[at], golds - pairs[at]))


@dataclass(frozen=True)
class DocumentMatches:
    """The `Matches` of one system in one document."""

    rules: CountingRules
    matcher: str
    gold: Groups
    predicted: Groups
    alternatives: Groups

    def total(self) -> Counts:
        return Counts(*map(sum, zip((0, 0, 0), *(counts for _, counts in self.by_label()), strict=True)))

    def by_label(self) -> Iterator[tuple[str, Counts]]:
        for group, sides in self._groups():
            yield group[0], self.rules.count(self.matcher, *sides)

    def by_score(self) -> Iterator[tuple[float | None, Counts]]:
        for _, sides in self._groups():
            for part in independent_parts(self.rules.matchers[self.matcher], *sides):
                gold, predicted, others = ([side[at] for at in own] for side, own in zip(sides, part, strict=True))
                before = Counts(0, 0, len(gold))
                scores = sorted({mention.score for mention in predicted}, key=score_order, reverse=True)
                check_recounts(self.rules.matchers[self.matcher], gold, predicted, len(scores))
                for score in scores:
                    kept = [mention for mention in predicted if score_order(mention.score) >= score_order(score)]
                    counts = self.rules.count(self.matcher, gold, kept, others)
                    yield score, Counts(*map(sub, counts, before))
                    before = counts

    def _groups(self) -> Iterator[tuple[Group, list[Mentions]]]:
        for group in {**self.gold, **self.predicted}:
            yield group, [side.get(group, ()) for side in (self.gold, self.predicted, self.alternatives)]
