"""Combiners on many subsets of layers at once. A set of elections is a number, with a bit for each."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spanbench.engines.combiners.ballots import DISPUTED, Candidate, Reading, candidates_of, rivals_of
from spanbench.framework.model import Document, Mention
from spanbench.framework.variants import Variants

_REMEMBERED_VOTERS = 4096


class Election(NamedTuple):
    votes: Mapping[str, int]
    needed: int
    removes_overlaps: bool
    keeps_every_reading: bool


class Elections:
    def __init__(self, elections: Sequence[Election], *, ignore_labels: bool, attributes: Sequence[str]) -> None:
        votes, needed, removes_overlaps, keeps_every_reading = zip(*elections, strict=True)
        layers = {name for own in votes for name in own}
        self._votes = {name: np.array([own.get(name, 0) for own in votes], np.int64) for name in layers}
        self._needed = np.array(needed, np.int64)
        self._removing, self._keeping = _bits(removes_overlaps), _bits(keeps_every_reading)
        self._ignore_labels, self._attributes = ignore_labels, attributes
        # The elections that some layers win together, and those in which any of them takes part.
        self._won_by = lru_cache(_REMEMBERED_VOTERS)(lambda voters: _bits(self._support(voters) >= self._needed))
        self._joined_by = lru_cache(_REMEMBERED_VOTERS)(lambda voters: _bits(self._support(voters) > 0))

    def __call__(self, document: Document) -> Variants:
        candidates = candidates_of(document, ignore_labels=self._ignore_labels, attributes=self._attributes)
        elected: list[int] = []
        rows: dict[Mention, int] = {}
        for candidate, rivals in zip(candidates, rivals_of(candidates), strict=True):
            row = self._won_by(frozenset(candidate.voters))
            for rival in rivals:
                row &= ~(elected[rival] & self._removing)
            elected.append(row)
            rows.update(
                self._identified(candidate, row, document) if candidate.readings else [(candidate.mention, row)]
            )
        mentions = sorted(mention for mention, row in rows.items() if row)
        return Variants(mentions, _matrix([rows[mention] for mention in mentions], len(self._needed)))

    def _support(self, voters: Iterable[str]) -> NDArray[np.int64]:
        return sum((self._votes[name] for name in voters), np.zeros_like(self._needed))

    def _identified(self, candidate: Candidate, row: int, document: Document) -> Iterator[tuple[Mention, int]]:
        """Split a candidate's row by the identifiers that it gets, which depend on who takes part."""
        readings = candidate.ranked_readings()
        given = [row & self._joined_by(frozenset(reading.voters)) for reading in readings]
        if len(readings) > 1:
            winners, disputed = self._settled(readings)
            given = [own & (won | self._keeping) for own, won in zip(given, winners, strict=True)]
            if row & disputed & ~self._keeping:
                document.note(DISPUTED, candidate.place(document))
        for reading, own in zip(readings, given, strict=True):
            row &= ~own
            yield candidate.mention._replace(ids=reading.ids), own
        yield candidate.mention, row

    def _settled(self, readings: Sequence[Reading]) -> tuple[list[int], int]:
        """The elections that each reading wins, and those in which several meanings have support."""
        support = {reading.meaning: self._support(reading.backers) for reading in readings}
        winner = np.argmax([support[each.meaning] * (self._support(each.voters) > 0) for each in readings], axis=0)
        disputed = np.count_nonzero(list(support.values()), axis=0) > 1
        return [_bits(winner == at) for at in range(len(readings))], _bits(disputed)


def _bits(flags: ArrayLike) -> int:
    return int.from_bytes(np.packbits(np.asarray(flags), bitorder="little").tobytes(), "little")


def _matrix(rows: Sequence[int], width: int) -> NDArray[np.bool_]:
    size = (width + 7) // 8
    packed = np.frombuffer(b"".join(row.to_bytes(size, "little") for row in rows), np.uint8)
    return np.unpackbits(packed.reshape(len(rows), size), axis=1, count=width, bitorder="little").view(np.bool_)
