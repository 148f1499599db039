"""What the commands print: results on stdout, notes and progress on stderr."""

import json
import shutil
import sys
import textwrap
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from spanbench.framework.display import printable
from spanbench.framework.tables import Cell, Table
from spanbench.framework.text_tables import aligned, table_lines

if TYPE_CHECKING:
    from spanbench.api.tables import TableFormat
    from spanbench.consumers.tables.layout import Answer
    from spanbench.framework.results import Results

# The options that name a file to write, and what the file holds.
_WRITTEN = {
    "report": "The report",
    "errors": "The list of errors",
    "suspects": "The list of suspects",
    "disagreements": "The list of disagreements",
}


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        click.echo(f"note: {printable(note)}", err=True)


def print_json(content: Mapping[str, object]) -> None:
    from spanbench.framework.results import RESULTS_SCHEMA

    click.echo(json.dumps({"schema": RESULTS_SCHEMA, **content}, indent=1, default=str))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], *, text_columns: int) -> None:
    """The first `text_columns` are set left and the others right."""
    cells = [[Cell(str(value)) for value in row] for row in rows]
    click.echo("\n".join(aligned(header, cells, [at >= text_columns for at in range(len(header))], _bold)))


def _bold(text: str) -> str:
    return click.style(text, bold=True)


def print_results(
    results: "Results",
    *,
    as_json: bool = False,
    per_label: bool = False,
    table: "TableFormat | None" = None,
    verbose: bool = True,
    answer: str = "",
    each_matcher: bool = False,
    unasked: Collection[str] = (),
    more: Mapping[str, str] | None = None,
) -> None:
    """For people: the answers and their tables, the notes, the files written, and then what `more` there is to see.

    `answer` is a command's own. Without `verbose`, the `unasked` sections are left out and routine notes are summed up.
    `more` says what each of some options would show; those that were given are not suggested.
    """
    for remark in results.tagging.get("remarks", ()):
        click.echo("\n".join(map(printable, remark.splitlines())), err=True)
    from spanbench.consumers.tables.notes import readable_notes, summed_up

    brief, notes = not (as_json or table or verbose), results.notes
    if as_json:
        click.echo(results.to_json(), nl=False)
    elif table:
        _print_formatted(results, table, per_label)
    else:
        from spanbench.consumers.tables.layout import Answer, blocks_of
        from spanbench.consumers.tables.warnings import notes_beside

        blocks = blocks_of(results, verbose=verbose, per_label=per_label, whole=each_matcher, unasked=unasked)
        _print_blocks([*[Answer(answer)] * bool(answer), *blocks])
        notes = notes_beside(notes, [text for block in blocks if isinstance(block, Answer) for text in block.warnings])
    if brief:
        click.echo(err=True)
    print_notes(readable_notes(summed_up(notes) if brief else notes, results.scores))
    given = context.params if (context := click.get_current_context(silent=True)) else {}
    for option, what in _WRITTEN.items():
        if given.get(option):
            click.echo(f"{what} is in {printable(str(given[option]))}", err=True)
    if results.folder:
        click.echo(f"The run is in {results.folder}", err=True)
    if brief:
        offers = {"--verbose": "every table and note", **(more or {})}
        unused = [flag for flag in offers if not given.get(flag.split()[0].lstrip("-").replace("-", "_"))]
        click.echo(f"To see more, add {', or '.join(f'{flag} for {offers[flag]}' for flag in unused)}.", err=True)


def _print_formatted(results: "Results", format: "TableFormat", per_label: bool) -> None:
    from spanbench.api.tables import table

    text = table(results, format, per_label=per_label)
    if sys.stdout.isatty():
        text = "".join(printable(line) + "\n" for line in text.splitlines())
    # As bytes, so that a file is UTF-8 everywhere and keeps its line ends.
    click.echo(text.encode(errors="backslashreplace"), nl=False)
    if "sweeps" in results.sections:
        print_notes(["the table leaves out the section on sweeps; it is in scores.json"])


def _print_blocks(blocks: "Sequence[Answer | Table]") -> None:
    for number, block in enumerate(blocks):
        if number:
            click.echo()
        if isinstance(block, Table):
            click.echo("\n".join(table_lines(block, _bold)))
        lines = block.remark.splitlines() if isinstance(block, Table) else block.lines
        for line in map(printable, lines):
            # A terminal would break a line inside a word or a number.
            width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 0
            click.echo(textwrap.fill(line, width, break_on_hyphens=False) if width else line)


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
