from pathlib import Path
from typing import Any

import click

import spanbench
from spanbench.cli.options import PATH, json_option, table_option, verbose_option
from spanbench.cli.output import print_json, print_results
from spanbench.framework.display import counted, from_to


@click.command("diff")
@click.argument("run_a", type=PATH)
@click.argument("run_b", type=PATH)
@table_option
@json_option
@verbose_option
def command(run_a: Path, run_b: Path, as_json: bool, verbose: bool, table: Any) -> None:
    """Say what differs between two runs. Exit with 1 if a score does.

    Each is a run folder, or a file that holds the output of --json.
    """
    found = spanbench.diff(run_a, run_b)
    if as_json:
        print_json({"scores_differ": found.scores_differ, **found.sections, "notes": found.notes})
    else:
        answer, more = _answer(found.sections["score_changes"]), {"--verbose": "the documents that changed most"}
        print_results(found, table=table, verbose=verbose, answer=answer, unasked=["document_changes"], more=more)
        if table and not found.scores_differ:
            click.echo(answer, err=True)
    if found.scores_differ:
        click.get_current_context().exit(1)


def _answer(changes: list[dict[str, Any]]) -> str:
    if not changes:
        return "The scores are the same."
    answer = f"The scores differ, in {counted(len(changes), 'value')}."
    if moved := [row for row in changes if row["name"] == "f1" and row["label"] is None and row["delta"]]:
        most = max(moved, key=lambda row: abs(row["delta"]))
        where = "{system} on {corpus} ({matcher})".format_map(most)
        answer += f" F1 changes most for {where}: from {from_to(most['a'], most['b'])}."
    return answer
