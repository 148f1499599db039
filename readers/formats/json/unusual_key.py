"""Finds the mentions under a key that a script made up, such as `predictions` or `y_true`.

The choice is made once, before any shard is read. From then on the key counts as a usual one, so a rival is still met.
"""

import re
from contextlib import suppress
from itertools import islice

from spanbench.framework.errors import CorpusError
from spanbench.framework.input.files import File
from spanbench.readers.formats.json.keys import Keys
from spanbench.readers.formats.json.records import entries_of, holds_spans, holds_tags
from spanbench.readers.parsing.json_files import json_items, key_paths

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
    found: set[str] = set()
    # A fault is reported when the file is read.
    with suppress(CorpusError):
        for _, item in islice((item for file in files for item in json_items(file, encoding)), _PROBED_RECORDS):
            entries = entries_of(item)
            lists = {key: value for key, value in entries.items() if key in named and isinstance(value, list) and value}
            found |= {key for key in lists if holds_spans(lists[key]) or holds_tags(lists[key])}
    return found.pop() if len(found) == 1 else None
