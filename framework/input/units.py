"""The units in which files count offsets, and their conversion to code points."""

# Otherwise the annotations of a converter would be worked out again for each text.
from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from enum import Enum
from itertools import accumulate

from spanbench.framework.model import Span

Converter = Callable[[int, int], Span | None]
"""Maps a span to code points; None if it is reversed, outside the text, or cuts a character."""


class Unit(Enum):
    CODE_POINTS = "characters"
    BYTES = "UTF-8 bytes"
    UTF16 = "UTF-16 units"
    NON_SPACE = "characters other than white space"


# As an option names them.
UNITS_BY_NAME = {"characters": Unit.CODE_POINTS, "utf-16": Unit.UTF16, "bytes": Unit.BYTES}


def utf8(text: str) -> bytes:
    """JSON may hold half of a surrogate pair, which must still have a width."""
    return text.encode("utf-8", "surrogatepass")


def converter(unit: Unit, text: str) -> Converter:
    if unit is Unit.NON_SPACE:
        return _skipping_space(text)
    if unit is Unit.CODE_POINTS or text.isascii():
        return shifted(text, 0, 0)
    if unit is Unit.BYTES:
        return by_width([len(utf8(character)) for character in text])
    return by_width([1 + (character > "\uffff") for character in text])


def shifted(text: str, begin_by: int, end_by: int) -> Converter:
    size = len(text)

    def convert(begin: int, end: int) -> Span | None:
        begin, end = begin + begin_by, end + end_by
        return (begin, end) if 0 <= begin <= end <= size else None

    return convert


def by_width(widths: list[int]) -> Converter:
    """Convert from a count in which each character of the text has the given width."""
    # Past a character of no width, a begin lies after it and an end before it.
    offsets = list(accumulate(widths, initial=0))
    begins = {offset: index for index, offset in enumerate(offsets)}
    ends = {offset: index for index, offset in reversed(list(enumerate(offsets)))} if 0 in widths else begins

    def convert(begin: int, end: int) -> Span | None:
        if begin > end or begin not in begins or end not in ends:
            return None
        return begins[begin], max(begins[begin], ends[end])

    return convert


def _skipping_space(text: str) -> Converter:
    # The only white space that is printable is the space.
    words = text.split(" ") if text.isprintable() else re.split(r"\s", text)
    ends = list(accumulate(map(len, words)))

    def convert(begin: int, end: int) -> Span | None:
        if not 0 <= begin < end <= ends[-1]:
            return None
        # One character of white space follows each word.
        return begin + bisect_right(ends, begin), end + bisect_left(ends, end)

    return convert
