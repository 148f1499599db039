"""Pairs a crowd: mentions that have too many pairs among them to keep each as a Python object."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress, repeat
from typing import Any

from spanbench.consumers.scoring.matchers import as_credit
from spanbench.consumers.scoring.matching import AGREEMENT_BONUS, EXACT_BONUS, Edge
from spanbench.consumers.scoring.overlaps import Mentions, check_pairs, count_overlaps, overlaps
from spanbench.framework.measures import Matcher


class Crowd:
    """The credits as a sparse table. Each method gives the few edges of it that decide one question.

    Both sides are in the order of their begins.
    """

    def __init__(self, matcher: Matcher, gold: Mentions, predicted: Mentions, *, only_overlapping: bool) -> None:
        if only_overlapping:
            check_pairs(count_overlaps(gold, predicted), gold)
        import numpy as np
        from scipy.sparse import csr_array

        of_edges = getattr(matcher, "of_edges", None)
        begins, ends = np.array([mention[:2] for mention in predicted], float).T
        is_odd = np.array([bool(of_edges and (m.fragments or m.begin == m.end)) for m in predicted])
        credits, columns, row_ends = array("d"), array("i"), array("i", [0])
        candidates: Iterable[Any] = overlaps(gold, predicted) if only_overlapping else repeat(np.arange(len(predicted)))
        for mention, listed in zip(gold, candidates, strict=False):
            others = np.asarray(listed, np.intc)
            row, asked = np.zeros(len(others)), np.arange(len(others))
            if of_edges and mention.begin < mention.end and not mention.fragments:
                row[:] = of_edges(mention.begin, mention.end, begins[others], ends[others]) * ~is_odd[others]
                asked = asked[is_odd[others]]
            partners = predicted if len(asked) == len(predicted) else [predicted[at] for at in others[asked].tolist()]
            answers = list(map(matcher, repeat(mention), partners))
            hits = list(compress(range(len(answers)), answers))
            row[asked[hits]] = [as_credit(answers[at]) for at in hits]
            credits.frombytes(row[row > 0].tobytes())
            columns.frombytes(others[row > 0].tobytes())
            row_ends.append(len(columns))
            # Where every pair is asked about, only those that are kept count.
            check_pairs(len(columns), gold)
        self._gold, self._predicted = gold, predicted
        self._table = csr_array((credits, columns, row_ends), shape=(len(gold), len(predicted)))

    def best_of_each(self) -> dict[Edge, float]:
        """For each mention of either side, an edge that gives it the most."""
        of_gold, of_predicted = (self._table.argmax(axis=axis).tolist() for axis in (1, 0))
        return self._edges([*enumerate(of_gold), *((g, p) for p, g in enumerate(of_predicted))])

    def greatest_total(self) -> dict[Edge, float]:
        """Any matching with the greatest total."""
        from scipy.sparse.csgraph import maximum_bipartite_matching

        if (self._table.data < 1).any():
            return self.pairing()
        partners = maximum_bipartite_matching(self._table, perm_type="column").tolist()
        return self._edges([(g, p) for g, p in enumerate(partners) if p >= 0])

    def pairing(self, values: tuple[Sequence[object], Sequence[object]] | None = None) -> dict[Edge, float]:
        """The very matching that `match_by_weight` finds with the bonuses for exact spans and equal `values`."""
        import numpy as np
        from scipy.optimize import linear_sum_assignment

        table = self._table
        of_gold, of_predicted = np.diff(table.indptr), np.zeros(len(self._predicted), int)
        np.add.at(of_predicted, table.indices, 1)
        single = np.flatnonzero(of_gold == 1)
        partners = table.indices[table.indptr[single]]
        clear = single[of_predicted[partners] == 1], partners[of_predicted[partners] == 1]
        of_gold[clear[0]] = of_predicted[clear[1]] = 0
        rows, columns = np.flatnonzero(of_gold), np.flatnonzero(of_predicted)
        check_pairs(len(rows) * len(columns), self._gold)

        def numbered(*sides: Iterable[object]) -> list[Any]:
            numbers: defaultdict[object, int] = defaultdict(lambda: len(numbers))
            return [np.array([numbers[each] for each in side]) for side in sides]

        spans = numbered((m.spans for m in self._gold), (m.spans for m in self._predicted))
        bonuses: list[tuple[Any, ...]] = [(EXACT_BONUS, *spans)]
        bonuses += [(AGREEMENT_BONUS, *numbered(*values))] if values else []
        costs = np.zeros((len(rows), len(columns)))
        for row, g in enumerate(rows):
            own = slice(*table.indptr[g : g + 2])
            others, weights = table.indices[own], table.data[own]
            for bonus, ours, theirs in bonuses:
                weights = weights + bonus * (theirs[others] == ours[g])
            costs[row, columns.searchsorted(others)] = -weights
        # As in `match_by_weight`, a lone row or column takes the first of its best.
        best: Any = np.divmod([costs.argmin()], len(columns)) if 1 in costs.shape else linear_sum_assignment(costs)
        return self._edges([*zip(*clear, strict=True), *zip(rows[best[0]], columns[best[1]], strict=True)])

    def _edges(self, pairs: Sequence[Edge]) -> dict[Edge, float]:
        """Those of the pairs that earn credit."""
        credits = self._table[tuple(map(list, zip(*pairs, strict=True)))].tolist() if pairs else []
        return {(int(g), int(p)): as_credit(value) for (g, p), value in zip(pairs, credits, strict=True) if value}
