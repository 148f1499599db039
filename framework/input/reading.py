"""Turns what a reader yields into checked documents."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from spanbench.framework.checks import checked_mention, checked_relation
from spanbench.framework.components import Reader, is_built_in
from spanbench.framework.errors import CorpusError, wrap_errors
from spanbench.framework.input.offsets import OffsetCheck
from spanbench.framework.input.origins import ReadsLines, origin_of
from spanbench.framework.input.record import Record
from spanbench.framework.labels import LabelRules
from spanbench.framework.limits import limit, past_limit
from spanbench.framework.model import GOLD, Document, Layer
from spanbench.framework.notes import Notes

REPEATED = "repeated records, identical to an earlier one and counted once"
DETAILS_DIFFER = "repeated records whose attributes or relations differ; those of the first are used"


class Listing(NamedTuple):
    """One record of the gold. A repeat has the `position` of the document that it was merged into."""

    id: str
    position: int
    repeat: bool
    length: int
    lines: int = 1


@dataclass
class DocumentIndex:
    """The gold's records in order, which is all that pairing predictions with them needs."""

    listings: list[Listing] = field(default_factory=list)
    size: int = 0
    # The file names no documents.
    numbered: bool = True
    sparse: bool = False
    ids_only: bool = False

    def add(self, id: str, length: int, lines: int = 1) -> None:
        self.listings.append(Listing(id, self.size, False, length, lines))
        self.size += 1


def read_records(reader: Reader, notes: Notes, *, predictions: bool = False, lines: bool = False) -> Iterator[Record]:
    if lines and isinstance(reader, ReadsLines):
        return checked_records(reader, partial(reader.read_with_lines, notes))
    return checked_records(reader, partial(reader.read_predictions if predictions else reader.read, notes))


def checked_records(reader: Reader, read: Callable[[], Iterable[object]]) -> Iterator[Record]:
    longest, path, trusted = limit("document"), getattr(reader, "path", None), is_built_in(reader)
    with wrap_errors(f"the reader {type(reader).__name__}"), _within_memory(reader):
        for item in read():
            record = item if trusted and isinstance(item, Record) else _checked(_as_record(item))
            record.path = record.path or path
            if record.text and len(record.text) > longest:
                raise past_limit("document", record.path)
            yield record


@contextmanager
def _within_memory(reader: Reader) -> Iterator[None]:
    """Too large an input is not the reader's failure."""
    try:
        yield
    except MemoryError:
        hint = "Split it, or allow the process more."
        raise CorpusError("does not fit into memory", path=getattr(reader, "path", None), hint=hint) from None


def read_documents(
    reader: Reader, labels: LabelRules, notes: Notes, index: DocumentIndex, *, origins: bool = False
) -> Iterator[Document]:
    """Stream a corpus, listing it in `index`. The verdict on its offsets falls after the last document."""
    maker = DocumentMaker(reader, labels, notes, origins=origins)
    positions: dict[tuple[str, int], int] = {}
    details: dict[int, int] = {}
    ids: set[str] = set()
    for number, record in enumerate(read_records(reader, notes, lines=origins), 1):
        id, text = str(number) if record.id is None else record.id, record.text
        lines = (text or "").count("\n") + 1
        if record.id is not None:
            index.numbered = False
            position = positions.setdefault((id, record.fingerprint()), index.size)
            if position < index.size:
                notes.count(REPEATED, id)
                notes.count(DETAILS_DIFFER, id, times=record.details() != details.get(position, 0))
                notes.count("mentions in those repeated records", times=len(record.mentions))
                index.listings.append(Listing(id, position, True, len(text or ""), lines))
                continue
            if own := record.details():
                details[position] = own
        if id in ids:
            notes.count("repeated ids whose records differ; kept apart and paired in order", id)
        ids.add(id)
        index.add(id, len(text or ""), lines)
        index.sparse, index.ids_only = record.sparse, record.ids_only
        yield maker.document(record, id)
    if not index.size:
        raise CorpusError(
            "holds no document",
            path=getattr(reader, "path", type(reader).__name__),
            hint="Check that this is the right file, and the right format for it.",
        )
    maker.finish()


class DocumentMaker:
    """Makes the checked documents of one corpus from its records. Call `finish` after the last."""

    def __init__(self, reader: Reader, labels: LabelRules, notes: Notes, *, origins: bool) -> None:
        self._path, self._labels, self._notes, self._origins = getattr(reader, "path", None), labels, notes, origins
        self._has_rules = bool(labels)
        self._check = offset_check(reader, notes)
        self._seen_labels: set[str] = set()

    def document(self, record: Record, id: str) -> Document:
        document = Document(id, record.text, metadata=record.metadata)
        document.external, document.own_tokens = record.external, record.tokens
        if record.annotated:
            layer = self._check.layer(record, id, record.text)
            if self._origins:
                document.origin = origin_of(record, layer.mentions, self._labels.map, self._path)
            for kind, example in layer.notes:
                self._notes.count(kind, example)
            if self._has_rules:
                self._seen_labels.update(item.label for items in (layer.mentions, layer.relations) for item in items)
                layer = self._labels.apply_to_layer(layer, self._notes)
            if record.ids or record.ids_only:
                layer = layer._replace(ids=tuple(record.ids), has_offsets=not record.ids_only)
            document.add_layer(GOLD, layer)
        if record.other_layers:
            for name, layer in record.other_layers.items():
                document.add_layer(name, layer)
        return document

    def merge(self, later: "DocumentMaker") -> None:
        """Continue with what the maker of the next shard met."""
        self._check.merge(later._check)
        self._seen_labels |= later._seen_labels

    def finish(self) -> None:
        self._check.finish()
        self._labels.note_unused(self._seen_labels, self._notes)


def offset_check(reader: Reader, notes: Notes) -> OffsetCheck:
    return OffsetCheck(notes, trust_offsets=getattr(reader, "trust_offsets", False))


def _as_record(item: object) -> Record:
    """Whatever a reader yields takes the one way to a checked document, which starts from a record."""
    if isinstance(item, Record):
        return replace(item)
    if isinstance(item, Document):
        layers = {name: item.layer(name) for name in item.layers}
        gold = layers.pop(GOLD, Layer())
        return Record(
            id=str(item.id),
            text=item.text if item.has_text else None,
            mentions=list(gold.mentions),
            relations=list(gold.relations),
            ids=list(gold.ids),
            ids_only=not gold.has_offsets,
            annotated=item.has_layer(GOLD),
            metadata=dict(item.metadata),
            other_layers=layers,
            external=item.external,
            tokens=item.own_tokens,
        )
    from cassis import Cas

    from spanbench.framework.input.cas_records import to_record
    from spanbench.framework.uima.cas import layers_in

    if not isinstance(item, Cas):
        raise TypeError(f"it yielded a {type(item).__name__}, not a Document, a Record or a cassis.Cas")
    return to_record(item, layers_in(item))


def _checked(record: Record) -> Record:
    """A plugin's offsets are always held against the text, also where it states no mention's text."""
    record.id = None if record.id is None else str(record.id)
    record.stated = record.stated or [(None, None)] * len(record.mentions)
    if len(record.stated) != len(record.mentions):
        raise TypeError("it gave a record some mentions by `add` and some without")
    try:
        record.mentions = [checked_mention(mention, None) for mention in record.mentions]
        record.relations = [checked_relation(relation, None) for relation in record.relations]
    except ValueError as error:
        raise CorpusError(f"document {record.id}: {error}", hint="The reader made this.") from None
    return record
