from pathlib import Path
from typing import Any

import click

import spanbench
from spanbench.cli.options import (
    PATH,
    json_option,
    read_options,
    report_options,
    table_option,
    unit_options,
    verbose_option,
)
from spanbench.cli.output import print_results
from spanbench.framework.display import counted


@click.command("agree")
@click.argument("annotators", metavar="A B [C...]", nargs=-1, required=True, type=PATH)
@click.option("--match", metavar="NAME", help="The matcher. Default: strict.")
@unit_options
@click.option("--annotator", metavar="NAME", multiple=True, help="Compare only these annotators. Repeatable.")
@click.option("--skip-empty", is_flag=True, help="Take a document in which someone marked nothing as not finished.")
@click.option("--align", is_flag=True, help="Where the texts differ, place all mentions on the first annotator's.")
@click.option("--disagreements", type=PATH, metavar="FILE", help="Write them side by side: .tsv, .csv or .jsonl.")
@read_options
@report_options
@table_option
@json_option
@verbose_option
def command(annotators: tuple[Path, ...], as_json: bool, verbose: bool, table: Any, **options: Any) -> None:
    """Measure how far annotators agree, and show where they do not.

    Give a file or folder for each annotator, or one export or folder that holds them all.
    """
    results = spanbench.agree(*annotators, **options)
    more = {"--verbose": "each label, the documents with least agreement and the first disagreements"}
    answer = _answer(results.sections["agreement"])
    print_results(results, as_json=as_json, table=table, verbose=verbose, answer=answer, more=more)


def _answer(agreement: dict[str, Any]) -> str:
    f1, alpha = agreement["mean_f1"], agreement["alpha"]
    mean = "a mean F1" if len(agreement["pairs"]) > 1 else "an F1"
    figures = "no F1" if f1 is None else f"{mean} of {f1:.4f} ({agreement['matcher']})"
    if alpha is not None:
        figures += f", and Krippendorff's alpha over characters is {alpha:.4f}"
    places = counted(len(agreement["disagreements"]), "place")
    return f"The {len(agreement['annotators'])} annotators have {figures}. They disagree in {places}."
