"""Intervals and tests for any measure that is computed from sums of per-document counts."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, combinations
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from spanbench.consumers.statistics.group_means import group_estimate
from spanbench.consumers.statistics.intervals import ALPHA, Estimate, Interval
from spanbench.consumers.statistics.resampling import Floats, all_swapped_totals, bootstrap_totals, swapped_totals
from spanbench.consumers.statistics.significance import (
    ROUNDING,
    PValue,
    bootstrap_null,
    holm,
    least_p,
    resamples_for,
    tail_share,
)
from spanbench.framework.notes import Notes, Routine

# From totals (rows by columns) to named values, one for each row. NaN or infinity stands for undefined.
Compute = Callable[[Floats], Mapping[str, ArrayLike]]
Test = Literal["randomization", "bootstrap"]

# Below either of these, intervals can hold the truth clearly less often than they claim.
FEW_UNITS = 30
FEW_DEGREES = 5
# A run's default. Whoever asks for fewer resamples wants speed, so no more are drawn for them.
RAISED_FROM = 1000


@dataclass(frozen=True, kw_only=True)
class Difference:
    """A value of system `a` minus that of `b`. The other fields are those of `Comparison`."""

    a: str
    b: str
    delta: float
    interval: Interval | None
    p_value: float
    p_uncorrected: float
    p_is_bound: bool
    test: Test
    resamples: int


class _Pair(NamedTuple):
    a: str
    b: str
    delta: float
    interval: Interval | None
    found: PValue
    differing_units: int


class Resampler:
    """Resamples a corpus once, for all its systems and measures.

    `counts` has an array of units by columns for each (system, measure). All have the same units in the same
    order, and those of one measure have the same columns. Without `bootstraps` there are tests, but no intervals.
    """

    def __init__(
        self,
        counts: Mapping[tuple[str, str], Floats],
        resamples: int,
        seed: int,
        notes: Notes,
        unit: str = "document",
        *,
        bootstraps: bool = True,
    ) -> None:
        self._bootstraps = bootstraps
        self._resamples, self._seed, self._notes, self._unit = resamples, seed, notes, unit
        ends = accumulate(each.shape[1] for each in counts.values())
        self._columns = {key: slice(end - counts[key].shape[1], end) for key, end in zip(counts, ends, strict=True)}
        units = len(next(iter(counts.values())))
        self._counts = np.empty((units, sum(each.shape[1] for each in counts.values())), order="F")
        np.concatenate(list(counts.values()), axis=1, out=self._counts)
        self._totals: Floats = self._counts.sum(axis=0)
        self._drawn: dict[tuple[Test, int], Floats] = {}
        self._few_units = False

    def note_few_units(self) -> None:
        """For counts of mentions. This one warning then stands for those on single intervals."""
        notes, unit = self._notes, self._unit
        informative = int(self._counts.any(axis=1).sum())
        self._few_units = informative < FEW_UNITS
        if len(self._counts) < 2:
            notes.add(f"one {unit} is too few to resample, so there are no intervals")
        elif self._few_units:
            notes.add(
                f"only {informative} {unit}s hold a mention: too few to trust the intervals, "
                "which may be too narrow, or to show a small difference"
            )

    def intervals(self, system: str, measure: str, compute: Compute) -> dict[str, Interval]:
        """The 95% interval of each value that has one."""
        found = {}
        for name, estimate in self._estimates((system, measure), compute, self._resamples).items():
            if interval := self._interval(estimate, f"{name} of {system}, {measure}"):
                found[name] = interval
        return found

    def differences(self, measure: str, compute: Compute, name: str, test: Test) -> list[Difference]:
        """The value `name`, compared in each pair of the systems for which it is defined, with Holm's correction."""
        if test == "bootstrap" and (len(self._counts) < 2 or not self._bootstraps):
            self._notes.add("the randomization test is used, since the bootstrap cannot be")
            test = "randomization"
        estimates = {}
        for system in (system for system, its_measure in self._columns if its_measure == measure):
            estimate = self._estimates((system, measure), compute, self._resamples)[name]
            if math.isnan(estimate.observed):
                self._notes.count("values that are undefined, and so not compared", f"{name} of {system}, {measure}")
            else:
                estimates[system] = estimate
        resamples = self._test_resamples(math.comb(len(estimates), 2))
        tested = estimates
        if test == "bootstrap" and resamples > self._resamples:
            tested = {system: self._estimates((system, measure), compute, resamples)[name] for system in estimates}

        pairs = []
        for a, b in combinations(estimates, 2):
            difference = estimates[a] - estimates[b]
            size = max(abs(estimates[a].observed), abs(estimates[b].observed))
            columns_a, columns_b = self._columns[a, measure], self._columns[b, measure]
            differs = (self._counts[:, columns_a] != self._counts[:, columns_b]).any(axis=1)
            differing = int(np.count_nonzero(differs))
            if test == "bootstrap":
                found = tail_share(bootstrap_null(tested[a] - tested[b], self._seed), difference.observed, size)
                # Where few units differ, their resamples look surer than any test can be.
                found = found if found.p > least_p(differing) else PValue(least_p(differing))
            else:
                exact = differing < resamples.bit_length()
                if exact:
                    rows = self._counts[differs]
                    moved = all_swapped_totals(rows[:, columns_b] - rows[:, columns_a])
                else:
                    swapped = self._draw(test, resamples)
                    moved = swapped[:, columns_b] - swapped[:, columns_a]
                swapped_a, swapped_b = self._swap(columns_a, columns_b, moved)
                null = _values(compute, swapped_a)[name] - _values(compute, swapped_b)[name]
                found = tail_share(null, difference.observed, size, exact=exact)
            subject = f"{name} of {a} - {b}, {measure}"
            # Systems that agree everywhere need no warning.
            interval = self._interval(difference, subject) if differing else difference.interval()
            pairs.append(_Pair(a, b, difference.observed, interval, found, differing))
        self._note_hopeless(pairs, resamples, measure)
        return _corrected(pairs, test, resamples)

    def group_interval(self, measure: str, compute: Compute, name: str, runs: Sequence[str]) -> Interval | None:
        """The 95% interval of the mean over these systems, which are runs of one model."""
        estimates = [self._estimates((run, measure), compute, self._resamples)[name] for run in runs]
        return group_estimate(estimates, self._seed).interval()

    def group_differences(
        self, measure: str, compute: Compute, name: str, groups: Mapping[str, Sequence[str]]
    ) -> list[Difference]:
        """As `differences`, between the means of groups of runs, for a value that is always defined."""
        resamples = self._test_resamples(math.comb(len(groups), 2))
        estimates, counts = {}, {}
        for group, runs in groups.items():
            estimates[group] = [self._estimates((run, measure), compute, resamples)[name] for run in runs]
            counts[group] = np.mean([self._counts[:, self._columns[run, measure]] for run in runs], axis=0)
        pairs = []
        for a, b in combinations(groups, 2):
            difference = group_estimate(estimates[a], self._seed, minus=estimates[b])
            differing = int(np.count_nonzero((counts[a] != counts[b]).any(axis=1)))
            found = PValue(least_p(differing))
            if difference.errors is not None:
                size = max(abs(run.observed) for run in (*estimates[a], *estimates[b]))
                found = max(found, tail_share(difference.errors, difference.observed, size))
            pairs.append(_Pair(a, b, difference.observed, difference.interval(), found, differing))
        self._note_hopeless(pairs, resamples, measure)
        return _corrected(pairs, "bootstrap", resamples)

    @cached_property
    def _whole(self) -> bool:
        return bool((self._counts == np.rint(self._counts)).all())

    def _draw(self, kind: Test, resamples: int) -> Floats:
        if (kind, resamples) not in self._drawn:
            draw = bootstrap_totals if kind == "bootstrap" else swapped_totals
            self._drawn[kind, resamples] = draw(self._counts, resamples, self._seed)
        return self._drawn[kind, resamples]

    def _estimates(self, key: tuple[str, str], compute: Compute, resamples: int) -> dict[str, Estimate]:
        columns = self._columns[key]
        totals = self._totals[None, columns]
        observed = _values(compute, totals)
        if not self._bootstraps:
            return {name: Estimate(float(values[0]), values[:0], values[:0]) for name, values in observed.items()}
        resampled = _values(compute, self._draw("bootstrap", resamples)[:, columns])
        left_out = _values(compute, totals - self._counts[:, columns])
        return {name: Estimate(float(observed[name][0]), resampled[name], left_out[name]) for name in observed}

    def _swap(self, columns_a: slice, columns_b: slice, moved: Floats) -> tuple[Floats, Floats]:
        total_a, total_b = self._totals[columns_a], self._totals[columns_b]
        sides = total_a + moved, total_b - moved
        if not self._whole:
            # Fractions that cancel leave a trace, which a measure would divide by.
            for side in sides:
                side[abs(side) < ROUNDING * (abs(total_a) + abs(total_b))] = 0
        return sides

    def _interval(self, estimate: Estimate, subject: str) -> Interval | None:
        interval = estimate.interval()
        if math.isnan(estimate.observed) or len(estimate.left_out) < 2:
            return None
        if interval is None:
            self._notes.count("values with no interval, since most resamples leave them undefined", subject)
        elif np.isnan(estimate.resampled).any():
            self._notes.count("intervals that leave out the resamples in which the value is undefined", subject)
        if interval and not self._few_units:
            if math.isclose(*interval):
                self._notes.count(f"intervals that are too narrow, since all {self._unit}s score alike", subject)
            elif estimate.degrees_of_freedom < FEW_DEGREES:
                self._notes.count(f"intervals that may be too narrow, since a few {self._unit}s decide them", subject)
        return interval

    def _test_resamples(self, pairs: int) -> int:
        needed = resamples_for(pairs)
        if not RAISED_FROM <= self._resamples < needed:
            return self._resamples
        self._notes.add(
            Routine(f"the tests draw {needed:,} resamples, which Holm's correction needs for {pairs:,} pairs")
        )
        return needed

    def _note_hopeless(self, pairs: list[_Pair], resamples: int, measure: str) -> None:
        """Say which pairs could show no clear difference, however far apart their scores were."""
        by_units = holm([least_p(pair.differing_units) for pair in pairs])
        by_both = holm([max(least_p(pair.differing_units), pair.found.floor) for pair in pairs])
        for pair, least_by_units, least in zip(pairs, by_units, by_both, strict=True):
            if least_by_units < ALPHA <= least:
                self._notes.add(
                    f"{resamples:,} resamples are too few for a corrected p under {ALPHA} among {len(pairs):,} pairs, "
                    f"however great a difference; use {RAISED_FROM:,} or more"
                )
            elif least_by_units >= ALPHA and pair.differing_units:
                kind = f"comparisons in which too few {self._unit}s differ for a corrected p under {ALPHA}"
                self._notes.count(kind, f"{pair.a} and {pair.b} under {measure}")


def _values(compute: Compute, totals: Floats) -> dict[str, Floats]:
    with np.errstate(divide="ignore", invalid="ignore"):
        computed = compute(totals)
    found = {}
    for name, given in computed.items():
        values = np.asarray(given, dtype=np.float64)
        infinite = np.isinf(values)
        values = np.where(infinite, np.nan, values) if infinite.any() else values
        found[name] = values if values.ndim else np.full(len(totals), values)
    return found


def _corrected(pairs: list[_Pair], test: Test, resamples: int) -> list[Difference]:
    adjusted = holm([pair.found.p for pair in pairs])
    # A p at its floor may truly be anything smaller, and the correction can hand its value on to other pairs.
    lowest = holm([0 if pair.found.p == pair.found.floor else pair.found.p for pair in pairs])
    return [
        Difference(
            a=pair.a,
            b=pair.b,
            delta=pair.delta,
            interval=pair.interval,
            p_value=p_value,
            p_uncorrected=pair.found.p,
            p_is_bound=low < p_value,
            test=test,
            resamples=resamples,
        )
        for pair, p_value, low in zip(pairs, adjusted, lowest, strict=True)
    ]
