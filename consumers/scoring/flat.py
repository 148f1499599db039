"""All five matchings in one pass, for mentions that overlap none of their own side, as those from tags never do."""

from collections.abc import Sequence

from spanbench.consumers.scoring import matchers
from spanbench.framework.model import Mention

FLAT_MATCHERS = (matchers.strict, matchers.sloppy, matchers.left, matchers.right, matchers.either)


def flat_pairs(gold: Sequence[Mention], predicted: Sequence[Mention]) -> tuple[int, ...] | None:
    """The size of a maximum matching under each of `FLAT_MATCHERS`; None unless both sides are flat and in order.

    Of the two mentions at hand, the one that ends first can match no later one, so pairing them costs nothing.
    """
    if not _is_flat(gold):
        return None
    if gold == predicted:
        return (len(gold),) * 5
    if not _is_flat(predicted):
        return None
    same = sloppy = left = right = either = 0
    g = p = 0
    golds, predictions = len(gold), len(predicted)
    # The last pair that each of these two matchers took. Under the others, no mention has two partners.
    sloppy_g = sloppy_p = either_g = either_p = -1
    while g < golds and p < predictions:
        ours, theirs = gold[g], predicted[p]
        begin, end, other_begin, other_end = ours[0], ours[1], theirs[0], theirs[1]
        if begin == other_begin and end == other_end:
            same += 1
        elif begin < other_end and other_begin < end:
            left += begin == other_begin
            right += end == other_end
            if g != sloppy_g and p != sloppy_p:
                sloppy, sloppy_g, sloppy_p = sloppy + 1, g, p
            if (begin == other_begin or end == other_end) and g != either_g and p != either_p:
                either, either_g, either_p = either + 1, g, p
        if end <= other_end:
            g += 1
        if other_end <= end:
            p += 1
    return same, same + sloppy, same + left, same + right, same + either


def _is_flat(mentions: Sequence[Mention]) -> bool:
    reach = 0
    for mention in mentions:
        if not reach <= mention.begin < mention.end or mention.fragments:
            return False
        reach = mention.end
    return True
