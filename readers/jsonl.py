"""JSON Lines: one document a line."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spanbench.framework.components import FileReader
from spanbench.framework.errors import CorpusError, SpanbenchError
from spanbench.framework.files import Probe
from spanbench.framework.notes import Notes
from spanbench.framework.record import Record
from spanbench.framework.tags import TagDecoder
from spanbench.readers.corpus_files import corpus_files, fitting_suffixes
from spanbench.readers.json_spans import record_of

_SUFFIXES = {".jsonl", ".ndjson"}
_OWN_KEYS = {"text", "tokens", "spans", "entities", "label", "labels"}


@dataclass(frozen=True, kw_only=True)
class Jsonl(FileReader):
    """JSON Lines with `id`, `text` and `spans`, and the like from doccano, spaCy and Prodigy.

    `field` names the key that holds the spans, where there are several.
    """

    field: str | None = None

    @classmethod
    def recognizes(cls, probe: Probe) -> bool:
        return bool(probe.suffixes & _SUFFIXES or fitting_suffixes(probe, _fits))

    def read(self, notes: Notes) -> Iterator[Record]:
        decoder = TagDecoder()
        for file in corpus_files(self.path, self.encoding, lambda head: head.lstrip()[:1] in ("{", "["), notes):
            for number, line in file.lines(self.encoding):
                if not line.strip():
                    continue
                try:
                    record = record_of(parse_json(line), self.field, decoder, notes)
                except SpanbenchError as error:
                    error.line = None
                    raise error.at(file.path, number) from None
                record.path, record.line = file.path, number
                yield record
        decoder.finish(notes)


def parse_json(source: str, path: Path | None = None) -> Any:
    """JSON in which no key is repeated: `json` alone would keep the last and drop the others in silence."""
    try:
        return json.loads(source, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise CorpusError(
            f"is not valid JSON: {error.msg}, at column {error.colno}",
            path=path,
            line=error.lineno,
            hint="Check that the file is whole." if path else "JSON Lines has one whole object on each line.",
        ) from None
    except (ValueError, RecursionError) as error:
        raise CorpusError(f"is not usable JSON: {error}", path=path) from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries = dict(pairs)
    if len(entries) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f"the key {next(key for key in entries if keys.count(key) > 1)!r} is repeated")
    return entries


def _fits(head: str) -> bool:
    try:
        first = json.loads(head.lstrip().partition("\n")[0])
    except (ValueError, RecursionError):
        return False
    if isinstance(first, list):
        return len(first) == 2 and isinstance(first[0], str)
    return isinstance(first, dict) and bool(_OWN_KEYS.intersection(key.lower() for key in first))
