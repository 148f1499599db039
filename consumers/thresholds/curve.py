"""A precision-recall curve: the counts that each threshold gives."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from spanbench.framework.measures import Matches
from spanbench.framework.results import Counts, summed

# Part credit adds up with rounding errors, which must not decide between equal thresholds.
_DIGITS = 12


class Point(NamedTuple):
    """The counts if predictions under `threshold` are left out."""

    threshold: float
    counts: Counts


Chooser = Callable[[Sequence[Point]], Point | None]


class Steps:
    """Of some documents: the size of their gold, and how the counts change at each score."""

    def __init__(self) -> None:
        self.gold: float = 0
        self.at: dict[float, Counts] = defaultdict(lambda: Counts(0, 0, 0))

    def add(self, matches: Matches) -> None:
        self.gold += sum(counts.fn for _, counts in matches.by_label())
        for score, step in matches.by_score():
            self.gold -= step.fn
            if score is not None:
                self.at[score] = summed([self.at[score], step])

    def counts(self, threshold: float | None) -> Counts:
        """With no threshold, nothing is predicted."""
        kept = [step for score, step in self.at.items() if threshold is not None and score >= threshold]
        return summed([Counts(0, 0, self.gold), *kept])


def curve(folds: Sequence[Steps]) -> list[Point]:
    """A point for each distinct score, from the highest down."""
    tp: float = 0
    fp: float = 0
    fn = sum(fold.gold for fold in folds)
    points = {}
    for score, step in sorted((item for fold in folds for item in fold.at.items()), reverse=True):
        tp, fp, fn = tp + step.tp, fp + step.fp, fn + step.fn
        points[score] = Point(score, Counts(tp, fp, max(fn, 0)))
    return list(points.values())


def best_f1(points: Sequence[Point]) -> Point | None:
    """Of equal points, that with the highest threshold."""
    return max(points, key=lambda point: round(point.counts.f1, _DIGITS), default=None)


def best_recall(precision: float) -> Chooser:
    def choose(points: Sequence[Point]) -> Point | None:
        precise = [point for point in points if round(point.counts.precision - precision, _DIGITS) >= 0]
        return max(precise, key=lambda point: round(point.counts.recall, _DIGITS), default=None)

    return choose


def cross_validated(folds: Sequence[Steps], choosers: Sequence[Chooser]) -> list[Counts]:
    """For each fold, choose a threshold on the other folds and count it on this one; then add up."""
    by_fold = []
    for fold in folds:
        points = curve([other for other in folds if other is not fold])
        chosen = [choose(points) for choose in choosers]
        by_fold.append([fold.counts(point.threshold if point else None) for point in chosen])
    return [summed(counts) for counts in zip(*by_fold, strict=True)]
