"""The matcher `partial`."""

from spanbench.consumers.scoring.matchers import of_overlapping_spans, sloppy, strict
from spanbench.framework.model import Mention


@of_overlapping_spans(
    half_for_overlap=True, of_edges=lambda begin, end, begins, ends: 0.5 + 0.5 * ((begins == begin) & (ends == end))
)
def partial(gold: Mention, predicted: Mention) -> float:
    """Credit 1 for the same span and 0.5 for an overlap, as in SemEval 2013's task 9."""
    return 1 if strict(gold, predicted) else 0.5 * sloppy(gold, predicted)
