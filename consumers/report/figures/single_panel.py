"""A figure of one panel, with a legend of numbered systems under it."""

from collections.abc import Mapping, Sequence

from spanbench.consumers.report.figures.axes import Axes, Scale
from spanbench.consumers.report.figures.drawing import Figure, Mark, Text, badge, flowed
from spanbench.framework.results import Results

_LEFT, _TOP, _SIDE, _RIGHT = 38, 20, 250, 24
ZERO_TO_ONE = Scale(-0.04, 1.04, 0.2)


def system_numbers(results: Results) -> dict[str, int]:
    """A system has the same number, and so the same colour, in all figures."""
    return {system: number for number, system in enumerate(dict.fromkeys(score.system for score in results.scores))}


def panel_axes(x: Scale, y: Scale) -> Axes:
    return Axes(_LEFT, _TOP, _SIDE, x, y)


def panel_figure(name: str, section: str, caption: str, marks: Sequence[Mark], legend: Mapping[str, int]) -> Figure:
    marks = list(marks)
    entries = flowed(list(legend), (_LEFT, _TOP + _SIDE + 38), _SIDE) if legend else []
    for number, (place, texts) in zip(legend.values(), entries, strict=True):
        marks += [*badge(place, number), *texts]
    height = max(mark.at[1] for mark in marks if isinstance(mark, Text)) + 12
    return Figure(name=name, section=section, caption=caption, width=_LEFT + _SIDE + _RIGHT, height=height, marks=marks)
