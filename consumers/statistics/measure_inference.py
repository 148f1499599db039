"""Intervals and paired tests for any measure, from its per-document counts."""

from collections import Counter
from collections.abc import Container, Hashable, Sequence
from functools import partial

import numpy as np

from spanbench.consumers.scoring.measuring import MeasureTally, compute
from spanbench.consumers.statistics.intervals import Interval
from spanbench.consumers.statistics.resampler import RAISED_FROM, Difference, Resampler, Test
from spanbench.consumers.statistics.resampling import Floats
from spanbench.framework.measures import Measure
from spanbench.framework.notes import Notes

# With more keys than this, such as one for each name or score, only a run's default of resamples is drawn.
_MANY_KEYS = 200
# Documents or resamples, times keys, times systems: 800 MB.
_MOST_CELLS = 100_000_000


def compute_rows(
    name: str, measure: Measure, keys: Sequence[Hashable], constant: Container[Hashable], totals: Floats
) -> dict[str, Floats]:
    """The measure's values for each row of `totals`, whose columns are `keys`. NaN stands for undefined."""
    if measure.takes_arrays:
        values = measure.compute(Counter(dict(zip(keys, totals.T, strict=True))))
        return {key: np.broadcast_to(value, len(totals)) for key, value in values.items()}
    rows = [compute(name, measure, dict(zip(keys, row.tolist(), strict=True)), constant) for row in totals]
    names = dict.fromkeys(key for row in rows for key in row)
    return {key: np.array([row.get(key, np.nan) for row in rows]) for key in names}


class MeasureInference:
    """For the tallies of one measure under one matcher, a tally for each system. `names` are those of its values."""

    def __init__(
        self, tallies: Sequence[MeasureTally], names: Sequence[str], resamples: int, seed: int, notes: Notes, unit: str
    ) -> None:
        first = tallies[0]
        self._name, self._names = first.name, names
        keys = list(dict.fromkeys(key for tally in tallies for counts in tally.by_document for key in counts))
        constant = set.intersection(*(tally.constant_keys() for tally in tallies))
        self._compute_rows = partial(compute_rows, first.name, first.measure, keys, constant)
        self._resampler: Resampler | None = None
        if len(keys) > _MANY_KEYS and resamples > RAISED_FROM:
            resamples = RAISED_FROM
            notes.add(f"'{first.name}' has many distinct counts, so it gets {resamples:,} resamples")
        if max(len(first.by_document), resamples) * len(keys) * len(tallies) > _MOST_CELLS:
            notes.add(f"'{first.name}' has too many distinct counts to resample, so it has no interval or test")
        elif keys:
            counts = {(tally.system, first.name): _as_array(tally, keys) for tally in tallies}
            self._resampler = Resampler(counts, resamples, seed, notes, unit, bootstraps=first.measure.bootstraps)

    def intervals(self, system: str) -> dict[str, Interval]:
        return self._resampler.intervals(system, self._name, self._compute) if self._resampler else {}

    def differences(self, value: str, test: Test) -> list[Difference]:
        return self._resampler.differences(self._name, self._compute, value, test) if self._resampler else []

    def _compute(self, totals: Floats) -> dict[str, Floats]:
        values = self._compute_rows(totals)
        return {name: values.get(name, np.full(len(totals), np.nan)) for name in self._names}


def _as_array(tally: MeasureTally, keys: Sequence[Hashable]) -> Floats:
    columns = {key: at for at, key in enumerate(keys)}
    table = np.zeros((len(tally.by_document), len(keys)))
    for row, counts in zip(table, tally.by_document, strict=True):
        for key, count in counts.items():
            row[columns[key]] = count
    return table
