"""Prints the summary of an error analysis."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import click

from spanbench.cli.output import print_heading, print_table
from spanbench.framework.display import printable

_SHOWN = 5
# Past these, the rest is left to the JSON and the report.
_MOST_LABELS = 12
_MOST_PAIRS = 3
_CHANGES = {
    "fixed": "gold mentions now right",
    "broken": "gold mentions no longer right",
    "wrong_removed": "wrong predictions gone",
    "wrong_added": "wrong predictions added",
}


def print_errors(sections: Mapping[str, Any]) -> None:
    for place, group in groupby(sections.get("errors", []), key=_place):
        systems = list(group)
        print_heading(f"{place[0]}: gold mentions by class of error (spurious: predictions)")
        rows = (
            [
                system["system"],
                *(n["predicted" if kind == "spurious" else "gold"] for kind, n in system["classes"].items()),
            ]
            for system in systems
        )
        print_table(["system", *systems[0]["classes"]], rows, text_columns=1)
        for system in systems:
            _print_system(system)
        changes = [change for change in sections.get("changes", []) if _place(change) == place]
        for change in changes if len(changes) <= _MOST_PAIRS else []:
            print_heading(f"{change['b']} against {change['a']}:")
            for key, meaning in _CHANGES.items():
                click.echo(printable(f"  {change[key]['count']} {meaning}{_listed(change[key]['most'])}"))
        if len(changes) > _MOST_PAIRS:
            click.echo("\nWhat each system fixed and broke against each other is in the JSON, under `changes`.")


def _place(row: Mapping[str, Any]) -> tuple[str, str]:
    return row["corpus"], row["consumer"]


def _print_system(system: Mapping[str, Any]) -> None:
    print_heading(f"{system['system']}:")
    for key, title in (("misses", "most often missed"), ("false_alarms", "most often spurious")):
        click.echo(printable(f"  {title}{_listed(system[key]) or ': none'}"))
    counts = {(cell["gold"], cell["predicted"]): cell["count"] for cell in system["confusion"]}
    labels = sorted({label for pair in counts for label in pair if label is not None})
    if 1 < len(labels) <= _MOST_LABELS:
        rows = ([gold or "(none)", *(counts.get((gold, p), 0) for p in [*labels, None])] for gold in [*labels, None])
        print_table(["gold \\ predicted", *labels, "(none)"], rows, text_columns=1)


def _listed(names: Sequence[Mapping[str, Any]]) -> str:
    shown = [f"{name['text'] or name['label']} ({name['count']})" for name in names[:_SHOWN]]
    return f": {', '.join(shown)}" if shown else ""
