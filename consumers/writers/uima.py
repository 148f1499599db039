"""Writes UIMA's formats, XMI and CAS JSON: a file for each document, with all its layers."""

from pathlib import Path
from typing import Any

from spanbench.consumers.writers.consumer import Writer
from spanbench.consumers.writers.output import NO_OFFSETS, NOT_IN_XML, Output
from spanbench.framework.components import Context
from spanbench.framework.input.file_names import FileNames
from spanbench.framework.model import Document, Mention, Relation
from spanbench.framework.notes import Notes
from spanbench.framework.uima.choice import type_names
from spanbench.framework.uima.external import CORPUS, GOLD_TYPE, ExternalAnnotations, merge_for_file


class _CasOutput(Output):
    holds_layers = True

    def __init__(self, path: Path, notes: Notes) -> None:
        super().__init__(path, notes)
        self._names = FileNames()

    def writable(self, document: Document) -> tuple[str, Document]:
        """A file name, and a copy of the document without the characters that the format cannot hold."""

        def clean(value: Any) -> Any:
            if isinstance(value, list | tuple):
                return type(value)(map(clean, value))
            return self.clean(value, document) if isinstance(value, str) else value

        def mention(old: Mention) -> Mention:
            return old._replace(label=clean(old.label), ids=self.clean_identifiers(old.ids), reason=clean(old.reason))

        def relation(old: Relation) -> Relation:
            label, head, tail, score = old.with_mentions(mention)
            head, tail = (self.clean_name(end, "identifiers") if isinstance(end, str) else end for end in (head, tail))
            return Relation(clean(label), head, tail, score)

        def external(old: ExternalAnnotations | None) -> ExternalAnnotations | None:
            if old is None:
                return None
            structures = {
                key: structure._replace(features={name: clean(value) for name, value in structure.features.items()})
                for key, structure in old.structures.items()
            }
            return old._replace(structures=structures, views={name: clean(text) for name, text in old.views.items()})

        copy = Document(clean(document.id), clean(document.text), metadata=document.metadata)
        made = {name: document.layer(name).external for name in document.layers if document.layer(name).external}
        copy.external = external(merge_for_file({CORPUS: document.external} | made) if made else document.external)
        for name in document.layers:
            layer = document.layer(name)
            mentions, ids = tuple(map(mention, layer.mentions)), self.clean_identifiers(layer.ids)
            relations = tuple(map(relation, layer.relations))
            copy.add_layer(name, layer._replace(mentions=mentions, ids=ids, external=None, relations=relations))
            if not layer.has_offsets:
                self.notes.add(NO_OFFSETS)
        return self._names.stem(copy.id), copy


class XmiOutput(_CasOutput):
    name = "XMI"
    folder_suffixes = (".xmi", ".xml")
    not_in_text = NOT_IN_XML
    not_in_names = NOT_IN_XML

    def __init__(self, path: Path, notes: Notes) -> None:
        super().__init__(path, notes)
        self._descriptors: dict[str, None] = {}

    def write(self, document: Document, layer: str) -> None:
        from spanbench.framework.uima.typesystem import descriptors_of

        stem, copy = self.writable(document)
        self._descriptors |= dict.fromkeys(descriptors_of(copy.cas.typesystem))
        copy.cas.to_xmi(self.path / f"{stem}.xmi", pretty_print=True)

    def close(self) -> None:
        from spanbench.framework.uima.typesystem import type_system

        type_system(tuple(self._descriptors)).to_xml(self.path / "TypeSystem.xml")


class CasJsonOutput(_CasOutput):
    name = "CAS JSON"
    folder_suffixes = (".json",)

    def write(self, document: Document, layer: str) -> None:
        stem, copy = self.writable(document)
        (self.path / f"{stem}.json").write_bytes(copy.cas.to_json(pretty_print=True).encode())


class _CasWriter(Writer):
    def consume(self, document: Document, context: Context) -> None:
        if context.layers and document.external:
            scored = _of_type(document.external, document.metadata.get(GOLD_TYPE))
            kind = "annotations of the gold's type, written only as the mentions of the layer 'gold'"
            context.notes.count(kind, document.id, times=len(scored))
            # Beside an engine's work, they would be taken for it.
            corpus = document.external.as_corpus(without=scored)
            document = document.copy()
            document.external = corpus
        super().consume(document, context)


def _of_type(external: ExternalAnnotations, names: str | None) -> list[str]:
    from spanbench.framework.uima.typesystem import type_table

    lineage, wanted = type_table(external.types).lineage, set(type_names(names))
    return [key for key, structure in external.structures.items() if wanted.intersection(lineage[structure.type])]


class XmiWriter(_CasWriter):
    """Write each document, with its gold and layers, as an XMI file, beside one TypeSystem.xml."""

    output = XmiOutput


class CasJsonWriter(_CasWriter):
    """Write each document, with its gold, layers and types, as a UIMA CAS JSON file."""

    output = CasJsonOutput
