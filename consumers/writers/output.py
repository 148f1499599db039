"""What all writers share: a file or folder being written, and the count of what its format cannot hold."""

import re
from collections.abc import Mapping
from operator import attrgetter
from pathlib import Path
from typing import ClassVar

from spanbench.framework.attributes import value_as_text, value_from_text
from spanbench.framework.errors import CorpusError, excerpt
from spanbench.framework.identifiers import split_identifiers
from spanbench.framework.input.metadata import stated_metadata
from spanbench.framework.model import GOLD, UNLABELED, AttributeValue, Document, Layer, Mention, Relation
from spanbench.framework.notes import Notes
from spanbench.framework.relations import followed, unlisted_arguments

# Half of a UTF-16 pair, which JSON can spell and UTF-8 cannot.
SURROGATES = "\ud800-\udfff"
NOT_IN_XML = f"\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff{SURROGATES}"
# Programs differ on which of these end a line or a column.
NOT_IN_LINE = f"\x00-\x1f\x85\u2028\u2029{SURROGATES}"
NO_OFFSETS = "the source has identifiers and no offsets; score what is written with --level document"


class Output:
    """A corpus being written to `path`. Call `add` for each document, and then `close`."""

    name: ClassVar[str]
    # The extension of its one file, or "" for a folder.
    suffix: ClassVar[str] = ""
    # The extensions of the files in its folder.
    folder_suffixes: ClassVar[tuple[str, ...]] = ()
    holds_layers: ClassVar[bool] = False
    needs_text: ClassVar[bool] = True
    # Characters that the format cannot hold in a text and in a name, each as the inside of a [class].
    not_in_text: ClassVar[str] = SURROGATES
    not_in_names: ClassVar[str] = SURROGATES

    def __init__(self, path: Path, notes: Notes) -> None:
        self.path = path
        self.notes = notes
        self._ids: set[str] = set()
        (path.parent if self.suffix else path).mkdir(parents=True, exist_ok=True)
        if self.suffix:
            path.touch()

    def add(self, document: Document, layer: str = GOLD) -> None:
        """Write one layer of the document, or all of them if the format `holds_layers`."""
        if not document.has_text and self.needs_text:
            if any(document.layers.values()):
                raise CorpusError(
                    f"document {document.id} has mentions but no text, which {self.name} needs",
                    hint="Write JSONL or brat, which can do without it.",
                )
            self.notes.count("documents with no text, written with an empty one", document.id)
        if document.id in self._ids:
            self.notes.count("repeated document ids, written as separate documents", document.id)
        self._ids.add(document.id)
        self.write(document, layer)

    def write(self, document: Document, layer: str) -> None:
        raise NotImplementedError

    def close(self) -> None:
        """Write what follows the last document."""

    def append(self, content: str) -> None:
        # Opened each time, since a consumer is not told when a run fails and could not close it then.
        with self.path.open("ab") as stream:
            stream.write(content.encode())

    def clean(self, text: str, document: Document) -> str:
        """`text` without the characters that the format cannot hold. No offset moves."""
        cleaned, replaced = re.subn(f"[{self.not_in_text}]", lambda c: " " if c[0].isspace() else "\ufffd", text)
        kind = f"control characters that {self.name} cannot hold, written as a space or as U+FFFD"
        self.notes.count(kind, document.id, times=replaced)
        return cleaned

    def clean_name(self, name: str, what: str, *, also: str = "") -> str:
        """An id, label or identifier as it can be read back: not empty, not padded, and without `also`."""
        cleaned = re.sub(f"[{self.not_in_names}{also}]", "_", name.strip()) or UNLABELED
        if cleaned != name:
            kind = f"{what} that {self.name} cannot hold as they are, changed"
            self.notes.count(kind, f"{excerpt(name)} to {excerpt(cleaned)}")
        return cleaned

    def clean_identifiers(self, ids: tuple[str, ...]) -> tuple[str, ...]:
        given = [identifier for identifier in ids if identifier.strip()]
        self.notes.count("blank identifiers, left out", times=len(ids) - len(given))
        return tuple(self.clean_name(identifier, "identifiers") for identifier in given)


