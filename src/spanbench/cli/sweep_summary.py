"""Prints what the sweeps of a run found."""

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from spanbench.cli.output import print_table
from spanbench.framework.display import printable

if TYPE_CHECKING:
    from spanbench.framework.results import Results

Json = Mapping[str, Any]
_RATIOS = ("precision", "recall", "f1")
_ROWS_SHOWN = 5
# A sweep over parameters alone is usually an ablation, which is read whole.
_SETTINGS_SHOWN = 40


def print_sweeps(results: "Results") -> None:
    for sweep in results.sections.get("sweeps", ()):
        objective, best = sweep["objective"], sweep["best"]
        measure = sweep["measures"][objective]
        size = f"{sweep['rows']:,} rows on {sweep['documents']:,} documents"
        click.echo(f"\n{sweep['corpus']}, sweep {sweep['name']}: {size}")
        click.echo(printable(f"Ranked by {objective} F1 of '{measure['layer']}' [{measure['signature']}]"))
        key = sweep["name"], sweep["corpus"]
        _print_rows(sweep, [row for row in results.sweep_rows if (row["sweep"], row["corpus"]) == key])
        click.echo(f"\nRow {best['row']} is best: F1 {best['optimistic']['f1']:.4f}, which is optimistic, ", nl=False)
        click.echo("since these documents chose it.")
        if validated := best["cross_validated"]:
            click.echo(f"Choosing by {validated['folds']}-fold cross-validation scores F1 {validated['f1']:.4f}.")
        else:
            click.echo("There is no cross-validated score, which needs two documents or more.")
        if results.folder:
            click.echo(
                printable(f"All rows: {results.folder / 'sweep.tsv'}. The best: {results.folder / best['config']}")
            )
        _print_frontier(sweep["frontier"][objective])
        _print_contributions(sweep["contributions"][objective], objective)
        _print_correlations(sweep["correlations"], objective)


def _print_rows(sweep: Json, rows: Sequence[Json]) -> None:
    if not rows:
        return
    objective = sweep["objective"]
    shown = rows
    if sweep["taggers"] or len(rows) > _SETTINGS_SHOWN:
        shown = sorted(rows, key=lambda row: (-row[f"{objective}_f1"], row["taggers"].count("+")))[:_ROWS_SHOWN]
    header = ["row", *(["taggers", "combiner", "threshold"] if sweep["taggers"] else [])]
    settings = ["parameters"] if sweep["parameters"] else []
    cells = [
        [
            *("" if row[name] is None else row[name] for name in header),
            *(_departures(row, rows[0], sweep["parameters"]) for _ in settings),
            *(f"{row[f'{objective}_{name}']:.4f}" for name in _RATIOS),
        ]
        for row in shown
    ]
    print_table([*header, *settings, "precision", "recall", "F1"], cells, text_columns=len(header) + len(settings))


def _departures(row: Json, base: Json, parameters: Sequence[str]) -> str:
    named = [name for name in parameters if "changed" not in row or row[name] != base[name]]
    return ", ".join(f"{name}={json.dumps(row[name], ensure_ascii=False)}" for name in named) or "(base)"


def _print_frontier(frontier: Sequence[Json]) -> None:
    if len(frontier) > 1:
        ends = [f"row {row['row']} (P {row['precision']:.3f}, R {row['recall']:.3f})" for row in frontier]
        click.echo(f"The precision/recall frontier has {len(frontier)} rows, from {ends[0]} to {ends[-1]}.")


def _print_contributions(contributions: Sequence[Json], objective: str) -> None:
    overall = [entry for entry in contributions if entry["combiner"] is None and entry["pairs"]]
    if overall:
        click.echo(f"\nMean change in the {objective} scores when a tagger joins a combination")
        overall.sort(key=lambda entry: -entry["f1"])
        rows = [[entry["tagger"], *(f"{entry[name]:+.4f}" for name in _RATIOS), entry["pairs"]] for entry in overall]
        print_table(["tagger", "precision", "recall", "F1", "pairs"], rows, text_columns=1)


def _print_correlations(correlations: Sequence[Json], objective: str) -> None:
    if not correlations:
        return
    rows: dict[str | None, list[object]] = {}
    for entry in correlations:
        rows.setdefault(entry["combiner"], [entry["combiner"] or "(all)", entry["rows"]]).append(_correlation(entry))
    click.echo()
    click.echo(printable(f"Pearson's r between {objective} F1 and the mention scores"))
    print_table(["combiner", "rows", "F1", "precision", "recall"], rows.values(), text_columns=1)
    click.echo("The combinations are not independent samples, so the p-values overstate the evidence.")


def _correlation(entry: Json) -> str:
    if entry["r"] is None:
        return "undefined"
    p_value = entry["p_value"]
    return f"{entry['r']:+.3f}" + (
        "" if p_value is None else " (p<0.0001)" if p_value < 1e-4 else f" (p={p_value:.4f})"
    )
