"""Writes brat standoff."""

import re
import unicodedata
from pathlib import Path
from urllib.parse import quote

from spanbench.consumers.writers.consumer import Writer
from spanbench.consumers.writers.output import NOT_IN_LINE, LayerOutput, numbered, place
from spanbench.framework.errors import excerpt
from spanbench.framework.identifiers import ENCODED
from spanbench.framework.input.file_names import FileNames
from spanbench.framework.model import Document, Mention
from spanbench.framework.notes import Notes

_BREAK = re.compile(rf"(?=\s)[{NOT_IN_LINE}]")
_UNSAFE_PART = re.compile(r'[<>:"\\|?*]|^[. ]|[. ]$|^$|^__MACOSX$')
_LONGEST_PATH_BYTES = 200


class BratOutput(LayerOutput):
    name = "brat"
    folder_suffixes = (".txt", ".ann")
    needs_text = False
    holds = ("fragments", "ids", "attributes", "mention_relations")
    not_in_names = NOT_IN_LINE
    not_in_labels = r"\s"

    def __init__(self, path: Path, notes: Notes) -> None:
        super().__init__(path, notes)
        self._encoded = FileNames()
        self._taken: set[str] = set()

    def write(self, document: Document, layer: str) -> None:
        stem = self._stem(document.id)
        text = self.clean(document.text, document)
        lines: list[str] = []
        references: list[str] = []
        attributes: list[str] = []
        fitted = self.fitted(document, layer)
        for number, mention in enumerate(fitted.mentions, 1):
            stated, breaks = _BREAK.subn(" ", mention.covered(text))
            if breaks:
                kind = "mentions with a line break or tab, which is a space in the .ann file's copy of their text"
                self.notes.count(kind, place(document, mention))
            offsets = ";".join(f"{begin} {end}" for begin, end in mention.spans)
            lines.append(f"T{number}\t{mention.label} {offsets}\t{stated}\n")
            references += [f"Reference T{number} {_reference(id)}\t{stated}\n" for id in mention.ids]
            attributes += self._attributes(mention, f"T{number}")
        lines += [f"A{number}\t{attribute}\n" for number, attribute in enumerate(attributes, 1)]
        at = numbered(fitted)
        for number, (label, head, tail, _) in enumerate(fitted.relations, 1):
            lines.append(f"R{number}\t{label} Arg1:T{at[head] + 1} Arg2:T{at[tail] + 1}\n")
        lines += [f"N{number}\t{reference}" for number, reference in enumerate(references, 1)]
        (self.path / stem).parent.mkdir(parents=True, exist_ok=True)
        (self.path / f"{stem}.ann").write_bytes("".join(lines).encode())
        if document.has_text:
            (self.path / f"{stem}.txt").write_bytes(text.encode())

    def _attributes(self, mention: Mention, id: str) -> list[str]:
        lines = []
        for name, text in self.attributes_as_text(mention).items():
            if mention.attributes[name] is False:
                self.notes.count("attributes that are false, which brat says by leaving them out", name)
            else:
                lines.append(f"{name} {id}" if mention.attributes[name] is True else f"{name} {id} {text}")
        return lines

    def _stem(self, id: str) -> str:
        """brat names a document by its file, so the id itself is used wherever that is safe."""
        stem = id if _is_safe_path(id) else self._encoded.stem(id)
        # Some file systems ignore case, and how an accent is composed.
        while (key := unicodedata.normalize("NFD", stem).casefold()) in self._taken:
            stem = self._encoded.stem(id)
        self._taken.add(key)
        if stem != id:
            kind = "document ids that are repeated or no safe file name, changed"
            self.notes.count(kind, f"{excerpt(id)} to {excerpt(stem)}")
        return stem


def _reference(identifier: str) -> str:
    """brat's parser takes only DB:ID, with no white space."""
    fits = re.fullmatch(r"\S+:\S+", identifier) and not identifier.startswith((ENCODED, "Annotation:", "Referent:"))
    return identifier if fits else ENCODED + quote(identifier, safe="")


def _is_safe_path(id: str) -> bool:
    *folders, _ = parts = id.split("/")
    return (
        id.isprintable()
        and len(id.encode()) <= _LONGEST_PATH_BYTES
        and not any(map(_UNSAFE_PART.search, parts))
        and not any(folder.lower().endswith(BratOutput.folder_suffixes) for folder in folders)
    )


class BratWriter(Writer):
    """Write the gold and each layer as a folder of brat .txt and .ann files."""

    output = BratOutput
