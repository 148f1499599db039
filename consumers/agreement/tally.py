"""Adds up what each pair of annotators has in common."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from statistics import fmean
from typing import Any

from spanbench.consumers.agreement.coefficients import Rating, Ratings, cohen_kappa, krippendorff_alpha
from spanbench.framework.results import Counts, summed

Pair = tuple[str, str]
_NOTHING = Counts(0, 0, 0)


class AgreementTally:
    def __init__(self, annotators: Sequence[str]) -> None:
        self.pairs = list(combinations(annotators, 2))
        self.shared_documents: Counter[Pair] = Counter()
        self.documents: list[dict[str, Any]] = []
        # The first of a pair stands as the gold. By label, and in total under None.
        self._counts: dict[str | None, dict[Pair, Counts]] = defaultdict(dict)
        # By the annotators who finished the documents.
        self._ratings: dict[tuple[str, ...], Counter[tuple[Rating, ...]]] = defaultdict(Counter)

    def add(self, document: str, annotators: Sequence[str], counts: Iterable[tuple[Pair, str, Counts]]) -> None:
        own: dict[Pair, Counts] = {}
        for pair, label, found in counts:
            for sums in (own, self._counts[None], self._counts[label]):
                sums[pair] = summed([sums.get(pair, _NOTHING), found])
        self.shared_documents.update(combinations(annotators, 2))
        self.documents.append({"document": document, "annotators": len(annotators), **_summary(own)})

    def add_ratings(self, annotators: Sequence[str], ratings: Ratings) -> None:
        self._ratings[tuple(annotators)].update(ratings)

    def totals(self, *, rated: bool) -> dict[str, Any]:
        """`rated` says that there are ratings of every document."""
        pairs: list[dict[str, Any]] = [
            _row(pair, self._counts[None].get(pair, _NOTHING))
            | {"kappa": cohen_kappa(self._of_pair(pair)) if rated else None, "documents": self.shared_documents[pair]}
            for pair in self.pairs
            if self.shared_documents[pair]
        ]
        return {"pairs": pairs, "mean_f1": fmean(row["f1"] for row in pairs), "alpha": self._alpha() if rated else None}

    def labels(self, *, rated: bool) -> list[dict[str, Any]]:
        return [
            {"label": label, "alpha": self._alpha(label) if rated else None, **_summary(self._counts[label])}
            for label in sorted(label for label in self._counts if label is not None)
        ]

    def _of_pair(self, pair: Pair) -> Ratings:
        found: Counter[tuple[Rating, ...]] = Counter()
        for annotators, ratings in self._ratings.items():
            for given, characters in ratings.items() if set(pair) <= set(annotators) else ():
                found[tuple(given[annotators.index(name)] for name in pair)] += characters
        return found

    def _alpha(self, only: str | None = None) -> float:
        """With `only`, a character has that label or not."""
        found: Counter[tuple[Rating, ...]] = Counter()
        for ratings in self._ratings.values():
            for given, characters in ratings.items():
                found[tuple(label if only in (None, label) else None for label in given)] += characters
        return krippendorff_alpha(found)


def _summary(counts: dict[Pair, Counts]) -> dict[str, Any]:
    """A pair of whom neither has a mention here has no counts, and no part in the mean."""
    pairs = [_row(pair, own) for pair, own in sorted(counts.items())]
    return {"mean_f1": fmean(row["f1"] for row in pairs) if pairs else None, "pairs": pairs}


def _row(pair: Pair, counts: Counts) -> dict[str, Any]:
    return {"a": pair[0], "b": pair[1], "f1": counts.f1, "shared": counts.tp, "only_a": counts.fn, "only_b": counts.fp}
