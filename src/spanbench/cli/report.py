from pathlib import Path

import click

import spanbench
from spanbench.cli.options import PATH, texts_option
from spanbench.cli.output import print_notes, printable


@click.command("report")
@click.argument("run", metavar="RUN_DIR", type=PATH)
@click.option("--out", type=PATH, metavar="FILE", help="Write only the page, here, and leave the run folder as it is.")
@click.option(
    "--tagger", "taggers", multiple=True, metavar="NAME", help="The tagger of Figure 2's panel C; again for panel D."
)
@texts_option
def command(run: Path, out: Path | None, taggers: tuple[str, ...], texts: bool) -> None:
    """Draw a run's report again, with its figures as SVG and PNG."""
    drawn = spanbench.report(run, out=out, texts=texts, taggers=taggers)
    for file in drawn.files:
        click.echo(printable(str(file)))
    print_notes(drawn.notes)
