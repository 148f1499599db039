"""Ranks the systems by F, and finds where their order changes with the corpus or the matcher."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Literal, TypedDict

from spanbench.framework.results import Results

SECTION = "ranks"


class Ranking(TypedDict):
    corpus: str
    matcher: str
    # Best first. Systems with equal F share the better rank: 1, 1, 3.
    ranks: dict[str, int]


class Change(TypedDict):
    """The pairs of systems that change places as the corpus or the matcher `varies`, with the other `fixed`."""

    varies: Literal["corpus", "matcher"]
    fixed: str
    pairs: list[list[str]]


class Ranks(TypedDict):
    """The rankings of one consumer's totals whose signatures differ in nothing but the matcher."""

    consumer: str
    signature: str
    rankings: list[Ranking]
    changes: list[Change]


def ranks_of(results: Results) -> list[Ranks]:
    """Plain data, for the JSON output. Empty unless some corpus has several systems."""
    groups: dict[tuple[str, str], dict[tuple[str, str], dict[str, float]]] = {}
    for score in results.scores:
        if score.label is None:
            group = groups.setdefault((score.consumer, score.signature.replace(f"|match:{score.matcher}", "", 1)), {})
            group.setdefault((score.corpus, score.matcher), {})[score.system] = score.f1
    found: list[Ranks] = []
    for (consumer, signature), group in groups.items():
        rankings = [
            Ranking(corpus=corpus, matcher=matcher, ranks=_ranks(f1))
            for (corpus, matcher), f1 in group.items()
            if len(f1) > 1
        ]
        if rankings:
            changes = [*_changes(rankings, "corpus", "matcher"), *_changes(rankings, "matcher", "corpus")]
            found.append(Ranks(consumer=consumer, signature=signature, rankings=rankings, changes=changes))
    return found


def with_ranks(results: Results) -> Results:
    if ranks := ranks_of(results):
        results.sections[SECTION] = ranks
    return results


def _ranks(f1: Mapping[str, float]) -> dict[str, int]:
    # Each F is one division of whole numbers, so equal fractions give equal floats.
    ordered = sorted(f1.values(), reverse=True)
    return {system: ordered.index(f1[system]) + 1 for system in sorted(f1, key=lambda system: -f1[system])}


def _changes(
    rankings: Sequence[Ranking], varies: Literal["corpus", "matcher"], held: Literal["corpus", "matcher"]
) -> list[Change]:
    """A pair changes places if each is ahead of the other somewhere. A tie contradicts neither order."""
    ahead: dict[str, set[tuple[str, str]]] = {}
    for ranking in rankings:
        ranks = ranking["ranks"]
        ahead.setdefault(ranking[held], set()).update((a, b) for a, b in combinations(ranks, 2) if ranks[a] < ranks[b])
    return [
        Change(varies=varies, fixed=fixed, pairs=pairs)
        for fixed, orders in ahead.items()
        if (pairs := sorted([a, b] for a, b in orders if a < b and (b, a) in orders))
    ]
