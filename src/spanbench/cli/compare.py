from pathlib import Path
from typing import Any

import click

import spanbench
from spanbench.cli.gates import gated
from spanbench.cli.help import GroupedHelp
from spanbench.cli.options import (
    PATH,
    analysis_options,
    group_option,
    json_option,
    per_label_option,
    score_options,
    table_option,
    verbose_option,
)
from spanbench.cli.output import print_results


class _Predictions(click.Argument):
    """Required, except after a file, a run folder or a folder of those, which may hold their own systems."""

    def process_value(self, ctx: click.Context, value: Any) -> Any:
        from spanbench.api.system_folders import runs_at

        if (
            self.value_is_missing(value)
            and (first := ctx.params.get("gold"))
            and (not first.is_dir() or runs_at(first))
        ):
            return ()
        return super().process_value(ctx, value)


@click.command("compare", cls=GroupedHelp)
@click.argument("gold", type=PATH)
@click.argument("predictions", metavar="PRED_A PRED_B...", cls=_Predictions, nargs=-1, required=True, type=PATH)
@score_options
@per_label_option
@click.option(
    "--test",
    type=click.Choice(["randomization", "bootstrap"], case_sensitive=False),
    default="randomization",
    help="Approximate randomization (the default), or the paired bootstrap.",
)
@group_option
@analysis_options
@table_option
@json_option
@verbose_option
@gated
def command(
    gold: Path, predictions: tuple[Path, ...], per_label: bool, as_json: bool, verbose: bool, table: Any, **options: Any
) -> "spanbench.Results":
    """Rank systems, and say whether one is better than another, and where.

    A PRED may be a run folder, or a folder or zip of several systems. Run folders alone need no GOLD.
    With no PRED, GOLD is a file with a column or key named gold, and one for each system.
    """
    results = spanbench.compare(gold, *predictions, **options)
    print_results(
        results,
        as_json=as_json,
        per_label=per_label,
        table=table,
        verbose=verbose,
        each_matcher=bool(options["match"]),
        unasked=() if options["errors"] else ("errors", "changes"),
        more={"--verbose": "every matcher, test and class of error", "--report FILE": "the errors in their texts"},
    )
    return results
