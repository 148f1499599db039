"""What the commands print: results on stdout, notes and progress on stderr."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from spanbench.api.tables import TableFormat
    from spanbench.framework.results import Comparison, Results, Score

# Past this many totals, a run prints their F alone; its folder has the rest.
_MOST_TOTALS_IN_FULL = 100


def printable(text: str) -> str:
    """Users' text without the control characters that would steer a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def print_heading(text: str) -> None:
    click.echo("\n" + printable(text))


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


def print_results(
    results: "Results", *, as_json: bool = False, per_label: bool = False, table: "TableFormat | None" = None
) -> None:
    if as_json:
        click.echo(results.to_json(), nl=False)
    elif table:
        _print_formatted(results, table, per_label)
    else:
        many = sum(score.label is None for score in results.scores) > _MOST_TOTALS_IN_FULL
        in_brief = many and results.folder is not None and not per_label
        for number, (_, scores) in enumerate(groupby(results.scores, key=lambda s: (s.corpus, s.consumer))):
            if number:
                click.echo()
            if in_brief:
                _print_f1_by_matcher([score for score in scores if score.label is None])
            else:
                _print_scores(list(scores), per_label)
        if in_brief:
            click.echo("\nPrecision, recall and counts are in scores.tsv.")
        if "terms" in results.sections:
            from spanbench.cli.term_tables import print_terms

            print_terms(results.sections["terms"])
        if "ranks" in results.sections:
            from spanbench.cli.rankings import print_rankings

            print_rankings(results.sections["ranks"])
        for _, comparisons in groupby(results.comparisons, key=lambda c: (c.corpus, c.consumer)):
            _print_comparisons(list(comparisons))
        if "errors" in results.sections:
            from spanbench.cli.error_tables import print_errors

            print_errors(results.sections)
        if "diagnostics" in results.sections:
            from spanbench.consumers.tables.content import diagnostic_tables

            for slices in diagnostic_tables(results.sections["diagnostics"]):
                print_heading(slices.caption)
                print_table(slices.header, slices.rows, text_columns=slices.text_columns)
        if "sweeps" in results.sections:
            from spanbench.cli.sweep_summary import print_sweeps

            print_sweeps(results)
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
    if others := [key for key in ("terms", "sweeps") if key in results.sections]:
        print_notes([f"the table leaves out the section on {' and '.join(others)}; it is in scores.json"])


def _print_scores(scores: "list[Score]", per_label: bool) -> None:
    totals = [score for score in scores if score.label is None]
    several_labels = len({score.label for score in scores}) > 2
    columns: dict[str, Callable[[Score], object]] = {"system": lambda s: s.system, "matcher": lambda s: s.matcher}
    if per_label:
        columns["label"] = lambda s: "(all)" if s.label is None else s.label
    text_columns = len(columns)
    columns |= {"precision": lambda s: f"{s.precision:.4f}", "recall": lambda s: f"{s.recall:.4f}"}
    columns["F1"] = lambda s: f"{s.f1:.4f}"
    if any(score.f1_low is not None for score in totals):
        columns["95% interval"] = lambda s: "" if s.f1_low is None else f"{s.f1_low:.3f}-{s.f1_high:.3f}"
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


def _print_f1_by_matcher(totals: "list[Score]") -> None:
    rows: dict[str, dict[str, object]] = {}
    for score in totals:
        rows.setdefault(score.system, {})[score.matcher] = f"{score.f1:.4f}"
    if any(score.unanswered for score in totals):
        for score in totals:
            rows[score.system]["unanswered"] = score.unanswered
    first = totals[0]
    settings = first.signature.replace(f"|match:{first.matcher}", "")
    click.echo(printable(f"{first.corpus}, {first.consumer}: F1 [{settings}]"))
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    cells = ([system, *(row.get(column, "") for column in columns)] for system, row in rows.items())
    print_table(["system", *columns], cells, text_columns=1)


def _print_comparisons(comparisons: "list[Comparison]") -> None:
    first = comparisons[0]
    method = f"{first.test} test over {first.units} {first.unit}s, {first.resamples} resamples, seed {first.seed}"
    print_heading(f"{first.corpus}: {method}; p is Holm-corrected within each matcher")
    rows = (
        (
            pair.matcher,
            pair.a,
            pair.b,
            "no clear difference" if pair.p_value >= 0.05 else f"{'A' if pair.delta_f1 > 0 else 'B'} is better",
            f"{pair.delta_f1:+.4f}",
            "" if pair.ci_low is None else f"{pair.ci_low:+.4f} to {pair.ci_high:+.4f}",
            f"{pair.p_value:.3g}",
        )
        for pair in comparisons
    )
    print_table(["matcher", "A", "B", "at p < 0.05", "F1 of A - B", "95% interval", "p"], rows, text_columns=4)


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
