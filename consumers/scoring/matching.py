"""Maximum matchings between gold and predicted mentions. First-fit and exact-first both undercount."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from heapq import heappop, heappush
from itertools import repeat
from typing import TypeVar

from spanbench.framework.model import Mention

Key = TypeVar("Key", bound=Hashable)
Edge = tuple[int, int]
"""The indexes of a gold and a predicted mention."""
# Among pairings of equal credit, these make the one with the most exact spans, and then equal values, the greatest.
EXACT_BONUS = 2**-40
AGREEMENT_BONUS = 2**-45


def match_by_groups(groups_of_gold: Sequence[Iterable[Key]], members: Mapping[Key, Sequence[int]]) -> dict[int, int]:
    """A maximum matching, from predicted to gold index, in which a gold mention may take any member of its groups.

    Groups stand in for edges: a thousand mentions with one begin are one group, not a million edges.
    Augmenting paths are sought breadth first, since a chain can be longer than Python's stack.
    """
    gold_of: dict[int, int] = {}
    partner: dict[int, int] = {}
    unmatched = {key: list(indexes) for key, indexes in members.items()}
    # The groups of a search that failed can never lie on a later augmenting path.
    exhausted: set[Key] = set()

    def free_member(gold: int) -> int | None:
        for key in groups_of_gold[gold]:
            candidates = unmatched.get(key)
            while candidates:
                if (predicted := candidates.pop()) not in gold_of:
                    return predicted
        return None

    for start in range(len(groups_of_gold)):
        reached_from: dict[int, int] = {start: start}
        visited: set[Key] = set()
        queue = [start]
        for gold in queue:
            predicted = free_member(gold)
            if predicted is not None:
                while predicted is not None:
                    displaced = partner.get(gold)
                    partner[gold], gold_of[predicted] = predicted, gold
                    gold, predicted = reached_from[gold], displaced
                break
            for key in groups_of_gold[gold]:
                if key not in visited and key not in exhausted:
                    visited.add(key)
                    for taken in members.get(key, ()):
                        if gold_of[taken] not in reached_from:
                            reached_from[gold_of[taken]] = gold
                            queue.append(gold_of[taken])
        else:
            exhausted |= visited
    return gold_of


def match_by_edges(edges: Iterable[Edge]) -> int:
    """The size of a maximum matching."""
    neighbours: dict[int, list[int]] = defaultdict(list)
    for gold, predicted in edges:
        neighbours[gold].append(predicted)
    return len(match_by_groups([(gold,) for gold in neighbours], neighbours))


def match_by_weight(weights: Mapping[Edge, float]) -> list[Edge]:
    """The matching with the greatest total. All weights are positive."""
    of_gold, of_predicted = (Counter(edge[side] for edge in weights) for side in (0, 1))
    clear = [edge for edge in weights if of_gold[edge[0]] == of_predicted[edge[1]] == 1]
    contested = sorted(weights.keys() - clear)
    rows, columns = (sorted({edge[side] for edge in contested}) for side in (0, 1))
    if len(rows) < 2 or len(columns) < 2:
        return [*clear, max(contested, key=weights.__getitem__)] if contested else clear
    # SciPy takes longer to import than most corpora take to score.
    from scipy.optimize import linear_sum_assignment

    table = [[weights.get((row, column), 0) for column in columns] for row in rows]
    best = zip(*linear_sum_assignment(table, maximize=True), strict=True)
    return clear + [(rows[row], columns[column]) for row, column in best if table[row][column]]


def match_by_keys(
    keys: Sequence[Callable[[Mention], Hashable]], gold: Sequence[Mention], predicted: Sequence[Mention]
) -> int:
    """The size of a maximum matching of mentions for which one of the `keys` is equal."""
    if len(keys) == 1:
        return (Counter(map(keys[0], gold)) & Counter(map(keys[0], predicted))).total()

    def groups(mentions: Sequence[Mention]) -> list[tuple[Hashable, ...]]:
        return list(zip(*(zip(repeat(at), map(key, mentions)) for at, key in enumerate(keys)), strict=True))

    members: dict[Hashable, list[int]] = defaultdict(list)
    for index, own in enumerate(groups(predicted)):
        for group in own:
            members[group].append(index)
    return len(match_by_groups(groups(gold), members))


def match_by_overlap(gold: Sequence[Mention], predicted: Sequence[Mention]) -> int:
    """The size of a maximum matching of continuous, non-empty mentions that overlap.

    The mention that ends first takes the overlapping one that ends first, which never costs a later pair.
    """
    waiting = sorted([(m.begin, m.end, 0) for m in gold] + [(m.begin, m.end, 1) for m in predicted])
    ends: tuple[list[int], list[int]] = ([], [])
    pairs = 0

    def close_until(limit: float) -> int:
        closed = 0
        while ends[0] or ends[1]:
            side = 0 if ends[0] and (not ends[1] or ends[0][0] <= ends[1][0]) else 1
            if ends[side][0] > limit:
                break
            heappop(ends[side])
            if ends[1 - side]:
                heappop(ends[1 - side])
                closed += 1
        return closed

    for begin, end, side in waiting:
        pairs += close_until(begin)
        heappush(ends[side], end)
    return pairs + close_until(float("inf"))
