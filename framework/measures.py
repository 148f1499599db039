"""The contracts of matchers and measures."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Literal, Protocol

from spanbench.framework.components import Component
from spanbench.framework.model import Document, Mention
from spanbench.framework.results import Counts

Matcher = Callable[[Mention, Mention], object]
"""Gives a gold and a predicted mention a credit from 0 to 1. Labels and pairing belong to the scorer.

It is a function, or a callable dataclass whose fields are its parameters. These attributes let it be counted sooner:

- `needs_overlap`: it gives no credit unless the outer edges overlap. `overlap_suffices`: and full credit for any
  shared character. `half_for_overlap`: and full credit for the same spans, and half for any other shared character.
- `of_edges(begin, end, begins, ends)`: its credits for one continuous gold mention and NumPy arrays of the edges of
  continuous predictions that overlap it.
- `match_keys`: functions of a mention. It gives full credit if one of them is equal for the two, and else none.
- `spans_only`: it looks at nothing but offsets.
"""

Totals = Mapping[Any, float]


class Measure(Component):
    """Counts in each document, and computes its values from the sums. Intervals, tests and gates come with it."""

    _registered_as = "measure"

    # Whether a sweep that it ranks looks for the lowest value.
    lower_is_better: ClassVar[bool] = False
    # The sides that are narrowed to each label in turn, for a value by label.
    split_by_label: ClassVar[Literal["both", "gold", "neither"]] = "both"
    # False where a document that is drawn twice does not count twice, as with distinct names. It then has no interval.
    bootstraps: ClassVar[bool] = True
    # True if `compute` works as well when each total is an array, which makes resampling far quicker.
    takes_arrays: ClassVar[bool] = False

    def count(self, document: Document, gold: Sequence[Mention], predicted: Sequence[Mention]) -> Totals:
        """One document's counts, under any hashable keys. The mentions are those that are scored, in text order."""
        raise NotImplementedError(f"{type(self).__name__} does not define count()")

    def compute(self, totals: Totals) -> Mapping[str, float]:
        """The named values. A key that no document gave reads as 0."""
        raise NotImplementedError(f"{type(self).__name__} does not define compute()")


class Matches(Protocol):
    """One document under one matcher, at the scorer's level and with its pairing."""

    def by_label(self) -> Iterable[tuple[str, Counts]]:
        """Counts that add up to the document's. A label may come more than once."""

    def by_score(self) -> Iterable[tuple[float | None, Counts]]:
        """How the counts change as the predictions of a score join those of higher scores. None is the lowest."""


class MatchMeasure(Measure):
    """A measure of what the scorer has matched. It has values under each matcher, and works at every level."""

    def count_matches(self, matches: Matches) -> Mapping[Hashable, float]:
        raise NotImplementedError(f"{type(self).__name__} does not define count_matches()")
