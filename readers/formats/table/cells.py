"""What a cell means, after whatever a spreadsheet or a data frame has done to it."""

import json
import math
import re
import unicodedata
from contextlib import suppress
from datetime import date, time, timedelta
from typing import Any

from spanbench.framework.errors import CorpusError, excerpt
from spanbench.framework.identifiers import noted_identifiers
from spanbench.framework.notes import Notes
from spanbench.readers.formats.table.grids import Unquoted
from spanbench.readers.parsing.json_files import name

# As R, pandas, SQL and Excel write that a value is missing. As a label or an id, these are words like any other.
_MISSING = re.compile(r"|nan|n/?a|none|null|<na>|#n/a|#[a-z/0]+[!?]", re.IGNORECASE)
_WITH_POINT_ZERO = re.compile(r"-?\d+\.0")
# A list as pandas writes it into a text file.
_PRINTED_LIST = re.compile(r"[\[(]\s*(?:'[^']*',?\s*)*[\])]")
# Excel keeps 15 digits.
_LARGEST_EXACT = 10**15


def is_empty(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def is_missing(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and _MISSING.fullmatch(cell.strip()) is not None)


def without_point_zero(column: list[Any]) -> list[Any]:
    """A data frame writes 7.0 for each 7 in a column that has a gap. Beside 7.1, it is a name of its own."""
    filled = (cell for cell in column if not is_empty(cell))
    if all(isinstance(cell, str) and _WITH_POINT_ZERO.fullmatch(cell.strip()) for cell in filled):
        return [cell and cell.strip()[:-2] for cell in column]
    return column


def exact_name(cell: Any, what: str) -> str:
    """An id or a label. As numbers, 1.1 and 1.10 would be one."""
    is_rounded = isinstance(cell, float) and not (cell.is_integer() and abs(cell) < _LARGEST_EXACT)
    if is_rounded or isinstance(cell, date | time | timedelta):
        kind = "a number that may have lost digits" if is_rounded else "a date or time"
        hint = "Make it a column of text, from the source: in pandas with dtype=str, in Excel with the format Text."
        raise CorpusError(f"the {what} {cell} is stored as {kind}", hint=hint)
    return "" if cell is None else name(cell)


def identifiers(cell: Any, notes: Notes) -> tuple[str, ...]:
    if isinstance(cell, list):
        return tuple(identifier for item in cell for identifier in identifiers(item, notes))
    if is_missing(cell):
        return ()
    if not isinstance(cell, str):
        notes.count("identifiers that are stored as numbers, and so have lost any zeros in front", name(cell))
        return noted_identifiers(name(cell), notes)
    if _PRINTED_LIST.fullmatch(cell := cell.strip()):
        return identifiers(re.findall("'([^']*)'", cell), notes)
    note_point_zero(cell, notes)
    return noted_identifiers(cell, notes)


def note_point_zero(identifier: str, notes: Notes) -> None:
    """It is not changed, since a code of ICD-9 may end so too."""
    if _WITH_POINT_ZERO.fullmatch(identifier):
        notes.count("identifiers ending in .0, kept so; a data frame may have added it", identifier)


def confidence(cell: Any) -> float | None:
    if is_missing(cell):
        return None
    with suppress(ValueError, OverflowError):
        if math.isfinite(number := float(unicodedata.normalize("NFKC", str(cell)).replace(",", "."))):
            return number
    raise CorpusError(f"the score {excerpt(str(cell))} is not a number")


def mention_text(cell: Any, length: int, notes: Notes) -> str | None:
    if isinstance(cell, Unquoted) and len(cell.written) == length:
        return cell.written
    if cell is None or isinstance(cell, str):
        return (cell or "").strip() or None
    if isinstance(cell, int | float) and len(name(cell)) == length and not isinstance(cell, bool):
        return name(cell)
    notes.count("mentions whose text is stored as a number or a date, and is not checked", str(cell))
    return None


def attribute_value(cell: Any) -> str | int | float | bool:
    if isinstance(cell, float) and math.isfinite(cell):
        return int(cell) if cell.is_integer() else cell
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False)
    return cell if isinstance(cell, int) else str(cell).strip()