class LayerOutput(Output):
    """A format that holds one layer, and no annotations of other types."""

    # Which of "fragments", "ids", "score", "reason", "document_ids", "metadata", "attributes", "mention_relations",
    # "concept_relations" and "relation_score" it has a place for.
    holds: ClassVar[tuple[str, ...]] = ()
    # Further characters that a label cannot have.
    not_in_labels: ClassVar[str] = ""

    def fitted(self, document: Document, name: str) -> Layer:
        """The layer in order of position, as far as the format holds it. All that is left out is counted."""
        if not document.has_layer(name):
            self.notes.count("documents that were never annotated, written as having no mentions", document.id)
        layer = document.layer(name) if document.has_layer(name) else Layer()
        between_mentions = sum(bool(relation.mentions) for relation in layer.relations)
        relations = [
            self._fitted_relation(relation)
            for relation in layer.relations
            if ("mention_relations" if relation.mentions else "concept_relations") in self.holds
        ]
        if unlisted := unlisted_arguments(layer.mentions, relations):
            kind = "arguments of relations that are no mentions of this layer, written as mentions"
            self.notes.count(kind, document.id, times=len(unlisted))
            layer = layer._replace(mentions=(*layer.mentions, *unlisted))
        losses: Mapping[str, tuple[str, int]] = {
            "ids": ("identifiers of mentions", sum(len(mention.ids) for mention in layer.mentions)),
            "score": ("scores", sum(mention.score is not None for mention in layer.mentions)),
            "reason": ("reasons", sum(bool(mention.reason) for mention in layer.mentions)),
            "attributes": ("attributes", sum(len(mention.attributes) for mention in layer.mentions)),
            "mention_relations": ("relations between mentions", between_mentions),
            "concept_relations": ("relations between concepts", len(layer.relations) - between_mentions),
            "relation_score": ("scores of relations", sum(relation.score is not None for relation in relations)),
            "document_ids": ("identifiers of whole documents", len(layer.ids)),
            "external": ("annotations and views of other UIMA types", _external_count(document, layer)),
        }
        for feature, (what, times) in losses.items():
            if feature not in self.holds:
                self.notes.count(f"{what}, which {self.name} cannot hold, left out", document.id, times=times)
        for key in () if "metadata" in self.holds else stated_metadata(document):
            self.notes.count(f"metadata entries, which {self.name} cannot hold, left out", key, examples=30)
        if not layer.has_offsets and "document_ids" in self.holds:
            self.notes.add(NO_OFFSETS)
        mentions = [self._fitted_mention(mention, document) for mention in layer.mentions]
        return Layer(
            tuple(sorted(mentions, key=attrgetter("begin", "end", "label"))),
            self.clean_identifiers(layer.ids) if "document_ids" in self.holds else (),
            relations=followed(relations, layer.mentions, mentions) if relations else (),
        )

    def attributes_as_text(self, mention: Mention) -> dict[str, str]:
        """For a format whose values are all text."""
        written = {}
        for name, value in mention.attributes.items():
            written[name] = self.clean_name(value_as_text(value), "values of attributes")
            if isinstance(value_from_text(written[name]), str) != isinstance(value, str):
                kind = f"values of attributes that are read back as another type, as {self.name} holds only text"
                self.notes.count(kind, f"{name}: {value!r}")
        return written

    def joined_identifiers(self, ids: tuple[str, ...]) -> str:
        """For a format that has one field for them."""
        field = ";".join(ids)
        if split_identifiers(field) != ids:
            kind = "identifier fields that will be read otherwise, for a separator, a repeat or a -1 in them"
            self.notes.count(kind, field)
        return field

    def _fitted_relation(self, relation: Relation) -> Relation:
        label, head, tail, score = relation
        if isinstance(head, str) and isinstance(tail, str):
            head, tail = self.clean_name(head, "identifiers"), self.clean_name(tail, "identifiers")
        return Relation(self.clean_name(label, "labels", also=self.not_in_labels), head, tail, score)

    def _fitted_attributes(self, mention: Mention) -> dict[str, AttributeValue]:
        attributes = mention.attributes if "attributes" in self.holds else {}
        what = "names of attributes"
        return {self.clean_name(name, what, also=self.not_in_labels): value for name, value in attributes.items()}

    def _fitted_mention(self, mention: Mention, document: Document) -> Mention:
        if mention.fragments and "fragments" not in self.holds:
            kind = "discontinuous mentions, written as one span from their first fragment to their last"
            self.notes.count(kind, place(document, mention))
            mention = mention._replace(fragments=())
        return mention._replace(
            label=self.clean_name(mention.label, "labels", also=self.not_in_labels),
            ids=self.clean_identifiers(mention.ids) if "ids" in self.holds else (),
            attributes=self._fitted_attributes(mention),
        )


def numbered(layer: Layer) -> dict[Mention | str, int]:
    """The position of each mention, from 0, by which relations refer to it."""
    return {mention: at for at, mention in enumerate(layer.mentions)} if layer.relations else {}


def place(document: Document, mention: Mention) -> str:
    return f"document {document.id}, {mention.begin}-{mention.end}"


def _external_count(document: Document, layer: Layer) -> int:
    return sum(
        len(external.structures) + len(external.views) for external in (document.external, layer.external) if external
    )
