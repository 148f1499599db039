"""Writes UIMA XMI."""

import re
from dataclasses import dataclass, field

from spanbench.framework.components import Consumer, Context
from spanbench.framework.file_names import FileNames
from spanbench.framework.model import GOLD, Document, Mention
from spanbench.framework.notes import Notes

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass
class XmiWriter(Consumer):
    """Write each document, with its gold and layers, as an XMI file, beside one TypeSystem.xml."""

    _names: FileNames = field(default_factory=FileNames, init=False, repr=False)
    _descriptors: dict[str, None] = field(default_factory=dict, init=False, repr=False)

    def begin(self, context: Context) -> None:
        context.folder.mkdir(parents=True, exist_ok=True)

    def consume(self, document: Document, context: Context) -> None:
        from spanbench.framework.typesystem import descriptors_of

        cas = _writable(document, [GOLD, *context.layers], context.notes).cas
        self._descriptors |= dict.fromkeys(descriptors_of(cas.typesystem))
        cas.to_xmi(context.folder / f"{self._names.stem(document.id)}.xmi", pretty_print=True)

    def end(self, context: Context) -> None:
        from spanbench.framework.typesystem import type_system

        type_system(tuple(self._descriptors)).to_xml(context.folder / "TypeSystem.xml")


def _writable(document: Document, layers: list[str], notes: Notes) -> Document:
    """A copy with these layers, and without the characters that XML cannot hold. No offset moves."""

    def clean(text: str) -> str:
        cleaned, replaced = _NOT_IN_XML.subn(lambda found: " " if found[0].isspace() else "\ufffd", text)
        kind = "control characters that XML cannot hold, written as a space or as U+FFFD"
        notes.count(kind, document.id, times=replaced)
        return cleaned

    def cleaned(mention: Mention) -> Mention:
        ids = tuple(map(clean, mention.ids))
        return mention._replace(label=clean(mention.label), ids=ids, reason=clean(mention.reason))

    copy = Document(clean(document.id), clean(document.text) if document.has_text else None, metadata=document.metadata)
    copy.foreign = document.foreign
    for name in dict.fromkeys(filter(document.has_layer, layers)):
        layer = document.layer(name)
        copy.add_layer(name, layer._replace(mentions=tuple(map(cleaned, layer.mentions))))
    return copy
