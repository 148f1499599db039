"""BioC, as XML or as JSON."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

from spanbench.framework.attributes import value_from_text
from spanbench.framework.errors import CorpusError, suggest
from spanbench.framework.identifiers import ID_INFONS, noted_identifiers
from spanbench.framework.input.files import Probe
from spanbench.framework.input.record import Record
from spanbench.framework.input.shards import Bundle, NeedsWholeCorpus, Reading, ShardedReader, each_file, files_of
from spanbench.framework.input.units import Unit, utf8
from spanbench.framework.limits import limit
from spanbench.framework.model import UNLABELED, AttributeValue, Mention, new_mention
from spanbench.framework.notes import Notes
from spanbench.readers.formats.bioc.parts import (
    SHARED_INFONS,
    Annotation,
    Infons,
    Parts,
    from_json,
    from_xml,
    in_document,
    score_in,
)
from spanbench.readers.formats.bioc.relations import read_relations
from spanbench.readers.parsing.corpus_files import corpus_files, fitting_suffixes
from spanbench.readers.parsing.json_files import json_format
from spanbench.readers.parsing.passages import lay_out
from spanbench.readers.parsing.unread import note_unread
from spanbench.readers.parsing.xml_files import root_tag

# What infons say: the label, the infon that holds the identifiers, and the attributes.
_Meaning = tuple[str | None, str, dict[str, AttributeValue]]


@dataclass(frozen=True, kw_only=True)
class Bioc(ShardedReader):
    """BioC XML or JSON. Passages lie at their offsets, which count characters or UTF-8 bytes.

    `label_infon` and `id_infon` name the infons that hold an annotation's label and its identifiers. Its
    other infons are attributes.
    """

    label_infon: str = "type"
    id_infon: str | None = None

    @classmethod
    def recognizes(cls, probe: Probe) -> bool:
        return bool(fitting_suffixes(probe, _fits))

    def _open(self, notes: Notes, *, predictions: bool) -> tuple[Reading, dict[str, Bundle]]:
        return _Reading(self, notes, predictions), each_file(corpus_files(self.path, self.encoding, _fits, notes))

    def _meaning(self, infons: Infons) -> _Meaning:
        values, label_infon = infons.values, self.label_infon.lower()
        id_infon = self.id_infon.lower() if self.id_infon else _usual_id_infon(values)
        label, attributes = values.get(label_infon), {}
        if len(values) > bool(label) + (id_infon in values):
            read = (label_infon, id_infon, "score", "compositerole", "")
            written = {
                key.strip(): values.get(key.strip().lower()) for key in infons.keys if key.strip().lower() not in read
            }
            attributes = {key: value_from_text(value) for key, value in written.items() if value}
        return label, id_infon, attributes

    def _check_infons(self, found: set[str], notes: Notes) -> None:
        """A misspelt infon would leave every mention without a label or an identifier."""
        for wanted in (self.id_infon, None if self.label_infon == "type" else self.label_infon):
            if wanted and found and wanted.lower() not in found:
                raise CorpusError(
                    f"no annotation has the infon '{wanted}'", path=self.path, hint=suggest(wanted, found)
                )
        others = ", ".join(sorted(found - {self.label_infon.lower(), "score"}))
        if others and self.label_infon.lower() not in found:
            notes.add(f"if one of the infons {others} holds the label, name it with --with label_infon=NAME")
        elif others and not self.id_infon and found.isdisjoint(ID_INFONS):
            notes.add(f"if one of the infons {others} holds identifiers, name it with --with id_infon=NAME")


@dataclass
class _Reading(Reading):
    reader: Bioc
    notes: Notes
    predictions: bool
    # Gaps become spaces, so a few bytes of offset could ask for any amount of memory.
    gaps: int = 0
    # The names of all infons of annotations, and of those infons that are not read.
    infons: set[str] = field(default_factory=set)
    unread: set[str] = field(default_factory=set)
    of_relations: set[str] = field(default_factory=set)
    around: set[str] = field(default_factory=set)

    def records(self, bundles: Mapping[str, Bundle]) -> Iterator[Record]:
        encoding, notes, in_one = self.reader.encoding, self.notes, limit("gaps")

        @lru_cache(maxsize=SHARED_INFONS)
        def meaning_of(own: Infons) -> _Meaning:
            self.infons.update(own.values)
            return self.reader._meaning(own)

        for file in files_of(bundles):
            head = file.head(encoding).lstrip()
            if not head:
                continue
            for parts in from_json(file, encoding) if head[0] in "{[" else from_xml(file):
                record = Record(id=parts.id, text=None, path=file.path, line=parts.line)
                try:
                    mentions = _add_mentions(record, parts.annotations, meaning_of, self.unread, notes)
                    if parts.relations:
                        self.of_relations |= read_relations(record, parts, mentions, notes)
                    _set_text(record, parts, min(100 * in_one - self.gaps, in_one), notes, self.predictions)
                except CorpusError as error:
                    raise in_document(error, parts, file) from None
                self.gaps += max(0, len(record.text or "") - 2 * sum(len(piece.text) for piece in parts.pieces))
                self.around |= parts.infons
                yield record

    def merge(self, later: "_Reading") -> None:
        self.gaps += later.gaps
        if self.gaps > 99 * limit("gaps"):
            raise NeedsWholeCorpus("its gaps are near their limit")
        self.infons |= later.infons
        self.unread |= later.unread
        self.of_relations |= later.of_relations
        self.around |= later.around

    def finish(self) -> None:
        self.reader._check_infons(self.infons - {""}, self.notes)
        if "" in self.infons:
            self.notes.add("infons with no key are not read")
        read = {self.reader.label_infon.lower(), "score", "compositerole"}
        note_unread("infons of annotations", self.unread - read, self.notes)
        note_unread("infons of relations", self.of_relations, self.notes)
        note_unread("infons of documents and passages", self.around, self.notes)


def _add_mentions(
    record: Record,
    annotations: list[Annotation],
    meaning_of: Callable[[Infons], _Meaning],
    unread: set[str],
    notes: Notes,
) -> dict[int, Mention]:
    """Returns those annotations that are mentions, by position."""
    mentions, document = {}, record.id or ""
    for at, annotation in enumerate(annotations):
        infons, spans = annotation.infons.values, annotation.spans
        label, id_infon, attributes = meaning_of(annotation.infons)
        ids = noted_identifiers(infons[id_infon], notes) if id_infon and id_infon in infons else ()
        if not spans:
            kind = "taken as identifiers of the whole document" if ids else "skipped"
            notes.count(f"annotations with no location, {kind}", document)
            record.ids += ids
            unread.update(key for key, value in infons.items() if value and key != id_infon)
        elif infons.get("compositerole") == "IndividualMention":
            # BC5CDR lists the parts of a composite mention beside it; its PubTator files have the whole alone.
            notes.count("parts of composite mentions (IndividualMention), skipped in favour of the whole", document)
        else:
            if not label:
                notes.count(f"annotations with no label, given the label {UNLABELED}", document)
            (begin, end), score = spans[0], score_in(infons, notes) if "score" in infons else None
            fields = (begin, end, label or UNLABELED, ids, score, (), "")
            mention = Mention(*fields, attributes) if attributes else new_mention(fields)
            mentions[at] = mention.with_spans(spans) if len(spans) > 1 else mention
            record.stated.append((annotation.text or None, annotation.line))
    record.mentions = list(mentions.values())
    return mentions


def _fits(head: str) -> bool:
    return (root_tag(head) or "").lower() == "collection" or json_format(head) == "bioc"


def _usual_id_infon(infons: dict[str, str]) -> str:
    for key in ID_INFONS:
        if infons.get(key):
            return key
    return ""


def _set_text(record: Record, parts: Parts, spare: int, notes: Notes, predictions: bool) -> None:
    record.units = (Unit.CODE_POINTS, Unit.BYTES)
    if not parts.pieces:
        return
    pieces = sorted(parts.pieces)
    layout = lay_out(pieces, spare)
    by_bytes = None
    if not layout.text.isascii():
        with suppress(CorpusError):
            by_bytes = lay_out(pieces, spare, lambda text: len(utf8(text)))
    if by_bytes and by_bytes.text != layout.text:
        lead = record.agreeing(utf8(by_bytes.text)) - record.agreeing(layout.text)
        if not lead and not by_bytes.glued and predictions:
            # No mention tells where the passages lie, and the gold's text does.
            notes.count("documents whose passage offsets could count bytes; the gold's text is used", parts.id or "")
            return
        if lead > 0 or (not lead and not by_bytes.glued):
            notes.count("documents whose passage offsets count UTF-8 bytes, converted", parts.id or "")
            layout = by_bytes
            if lead:
                record.units = (Unit.BYTES,)
    record.text, record.passages = layout.text, layout.begins
