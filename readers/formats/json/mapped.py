"""Applies a mapping: each document comes out flat, to be read like any other line of JSON Lines."""

from collections.abc import Iterator
from typing import Any

from spanbench.framework.errors import CorpusError, excerpt
from spanbench.framework.input.files import File
from spanbench.framework.notes import Notes
from spanbench.readers.formats.json.keys import filled, note_unread
from spanbench.readers.formats.json.mapping import DOCUMENT_PARTS, SPAN_PARTS, JsonMapping
from spanbench.readers.formats.json.paths import Paths
from spanbench.readers.parsing.json_files import json_items, whole_number
from spanbench.readers.parsing.passages import GapBudget, Piece

_SINGLE = ("label", "score")


class MappedJson:
    def __init__(self, mapping: JsonMapping, notes: Notes, *, field: str | None) -> None:
        self._mapping = mapping
        self._notes = notes
        self._paths = Paths()
        self._gaps = GapBudget()
        self._of_document = mapping.paths(DOCUMENT_PARTS)
        self._of_span = mapping.paths(SPAN_PARTS)
        self._keys = mapping.key_of(DOCUMENT_PARTS) | mapping.key_of(SPAN_PARTS)
        self._found: set[str] = set()
        self._span_keys = (field.lower(),) if field and not mapping.spans else mapping.keys().spans

    def items(self, file: File, encoding: str) -> Iterator[tuple[int, Any]]:
        # A path that begins with the array itself needs it whole.
        whole = (self._mapping.documents or self._mapping.spans or "").startswith(("@", "["))
        for line, value in json_items(file, encoding, whole=whole):
            self._paths.allow_steps_for(value)
            try:
                for document in self._documents(value, file):
                    self._paths.start(file.stem)
                    yield line, self._document(document)
            except CorpusError as error:
                raise error.at(file.path, line) from None

    def span(self, span: Any) -> Any:
        """The span, with what each path finds under that path."""
        if not self._of_span or not isinstance(span, dict | list):
            return span
        found = {self._keys[part]: self._part(part, path, span) for part, path in self._of_span.items()}
        if isinstance(span, dict):
            return self._paths.rest(span) | found
        # By position, only what a path names is read.
        used = [item for item in span if any(item is value for value in found.values())]
        if len(used) < len(span):
            self._notes.count("spans that are lists, with items that no path reads", excerpt(str(span)))
        return found

    def finish(self, declared: JsonMapping) -> None:
        """A part that may be absent must not hide a slip in the path that a user wrote for it."""
        for part, path in declared.paths(("passages", *(SPAN_PARTS if "spans" in self._found else ()))).items():
            if part not in self._found:
                self._notes.add(f"the mapping's `{part}` finds nothing at {excerpt(path, 80)}")

    def _documents(self, value: Any, file: File) -> list[Any]:
        if not (path := self._mapping.documents):
            return [value]
        self._paths.start(file.stem)
        documents = self._paths.find(path, value)
        if not isinstance(documents, list):
            hint = "Give `documents` the path to the list of documents, or leave it out if each value is one."
            raise CorpusError(f"has no list of documents at {excerpt(path, 80)}", hint=hint)
        if not any(document is value for document in documents):
            self._paths.leave_to_others(documents)
            note_unread(filled(self._paths.rest(value)), "the file", self._notes)
        return documents

    def _document(self, document: Any) -> Any:
        if not isinstance(document, dict | list):
            return document
        self._check(document)
        found = {self._keys[part]: self._paths.find(path, document) for part, path in self._of_document.items()}
        if self._mapping.passages and (passages := self._paths.find(self._mapping.passages, document)):
            self._found.add("passages")
            found["text"] = self._gaps.lay_out(sorted(_pieces(passages))).text
        # Where it is left to the usual keys to hold the spans, they are in the rest.
        own = {} if self._mapping.spans or isinstance(document, list) else document
        for key, spans in (own | found).items():
            if key.strip().lower() in self._span_keys and isinstance(spans, list):
                found[key] = [self.span(span) for span in spans]
                self._paths.leave_to_others(spans)
        if self._mapping.spans and found.get(self._keys.get("spans", "")) is None:
            # An empty entry would say that there are no mentions.
            found.pop(self._keys.get("spans", ""), None)
        rest = self._paths.rest(document)
        # Each tool has its own way to name the arguments.
        if isinstance(rest.get("relations"), list):
            self._notes.count("relations, skipped", times=len(rest.pop("relations")))
        nested = [key for key in rest if isinstance(document, list) or key not in document]
        note_unread(nested, "documents", self._notes)
        return {key: value for key, value in rest.items() if key not in nested} | found

    def _check(self, document: Any) -> None:
        for message, path in self._mapping.refuse.items():
            if self._paths.holds(path, document):
                problem, _, hint = message.partition(". ")
                raise CorpusError(problem, hint=hint or None)
        for kind, path in self._mapping.note.items():
            found = self._paths.holds(path, document)
            self._notes.count(kind, times=len(found) if isinstance(found, list) else int(bool(found)))

    def _part(self, part: str, path: str, span: Any) -> Any:
        value = self._paths.find(path, span)
        self._found |= {"spans"} if value is None else {"spans", part}
        if part not in _SINGLE or not isinstance(value, list):
            return value
        if len(value) > 1:
            hint = f"Choose one with `{part}` in the mapping, as in mapping.{part}={path.replace('[]', '[0]')}."
            raise CorpusError(f"a span has more than one {part} at {excerpt(path)}", hint=hint)
        return value[0] if value else None


def _pieces(passages: Any) -> Iterator[Piece]:
    for passage in passages if isinstance(passages, list) else [passages]:
        if not (isinstance(passage, list) and len(passage) == 2 and isinstance(passage[1], str)):
            hint = "The path must give pairs, as passages[].[offset, text] does."
            raise CorpusError("a passage is not an offset and a text", hint=hint)
        if passage[1]:
            yield Piece(whole_number(passage[0], "passage's offset"), passage[1])
