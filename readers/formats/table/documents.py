"""The rows of a table of spans, gathered into documents."""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import pairwise
from typing import Any, TypeVar

from spanbench.framework.errors import CorpusError, excerpt
from spanbench.framework.input.metadata import as_metadata
from spanbench.framework.input.record import Record
from spanbench.framework.input.units import Unit, utf8
from spanbench.framework.model import UNLABELED, Mention
from spanbench.framework.notes import Notes
from spanbench.readers.formats.table import cells
from spanbench.readers.formats.table.grids import Grid
from spanbench.readers.formats.table.header import NAMES, SELECTING, Header
from spanbench.readers.parsing.binary_tables import Row
from spanbench.readers.parsing.json_files import whole_number
from spanbench.readers.parsing.unread import note_unread

T = TypeVar("T")
UNITS = (Unit.CODE_POINTS, Unit.BYTES)
_WORD = re.compile(r"\s*[^\W\d]")
_NUMBER = re.compile(r"\s*-?\d+(\.0+)?\s*")
_FOOTER = re.compile(r"(grand )?total:?|sum:?|```", re.IGNORECASE)
_YES_OR_NO = {"", "true", "false", "yes", "no"}
# What a column's name has, beside that of a part or alone for the label, in a table that holds both sides.
_PREDICTED, _GOLD = "pred|predicted|prediction", "gold|true|truth"
_SEGMENT = re.compile(r"(sent|sentence|paragraph|passage|page)_?(id|idx|index|no|num|number)")


def records_of(
    grid: Grid,
    notes: Notes,
    *,
    declared: Collection[str] = (),
    units: Sequence[Unit] = UNITS,
    predictions: bool | None = None,
) -> list[Record]:
    """`declared` are the parts whose columns the user has named. `predictions` tells the side, if that is known."""
    try:
        if predictions is not None:
            _check_side(grid.header, declared, predictions)
        return _Table(grid, notes, declared).records(units)
    except CorpusError as error:
        raise error.at(grid.path) from None


def _check_side(header: Header, declared: Collection[str], predictions: bool) -> None:
    """Beside `pred_label`, `label` is the gold, which would be scored against itself."""
    marks, side = (_PREDICTED, "pred") if predictions else (_GOLD, "gold")
    for part in [part for part in ("label", "begin", "end") if part in header.places and part not in declared]:
        names = "|".join(NAMES[part])
        own = f"({marks})_({names})|({names})_({marks})" + f"|{marks}" * (part == "label")
        if other := next((name for name in header.others if re.fullmatch(own, name)), None):
            whose = "the predictions" if predictions else "the gold"
            hint = f"Name the one that holds {whose}, with --{side}-with columns.{part}=NAME."
            raise CorpusError(f"has both the columns '{header.names[header.places[part]]}' and '{other}'", hint=hint)


