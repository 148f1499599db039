from pathlib import Path
from typing import Any

import click

import spanbench
from spanbench.cli.gates import gated
from spanbench.cli.help import GroupedHelp
from spanbench.cli.options import (
    PATH,
    analysis_options,
    json_option,
    per_label_option,
    score_options,
    table_option,
    verbose_option,
)
from spanbench.cli.output import print_results


@click.command("score", cls=GroupedHelp)
@click.argument("gold", type=PATH)
@click.argument("predictions", metavar="[PRED]...", nargs=-1, type=PATH)
@score_options
@per_label_option
@click.option("--intervals", is_flag=True, help="Add 95% bootstrap intervals.")
@analysis_options
@table_option
@json_option
@verbose_option
@gated
def command(
    gold: Path, predictions: tuple[Path, ...], per_label: bool, as_json: bool, verbose: bool, table: Any, **options: Any
) -> "spanbench.Results":
    """Score stored predictions against the gold.

    With no PRED, GOLD has a column or key named gold, and one for each system. Or it is a conlleval file, whose last
    two columns are gold and predicted.
    """
    results = spanbench.score(gold, *predictions, **options)
    print_results(
        results,
        as_json=as_json,
        per_label=per_label,
        table=table,
        verbose=verbose,
        each_matcher=bool(options["match"]),
        more={"--per-label": "each label", "--report FILE": "the errors in their texts"},
    )
    return results
