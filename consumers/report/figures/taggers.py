"""Figure 1: each system's precision against its recall, under each matcher, with a panel for each corpus."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, count, pairwise, product

from spanbench.consumers.report.content import Content
from spanbench.consumers.report.figures.axes import Axes, alike_scales
from spanbench.consumers.report.figures.drawing import (
    INK,
    Dots,
    Figure,
    Line,
    Mark,
    Point,
    Text,
    badge,
    colour_of,
    flowed,
    paler,
)
from spanbench.consumers.scoring.groups import GROUPS
from spanbench.framework.results import Score

LETTERS = {"strict": "X", "sloppy": "S", "left": "L", "right": "R", "either": "E", "document": "D", "term": "T"}
# Up to this many, the colours are far enough apart to need no numbers.
_FEW_SYSTEMS = 3
_LEFT, _RIGHT, _ABOVE, _BELOW = 38, 24, 20, 32
# Where a mark may go if its own place is taken, nearest first.
_MOVES = sorted(product(range(-24, 25, 2), repeat=2), key=lambda move: math.hypot(*move))


def tagger_figures(content: Content) -> Iterator[Figure]:
    """One for each consumer. A system has the same colour in all."""
    groups: dict[tuple[str, str], dict[str, list[Score]]] = {}
    systems: dict[str, int] = {}
    for score in content.results.scores:
        if score.label is None:
            groups.setdefault((score.consumer, score.level), {}).setdefault(score.corpus, []).append(score)
            systems.setdefault(score.system, len(systems))
    for (consumer, level), corpora in groups.items():
        grouped = any(row["consumer"] == consumer for row in content.results.sections.get(GROUPS) or ())
        runs = "; single runs, not the means of their groups" * grouped
        yield _figure(corpora, systems, f"{consumer}, {level} level{runs}", len(groups) > 1)


def _figure(corpora: Mapping[str, Sequence[Score]], numbers: Mapping[str, int], what: str, several: bool) -> Figure:
    """A figure travels without its page, so one of `several` says in its titles which it is."""
    scores = list(chain.from_iterable(corpora.values()))
    # A plugin's matchers get small letters.
    spare = map(chr, chain(range(ord("a"), ord("z") + 1), count(ord("α"))))
    letters = {name: LETTERS.get(name) or next(spare) for name in dict.fromkeys(score.matcher for score in scores)}
    columns = 2 if len(corpora) == 4 else min(len(corpora), 3)
    side = {1: 270, 2: 200, 3: 185}[columns]
    across, down = _LEFT + side + _RIGHT, _ABOVE + side + _BELOW
    marks: list[Mark] = []
    for at, (corpus, own) in enumerate(corpora.items()):
        scales = alike_scales([score.recall for score in own], [score.precision for score in own])
        axes = Axes(at % columns * across + _LEFT, at // columns * down + _ABOVE, side, *scales)
        frame = axes.frame(f"{corpus}: {own[0].consumer}" if several else corpus, "Recall", "Precision")
        contours = axes.f_contours([axes.at(score.recall, score.precision) for score in own])
        marks += [*contours, *frame, *_points(axes, own, numbers, letters)]
    width, height = columns * across, math.ceil(len(corpora) / columns) * down
    if vacant := -len(corpora) % columns:
        corner = width - vacant * across + _LEFT, height - down + _ABOVE + 5.0
    else:
        corner = _LEFT, height + 8.0
    systems = list(dict.fromkeys(score.system for score in scores))
    legend = list(_legend(systems, numbers, letters, corner, width - corner[0] - 6))
    bottom = max(mark.at[1] for mark in legend if isinstance(mark, Text)) + 12
    caption = (
        f"Precision against recall ({what}). Colours are systems, letters are matchers, and grey lines join equal F. "
        "A pale line joins one system's letters. Each stands on its value, or is tied to a dot there. "
        "The axes are cut to the data."
    )
    return Figure(
        name="figure1", section="scores", caption=caption, width=width, height=max(height, bottom), marks=marks + legend
    )


def _points(axes: Axes, scores: Sequence[Score], numbers: Mapping[str, int], letters: Mapping[str, str]) -> list[Mark]:
    room = _Room(axes)
    places = [axes.at(score.recall, score.precision) for score in scores]
    # All that can stand on their own value do so, before any other is moved out of the way.
    in_place = [room.take(place, 3.2) for place in places]
    paths: dict[str, list[Point]] = {}
    for score in sorted(scores, key=lambda score: score.f1):
        paths.setdefault(score.system, []).append(axes.at(score.recall, score.precision))
    below: list[Mark] = [
        Line([_short_of(one, other, 4), _short_of(other, one, 4)], paler(colour_of(numbers[system])), 0.5)
        for system, path in paths.items()
        for one, other in pairwise(path)
        if math.dist(one, other) > 8
    ]
    above: list[Mark] = []
    first: dict[str, Point] = {}
    for score, place, stays in zip(scores, places, in_place, strict=True):
        colour = colour_of(numbers[score.system])
        spot = place if stays else room.near(place, 3.2)
        if not stays:
            below += [Line([place, _short_of(spot, place, 3.5)], colour, 0.35), Dots([place], colour, 1.8)]
        above.append(Text(spot, letters[score.matcher], 7.5, colour, "middle", bold=True))
        first.setdefault(score.system, spot)
    for system, place in first.items() if len(numbers) > _FEW_SYSTEMS else ():
        spot = room.near(place, 5.6)
        below.append(Line([spot, _short_of(place, spot, 3.5)], colour_of(numbers[system]), 0.5))
        above += badge(spot, numbers[system])
    return below + above


def _legend(
    systems: Sequence[str], numbers: Mapping[str, int], letters: Mapping[str, str], corner: Point, room: float
) -> Iterator[Mark]:
    entries = flowed(systems, corner, room)
    for system, (at, texts) in zip(systems, entries, strict=True):
        number = numbers[system]
        yield from badge(at, number) if len(numbers) > _FEW_SYSTEMS else [Dots([at], colour_of(number), 7)]
        yield from texts
    matchers = flowed(list(letters), (corner[0], texts[-1].at[1] + 17), room)
    for letter, (at, texts) in zip(letters.values(), matchers, strict=True):
        yield from (Text(at, letter, 7.5, INK, "middle", bold=True), *texts)


def _short_of(end: Point, start: Point, gap: float) -> Point:
    length = math.dist(start, end)
    share = 1 - gap / length if length > gap else 0
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share


class _Room:
    """Keeps the letters and numbers of one panel from covering one another."""

    def __init__(self, axes: Axes) -> None:
        self._axes = axes
        self._taken: list[tuple[Point, float]] = []

    def take(self, place: Point, radius: float) -> bool:
        x, y, side = place[0] - self._axes.left, place[1] - self._axes.top, self._axes.side
        if min(x, y, side - x, side - y) < radius or any(math.dist(place, at) < radius + r for at, r in self._taken):
            return False
        self._taken.append((place, radius))
        return True

    def near(self, place: Point, radius: float) -> Point:
        """The nearest free spot; in a crowd that leaves none, the place itself."""
        spots = ((place[0] + right, place[1] + down) for right, down in _MOVES)
        return next((spot for spot in spots if self.take(spot, radius)), place)
