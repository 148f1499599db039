from pathlib import Path
from typing import Any

import click

import spanbench
from spanbench.cli.options import PATH, encoding_option, json_option
from spanbench.cli.output import print_notes

_LONG_FLAGS = ("gs_path", "pred_path", "subtask", "valid_codes_path")


def _completed(token: str) -> str:
    """The official scorer takes the start of a long flag for the flag."""
    return next((flag for flag in _LONG_FLAGS if len(token) > 1 and flag.startswith(token)), token)


@click.command("meddoprof", context_settings={"token_normalize_func": _completed})
@click.option("-g", "--gs_path", "gold", type=PATH, required=True, help="The gold: a brat folder, or a TSV for norm.")
@click.option("-p", "--pred_path", "predicted", type=PATH, required=True, help="The predictions, of the same kind.")
@click.option("-s", "--subtask", type=click.Choice(["ner", "class", "norm"]), required=True)
@click.option(
    "-c",
    "--valid_codes_path",
    "codes",
    type=PATH,
    default="../meddoprof_valid_codes.tsv",
    show_default=True,
    help="The valid codes, for norm.",
)
@encoding_option
@json_option
def command(gold: Path, predicted: Path, as_json: bool, **options: Any) -> None:
    """Score MEDDOPROF, with the official flags and output."""
    scored = spanbench.meddoprof(gold, predicted, **options)
    # As bytes, so that no locale or platform changes the official output.
    click.echo((scored.results.to_json() if as_json else scored.printout).encode("utf-8", "surrogateescape"), nl=False)
    print_notes(scored.results.notes)
