"""F1 against cost: money or else tokens, and time."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from spanbench.consumers.costs import COSTS, headline_score
from spanbench.consumers.report.content import Content
from spanbench.consumers.report.figures.axes import Scale
from spanbench.consumers.report.figures.drawing import MUTED, Figure, Line, Mark, badge, colour_of
from spanbench.consumers.report.figures.single_panel import panel_axes, panel_figure, system_numbers
from spanbench.framework.tables import Row

# A sweep's legend would outgrow its figure.
_MOST_POINTS = 64
_MONEY, _TOKENS, _TIME = "Money for 1,000 documents", "Tokens a document", "Seconds a document"


class _Point(NamedTuple):
    number: int
    name: str
    cost: float
    f1: float
    interval: tuple[float, ...] = ()


@dataclass(frozen=True)
class _Amounts(Scale):
    """From 0."""

    @classmethod
    def up_to(cls, most: float) -> "_Amounts":
        most = most or 1
        unit = 10 ** math.floor(math.log10(most / 5))
        return cls(-0.05 * most, 1.08 * most, next(k * unit for k in (1, 2, 5, 10) if most / (k * unit) <= 5))

    def ticks(self) -> list[float]:
        return [number * self.step for number in range(math.floor(self.high / self.step) + 1)]

    def label(self, value: float) -> str:
        return f"{value:,.10g}"


def cost_figures(content: Content) -> Iterator[Figure]:
    """One for each corpus or sweep that has two systems to compare."""
    results = content.results
    paid, times = results.sections.get(COSTS) or [], content.manifest.get("tagging", {}).get("times", [])
    # A file with no document breaks costs by the sentence.
    units = {row["corpus"]: {"unit": row.get("unit", "document"), "documents": row["documents"]} for row in times}
    for corpus in units:
        axis, costs = _paid([row for row in paid if row["corpus"] == corpus], "system")
        seconds = {row["system"]: row["seconds_per_document"] for row in times if row["corpus"] == corpus}
        unit = units[corpus]["unit"]
        axis = axis.replace("document", unit)
        if costs:  # An engine that calls no model is free.
            free = seconds.keys() - {row["system"] for row in paid if row["corpus"] == corpus}
            yield from _of_systems(content, "cost", corpus, axis, costs | dict.fromkeys(free, 0.0))
        yield from _of_systems(content, "time", corpus, _TIME.replace("document", unit), seconds)
    for sweep, columns in zip(results.sections.get("sweeps", []), content.sweep_tables, strict=True):
        f1 = columns.get(f"{sweep['objective']}_f1")
        if "calls" in columns and f1:
            rows = [{key: cells[at] for key, cells in columns.items()} for at in range(sweep["rows"])]
            size = units.get(sweep["corpus"], {"unit": "document", "documents": sweep["documents"]})
            axis, costs = _paid([row | size for row in rows], "row")
            axis = axis.replace("document", size["unit"])
            points = [_Point(row - 1, f"row {row}", cost, f1[row - 1]) for row, cost in costs.items()]
            best = sorted(points, key=lambda point: -point.f1)[:_MOST_POINTS]
            what = f"the {len(best)} best rows" if len(best) < len(points) else "the rows"
            title = f"{sweep['corpus']}, sweep {sweep['name']}"
            yield from _figure("cost", title, axis, sorted(best), f"{what} of sweep.tsv", legend=False)


def _paid(rows: Sequence[Row], key: str) -> tuple[str, dict[Any, float]]:
    """In money if all have a price, and else in tokens."""
    if all(row.get("money") not in (None, "") for row in rows):
        return _MONEY, {row[key]: 1000 * float(row["money"]) / row["documents"] for row in rows}
    counted = [row for row in rows if row.get("input_tokens") not in (None, "")]
    return _TOKENS, {r[key]: (int(r["input_tokens"]) + int(r["output_tokens"])) / r["documents"] for r in counted}


def _of_systems(content: Content, name: str, corpus: str, axis: str, costs: dict[str, float]) -> Iterator[Figure]:
    points, measure = [], ""
    for system, number in system_numbers(content.results).items():
        if system in costs and (score := headline_score(content.results, corpus, system)):
            interval = tuple(end for end in (score.f1_low, score.f1_high) if end is not None)
            points.append(_Point(number, system, costs[system], score.f1, interval))
            measure = f"the systems ({score.consumer}, {score.matcher})"
    yield from _figure(name, corpus, axis, points, measure, legend=True)


def _figure(name: str, title: str, axis: str, points: Sequence[_Point], what: str, *, legend: bool) -> Iterator[Figure]:
    if len(points) < 2:
        return
    heights = Scale.around([value for point in points for value in (point.f1, *point.interval)])
    axes = panel_axes(_Amounts.up_to(max(point.cost for point in points)), heights)
    marks: list[Mark] = list(axes.frame(title, axis, "F1"))
    frontier: list[_Point] = []
    for point in sorted(points, key=lambda point: (point.cost, -point.f1)):
        if not frontier or point.f1 > frontier[-1].f1:
            frontier.append(point)
    marks.append(Line([axes.at(point.cost, point.f1) for point in frontier], MUTED, 0.5))
    for point in points:
        if point.interval:
            marks.append(Line([axes.at(point.cost, end) for end in point.interval], colour_of(point.number), 0.9))
    for point in points:
        marks += badge(axes.at(point.cost, point.f1), point.number)
    caption = f"F1 against {axis.lower()} for {what}. The grey line joins those that nothing cheaper matches."
    caption += " Equal points hide one another." * (len({(point.cost, point.f1) for point in points}) < len(points))
    caption += " Upright lines are 95% intervals." * any(point.interval for point in points)
    yield panel_figure(name, COSTS, caption, marks, {point.name: point.number for point in points} if legend else {})
