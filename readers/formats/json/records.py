"""One JSON object as a record: which key holds its mentions, and what becomes of the others."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from spanbench.framework.errors import CorpusError, excerpt, suggest
from spanbench.framework.input.json_relations import add_relations
from spanbench.framework.input.record import Record
from spanbench.framework.input.tags import TagDecoder
from spanbench.framework.input.units import UNITS_BY_NAME
from spanbench.framework.notes import Notes
from spanbench.readers.formats.json.keys import (
    TEXT_LIKE_KEYS,
    Keys,
    filled,
    how_to_give,
    how_to_map,
    metadata_from,
    note_unread,
    take,
)
from spanbench.readers.formats.json.spans import SPAN_HINT, SpanReader, has_offsets
from spanbench.readers.formats.json.tokens import (
    StatedTokens,
    TokenOffsetSigns,
    add_tagged_tokens,
    convert_token_offsets,
    is_tag_list,
    place_tokens,
    token_count,
)
from spanbench.readers.parsing.json_files import folded, name, string

_DOCUMENT_HINT = 'Write one object for each document, such as {"id": "d1", "text": "...", "spans": []}.'
_SEGMENTS = ("tokens", "sents")
# By its name, such a key does not hold a system's mentions.
_NOT_PREDICTED = re.compile("gold|true|truth|reference|expected|chunk")


def entries_of(item: Any) -> dict[str, Any]:
    if isinstance(item, list) and len(item) == 2 and isinstance(item[0], str) and isinstance(item[1], dict):
        item = {"text": item[0], **item[1]}  # spaCy's training pairs.
    if not isinstance(item, dict):
        raise CorpusError(f"expected a JSON object, found {excerpt(str(item))}", hint=_DOCUMENT_HINT)
    entries = folded(item, "a document")
    if isinstance(entries.get("spans"), dict):  # spaCy's named span groups.
        groups = entries.pop("spans")
        entries |= {f"spans.{group.lower()}": spans for group, spans in groups.items()} or {"spans": []}
    return entries


class RecordReader:
    """Makes the records of one corpus. The objects of a file must all keep their spans under the same key."""

    def __init__(
        self,
        keys: Keys,
        spans: SpanReader,
        decoder: TagDecoder,
        notes: Notes,
        *,
        field: str | None,
        offsets: tuple[str, ...],
        needs_id: bool,
        class_names: tuple[str, ...],
        predictions: bool,
        mapped_span: Callable[[Any], Any] | None = None,
    ) -> None:
        self._keys = keys
        self._spans = spans
        self._decoder = decoder
        self._notes = notes
        self._field = field and field.lower()
        self._tag_keys = (self._field,) if self._field else keys.tags
        self._offsets = offsets
        self._units = tuple(UNITS_BY_NAME[unit] for unit in offsets if unit != "tokens")
        self._needs_id = needs_id
        self._class_names = class_names
        self._mapped_span = mapped_span
        self._predictions = predictions
        self._token_signs = TokenOffsetSigns()
        self._counts_tokens = False
        # Keys under which mentions may have been overlooked, each with whether it surely holds spans.
        self._other_keys: dict[str, bool] = {}
        # Set it to None before each file.
        self.used_key: str | None = None

    def record(self, entries: dict[str, Any]) -> Record:
        """A record that is not `annotated` comes from an object with no key for spans."""
        text_key = self._keys.text[0] if self._keys.text else ""
        if text_key not in entries:
            text_key = next((key for key in self._keys.text if isinstance(entries.get(key), str)), text_key)
        record = Record(id=self._id(entries), text=string(entries, text_key))
        entries.pop(text_key, None)
        if record.text is None and self._keys.text not in (Keys.text, ()):
            raise CorpusError(f"has no text at '{text_key}'", hint=suggest(text_key, entries))
        if isinstance(entries.get("document_ids"), list):
            record.ids = [name(identifier) for identifier in entries.pop("document_ids")]
        relations = entries.pop("relations") if isinstance(entries.get("relations"), list) else []
        tag_keys = [key for key in self._tag_keys if key in entries and is_tag_list(entries[key])]
        if tag_keys and (tokens := self._tokens(entries, or_words=record.text is None)) is not None:
            add_tagged_tokens(record, tokens, self._named(entries.pop(self._only(tag_keys))), self._decoder)
            if relations:
                add_relations(record, relations, [], [], self._notes)
        elif "tokens" in self._offsets:
            self._add_token_spans(record, entries, relations)
        else:
            self._add_spans(record, entries, relations)
        if self._predictions:
            record.tokens = None  # Only the gold's are counted, and all predictions are held at once.
        elif entries and record.text is not None and record.tokens is None:
            tokens = take(entries, [key for key in self._keys.tokens if StatedTokens.fit(entries.get(key))])
            record.tokens = tokens and StatedTokens(tokens)
        if entries:
            self._keep_the_rest(record, entries)
        return record

    def check_plain_text(self, *, has_text: bool) -> None:
        """For a corpus in which no object had a key for spans."""
        others = self._other_keys
        if self._field:
            raise CorpusError(f"has no key '{self._field}'", hint=suggest(self._field, others))
        if not others and has_text:
            return
        hint = f"{_DOCUMENT_HINT} Or {how_to_map(predictions=self._predictions)}"
        if self._counts_tokens:
            hint = f"Spans beside tokens, with no text, may count tokens. {self._token_hint()}"
        elif others:
            key = next(iter(others)) if list(others.values()) == [True] else "KEY"
            hint = (
                f"There are lists under: {', '.join(others)}. If one holds the mentions, with offsets that count "
                f"characters or as a tag for each token, give {self._option(f'field={key}')}. "
                f"For any other shape, {how_to_map(predictions=self._predictions)}"
            )
        raise CorpusError("has no spans under 'spans', 'entities' or the like", hint=hint)

    def merge(self, later: "RecordReader", *, same_file: bool) -> None:
        """Continue with what was met in the next shard."""
        self._token_signs.merge(later._token_signs)
        if same_file and later.used_key:
            self._only([later.used_key])

    def finish(self) -> None:
        if self._token_signs.found:
            hint = f"{self._token_hint()} Only if they count characters, give {self._option('offsets=characters')}."
            raise CorpusError("its spans seem to count tokens: as characters, most of them cut words", hint=hint)

    def _option(self, setting: str) -> str:
        return how_to_give(setting, predictions=self._predictions)

    def _token_hint(self) -> str:
        option = self._option("offsets=tokens")
        return f"If they do, give {option}, and mapping.end_included=true if the end is included."

    def _named(self, tags: list[Any]) -> list[Any]:
        if int not in set(map(type, tags)):
            return tags
        names = self._class_names
        for number in (tag for tag in tags if type(tag) is int and not 0 <= tag < len(names)):
            if number < 0:
                hint = "It marks a hidden label or a piece of a word. Give each word its real tag."
            elif names:
                hint = f"`class_names` has {len(names)} names, for the numbers from 0."
            else:
                hint = (
                    f"Give the names in order, with {self._option('class_names=[O,B-PER,I-PER]')}; in Python, "
                    "options={'class_names': names}. A Dataset's `to_parquet` keeps them, and its `to_json` does not."
                )
            raise CorpusError(f"the tag {number} is a class number with no name", hint=hint)
        return [names[tag] if type(tag) is int else tag for tag in tags]

    def _tokens(self, entries: dict[str, Any], *, or_words: bool = False) -> list[Any] | None:
        keys = (*self._keys.tokens, *["words"] * or_words)
        return next((entries.pop(key) for key in keys if isinstance(entries.get(key), list)), None)

    def _add_token_spans(self, record: Record, entries: dict[str, Any], relations: list[Any]) -> None:
        if (tokens := self._tokens(entries)) is None:
            hint = f"Say where they are, with {self._option('mapping.tokens=PATH')}."
            raise CorpusError("has no list of tokens for its offsets to count", hint=hint)
        # Padding would become part of a mention.
        places = place_tokens(record, [token.strip() or token if isinstance(token, str) else token for token in tokens])
        self._add_spans(record, entries, relations)
        convert_token_offsets(record, places)

    def _id(self, entries: dict[str, Any]) -> str | None:
        id = take(entries, self._keys.id)
        if id is None and self._needs_id:
            raise CorpusError(
                f"has no '{self._keys.id[0]}' to name the document", hint=suggest(self._keys.id[0], entries)
            )
        return None if id is None else name(id)

    def _only(self, keys: list[str]) -> str:
        """The one key that holds spans or tags."""
        if keys == [self.used_key]:
            return keys[0]
        used = list(dict.fromkeys(filter(None, [self.used_key, *keys])))
        if len(used) > 1:
            raise self._two_keys(used[0], used[1])
        self.used_key = used[0]
        return used[0]

    def _two_keys(self, one: str, other: str) -> CorpusError:
        # One of them may be a copy of the other side, so neither is proposed.
        wanted = "the system's predictions" if self._predictions else "the gold"
        hint = f"Name the one that holds {wanted}, with {self._option('field=KEY')}."
        return CorpusError(f"has spans under both '{one}' and '{other}'", hint=hint)

    def _add_spans(self, record: Record, entries: dict[str, Any], relations: list[Any]) -> None:
        if self._field:
            present = [key for key in entries if key == self._field]
        else:
            # A string under `label` is the class of the whole document.
            usual = [key for key in entries if key in self._keys.spans or key.startswith("spans.")]
            present = [key for key in usual if not key.startswith("label") or not _is_class(entries[key])]
        record.annotated = bool(present or record.ids)
        if not present and has_offsets(entries, self._keys):
            hint = f"{_DOCUMENT_HINT} A row for each span is read from CSV, Parquet or a data frame."
            raise CorpusError("has a span where a document is expected", hint=hint)
        if not (used := [key for key in present if entries[key]]):
            if relations:
                add_relations(record, relations, [], [], self._notes)
                # Beside relations, spans under a key that is not known must still be pointed out.
                record.annotated |= bool(record.relations) and not any(isinstance(v, list) for v in entries.values())
            return
        spans = entries.pop(key := self._only(used))
        if not isinstance(spans, list):
            raise CorpusError(f"'{key}' must be a list of spans, but is {excerpt(str(spans))}", hint=SPAN_HINT)
        if holds_tags(spans):
            hint = f"Give each record its `tokens`, or name their key with {self._option('mapping.tokens=KEY')}."
            raise CorpusError(f"has tags under '{key}', and no tokens for them", hint=hint)
        tokens = token_count(entries) if not self._offsets else None
        if record.text is None and tokens is not None:
            raise CorpusError("has tokens and no text, so its spans may count tokens", hint=self._token_hint())
        self._spans.fill(record, spans, relations)
        if self._offsets:
            record.units = self._units or record.units
        elif record.text is not None and (tokens is not None or key not in Keys.spans):
            self._token_signs.add(record, record.text, tokens or len(re.findall(r"\w+|[^\w\s]", record.text)))

    def _keep_the_rest(self, record: Record, entries: dict[str, Any]) -> None:
        lists = [key for key in filled(entries) if isinstance(entries[key], list) and key not in _SEGMENTS]
        rivals = [key for key in lists if self._holds_spans(entries[key]) or holds_tags(entries[key])]
        rivals += [key for key in lists if key not in rivals and _holds_predicted_classes(key, entries[key])]
        if not record.annotated:
            self._other_keys |= {key: key in rivals for key in (entries if self._field else lists)}
            if record.text is None and token_count(entries) is not None:
                self._counts_tokens |= any(self._holds_spans(entries[key]) for key in rivals)
        if self._predictions and not self._field and (record.annotated or self.used_key):
            # A script that adds its output to the gold's records would be scored on the gold.
            read = self.used_key or next((key for key in entries if key in self._keys.spans), "document_ids")
            for key in rivals:
                if not _NOT_PREDICTED.search(key):
                    raise self._two_keys(read, key)
        for key in TEXT_LIKE_KEYS if record.text is None and not self._predictions else ():
            if isinstance(entries.get(key), str):
                self._notes.add(
                    f"it has no key `text`, so errors are shown without their words; if `{key}` holds the text, "
                    f"rename it or give --with mapping.text={key}"
                )
        unread = [key for key in filled(entries) if key in rivals or key in _SEGMENTS]
        note_unread(unread, "documents", self._notes)
        record.metadata = metadata_from({key: entries[key] for key in entries if key not in unread}, self._notes)

    def _holds_spans(self, items: list[Any]) -> bool:
        if isinstance(items[0], dict) and self._mapped_span and self._keys.begin != Keys.begin:
            with suppress(CorpusError):
                if has_offsets(self._mapped_span(items[0]), self._keys):
                    return True
        return holds_spans(items)


def holds_spans(items: list[Any]) -> bool:
    if isinstance(first := items[0], dict):
        entries = folded(first, "a span")
        return has_offsets(entries, Keys()) and any(key in entries for key in Keys.label)
    return isinstance(first, list) and [type(part) for part in first[:3]] == [int, int, str]


def holds_tags(items: list[Any]) -> bool:
    return all(isinstance(item, str) and (item == "O" or re.match("[BIESLU]-", item)) for item in items)


def _holds_predicted_classes(key: str, items: list[Any]) -> bool:
    """Other lists of numbers, such as `input_ids` and `pos_tags`, are told from these only by their key."""
    return re.search("pred|output|hyp|system|guess", key) is not None and all(type(item) is int for item in items)


def _is_class(value: Any) -> bool:
    return isinstance(value, str | int | float) and value != "" and not str(value).startswith("[")
