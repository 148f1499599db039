"""The features that a test suite declares for a sentence and for what fills its slots."""

import json
from typing import NamedTuple

from spanbench.framework.errors import CorpusError
from spanbench.framework.model import GOLD_METADATA, Document

_KEY = f"{GOLD_METADATA}features"


class Slot(NamedTuple):
    begin: int
    end: int
    features: dict[str, str]


class Declared(NamedTuple):
    frame: dict[str, str]
    slots: list[Slot]

    def as_metadata(self) -> dict[str, str]:
        return {_KEY: json.dumps(self)}


def declared_in(document: Document) -> Declared:
    if _KEY not in document.metadata:
        return Declared({}, [])
    try:
        frame, slots = json.loads(document.metadata[_KEY])
        return Declared(dict(frame), [Slot(int(begin), int(end), dict(features)) for begin, end, features in slots])
    except (ValueError, TypeError):
        hint = "Read the test suite from its YAML."
        raise CorpusError(f"document {document.id}: the metadata '{_KEY}' is damaged", hint=hint) from None
