"""The commonest lines of JSON Lines, parsed and checked a block at a time, several times as fast as one by one."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import msgspec

from spanbench.framework.input.record import Record
from spanbench.framework.model import new_mention

# Larger numbers lie outside any text, and are rounded on the general way.
_Offset = Annotated[int, msgspec.Meta(ge=0, lt=2**53)]


class _Span(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    start: _Offset
    end: _Offset
    label: str
    text: str | None = None
    score: float | None = None
    ids: tuple[str, ...] = ()


@cache
def _parser(spans_key: str) -> Callable[[str], Any]:
    class Line(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, gc=False):
        spans: list[_Span] = msgspec.field(name=spans_key)
        id: str | int | None = None
        text: str | None = None

    return msgspec.json.Decoder(Line).decode


def plain_records(
    lines: Sequence[str], first: int, path: Path, spans_key: str, known_labels: Iterable[str]
) -> list[Record] | None:
    """The records of the lines, numbered from `first`; None unless all are plain, and so leave nothing to note."""
    try:
        parsed = list(map(_parser(spans_key), lines))
    except (msgspec.DecodeError, UnicodeError):
        return None
    if _repeats_a_key("".join(lines), parsed):
        return None
    labels = {label: label for label in known_labels}
    records = []
    for number, line in enumerate(parsed, first):
        id = None if line.id is None else str(line.id).strip()
        record = Record(id=id, text=line.text, path=path, line=number)
        for span in line.spans:
            if (label := labels.get(span.label)) is None:
                return None
            ids = span.ids and tuple(map(str.strip, span.ids))
            record.mentions.append(new_mention((span.start, span.end, label, ids, span.score, (), "")))
            record.stated.append((span.text or None, None))
        records.append(record)
    return records


def _repeats_a_key(source: str, parsed: object) -> bool:
    """Or may do so. The parser keeps the last value in silence, but then a colon is missing when it writes them."""
    return source.count(":") != msgspec.json.encode(parsed).count(b":") or "\\u003a" in source or "\\u003A" in source
