"""The command line: parse, call, print. Commands import the API when they run, so that --help is quick."""

import os
import sys
from importlib import import_module
from typing import Any

import click

from spanbench.framework.errors import SpanbenchError

# Each command is the attribute `command` of the module of its name.
COMMANDS = (
    "demo",
    "score",
    "run",
    "plan",
    "list",
    "train",
    "data",
    "cache",
    "compare",
    "inspect",
    "convert",
    "sweep",
    "meddoprof",
    "terms",
    "report",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"spanbench.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SpanbenchError as error:
            if os.environ.get("SPANBENCH_DEBUG"):
                raise
            click.echo(f"error: {error}", err=True)
            ctx.exit(error.exit_status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="spanbench", prog_name="spanbench")
def cli() -> None:
    """Evaluate the components of a text-mining pipeline.

    Exit status: 0 done, 1 a gate failed, 2 bad input or usage, 3 an engine failed.
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # A label must not end the program because the terminal cannot show it.
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    cli(prog_name="spanbench")
