"""Writes PubTator."""

import re

from spanbench.consumers.writers.consumer import Writer
from spanbench.consumers.writers.output import NOT_IN_LINE, LayerOutput, place
from spanbench.framework.model import Document, Mention

# The white space that ends a title, by preference. The last keeps a title from ending in what looks like padding.
_TITLE_ENDS = (re.compile(r"(?<=\S)[\r\n]"), re.compile(r"(?<=[.?!\]]) (?![a-z\d])"), re.compile(r"(?<!\s)\s+$"))
_RELATION_LABEL = re.compile(r"(?!(?:nan|n/?a|none|null|inf(?:inity)?)$)[^\W\d]", re.IGNORECASE)


class PubTatorOutput(LayerOutput):
    name = "PubTator"
    suffix = ".pubtator"
    holds = ("ids", "concept_relations", "relation_score")
    not_in_text = NOT_IN_LINE
    not_in_names = NOT_IN_LINE

    def write(self, document: Document, layer: str) -> None:
        # A lone quote at the start of a title line could be closed by one at its end.
        lone_quote = '"' if re.fullmatch(r'\s*"[^"]*', document.id) else ""
        id = self.clean_name(document.id, "document ids", also=f"|\ufeff{lone_quote}")
        text = self.clean(document.text, document)
        end = next((found.start() for pattern in _TITLE_ENDS if (found := pattern.search(document.text))), len(text))
        lines = [f"{id}|t|{text[:end]}"]
        if end < len(text):
            lines.append(f"{id}|a|{text[end + 1 :]}")
            self.notes.add("a title is taken to end at the first line break, or else with the first sentence")
            if text[end] != " ":
                self.notes.count("unusual spaces after a title, written as plain ones", document.id)
        fitted = self.fitted(document, layer)
        for mention in fitted.mentions:
            fields = [_cell(id), *mention[:2], self._stated(mention, text, document), _cell(mention.label)]
            if mention.ids:
                fields.append(_cell(self.joined_identifiers(mention.ids)))
            lines.append("\t".join(map(str, fields)))
        for label, head, tail, score in fitted.relations:
            if not _RELATION_LABEL.match(label):
                self.notes.count("labels of relations that would be taken for an offset, written after a _", label)
                label = f"_{label}"
            cells = [id, label, head, tail, *([] if score is None else [score])]
            lines.append("\t".join(_cell(str(cell)) for cell in cells))
        self.append("\n".join(lines) + "\n\n")

    def clean(self, text: str, document: Document) -> str:
        flat, breaks = re.subn("[\r\n\t]", " ", text)
        self.notes.count("line breaks and tabs, written as spaces", document.id, times=breaks)
        return super().clean(flat, document)

    def _stated(self, mention: Mention, text: str, document: Document) -> str:
        stated = mention.covered(text)
        if stated == stated.strip() or text.isascii():
            return stated
        # Readers strip the column, and "α" over two positions would be taken for an offset in bytes.
        kind = "mentions with white space at an edge, written with their offsets and no text"
        self.notes.count(kind, place(document, mention))
        return ""


def _cell(name: str) -> str:
    """The reader takes off a spreadsheet's quotes, so a name's own are quoted as a spreadsheet would."""
    return '"' + name.replace('"', '""') + '"' if name.startswith('"') else name


class PubTatorWriter(Writer):
    """Write the gold and each layer as a PubTator file."""

    output = PubTatorOutput
