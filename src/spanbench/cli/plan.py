from pathlib import Path

import click

import spanbench
from spanbench.cli.options import plugin_option
from spanbench.cli.output import print_notes, print_table
from spanbench.framework.display import counted


@click.command("plan")
@click.argument("config")
@plugin_option
def command(config: str, plugins: tuple[Path, ...]) -> None:
    """Check a config and count its work, running nothing."""
    plan = spanbench.plan(config, plugins=plugins)
    rows = [("corpus", name, counted(size, "document")) for name, size in plan.corpora.items()]
    rows += [
        ("corpus", name, f"{counted(size, 'document')}, for training") for name, size in plan.training_corpora.items()
    ]
    rows += [("training", name, counted(count, "model")) for name, count in plan.models.items()]
    rows += [("engine", name, f"reads {', '.join(inputs) or 'the text'}") for name, inputs in plan.engines.items()]
    consumers = {name: layers for name, layers in plan.consumers.items() if name not in plan.sweeps}
    rows += [("consumer", name, f"reads {', '.join(layers) or 'the gold'}") for name, layers in consumers.items()]
    rows += [("sweep", name, counted(size, "row")) for name, size in plan.sweeps.items()]
    for name, calls in plan.calls.items():
        work = f"{counted(calls.new, 'call')} to make, {calls.cached:,} cached"
        rows.append(("calls", name, f"{work}; {calls.characters:,} characters to send"))
    print_table(["kind", "name", "work"], rows, text_columns=3)
    documents = sum(plan.corpora.values())
    click.echo(f"\nThe config is valid: {documents:,} documents, {documents * len(plan.engines):,} layers to make.")
    print_notes(plan.notes)
