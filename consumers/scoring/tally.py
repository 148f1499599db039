"""Adds up one system's counts under each matcher, and turns them into scores."""

from array import array
from collections import defaultdict
from collections.abc import Mapping
from itertools import chain
from math import fsum
from operator import add
from typing import Any

from spanbench.framework.results import Counts, Score

Row = tuple[float, ...]
"""The tp, fp and fn under the first matcher, then under the second, and so on."""


class Tally:
    """Few rows differ, so each is stored once and counted. Sums then do not depend on how a corpus was divided."""

    def __init__(self, matchers: int) -> None:
        self._zeros: Row = (0,) * (3 * matchers)
        self._document: Row = self._zeros
        self._times: dict[tuple[str, Row], int] = defaultdict(int)
        # The documents' rows, numbered as they first came; and for each document, the number of its row.
        self._numbers: dict[Row, int] = {self._zeros: 0}
        self._documents = array("i")

    def add(self, label: str, row: Row) -> None:
        """Add to the current document."""
        self._times[label, row] += 1
        self._document = row if self._document is self._zeros else tuple(map(add, self._document, row))

    def end_document(self) -> None:
        if self._document is self._zeros:
            self._documents.append(0)
        else:
            self._documents.append(self._numbers.setdefault(self._document, len(self._numbers)))
            self._document = self._zeros

    def merge(self, later: "Tally") -> None:
        for key, times in later._times.items():
            self._times[key] += times
        numbers = [self._numbers.setdefault(row, len(self._numbers)) for row in later._numbers]
        self._documents.extend(map(numbers.__getitem__, later._documents))

    def by_document(self, matcher: int) -> "array[Any]":
        """Under the matcher at this place: tp, fp and fn of the first document, then of the second, and so on."""
        triples = [row[3 * matcher : 3 * matcher + 3] for row in self._numbers]
        # Without part credit, whole numbers take half the room.
        is_whole = all(count == int(count) for count in chain.from_iterable(triples))
        packed = [array("i", map(int, triple)) if is_whole else array("d", triple) for triple in triples]
        counts: array[Any] = array(packed[0].typecode)
        for first in range(0, len(self._documents), 10_000):
            counts.frombytes(b"".join(map(packed.__getitem__, self._documents[first : first + 10_000])))
        return counts

    def scores(self, matcher: int, /, *, per_label: bool, **identity: Any) -> list[Score]:
        """The total, and then each label. `identity` are the fields of `Score` that say what was scored."""
        sums: dict[str, list[float]] = defaultdict(lambda: [0, 0, 0])
        for (label, row), times in self._times.items():
            for column in range(3):
                sums[label][column] += times * row[3 * matcher + column]
        labels = {label: Counts(*counts) for label, counts in sorted(sums.items()) if any(counts)}
        total = Counts(*(sum(counts[column] for counts in labels.values()) for column in range(3)))
        if not per_label:
            return [make_score(total, label=None, **identity)]
        macro = {f"macro_{name}": _mean(labels, name) for name in ("precision", "recall", "f1")}
        return [
            make_score(total, label=None, **macro, **identity),
            *(make_score(counts, label=label, **identity) for label, counts in labels.items()),
        ]


def make_score(counts: Counts, **identity: Any) -> Score:
    return Score(**counts._asdict(), precision=counts.precision, recall=counts.recall, f1=counts.f1, **identity)


def _mean(labels: Mapping[str, Counts], measure: str) -> float:
    return fsum(getattr(counts, measure) for counts in labels.values()) / len(labels) if labels else 0.0
