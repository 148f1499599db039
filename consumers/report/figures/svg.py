"""Writes a figure as SVG, with its text as text."""

from html import escape

from spanbench.consumers.report.figures.drawing import PAPER, Dots, Figure, Line, Mark
from spanbench.framework.display import printable


def to_svg(figure: Figure) -> str:
    width, height = f"{figure.width:g}", f"{figure.height:g}"
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" viewBox="0 0 {width} {height}" '
        'role="img" font-family="Helvetica, Arial, sans-serif" stroke-linecap="round" stroke-linejoin="round">',
        f"<desc>{escape(printable(figure.caption))}</desc>",
        f'<rect width="{width}" height="{height}" fill="{PAPER}"/>',
        *map(_element, figure.marks),
        "</svg>\n",
    ]
    return "\n".join(lines)


def _element(mark: Mark) -> str:
    if isinstance(mark, Dots):
        # A stroke of next to no length, with round ends: a third of the bytes of a circle, and one element for all.
        path = "".join(f"M{x:.1f} {y:.1f}h.01" for x, y in mark.points)
        return f'<path d="{path}" fill="none" stroke="{mark.colour}" stroke-width="{mark.diameter:g}"/>'
    if isinstance(mark, Line):
        points = " ".join(f"{x:.2f},{y:.2f}" for x, y in mark.points)
        return f'<polyline points="{points}" fill="none" stroke="{mark.colour}" stroke-width="{mark.width:g}"/>'
    x, y = mark.baseline
    style = f'font-size="{mark.size:g}" fill="{mark.colour}" text-anchor="{mark.anchor}"'
    style += ' font-weight="bold"' * mark.bold + f' transform="rotate(-90 {x:.2f} {y:.2f})"' * mark.upright
    return f'<text x="{x:.2f}" y="{y:.2f}" {style}>{escape(printable(mark.text))}</text>'
