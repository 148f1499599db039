"""Puts the page together: its markup, style and scripts, and the data that they draw."""

import base64
import hashlib
import html
import json
from collections.abc import Sequence
from dataclasses import asdict
from importlib import resources
from string import Template

from spanbench.consumers.analysis.classes import CLASSES
from spanbench.consumers.report.content import Content, Json
from spanbench.consumers.report.figures.drawing import Figure
from spanbench.consumers.report.figures.svg import to_svg
from spanbench.framework.display import printable

# Each script under sections/ adds one tab, in this order.
_SECTIONS = ("scores", "terms", "comparisons", "errors", "diagnostics", "sweeps", "documents", "provenance")
_SCRIPTS = ("page", "table", "corpus", "tracks", *(f"sections/{name}" for name in _SECTIONS))
# These quote the texts. The page has no need of them, since it counts the stored classes.
_LEFT_OUT = ("errors", "changes")


def page(content: Content, corpora: Sequence[Json], figures: Sequence[Figure]) -> str:
    results = content.results
    data = {
        "scores": [vars(score) for score in results.scores],
        "comparisons": [asdict(comparison) for comparison in results.comparisons],
        "sections": {key: value for key, value in results.sections.items() if key not in _LEFT_OUT},
        "notes": results.notes,
        "manifest": content.manifest,
        "config": content.config,
        "sweepTables": content.sweep_tables,
        "classes": CLASSES,
        "corpora": corpora,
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


def _asset(name: str) -> str:
    return resources.files("spanbench.consumers.report").joinpath(f"assets/{name}").read_text("utf-8")
