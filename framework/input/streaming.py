"""Reads the gold and its stored layers side by side, in one pass and holding nothing, where their order agrees."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from operator import eq

from spanbench.framework.errors import CorpusError
from spanbench.framework.input.corpus import Corpus
from spanbench.framework.input.predictions import LayerMaker
from spanbench.framework.input.reading import DocumentMaker, read_records
from spanbench.framework.input.record import Record
from spanbench.framework.model import Document
from spanbench.framework.notes import Notes

# After so many gold documents in a row that a system seems to lack, its order is taken to be another.
_LONGEST_GAP = 1000


class NeedsWholeCorpus(CorpusError):
    """What was met can be judged only with all of the corpus in view, so the work starts again, the plain way."""


def can_stream(corpus: Corpus) -> bool:
    readers = corpus.reader, *(stored.reader for stored in corpus.stored)
    return not corpus.gold_types and not any(reader._reads_whole for reader in readers)


class Stream:
    """The documents of a corpus or of a shard, as `OpenCorpus` gives them, and with its notes."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._ids: list[str] = []
        names = [stored.name for stored in corpus.stored]
        # Kept apart, so that they can be put in the order in which `OpenCorpus` makes them.
        self.gold_notes = Notes().about(corpus.gold_subject(names))
        self.reading_notes = {name: Notes().about(name) for name in names}
        self._placing_notes = Notes()
        self._gold = DocumentMaker(corpus.reader, corpus.labels, self.gold_notes, origins=corpus.origins)
        self._layers = [LayerMaker(stored, self._placing_notes.about(stored.name)) for stored in corpus.stored]

    def __len__(self) -> int:
        return len(self._ids)

    def __iter__(self) -> Iterator[Document]:
        gold = read_records(self._corpus.reader, self.gold_notes, lines=self._corpus.origins)
        stored = {
            each.name: read_records(each.reader, self.reading_notes[each.name], predictions=True)
            for each in self._corpus.stored
        }
        return self.documents(gold, stored)

    def documents(self, gold: Iterable[Record], stored: Mapping[str, Iterator[Record]]) -> Iterator[Document]:
        sources = [_Source(name, stored[name], maker) for name, maker in zip(stored, self._layers, strict=True)]
        ids, make_document = self._ids, self._gold.document
        numbered = None
        for number, record in enumerate(gold, 1):
            id = record.id
            if (id is None) is not numbered:
                if numbered is not None:
                    raise NeedsWholeCorpus("only some documents have ids")
                numbered = id is None
            if record.sparse or (record.other_layers and not stored.keys().isdisjoint(record.other_layers)):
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
        for notes, further in zip(self._notes(), later._notes(), strict=True):
            notes._extend(further)
        self._gold.merge(later._gold)
        for maker, further_maker in zip(self._layers, later._layers, strict=True):
            maker.check.merge(further_maker.check)

    def finish(self, notes: Notes) -> None:
        """Give the verdict on the whole corpus, and its notes."""
        # A set would take several times the room.
        self._ids.sort()
        if not self._ids or any(map(eq, self._ids, islice(self._ids, 1, None))):
            raise NeedsWholeCorpus("the gold repeats an id, or is empty")
        self._gold.finish()
        for maker in self._layers:
            maker.check.finish()
        for own in self._notes():
            notes._extend(own)

    def _notes(self) -> list[Notes]:
        return [self.gold_notes, *self.reading_notes.values(), self._placing_notes]


class _Source:
    """One stored layer, with the record that is to be paired next."""

    def __init__(self, name: str, records: Iterator[Record], maker: LayerMaker) -> None:
        self._name, self._records, self._maker = name, records, maker
        self._gap = 0
        self.waiting = next(records, None)

    def add_layer(self, document: Document, stated_id: str | None) -> None:
        record = self.waiting
        if record is not None and record.id == stated_id:
            if record.sparse or record.ids_only or not record.annotated:
                raise NeedsWholeCorpus("the predictions leave documents out, or have no spans")
            document.add_layer(self._name, self._maker.layer(record, document))
            self.waiting, self._gap = next(self._records, None), 0
            return
        self._gap += 1
        if stated_id is None or (record is not None and (record.id is None or self._gap > _LONGEST_GAP)):
            raise NeedsWholeCorpus("the predictions are not in the gold's order")
        document.add_layer(self._name, self._maker.unanswered)
