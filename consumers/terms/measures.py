"""The measures of a ranking. They take terms as they come: nothing here normalises or removes repeats."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Literal

from spanbench.framework.results import ratio

Normalization = Literal["default", "identity", "hyphen-to-space"]
_CURVE_POINTS = 150


@dataclass
class Evaluation:
    """Extracted terms against the gold. The last three fields are of the whole corpus ranking, whatever `top_k` is."""

    precision: float
    recall: float
    f1: float
    mcc: float
    true_positives: int
    false_positives: int
    false_negatives: int
    # Ranked below `top_k`, and rightly so.
    true_negatives: int
    average_precision: float
    r_precision: float
    precision_at_k: dict[int, float] = field(default_factory=dict)


def normalize_term(term: str) -> str:
    """In lower case and trimmed, with one space for each run of white space."""
    return " ".join(term.lower().split())


NORMALIZATIONS: dict[Normalization, Callable[[str], str]] = {
    "default": normalize_term,
    "identity": str,
    "hyphen-to-space": lambda term: normalize_term(term.replace("-", " ")),
}


def precision_at(ranking: Sequence[str], gold: Collection[str], k: int) -> float:
    """The gold terms among the first `k`, over `k`, even where the ranking is shorter. 0 unless `k` is positive."""
    return sum(term in gold for term in ranking[:k]) / k if k > 0 else 0.0


def average_precision(ranking: Sequence[str], gold: Collection[str]) -> float:
    """The precisions at the ranks that hold a gold term, summed, over the size of the gold."""
    ranks = (rank for rank, term in enumerate(ranking, 1) if term in gold)
    return ratio(math.fsum(found / rank for found, rank in enumerate(ranks, 1)), len(gold))


def matthews_corrcoef(tp: int, fp: int, fn: int, tn: int) -> float:
    """(TP·TN − FP·FN) / √((TP+FP)(TP+FN)(TN+FP)(TN+FN)), or 0 where that divides by zero."""
    return ratio(tp * tn - fp * fn, math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)))


def precision_curve(ranking: Sequence[str], gold: Collection[str], ks: Sequence[int]) -> list[tuple[int, float]]:
    """(K, precision at K) down the ranking: at `ks`, and at ranks spread evenly on a logarithmic scale."""
    found = list(accumulate(term in gold for term in ranking))
    ranks = {round(len(ranking) ** (step / _CURVE_POINTS)) for step in range(_CURVE_POINTS + 1)}
    return [(k, found[k - 1] / k) for k in sorted(ranks.union(ks)) if 0 < k <= len(ranking)]
