"""Finds which mentions overlap, by their outer edges, and holds work that goes pair by pair to the limit `pairs`."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from spanbench.framework.errors import WorkLimitError
from spanbench.framework.limits import limit, past_limit
from spanbench.framework.model import Mention

Mentions = Sequence[Mention]


def count_overlaps(mentions: Mentions, others: Mentions) -> int:
    """How many pairs `overlaps` would give, found without listing them."""
    begins, ends = sorted(other.begin for other in others), sorted(map(_reach, others))
    return sum(bisect_left(begins, _reach(mention)) - bisect_right(ends, mention.begin) for mention in mentions)


def overlaps(mentions: Mentions, others: Mentions) -> Iterator[list[int]]:
    """For each mention, the indexes of the others that overlap it. Both sides are in the order of their begins."""
    begins, ends = [other.begin for other in others], list(map(_reach, others))
    begun: list[int] = []
    passed = 0
    for mention in mentions:
        begin = mention.begin
        first = bisect_left(begins, begin)
        begun = [at for at in (*begun, *range(passed, first)) if ends[at] > begin]
        passed = first
        yield [*begun, *range(first, bisect_left(begins, _reach(mention)))]


def check_pairs(pairs: int, mentions: Mentions) -> None:
    """Refuse to compare or hold so many pairs. The `mentions` tell the user where to look."""
    if pairs > limit("pairs"):
        error = past_limit("pairs", kind=WorkLimitError)
        place = f"from {min(mention.begin for mention in mentions)} to {max(mention.end for mention in mentions)}"
        error.message = f"the mentions {place} {error.message}"
        error.hint = f"Check that so many mentions should overlap, or split the document. {error.hint}"
        raise error


def _reach(mention: Mention) -> int:
    """An empty span takes up its place, so that those at one place stay together."""
    return max(mention.end, mention.begin + 1)
