"""What a file says about a document, beside its text and mentions."""

import json
from collections.abc import Mapping
from typing import Any

from spanbench.framework.model import GOLD_METADATA, UNRELATED_SENTENCES, Document

# Any key of a record may spell out the answer, as `"target": "Ada = PER"` does, so engines see none of them.
_PREFIX = f"{GOLD_METADATA}meta."
# What readers leave in the metadata for spanbench's own use.
_OWN_KEYS = ("sentences", UNRELATED_SENTENCES, "uima.gold_type")
_ENCODER = json.JSONEncoder(ensure_ascii=False)


class JsonText(str):
    """A value that was no string, as JSON. A writer of JSON can give it its type back."""

    __slots__ = ()


def as_metadata(entries: Mapping[str, Any]) -> dict[str, str]:
    """A record's entries in the form of `Document.metadata`."""
    return {
        _PREFIX + key: value
        if isinstance(value, str)
        else JsonText(value if type(value) is int else _ENCODER.encode(value))
        for key, value in entries.items()
        if value is not None
    }


def stated_metadata(document: Document) -> dict[str, str]:
    """The document's metadata under the keys that its source gave them."""
    return {str(key).removeprefix(_PREFIX): value for key, value in document.metadata.items() if key not in _OWN_KEYS}
