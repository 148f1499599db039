import click

from spanbench.cli.output import print_table
from spanbench.framework.display import counted, printable


@click.command("cache")
@click.argument("action", type=click.Choice(["show", "clear", "clear-answers"], case_sensitive=False), default="show")
def command(action: str) -> None:
    """Show or clear the cached layers.

    Clearing also removes the lexicons' indexes and the models that runs have trained. Downloads and other models stay,
    and so do the answers of language models, which were paid for: `clear-answers` removes those.
    """
    from spanbench.framework.config.locations import index_folder
    from spanbench.framework.running.cache.layers import LayerCache, clear_indexes
    from spanbench.framework.running.calls import answer_cache
    from spanbench.framework.running.training.models import clear_models, trained_folder

    answers = answer_cache()
    cache = answers if action == "clear-answers" else LayerCache()
    size, folder = _megabytes(cache.size()), printable(str(cache.folder))
    if action != "show":
        cache.clear()
        click.echo(f"Cleared {size} from {folder}")
    if action == "clear-answers":
        return
    if action == "clear":
        if freed := clear_indexes():
            click.echo(f"Cleared {_megabytes(freed)} of indexes from {printable(str(index_folder()))}")
        if freed := clear_models():
            click.echo(f"Cleared {_megabytes(freed)} of trained models from {printable(str(trained_folder()))}")
    elif holdings := cache.holdings():
        rows = [(holding.engine, f"{holding.layers:,}", _megabytes(holding.size)) for holding in holdings]
        print_table(["engine", "layers", "size"], rows, text_columns=1)
        click.echo(f"\n{size} on disk, in {folder}")
    else:
        click.echo(f"No layers are cached in {folder}")
    if count := sum(holding.layers for holding in answers.holdings()):
        place = printable(str(answers.folder))
        click.echo(f"{counted(count, 'answer')} of language models, kept until `clear-answers`, in {place}")


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.2f} MB"
