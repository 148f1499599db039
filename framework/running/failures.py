"""From a batch that failed to the documents at fault."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from spanbench.framework.errors import EngineError
from spanbench.framework.model import Document
from spanbench.framework.steps import Step

# An engine that fails on so many documents in a row is broken, and skipping would only take for ever.
MOST_IN_A_ROW = 25
# Halving finds one document among 500 in 9 failures. An engine that needs far more fails at random.
_MOST_FRUITLESS_FAILURES = 20


class Failure(NamedTuple):
    error: EngineError
    # The index of the document that the engine was at work on, where that is known.
    at: int | None = None
    # The process vanished, which may have had nothing to do with the documents.
    died: bool = False


Attempt = Callable[[Step, Sequence[Document]], list[bytes] | Failure]
"""Runs an engine on some documents, and gives their layers as JSON."""


def too_many_failures(step: Step, last: EngineError) -> EngineError:
    message = f"engine '{step.name}' failed on {MOST_IN_A_ROW} documents in a row, too many to skip. The last:"
    return EngineError(f"{message} {last.message}", hint=last.hint)


def answer_all(
    step: Step,
    views: dict[int, Document],
    attempt: Attempt,
    *,
    deliver: Callable[[dict[int, bytes]], None],
    remark: Callable[[str], None],
) -> dict[int, EngineError]:
    """Deliver a layer for each view, by its position in the batch. Returns the errors of those that were skipped.

    Nothing is kept from an attempt that failed, since its earlier answers may be out of step with the documents.
    """
    skipped: dict[int, EngineError] = {}
    pending = [list(views)]
    unexplained: list[EngineError] = []
    while pending:
        group = pending.pop()
        if not group:
            continue
        outcome = attempt(step, [views[position] for position in group])
        if not isinstance(outcome, Failure):
            deliver(dict(zip(group, outcome, strict=True)))
            continue
        error, index = outcome.error, 0 if len(group) == 1 else outcome.at
        # A process may be killed from outside, so a death counts only when it happens again on one document.
        if index is not None and (not outcome.died or (len(group) == 1 and unexplained)):
            if step.on_error == "fail":
                raise error
            skipped[group[index]], unexplained = error, []
            if all(group[index] - back in skipped for back in range(MOST_IN_A_ROW)):
                raise too_many_failures(step, error)
            pending += [group[index + 1 :], group[:index]]
            continue
        unexplained.append(error)
        if len(unexplained) > _MOST_FRUITLESS_FAILURES:
            raise unexplained[0]
        if index is not None:
            pending += [group[index + 1 :], group[:index], [group[index]]]
        elif len(unexplained) == 1:
            # The first alone shows at once an engine that fails on everything.
            middle = (len(group) + 1) // 2
            pending += [group[middle:], group[1:middle], group[:1]]
        else:
            pending += [group[len(group) // 2 :], group[: len(group) // 2]]
    if unexplained:
        remark(f"a failure did not happen again when its documents were retried: {unexplained[0].message}")
    return skipped
