"""A table's header and rows, from whichever kind of file."""

import csv
import io
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from spanbench.framework.errors import CorpusError, suggest
from spanbench.framework.input.files import File
from spanbench.framework.notes import Notes
from spanbench.readers.formats.table.header import LINES_TO_THE_HEADER, Header, header_in, header_of
from spanbench.readers.parsing.binary_tables import COLUMNAR, WORKBOOKS, Row, column_names, columnar_rows, sheets_of
from spanbench.readers.parsing.cells import unquoted
from spanbench.readers.parsing.python_values import plain
from spanbench.readers.parsing.tables import cells_up_to


class Grid(NamedTuple):
    path: Path
    header: Header
    # Each with its line or number. An empty cell is None or an empty string.
    rows: list[Row]
    # None unless the file is text.
    delimiter: str | None = None


class Unquoted(str):
    """A cell between tabs, where quotes may as well be part of a mention."""

    written: str


def grid_of(file: File, encoding: str, declared: Mapping[str, str], sheet: str | None, notes: Notes) -> Grid:
    if file.suffix in WORKBOOKS:
        return _of_workbook(file, declared, sheet, notes)
    if file.suffix in COLUMNAR:
        return grid_of_records(file.path, column_names(file), columnar_rows(file), declared)
    if (found := header_in(file.head(encoding), declared)) is None:
        raise file.refusal(encoding) or _no_header(file.path)
    rows = _text_rows(file.text(encoding).removeprefix("\ufeff"), found.delimiter, found.line)
    above = file.head(encoding).split("\n")[: found.line - 1]
    notes.count("lines above the header, skipped", times=sum(bool(line.strip(',;\t" ')) for line in above))
    return Grid(file.path, found.header, rows, found.delimiter)


def grid_of_records(
    path: Path, names: list[str], records: Iterable[Mapping[str, Any]], declared: Mapping[str, str]
) -> Grid:
    if (header := header_of(names, declared)) is None:
        raise _no_header(path)
    return Grid(path, header, [(at, [plain(row.get(name)) for name in names]) for at, row in enumerate(records, 1)])


def _of_workbook(file: File, declared: Mapping[str, str], wanted: str | None, notes: Notes) -> Grid:
    sheets, grids = sheets_of(file), {}
    if wanted is not None and wanted not in sheets:
        raise CorpusError(f"has no sheet '{wanted}' with anything in it", path=file.path, hint=suggest(wanted, sheets))
    for name, rows in sheets.items():
        for at, (_, row) in enumerate(rows[:LINES_TO_THE_HEADER] if wanted in (None, name) else ()):
            if header := header_of(row, declared):
                notes.count("lines above the header, skipped", times=at)
                grids[name] = Grid(file.path, header, rows[at + 1 :])
                break
        else:
            notes.count("sheets that are not read", name)
    if len(grids) > 1:
        hint = "Choose one, with --gold-with or --pred-with sheet=NAME."
        raise CorpusError(f"has spans in several sheets: {', '.join(grids)}", path=file.path, hint=hint)
    if not grids:
        raise _no_header(file.path)
    return grids.popitem()[1]


def _text_rows(text: str, delimiter: str, header_line: int) -> list[Row]:
    """Quoting counts across lines only where it is sound, so that a stray quote cannot swallow the rows after it."""
    lines = io.StringIO(text, newline="").readlines()[header_line:]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows: list[Row] = []
    # A cell may hold a whole document.
    with cells_up_to(len(text)):
        try:
            number = header_line + 1
            for cells in reader:
                rows.append((number, cells))
                number = header_line + reader.line_num + 1
        except csv.Error:
            rows = []
        spanning = [cell for _, cells in rows for cell in cells if "\n" in cell or "\r" in cell or "\t" in cell]
        if rows and not any(_holds_rows(cell, delimiter) for cell in spanning) and (spanning or delimiter != "\t"):
            return rows
        return [(at, _cells(line.rstrip("\r\n"), delimiter)) for at, line in enumerate(lines, header_line + 1)]


def _holds_rows(cell: str, delimiter: str) -> bool:
    """Whether this is rather what lies between two stray quotes. Tables with tabs alone are often written unquoted."""
    later_lines = cell.splitlines()[1:] if delimiter == "\t" else []
    return any(sum(part.strip().isdigit() for part in line.split("\t")) > 1 for line in later_lines)


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter != "\t":
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    cells = line.split("\t")
    for at, cell in enumerate(cells if '"' in line else ()):
        if (inner := unquoted(cell.strip())) != cell.strip():
            cells[at] = marked = Unquoted(inner)
            marked.written = cell.strip()
    return cells


def _no_header(path: Path) -> CorpusError:
    hint = (
        "Give it a header such as doc_id, start, end, label. "
        "Or name your columns, as in --with columns.begin=From --with columns.end=To."
    )
    return CorpusError("has no header that names the begin and end of a span", path=path, hint=hint)
