"""Which gold mentions were found and which predictions are right, where the scorer only counts them."""

from collections.abc import Iterator, Sequence

from spanbench.consumers.scoring import matchers
from spanbench.consumers.scoring.evaluation import Rules
from spanbench.consumers.scoring.pairing import clusters, have_match
from spanbench.framework.components import Matcher
from spanbench.framework.model import Mention

_NEED_OVERLAP = (matchers.sloppy, matchers.left, matchers.right, matchers.either)


def verdicts(
    rules: Rules, matcher: Matcher, gold: Sequence[Mention], predicted: Sequence[Mention], accepted: Sequence[Mention]
) -> tuple[set[Mention], set[Mention]]:
    """The found and the correct among the mentions of one label. `accepted` are the alternative boundaries."""
    found = _matched(matcher, gold, predicted)
    correct = _matched(matcher, predicted, [*gold, *accepted], swapped=True)
    if rules.alternatives:
        return found | _matched(matchers.sloppy, gold, list(_matched(matcher, accepted, predicted))), correct
    if rules.pairing == "any" or matcher is matchers.strict:
        return found, correct
    sides = sorted(found), sorted(correct)
    groups = clusters(*sides) if matcher in _NEED_OVERLAP else [sides]
    pairs = [pair for group in groups for pair in _pairs(matcher, *group)]
    return {pair[0] for pair in pairs}, {pair[1] for pair in pairs}


def _matched(
    matcher: Matcher, mentions: Sequence[Mention], others: Sequence[Mention], *, swapped: bool = False
) -> set[Mention]:
    matches = have_match(matcher, mentions, others, swapped=swapped)
    return {mention for mention, match in zip(mentions, matches, strict=True) if match}


def _pairs(matcher: Matcher, gold: list[Mention], predicted: list[Mention]) -> Iterator[tuple[Mention, Mention]]:
    """Of the maximum matchings, one with the most exact pairs."""
    if len(gold) == len(predicted) <= 1:
        yield from zip(gold, predicted, strict=True)
        return
    from scipy.optimize import linear_sum_assignment

    # One more pair outweighs any number of exact ones.
    pair = len(gold) + 1
    weights = [[pair + (one == other) if matcher(one, other) else 0 for other in predicted] for one in gold]
    for row, column in zip(*linear_sum_assignment(weights, maximize=True), strict=True):
        if weights[row][column]:
            yield gold[row], predicted[column]
