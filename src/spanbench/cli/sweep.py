from pathlib import Path
from typing import Any

import click

import spanbench
from spanbench.cli.help import GroupedHelp
from spanbench.cli.options import (
    PATH,
    figures_option,
    json_option,
    report_options,
    run_folder_option,
    score_options,
    verbose_option,
)
from spanbench.cli.output import print_results, progress_bar


def _listed(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[str]:
    return [item.strip() for value in values for item in value.split(",") if item.strip()]


@click.command("sweep", cls=GroupedHelp)
@click.argument("gold", type=PATH)
@click.argument("predictions", metavar="PRED...", nargs=-1, required=True, type=PATH)
@run_folder_option
@click.option(
    "--combiners", multiple=True, metavar="A,B", callback=_listed, help="Default: overlap,consensus,consensus+overlap."
)
@click.option("--thresholds", multiple=True, metavar="N,M", callback=_listed, help="Default: 2 to the subset's size.")
@click.option("--sizes", multiple=True, metavar="N,M", callback=_listed, help="The sizes of subsets. Default: all.")
@click.option("--folds", type=int, metavar="N", help="For the cross-validated score. Default: 10.")
@click.option("--seed", type=int, metavar="N", help="Deals the documents into folds. Default: 0.")
@click.option("--limit", type=int, metavar="N", help="The most rows to accept. Default: 100000.")
@click.option(
    "--rank-by", default="f1", metavar="[min:]VALUE", help="precision, recall, f1 (the default) or a measure's value."
)
@click.option("--fast/--no-fast", default=True, help="--no-fast runs each combination by itself, to the same result.")
@report_options
@figures_option
@score_options
@json_option
@verbose_option
def command(
    gold: Path, predictions: tuple[Path, ...], out: Path | None, as_json: bool, verbose: bool, **options: Any
) -> None:
    """Score every combination of stored predictions.

    Matching is strict unless --match says otherwise; the first matcher decides which combination is best.
    """
    from spanbench.framework.storage.run_folder import chosen_folder

    with progress_bar() as progress, chosen_folder(out, "sweep") as out:
        results = spanbench.sweep(gold, *predictions, out=out, progress=progress, **options)
    more = {"--verbose": "each system's scores and what it adds"}
    print_results(results, as_json=as_json, verbose=verbose, unasked=["scores"], more=more)
