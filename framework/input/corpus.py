"""A corpus: a reader with its label rules and stored layers, checked whole and then streamed."""

from collections import deque
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field

from spanbench.framework.components import Reader
from spanbench.framework.input.predictions import Predictions, Stored
from spanbench.framework.input.reading import DocumentIndex, read_documents
from spanbench.framework.input.shelf import Shelf
from spanbench.framework.labels import LabelRules
from spanbench.framework.model import GOLD, Document, Layer
from spanbench.framework.notes import Notes
from spanbench.framework.uima.scored_types import ReadsTypes, with_gold_types


@dataclass(frozen=True)
class Corpus:
    name: str
    reader: Reader
    labels: LabelRules = field(default_factory=LabelRules, kw_only=True)
    stored: tuple[Stored, ...] = field(default=(), kw_only=True)
    # UIMA types that the run scores. Their annotations are gold too.
    gold_types: tuple[str, ...] = field(default=(), kw_only=True)
    # Each document gets its `origin`.
    origins: bool = field(default=False, kw_only=True)

    def gold_subject(self, systems: Container[str]) -> str:
        """Notes of one kind and subject are added up, so the gold must not share its name with a system."""
        return f"{self.name} (gold)" if self.name in systems else self.name

    def documents(self, notes: Notes, index: DocumentIndex) -> Iterator[Document]:
        if not self.gold_types:
            return read_documents(self.reader, self.labels, notes, index, origins=self.origins)
        reader = self.reader.scoring(self.gold_types) if isinstance(self.reader, ReadsTypes) else self.reader
        return with_gold_types(read_documents(reader, self.labels, notes, index, origins=self.origins), self.gold_types)


class OpenCorpus:
    """A corpus that is first read through, so that every fault in it shows before the work is done.

    Layers that came with a document give way to stored layers and to those named in `replaced`.
    """

    def __init__(self, corpus: Corpus, *, replaced: Iterable[str] = ()) -> None:
        self.name = corpus.name
        self._corpus = corpus
        self._replaced = {*replaced, *(stored.name for stored in corpus.stored)}
        self._index = DocumentIndex()
        self._gold = Shelf()
        self._layers: dict[str, list[Layer]] = {}
        self._gold_links_mentions: set[bool] = set()

    @property
    def gold_links_concepts(self) -> bool:
        """Whether the gold has relations, and all are between concepts. It is known once the corpus is read through."""
        return self._gold_links_mentions == {False}

    def __len__(self) -> int:
        return self._index.size

    def __iter__(self) -> Iterator[Document]:
        for position, source in enumerate(self._gold):
            document = source.copy(without=self._replaced)
            for name, layers in self._layers.items():
                document.add_layer(name, layers[position])
            yield document

    def add_layers(self, name: str, layers: list[Layer]) -> None:
        """Give each document, in order, one more layer."""
        self._layers[name] = layers

    def read_through(self, notes: Notes, *, keep: bool = False) -> Iterator[Document]:
        """Check all of it, and make all its notes. Meanwhile it yields the gold's documents, as they were read."""
        own_notes = notes.about(self._corpus.gold_subject(self._replaced))
        self._gold = Shelf(in_memory=keep)
        for document in self._corpus.documents(own_notes, self._index):
            for name in sorted(self._replaced.intersection(document.layers)):
                own_notes.add(f"the layer '{name}' that came with the corpus is replaced by this run's")
            if document.has_layer(GOLD) and (relations := document.layer(GOLD).relations):
                self._gold_links_mentions.update(len(relation.mentions) == 2 for relation in relations)
            self._gold.add(document)
            yield document
        if self._corpus.stored:
            self._read_stored(notes)

    def _read_stored(self, notes: Notes) -> None:
        sources = {stored.name: Predictions(stored, notes.about(stored.name)) for stored in self._corpus.stored}
        if self._index.sparse:
            self._add_unlisted(sources, notes)
        for name, predictions in sources.items():
            predictions.pair(self._index)
            self._layers[name] = []
        for position, document in enumerate(self._gold):
            for name, predictions in sources.items():
                self._layers[name].append(predictions.layer(position, document))
        for predictions in sources.values():
            predictions.finish()

    def _add_unlisted(self, sources: dict[str, Predictions], notes: Notes) -> None:
        """A genelist or a table leaves out documents with no annotation. They are those that only predictions name."""
        listed = {listing.id for listing in self._index.listings}
        if self._index.ids_only:
            unlisted = {name: sorted(set(predictions.ids()) - listed) for name, predictions in sources.items()}
        else:
            unlisted = {name: predictions.without_rows(self._index) for name, predictions in sources.items()}
        for name, ids in unlisted.items():
            for id in ids:
                notes.about(name).count("documents that the gold does not list; all false positives", id)
        for id in sorted({id for ids in unlisted.values() for id in ids}):
            document = Document(id, None)
            document.add_layer(GOLD, Layer(has_offsets=not self._index.ids_only))
            self._gold.add(document)
            self._index.add(id, 0)


def open_corpus(corpus: Corpus, notes: Notes, *, keep: bool = False) -> OpenCorpus:
    opened = OpenCorpus(corpus)
    deque(opened.read_through(notes, keep=keep), maxlen=0)
    return opened
