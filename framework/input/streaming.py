"""Reads the gold and its stored layers side by side, in one pass and holding nothing, where their order agrees."""

import pickle
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import islice
from operator import eq

from spanbench.framework.components import is_built_in
from spanbench.framework.input.corpus import Corpus
from spanbench.framework.input.predictions import LayerMaker
from spanbench.framework.input.reading import DocumentMaker, checked_records, read_records
from spanbench.framework.input.record import Record
from spanbench.framework.input.shards import NeedsWholeCorpus, Reading, Shard, ShardedReader, divide
from spanbench.framework.model import Document
from spanbench.framework.notes import Notes

# After so many gold documents in a row that a system seems to lack, its order is taken to be another. The gap may
# grow by the first number with each document that was found in its place, so that another order wastes little work.
_GAP_A_DOCUMENT = 50
_LONGEST_GAP = 1000


def can_stream(corpus: Corpus) -> bool:
    """The work may start again, and a plugin's reader may draw on something that can be gone through only once."""
    readers = corpus.reader, *(stored.reader for stored in corpus.stored)
    return not corpus.gold_types and all(is_built_in(reader) and not reader._reads_whole for reader in readers)


class Stream:
    """The documents of a corpus or of a shard, as `OpenCorpus` gives them, and with its notes."""

    def __init__(self, corpus: Corpus, *, replaced: Iterable[str] = ()) -> None:
        """`replaced` are the layers that engines will add."""
        self.name, self._origins = corpus.name, corpus.origins
        self._names = [stored.name for stored in corpus.stored]
        self._replaced = {*replaced, *self._names}
        self._readers = [corpus.reader, *(stored.reader for stored in corpus.stored)]
        self._ids: list[str] = []
        # Those of each reader, and of the layers. Kept apart, they can be put in the order that `OpenCorpus` gives.
        self._notes = [*(Notes().about(name) for name in (corpus.gold_subject(self._replaced), *self._names)), Notes()]
        self._gold = DocumentMaker(corpus.reader, corpus.labels, self._notes[0], origins=corpus.origins)
        self._layers = [LayerMaker(stored, self._notes[-1].about(stored.name)) for stored in corpus.stored]
        # Once it is divided: each reader's pass.
        self._readings: list[Reading] = []

    def __len__(self) -> int:
        return len(self._ids)

    def divide(self, workers: int) -> tuple[list[Shard], bytes]:
        """The shards, and a pickled copy of this stream that is ready to read any one of them."""
        sides = []
        for at, reader in enumerate(self._readers):
            if not isinstance(reader, ShardedReader):
                raise NeedsWholeCorpus(f"the reader {type(reader).__name__} cannot divide its files")
            sides.append((reader, *reader._open(self._notes[at], predictions=at > 0)))
        shards, self._readings = divide(sides, workers), [reading for _, reading, _ in sides]
        with ExitStack() as stack:
            for notes in self._notes:  # What the choice of files gave to note is counted once, here.
                stack.enter_context(notes._set_aside())
            try:
                unread = pickle.dumps(self)
            except (pickle.PicklingError, TypeError, AttributeError):
                raise NeedsWholeCorpus("a reader cannot be sent to a worker") from None
        return shards, unread

    def documents(self, shard: Shard | None = None) -> Iterator[Document]:
        gold, *stored = (self._records(at, shard) for at in range(len(self._readers)))
        sources = [_Source(*parts) for parts in zip(self._names, stored, self._layers, strict=True)]
        ids, make_document = self._ids, self._gold.document
        numbered = None
        for number, record in enumerate(gold, 1):
            id = record.id
            if (id is None) is not numbered:
                if numbered is not None or (shard and id is None):
                    raise NeedsWholeCorpus("some documents have no id")
                numbered = id is None
            if record.sparse or (record.other_layers and record.other_layers.keys() & self._replaced):
                raise NeedsWholeCorpus("the gold leaves documents out, or has layers that are replaced")
            document = make_document(record, str(number) if id is None else id)
            ids.append(document.id)
            for source in sources:
                source.add_layer(document, id)
            yield document
        if any(source.waiting for source in sources):
            raise NeedsWholeCorpus("the predictions are not in the gold's order")

    def merge(self, later: "Stream") -> None:
        """Continue with what the next shard met."""
        self._ids += later._ids
        for notes, further in zip(self._notes, later._notes, strict=True):
            notes._extend(further)
        for reading, further_reading in zip(self._readings, later._readings, strict=True):
            reading.merge(further_reading)
        self._gold.merge(later._gold)
        for maker, further_maker in zip(self._layers, later._layers, strict=True):
            maker.check.merge(further_maker.check)

    def finish(self, notes: Notes) -> None:
        """Give the verdict on the whole corpus, and its notes."""
        # A set would take several times the room.
        self._ids.sort()
        if not self._ids or any(map(eq, self._ids, islice(self._ids, 1, None))):
            raise NeedsWholeCorpus("the gold repeats an id, or is empty")
        for reading in self._readings:
            reading.finish()
        self._gold.finish()
        for maker in self._layers:
            maker.check.finish()
        for own in self._notes:
            notes._extend(own)

    def _records(self, side: int, shard: Shard | None) -> Iterator[Record]:
        if shard:
            return checked_records(self._readers[side], partial(self._readings[side].records, shard[side]))
        return read_records(
            self._readers[side], self._notes[side], predictions=side > 0, lines=self._origins and not side
        )


class _Source:
    """One stored layer, with the record that is to be paired next."""

    def __init__(self, name: str, records: Iterator[Record], maker: LayerMaker) -> None:
        self._name, self._records, self._maker = name, records, maker
        self._gap = self._paired = 0
        self.waiting = next(records, None)

    def add_layer(self, document: Document, stated_id: str | None) -> None:
        record = self.waiting
        if record is not None and record.id == stated_id:
            if record.sparse or record.ids_only or not record.annotated:
                raise NeedsWholeCorpus("the predictions leave documents out, or have no spans")
            document.add_layer(self._name, self._maker.layer(record, document))
            self.waiting, self._gap, self._paired = next(self._records, None), 0, self._paired + 1
            return
        self._gap += 1
        longest = min(_GAP_A_DOCUMENT * (self._paired + 1), _LONGEST_GAP)
        if stated_id is None or (record is not None and (record.id is None or self._gap > longest)):
            raise NeedsWholeCorpus("the predictions are not in the gold's order")
        document.add_layer(self._name, self._maker.unanswered)
