"""Groups of systems that are runs of one model, such as its seeds."""

from collections.abc import Container, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from math import fsum
from typing import Any

from spanbench.consumers.scoring.ranking import with_best
from spanbench.framework.errors import ConfigError
from spanbench.framework.results import Results, Score
from spanbench.framework.score_tables import settings_of
from spanbench.framework.tables import Column, Row, Section, Table, by_place

GROUPS = "groups"


def group_members(
    patterns: Mapping[str, str], systems: Sequence[str], oracles: Container[str] = ()
) -> dict[str, list[str]]:
    """The runs of each group. A system that fits no pattern, such as a baseline, is a group by itself."""
    members: dict[str, list[str]] = {}
    owners: dict[str, str] = {}
    for name, pattern in patterns.items():
        members[name] = [system for system in systems if system == pattern or fnmatchcase(system, pattern)]
        if not members[name]:
            hint = f"A pattern is for names, not paths. They are: {', '.join(systems)}."
            raise ConfigError(f"no system fits '{pattern}', the pattern of the group '{name}'", key="group", hint=hint)
        for system in members[name]:
            if system in oracles:
                # The group's name would hide the mark that such a layer bears in every table.
                message = f"'{system}' depends on an oracle, so it cannot be a run of the group '{name}'"
                raise ConfigError(message, key="group", hint="Narrow the pattern.")
            if owners.setdefault(system, name) != name:
                message = f"'{system}' fits both the group '{owners[system]}' and the group '{name}'"
                raise ConfigError(message, key="group", hint="Narrow one of the patterns.")
    for system in (system for system in systems if system not in owners):
        if system in members:
            message = f"the group '{system}' has the name of a system that is in no group"
            raise ConfigError(message, key="group", hint="Rename the group, or widen its pattern.")
        members[system] = [system]
    return members


def group_rows(scores: Sequence[Score], members: Mapping[str, Sequence[str]]) -> list[dict[str, Any]]:
    """The mean and SD over the runs, for each matcher and group. One run has no SD."""
    from statistics import stdev

    totals = {(score.matcher, score.system): score for score in scores if score.label is None}
    rows = []
    for matcher in dict.fromkeys(matcher for matcher, _ in totals):
        for name, systems in members.items():
            runs = [totals[matcher, system] for system in systems]
            row: dict[str, Any] = {"corpus": runs[0].corpus, "consumer": runs[0].consumer, "matcher": matcher}
            row |= {"group": name, "runs": len(runs)}
            for key in ("precision", "recall", "f1"):
                values = [getattr(run, key) for run in runs]
                row |= {f"{key}_mean": fsum(values) / len(runs), f"{key}_sd": stdev(values) if len(runs) > 1 else None}
            row |= {"f1_min": min(run.f1 for run in runs), "f1_max": max(run.f1 for run in runs)}
            row |= {"unanswered": sum(run.unanswered for run in runs), "signature": runs[0].signature}
            rows.append(row | {"systems": list(systems)})
    return rows


def grouped_places(results: Results) -> set[tuple[str, str]]:
    """The corpora and consumers whose systems are in groups."""
    return {(row["corpus"], row["consumer"]) for row in results.sections.get(GROUPS) or ()}


def as_total(group: Row) -> dict[str, Any]:
    """A group in the place of a system, with its means for scores."""
    return {**group, "system": group["group"]} | {key: group[f"{key}_mean"] for key in ("precision", "recall", "f1")}


class GroupSection(Section):
    def tables(self) -> Iterator[Table]:
        flat = [{**row, "systems": ", ".join(row["systems"])} for row in self.rows]
        yield Table(self.key, flat, record="group", outputs=["records"])
        for rows in by_place(flat):
            columns = [Column("matcher"), Column("group"), Column("runs"), Column("f1_mean", "mean F1")]
            columns += [Column("f1_sd", "SD", blank="-"), Column("f1_min", "lowest"), Column("f1_max", "highest")]
            columns += [Column("unanswered")] * any(row["unanswered"] for row in rows)
            yield Table(
                f"{rows[0]['corpus']}, {rows[0]['consumer']}: F1 over the runs of each group [{settings_of(rows)}]",
                with_best(rows, ["f1_mean"]),
                columns=columns,
                outputs=["terminal", "paper", "report"],
                quotes_corpus=False,
            )
