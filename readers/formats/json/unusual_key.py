"""Finds the mentions under a key that a script made up, such as `predictions` or `y_true`.

The choice is made once, before any shard is read. From then on the key counts as a usual one, so a rival is still met.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from spanbench.framework.errors import CorpusError
from spanbench.framework.input.files import File
from spanbench.readers.formats.conll.columns import label_of
from spanbench.readers.formats.json.keys import Keys, take
from spanbench.readers.formats.json.records import entries_of, holds_spans, holds_tags
from spanbench.readers.parsing.json_files import folded, json_items, key_paths

_PROBED_RECORDS = 1000
_GOLD = re.compile("gold|true|truth|reference|expected|target|actual")
# Lists that look like mentions, and are something else.
_OTHER = re.compile("chunk|^(tokens|words|sents|sentences|relations)$")


def unusual_key(files: list[File], encoding: str, *, predictions: bool) -> str | None:
    """With no usual key, the only one that holds spans or tags, and is named like the gold just if the gold is read."""
    keys = key_paths(files[0].head(encoding)) if files else frozenset()
    named = {key for key in keys if bool(_GOLD.search(key)) != predictions and not _OTHER.search(key)}
    if not named or keys & {*Keys.spans, *Keys.tags, "document_ids"}:
        return None
    found = {
        key
        for key, items in _lists(files, encoding)
        if key.strip().lower() in named and items and (holds_spans(items) or holds_tags(items))
    }
    return found.pop().strip().lower() if len({key.strip().lower() for key in found}) == 1 else None


def labels_by_key(files: list[File], encoding: str) -> dict[str, set[str]]:
    """The labels under each key that holds spans or tags."""
    found: dict[str, set[str]] = {}
    filled: dict[str, bool] = {}
    for key, items in _lists(files, encoding):
        if _OTHER.fullmatch(key.lower()):
            continue
        filled[key] = filled.get(key, False) or bool(items)
        if not items:
            continue
        if holds_tags(items) or ("O" in items and all(isinstance(item, str) for item in items)):
            found.setdefault(key, set()).update(label_of(tag) for tag in set(items) - {"O"})
        elif holds_spans(items):
            found.setdefault(key, set()).update(map(_label, items))
    # A list that is always empty may be a system's or anything else, so it gets a label that no gold has.
    return {key: found.get(key, {""}) for key in filled if key in found or not filled[key]}


def _label(span: Any) -> str:
    if isinstance(span, dict):
        return str(take(folded(span, "a span"), Keys.label))
    return str(span[2]) if isinstance(span, list) and len(span) > 2 else ""


def _lists(files: list[File], encoding: str) -> Iterator[tuple[str, list[Any]]]:
    """The lists in the first records, each with its key as written."""
    # A fault is reported when the file is read.
    with suppress(CorpusError):
        for _, item in islice((item for file in files for item in json_items(file, encoding)), _PROBED_RECORDS):
            entries = item if isinstance(item, dict) else entries_of(item)
            yield from ((key, value) for key, value in entries.items() if isinstance(value, list))
