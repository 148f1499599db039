"""Intervals on scores, and comparisons of systems, from one consumer's per-document counts."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Literal

import numpy as np

from spanbench.consumers.statistics import resampling
from spanbench.framework.notes import Notes
from spanbench.framework.results import Comparison, DocumentCounts, Score

CONFIDENCE = 0.95
# Below this many units, percentile intervals are known to cover the truth less often than they claim.
FEW_UNITS = 30


class Inference:
    def __init__(self, table: DocumentCounts, resamples: int, seed: int, notes: Notes) -> None:
        self._table, self._resamples, self._seed, self._notes = table, resamples, seed, notes
        self._columns = {key: column for column, key in enumerate(table.counts)}
        columns = [np.asarray(flat, dtype=np.float64).reshape(-1, 3) for flat in table.counts.values()]
        self._counts = np.stack(columns, axis=1)
        self._totals = resampling.bootstrap_totals(self._counts, resamples, seed)
        self._usable = len(table.documents) > 1
        informative = int(self._counts.any(axis=(1, 2)).sum())
        if not self._usable:
            notes.add(f"one {table.unit} is too few to resample, so there are no intervals")
        elif informative < FEW_UNITS:
            notes.add(
                f"only {informative} {table.unit}s hold a mention: too few to trust the intervals, "
                "which come out too narrow, or to show a small difference"
            )

    def with_intervals(self, score: Score) -> Score:
        """A total with its intervals; any other score as it is."""
        if score.label is not None or not self._usable:
            return score
        resampled = resampling.measures(self._totals[:, self._columns[score.system, score.matcher]])
        precision, recall, f1 = (resampling.interval(values, CONFIDENCE) for values in resampled)
        return replace(
            score,
            precision_low=precision[0],
            precision_high=precision[1],
            recall_low=recall[0],
            recall_high=recall[1],
            f1_low=f1[0],
            f1_high=f1[1],
        )

    def comparisons(self, test: Literal["randomization", "bootstrap"]) -> list[Comparison]:
        """Every pair of systems under every matcher. The pairs under one matcher are corrected together."""
        systems = list(dict.fromkeys(system for system, _ in self._columns))
        if test == "bootstrap" and not self._usable:
            self._notes.add("the randomization test is used, since the bootstrap cannot be")
            test = "randomization"
        swapped = resampling.swapped_totals(self._counts, self._resamples, self._seed) if test != "bootstrap" else None
        found: list[Comparison] = []
        for matcher in dict.fromkeys(matcher for _, matcher in self._columns):
            found += _corrected([self._compare(a, b, matcher, swapped) for a, b in combinations(systems, 2)])
        if len(systems) * (len(systems) - 1) / 2 / (self._resamples + 1) >= 1 - CONFIDENCE:
            self._notes.add("with so few resamples and so many pairs no corrected p can be under 0.05; use more")
        return found

    def _compare(self, a: str, b: str, matcher: str, swapped: resampling.Floats | None) -> Comparison:
        column_a, column_b = self._columns[a, matcher], self._columns[b, matcher]
        counts_a, counts_b = self._counts[:, column_a], self._counts[:, column_b]
        delta = float(resampling.f1(counts_a.sum(axis=0)) - resampling.f1(counts_b.sum(axis=0)))
        deltas = resampling.f1(self._totals[:, column_a]) - resampling.f1(self._totals[:, column_b])
        low, high = resampling.interval(deltas, CONFIDENCE) if self._usable else (None, None)
        if swapped is None:
            p_value = resampling.bootstrap_p(deltas, delta)
        else:
            p_value = resampling.randomization_p(counts_a, counts_b, swapped[:, column_b] - swapped[:, column_a])
        return Comparison(
            corpus=self._table.corpus,
            consumer=self._table.consumer,
            a=a,
            b=b,
            matcher=matcher,
            delta_f1=delta,
            ci_low=low,
            ci_high=high,
            p_value=p_value,
            p_uncorrected=p_value,
            test="bootstrap" if swapped is None else "randomization",
            unit=self._table.unit,
            units=len(self._table.documents),
            resamples=self._resamples,
            seed=self._seed,
        )


def _corrected(family: Sequence[Comparison]) -> list[Comparison]:
    adjusted = resampling.holm([comparison.p_uncorrected for comparison in family])
    return [replace(comparison, p_value=p_value) for comparison, p_value in zip(family, adjusted, strict=True)]
