"""Paints a figure as PNG. Importing this module takes longer than drawing a whole report."""

import io
import warnings

import matplotlib.figure
import matplotlib.style

from spanbench.consumers.report.figures.drawing import Dots, Figure, Line
from spanbench.framework.display import printable
from spanbench.framework.notes import Notes

DOTS_AN_INCH = 300
_ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}


def to_png(figure: Figure, notes: Notes) -> bytes:
    # The default style, so that a user's own settings neither change the picture nor send its text through TeX.
    with matplotlib.style.context("default"), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        stream = io.BytesIO()
        _painted(figure).savefig(stream, format="png", dpi=DOTS_AN_INCH, metadata={"Software": None})
    if any("missing from" in str(warning.message) for warning in caught):
        notes.add(f"{figure.name}.png has boxes for characters that its font lacks; {figure.name}.svg has them all")
    return stream.getvalue()


def _painted(figure: Figure) -> matplotlib.figure.Figure:
    sheet = matplotlib.figure.Figure(figsize=(figure.width / 72, figure.height / 72))
    axes = sheet.add_axes((0, 0, 1, 1), xlim=(0, figure.width), ylim=(figure.height, 0))
    axes.set_axis_off()
    for order, mark in enumerate(figure.marks):
        if isinstance(mark, Dots | Line):
            xs, ys = [x for x, _ in mark.points], [y for _, y in mark.points]
            if isinstance(mark, Dots):
                axes.scatter(xs, ys, s=mark.diameter**2, color=mark.colour, linewidths=0, zorder=order)
            else:
                axes.plot(xs, ys, color=mark.colour, linewidth=mark.width, solid_capstyle="round", zorder=order)
            continue
        axes.text(
            *mark.baseline,
            printable(mark.text),
            parse_math=False,
            fontsize=mark.size,
            fontweight="bold" if mark.bold else "normal",
            color=mark.colour,
            horizontalalignment=_ALIGNMENTS[mark.anchor],
            rotation=90 * mark.upright,
            rotation_mode="anchor",
            zorder=order,
        )
    return sheet
