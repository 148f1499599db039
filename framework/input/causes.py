"""The usual reasons why offsets do not fit a text, each with its remedy."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spanbench.framework.input.units import Converter, Unit, by_width, converter, shifted

RELATIVE_TO_PASSAGE = "the offsets are relative to a passage, line or sentence. Add its offset to each"
_BREAK = re.compile(r"\n|[.?!]\s+")


class Cause(NamedTuple):
    explanation: str
    # Reads the offsets as if this were the cause.
    convert: Converter


def possible_causes(text: str, passages: Sequence[int], *, stated: bool) -> Iterator[Cause]:
    """The causes that this text leaves open, the most telling first.

    Without a `stated` mention text to confirm it, a shift that could be blamed on any text is left out.
    """
    if text.startswith("\ufeff"):
        yield Cause(
            "the offsets do not count the byte-order mark that starts the text. Save the text without it",
            shifted(text, 1, 1),
        )
    if "\r\n" in text:
        widths = [int(text[index : index + 2] != "\r\n") for index in range(len(text))]
        yield Cause(
            "the offsets count a line end as one character, but the text has CRLF. Save the text with LF",
            by_width(widths),
        )
    if max(text, default="") > "\uffff":
        yield Cause(
            "the offsets count UTF-16 units, as Java and JavaScript do. Convert them to characters",
            converter(Unit.UTF16, text),
        )
    if not text.isascii():
        yield Cause("the offsets count UTF-8 bytes. Convert them to characters", converter(Unit.BYTES, text))
    if "\n" in text and "\r" not in text:
        yield Cause(
            "the offsets were counted with CRLF line ends, but the text has LF. Restore its line ends",
            by_width([1 + (character == "\n") for character in text]),
        )
    if not stated:
        return
    yield Cause("the end offsets are inclusive. Add 1 to each", shifted(text, 0, 1))
    if any(passages) and "\n" not in text:
        gaps = {begin - 1 for begin in passages}
        yield Cause(
            "the offsets count two characters between passages, as for a CRLF line end. "
            "Subtract 1 for each passage before the mention",
            by_width([1 + (index in gaps) for index in range(len(text))]),
        )
    yield Cause(
        "the offsets are one too high: they count from 1, or the text lost a byte-order mark. "
        "Subtract 1 from each, or restore the mark",
        shifted(text, -1, -1),
    )
    yield Cause("the offsets count from 1 with an inclusive end. Subtract 1 from each begin", shifted(text, -1, 0))


def passage_begins(text: str, passages: Sequence[int]) -> Sequence[int]:
    """Where offsets may have been counted from. In a format without passages, any line or sentence will do."""
    return [begin for begin in passages if begin] or [found.end() for found in _BREAK.finditer(text)]
