from itertools import groupby
from pathlib import Path

import click

import spanbench
from spanbench.cli.options import plugin_option
from spanbench.cli.output import print_notes


@click.command("list")
@plugin_option
def command(plugins: tuple[Path, ...]) -> None:
    """List components with their parameters, and shipped configs."""
    catalog = spanbench.components(plugins=plugins)
    for kind, components in groupby(catalog.components, key=lambda component: component.kind):
        click.secho(f"{kind.capitalize()}s", bold=True)
        for component in components:
            origin = "" if component.plugin == "spanbench" else f" (from {component.plugin})"
            summary = " ".join(component.description.partition("\n\n")[0].split())
            click.echo(f"  {click.style(component.name, bold=True)}{origin}  {summary}".rstrip())
            for parameter in component.parameters:
                default = "required" if parameter.default is None else f"default {parameter.default}"
                click.echo(f"      {parameter.name}: {parameter.type}; {default}")
        click.echo()
    click.secho("Configs", bold=True)
    for name, description in catalog.configs.items():
        click.echo(f"  {click.style(name, bold=True)}  {description.strip()}")
    print_notes(catalog.notes)
