"""The row of totals that a spreadsheet puts under a table. Since "total" may be a term too, the numbers decide."""

import math
import re
from collections.abc import Sequence

from spanbench.framework.errors import CorpusError, excerpt
from spanbench.framework.notes import Notes
from spanbench.readers.terms.columns import Row, cell_at
from spanbench.readers.terms.numbers import is_number, read_numbers

_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|count|average|mean)\s*:?", re.IGNORECASE)
# Cells are saved as they are shown, so the sum of rounded scores is not quite the total.
_ROUNDING = 0.005


def without_total(rows: list[Row], notes: Notes) -> list[Row]:
    if len(rows) < 2:
        return rows
    *above, (line, row) = rows
    if not _SUMMARY.fullmatch(next(filter(None, row))):
        return rows
    last = f"line {line}, {excerpt(' | '.join(row))},"
    if any(_sums_up(at, rows) for at, cell in enumerate(row) if is_number(cell)):
        notes.add(f"{last} sums up the rows above it, and is skipped")
        return above
    notes.add(f"{last} is read as a term; if it sums up the rows above it, remove it")
    return rows


def _sums_up(at: int, rows: Sequence[Row]) -> bool:
    """Whether the last cell of a column adds up the numbers above it, or counts the rows where there are none."""
    cells = [(line, cell_at(row, at)) for line, row in rows]
    if not any(is_number(cell) for _, cell in cells[:-1]):
        return cells[-1][1] == str(len(cells) - 1)
    try:
        *values, total = read_numbers(cells)
    except CorpusError:
        return False
    is_rank = [*values, total] in ([1, 2, 3], [0, 1, 2, 3])
    return total > max(values) and not is_rank and math.isclose(total, sum(values), rel_tol=_ROUNDING)
