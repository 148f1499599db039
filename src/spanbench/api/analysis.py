"""Scoring stored predictions together with an analysis of their errors."""

import csv
import json
import shutil
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from spanbench.api.plugins import PathLike
from spanbench.consumers.analysis.errors import COLUMNS, ERRORS_FILE, Errors
from spanbench.consumers.scoring.parameters import Scoring, spanless_layer
from spanbench.framework.components import Context
from spanbench.framework.config.pipeline import Pipeline, Sink
from spanbench.framework.errors import ConfigError
from spanbench.framework.model import Document
from spanbench.framework.results import RESULTS_SCHEMA, Results
from spanbench.framework.running.runner import run_pipeline
from spanbench.framework.staging import staged_file
from spanbench.framework.tsv import guard, read_tsv

_NUMBERS = ("case", "begin", "end")
# Under such a name, no program would open the tab-separated listing.
_UNWRITTEN = (".xlsx", ".ods", ".parquet", ".html", ".gz", ".zip")


def run_with_analysis(pipeline: Pipeline, *, errors: PathLike | None) -> Results:
    """Run the pipeline of `score` with the consumer `errors` beside the scorer, under the scorer's label rules."""
    if errors and (suffix := Path(errors).suffix.lower()) in _UNWRITTEN:
        hint = "End its name in .tsv, .csv, .json or .jsonl."
        raise ConfigError(f"the errors cannot be listed as {suffix}", path=Path(errors), hint=hint)
    sink = pipeline.sinks[0]
    scorer = sink.consumer
    assert isinstance(scorer, Scoring)
    sinks = list(pipeline.sinks)
    if errors or scorer.level in (None, "mention"):
        kind = Errors if errors else _ErrorsWherePossible
        analyst = kind(map=scorer.map, only=scorer.only, ignore_labels=scorer.ignore_labels, listing=bool(errors))
        sinks.append(Sink("errors", analyst, sink.layers))
    with ExitStack() as stack:
        listing = errors and stack.enter_context(staged_file(Path(errors), pipeline.input_paths()))
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="spanbench-")))
        results = run_pipeline(replace(pipeline, sinks=sinks), folder, keep=True)
        if isinstance(listing, Path):
            _convert(next((folder / "errors").rglob(ERRORS_FILE)), listing)
            if scorer.level not in (None, "mention"):
                results.notes.append("the classes of error are about spans and labels, whatever the level")
    return results


@dataclass(kw_only=True)
class _ErrorsWherePossible(Errors):
    """For an analysis that nobody asked for by name: files without offsets just get none."""

    def consume(self, document: Document, context: Context) -> None:
        if not spanless_layer(document, context):
            super().consume(document, context)

    def end(self, context: Context) -> None:
        if self._rules:
            super().end(context)


def _convert(table: Path, target: Path) -> None:
    """Write the listing in the format that the target's name asks for."""
    suffix = target.suffix.lower()
    if suffix not in (".csv", ".json", ".jsonl"):
        shutil.copyfile(table, target)
        return
    with target.open("w", encoding="utf-8", newline="") as stream:
        if suffix == ".csv":
            csv.writer(stream).writerows([COLUMNS, *(map(guard, row.values()) for row in read_tsv(table))])
            return
        rows = (
            {"schema": RESULTS_SCHEMA, **row, **{key: int(row[key]) for key in _NUMBERS}} for row in read_tsv(table)
        )
        records = map(json.dumps, rows)
        stream.write("[" + ",\n".join(records) + "]\n" if suffix == ".json" else "".join(f"{r}\n" for r in records))
