"""The spans of one JSON object, as mentions."""

import re
from dataclasses import replace
from sys import float_info, intern
from typing import Any

from spanbench.framework.errors import CorpusError, excerpt
from spanbench.framework.identifiers import single_identifier
from spanbench.framework.input.answers.remarks import BY_REASON
from spanbench.framework.input.json_relations import add_relations, attributes_in
from spanbench.framework.input.record import Record
from spanbench.framework.input.tags import TagDecoder
from spanbench.framework.mentions import INVENTED, Quote, invented
from spanbench.framework.model import UNLABELED, Mention, Span, new_mention
from spanbench.framework.notes import Notes
from spanbench.readers.formats.json.keys import Keys, filled, how_to_give, how_to_map, note_unread, take
from spanbench.readers.formats.json.prodigy import is_rejected
from spanbench.readers.formats.json.tokens import join_tagged_spans
from spanbench.readers.parsing.json_files import folded, name, score, whole_number

# How tokenizers mark a piece that continues, starts or ends a word; and tokens such as [UNK] and <0xE2>.
_PIECE_MARK = re.compile(r"(?:^| )##(?=\S)|[▁Ġ]|</w>|@@(?: |$)")
_SPECIAL_TOKEN = re.compile(r"\[[A-Z]+\]|</?\w+>")
# What tools put beside a span, and which is surely neither its label nor an attribute.
_NO_LABEL = {"id", "index", "start", "end", "token_start", "token_end", "source", "pattern", "_input_hash"}
# Other names for the score. Under these it stays an attribute too, and only a number is taken.
_CONFIDENCES = ("confidence", "probability", "prob", "conf")
_PREDICTED_LABEL = re.compile(r"pred(icted)?_(label|type)|(label|type)_pred(icted)?|pred(icted|iction)?")
SPAN_HINT = 'A span is {"start": 0, "end": 3, "label": "PER"}, or [0, 3, "PER"].'


