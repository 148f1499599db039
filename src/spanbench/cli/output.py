"""What the commands print: results on stdout, notes and progress on stderr."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from spanbench.framework.display import printable

if TYPE_CHECKING:
    from spanbench.api.tables import TableFormat
    from spanbench.consumers.tables.content import Table
    from spanbench.framework.results import Results

# Past this many totals, a run prints their F alone; its folder has the rest.
_MOST_TOTALS_IN_FULL = 100


def print_heading(text: str) -> None:
    click.echo("\n" + printable(text))


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        click.echo(f"note: {printable(note)}", err=True)


def print_json(content: Mapping[str, object]) -> None:
    from spanbench.framework.results import RESULTS_SCHEMA

    click.echo(json.dumps({"schema": RESULTS_SCHEMA, **content}, indent=1, default=str))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], *, text_columns: int) -> None:
    """The first `text_columns` are set left and the others right. No cell is ever cut to fit the terminal."""
    from rich.cells import cell_len

    cells = [list(header), *([printable(str(cell)) for cell in row] for row in rows)]
    widths = [max(cell_len(row[column]) for row in cells) for column in range(len(header))]
    for number, row in enumerate(cells):
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        padded = [cell + gaps[at] if at < text_columns else gaps[at] + cell for at, cell in enumerate(row)]
        click.secho("  ".join(padded).rstrip(), bold=number == 0)


def print_results(
    results: "Results", *, as_json: bool = False, per_label: bool = False, table: "TableFormat | None" = None
) -> None:
    if as_json:
        click.echo(results.to_json(), nl=False)
    elif table:
        _print_formatted(results, table, per_label)
    else:
        _print_plain(results, per_label)
    print_notes(results.notes)
    if results.folder:
        click.echo(f"The run is in {results.folder}", err=True)


def _print_formatted(results: "Results", format: "TableFormat", per_label: bool) -> None:
    from spanbench.api.tables import table

    text = table(results, format, per_label=per_label)
    if sys.stdout.isatty():
        text = "".join(printable(line) + "\n" for line in text.splitlines())
    # As bytes, so that a file is UTF-8 everywhere and keeps its line ends.
    click.echo(text.encode(errors="backslashreplace"), nl=False)
    if "sweeps" in results.sections:
        print_notes(["the table leaves out the section on sweeps; it is in scores.json"])


def _print_plain(results: "Results", per_label: bool) -> None:
    from spanbench.cli.error_tables import print_errors
    from spanbench.cli.rankings import print_rankings
    from spanbench.cli.sweep_summary import print_sweeps
    from spanbench.consumers.tables import content

    many = sum(score.label is None for score in results.scores) > _MOST_TOTALS_IN_FULL
    in_brief = many and results.folder is not None and not per_label
    for number, scores in enumerate(content.by_place(results.scores)):
        table = (
            content.f1_table(scores) if in_brief else content.score_table(scores, per_label=per_label, terminal=True)
        )
        _print_captioned([table], gap=number > 0)
    if in_brief:
        print_heading("Precision, recall and counts are in scores.tsv.")
    _print_captioned(content.term_tables(results.sections.get("terms", [])))
    print_rankings(results.sections.get("ranks", []))
    _print_captioned(content.comparison_table(pairs, terminal=True) for pairs in content.by_place(results.comparisons))
    print_errors(results.sections)
    _print_captioned(content.diagnostic_tables(results.sections.get("diagnostics", [])))
    print_sweeps(results)


def _print_captioned(tables: "Iterable[Table]", *, gap: bool = True) -> None:
    for table in tables:
        click.echo("\n" * gap + printable(table.caption))
        print_table(table.header, table.rows, text_columns=table.text_columns)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None] | None]:
    """A callback that draws a bar for each task, or None if stderr is no terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    tasks: dict[str, TaskID] = {}
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:

        def update(task: str, done: int, total: int) -> None:
            if task not in tasks:
                tasks[task] = bar.add_task(printable(task))
            bar.update(tasks[task], completed=done, total=total)

        yield update
