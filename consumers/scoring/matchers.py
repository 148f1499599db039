"""The five matchers of Olsson and others (2002), as Baumgartner, Cohen and Hunter (2008) use them."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any, TypeVar

from spanbench.framework.model import Mention

Function = TypeVar("Function")
_BEGIN, _END = attrgetter("begin"), attrgetter("end")


def as_credit(answer: Any) -> float:
    """A fraction is part credit, and any other true value is 1. Counts stay whole numbers unless there is one."""
    if not answer:
        return 0
    return float(answer) if hasattr(answer, "__float__") and 0 < answer < 1 else 1


def of_overlapping_spans(**further: object) -> Callable[[Function], Function]:
    """Give a matcher the attributes that `Matcher` describes."""

    def declare(matcher: Function) -> Function:
        vars(matcher).update(needs_overlap=True, spans_only=True, **further)
        return matcher

    return declare


@of_overlapping_spans(match_keys=[attrgetter("begin", "end", "fragments")])
def strict(gold: Mention, predicted: Mention) -> bool:
    """The same begin and end; of a discontinuous mention, the same fragments."""
    return gold.spans == predicted.spans


@of_overlapping_spans(overlap_suffices=True, of_edges=lambda *edges: 1)
def sloppy(gold: Mention, predicted: Mention) -> bool:
    """A shared character; merely touching is not enough."""
    return any(
        max(begin, other_begin) < min(end, other_end)
        for begin, end in gold.spans
        for other_begin, other_end in predicted.spans
    )


@of_overlapping_spans(match_keys=[_BEGIN], of_edges=lambda begin, end, begins, ends: begins == begin)
def left(gold: Mention, predicted: Mention) -> bool:
    """The same begin."""
    return gold.begin == predicted.begin


@of_overlapping_spans(match_keys=[_END], of_edges=lambda begin, end, begins, ends: ends == end)
def right(gold: Mention, predicted: Mention) -> bool:
    """The same end."""
    return gold.end == predicted.end


@of_overlapping_spans(
    match_keys=[_BEGIN, _END], of_edges=lambda begin, end, begins, ends: (begins == begin) | (ends == end)
)
def either(gold: Mention, predicted: Mention) -> bool:
    """The same begin or the same end."""
    return left(gold, predicted) or right(gold, predicted)
