"""The header of a table of spans: which column holds what."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from spanbench.framework.errors import CorpusError, suggest
from spanbench.framework.input.tags import OUTSIDE

# For each part, the names that its column may have. The first that is there is taken.
NAMES = {
    "id": (
        *("pmid", "doc_id", "document_id", "doc", "document", "id", "docid", "note_id", "text_id"),
        *("filename", "file_name", "file", "sentence_id", "sent_id"),
    ),
    "begin": ("start_char", "char_start", "start", "begin", "start_offset", "span_start"),
    "end": ("end_char", "char_end", "end", "end_offset", "span_end"),
    "label": ("label", "type", "entity_type", "entity_group"),
    "span_text": ("text", "mention", "span_text", "mention_text", "entity_text", "word"),
    "text": ("document_text", "doc_text", "full_text"),
    "ids": ("identifier", "identifiers", "ids", "concept_id", "gene_id", "kb_id"),
    "score": ("score", "confidence", "probability", "prob", "conf"),
}
NONE = "none"
LINES_TO_THE_HEADER = 10
_PROBED_ROWS = 30
# Where one of these varies, the rows are not one party's mentions.
SELECTING = ("annotator", "system", "model", "answer", "accepted", "rejected", "is_correct", "correct", "keep")
# The numbers of the rows, as pandas writes and reads them.
ROW_NUMBERS = re.compile(r"|unnamed:_\d+|__index_level_\d+__")


@dataclass(frozen=True)
class Header:
    names: list[str]
    places: dict[str, int]

    @property
    def others(self) -> dict[str, int]:
        """The columns that hold no known part."""
        free = (pair for pair in enumerate(self.names) if pair[0] not in self.places.values())
        return {name: at for at, name in free if not ROW_NUMBERS.fullmatch(name)}

    @property
    def starts_as_pubtator(self) -> bool:
        return [self.places.get(part) for part in ("id", "begin", "end", "span_text", "label")] == [0, 1, 2, 3, 4]

    @property
    def has_identifiers_sixth(self) -> bool:
        """After PubTator's first five columns come its identifiers, whatever they are called."""
        is_free = 5 not in self.places.values() and {*self.names[5:6]}.isdisjoint(SELECTING)
        return self.starts_as_pubtator and (self.places.get("ids") == 5 or (is_free and "ids" not in self.places))


class TextHeader(NamedTuple):
    header: Header
    delimiter: str
    line: int


def plain_name(cell: Any) -> str:
    return "_".join(str("" if cell is None else cell).strip('" \t').lower().replace("-", " ").split())


def header_of(cells: Iterable[Any], declared: Mapping[str, str] | None = None) -> Header | None:
    """None unless these cells name a begin and an end. `declared` gives the user's own name for some parts."""
    names = [plain_name(cell) for cell in cells]
    own = {part: plain_name(name) for part, name in (declared or {}).items()}
    places = {part: names.index(name) for part, name in own.items() if name in names}
    for part in [part for part in NAMES if part not in own]:
        if found := [name for name in NAMES[part] if name in names and name not in own.values()]:
            places[part] = names.index(found[0])
    if "begin" not in places or "end" not in places:
        return None
    for part in own.keys() - places.keys():
        if own[part] != NONE:
            raise CorpusError(f"has no column '{own[part]}'", hint=suggest(own[part], filter(None, names)))
    return Header(names, places)


def possible_headers(head: str) -> Iterator[tuple[list[str], str, int]]:
    """The cells of each top line under each delimiter. The header alone tells which, since a text may hold any."""
    filled = [(number, line) for number, line in enumerate(head.split("\n", 200)[:200], 1) if line.strip(',;\t" ')]
    for (number, line), delimiter in product(filled[:LINES_TO_THE_HEADER], "\t;,|"):
        with suppress(csv.Error):
            yield next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)), delimiter, number


def header_in(head: str, declared: Mapping[str, str] | None = None) -> TextHeader | None:
    for cells, delimiter, number in () if head.lstrip().startswith(("{", "[", "<")) else possible_headers(head):
        if header := header_of([cells[0].removeprefix("#"), *cells[1:]], declared):
            return TextHeader(header, delimiter, number)
    return None


def holds_spans(head: str) -> bool:
    """A CoNLL file may have a header and offsets too, but its rows are tokens with tags."""
    if (found := header_in(head)) is None:
        return False
    names, at = found.header.names, found.header.places.get("label")
    if "token" in names or ("word" in names and "entity_group" not in names):
        return False
    if _is_pubtators(found, head):
        return False
    labels = []
    for line in head.split("\n")[found.line : found.line + _PROBED_ROWS] if at is not None else ():
        with suppress(csv.Error, IndexError):
            labels.append(next(csv.reader([line], delimiter=found.delimiter))[at or 0].strip())
    tags = sum(label in OUTSIDE or label[:2] in ("B-", "I-") for label in filter(None, labels))
    return "tag" not in names if at is None else 2 * tags <= len(labels)


def _is_pubtators(found: TextHeader, head: str) -> bool:
    """PubTator's lines go by position, whatever a header calls their parts, and may be relations."""
    header, places = found.header, found.header.places
    if (places["begin"], places["end"], places.get("label", 4)) != (1, 2, 4) or len(header.names) < 5:
        return False
    if not places.keys() >= {"id", "label"}:
        return places.get("span_text", 3) == 3 and "text" not in places
    rows = "\n".join(head.split("\n")[found.line :])
    is_other_line = re.search(r"(?m)^\w+\t[^\W\d]\w*\t\S" if found.delimiter == "\t" else r"(?m)^\w+\t\d+\t", rows)
    return bool(is_other_line) and header.has_identifiers_sixth and not any(header.names[6:])
