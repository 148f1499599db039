"""Stored predictions, paired with the gold's documents."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise

from spanbench.framework.components import Engine, Reader
from spanbench.framework.errors import ConfigError, CorpusError, excerpt
from spanbench.framework.input import other_text
from spanbench.framework.input.answers.stored import Answer, sentence_layer
from spanbench.framework.input.min_score import above
from spanbench.framework.input.reading import (
    DETAILS_DIFFER,
    REPEATED,
    DocumentIndex,
    Listing,
    offset_check,
    read_records,
)
from spanbench.framework.input.record import Record
from spanbench.framework.input.unnamed_documents import with_gold_ids
from spanbench.framework.labels import LabelRules
from spanbench.framework.model import ALTERNATIVES, Document, Layer, moved
from spanbench.framework.notes import Notes


@dataclass(frozen=True)
class Stored:
    """A layer that is read from a file instead of being made by an engine."""

    name: str
    reader: Reader
    labels: LabelRules = field(default_factory=LabelRules, kw_only=True)
    skip_unknown_documents: bool = field(default=False, kw_only=True)
    align: bool = field(default=False, kw_only=True)
    min_score: float | None = field(default=None, kw_only=True)


class StoredEngine(Engine):
    """An engine whose layer is read with the corpus, where it can be checked against the whole gold."""

    skip_unknown_documents: bool = False
    align: bool = False
    min_score: float | None = None

    def reader(self, corpus: str) -> Reader:
        raise NotImplementedError

    def check(self, inputs: Sequence[str]) -> None:
        if inputs:
            raise ConfigError("a stored layer reads no other layer", hint="Remove its `in`.")


class LayerMaker:
    """Makes the layers of one stored system from its records, each on the text of its gold document."""

    def __init__(self, stored: Stored, notes: Notes, *, has_offsets: bool = True) -> None:
        self._labels = stored.labels or None
        self._align, self._min_score = stored.align, stored.min_score
        self._notes, self._has_offsets = notes, has_offsets
        self.check = offset_check(stored.reader, notes)
        self.unanswered = Layer(answered=False, has_offsets=has_offsets)
        # Answers for the sentences of a gold that has no document breaks.
        self.sentence_answers: list[Answer] = []

    def layer(self, record: Record, document: Document) -> Layer:
        if isinstance(record, Answer):
            layer = self._answered(record, document)
        elif record.text == document.text or not other_text.has_other_text(record, document, self._notes):
            layer = self.check.layer(record, document.id, document.text if document.has_text else record.text)
        elif self._align:
            layer = other_text.aligned(
                record, self.check.layer(record, document.id, record.text), document, self._notes
            )
        else:
            raise other_text.refusal(record, document)
        for kind, example in layer.notes:
            self._notes.count(kind, example)
        if self._labels is not None:
            layer = self._labels.apply_to_layer(layer, self._notes)
        if record.ids or layer.ids or not self._has_offsets:
            layer = layer._replace(ids=tuple(record.ids), has_offsets=self._has_offsets)
        if (least := self._min_score) is not None:
            layer = above(above(layer, least, "document", self._notes), least, "relation", self._notes)
        return layer

    def _answered(self, answer: Answer, document: Document) -> Layer:
        if not document.has_text:
            message = f"the gold has no text for document {document.id}, on which to place this answer"
            raise CorpusError(message, path=answer.path, line=answer.line, hint="Give a gold that has its texts.")
        if self.sentence_answers:
            return sentence_layer(self.sentence_answers, document)
        return answer.layer(document.id, document.text)


class Predictions:
    """One stored layer, held whole. Use it in this order: `pair`, `layer` for each gold document, `finish`."""

    def __init__(self, stored: Stored, notes: Notes) -> None:
        self._stored = stored
        self._notes = notes
        self._records = list(read_records(stored.reader, notes, predictions=True))
        self._maker = LayerMaker(stored, notes, has_offsets=not any(record.ids_only for record in self._records))
        self._paired: dict[int, Record] = {}
        self._sparse = bool(self._records) and all(record.sparse for record in self._records)
        if self._records and not any(record.annotated for record in self._records):
            path = getattr(stored.reader, "path", None)
            hint = "Check the path and format. If these are a model's answers, name the format `answers`."
            raise CorpusError("holds plain text and no predictions", path=path, hint=hint)

    def ids(self) -> list[str]:
        return [record.id for record in self._records if record.id is not None]

    def without_rows(self, index: DocumentIndex) -> list[str]:
        """The documents that a gold table lacks, presumably as they have no span. Where ids seem spelt apart, none."""
        listed, own = {listing.id for listing in index.listings}, set(self.ids())
        if self._stored.skip_unknown_documents and own - listed:
            self._notes.add("a table has no row for a document without spans; skipping one hides its false positives")
        if self._stored.skip_unknown_documents or index.numbered or listed.isdisjoint(own):
            return []
        unpaired = set(map(_loosely, listed - own))
        return sorted(id for id in own - listed if _loosely(id) not in unpaired)

    def pair(self, index: DocumentIndex) -> None:
        records = self._records
        if index.numbered and index.size == 1 and len(records) > 1 and isinstance(records[0], Answer):
            self._maker.sentence_answers = [record for record in records if isinstance(record, Answer)]
            records = [replace(records[0], id=None)]
        elif index.numbered and index.size == 1 and len(records) == index.listings[0].lines > 1:
            records = self._joined(records)
        if len(records) == 1 and records[0].id is None and len(index.listings) > 1:
            records = self._split(records[0], index.listings)
        self._paired = pair_records(records, index, self._notes, skip_unknown=self._stored.skip_unknown_documents)
        # Each record is dropped once it is a layer.
        self._records = []

    def layer(self, position: int, document: Document) -> Layer:
        if (record := self._paired.pop(position, None)) is not None:
            return self._maker.layer(record, document)
        if self._sparse and self._stored.name != ALTERNATIVES:
            self._notes.count("gold documents with no line in this file, taken as having no predictions")
        return self._maker.unanswered._replace(answered=self._sparse)

    def finish(self) -> None:
        self._maker.check.finish()

    def _joined(self, records: list[Record]) -> list[Record]:
        """A record for each sentence of a gold that has no document breaks, as the one document that this is."""
        if any(not record.text or "\n" in record.text or record.relations or record.ids for record in records):
            return records
        texts = [record.text or "" for record in records]
        whole = Record(id=None, text="\n".join(texts), path=records[0].path)
        begins = accumulate((len(text) + 1 for text in texts), initial=0)
        for number, (record, begin) in enumerate(zip(records, begins, strict=False), 1):
            layer = self._maker.check.layer(record, record.id or str(number), record.text)
            whole.mentions += (moved(mention, begin) for mention in layer.mentions)
        self._notes.add(f"its {len(records)} records are paired in order with the sentences of the gold's one document")
        return [whole]

    def _split(self, record: Record, listings: list[Listing]) -> list[Record]:
        """Cut tagged tokens that lost their document breaks at the gold's, if the lengths add up.

        A text that is to be aligned has other lengths, and is cut if the numbers of sentences add up.
        """
        begins = list(accumulate((listing.length + 1 for listing in listings), initial=0))
        lines = (record.text or "").split("\n") if self._stored.align else []
        if len(lines) == sum(listing.lines for listing in listings):
            line_begins = list(accumulate((len(line) + 1 for line in lines), initial=0))
            begins = [line_begins[at] for at in accumulate((listing.lines for listing in listings), initial=0)]
        if record.text is None or record.stated or record.relations or len(record.text) + 1 != begins[-1]:
            return [record]
        parts = [
            replace(record, id=listing.id, text=record.text[begin : after - 1], mentions=[])
            for listing, (begin, after) in zip(listings, pairwise(begins), strict=True)
        ]
        for mention in record.mentions:
            index = bisect_right(begins, mention.begin) - 1
            if mention.end >= begins[index + 1]:
                return [record]
            shift = begins[index]
            parts[index].mentions.append(mention._replace(begin=mention.begin - shift, end=mention.end - shift))
        self._notes.add("the file has no document breaks, so the gold's are used")
        return parts


def pair_records(records: list[Record], index: DocumentIndex, notes: Notes, *, skip_unknown: bool) -> dict[int, Record]:
    """The predicted record for each gold document that has one, by its position."""
    gold: dict[str, list[Listing]] = defaultdict(list)
    for listing in index.listings:
        gold[listing.id].append(listing)
    predicted: dict[str, list[Record]] = defaultdict(list)
    for record in with_gold_ids(records, index, notes):
        predicted[record.id or ""].append(record)
    paired: dict[int, Record] = {}
    for id, copies in predicted.items():
        listings = gold.get(id, [])
        if len(copies) != len(listings):
            listings = [listing for listing in listings if not listing.repeat]
        if len(copies) > max(1, len(listings)):
            firsts: dict[int, Record] = {}
            for record in copies:
                first = firsts.setdefault(record.fingerprint(), record)
                notes.count(DETAILS_DIFFER, id, times=first.details() != record.details())
            distinct = list(firsts.values())
            notes.count(REPEATED, id, times=len(copies) - len(distinct))
            copies = distinct
        for listing, record in zip(listings, copies, strict=False):
            if not listing.repeat:
                paired[listing.position] = record
            elif record.fingerprint() != paired[listing.position].fingerprint():
                notes.count("differing predictions for a repeat of a gold document; the first are used", id)
            elif record.details() != paired[listing.position].details():
                notes.count(DETAILS_DIFFER, id)
        for record in copies[len(listings) :]:
            if listings or not skip_unknown:
                raise _unknown(id, record, bool(listings), index, shares_ids=not gold.keys().isdisjoint(predicted))
            notes.count("documents that the gold lacks, skipped", id)
            notes.count("mentions in those skipped documents", times=len(record.mentions))
    return paired


def _loosely(id: str) -> str:
    """Without what a spreadsheet or a script may have changed: zeros in front, letter case, .0 or an extension."""
    return re.sub(r"\.(0|[a-z]{3})$", "", id.lower()).lstrip("0")


def _unknown(id: str, record: Record, repeated: bool, index: DocumentIndex, *, shares_ids: bool) -> CorpusError:
    if repeated:
        hint = "Put all of a document's mentions in one record."
        message = f"document {excerpt(id)} has more records than in the gold"
        return CorpusError(message, path=record.path, line=record.line, hint=hint)
    if alike := next((listing.id for listing in index.listings if _loosely(listing.id) == _loosely(id)), None):
        hint = "Write the ids as the gold does. In Excel and pandas, a column of ids must be text, or 0110 becomes 110."
        message = f"document {excerpt(id)} is not in the gold, which has {excerpt(alike)}"
        return CorpusError(message, path=record.path, line=record.line, hint=hint)
    sample = ", ".join(excerpt(listing.id) for listing in index.listings[:3])
    # With no id in common, skipping would leave nothing to score.
    advice = "If the others are not meant to count, give --skip-unknown-documents."
    if index.numbered and index.size == 1 and (sentences := index.listings[0].lines) > 1:
        hint = (
            f"The gold has no document breaks, so it is one document of {sentences} lines. Give a record with its text "
            "for each of them, in order, or divide the gold as the predictions are (in CoNLL, with -DOCSTART- lines)."
        )
        return CorpusError(f"document {excerpt(id)} is not in the gold", path=record.path, line=record.line, hint=hint)
    return CorpusError(
        f"document {excerpt(id)} is not in the gold",
        path=record.path,
        line=record.line,
        hint=f"Documents pair by id; the gold has {index.size}, starting with {sample}. "
        + (advice if shares_ids else "None of them is here: write the ids as the gold does."),
    )