class _Table:
    def __init__(self, grid: Grid, notes: Notes, declared: Collection[str]) -> None:
        self._grid, self._notes, self._declared = grid, notes, declared
        self._header = Header(grid.header.names, dict(grid.header.places))
        self._places = self._header.places
        # A text may start with a hash too, and so may all ids.
        starts_with_text = 0 in (self._places.get("text"), self._places.get("span_text"))
        self._has_comments = bool(grid.delimiter) and not starts_with_text
        self._has_comments &= any(any(values) and not _is_comment(values) for _, values in grid.rows)
        self._rows = [row for row in map(self._padded, grid.rows) if self._is_data(row)]
        self._spans = self._each(self._span, [row for _, row in self._rows])

    def records(self, units: Sequence[Unit]) -> list[Record]:
        self._find_the_text()
        scores, ids = self._scores(), self._identifiers()
        others = self._other_columns()
        labels, stated, texts = self._labels(others), self._column("span_text"), self._column("text")
        documents: dict[str, Record] = {}
        keys = self._document_keys(others)
        for name in filter(_SEGMENT.fullmatch, others):
            self._check_segments(name, others[name], keys)
        for at, (key, span, (line, _)) in enumerate(zip(keys, self._spans, self._rows, strict=True)):
            if key not in documents:
                id = key if "id" in self._places else None
                documents[key] = Record(id=id, text=None, path=self._grid.path, line=line, units=units, sparse=True)
            record = documents[key]
            _set_text(record, texts[at], line)
            if span:
                attributes = {name: column[at] for name, column in others.items() if column[at] is not None}
                self._notes.count(f"spans with no label, given the label {UNLABELED}", times=not labels[at])
                mention = Mention(*span, labels[at] or UNLABELED, ids[at], scores[at], attributes=attributes)
                record.add(mention, text=cells.mention_text(stated[at], span[1] - span[0], self._notes), line=line)
        for name, column in others.items():
            self._notes.count("columns that are kept as attributes", name, examples=30)
            pairs = {(key, value) for key, value in zip(keys, column, strict=True) if value is not None}
            if len(dict(pairs)) == len(pairs):
                self._notes.count("columns with one value a document, kept as its metadata too", name, examples=30)
                for key, value in pairs:
                    documents[key].metadata |= as_metadata({name: value})
        return list(documents.values())

    def _check_segments(self, name: str, segments: list[Any], keys: list[str]) -> None:
        """Spans of two sentences can overlap only if the offsets start again in each."""
        rows = zip(keys, self._spans, segments, strict=True)
        placed = sorted((key, span, str(segment)) for key, span, segment in rows if span and segment is not None)
        for (key, span, segment), (next_key, next_span, next_segment) in pairwise(placed):
            if key == next_key and segment != next_segment and next_span[0] < span[1]:
                message = f"its offsets seem to start again at each '{name}': in document {key}, spans of two overlap"
                hint = "Count them in the whole document, or make each part a document with an id of its own."
                raise CorpusError(message, hint=f"{hint} If they are right, remove the column.")

    def _padded(self, row: Row) -> Row:
        line, values = row
        width = len(self._header.names)
        if self._grid.delimiter == "\t" and self._header.has_identifiers_sixth:
            width = max(width, 6)
        if not (all(map(cells.is_empty, values[width:])) or (self._has_comments and _is_comment(values))):
            if self._grid.delimiter != "\t" and not self._is_sound(values):
                hint = "Name every column. Put a cell that holds the separator in double quotes."
                raise CorpusError("has a row with more cells than its header", line=line, hint=hint)
            self._notes.count("rows with cells past the header's last, which are not read", f"line {line}")
        return line, values + [None] * (width + 1 - len(values))

    def _is_sound(self, values: list[Any]) -> bool:
        """Whether no separator inside a cell can have moved the parts of a row that has too many cells."""
        if not self._header.has_identifiers_sixth:
            return self._places.keys() == {"id", "begin", "end", "label"} and max(self._places.values()) == 3
        is_span = all(_NUMBER.fullmatch(value) for value in values[1:3])
        return is_span and float(values[2]) - float(values[1]) == len(values[3].strip())

    def _is_data(self, row: Row) -> bool:
        line, values = row
        filled = [value for value in values if not cells.is_empty(value)]
        begin, end = values[self._places["begin"]], values[self._places["end"]]
        # PubTator's relations have a word, and then identifiers.
        has_number = _NUMBER.fullmatch(str(end)) and not self._header.starts_as_pubtator
        if self._has_comments and _is_comment(values):
            self._notes.count("comment lines, skipped", f"line {line}")
        elif self._grid.delimiter and not has_number and not cells.is_missing(begin) and _WORD.match(begin):
            self._notes.count("lines with words in place of offsets, such as a second header, skipped", f"line {line}")
        elif filled and line == self._grid.rows[-1][0] and self._is_footer(filled[0], values):
            self._notes.count("last rows that hold totals or end a code fence, skipped", f"line {line}")
        else:
            return bool(filled)
        return False

    def _is_footer(self, first: Any, values: list[Any]) -> bool:
        has_label = "label" not in self._places or not cells.is_empty(values[self._places["label"]])
        return not has_label and _FOOTER.fullmatch(str(first).strip()) is not None

    def _each(self, convert: Callable[[Any], T], column: list[Any]) -> list[T]:
        converted: list[T] = []
        try:
            for cell in column:
                converted.append(convert(cell))
        except CorpusError as error:
            error.line = self._rows[len(converted)][0]
            raise
        return converted

    def _column(self, part: str) -> list[Any]:
        at = self._places.get(part)
        return [None if at is None else values[at] for _, values in self._rows]

    def _span(self, values: list[Any]) -> tuple[int, int] | None:
        """None for a row that only says that its document exists."""
        begin, end = (None if cells.is_missing(cell := values[self._places[p]]) else cell for p in ("begin", "end"))
        if begin is end is None and ("label" not in self._places or cells.is_missing(values[self._places["label"]])):
            return None
        if values is self._rows[0][1] and (begin or end) and not re.search(r"\d", f"{begin}{end}"):
            hint = "If it is a row of units or a second header, remove it. Otherwise give the span its offsets."
            raise CorpusError(f"the first row has {excerpt(str(begin or end))} in place of an offset", hint=hint)
        return whole_number(begin), whole_number(end)

    def _find_the_text(self) -> None:
        """A column named `text` holds the mention in some tables, and the document in others."""
        at = self._places.get("span_text")
        if at is None or self._header.names[at] != "text" or "text" in self._places or "span_text" in self._declared:
            return
        votes = 0
        for text, span in zip(self._column("span_text"), self._spans, strict=True):
            if isinstance(text, str) and text.strip():
                is_mention = span is not None and len(text.strip()) - 3 <= span[1] - span[0] <= len(utf8(text)) + 2
                votes += (span is None or span[1] <= len(text)) - is_mention
        if votes > 0 and "text" not in self._declared:
            self._places["text"] = self._places.pop("span_text")
            if names := [name for name in NAMES["span_text"] if name in self._header.others]:
                self._places["span_text"] = self._header.others[names[0]]

    def _scores(self) -> list[float | None]:
        try:
            return self._each(cells.confidence, self._column("score"))
        except CorpusError as error:
            self._notes.add(f"no mention has a score, since on line {error.line} {error.message}")
            del self._places["score"]
            return [None] * len(self._rows)

    def _identifiers(self) -> list[tuple[str, ...]]:
        column = self._column("ids")
        is_unnamed = "ids" not in self._places and "ids" not in self._declared
        if is_unnamed and self._grid.delimiter and self._grid.header.has_identifiers_sixth:
            sixth = [values[5] for _, values in self._rows]
            if not {(cell or "").strip().lower() for cell in sixth} <= _YES_OR_NO:
                self._notes.add("the sixth column is read as identifiers, as in PubTator, unless columns.ids is none")
                column = sixth
        return self._each(lambda cell: cells.identifiers(cell, self._notes), column)

    def _other_columns(self) -> dict[str, list[Any]]:
        others = {}
        # Beside start_char, `start` counts tokens.
        offsets = self._header.others.keys() & {*NAMES["begin"], *NAMES["end"]}
        note_unread("columns", offsets, self._notes)
        for name in sorted({name for name in self._header.names if self._header.names.count(name) > 1} - {"", "id"}):
            if self._header.names.index(name) in self._places.values():
                raise CorpusError(f"has two columns named {excerpt(name)}", hint="Rename or remove one.")
            self._notes.count("names of several columns, of which the last is read", name)
        for name, at in self._header.others.items():
            column = cells.without_point_zero([values[at] for _, values in self._rows])
            values = [None if cells.is_empty(cell) else cells.attribute_value(cell) for cell in column]
            of_spans = {str(value).lower() for value, span in zip(values, self._spans, strict=True) if span}
            if name in SELECTING and len(of_spans) > 1:
                message = f"the column {excerpt(name)} varies, so some rows may not belong with the others"
                raise CorpusError(message, hint="Keep the rows that count, or remove the column.")
            if name not in offsets and any(value is not None for value in values):
                others[name] = values
        return others

    def _labels(self, others: Collection[str]) -> list[str]:
        if others and "label" not in self._places and "label" not in self._declared:
            hint = "Name it, with --with columns.label=NAME. If the spans have no labels, the name is `none`."
            raise CorpusError(f"has no column 'label', but others that may be it: {', '.join(others)}", hint=hint)
        column = cells.without_point_zero(self._column("label"))
        labels = self._each(lambda cell: cells.exact_name(cell, "label"), column)
        distinct = set(labels)
        self._notes.count(
            "rows with the label O, scored like any other; --only leaves them out", times=labels.count("O")
        )
        if inside := [label for label in distinct if label.startswith("I-") and f"B{label[1:]}" in distinct]:
            self._notes.add(f"labels such as {min(inside)} look like tags, but each row is scored as a mention")
        return labels

    def _document_keys(self, others: dict[str, list[Any]]) -> list[str]:
        """What tells each row's document: its id, or else its text."""
        hint = "Give each row its document's id, in a column doc_id, or name yours with --with columns.id=NAME."
        if "id" in self._places:
            column = cells.without_point_zero(self._column("id"))
            keys = self._each(lambda cell: cells.exact_name(cell, "document id"), column)
        elif "text" in self._places:
            keys = [str(text or "") for text in self._column("text")]
        elif self._rows:
            raise CorpusError("has no column that tells each span's document", hint=hint)
        else:
            return []
        if "" in keys:
            raise CorpusError("has a row with no document", line=self._rows[keys.index("")][0], hint=hint)
        for name in sorted(others.keys() & NAMES["id"]) if "id" not in self._declared else ():
            if len(set(others[name])) < len(set(keys)) == len(keys):
                self._notes.add(f"each row has a document of its own; you may mean columns.id={name}")
        return keys


def _is_comment(values: list[Any]) -> bool:
    return str(values[0]).lstrip().startswith("#") if values else False


def _set_text(record: Record, cell: Any, line: int) -> None:
    if cells.is_empty(cell):
        return
    text = str(cells.attribute_value(cell) if isinstance(cell, float) else cell)
    if record.text not in (None, text):
        hint = "Offsets count in the whole document. If this is a mention's text or context, give columns.text=none."
        raise CorpusError(f"document {record.id} has another text than on line {record.line}", line=line, hint=hint)
    record.text = text
