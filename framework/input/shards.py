"""Divides a corpus and its stored layers into shards, which workers can read without one another."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from operator import add
from typing import Self

from spanbench.framework.components import FileReader
from spanbench.framework.errors import CorpusError
from spanbench.framework.input.files import File, checked_encoding
from spanbench.framework.input.record import Record
from spanbench.framework.notes import Notes

Bundle = tuple[File | None, ...]
"""Files that must be read together, such as a text and its annotations. None stands for one that is missing."""
Shard = list[dict[str, Bundle]]
"""Some bundles of the gold, and then those of each stored layer."""

# A worker gets several shards, so that all end at about the same time. These are the bytes of a shard's gold.
_SHARDS_A_WORKER = 8
_LEAST_BYTES = 100_000
_MOST_BYTES = 8_000_000


class NeedsWholeCorpus(CorpusError):
    """What was met can be judged only with more of the corpus in view, so the work starts again, a plainer way."""


class Reading:
    """One pass over a corpus. Its copies may each read some bundles, and are then merged into it, in order."""

    # For a format that has a document on each line, so that a file may be cut between any two.
    by_line = False

    def records(self, bundles: Mapping[str, Bundle]) -> Iterator[Record]:
        raise NotImplementedError

    def merge(self, later: Self) -> None:
        """Take over all that `finish` needs, or raise `NeedsWholeCorpus`."""

    def finish(self) -> None:
        """Judge the corpus as a whole."""


@dataclass
class FileByFile(Reading):
    """For a format in which no file bears on another."""

    read: Callable[[File], Iterable[Record]]

    def records(self, bundles: Mapping[str, Bundle]) -> Iterator[Record]:
        for file in files_of(bundles):
            yield from self.read(file)


@dataclass(frozen=True, kw_only=True)
class ShardedReader(FileReader):
    def read(self, notes: Notes) -> Iterator[Record]:
        return self._records(notes, predictions=False)

    def read_predictions(self, notes: Notes) -> Iterator[Record]:
        return self._records(notes, predictions=True)

    def _records(self, notes: Notes, *, predictions: bool) -> Iterator[Record]:
        reading, bundles = self._open(notes, predictions=predictions)
        yield from reading.records(bundles)
        reading.finish()

    def _open(self, notes: Notes, *, predictions: bool) -> tuple[Reading, Mapping[str, Bundle]]:
        """The bundles come in order, each under a name that the other side would give it too."""
        raise NotImplementedError


def each_file(files: Iterable[File]) -> dict[str, Bundle]:
    """A bundle for each file."""
    files = list(files)
    by_stem: dict[str, Bundle] = {file.stem: (file,) for file in files}
    return by_stem if len(by_stem) == len(files) else {str(at): (file,) for at, file in enumerate(files)}


def files_of(bundles: Mapping[str, Bundle]) -> list[File]:
    return [file for bundle in bundles.values() for file in bundle if file]


def divide(sides: Sequence[tuple[ShardedReader, Reading, Mapping[str, Bundle]]], workers: int) -> list[Shard]:
    """The gold is the first of `sides`. That a shard's sides hold the same documents is a guess, checked later."""
    gold, *stored = ({name: tuple(map(_pinned, bundle)) for name, bundle in bundles.items()} for _, _, bundles in sides)
    sizes = {name: sum(file.pinned_size for file in bundle if file) for name, bundle in gold.items()}
    wanted = min(max(sum(sizes.values()) // (_SHARDS_A_WORKER * workers), _LEAST_BYTES), _MOST_BYTES)
    if all(len(bundles) == 1 for _, _, bundles in sides):
        files = [file for bundles in (gold, *stored) for file in files_of(bundles)]
        by_line = all(reading.by_line and checked_encoding(reader.encoding) == "utf-8" for reader, reading, _ in sides)
        if sum(sizes.values()) < 2 * wanted:
            return [[gold, *stored]]
        if not by_line or not all(file.is_plain for file in files):
            raise NeedsWholeCorpus("a single file can be divided only if it is JSON Lines in UTF-8, and not packed")
        return list(_by_lines(files, wanted))
    names = [_gold_names(bundles, gold) for bundles in (gold, *stored)]
    shard_of: dict[str, int] = {}
    count = room = 0
    for name in gold:
        if room <= 0:
            count, room = count + 1, wanted
        shard_of[name], room = count - 1, room - sizes[name]
    shards: list[Shard] = [[{} for _ in sides] for _ in range(count)]
    for side, bundles in enumerate((gold, *stored)):
        for gold_name, (name, bundle) in zip(names[side], bundles.items(), strict=True):
            shards[shard_of[gold_name]][side][name] = bundle
    return shards


def _pinned(file: File | None) -> File | None:
    if file is None:
        return None
    if (pinned := file.pinned()) is None:
        raise NeedsWholeCorpus("workers read files on disk, and neither archives nor objects")
    return pinned


def _gold_names(bundles: Mapping[str, Bundle], gold: Mapping[str, Bundle]) -> list[str]:
    """For each bundle, the gold's that has its name; or else the one that has its position."""
    if list(bundles) == [name for name in gold if name in bundles]:
        return list(bundles)
    if len(bundles) == len(gold):
        return list(gold)
    raise NeedsWholeCorpus("the predictions are not divided into files as the gold is")


def _by_lines(files: Sequence[File], wanted: int) -> Iterator[Shard]:
    """Each file is cut after the same lines as the first."""
    with ExitStack() as stack:
        # In Latin-1 a character is a byte, and lines end where they do in UTF-8.
        gold, *stored = (stack.enter_context(file.path.open(encoding="latin-1", newline="")) for file in files)
        begins, first_line, ended_early = [0] * len(files), 1, False
        while lines := gold.readlines(wanted):
            sizes = [sum(map(len, own)) for own in (lines, *(islice(stream, len(lines)) for stream in stored))]
            parts = (file.part(begin, size, first_line) for file, begin, size in zip(files, begins, sizes, strict=True))
            yield [{part.stem: (part,)} for part in parts]
            begins, first_line, ended_early = list(map(add, begins, sizes)), first_line + len(lines), not all(sizes)
        if ended_early or any(line.strip() for stream in stored for line in stream):
            raise NeedsWholeCorpus("the files differ in their numbers of lines")
