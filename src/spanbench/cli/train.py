from pathlib import Path
from typing import Any

import click

import spanbench
from spanbench.cli.options import PATH, json_option, read_options
from spanbench.cli.output import print_results, progress_bar
from spanbench.engines.taggers.crf_defaults import PASSES, RUNS
from spanbench.framework.display import printable


@click.command("train")
@click.argument("corpora", metavar="CORPUS...", nargs=-1, required=True, type=PATH)
@click.option("--out", required=True, type=PATH, metavar="MODEL", help="The model file to write.")
@click.option("--passes", default=PASSES, metavar="N", show_default=True, help="Passes over the corpus in each run.")
@click.option(
    "--runs",
    default=RUNS,
    metavar="N",
    show_default=True,
    help="Runs, in different orders, whose weights are averaged.",
)
@click.option(
    "--seed", default=0, metavar="N", show_default=True, help="Decides those orders, and the held-out documents."
)
@click.option("--holdout", default=0.0, metavar="FRACTION", help="Keep these documents out of training; score them.")
@click.option("--alternatives", type=PATH, metavar="FILE", help="Alternative boundaries, for the held-out score.")
@read_options
@json_option
def command(corpora: tuple[Path, ...], out: Path, as_json: bool, **options: Any) -> None:
    """Train the built-in CRF on the gold of one or more corpora.

    Use the model in a config as {use: crf, with: {model: MODEL}}.
    """
    with progress_bar() as progress:
        results = spanbench.train(*corpora, out=out, progress=progress, **options)
    print_results(results, as_json=as_json)
    click.echo(f"The model is in {printable(str(out))}", err=True)
