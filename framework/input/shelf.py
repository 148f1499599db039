"""Holds a corpus's documents between passes, so that its files are parsed once."""

import pickle
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from spanbench.framework.model import Document

# So much is kept in memory, and the rest goes to a temporary file, in batches of the second size.
_MEMORY_BYTES = 32_000_000
_BATCH_BYTES = 1_000_000


def _weight(document: Document) -> int:
    """Roughly the bytes that a document takes in memory."""
    structures = len(document.external.structures) if document.external else 0
    return 800 + len(document.text) + 200 * sum(map(len, document.layers.values())) + 600 * structures


class Shelf:
    """Documents in order. With `in_memory`, none goes to a file."""

    def __init__(self, *, in_memory: bool = False) -> None:
        self._in_memory = in_memory
        # Each is a batch, or the place of one in the file.
        self._batches: list[list[Document] | int] = []
        self._last: list[Document] = []
        self._room = _MEMORY_BYTES
        self._file: IO[bytes] | None = None

    def add(self, document: Document) -> None:
        self._last.append(document)
        if not self._in_memory:
            self._room -= _weight(document)
            if self._room < 0:
                self._batches.append(self._stored(self._last) if self._batches else self._last)
                self._last, self._room = [], _BATCH_BYTES

    def __iter__(self) -> Iterator[Document]:
        for batch in (*self._batches, self._last):
            if isinstance(batch, int):
                assert self._file is not None
                self._file.seek(batch)
                batch = pickle.load(self._file)
            yield from batch

    def _stored(self, batch: list[Document]) -> list[Document] | int:
        """A batch stays in memory if the disk is full, or a plugin put something in it that cannot be pickled."""
        with suppress(OSError, pickle.PicklingError, TypeError, AttributeError):
            pickled = pickle.dumps(batch, pickle.HIGHEST_PROTOCOL)
            if self._file is None:
                self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115  It lives as long as the shelf.
                weakref.finalize(self, self._file.close)
            place = self._file.seek(0, 2)
            if self._file.write(pickled) == len(pickled):
                return place
        return batch
