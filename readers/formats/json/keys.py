"""Where JSON keeps each part of a document, and what becomes of the other keys.

A key is taken out of its object when it is read. Whatever is left is thus known, and is kept or named.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from spanbench.framework.input.metadata import as_metadata
from spanbench.framework.notes import Notes

_NAMED_KEYS = 30
# These often hold the text, but also a number or a name, so they are only pointed out.
TEXT_LIKE_KEYS = ("sentence", "sent", "content", "body", "passage", "abstract", "tweet", "utterance")


@dataclass(frozen=True, kw_only=True)
class Keys:
    """For each part, the keys that may hold it. The first that has a value is read."""

    id: tuple[str, ...] = ("id", "doc_id", "document_id", "pmid")
    # Some versions of doccano call it `data`.
    text: tuple[str, ...] = ("text", "data")
    tokens: tuple[str, ...] = ("tokens",)
    spans: tuple[str, ...] = ("spans", "entities", "ents", "mentions", "label", "labels", "annotations")
    tags: tuple[str, ...] = ("ner_tags", "tags", "ner", "labels")
    # Where a span has both, `start` counts tokens.
    begin: tuple[str, ...] = ("start_char", "start_offset", "start", "begin")
    end: tuple[str, ...] = ("end_char", "end_offset", "end")
    length: tuple[str, ...] = ()
    fragments: tuple[str, ...] = ("fragments",)
    label: tuple[str, ...] = ("label", "type", "entity_group", "entity_type", "entity", "tag")
    ids: tuple[str, ...] = ("ids", "kb_id", "identifier")
    score: tuple[str, ...] = ("score",)
    span_text: tuple[str, ...] = ("text",)
    unplaced: tuple[str, ...] = ()
    end_included: bool = False


def take(entries: dict[str, Any], keys: Iterable[str]) -> Any:
    """Remove and return the first of these entries that has a value."""
    for key in keys:
        if entries.get(key) is not None:
            return entries.pop(key)
    return None


def filled(entries: Mapping[str, Any]) -> list[str]:
    """The keys under which there is something to lose."""
    return [key for key, value in entries.items() if value not in (None, "", [], {})]


def note_unread(keys: Iterable[str], owner: str, notes: Notes) -> None:
    for key in keys:
        notes.count(f"values under keys of {owner}, not read", key, examples=_NAMED_KEYS)


def metadata_from(entries: dict[str, Any], notes: Notes) -> dict[str, str]:
    """The entries that a record has left, and those under its `meta` or `metadata`."""
    nested = {key: entries.pop(key) for key in ("meta", "metadata") if isinstance(entries.get(key), dict)}
    kept = {key: entries[key] for key in filled(entries)}
    for key in kept:
        notes.count("keys of documents that are kept as metadata and not scored", key, examples=_NAMED_KEYS)
    for outer, inner in nested.items():
        for key, value in inner.items():
            kept[f"{outer}.{key}" if key in kept else key] = value
    return as_metadata(kept)


def how_to_give(setting: str, *, predictions: bool) -> str:
    """The option for one side alone: `--with` would also choose for the other, unasked."""
    return f"--pred-with {setting}" if predictions else f"--gold-with {setting} (--with where no predictions are read)"


def how_to_map(*, predictions: bool) -> str:
    option = how_to_give("mapping=FILE", predictions=predictions)
    return f"say where its parts are, with {option}; see docs/exports.md."
