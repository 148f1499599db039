"""Pairs off overlapping gold and predicted mentions, the closest first."""

from collections.abc import Iterable, Iterator

from spanbench.consumers.scoring.matchers import sloppy
from spanbench.consumers.scoring.overlaps import check_pairs, count_overlaps, overlaps
from spanbench.framework.model import Mention

Pair = tuple[Mention, Mention]
# With more overlaps than this for each mention, a search costs less than a list of all pairs.
CROWDED = 20


def closest_pairs(gold: Iterable[Mention], predicted: Iterable[Mention]) -> Iterator[Pair]:
    """No mention is in two. Pairs with a common edge come first, then those whose edges are nearest."""
    gold, predicted = sorted(gold), sorted(predicted)
    if min(len(gold), len(predicted)) > CROWDED:
        pairs = count_overlaps(gold, predicted)
        if pairs > CROWDED * (len(gold) + len(predicted)):
            check_pairs(pairs, gold)
            return _by_search(gold, predicted)
    return _from_list(gold, predicted)


def _from_list(gold: list[Mention], predicted: list[Mention]) -> Iterator[Pair]:
    ranked = []
    for g, (one, others) in enumerate(zip(gold, overlaps(gold, predicted), strict=True)):
        for p in others:
            if _share_a_character(one, other := predicted[p]):
                begins, ends = abs(one.begin - other.begin), abs(one.end - other.end)
                ranked.append((bool(begins and ends), begins + ends, g, p))
    taken_gold, taken_predicted = set(), set()
    for _, _, g, p in sorted(ranked):
        if g not in taken_gold and p not in taken_predicted:
            taken_gold.add(g)
            taken_predicted.add(p)
            yield gold[g], predicted[p]


def _by_search(*sides: list[Mention]) -> Iterator[Pair]:
    """The same pairs in little memory: go from a mention to its closest, until two are each other's."""
    import numpy as np

    edges = [np.array([[m.begin for m in side], [m.end for m in side]], float) for side in sides]
    reaches = [np.maximum.accumulate(ends) for _, ends in edges]
    is_open = [np.ones(len(side), bool) for side in sides]
    further_than_any = 2 * max(reach[-1] for reach in reaches)

    def closest(mention: Mention, side: int) -> int | None:
        begins, ends = edges[side]
        first, after = reaches[side].searchsorted(mention.begin, "right"), begins.searchsorted(mention.end)
        others = first + np.flatnonzero(is_open[side][first:after] & (ends[first:after] > mention.begin))
        by_begin, by_end = abs(begins[others] - mention.begin), abs(ends[others] - mention.end)
        distances = by_begin + by_end + further_than_any * (by_begin * by_end > 0)
        if len(others) and _share_a_character(mention, sides[side][best := others[distances.argmin()]]):
            return int(best)
        ranked: list[int] = others[distances.argsort(kind="stable")].tolist()
        return next((at for at in ranked if _share_a_character(mention, sides[side][at])), None)

    for start in range(len(sides[0])):
        # Gold and predicted mentions take turns on the path.
        path = [start] if is_open[0][start] else []
        while path:
            side = (len(path) - 1) % 2
            partner = closest(sides[side][path[-1]], 1 - side)
            if partner is None:
                path.pop()
            elif path[-2:-1] == [partner]:
                g, p = (partner, path[-1]) if side else (path[-1], partner)
                is_open[0][g] = is_open[1][p] = False
                del path[-2:]
                yield sides[0][g], sides[1][p]
            else:
                path.append(partner)


def _share_a_character(one: Mention, other: Mention) -> bool:
    """Of two whose outer edges overlap."""
    return not (one.fragments or other.fragments) or sloppy(one, other)
