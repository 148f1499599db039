"""What a corpus holds, and what is odd in it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Unpack

from spanbench.api.corpus_warnings import DESCRIPTIONS, CorpusWarning, warnings_of
from spanbench.api.plugins import make_registry
from spanbench.api.reading import ReadOptions, Source, as_reader, check_options, is_path, label_rules, reader_at
from spanbench.framework.components import Reader
from spanbench.framework.config.formats import format_of
from spanbench.framework.errors import CorpusError
from spanbench.framework.input.offsets import OffsetError
from spanbench.framework.input.reading import DocumentIndex, read_documents, read_records
from spanbench.framework.input.record import Record
from spanbench.framework.labels import LabelRules
from spanbench.framework.model import GOLD, Document
from spanbench.framework.notes import Notes
from spanbench.readers.memory.objects import FORMAT_NAMES


@dataclass(kw_only=True)
class Inspection:
    format: str
    documents: int = 0
    characters: int = 0
    # All that the documents list, duplicates and empty spans too.
    mentions: int = 0
    # Without those two: what is scored.
    distinct_mentions: int = 0
    labels: dict[str, int] = field(default_factory=dict)
    mentions_with_identifiers: int = 0
    # Identifiers of whole documents, counted once in each.
    document_identifiers: int = 0
    distinct_identifiers: int = 0
    relations: int = 0
    relation_labels: dict[str, int] = field(default_factory=dict)
    # The number of mentions that have each attribute.
    attributes: dict[str, int] = field(default_factory=dict)
    # The number of mentions in each further layer, as of an XMI file.
    other_layers: dict[str, int] = field(default_factory=dict)
    # Every kind, also with a count of 0.
    oddities: dict[str, CorpusWarning] = field(
        default_factory=lambda: {k: CorpusWarning(d) for k, d in DESCRIPTIONS.items()}
    )
    notes: list[str] = field(default_factory=list)
    # Set where the offsets do not fit the text, so that the corpus cannot be scored.
    error: CorpusError | None = None

    def __repr__(self) -> str:
        odd = {kind: warning.count for kind, warning in self.oddities.items() if warning.count}
        counts = f"documents: {self.documents}, mentions: {self.mentions}, labels: {len(self.labels)}"
        error = f", error: {self.error.message}" if self.error else ""
        return f"<Inspection {self.format}; {counts}, oddities: {odd}, notes: {len(self.notes)}{error}>"


def inspect(path: Source, **options: Unpack[ReadOptions]) -> Inspection:
    """Count what the corpus or prediction file at `path` holds.

    Offsets that do not fit raise nothing: the counts are given all the same, and `error` names the cause.
    """
    check_options(options, ReadOptions)
    registry = make_registry(options.get("plugins", ()))
    if is_path(path):
        encoding, parameters = options.get("encoding", "utf-8"), options.get("options") or {}
        format = options.get("format") or format_of(Path(path), registry, parameters, encoding=encoding)
        reader = reader_at(Path(path), registry, {**options, "format": format})
    else:
        reader = as_reader(path, "corpus", registry, options)
        format = FORMAT_NAMES.get(type(reader), type(reader).__name__)
    labels = label_rules(options)
    try:
        return _inspect(reader, format, labels)
    except OffsetError as error:
        inspection = _inspect(_Lenient(reader, checked=False), format, labels, offsets_fit=False)
        inspection.notes.append("the offsets do not fit, so white space at edges and cut words were not looked for")
        inspection.error = error
        return inspection
    except CorpusError as error:
        # A gold file must find its text; the same file as predictions need not. A model's answers have no
        # mentions until they are placed on one.
        if reader.only_predictions or not _has_no_text(reader):
            raise
        inspection = _inspect(_Lenient(reader, predictions=True), format, labels)
        inspection.notes.append(f"read as predictions with no text; as a gold file it fails: {error.message}")
        return inspection


class _Lenient(Reader):
    """Another reader's records, as predictions or with their offsets taken as written."""

    def __init__(self, reader: Reader, *, predictions: bool = False, checked: bool = True) -> None:
        self.path = getattr(reader, "path", None)
        self._reader, self._predictions, self._checked = reader, predictions, checked

    def read(self, notes: Notes) -> Iterator[Record]:
        for record in read_records(self._reader, notes, predictions=self._predictions):
            if not self._checked:
                record.stated = []
            yield record


def _has_no_text(reader: Reader) -> bool:
    """Whether the file reads as predictions, of which none has a text."""
    try:
        return {record.text is None for record in read_records(reader, Notes(), predictions=True)} == {True}
    except CorpusError:
        return False


def _inspect(reader: Reader, format: str, rules: LabelRules, *, offsets_fit: bool = True) -> Inspection:
    inspection, notes, index = Inspection(format=format), Notes(), DocumentIndex()
    labels: Counter[str] = Counter()
    relation_labels: Counter[str] = Counter()
    attributes: Counter[str] = Counter()
    identifiers: set[str] = set()
    for document in read_documents(reader, rules, notes, index):
        _count(inspection, document)
        labels.update(mention.label for mention in document.gold)
        relation_labels.update(relation.label for relation in document.gold_relations)
        attributes.update(name for mention in document.gold for name in mention.attributes)
        identifiers.update(identifier for mention in document.gold for identifier in mention.ids)
        identifiers.update(document.layer(GOLD).ids if document.has_layer(GOLD) else ())
        for kind, example in warnings_of(document, offsets_fit=offsets_fit):
            inspection.oddities[kind].add(example)
    for id, times in Counter(listing.id for listing in index.listings).items():
        for _ in range(times - 1):
            inspection.oddities["repeated_ids"].add(id)
    inspection.labels = _commonest_first(labels)
    inspection.relations, inspection.relation_labels = relation_labels.total(), _commonest_first(relation_labels)
    inspection.attributes = _commonest_first(attributes)
    spellings = Counter(label.casefold() for label in labels)
    for label in inspection.labels:
        if spellings[label.casefold()] > 1:
            inspection.oddities["labels_differing_in_case"].add(label)
    inspection.distinct_identifiers = len(identifiers)
    inspection.notes = list(notes)
    return inspection


def _commonest_first(counts: Counter[str]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def _count(inspection: Inspection, document: Document) -> None:
    inspection.documents += 1
    inspection.characters += len(document.text)
    inspection.mentions += len(document.gold)
    inspection.distinct_mentions += len({(m.spans, m.label) for m in document.gold if m.begin < m.end})
    inspection.mentions_with_identifiers += sum(bool(mention.ids) for mention in document.gold)
    for name, mentions in document.layers.items():
        if name != GOLD:
            inspection.other_layers[name] = inspection.other_layers.get(name, 0) + len(mentions)
            continue
        inspection.document_identifiers += len(set(document.layer(GOLD).ids))
        if not mentions and document.layer(GOLD).has_offsets:
            inspection.oddities["no_mentions"].add(f"document {document.id}")
