"""Who wins: the systems in order of F1, with letters for those that show no clear difference."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations_with_replacement, count
from string import ascii_letters

from spanbench.framework.results import Comparison
from spanbench.framework.score_tables import settings_of
from spanbench.framework.tables import Column, Row, Section, Table, by_place

RANKING = "ranking"
TIER_MEANING = "Systems that share a letter show no clear difference (Holm-corrected p of 0.05 or more)."
_KEPT = ("precision", "recall", "f1", "f1_low", "f1_high", "signature", "runs")


def tiers(systems: Sequence[str], alike: Collection[frozenset[str]]) -> dict[str, str]:
    """Letters for the systems, which come best first. Two share a letter just when they are a pair in `alike`.

    Being alike is not transitive, so a system may need several letters.
    """

    def fits(system: str, members: Collection[str]) -> bool:
        return all(other == system or frozenset((system, other)) in alike for other in members)

    found: list[set[str]] = []
    for first, second in combinations_with_replacement(systems, 2):
        if fits(first, [second]) and not any(first in tier and second in tier for tier in found):
            found.append(tier := {first, second})
            for system in systems:
                if fits(system, tier):
                    tier.add(system)
    lettered = list(zip(_letters(), found, strict=False))
    return {system: "".join(letter for letter, tier in lettered if system in tier) for system in systems}


def _letters() -> Iterator[str]:
    """One character each, however many are needed, so that tiers can be compared as sets."""
    yield from ascii_letters
    yield from filter(str.isalpha, map(chr, count(ord("À"))))


def ranking_of(totals: Sequence[Row], comparisons: Sequence[Comparison]) -> "RankingSection":
    """`totals` are the scores of one corpus and consumer, and `comparisons` the tests between their systems."""
    rows = []
    for matcher in dict.fromkeys(total["matcher"] for total in totals):
        ordered = sorted((total for total in totals if total["matcher"] == matcher), key=lambda total: -total["f1"])
        alike = {frozenset((pair.a, pair.b)) for pair in comparisons if pair.matcher == matcher and not pair.is_clear}
        letters = tiers([total["system"] for total in ordered], alike)
        values = [total["f1"] for total in ordered]
        rows += [
            {key: total[key] for key in ("corpus", "consumer", "matcher", "system")}
            | {"rank": values.index(total["f1"]) + 1, "tier": letters[total["system"]]}
            | {key: total[key] for key in _KEPT if key in total}
            for total in ordered
        ]
    return RankingSection(RANKING, rows)


class RankingSection(Section):
    def tables(self) -> Iterator[Table]:
        for rows in by_place(self.rows):
            matchers = list(dict.fromkeys(row["matcher"] for row in rows))
            columns = [*[Column("matcher")] * (len(matchers) > 1), Column("rank"), Column("system")]
            columns += [Column("precision"), Column("recall"), Column("f1", "F1"), Column("tier")]
            settings = settings_of(rows) if len(matchers) > 1 else rows[0]["signature"]
            by = "mean F1 over runs" if "runs" in rows[0] else "F1"
            yield Table(
                f"{rows[0]['corpus']}, {rows[0]['consumer']}: ranking by {by}, with 95% intervals [{settings}]",
                with_best(rows, ("precision", "recall", "f1")),
                columns=columns,
                remark=TIER_MEANING,
                outputs=["terminal", "paper", "report"],
                quotes_corpus=False,
            )


def with_best(rows: Sequence[Row], keys: Sequence[str]) -> list[Row]:
    """Marks the highest value of each key under each matcher, for bold type."""

    def is_best(row: Row, key: str) -> bool:
        return all(row[key] >= rival[key] for rival in rows if rival["matcher"] == row["matcher"])

    return [{**row, **{f"{key}_best": is_best(row, key) for key in keys}} for row in rows]
