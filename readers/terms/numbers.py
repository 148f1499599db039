"""A column of scores, with decimal points or decimal commas."""

import math
import re
from collections.abc import Sequence

from spanbench.framework.errors import CorpusError, excerpt


def _notation(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{thousands}'’\s]\d{{3}})+)"
    return re.compile(rf"[-+−]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?(?:\s?%)?")


_NOTATIONS = {".": _notation(".", ","), ",": _notation(",", ".")}


def is_number(cell: str) -> bool:
    return any(notation.fullmatch(cell) for notation in _NOTATIONS.values())


def read_numbers(cells: Sequence[tuple[int, str]]) -> list[float]:
    """The values of a column's cells, each given with its line. The whole column decides what a comma means."""
    for line, cell in cells:
        if not is_number(cell):
            problem = f"the score {excerpt(cell)} is not a finite number" if cell else "the score is missing"
            raise CorpusError(problem, line=line, hint="Give each term a score, or remove the column.")
    marks = [mark for mark, notation in _NOTATIONS.items() if all(notation.fullmatch(cell) for _, cell in cells)]
    readings = [[_value(cell, mark, line) for line, cell in cells] for mark in marks]
    hint = "Write all scores with one decimal mark, and no separator of thousands."
    if not readings:
        line, cell = next((line, cell) for line, cell in cells if not _NOTATIONS["."].fullmatch(cell))
        raise CorpusError(f"the score {excerpt(cell)} has a decimal comma, and others do not", line=line, hint=hint)
    if len(readings) == 2 and _order(readings[0]) != _order(readings[1]):
        # 2.125 beside 3 is ordinary. It is in doubt only where the file is sorted as if it were 2125.
        doubtful = "," if _order(readings[1]) != list(range(len(cells))) else ",."
        for line, cell in cells:
            if any(mark in cell for mark in doubtful):
                raise CorpusError(f"the score {excerpt(cell)} may be a decimal or thousands", line=line, hint=hint)
    return readings[0]


def _value(cell: str, mark: str, line: int) -> float:
    value = float(re.sub(rf"[^-+\deE{mark}]", "", cell.replace("−", "-")).replace(",", "."))
    if not math.isfinite(value):
        raise CorpusError(f"the score {excerpt(cell)} is not a finite number", line=line)
    return value / 100 if cell.endswith("%") else value


def _order(values: Sequence[float]) -> list[int]:
    return sorted(range(len(values)), key=values.__getitem__, reverse=True)
