"""A BioC document as its file states it, parsed from either XML or JSON."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from spanbench.framework.errors import CorpusError
from spanbench.framework.input.files import File
from spanbench.framework.model import Span
from spanbench.framework.notes import Notes
from spanbench.readers.parsing.json_files import folded, json_items, name, objects, string, whole_number
from spanbench.readers.parsing.passages import Piece
from spanbench.readers.parsing.xml_files import root_tag, stream_xml

SHARED_INFONS = 4096
_USUAL_TAGS = {"infon", "location", "text"}
_USUAL_KEYS = {"id", "infons", "locations", "text"}


@dataclass(eq=False, slots=True)
class Infons:
    """Those of an annotation. A corpus repeats them, so annotations share one object, and it is interpreted once."""

    # Under keys in lower case.
    values: dict[str, str]
    # As they are written.
    keys: Iterable[str]


@dataclass(slots=True)
class Annotation:
    infons: Infons
    spans: list[Span]
    text: str | None
    line: int | None
    id: str


class Link(NamedTuple):
    """A relation."""

    id: str
    infons: dict[str, str]
    # The role of each argument, and the id that it refers to.
    nodes: list[tuple[str, str]]
    # The positions of the annotations of the document, passage or sentence that holds it.
    scope: range


@dataclass
class Parts:
    id: str | None
    line: int | None
    pieces: list[Piece] = field(default_factory=list)
    annotations: list[Annotation] = field(default_factory=list)
    relations: list[Link] = field(default_factory=list)
    # The keys of the infons of the document, its passages and its sentences.
    infons: set[str] = field(default_factory=set)


def from_xml(file: File) -> Iterator[Parts]:
    if (root := root_tag(file.head()) or "collection").lower() not in ("collection", "document"):
        raise CorpusError(f"is XML, but not BioC: it starts with <{root}>", path=file.path, hint="Check the format.")
    for document in stream_xml(file, "{*}document", "{*}Document", "{*}DOCUMENT"):
        parts = Parts(None, document.sourceline)
        try:
            parts.id = (_content(_children(document)["id"]) or "").strip() or None
            _add_element(parts, document, placed=False)
        except CorpusError as error:
            raise in_document(error, parts, file) from None
        yield parts


def from_json(file: File, encoding: str) -> Iterator[Parts]:
    for line, item in json_items(file, encoding):
        try:
            keys = folded(item, "a BioC collection")
            if not keys.keys() & {"documents", "pubtator3", "passages"}:
                raise CorpusError("is JSON, but not BioC: it has no 'documents'", hint="Check the format.")
            documents = [keys] if "passages" in keys else objects(keys, "documents") + objects(keys, "pubtator3")
            ids = [name(document.get("id") if document.get("id") is not None else "") for document in documents]
        except CorpusError as error:
            raise error.at(file.path, line) from None
        for id, document in zip(ids, documents, strict=True):
            parts = Parts(id or None, line if document is keys else None)
            try:
                _add_object(parts, document, placed=False)
            except CorpusError as error:
                raise in_document(error, parts, file) from None
            yield parts


def score_in(infons: dict[str, str], notes: Notes) -> float | None:
    if not infons.get("score"):
        return None
    with suppress(ValueError):
        if math.isfinite(score := float(infons["score"])):
            return score
    notes.count("scores that are not numbers, skipped")
    return None


def in_document(error: CorpusError, parts: Parts, file: File) -> CorpusError:
    error.message = f"document {parts.id or 'without an id'}: {error.message}"
    return error.at(file.path, parts.line)


def _add_element(parts: Parts, element: Any, *, placed: bool) -> None:
    """Add a document, passage or sentence. It is `placed` if the passage around it gave its text already."""
    children = _children(element)
    text = _content(children["text"])
    if text and text.strip() and not placed:
        parts.pieces.append(Piece(whole_number(_content(children["offset"]), f"{_name(element.tag)}'s offset"), text))
        placed = True
    first = len(parts.annotations)
    parts.annotations += map(_annotation, children["annotation"])
    parts.infons.update(infon.get("key", "").strip().lower() for infon in children["infon"])
    for child in children["passage"] + children["sentence"]:
        _add_element(parts, child, placed=placed)
    for relation in children["relation"]:
        own = _children(relation)
        infons = {infon.get("key", "").strip().lower(): (infon.text or "").strip() for infon in own["infon"]}
        nodes = [(node.get("role", "").strip(), node.get("refid", "").strip()) for node in own["node"]]
        parts.relations.append(
            Link(relation.get("id", "").strip(), infons, nodes, range(first, len(parts.annotations)))
        )


def _annotation(element: Any) -> Annotation:
    infons, spans, texts = [], [], []
    for child in element:
        if (tag := child.tag) not in _USUAL_TAGS:
            tag = _name(tag)
        if tag == "infon":
            infons.append((child.get("key", ""), child.text))
        elif tag == "text":
            texts.append(child)
        elif tag == "location":
            offset, length = child.get("offset", ""), child.get("length", "")
            if offset.isdecimal() and length.isdecimal() and len(offset) + len(length) < 16:
                spans.append((begin := int(offset), begin + int(length)))
                continue
            try:
                spans.append(_span(dict(child.items())))
            except CorpusError as error:
                error.line = element.sourceline
                raise
    return Annotation(_xml_infons(*infons), spans, _content(texts), element.sourceline, element.get("id", "").strip())


@lru_cache(maxsize=SHARED_INFONS)
def _xml_infons(*pairs: tuple[str, str | None]) -> Infons:
    return Infons({key.strip().lower(): (text or "").strip() for key, text in pairs}, [key for key, _ in pairs])


def _add_object(parts: Parts, keys: dict[str, Any], *, placed: bool) -> None:
    text = string(keys, "text")
    if text and text.strip() and not placed and "passages" not in keys:
        parts.pieces.append(Piece(whole_number(keys.get("offset"), "passage's offset"), text))
        placed = True
    first = len(parts.annotations)
    parts.annotations += map(_json_annotation, _listed(keys, "annotations"))
    if isinstance(own := keys.get("infons"), dict):
        parts.infons.update(key.strip().lower() for key in own)
    for child in objects(keys, "passages") + objects(keys, "sentences"):
        _add_object(parts, child, placed=placed)
    for relation in objects(keys, "relations"):
        written = relation.get("infons")
        infons = (
            {key.strip().lower(): _infon(value) for key, value in written.items()} if isinstance(written, dict) else {}
        )
        listed = relation.get("nodes") if isinstance(relation.get("nodes"), list) else None
        nodes = [
            (_infon(node.get("role")), _infon(node.get("refid"))) for node in listed or () if isinstance(node, dict)
        ]
        parts.relations.append(Link(_infon(relation.get("id")), infons, nodes, range(first, len(parts.annotations))))


def _json_annotation(item: Any) -> Annotation:
    # Where the keys that are read are all there in lower case, no other spelling counts.
    keys = item if type(item) is dict and item.keys() >= _USUAL_KEYS else folded(item, "each of 'annotations'")
    written = keys.get("infons") or {}
    try:
        infons = _shared_json_infons(*written.items())
    except (AttributeError, TypeError):  # It is no object, or not all its values are strings.
        infons = Infons({key: _infon(value) for key, value in folded(written, "'infons'").items()}, written)
    spans = list(map(_span, _listed(keys, "locations")))
    return Annotation(infons, spans, string(keys, "text"), None, _infon(keys.get("id")))


@lru_cache(maxsize=SHARED_INFONS)
def _shared_json_infons(*pairs: tuple[str, str]) -> Infons:
    """Only for strings: 1 and true would pass for each other in the cache."""
    return Infons({key: str.strip(value) for key, value in folded(dict(pairs), "'infons'").items()}, dict(pairs))


def _listed(keys: dict[str, Any], key: str) -> list[Any]:
    """As `objects`, but not yet folded."""
    return value if type(value := keys.get(key)) is list else objects(keys, key)


def _infon(value: Any) -> str:
    """BioC allows strings only, but PubTator also writes numbers, lists and null."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bool):
        return str(value)
    values = value if isinstance(value, list) else [value]
    return ",".join(name(item) for item in values if isinstance(item, str | int | float))


def _span(location: Any) -> Span:
    if type(location) is dict:
        offset, length = location.get("offset"), location.get("length")
        # Larger numbers lie outside any text, and are rounded on the general way.
        if type(offset) is int and type(length) is int and 0 <= offset < 2**53 and 0 <= length < 2**53:
            return offset, offset + length
    keys = folded(location, "each of 'locations'")
    begin = whole_number(keys.get("offset"), "location's offset")
    return begin, begin + whole_number(keys.get("length"), "location's length")


@lru_cache(maxsize=256)
def _name(tag: object) -> str:
    return str(tag).rpartition("}")[2].lower()


def _children(element: Any) -> dict[str, list[Any]]:
    children: dict[str, list[Any]] = defaultdict(list)
    for child in element:
        children[_name(child.tag)].append(child)
    return children


def _content(elements: list[Any]) -> str | None:
    if len(elements) > 1:
        raise CorpusError(f"<{_name(elements[1].tag)}> is repeated", line=elements[1].sourceline, hint="Keep one.")
    if not elements:
        return None
    return "".join(elements[0].itertext()) if len(elements[0]) else elements[0].text or ""