class SpanReader:
    """Reads the lists of spans of one corpus. Call `finish` after the last."""

    def __init__(
        self,
        keys: Keys,
        decoder: TagDecoder,
        notes: Notes,
        *,
        annotator: str | None,
        tags: bool | None,
        predictions: bool,
    ) -> None:
        self._keys = keys
        self._decoder = decoder
        self._notes = notes
        self._annotator = annotator
        self._tags = tags
        self._predictions = predictions
        self._has_usual_keys = replace(keys, id=Keys.id, spans=Keys.spans) == Keys()
        self.labels: set[str] = set()
        self.annotators: set[str] = set()

    def fill(self, record: Record, spans: list[Any], relations: list[Any]) -> None:
        are_tags = _is_unaggregated(spans[0]) if self._tags is None else self._tags
        positions: list[int | None] = []
        skipped: set[int] = set()
        if not are_tags and self._has_usual_keys and (plain := _plain_spans(spans)):
            record.mentions, record.stated = plain
        else:
            for at, span in enumerate(spans):
                entries = self._entries(span)
                if relations:
                    entries.pop("id", None)
                if not self._is_wanted(entries):
                    skipped.add(at)
                else:
                    position = take(entries, ["index"]) if are_tags else None
                    positions.append(None if position is None else whole_number(position, "index"))
                    self._add(record, entries)
        if relations and are_tags:
            record.broken_relations.append("its relations: they refer to single tokens, and not to mentions")
        elif relations:
            made = iter(record.mentions)
            mentions = [None if at in skipped else next(made) for at in range(len(spans))]
            add_relations(record, relations, spans, mentions, self._notes)
        if are_tags:
            self._notes.count("spans of single tokens, joined into mentions by their tags", times=len(positions))
            join_tagged_spans(record, positions, self._decoder)
        elif self._tags is None:
            labels = {mention.label for mention in record.mentions}
            self.labels |= labels
            if "O" in labels:
                self._drop_outside(record)

    def finish(self) -> None:
        inside = [label for label in self.labels if label.startswith("I-") and f"B{label[1:]}" in self.labels]
        if inside:
            self._notes.add(
                f"labels such as {min(inside)} look like the tags of tokens, but each span is scored as a mention; "
                f"to join them, give {how_to_give('tags=true', predictions=self._predictions)}"
            )

    def _entries(self, span: Any) -> dict[str, Any]:
        if isinstance(span, list) and len(span) in (2, 3):
            keys = (*self._keys.begin[:1], *(self._keys.length or self._keys.end)[:1], *self._keys.label[:1])
            return dict(zip(keys, span, strict=False))
        entries = folded(span, "a span") if isinstance(span, dict) else {}
        if not has_offsets(entries, self._keys) and not _has_any(entries, self._keys.unplaced):
            hint = f"{SPAN_HINT} For any other shape, {how_to_map(predictions=self._predictions)}"
            if (self._keys.begin, self._keys.end, self._keys.length) != (Keys.begin, Keys.end, ()):
                sought = [keys[0] for keys in (self._keys.begin, self._keys.length or self._keys.end) if keys]
                hint = f"Its offsets are sought at {' and '.join(sought)}. Check the mapping."
            raise CorpusError(f"cannot read the span {excerpt(str(span))}", hint=hint)
        return entries

    def _is_wanted(self, entries: dict[str, Any]) -> bool:
        if is_rejected(entries):
            self._notes.count("spans that were rejected or ignored in Prodigy, skipped")
            return False
        if (user := take(entries, ["user"])) is not None:
            self.annotators.add(name(user))
            if self._annotator not in (None, name(user)):
                self._notes.count("spans of other annotators, skipped")
                return False
        return True

    def _add(self, record: Record, entries: dict[str, Any]) -> None:
        keys = self._keys
        quote, is_placed = take(entries, keys.unplaced), has_offsets(entries, keys) if keys.unplaced else True
        begin, end = self._offsets(entries) if _has_edges(entries, keys) else (0, 0)
        label = take(entries, keys.label)
        label = "" if label is None else name(label)
        if not is_placed:
            self._notes.count(BY_REASON[INVENTED], excerpt(name(quote)))
            record.add(invented(Quote(name(quote), label or UNLABELED)))
            return
        ids, confidence = self._identifiers(take(entries, keys.ids)), score(take(entries, keys.score))
        if confidence is None and entries and self._has_usual_keys:
            numbers = (entries[key] for key in _CONFIDENCES if type(entries.get(key)) in (int, float))
            confidence = score(next((number for number in numbers if abs(number) <= float_info.max), None))
        mention = Mention(begin, end, label or UNLABELED, ids, confidence, reason=str(entries.pop("reason", "") or ""))
        if pairs := take(entries, keys.fragments):
            if not isinstance(pairs, list) or not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
                raise CorpusError(f"'fragments' must be pairs such as [[0, 4], [9, 12]], but is {excerpt(str(pairs))}")
            spans = ((whole_number(left), whole_number(right) + keys.end_included) for left, right in pairs)
            mention = mention.with_spans(spans)
        stated = take(entries, keys.span_text) or _word(entries.pop("word", None))
        given = entries.pop("attributes") if isinstance(entries.get("attributes"), dict) else {}
        if not label:
            self._check_unlabeled(entries)
        for key in filled(entries):
            if self._has_usual_keys and key not in (*_NO_LABEL, *given) and not isinstance(entries[key], list | dict):
                self._notes.count("keys of spans that are kept as attributes", key, examples=30)
                given = {**given, key: entries[key]}
                if self._predictions and _PREDICTED_LABEL.fullmatch(key) and entries[key] != label:
                    option = how_to_give(f"label_field={key}", predictions=True)
                    self._notes.count(
                        f"spans whose '{key}' is not the label that is scored; to score it, give {option}"
                    )
            else:
                note_unread([key], "spans", self._notes)
        if given:
            mention = mention._replace(attributes=attributes_in(given, self._notes))
        record.add(mention, text=stated if isinstance(stated, str) and stated else None)

    def _offsets(self, entries: dict[str, Any]) -> Span:
        begin = whole_number(take(entries, self._keys.begin))
        if self._keys.length:
            return begin, begin + whole_number(take(entries, self._keys.length), "length")
        return begin, whole_number(take(entries, self._keys.end)) + self._keys.end_included

    def _check_unlabeled(self, unread: dict[str, Any]) -> None:
        """With the labels overlooked on both sides, every wrong label would count as right."""
        others = [key for key in filled(unread) if key not in _NO_LABEL and not isinstance(unread[key], float | bool)]
        if others and self._keys.label:
            option = how_to_give("label_field=KEY", predictions=self._predictions)
            raise CorpusError(
                f"a span has no '{self._keys.label[0]}', but other keys that may be its label: {', '.join(others)}",
                hint=f"Name the key with {option}. If the spans have no labels, the key is `none`.",
            )
        self._notes.count(f"spans with no label, given the label {UNLABELED}")

    def _identifiers(self, value: Any) -> tuple[str, ...]:
        if isinstance(value, list):
            return tuple(name(item) for item in value if item is not None)
        return () if value is None else single_identifier(name(value), self._notes)

    def _drop_outside(self, record: Record) -> None:
        kept = [index for index, mention in enumerate(record.mentions) if mention.label != "O"]
        kind = "spans with the label O, taken as outside any mention (if O is a label, give --with tags=false)"
        self._notes.count(kind, times=len(record.mentions) - len(kept))
        record.mentions = [record.mentions[index] for index in kept]
        record.stated = [record.stated[index] for index in kept]


