"""Tables as people save them: separated by tabs, semicolons or commas, quoted or not, with padding and empty rows."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager

from spanbench.framework.errors import CorpusError
from spanbench.framework.input.files import File
from spanbench.readers.parsing.cells import unquoted


def delimiter_of(head: str) -> str:
    """A tab if there is one, since the others also occur in text; otherwise what most lines hold."""
    lines = head.split("\n")[:200]
    return "\t" if "\t" in head else max(",;", key=lambda mark: sum(mark in line for line in lines))


@contextmanager
def cells_up_to(length: int) -> Iterator[None]:
    """`csv` stops at cells of 131,072 characters, by a setting that the whole process shares."""
    usual = csv.field_size_limit(min(max(length, csv.field_size_limit()), 2**31 - 1))
    try:
        yield
    finally:
        csv.field_size_limit(usual)


def table_rows(
    file: File, encoding: str, *, multiline: bool = False, delimiter: str | None = None
) -> Iterator[tuple[int, list[str]]]:
    """The line and the trimmed cells of each row that holds anything, without empty cells at its end.

    Unless cells may be `multiline`, a row is a line, so that a stray quote cannot swallow the rows after it.
    """
    delimiter = delimiter or delimiter_of(file.head(encoding))
    for number, cells in _whole_rows(file, encoding, delimiter) if multiline else _line_rows(file, encoding, delimiter):
        row = [cell.strip() for cell in cells]
        while row and not row[-1]:
            row.pop()
        if row:
            yield number, row


def _line_rows(file: File, encoding: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in file.lines(encoding):
        try:
            yield number, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True), [])
        except csv.Error:
            yield number, [unquoted(cell.strip()) for cell in line.split(delimiter)]


def _whole_rows(file: File, encoding: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    with file.open_text(encoding) as stream:
        reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True)
        try:
            for cells in reader:
                yield reader.line_num, cells
        except csv.Error as error:
            hint = "Look above this line for a quote that is never closed."
            raise CorpusError(f"is not a table: {error}", path=file.path, line=reader.line_num, hint=hint) from None
