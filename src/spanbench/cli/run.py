import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import Any

import click

import spanbench
from spanbench.cli.gates import gated
from spanbench.cli.options import (
    figures_option,
    json_option,
    plugin_option,
    run_folder_option,
    table_option,
    texts_option,
    verbose_option,
)
from spanbench.cli.output import print_results, progress_bar
from spanbench.framework.display import counted, printable


@click.command("run")
@click.argument("config")
@run_folder_option
@click.option(
    "--jobs",
    type=click.IntRange(min=0),
    default=1,
    metavar="N",
    help="Worker processes. Default: 1. With 0, engines run in this process, for debugging.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Use the workers of this Dask cluster.")
@click.option("--no-cache", is_flag=True, help="Neither read nor write cached layers.")
@figures_option
@texts_option
@plugin_option
@table_option
@json_option
@verbose_option
@gated
def command(
    config: str, out: Path | None, no_cache: bool, as_json: bool, verbose: bool, table: Any, **options: Any
) -> "spanbench.Results":
    """Run a YAML pipeline or a shipped config."""
    from spanbench.framework.storage.run_folder import chosen_folder

    # Stdout is for results, whatever a plugin prints.
    with (
        _saying_what_stays(),
        redirect_stdout(sys.stderr),
        progress_bar() as progress,
        chosen_folder(out, Path(config).stem) as out,
    ):
        results = spanbench.run(config, out=out, cache=not no_cache, progress=progress, **options)
    _print_tagging(results.tagging)
    print_results(results, as_json=as_json, table=table, verbose=verbose)
    return results


def _print_tagging(report: dict[str, Any]) -> None:
    engines = report["engines"].values()
    for message in (f"skipped: {error}" for engine in engines for error in engine["errors"]):
        click.echo("\n".join(map(printable, message.splitlines())), err=True)
    names = defaultdict(list)
    for name, engine in report["engines"].items():
        names[_origin(engine)].append(name)
    for origin in filter(None, names):
        click.echo(f"{', '.join(names[origin])}: {origin}", err=True)
    for name, spent in report.get("spent", {}).items():
        click.echo(f"{name}: this run made {_spent(spent)}", err=True)
    for (corpus, unit), rows in groupby(report["times"], key=lambda row: (row["corpus"], row.get("unit", "document"))):
        times = ", ".join(f"{row['system']} {row['seconds_per_document']:.2g}" for row in rows)
        click.echo(f"Seconds a {unit} on {corpus}: {times}", err=True)


def _spent(usage: dict[str, Any]) -> str:
    said = counted(usage["calls"], "call")
    if usage["input_tokens"]:
        said += f", with {usage['input_tokens']:,} tokens in and {usage['output_tokens']:,} out"
    return said + (f", for {usage['money']:,.4f}" if usage["money"] else "")


def _origin(engine: dict[str, Any]) -> str:
    """Where an engine's layer came from."""
    parts = [(engine["tagged"], "tagged")]
    if engine["cached"]:
        made = f"{datetime.fromisoformat(engine['cached_at']).astimezone():%Y-%m-%d %H:%M}"
        checked = f" ({engine['checked']} checked by tagging them again)" if engine.get("checked") else ""
        parts.append((engine["cached"], f"from the cache of {made}{checked}"))
    parts.append((engine["unanswered"], "unanswered"))
    said = [f"{counted(count, 'document')} {how}" for count, how in parts if count]
    if models := engine.get("models"):
        parts = [(models["trained"], f"trained in {models['seconds']:g} s"), (models["cached"], "from the cache")]
        said[:0] = [f"{counted(count, 'model')} {how}" for count, how in parts if count]
    return ", ".join(said)


@contextmanager
def _saying_what_stays() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        click.echo("Stopped. No run folder was written; what was cached stays.", err=True)
        raise
