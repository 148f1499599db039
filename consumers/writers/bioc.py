"""Writes BioC, as XML or as JSON. A document is one passage, and offsets count characters."""

import json
from pathlib import Path
from typing import Any

from spanbench.consumers.writers.consumer import Writer
from spanbench.consumers.writers.fields import joined_identifiers
from spanbench.consumers.writers.output import NOT_IN_XML, LayerOutput
from spanbench.framework.model import Document, Mention
from spanbench.framework.notes import Notes


class _BiocOutput(LayerOutput):
    holds = ("fragments", "ids", "score", "document_ids")

    def content(self, document: Document, layer: str) -> dict[str, Any]:
        """The document in the shape of BioC JSON."""
        text = self.clean(document.text, document)
        if document.has_text and not text.strip():
            self.notes.count("blank documents, which will be read as having no text", document.id)
        fitted = self.fitted(document, layer)
        annotations = [self._annotation(number, mention, text) for number, mention in enumerate(fitted.mentions, 1)]
        # An annotation with no location belongs to the whole document.
        annotations += [
            {"id": f"D{number}", "infons": self._infons((identifier,)), "text": "", "locations": []}
            for number, identifier in enumerate(fitted.ids, 1)
        ]
        passage = {
            "offset": 0,
            "infons": {},
            "text": text,
            "sentences": [],
            "annotations": annotations,
            "relations": [],
        }
        id = self.clean_name(document.id, "document ids")
        return {"id": id, "infons": {}, "passages": [passage], "annotations": [], "relations": []}

    def _annotation(self, number: int, mention: Mention, text: str) -> dict[str, Any]:
        infons = {"type": mention.label, **self._infons(mention.ids)}
        if mention.score is not None:
            infons["score"] = repr(mention.score)
        locations = [{"offset": begin, "length": end - begin} for begin, end in mention.spans]
        return {"id": f"T{number}", "infons": infons, "text": mention.covered(text), "locations": locations}

    def _infons(self, ids: tuple[str, ...]) -> dict[str, str]:
        return {"identifier": joined_identifiers(ids, self.notes)} if ids else {}


class BiocXmlOutput(_BiocOutput):
    name = "BioC XML"
    suffix = ".xml"
    not_in_text = NOT_IN_XML
    not_in_names = NOT_IN_XML

    def __init__(self, path: Path, notes: Notes) -> None:
        super().__init__(path, notes)
        self.append('<?xml version="1.0" encoding="UTF-8"?>\n<collection>\n<source>spanbench</source><date/><key/>\n')

    def write(self, document: Document, layer: str) -> None:
        from lxml import etree
        from lxml.builder import E

        content = self.content(document, layer)
        (passage,) = content["passages"]
        annotations = [
            E.annotation(
                *(E.infon(value, key=key) for key, value in item["infons"].items()),
                *(E.location(offset=str(at["offset"]), length=str(at["length"])) for at in item["locations"]),
                E.text(item["text"]),
                id=item["id"],
            )
            for item in passage["annotations"]
        ]
        element = E.document(E.id(content["id"]), E.passage(E.offset("0"), E.text(passage["text"]), *annotations))
        self.append(etree.tostring(element, encoding="unicode", pretty_print=True))

    def close(self) -> None:
        self.append("</collection>\n")


class BiocJsonOutput(_BiocOutput):
    name = "BioC JSON"
    suffix = ".json"

    def __init__(self, path: Path, notes: Notes) -> None:
        super().__init__(path, notes)
        self._separator = "\n"
        self.append('{"source": "spanbench", "date": "", "key": "", "infons": {}, "documents": [')

    def write(self, document: Document, layer: str) -> None:
        self.append(self._separator + json.dumps(self.content(document, layer), ensure_ascii=False))
        self._separator = ",\n"

    def close(self) -> None:
        self.append("\n]}\n")


class BiocWriter(Writer):
    """Write the gold and each layer as a BioC XML file."""

    output = BiocXmlOutput


class BiocJsonWriter(Writer):
    """Write the gold and each layer as a BioC JSON file."""

    output = BiocJsonOutput
