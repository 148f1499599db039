"""A table with a row for each span: CSV, TSV, Excel or Parquet."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal

from spanbench.framework.components import FileReader
from spanbench.framework.errors import ConfigError, suggest
from spanbench.framework.input.files import Probe, files_in
from spanbench.framework.input.record import Record
from spanbench.framework.input.units import UNITS_BY_NAME
from spanbench.framework.notes import Notes
from spanbench.readers.formats.table.documents import UNITS, records_of
from spanbench.readers.formats.table.grids import Grid, grid_of
from spanbench.readers.formats.table.header import LINES_TO_THE_HEADER, NAMES, header_in, header_of, holds_spans
from spanbench.readers.parsing.binary_tables import (
    COLUMNAR,
    TEXT_FORMATS,
    WORKBOOKS,
    binary_files,
    column_names,
    sheets_of,
)
from spanbench.readers.parsing.corpus_files import corpus_files, fitting_suffixes, is_documentation

_PASSAGE_START = re.compile(r'^[\t "]*+[^|\t\n,;]+\|[ta]\|', re.IGNORECASE | re.MULTILINE)
_PROBED = 30


@dataclass(frozen=True, kw_only=True)
class SpanTable(FileReader):
    """A table with a header and a row for each span: CSV or TSV, and with the extra `tables`, Excel or Parquet.

    `columns` gives your own names for the columns of `id`, `begin`, `end`, `label`, `span_text`, `text`, `ids` and
    `score`. `sheet` chooses among those of a workbook. `offsets` is what offsets count.
    """

    wins_over: ClassVar[tuple[str, ...]] = TEXT_FORMATS
    _reads_whole = True

    columns: dict[str, str] = field(default_factory=dict)
    sheet: str | None = None
    offsets: Literal["characters", "utf-16", "bytes"] | None = None

    def __post_init__(self) -> None:
        for part in self.columns.keys() - NAMES.keys():
            raise ConfigError(f"a table has no part '{part}'", key="columns", hint=suggest(part, NAMES))

    @classmethod
    def recognizes(cls, probe: Probe) -> bool:
        if files := binary_files(probe.files, COLUMNAR):
            return header_of(column_names(files[0])) is not None
        if files := binary_files(probe.files, WORKBOOKS):
            return any(header_of(row) for rows in sheets_of(files[0]).values() for _, row in rows[:LINES_TO_THE_HEADER])
        if not (suffixes := fitting_suffixes(probe, holds_spans)):
            return False
        # With texts, or beside tables that have no header, it is PubTator.
        own = [file for file in probe.files if file.suffix in suffixes and not is_documentation(file)]
        heads = filter(str.strip, map(probe.head, own[:_PROBED]))
        return all(map(header_in, heads)) and not any(map(_PASSAGE_START.search, probe.heads))

    def read(self, notes: Notes) -> Iterator[Record]:
        records = list(self._records(notes, predictions=False))
        # A table with a row for a document that has no span is taken to list them all.
        is_whole = not all(record.mentions for record in records)
        return (replace(record, sparse=not is_whole) for record in records)

    def read_predictions(self, notes: Notes) -> Iterator[Record]:
        return self._records(notes, predictions=True)

    def _records(self, notes: Notes, *, predictions: bool) -> Iterator[Record]:
        units = (UNITS_BY_NAME[self.offsets],) if self.offsets else UNITS
        documents: dict[object, Record] = {}
        for grid in self._grids(notes):
            for record in records_of(grid, notes, declared=self.columns, units=units, predictions=predictions):
                # The parts of one table may divide a document.
                first = documents.setdefault((record.id, record.text), record)
                if first is not record:
                    notes.count("documents with rows in several files, read as one", record.id or "")
                    first.mentions += record.mentions
                    first.stated += record.stated
        yield from documents.values()

    def _grids(self, notes: Notes) -> Iterator[Grid]:
        files = binary_files(files_in(self.path), COLUMNAR | WORKBOOKS) or corpus_files(
            self.path, self.encoding, lambda head: header_in(head, self.columns) is not None, notes
        )
        for file in files:
            if file.head(self.encoding).strip():
                yield grid_of(file, self.encoding, self.columns, self.sheet, notes)
