from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

import spanbench
from spanbench.cli.options import PATH, json_option, read_options
from spanbench.cli.output import print_json, print_notes
from spanbench.framework.display import counted, printable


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
    """Write a corpus in another format.

    TARGET is a folder for brat, cas-json and xmi, and a file for the others. Notes count what the format cannot hold.
    """
    done = spanbench.convert(source, target, **options)
    if as_json:
        print_json(asdict(done))
    else:
        click.echo(f"Wrote {counted(done.documents, 'document')} to {printable(str(target))}, as {done.format}")
    print_notes(done.notes)
