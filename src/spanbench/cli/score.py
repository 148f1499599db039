from pathlib import Path
from typing import Any

import click

import spanbench
from spanbench.cli.options import PATH, json_option, score_options
from spanbench.cli.output import print_results


@click.command("score")
@click.argument("gold", type=PATH)
@click.argument("predictions", metavar="[PRED]...", nargs=-1, type=PATH)
@score_options
@click.option("--per-label", is_flag=True, help="Show a row for each label too. JSON always has them.")
@json_option
def command(gold: Path, predictions: tuple[Path, ...], per_label: bool, as_json: bool, **options: Any) -> None:
    """Score stored predictions against the gold.

    With no PRED, GOLD is a conlleval file, whose last two columns are gold and predicted.
    """
    print_results(spanbench.score(gold, *predictions, **options), as_json=as_json, per_label=per_label)
