"""Gathers each system's curve as the documents go by, and chooses its thresholds."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from math import inf
from typing import Any

from spanbench.consumers.scoring.counting_rules import CountingRules
from spanbench.consumers.statistics.folds import shuffled_folds
from spanbench.consumers.thresholds.curve import Point, Steps, best_f1, best_recall, cross_validated, curve
from spanbench.consumers.thresholds.tables import CURVES, THRESHOLDS, CurveSection, ThresholdSection
from spanbench.framework.components import Context
from spanbench.framework.errors import CorpusError
from spanbench.framework.input.min_score import unscored
from spanbench.framework.measures import Matches
from spanbench.framework.model import Layer
from spanbench.framework.notes import Notes
from spanbench.framework.results import Counts
from spanbench.framework.tables import Row

FOLDS = 10
_VALUES = ("precision", "recall", "f1", "tp", "fp", "fn")


class CurveTally:
    """`precisions` are those at which the best recall is wanted."""

    def __init__(self, rules: CountingRules, context: Context, *, precisions: Sequence[float], seed: int) -> None:
        self._rules, self._context, self._seed = rules, context, seed
        self._goals: list[float | None] = [None, *dict.fromkeys(precisions)]
        self._steps = {key: [Steps() for _ in range(FOLDS)] for key in product(context.layers, rules.matchers)}
        self._folds = shuffled_folds(FOLDS, seed)
        self._units = 0
        self._unscored: Counter[str] = Counter()

    def check(self, system: str, layer: Layer) -> None:
        """Look for predictions with no score. Once they are selected, a duplicate that has one may hide them."""
        selection = self._rules.selection
        self._unscored[system] += unscored(selection.labels.apply_to_layer(layer, Notes()), selection.level)

    def add(self, matches: Callable[[str, str], Matches]) -> None:
        """Of one document or sentence, for any system and matcher."""
        fold = next(self._folds)
        self._units += 1
        for key, steps in self._steps.items():
            steps[fold].add(matches(*key))

    def finish(self, unit: str) -> None:
        context = self._context
        if all(self._unscored[system] for system in context.layers):
            system = context.layers[0]
            raise CorpusError(
                f"a curve ranks by score, and {self._unscored[system]} of the predictions of '{system}' have none",
                hint="Give every prediction a score (`probabilities: true` for the CRF), or leave the curve out.",
            )
        for system in context.layers:
            kind = "predictions with no score, for which it has no curve"
            context.notes.about(system).count(kind, times=self._unscored[system])
        choices: list[Row] = []
        curves: list[Row] = []
        for (system, matcher), steps in self._steps.items():
            if not self._unscored[system]:
                place = {"corpus": context.corpus, "consumer": context.name, "system": system, "matcher": matcher}
                points = curve(steps)
                rounded = dict(zip(points, _rounded(points, self._rules.min_score), strict=True))
                curves += (place | _row(point, rounded) for point in points)
                tail = {"unit": unit, "seed": self._seed, "signature": self._rules.signature(matcher)}
                choices += ({**place, **row, **tail} for row in self._choices(steps[: self._units], points, rounded))
        context.results.add(ThresholdSection(THRESHOLDS, choices))
        context.results.add(CurveSection(CURVES, curves))

    def _choices(self, folds: list[Steps], points: list[Point], rounded: dict[Point, float]) -> Iterator[Row]:
        choosers = [best_f1 if goal is None else best_recall(goal) for goal in self._goals]
        validated = cross_validated(folds, choosers) if len(folds) > 1 else [None] * len(choosers)
        for goal, choose, counts in zip(self._goals, choosers, validated, strict=True):
            held_out = {f"cross_validated_{name}": value for name, value in _values(counts).items()}
            yield {"at_precision": goal, **_row(choose(points), rounded), **held_out, "folds": len(folds)}


def _row(point: Point | None, rounded: dict[Point, float]) -> dict[str, Any]:
    if point is None:
        return {"threshold": None, "min_score": None, **_values(None)}
    return {"threshold": point.threshold, "min_score": rounded[point], **_values(point.counts)}


def _values(counts: Counts | None) -> dict[str, float | None]:
    return {name: None if counts is None else getattr(counts, name) for name in _VALUES}


def _rounded(points: Sequence[Point], min_score: float | None) -> Iterator[float]:
    """Each threshold with as few digits as keep the same predictions. Plain rounding could drop the one that set it."""
    lowest = -inf if min_score is None else min_score
    for at, (threshold, _) in enumerate(points):
        below = points[at + 1].threshold if at + 1 < len(points) else lowest
        shorter = (round(round(threshold, n) - down * 10**-n, n) for n in range(2, 16) for down in (0, 1))
        yield next((value for value in shorter if below < value <= threshold), threshold)
