"""The combiners of Baumgartner, Cohen and Hunter (2008), and plain union."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

from spanbench.engines.combiners.ballots import DISPUTED, Candidate, candidates_of, rivals_of
from spanbench.framework.errors import ConfigError, suggest
from spanbench.framework.model import Document, Mention
from spanbench.framework.variants import VariantCombiner, Variants

# Votes are counted in whole billionths, so that 0.1 + 0.7 reaches 0.8, in any order.
_VOTE = 10**9
_MAX_WEIGHT = 10**6


@dataclass(frozen=True, kw_only=True)
class Combiner(VariantCombiner):
    """A vote, and then perhaps the removal of overlaps. The order of the inputs never matters."""

    ignore_labels: bool = False
    # These are voted on together with span and label, and kept.
    attribute: tuple[str, ...] = ()

    removes_overlaps: ClassVar[bool] = False
    keeps_every_reading: ClassVar[bool] = False

    def votes_of(self, layer: str) -> int:
        return _VOTE

    @property
    def votes_needed(self) -> int:
        return _VOTE

    def check(self, inputs: Sequence[str]) -> None:
        if not inputs:
            raise ConfigError("there is no layer to combine", hint="Name some under `in`.")

    def annotate(self, document: Document) -> Iterable[Mention]:
        votes, needed = {name: self.votes_of(name) for name in document.layers}, self.votes_needed
        candidates = candidates_of(document, ignore_labels=self.ignore_labels, attributes=self.attribute)
        elected = [candidate for candidate in candidates if sum(votes[name] for name in candidate.voters) >= needed]
        if self.removes_overlaps:
            kept: set[int] = set()
            for at, rivals in enumerate(rivals_of(elected)):
                if kept.isdisjoint(rivals):
                    kept.add(at)
            elected = [elected[at] for at in kept]
        return sorted(mention for candidate in elected for mention in self._identified(candidate, document))

    def _identified(self, candidate: Candidate, document: Document) -> list[Mention]:
        if not candidate.readings:
            return [candidate.mention]
        readings = candidate.ranked_readings()
        if not self.keeps_every_reading:
            if readings[0].meaning != readings[-1].meaning:
                document.note(DISPUTED, candidate.place(document))
            readings = [max(readings, key=lambda reading: sum(map(self.votes_of, reading.backers)))]
        return [candidate.mention._replace(ids=reading.ids) for reading in readings]

    def shared_work(self) -> Hashable:
        return self.ignore_labels, tuple(self.attribute)

    @classmethod
    def combine_variants(cls, combinations: Sequence[tuple[Self, Sequence[str]]]) -> Callable[[Document], Variants]:
        from spanbench.engines.combiners.elections import Election, Elections

        elections = [
            Election(
                {name: combiner.votes_of(name) for name in inputs},
                combiner.votes_needed,
                combiner.removes_overlaps,
                combiner.keeps_every_reading,
            )
            for combiner, inputs in combinations
        ]
        first = combinations[0][0]
        return Elections(elections, ignore_labels=first.ignore_labels, attributes=first.attribute)


@dataclass(frozen=True, kw_only=True)
class Union(Combiner):
    """Keep every mention of every input layer, once."""

    keeps_every_reading: ClassVar[bool] = True


@dataclass(frozen=True, kw_only=True)
class Overlap(Combiner):
    """Take the mentions of all input layers, longest first, and keep each that overlaps none kept so far.

    Ties go to the earlier begin, then to the label that sorts first.
    """

    removes_overlaps: ClassVar[bool] = True


@dataclass(frozen=True, kw_only=True)
class Consensus(Combiner):
    """Keep a mention (span and label) when at least `threshold` input layers hold it.

    `weights` gives some layers, by name, another vote than 1; `threshold` is then a sum of weights.
    """

    threshold: int | float = 2
    weights: dict[str, float] = field(default_factory=dict)

    def votes_of(self, layer: str) -> int:
        return round(self.weights.get(layer, 1) * _VOTE)

    @property
    def votes_needed(self) -> int:
        return round(self.threshold * _VOTE)

    def on_subset(self, inputs: Sequence[str]) -> Self:
        return replace(self, weights={name: self.weights.get(name, 1.0) for name in inputs}) if self.weights else self

    def check(self, inputs: Sequence[str]) -> None:
        super().check(inputs)
        for name, weight in self.weights.items():
            if name not in inputs:
                raise ConfigError(f"'{name}' has a weight and is no input", key="weights", hint=suggest(name, inputs))
            if not 1 / _VOTE <= weight <= _MAX_WEIGHT:
                hint = f"Use a number above 0, up to {_MAX_WEIGHT:,}. To silence a layer, leave it out."
                raise ConfigError(f"the weight of '{name}' is {weight:g}", key="weights", hint=hint)
        if self.weights:
            total = sum(map(self.votes_of, inputs))
            if not 0 < self.threshold <= _MAX_WEIGHT * len(inputs) or not 0 < self.votes_needed <= total:
                message = f"threshold is {self.threshold}, and the weights add up to {total / _VOTE:g}"
                raise ConfigError(message, key="threshold", hint="Use more than 0, and at most that sum.")
        elif self.threshold not in range(2, len(inputs) + 1):
            hint = "Use a whole number from 2 to the number of input layers. For a threshold of 1, use `union`."
            layers = f"{len(inputs)} input layer{'s' * (len(inputs) > 1)}"
            raise ConfigError(f"threshold is {self.threshold}, with {layers}", key="threshold", hint=hint)


@dataclass(frozen=True, kw_only=True)
class ConsensusOverlap(Consensus):
    """`consensus`, and then `overlap` among the mentions that it keeps."""

    removes_overlaps: ClassVar[bool] = True