def has_offsets(entries: dict[str, Any], keys: Keys) -> bool:
    return _has_edges(entries, keys) or any(map(entries.get, keys.fragments))


def _has_edges(entries: dict[str, Any], keys: Keys) -> bool:
    return _has_any(entries, keys.begin) and _has_any(entries, keys.length or keys.end)


def _has_any(entries: dict[str, Any], keys: tuple[str, ...]) -> bool:
    for key in keys:  # noqa: SIM110  A generator would take three times as long, for every span.
        if entries.get(key) is not None:
            return True
    return False


def _is_unaggregated(span: Any) -> bool:
    """Whether this is what Hugging Face's pipeline gives for one token."""
    if not isinstance(span, dict) or "entity" not in span or "label" in span or "type" in span:
        return False
    return ("index" in span and "word" in span) or str(span["entity"]).startswith(("B-", "I-"))


def _plain_spans(spans: list[Any]) -> tuple[list[Mention], list[tuple[str | None, int | None]]] | None:
    """Mentions and stated texts, if each span is two whole numbers, a label, perhaps text and ids: nothing to note."""
    mentions: list[Mention] = []
    stated: list[tuple[str | None, int | None]] = []
    for span in spans:
        ids: tuple[str, ...] = ()
        if type(span) is dict and len(span) == 3 + ("text" in span) + ("ids" in span):
            begin = span["start"] if "start" in span else span.get("begin")
            end, label, text = span.get("end"), span.get("label"), span.get("text")
            if "ids" in span:
                if type(span["ids"]) is not list or None in span["ids"]:
                    return None
                ids = tuple(map(name, span["ids"]))
        elif type(span) is list and len(span) == 3:
            (begin, end, label), text = span, None
        else:
            return None
        # Larger numbers lie outside any text, and are rounded on the general way.
        if not (type(begin) is int and type(end) is int and 0 <= begin <= end < 2**53):
            return None
        if type(label) is not str or not (label := label.strip()):
            return None
        mentions.append(new_mention((begin, end, intern(label), ids, None, (), "")))
        stated.append((text, None) if text and type(text) is str else (None, None))
    return mentions, stated


def _word(word: Any) -> str | None:
    """The text in Hugging Face's `word`. Outside ASCII a tokenizer may show bytes, which say nothing of the offsets."""
    if not isinstance(word, str):
        return None
    text = _PIECE_MARK.sub("", word).strip()
    return text if text.isascii() and not _SPECIAL_TOKEN.search(text) else None
