import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

import spanbench
from spanbench.cli.options import PATH, json_option, read_options
from spanbench.cli.output import print_notes, printable


@click.command("convert")
@click.argument("source", type=PATH)
@click.argument("target", type=PATH)
@click.option(
    "--to", required=True, metavar="FORMAT", help="bioc, bioc-json, brat, cas-json, conll, jsonl, pubtator or xmi."
)
@click.option("--overwrite", is_flag=True, help="Replace an existing TARGET. The source is never replaced.")
@read_options
@json_option
def command(source: Path, target: Path, as_json: bool, **options: Any) -> None:
    """Write a corpus in another format, and report what that format cannot hold.

    TARGET is a folder for brat, cas-json and xmi, and a file for the others.
    """
    done = spanbench.convert(source, target, **options)
    if as_json:
        click.echo(json.dumps({"schema": 1, **asdict(done)}, indent=1, default=str))
    else:
        documents = f"{done.documents} document{'s' * (done.documents != 1)}"
        click.echo(f"Wrote {documents} to {printable(str(target))}, as {done.format}")
    print_notes(done.notes)
