"""The summary of an error analysis, for the terminal. The report counts the stored cases, and links to them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from spanbench.consumers.analysis.classes import CLASS_NAMES
from spanbench.consumers.scoring.confusion import MOST_LABELS, confusion_table
from spanbench.framework.tables import Row, Section, Table, by_place

_SHOWN = 5
# Past this, the rest is left to the JSON and the report.
_MOST_PAIRS = 3
_FREQUENT = {"misses": "missed", "false_alarms": "spurious"}
_CHANGES = {
    "fixed": "gold {units} right only in {b}",
    "broken": "gold {units} right only in {a}",
    "wrong_removed": "predictions wrong only in {a}",
    "wrong_added": "predictions wrong only in {b}",
}


class ErrorSection(Section):
    def tables(self) -> Iterator[Table]:
        for systems in by_place(self.rows):
            place = "{corpus}, {consumer}".format_map(systems[0])
            many = len(systems) * (len(systems) - 1) // 2 > _MOST_PAIRS
            remark = "What only one system of each pair has right or wrong is in the JSON, under `changes`." * many
            yield replace(_class_table(place, systems), remark=remark)
            frequent = [
                {"system": system["system"], "class": kind, "most often": _listed(system[key]) or "none"}
                for system in systems
                for key, kind in _FREQUENT.items()
            ]
            yield Table(f"{place}: frequent errors", frequent, outputs=["terminal"])
            for system in systems:
                yield from _confusion(f"{place}: confusion of labels by {system['system']}", system["confusion"])


class ChangeSection(Section):
    def tables(self) -> Iterator[Table]:
        for pairs in by_place(self.rows):
            for pair in pairs if len(pairs) <= _MOST_PAIRS else []:
                units = "relations" if pair["level"] == "relation" else "mentions"
                rows = [
                    {
                        "count": pair[key]["count"],
                        "difference": meaning.format(units=units, a=pair["a"], b=pair["b"]),
                        "most often": _listed(pair[key]["most"]),
                    }
                    for key, meaning in _CHANGES.items()
                ]
                caption = "{corpus}, {consumer}: {b} against {a}".format_map(pair)
                yield Table(caption, rows, outputs=["terminal"])


def _class_table(place: str, systems: Sequence[Row]) -> Table:
    level = systems[0]["level"]
    if level == "relation":
        rows = [
            {"system": system["system"], "side": side} | {kind: n[side] for kind, n in system["classes"].items()}
            for system in systems
            for side in ("gold", "predicted")
        ]
        return Table(f"{place}: relations by what was at fault", rows, outputs=["terminal"])
    rows = [
        {"system": system["system"]}
        | {CLASS_NAMES[kind]: n["predicted" if kind == "spurious" else "gold"] for kind, n in system["classes"].items()}
        for system in systems
    ]
    caption = f"{place}: gold mentions by class of error, at {level} level (spurious: predictions)"
    return Table(caption, rows, outputs=["terminal"])


def _confusion(caption: str, cells: Sequence[Row]) -> Iterator[Table]:
    labels = sorted({cell[side] for cell in cells for side in ("gold", "predicted")} - {None})
    if 1 < len(labels) <= MOST_LABELS:
        remark = "Only labels count here, so the diagonal also holds mentions with wrong boundaries."
        yield replace(confusion_table(caption, cells, [*labels, None]), remark=remark, outputs=["terminal"])


def _listed(names: Sequence[Row]) -> str:
    return ", ".join(f"{name['text'] or name['label']} ({name['count']})" for name in names[:_SHOWN])
