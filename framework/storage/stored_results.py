"""Reads results back from a run folder, or from the JSON output of a command."""

import json
import math
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

from spanbench.framework.errors import CorpusError, excerpt
from spanbench.framework.input.files import one_file
from spanbench.framework.results import RESULTS_SCHEMA, Comparison, Results, Score
from spanbench.framework.tables import Column, Table

TABLES = "tables.json"
_Stored = TypeVar("_Stored", Score, Comparison)


def check_schema(stored: object, known: int, path: Path) -> None:
    if stored != known:
        raise CorpusError("is of a later format", path=path, hint="Read it with a newer spanbench.")


def load_results(path: Path) -> Results:
    """Scores, comparisons, notes and further sections. Per-document counts stay in the folder."""
    file = path / "scores.json" if path.is_dir() else path
    with one_file(file).open_text() as stream:
        source = stream.read()
    try:
        if not isinstance(content := json.loads(source), dict):
            raise ValueError("it is no JSON object, and the output of --table json will not do")
        check_schema(content.pop("schema"), RESULTS_SCHEMA, file)
        return Results(
            scores=[_row(Score, row) for row in content.pop("scores")],
            comparisons=[_row(Comparison, row) for row in content.pop("comparisons", [])],
            notes=list(map(str, content.pop("notes"))),
            sections=content,
            tables=_tables(path / TABLES) if (path / TABLES).is_file() else {},
            folder=path if path.is_dir() else None,
        )
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        hint = "Give a run folder, or a file that holds the output of --json."
        reason = f"it has no {error}" if isinstance(error, KeyError) else error
        raise CorpusError(f"holds no spanbench results ({reason})", path=file, hint=hint) from None


def _tables(file: Path) -> dict[str, list[Table]]:
    try:
        content = json.loads(file.read_bytes())
        check_schema(content["schema"], RESULTS_SCHEMA, file)
        return {key: list(map(_table, listed)) for key, listed in content["tables"].items()}
    except (OSError, ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        hint = "Restore the file as the run wrote it, or repeat the run."
        raise CorpusError(f"is damaged or edited ({error!r})", path=file, hint=hint) from None


def _table(stored: dict[str, Any]) -> Table:
    columns = [Column(**_known(Column, column)) for column in stored.pop("columns")]
    table = Table(**_known(Table, stored), columns=columns)
    table.check()
    return table


def _known(kind: Any, stored: dict[str, Any]) -> dict[str, Any]:
    # A later release may add fields without a new schema.
    return {field.name: stored[field.name] for field in fields(kind) if field.name in stored}


def _row(kind: type[_Stored], stored: dict[str, Any]) -> _Stored:
    values = _known(kind, stored)
    types: dict[str, Any] = {field.name: field.type for field in fields(kind)}
    for name, value in values.items():
        wanted = types[name]
        fits = isinstance(value, wanted) or (isinstance(value, int) and isinstance(float(value), wanted))
        fits = fits and isinstance(value, bool) == (wanted is bool)
        # No gate would ever fail against a baseline of NaN.
        if not fits or (isinstance(value, int | float) and not math.isfinite(value)):
            raise ValueError(f"'{name}' is {excerpt(str(value))}")
    return kind(**values)
