"""Compares ranked terms with the gold, and finds how much of the result is owed to the order of ties."""

import math
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from spanbench.consumers.terms.measures import Evaluation, average_precision, matthews_corrcoef, precision_at
from spanbench.framework.display import from_to
from spanbench.framework.results import Counts

AVERAGES = ("corpus", "micro", "macro")
# The scores of distinct terms, best first.
Ranking = Mapping[str, float]
Ranges = dict[str, tuple[float, float]]


class Extracted(NamedTuple):
    """One document's terms with their scores, in the extractor's order."""

    id: Hashable
    terms: Sequence[tuple[str, float]]


class Confusion(NamedTuple):
    tp: int
    fp: int
    fn: int
    tn: int

    @property
    def ratios(self) -> tuple[float, float, float, float]:
        """Precision, recall, F1 and MCC."""
        counts = Counts(self.tp, self.fp, self.fn)
        return counts.precision, counts.recall, counts.f1, matthews_corrcoef(*self)


@dataclass(frozen=True, kw_only=True)
class TermRules:
    average: str
    top_k: int | None
    ks: Sequence[int]
    term_lengths: Collection[int] | None
    normalize: Callable[[str], str]

    def keeps(self, term: str) -> bool:
        return self.term_lengths is None or len(term.split()) in self.term_lengths


class TermComparison:
    """`gold` has the terms of each of `documents`. Under the average "corpus" only their union matters."""

    def __init__(self, documents: Iterable[Extracted], gold: Iterable[Iterable[str]], rules: TermRules) -> None:
        self._rules = rules
        gold_sets = [set(filter(rules.keeps, map(rules.normalize, terms))) for terms in gold]
        self.gold: set[str] = set().union(*gold_sets)
        best: dict[str, float] = {}
        lists = []
        for document in documents:
            listed: dict[str, float] = {}
            for written, score in document.terms:
                if score != score:
                    raise ValueError(f"the score of {written!r} in document {document.id!r} is NaN, which has no rank")
                if rules.keeps(term := rules.normalize(written)):
                    listed.setdefault(term, score)
                    best[term] = max(score, best.get(term, score))
            lists.append(listed)
        # The sort is stable, so ties stay in the order in which their terms first appeared.
        self.ranking: Ranking = dict(sorted(best.items(), key=lambda item: item[1], reverse=True))
        self._units: list[tuple[Ranking, set[str]]] = [(self.ranking, self.gold)]
        if rules.average != "corpus":
            self._units = list(zip(lists, gold_sets, strict=True))

    def confusions(self, gold_first: bool | None = None) -> list[Confusion]:
        """The counts of each document, or under the average "corpus" those of the whole."""
        counts = []
        for ranking, gold in self._units:
            terms = _ordered(ranking, gold, gold_first)
            extracted = terms[: self._rules.top_k]
            tp = len(gold.intersection(extracted))
            tn = sum(term not in gold for term in terms[len(extracted) :])
            counts.append(Confusion(tp, len(extracted) - tp, len(gold) - tp, tn))
        return counts

    def evaluation(self, gold_first: bool | None = None) -> Evaluation:
        """With `gold_first` True or False, ties are put in their best or their worst order."""
        counts = self.confusions(gold_first)
        total = Confusion(*(sum(unit[at] for unit in counts) for at in range(4)))
        ratios: Sequence[float] = total.ratios
        if self._rules.average == "macro" and counts:
            ratios = [math.fsum(column) / len(counts) for column in zip(*(unit.ratios for unit in counts), strict=True)]
        precision, recall, f1, mcc = ratios
        terms = _ordered(self.ranking, self.gold, gold_first)
        return Evaluation(
            precision,
            recall,
            f1,
            mcc,
            *total,
            average_precision=average_precision(terms, self.gold),
            r_precision=precision_at(terms, self.gold, len(self.gold)),
            precision_at_k={k: precision_at(terms, self.gold, k) for k in self._rules.ks},
        )

    def tie_ranges(self) -> Ranges:
        """The lowest and highest value over all orders of tied terms, for each measure that has two.

        Moving a gold term ahead of a wrong one never lowers a measure, so two orders give all the extremes.
        """
        worst, best = _by_name(self.evaluation(gold_first=False)), _by_name(self.evaluation(gold_first=True))
        return {name: (worst[name], best[name]) for name in worst if worst[name] != best[name]}


def tie_note(ranges: Ranges) -> str:
    spreads = (f"{name} {from_to(low, high)}" for name, (low, high) in ranges.items())
    return f"ties in score are kept in order of first appearance; other orders give {', '.join(spreads)}"


def _ordered(ranking: Ranking, gold: Set[str], gold_first: bool | None) -> list[str]:
    if gold_first is None:
        return list(ranking)
    ties = groupby(ranking, key=ranking.__getitem__)
    return [term for _, tied in ties for term in sorted(tied, key=gold.__contains__, reverse=gold_first)]


def _by_name(evaluation: Evaluation) -> dict[str, float]:
    names = ("precision", "recall", "f1", "mcc", "average_precision", "r_precision")
    at_k = {f"precision_at_{k}": value for k, value in evaluation.precision_at_k.items()}
    return {name: getattr(evaluation, name) for name in names} | at_k
