from dataclasses import asdict

import click

import spanbench
from spanbench.cli.options import json_option
from spanbench.cli.output import print_json, print_table, progress_bar
from spanbench.framework.display import printable


@click.group("data")
def command() -> None:
    """List and download public corpora and lexicons."""


@command.command("list")
@json_option
def list_command(as_json: bool) -> None:
    """Show the data sets, with their credit and licence, and which are on this machine."""
    datasets = spanbench.list_data()
    if as_json:
        print_json({"datasets": list(map(asdict, datasets))})
        return
    rows = ([item.name, item.state, item.description, item.files, f"{item.bytes / 1e6:.1f}"] for item in datasets)
    print_table(["name", "state", "content", "files", "MB"], rows, text_columns=3)
    for item in datasets:
        click.echo(f"\n{item.name}\n  credit:  {item.credit}\n  licence: {item.licence}")


@command.command("get")
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
def get_command(names: tuple[str, ...]) -> None:
    """Download data sets into SPANBENCH_DATA, or else into the cache, and check their SHA-256.

    SPANBENCH_MIRROR names a web server to use instead of GitHub.
    """
    with progress_bar() as progress:
        datasets = spanbench.get_data(*names, progress=progress)
    for item in datasets:
        click.echo(f"{item.name} is in {printable(str(item.folder))}")
        click.echo(f"  credit:  {item.credit}\n  licence: {item.licence}")
