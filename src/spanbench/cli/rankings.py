"""Says where the ranking of the systems changes."""

from collections.abc import Sequence

import click

from spanbench.cli.output import print_table
from spanbench.consumers.scoring.ranks import Change, Ranks
from spanbench.framework.display import printable

_PAIRS_SHOWN = 3


def print_rankings(groups: Sequence[Ranks]) -> None:
    """Nothing is printed for a ranking that never changes."""
    for group in groups:
        if group["changes"]:
            _print_ranks(group)
            for varies in ("corpus", "matcher"):
                if changes := [change for change in group["changes"] if change["varies"] == varies]:
                    click.echo(f"Pairs of systems that change places with the {varies}, by any margin:")
                    for change in changes:
                        click.echo(printable(_described(change)))


def _print_ranks(group: Ranks) -> None:
    ranks = {(ranking["corpus"], ranking["matcher"]): ranking["ranks"] for ranking in group["rankings"]}
    corpora, matchers = (list(dict.fromkeys(names)) for names in zip(*ranks, strict=True))
    systems = list(dict.fromkeys(system for ranked in ranks.values() for system in ranked))
    width = len(str(len(systems)))

    def cell(system: str, corpus: str) -> str:
        return " ".join(f"{ranks.get((corpus, matcher), {}).get(system, '-'):>{width}}" for matcher in matchers)

    click.echo()
    click.echo(printable(f"{group['consumer']}: the ranking changes. Ranks by F1 under {', '.join(matchers)}"))
    # The wider gap keeps one corpus's ranks apart from the next one's.
    rows = ([system, *(f" {cell(system, corpus)}" for corpus in corpora)] for system in systems)
    print_table(["system", *corpora], rows, text_columns=1)


def _described(change: Change) -> str:
    pairs = change["pairs"]
    shown = [" and ".join(pair) for pair in pairs[:_PAIRS_SHOWN]] + ["…"] * (len(pairs) > _PAIRS_SHOWN)
    return f"  {'under' if change['varies'] == 'corpus' else 'on'} {change['fixed']}: {len(pairs)} ({'; '.join(shown)})"
