"""The commonest lines of JSON Lines, parsed and checked a block at a time, several times as fast as one by one."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

import msgspec

from spanbench.framework.input.record import Record
from spanbench.framework.model import new_mention
from spanbench.framework.notes import Notes
from spanbench.readers.formats.json.keys import TEXT_LIKE_KEYS, Keys, metadata_from

# Those keys for spans that are no sign of doccano.
_SPAN_KEYS = ("spans", "entities", "ents", "mentions", "annotations")
# What these mean depends on their values, or on other lines. Any other key is metadata, unless it holds a list.
_TELLING_KEYS = {
    *(*Keys.text, *Keys.tokens, *Keys.spans, *Keys.tags),
    *("answer", "_annotator_id", "_input_hash", "annotation_approver", "document_ids", "relations", "sents"),
}
# Larger numbers lie outside any text, and are rounded on the general way.
_Offset = Annotated[int, msgspec.Meta(ge=0, lt=2**53)]
_Scalar = str | int | float | bool | None


class _Span(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    start: _Offset
    end: _Offset
    label: str
    text: str | None = None
    score: float | None = None
    ids: tuple[str, ...] = ()


class _Line(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    """Each shape of line is a subclass, whose fields take the place of these."""

    id = text = None


class Shape:
    """Lines with just these keys."""

    def __init__(self, keys: Sequence[str], spans_key: str) -> None:
        id_key = next((key for key in Keys.id if key in keys), None)
        own = {id_key: ("id", str | int), "text": ("text", str), spans_key: ("spans", list[_Span])}
        # The field of each key that is metadata.
        self._others = {key: f"other{at}" for at, key in enumerate(keys) if key not in own}
        fields: dict[Any, Any] = own | {key: (name, _Scalar | dict[str, _Scalar]) for key, name in self._others.items()}
        names = {fields[key][0]: key for key in keys}
        line = msgspec.defstruct("Line", [fields[key] for key in keys], bases=(_Line,), rename=names)
        self._parse = msgspec.json.Decoder(line).decode

    def records(
        self, lines: Sequence[str], first: int, path: Path, known_labels: Iterable[str], notes: Notes
    ) -> list[Record] | None:
        """The records of the lines, numbered from `first`; None unless all have this shape and these labels."""
        try:
            parsed: list[Any] = list(map(self._parse, lines))
        except (msgspec.DecodeError, UnicodeError):
            return None
        if _may_repeat_a_key("".join(lines), parsed):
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
        for record, line in zip(records, parsed, strict=True) if self._others else ():
            record.metadata = metadata_from({key: getattr(line, name) for key, name in self._others.items()}, notes)
        return records


@lru_cache(maxsize=16)
def shape_of(keys: tuple[str, ...], spans_key: str) -> Shape | None:
    """None unless the keys are all plain."""
    others = set(keys) - {"text", spans_key}
    if spans_key not in _SPAN_KEYS or spans_key not in keys or others & _TELLING_KEYS:
        return None
    if "text" not in keys and not others.isdisjoint(TEXT_LIKE_KEYS):
        return None
    return Shape(keys, spans_key) if all(key.isidentifier() and key.islower() for key in others) else None


def _may_repeat_a_key(source: str, parsed: object) -> bool:
    """The parser keeps the last value in silence, but then a colon is missing when it writes them again."""
    has_escaped_colon = "\\" in source and "\\u003a" in source.lower()
    return has_escaped_colon or source.count(":") != msgspec.json.encode(parsed).count(b":")
