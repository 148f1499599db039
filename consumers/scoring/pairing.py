"""Pairs and counts the distinct, non-empty mentions of one label in one document."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import accumulate, product, repeat
from math import fsum
from typing import Literal, NamedTuple

from spanbench.consumers.scoring.crowds import Crowd
from spanbench.consumers.scoring.matchers import as_credit, sloppy
from spanbench.consumers.scoring.matching import (
    AGREEMENT_BONUS,
    EXACT_BONUS,
    Edge,
    match_by_edges,
    match_by_keys,
    match_by_overlap,
    match_by_weight,
)
from spanbench.consumers.scoring.overlaps import Mentions, check_pairs, count_overlaps
from spanbench.framework.measures import Matcher
from spanbench.framework.model import Mention
from spanbench.framework.results import Counts

Pairing = Literal["one-to-one", "any"]

_Part = tuple[Sequence[int], ...]

# With more pairs than this in one part, importing SciPy pays.
CROWD = 100_000


class Credits(NamedTuple):
    """What each gold mention and each prediction earns, in their order."""

    gold: Sequence[float]
    predicted: Sequence[float]


def needs_overlap(matcher: Matcher) -> bool:
    return getattr(matcher, "needs_overlap", False)


def credit(matcher: Matcher, gold: Mention, predicted: Mention) -> float:
    return as_credit(matcher(gold, predicted))


def pair(
    matcher: Matcher, gold: Mentions, predicted: Mentions, pairing: Pairing, alternatives: Mentions | None = None
) -> Credits:
    """Who earns what. With `alternatives`, even none, mentions are paired as BioCreative II GM's scorer does.

    There a gold mention is found when a prediction matches it, or an alternative that overlaps it. A prediction
    is wrong when it matches no gold mention and no alternative. So one prediction can find several.
    """
    if pairing == "any" or alternatives is not None:
        found, accepted = best_credits(matcher, gold, predicted), alternatives or ()
        earned = best_credits(matcher, accepted, predicted) if accepted else []
        for level in set(earned) - {0}:
            hit = [mention for mention, own in zip(accepted, earned, strict=True) if own == level]
            found = [max(own, level * near) for own, near in zip(found, best_credits(sloppy, gold, hit), strict=True)]
        return Credits(found, best_credits(matcher, predicted, [*gold, *accepted], swapped=True))
    of_gold: list[float] = [0] * len(gold)
    of_predicted: list[float] = [0] * len(predicted)
    # Where pairings tie, the order of the text decides, and not that of a file.
    ours, theirs = _text_order(gold), _text_order(predicted)
    gold, predicted = [gold[at] for at in ours], [predicted[at] for at in theirs]
    for edges in _edges(matcher, gold, predicted, lambda crowd, _: crowd.pairing()):
        for g, p in match_by_weight(_weights(edges, gold, predicted)):
            of_gold[ours[g]] = of_predicted[theirs[p]] = edges[g, p]
    return Credits(of_gold, of_predicted)


def matched_pairs(
    matcher: Matcher, gold: Mentions, predicted: Mentions, values: tuple[Sequence[object], Sequence[object]]
) -> Iterator[Edge]:
    """The one-to-one pairing. Where credit and exact spans leave a choice, mentions of equal `values` go together."""

    def of_crowd(crowd: Crowd, part: _Part) -> dict[Edge, float]:
        return crowd.pairing(([values[0][at] for at in part[0]], [values[1][at] for at in part[1]]))

    for edges in _edges(matcher, gold, predicted, of_crowd):
        weights = _weights(edges, gold, predicted).items()
        yield from match_by_weight(
            {(g, p): weight + AGREEMENT_BONUS * (values[0][g] == values[1][p]) for (g, p), weight in weights}
        )


def _text_order(mentions: Mentions) -> list[int]:
    places = [(mention.begin, mention.end, len(mention.spans), mention.spans) for mention in mentions]
    return sorted(range(len(mentions)), key=places.__getitem__)


def _weights(edges: dict[Edge, float], gold: Mentions, predicted: Mentions) -> dict[Edge, float]:
    return {(g, p): value + EXACT_BONUS * (gold[g].spans == predicted[p].spans) for (g, p), value in edges.items()}


def count(
    matcher: Matcher, gold: Mentions, predicted: Mentions, pairing: Pairing, alternatives: Mentions | None = None
) -> Counts:
    """The sums of what `pair` gives, found sooner where the matcher allows it."""
    if not predicted or not (gold or alternatives):
        return Counts(0, len(predicted), len(gold))
    if pairing == "one-to-one" and alternatives is None:
        tp = _greatest_total(matcher, gold, predicted)
        return Counts(tp, len(predicted) - tp, len(gold) - tp)
    found, right = map(_total, pair(matcher, gold, predicted, pairing, alternatives))
    return Counts(right if alternatives is None else found, len(predicted) - right, len(gold) - found)


def best_credits(matcher: Matcher, mentions: Mentions, others: Mentions, *, swapped: bool = False) -> Sequence[float]:
    """For each mention, the most that one of `others` gives it. With `swapped`, the others are the gold."""
    if keys := getattr(matcher, "match_keys", ()):
        hits = [map(set(map(key, others)).__contains__, map(key, mentions)) for key in keys]
        return list(map(any, zip(*hits, strict=True)))
    if getattr(matcher, "overlap_suffices", False):
        spans = sorted(span for other in others for span in other.spans if span[0] < span[1])
        furthest = list(accumulate((end for _, end in spans), max, initial=0))
        return [
            any(begin < end and begin < furthest[bisect_left(spans, (end,))] for begin, end in mention.spans)
            for mention in mentions
        ]
    best: list[float] = [0] * len(mentions)
    if not needs_overlap(matcher):
        for at, mention in enumerate(mentions):
            answers = map(matcher, others, repeat(mention)) if swapped else map(matcher, repeat(mention), others)
            for earned in map(as_credit, filter(None, answers)):
                best[at] = max(best[at], earned)
                if earned == 1:
                    break
        return best
    gold, predicted = (others, mentions) if swapped else (mentions, others)
    for edges in _edges(matcher, gold, predicted, lambda crowd, _: crowd.best_of_each()):
        for edge, value in edges.items():
            best[edge[swapped]] = max(best[edge[swapped]], value)
    return best


def clusters(*sides: Mentions) -> list[tuple[list[int], ...]]:
    """Split the sides where no mention reaches across. Each cluster has a list of indexes into each side."""
    found: list[tuple[list[int], ...]] = []
    reach = -1
    placed = [(m.begin, m.end, side, at) for side, mentions in enumerate(sides) for at, m in enumerate(mentions)]
    for begin, end, side, at in sorted(placed):
        if begin >= reach:
            found.append(tuple([] for _ in sides))
        found[-1][side].append(at)
        # Empty spans at one place stay together.
        reach = max(reach, end, begin + 1)
    return found


def independent_parts(matcher: Matcher, *sides: Mentions) -> Sequence[_Part]:
    """Indexes into the sides, in parts whose counts add up."""
    return clusters(*sides) if needs_overlap(matcher) else [tuple(range(len(side)) for side in sides)]


def check_recounts(matcher: Matcher, gold: Mentions, predicted: Mentions, times: int) -> None:
    """Refuse to count one part so many times, if that is too much work."""
    if times * (len(gold) + 1) * (len(predicted) + 1) > CROWD:
        work = len(gold) + len(predicted)
        if not any(getattr(matcher, name, None) for name in ("match_keys", "overlap_suffices", "half_for_overlap")):
            work += count_overlaps(gold, predicted) if needs_overlap(matcher) else len(gold) * len(predicted)
        check_pairs(times * work, predicted)


def _edges(
    matcher: Matcher, gold: Mentions, predicted: Mentions, of_crowd: Callable[[Crowd, _Part], dict[Edge, float]]
) -> Iterator[dict[Edge, float]]:
    """The pairs that earn credit, for each independent part. Of a crowd, only those that `of_crowd` picks."""
    keys: Sequence[Callable[[Mention], Hashable]] = getattr(matcher, "match_keys", ())
    by_key = len(keys) == 1
    for ours, theirs in _by_key(keys[0], gold, predicted) if by_key else independent_parts(matcher, gold, predicted):
        if len(ours) * len(theirs) <= CROWD:
            yield {(g, p): value for g, p in product(ours, theirs) if (value := credit(matcher, gold[g], predicted[p]))}
            continue
        ours, theirs = (
            sorted(ours, key=lambda g: (gold[g].begin, g)),
            sorted(theirs, key=lambda p: (predicted[p].begin, p)),
        )
        sides = [gold[at] for at in ours], [predicted[at] for at in theirs]
        if by_key:
            check_pairs(len(ours) * len(theirs), sides[0])
        crowd = Crowd(matcher, *sides, only_overlapping=needs_overlap(matcher) and not by_key)
        yield {(ours[g], theirs[p]): value for (g, p), value in of_crowd(crowd, (ours, theirs)).items()}


def _by_key(key: Callable[[Mention], Hashable], *sides: Mentions) -> Sequence[_Part]:
    parts: defaultdict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, mentions in enumerate(sides):
        for at, mention in enumerate(mentions):
            parts[key(mention)][side].append(at)
    return list(parts.values())


def _greatest_total(matcher: Matcher, gold: Mentions, predicted: Mentions) -> float:
    if keys := getattr(matcher, "match_keys", ()):
        return match_by_keys(keys, gold, predicted)
    if getattr(matcher, "half_for_overlap", False):
        # An exact pair earns as much as the two overlaps that it may cost.
        exact = {mention.spans for mention in gold} & {mention.spans for mention in predicted}
        halves = _greatest_total(sloppy, *([m for m in side if m.spans not in exact] for side in (gold, predicted)))
        return len(exact) + halves / 2 if halves else len(exact)
    if getattr(matcher, "overlap_suffices", False):
        if not any(mention.fragments for side in (gold, predicted) for mention in side):
            return match_by_overlap(gold, predicted)
        # In clusters, a discontinuous mention slows only its neighbours.
        if len(parts := clusters(gold, predicted)) > 1:
            sides = (([gold[at] for at in ours], [predicted[at] for at in theirs]) for ours, theirs in parts)
            return sum(_greatest_total(matcher, *side) for side in sides)
    earned: list[float] = []
    for edges in _edges(matcher, gold, predicted, lambda crowd, _: crowd.greatest_total()):
        if len(edges) < 2:
            earned += edges.values()
        elif min(edges.values()) == 1:
            earned.append(match_by_edges(edges))
        else:
            earned += map(edges.__getitem__, match_by_weight(edges))
    return _total(earned)


def _total(credits: Sequence[float]) -> float:
    """Exact, so that the order of the mentions cannot change a last bit."""
    total = sum(credits)
    return total if isinstance(total, int) else fsum(credits)
