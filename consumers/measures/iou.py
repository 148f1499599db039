"""The matcher `iou`: intersection over union."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from spanbench.framework.errors import ConfigError
from spanbench.framework.model import Mention, Span


@dataclass(frozen=True)
class Iou:
    """The shared characters are at least `threshold` of all the characters of the two."""

    threshold: float = 0.5

    needs_overlap = spans_only = True

    def __post_init__(self) -> None:
        if not 0 < self.threshold <= 1:
            hint = "Use more than 0, and at most 1. For any overlap, use `sloppy`."
            raise ConfigError(f"threshold is {self.threshold}", key="threshold", hint=hint)

    def __call__(self, gold: Mention, predicted: Mention) -> bool:
        together = _length([*gold.spans, *predicted.spans])
        shared = _length(gold.spans) + _length(predicted.spans) - together
        return shared > 0 and shared / together >= self.threshold

    def of_edges(self, begin: int, end: int, begins: Any, ends: Any) -> Any:
        shared = ends.clip(max=end) - begins.clip(min=begin)
        return shared / (end - begin + ends - begins - shared) >= self.threshold


def _length(spans: Iterable[Span]) -> int:
    """Each character counts once, though spans overlap."""
    length = reach = 0
    for begin, end in sorted(spans):
        length += max(0, end - max(begin, reach))
        reach = max(reach, end)
    return length
