"""The five matchers of Olsson and others (2002), as Baumgartner, Cohen and Hunter (2008) use them."""

from spanbench.framework.model import Mention


def strict(gold: Mention, predicted: Mention) -> bool:
    """The same begin and end; of a discontinuous mention, the same fragments."""
    return gold.spans == predicted.spans


def sloppy(gold: Mention, predicted: Mention) -> bool:
    """A shared character; merely touching is not enough."""
    return any(
        max(begin, other_begin) < min(end, other_end)
        for begin, end in gold.spans
        for other_begin, other_end in predicted.spans
    )


def left(gold: Mention, predicted: Mention) -> bool:
    """The same begin."""
    return gold.begin == predicted.begin


def right(gold: Mention, predicted: Mention) -> bool:
    """The same end."""
    return gold.end == predicted.end


def either(gold: Mention, predicted: Mention) -> bool:
    """The same begin or the same end."""
    return left(gold, predicted) or right(gold, predicted)
