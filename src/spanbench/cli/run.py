from pathlib import Path

import click

import spanbench
from spanbench.cli.options import PATH, json_option, plugin_option
from spanbench.cli.output import print_results, progress_bar


@click.command("run")
@click.argument("config")
@click.option("--out", type=PATH, metavar="DIR", help="The run folder. Default: a new one under runs/.")
@plugin_option
@json_option
def command(config: str, out: Path | None, plugins: tuple[Path, ...], as_json: bool) -> None:
    """Run a YAML pipeline or a shipped config."""
    from spanbench.framework.run_folder import unused_folder

    with progress_bar() as progress:
        results = spanbench.run(config, out=out or unused_folder(Path(config).stem), plugins=plugins, progress=progress)
    print_results(results, as_json=as_json)
