"""Tables that a spreadsheet opens without running anything."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

# The apostrophe is among them so that `unguard` can undo `guard` exactly.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


def guard(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return "'" + cell if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def unguard(cell: str) -> str:
    return cell.removeprefix("'")


def write_tsv(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream:
        writer = csv.writer(stream, delimiter="\t", lineterminator="\n")
        writer.writerow(map(guard, header))
        writer.writerows(map(guard, row) for row in rows)
