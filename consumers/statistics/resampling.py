"""The bootstrap, approximate randomization and Holm's correction, on additive counts.

Counts are arrays whose first axis is the unit (a document) and whose last is tp, fp and fn. The random draws
depend only on the seed and the number of units, so no result depends on what else is scored beside it.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# How many weights are held at once. It must not change, since the coin's draws depend on it.
_BLOCK = 1 << 18
# How many units are drawn at once: few enough for the processor's cache. The draws do not depend on it.
_DRAWS = 1 << 14
# Differences that are equal on paper can differ in their last bits.
_TIE = 1e-12


def measures(counts: Floats) -> tuple[Floats, Floats, Floats]:
    """Precision, recall and F1 along the last axis. A zero denominator gives 0."""
    tp, fp, fn = counts[..., 0], counts[..., 1], counts[..., 2]
    return tp / np.maximum(tp + fp, 1), tp / np.maximum(tp + fn, 1), 2 * tp / np.maximum(2 * tp + fp + fn, 1)


def f1(counts: Floats) -> Floats:
    return measures(counts)[2]


def bootstrap_totals(counts: Floats, resamples: int, seed: int) -> Floats:
    """The totals of each resample of the units, drawn with replacement. All systems share the draws."""
    units = len(counts)
    random = np.random.default_rng([seed, 0])

    def draw(weights: Floats) -> None:
        for rows in _blocks(len(weights), units, _DRAWS):
            drawn = random.integers(0, units, weights[rows].shape)
            drawn += units * np.arange(len(drawn))[:, None]
            weights[rows] = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)

    return _weighted_totals(counts, resamples, draw)


def swapped_totals(counts: Floats, resamples: int, seed: int) -> Floats:
    """For each resample, the totals over the units that a coin chose to swap."""
    random = np.random.default_rng([seed, 1])

    def draw(weights: Floats) -> None:
        weights[:] = random.integers(0, 2, weights.shape, dtype=np.bool_)

    return _weighted_totals(counts, resamples, draw)


def interval(values: Floats, confidence: float) -> tuple[float, float]:
    """The percentile interval."""
    low, high = np.quantile(values, [(1 - confidence) / 2, (1 + confidence) / 2])
    return float(low), float(high)


def randomization_p(a: Floats, b: Floats, moved: Floats) -> float:
    """The two-sided p-value of the difference in F1, if a unit's two answers could as well have been swapped.

    `moved` is `swapped_totals` of b minus that of a. Where the units that differ allow no more assignments
    than that has rows, all are enumerated instead, and the value is exact.
    """
    differences = (b - a)[(a != b).any(axis=1)]
    exact = 2 ** len(differences) <= len(moved)
    if exact:
        moved = ((np.arange(2 ** len(differences))[:, None] >> np.arange(len(differences))) & 1) @ differences
    total_a, total_b = a.sum(axis=0), b.sum(axis=0)
    observed = abs(f1(total_a) - f1(total_b))
    as_large = int((abs(f1(total_a + moved) - f1(total_b - moved)) >= observed - _TIE).sum())
    # A sample counts the observed assignment too, so that p is never 0.
    return as_large / len(moved) if exact else (as_large + 1) / (len(moved) + 1)


def bootstrap_p(deltas: Floats, observed: float) -> float:
    """The two-sided p-value of the paired bootstrap, whose differences are shifted to centre on zero."""
    return (int((abs(deltas - observed) >= abs(observed) - _TIE).sum()) + 1) / (len(deltas) + 1)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction: each p-value adjusted for all of these being tested together."""
    adjusted = [0.0] * len(p_values)
    floor = 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = adjusted[index] = max(floor, min(1.0, (len(p_values) - rank) * p_values[index]))
    return adjusted


def _weighted_totals(counts: Floats, resamples: int, draw: Callable[[Floats], None]) -> Floats:
    """`draw` fills in a row of weights for each of some resamples."""
    units = len(counts)
    columns = counts.reshape(units, -1).T
    totals = np.empty((resamples, len(columns)))
    blocks = _blocks(resamples, units, _BLOCK)
    # One array serves all blocks: fresh memory for each would cost more than the draws.
    room = np.empty((blocks[0].stop, units))
    for rows in blocks:
        draw(weights := room[: rows.stop - rows.start])
        # Whole numbers in float64 add up exactly, so the result is the same with any BLAS.
        totals[rows] = (columns @ weights.T).T
    return totals.reshape(resamples, *counts.shape[1:])


def _blocks(rows: int, width: int, size: int) -> list[slice]:
    """The rows of a table, in runs of about `size` cells."""
    step = max(1, size // width)
    return [slice(start, min(start + step, rows)) for start in range(0, rows, step)]
