"""Precision at K down each ranking of terms."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from spanbench.consumers.report.content import Content, Json
from spanbench.consumers.report.figures.axes import Scale
from spanbench.consumers.report.figures.drawing import Dots, Figure, Line, Mark, badge, colour_of
from spanbench.consumers.report.figures.single_panel import ZERO_TO_ONE, panel_axes, panel_figure, system_numbers


@dataclass(frozen=True)
class _PowersOfTen(Scale):
    """Its values are logarithms."""

    def ticks(self) -> list[float]:
        return list(range(math.floor(self.high) + 1))

    def label(self, value: float) -> str:
        return f"{10**value:,.0f}"


def term_figures(content: Content) -> Iterator[Figure]:
    """One for each corpus and consumer. Consumers that differ only in where they cut the ranking share theirs."""
    groups: dict[tuple[str, str], list[Json]] = {}
    for entry in content.results.sections.get("terms", []):
        if entry["curve"]:
            groups.setdefault((entry["corpus"], entry["consumer"]), []).append(entry)
    alike: dict[tuple[str, str], list[str]] = {}
    for (corpus, consumer), entries in groups.items():
        curves = repr([(entry["system"], entry["curve"]) for entry in entries])
        alike.setdefault((corpus, curves), []).append(consumer)
    for (corpus, _), consumers in alike.items():
        yield _figure(corpus, consumers, groups[corpus, consumers[0]], system_numbers(content.results))


def _figure(corpus: str, consumers: Sequence[str], entries: Sequence[Json], numbers: dict[str, int]) -> Figure:
    reach = math.log10(max(10, *(entry["curve"][-1][0] for entry in entries)))
    axes = panel_axes(_PowersOfTen(-0.04 * reach, 1.04 * reach, 1), ZERO_TO_ONE)
    marks: list[Mark] = list(axes.frame(corpus, "K (logarithmic)", "Precision at K"))
    legend = {entry["system"]: numbers[entry["system"]] for entry in entries}
    for entry in entries:
        number = numbers[entry["system"]]
        points = {k: axes.at(math.log10(k), precision) for k, precision in entry["curve"]}
        asked = [point for k, point in points.items() if str(k) in entry["precision_at_k"]]
        marks += [Line(list(points.values()), colour_of(number), 1.1), Dots(asked, colour_of(number), 4)]
        marks += badge(points[max(points)], number)
    caption = (
        f"The share of gold terms among the first K of each ranking ({', '.join(consumers)}). Dots mark the K of the "
        "table, and a number the ranking's end. Ties keep their order of first appearance."
    )
    return panel_figure("precision-at-k", "terms", caption, marks, legend)
