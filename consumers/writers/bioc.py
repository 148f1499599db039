"""Writes BioC, as XML or as JSON. A document is one passage, and offsets count characters."""

import json
from pathlib import Path
from typing import Any

from spanbench.consumers.writers.consumer import Writer
from spanbench.consumers.writers.output import NOT_IN_XML, LayerOutput, numbered
from spanbench.framework.identifiers import ID_INFONS
from spanbench.framework.model import Document, Mention, Relation
from spanbench.framework.notes import Notes

# Infons that are read as something other than an attribute, in any letter case.
_RESERVED = ("type", "score", "compositerole", *ID_INFONS)


class _BiocOutput(LayerOutput):
    holds = (
        "fragments",
        "ids",
        "score",
        "document_ids",
        "attributes",
        "mention_relations",
        "concept_relations",
        "relation_score",
    )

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
        at = numbered(fitted)
        relations = [_relation(number, relation, at) for number, relation in enumerate(fitted.relations, 1)]
        return {"id": id, "infons": {}, "passages": [passage], "annotations": [], "relations": relations}

    def _annotation(self, number: int, mention: Mention, text: str) -> dict[str, Any]:
        infons = {"type": mention.label, **self._infons(mention.ids)}
        if mention.score is not None:
            infons["score"] = repr(mention.score)
        for name, value in self.attributes_as_text(mention).items():
            key = name
            while key.lower() in (*_RESERVED, *map(str.lower, infons)):
                key = f"attribute_{key}"
            if key != name:
                self.notes.count("names of attributes that mean something else in BioC, changed", f"{name} to {key}")
            infons[key] = value
        locations = [{"offset": begin, "length": end - begin} for begin, end in mention.spans]
        return {"id": f"T{number}", "infons": infons, "text": mention.covered(text), "locations": locations}

    def _infons(self, ids: tuple[str, ...]) -> dict[str, str]:
        return {"identifier": self.joined_identifiers(ids)} if ids else {}


def _relation(number: int, relation: Relation, at: dict[Mention | str, int]) -> dict[str, Any]:
    """Concepts are named as BioRED names them."""
    label, head, tail, score = relation
    infons = {"type": label} if score is None else {"type": label, "score": repr(score)}
    if isinstance(head, str) and isinstance(tail, str):
        return {"id": f"R{number}", "infons": infons | {"entity1": head, "entity2": tail}, "nodes": []}
    nodes = [{"refid": f"T{at[head] + 1}", "role": "Arg1"}, {"refid": f"T{at[tail] + 1}", "role": "Arg2"}]
    return {"id": f"R{number}", "infons": infons, "nodes": nodes}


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
        for item in content["relations"]:
            infons = (E.infon(value, key=key) for key, value in item["infons"].items())
            element.append(E.relation(*infons, *(E.node(**node) for node in item["nodes"]), id=item["id"]))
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
