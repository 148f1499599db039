"""Counts for the distinct, non-empty mentions of one label in one document."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from itertools import accumulate
from operator import attrgetter
from typing import Literal

from spanbench.consumers.scoring import matchers
from spanbench.consumers.scoring.matching import match_by_an_edge, match_by_edges, match_by_overlap
from spanbench.framework.components import Matcher
from spanbench.framework.model import Mention
from spanbench.framework.results import Counts

Pairing = Literal["one-to-one", "any"]

# These matchers are equivalences, so they are counted by key.
_KEYS: dict[Matcher, Callable[[Mention], Hashable]] = {
    matchers.strict: attrgetter("begin", "end", "fragments"),
    matchers.left: attrgetter("begin"),
    matchers.right: attrgetter("end"),
}


def count(matcher: Matcher, gold: Sequence[Mention], predicted: Sequence[Mention], pairing: Pairing) -> Counts:
    if not gold or not predicted:
        return Counts(0, len(predicted), len(gold))
    if pairing == "any":
        right_ones = sum(have_match(matcher, predicted, gold, swapped=True))
        found = sum(have_match(matcher, gold, predicted))
        return Counts(right_ones, len(predicted) - right_ones, len(gold) - found)
    pairs = _pairs(matcher, gold, predicted)
    return Counts(pairs, len(predicted) - pairs, len(gold) - pairs)


def count_with_alternatives(
    matcher: Matcher, gold: Sequence[Mention], predicted: Sequence[Mention], alternatives: Sequence[Mention]
) -> Counts:
    """Count as the scorer of BioCreative II GM does, with `matcher` in place of its test for equal offsets.

    A gold mention is found when a prediction matches it, or an alternative that overlaps it. A prediction
    is wrong when it matches no gold mention and no alternative. So one prediction can find several.
    """
    hit = [
        mention for mention, ok in zip(alternatives, have_match(matcher, alternatives, predicted), strict=True) if ok
    ]
    found = sum(map(max, have_match(matcher, gold, predicted), have_match(matchers.sloppy, gold, hit)))
    accepted = sum(have_match(matcher, predicted, [*gold, *alternatives], swapped=True))
    return Counts(found, len(predicted) - accepted, len(gold) - found)


def have_match(
    matcher: Matcher, mentions: Sequence[Mention], others: Sequence[Mention], *, swapped: bool = False
) -> list[bool]:
    """For each mention, whether any of `others` matches it. With `swapped`, the others are the gold."""
    if key := _KEYS.get(matcher):
        keys = set(map(key, others))
        return [key(mention) in keys for mention in mentions]
    if matcher is matchers.either:
        begins, ends = {other.begin for other in others}, {other.end for other in others}
        return [mention.begin in begins or mention.end in ends for mention in mentions]
    if matcher is matchers.sloppy:
        spans = sorted(span for other in others for span in other.spans if span[0] < span[1])
        furthest = list(accumulate((end for _, end in spans), max, initial=0))
        return [
            any(begin < end and begin < furthest[bisect_left(spans, (end,))] for begin, end in mention.spans)
            for mention in mentions
        ]
    if swapped:
        return [any(matcher(other, mention) for other in others) for mention in mentions]
    return [any(matcher(mention, other) for other in others) for mention in mentions]


def _pairs(matcher: Matcher, gold: Sequence[Mention], predicted: Sequence[Mention]) -> int:
    if key := _KEYS.get(matcher):
        return (Counter(map(key, gold)) & Counter(map(key, predicted))).total()
    if matcher is matchers.either:
        return match_by_an_edge(gold, predicted)
    if matcher is not matchers.sloppy:
        return _pairs_in_general(matcher, gold, predicted)
    if not _has_fragments(gold, predicted):
        return match_by_overlap(gold, predicted)
    # In clusters, a discontinuous mention slows only its neighbours.
    return sum(
        _pairs_in_general(matcher, *cluster) if _has_fragments(*cluster) else match_by_overlap(*cluster)
        for cluster in clusters(gold, predicted)
    )


def _has_fragments(*sides: Sequence[Mention]) -> bool:
    return any(mention.fragments for side in sides for mention in side)


def _pairs_in_general(matcher: Matcher, gold: Sequence[Mention], predicted: Sequence[Mention]) -> int:
    neighbours = [[index for index, other in enumerate(predicted) if matcher(mention, other)] for mention in gold]
    return len(match_by_edges(neighbours))


def clusters(gold: Sequence[Mention], predicted: Sequence[Mention]) -> list[tuple[list[Mention], list[Mention]]]:
    """Split both sides where no mention reaches across. Mentions with one begin keep their order."""
    found: list[tuple[list[Mention], list[Mention]]] = []
    reach = -1
    sided = [(mention, 0) for mention in gold] + [(mention, 1) for mention in predicted]
    for mention, side in sorted(sided, key=lambda pair: pair[0].begin):
        if mention.begin >= reach:
            found.append(([], []))
        found[-1][side].append(mention)
        reach = max(reach, mention.end)
    return found
