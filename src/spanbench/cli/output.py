"""What the commands print: results on stdout, notes and progress on stderr."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from spanbench.framework.results import Results, Score


def printable(text: str) -> str:
    """Users' text without the control characters that would steer a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        click.echo(f"note: {printable(note)}", err=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], *, text_columns: int) -> None:
    """The first `text_columns` are set left and the others right. No cell is ever cut to fit the terminal."""
    from rich.cells import cell_len

    cells = [list(header), *([printable(str(cell)) for cell in row] for row in rows)]
    widths = [max(cell_len(row[column]) for row in cells) for column in range(len(header))]
    for number, row in enumerate(cells):
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        padded = [cell + gaps[at] if at < text_columns else gaps[at] + cell for at, cell in enumerate(row)]
        click.secho("  ".join(padded).rstrip(), bold=number == 0)


def print_results(results: "Results", *, as_json: bool = False, per_label: bool = False) -> None:
    if as_json:
        click.echo(results.to_json(), nl=False)
    else:
        for number, (_, scores) in enumerate(groupby(results.scores, key=lambda s: (s.corpus, s.consumer))):
            if number:
                click.echo()
            _print_scores(list(scores), per_label)
    print_notes(results.notes)
    if results.folder:
        click.echo(f"The run is in {results.folder}", err=True)


def _print_scores(scores: "list[Score]", per_label: bool) -> None:
    totals = [score for score in scores if score.label is None]
    several_labels = len({score.label for score in scores}) > 2
    columns: dict[str, Callable[[Score], object]] = {"system": lambda s: s.system, "matcher": lambda s: s.matcher}
    if per_label:
        columns["label"] = lambda s: "(all)" if s.label is None else s.label
    text_columns = len(columns)
    columns |= {"precision": lambda s: f"{s.precision:.4f}", "recall": lambda s: f"{s.recall:.4f}"}
    columns["F1"] = lambda s: f"{s.f1:.4f}"
    if several_labels:
        columns["macro F1"] = lambda s: "" if s.macro_f1 is None else f"{s.macro_f1:.4f}"
    columns |= {"tp": lambda s: s.tp, "fp": lambda s: s.fp, "fn": lambda s: s.fn}
    if any(score.unanswered for score in totals):
        columns["unanswered"] = lambda s: s.unanswered
    first = totals[0]
    settings = first.signature.replace(f"|match:{first.matcher}", "")
    click.echo(printable(f"{first.corpus}, {first.consumer} [{settings}]"))
    rows = ([cell(score) for cell in columns.values()] for score in (scores if per_label else totals))
    print_table(list(columns), rows, text_columns=text_columns)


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
