"""brat standoff: a .txt and an .ann file for each document. BioNLP's .a1 files are alike."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from sys import intern

from spanbench.framework.errors import CorpusError, excerpt
from spanbench.framework.input.files import File, Probe, files_beside, files_in, is_folder
from spanbench.framework.input.record import Record
from spanbench.framework.input.shards import Bundle, Reading, ShardedReader
from spanbench.framework.model import Mention, Span, new_mention
from spanbench.framework.notes import Notes
from spanbench.readers.formats.brat_links import is_link, read_links
from spanbench.readers.parsing.cells import stated_text, unquoted
from spanbench.readers.parsing.corpus_files import by_document, is_documentation

_SPAN = r"\d{1,12}[ \t]+\d{1,12}"
_MENTION = re.compile(rf"([Tt]\S*)[ \t]+([^\t]*?\S)[ \t]+({_SPAN}(?: *; *{_SPAN})*)(?:[ \t](.*))?")
# Tried first, since only the tabs tell a number in a label, as in "Type 2", from an offset.
_TABBED_MENTION = re.compile(rf"([Tt]\S*) *\t *([^\t]*?\S) +({_SPAN}(?: *; *{_SPAN})*) *\t(.*)")
# A continuous mention as brat itself writes it, with nothing to strip or unquote.
_PLAIN_MENTION = re.compile(r"(T[0-9]++)\t([\w-]++) ([0-9]{1,12}+) ([0-9]{1,12}+)\t(\S[^\t]*+)(?<!\s)")


@dataclass(frozen=True, kw_only=True)
class Brat(ShardedReader):
    """brat standoff. `path` is a folder or one .ann file, or BioNLP's .a1; predictions need no .txt files."""

    @classmethod
    def recognizes(cls, probe: Probe) -> bool:
        annotations = [file for file in probe.files if file.suffix in (".ann", ".a1")][:5]
        # WordFreak also calls its files .ann, and they are XML.
        return bool(annotations) and not any(probe.head(file).lstrip().startswith("<") for file in annotations)

    def input_paths(self) -> list[Path]:
        return [self.path] if is_folder(self.path) else [file.path for file in self._files()]

    def _open(self, notes: Notes, *, predictions: bool) -> tuple[Reading, dict[str, Bundle]]:
        return _Reading(self.encoding, notes, predictions), dict(self._pairs(notes))

    def _files(self) -> list[File]:
        files = files_in(self.path)
        if is_folder(self.path) or len(files) > 1:
            return files
        suffix = ".ann" if files[0].suffix == ".txt" else ".txt"
        return files + [file for file in files_beside(self.path, suffix) if files[0].stem in (file.stem, file.name)]

    def _pairs(self, notes: Notes) -> Iterator[tuple[str, Bundle]]:
        files = self._files()
        texts = by_document((file.stem, file) for file in files if file.suffix == ".txt")

        def document(stem: str) -> str:
            """Some tools write doc.txt.ann for doc.txt."""
            return bare if stem not in texts and (bare := stem.removesuffix(".txt")) in texts else stem

        any_suffix = not is_folder(self.path)
        suffix = ".ann" if any(file.suffix == ".ann" for file in files) else ".a1"
        others = [file for file in files if file.suffix != ".txt"]
        annotations = by_document((document(file.stem), file) for file in others if file.suffix == suffix or any_suffix)
        for file in others:
            if file.suffix == ".a2" and not any_suffix:
                notes.count("BioNLP's .a2 files, skipped with their events and any mentions in them", file.name)
            elif file.suffix != suffix and not any_suffix and not is_documentation(file):
                notes.count("files of another kind, skipped", file.name)
        if texts and not annotations:
            raise CorpusError("holds no .ann file", path=self.path, hint="Check the path and the format.")
        for id in sorted({*annotations, *(id for id, file in texts.items() if not is_documentation(file))}):
            yield id, (annotations.get(id), texts.get(id))


@dataclass
class _Reading(Reading):
    encoding: str
    notes: Notes
    predictions: bool

    def records(self, bundles: Mapping[str, Bundle]) -> Iterator[Record]:
        for id, (annotations, text) in bundles.items():
            if annotations is None and self.predictions:
                self.notes.count("texts with no .ann file, skipped", id)
                continue
            source = annotations or text
            record = Record(
                id=id, text=text.text(self.encoding) if text else None, path=source.path if source else None
            )
            if annotations is None:
                self.notes.count("texts with no .ann file, taken as having no mentions", id)
            else:
                read_annotations(record, annotations, self.encoding, self.notes)
            yield record


def read_annotations(
    record: Record, file: File, encoding: str, notes: Notes, *, lines: Iterator[tuple[int, str]] | None = None
) -> None:
    """Add the mentions and relations of an .ann file, or of some of its `lines`, to `record`."""
    index_of: dict[str, int] = {}
    links = []
    for number, padded in lines or file.lines(encoding):
        if fields := _PLAIN_MENTION.fullmatch(padded):
            id, label, first, last, stated = fields.groups()
            begin, end = int(first), int(last)
            if len(stated) == end - begin:
                index_of[id] = len(record.mentions)
                record.mentions.append(new_mention((begin, end, intern(label), (), None, (), "")))
                record.stated.append((stated, number))
                continue
        line = _plain(padded)
        if not line:
            continue
        if fields := _TABBED_MENTION.fullmatch(line) or _MENTION.fullmatch(line):
            mention = Mention(0, 0, fields[2]).with_spans(spans_in(fields[3]))
            index_of[fields[1]] = len(record.mentions)
            rest, length = fields[4] or "", _length(mention)
            if rest[length : length + 1] == "\t" and length > 0:
                notes.count("mentions with columns after their text, which are not read")
                rest = rest[:length]
            record.add(mention, text=stated_text(rest, length), line=number)
        elif is_link(line):
            links.append((number, line))
        elif not _continues_mention(record, line):
            raise CorpusError(
                f"cannot read the line {excerpt(line)}",
                path=file.path,
                line=number,
                hint="A mention is T1, a tab, its label, begin and end, a tab, and its text.",
            )
    if links:
        read_links(record, links, index_of, file.name, notes)


def spans_in(field: str) -> Iterator[Span]:
    """The fragments of a well-formed field of offsets, such as "0 4;15 24"."""
    offsets = [int(offset) for offset in re.findall(r"\d+", field)]
    return zip(offsets[::2], offsets[1::2], strict=True)


def _plain(line: str) -> str:
    """Without padding and a spreadsheet's quotes. A mention's text keeps them, as they may be its own."""
    cells = [cell.strip(" ") for cell in line.strip().split("\t")]
    return "\t".join([*map(unquoted, cells[:2]), *cells[2:]]).strip()


def _length(mention: Mention) -> int:
    """Of the mention's text, with a space between fragments."""
    return sum(end - begin + 1 for begin, end in mention.spans) - 1


def _continues_mention(record: Record, line: str) -> bool:
    """Take `line` as the rest of the last mention's text: taggers write a line break in it as it is."""
    if not record.stated or re.match(r"[Tt]\d+\b", line):
        return False
    stated, number = record.stated[-1]
    mention = record.mentions[-1]
    if stated is None or len(stated) + 1 + len(line) > _length(mention):
        return False
    record.stated[-1] = f"{stated}\n{line}", number
    return True
