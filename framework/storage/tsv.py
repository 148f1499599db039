"""Tables that a spreadsheet opens without running anything."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from types import SimpleNamespace
from typing import IO

# The apostrophe is among them so that `unguard` can undo `guard` exactly.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "'")


def guard(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return "'" + cell if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def unguard(cell: str) -> str:
    return cell.removeprefix("'")


def read_tsv(path: Path) -> Iterator[dict[str, str]]:
    """The rows of a table that was written here, with their text as it was."""
    with path.open(encoding="utf-8", newline="") as stream:
        for row in csv.DictReader(stream, delimiter="\t"):
            yield {unguard(key): unguard(cell) for key, cell in row.items()}


def write_tsv(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    write_rows(path, "w", chain([header], rows))


def write_rows(path: Path, mode: str, rows: Iterable[Iterable[object]]) -> None:
    with open_tsv(path, mode) as stream:
        stream.writelines(f"{line}\n" for line in as_lines(rows))


def open_tsv(path: Path, mode: str) -> IO[str]:
    return path.open(mode, encoding="utf-8", errors="backslashreplace", newline="")


def as_lines(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """Rows, or parts of rows, as they are written."""
    # Before Python 3.13, `csv` quotes a carriage return only if rows end in one. It is cut off again here.
    writer = csv.writer(SimpleNamespace(write=lambda line: line[:-2]), delimiter="\t", lineterminator="\r\n")
    return (writer.writerow(map(guard, row)) for row in rows)
