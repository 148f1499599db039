"""Puts the page together: its markup, style and scripts, and the data that they draw."""

import base64
import hashlib
import html
import json
from collections.abc import Sequence
from importlib import resources
from string import Template

from spanbench.consumers.analysis.classes import CLASS_NAMES, CLASSES
from spanbench.consumers.costs import COSTS, time_tables
from spanbench.consumers.report.content import Content, Json
from spanbench.consumers.report.figures.drawing import Figure
from spanbench.consumers.report.figures.svg import to_svg
from spanbench.consumers.tables.content import comparison_tables, section_tables
from spanbench.consumers.tables.findings import ranked_totals
from spanbench.consumers.tables.notes import readable_notes
from spanbench.framework.display import printable
from spanbench.framework.results import Results
from spanbench.framework.tables import Column, Row, Table, by_place

# Each script under sections/ adds its tabs, in this order.
_SECTIONS = ("findings", "scores", "tables", "errors", "sweeps", "documents", "provenance")
_SCRIPTS = (
    "address",
    "page",
    "controls",
    "table",
    "corpus",
    "tallies",
    "tracks",
    *(f"sections/{name}" for name in _SECTIONS),
)
# What scripts of their own draw from. All other sections reach the page as tables alone.
_DRAWN_BY_SCRIPTS = ("ranks", "sweeps")


def page(content: Content, corpora: Sequence[Json], figures: Sequence[Figure]) -> str:
    results = content.results
    data = {
        "scores": [vars(score) for score in results.scores],
        "findings": [vars(finding) | {"losses": list(finding.losses.items())} for finding in content.findings],
        "tables": _tables(results, content.manifest),
        "sections": {key: value for key, value in results.sections.items() if key in _DRAWN_BY_SCRIPTS},
        "groups": _groups(results),
        "notes": readable_notes(results.notes, results.scores),
        "manifest": content.manifest,
        "config": content.config,
        "sweepTables": content.sweep_tables,
        "classNames": CLASS_NAMES,
        "spanClasses": CLASSES,
        "corpora": corpora,
        "sentences": max((len(t.documents) for t in results.document_counts if t.unit == "sentence"), default=0),
        "figures": [
            {"name": figure.name, "section": figure.section, "caption": figure.caption, "svg": to_svg(figure)}
            for figure in figures
        ],
    }
    script = "\n".join(['"use strict";', *(_asset(f"{name}.js") for name in _SCRIPTS), "start();"])
    return Template(_asset("page.html")).substitute(
        title=html.escape(printable(str(content.manifest["config"]))),
        style=_asset("page.css"),
        # With no "<" in it, nothing that a user wrote can end the element.
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _groups(results: Results) -> list[Row]:
    """Each group in the form of a total, with the interval of its mean."""
    places = by_place(map(vars, results.scores))
    return [total for scores in places for total in ranked_totals(results, scores) if "runs" in total]


def _tables(results: Results, manifest: Json) -> list[tuple[str, list[Json]]]:
    tabs = {"comparisons": comparison_tables(results, "report")} | section_tables(results, "report")
    if results.scores:
        tabs[COSTS] = [*tabs.get(COSTS, ()), *time_tables(manifest.get("tagging", {}).get("times", []))]
    return [(key, list(map(_table, tables))) for key, tables in tabs.items() if tables]


def _table(table: Table) -> Json:
    columns = table.shown_columns()
    return {
        "caption": table.caption,
        "remark": table.remark,
        "columns": [vars(c) | {"title": c.heading, "number": table.holds_figures(c)} for c in columns],
        "rows": [[_cell(column, row) for column in columns] for row in table.rows],
    }


def _cell(column: Column, row: Row) -> list[object]:
    drawn = f"{column.key}_low", f"{column.key}_high", column.whisker
    return [row.get(column.key), *column.cell(row), *map(row.get, drawn)]


def _asset(name: str) -> str:
    return resources.files("spanbench.consumers.report").joinpath(f"assets/{name}").read_text("utf-8")
