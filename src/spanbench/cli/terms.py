from pathlib import Path
from typing import Any

import click

import spanbench
from spanbench.cli.gates import gated
from spanbench.cli.options import (
    PATH,
    encoding_option,
    json_option,
    resampling_options,
    side_options,
    skip_unknown_option,
    table_option,
    verbose_option,
)
from spanbench.cli.output import print_results


def _numbers(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[int] | None:
    try:
        return [int(number) for value in values for number in value.split(",")] or None
    except ValueError:
        raise click.BadParameter("give whole numbers with commas between them, as in 1,2,3") from None


@click.command("terms")
@click.argument("gold", type=PATH)
@click.argument("predicted", metavar="PRED", type=PATH)
@click.option(
    "--average",
    type=click.Choice(["corpus", "micro", "macro"], case_sensitive=False),
    help="One set of terms (the default), or each document's, summed or averaged.",
)
@click.option("--top-k", type=int, metavar="K", help="Count only the first K terms as extracted.")
@click.option("--ks", multiple=True, callback=_numbers, metavar="A,B", help="For precision at K. Default: 10,100,1000.")
@click.option("--term-lengths", multiple=True, callback=_numbers, metavar="A,B", help="Keep terms of so many words.")
@click.option(
    "--normalize",
    type=click.Choice(["default", "identity", "hyphen-to-space"], case_sensitive=False),
    help="Ignore case and spacing (the default), nothing, or hyphens too.",
)
@click.option("--gold-layer", metavar="NAME", help="The layer of a Teanga corpus. Default: terms.")
@click.option("--gold-format", metavar="NAME", help="Left out, GOLD is a list of terms unless it is a known corpus.")
@click.option("--only-predicted-documents", is_flag=True, help="Leave out the gold documents that PRED lacks.")
@skip_unknown_option
@side_options
@encoding_option
@click.option("--intervals", is_flag=True, help="Add 95% bootstrap intervals, under --average micro.")
@resampling_options
@click.option("--report", type=PATH, metavar="FILE", help="Write the HTML report, with the curve of precision at K.")
@table_option
@json_option
@verbose_option
@gated
def command(
    gold: Path,
    predicted: Path,
    intervals: bool,
    resamples: int,
    as_json: bool,
    verbose: bool,
    table: Any,
    **options: Any,
) -> "spanbench.Results":
    """Score ranked terms, from TSV, CSV or JSON.

    GOLD is a list of terms, a Teanga corpus, or any annotated corpus.
    """
    results = spanbench.score_terms(gold, predicted, resamples=resamples if intervals else 0, **options)
    print_results(
        results,
        as_json=as_json,
        table=table,
        verbose=verbose,
        more={"--verbose": "every note", "--report FILE": "the curve of precision at K"},
    )
    return results
