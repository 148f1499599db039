"""Precision against recall as the threshold falls."""

from collections.abc import Iterator

from spanbench.consumers.report.content import Content
from spanbench.consumers.report.figures.drawing import Dots, Figure, Line, Mark, Text, badge, colour_of
from spanbench.consumers.report.figures.single_panel import ZERO_TO_ONE, panel_axes, panel_figure, system_numbers
from spanbench.consumers.thresholds.tables import CURVES, THRESHOLDS, first_matchers_curves
from spanbench.framework.tables import by_place


def curve_figures(content: Content) -> Iterator[Figure]:
    """One for each corpus and consumer, under its first matcher."""
    sections = content.results.sections
    numbers = system_numbers(content.results)
    axes = panel_axes(ZERO_TO_ONE, ZERO_TO_ONE)
    for rows in by_place(sections.get(CURVES, [])):
        place = {key: rows[0][key] for key in ("corpus", "consumer", "matcher")}
        curves = first_matchers_curves(rows)
        marks: list[Mark] = [*axes.f_contours(), *axes.frame(place["corpus"], "Recall", "Precision")]
        for system, points in curves.items():
            number = numbers[system]
            line = axes.all_at((point["recall"], point["precision"]) for point in points)
            marks += [Line(line, colour_of(number), 1.1)] * (len(line) > 1)
            marks += badge((line[-1][0] + 9, line[-1][1]), number)
            for row in sections[THRESHOLDS]:
                if (place | {"system": system}).items() <= row.items() and row["threshold"] is not None:
                    x, y = axes.at(row["recall"], row["precision"])
                    label = Text((x - 6, y + 8), repr(row["min_score"]), 6.5, colour_of(number), "end")
                    marks += [Dots([(x, y)], colour_of(number), 4), label]
        caption = (
            "Precision against recall as the threshold falls ({consumer}, {matcher}). Dots mark the chosen "
            "thresholds, and a number the end at which every prediction is kept."
        ).format_map(place)
        yield panel_figure("precision-recall", CURVES, caption, marks, {system: numbers[system] for system in curves})
