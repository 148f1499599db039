"""Adds up one system's counts under one matcher, and turns them into scores."""

from array import array
from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import Any

from spanbench.framework.results import Counts, Score


class Tally:
    def __init__(self) -> None:
        self.by_document = array("i")
        self._by_label: dict[str, list[int]] = {}

    def add_document(self, counts_by_label: Iterable[tuple[str, Counts]]) -> None:
        tp = fp = fn = 0
        for label, counts in counts_by_label:
            total = self._by_label.setdefault(label, [0, 0, 0])
            total[0] += counts[0]
            total[1] += counts[1]
            total[2] += counts[2]
            tp, fp, fn = tp + counts[0], fp + counts[1], fn + counts[2]
        self.by_document.extend((tp, fp, fn))

    def scores(self, *, per_label: bool, **identity: Any) -> list[Score]:
        """The total, and then each label. `identity` are the fields of `Score` that say what was scored."""
        labels = {label: Counts(*counts) for label, counts in sorted(self._by_label.items()) if any(counts)}
        total = Counts(*(sum(self.by_document[column::3]) for column in range(3)))
        if not per_label:
            return [make_score(total, label=None, **identity)]
        macro = {f"macro_{name}": _mean(labels, name) for name in ("precision", "recall", "f1")}
        return [
            make_score(total, label=None, **macro, **identity),
            *(make_score(counts, label=label, **identity) for label, counts in labels.items()),
        ]


def make_score(counts: Counts, **identity: Any) -> Score:
    return Score(**counts._asdict(), precision=counts.precision, recall=counts.recall, f1=counts.f1, **identity)


def _mean(labels: Mapping[str, Counts], measure: str) -> float:
    return fmean(getattr(counts, measure) for counts in labels.values()) if labels else 0.0
