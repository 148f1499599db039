"""BioCreative II gene mentions: `ID|begin end|text` lines, with the sentences in a file of their own."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from spanbench.framework.components import FileReader
from spanbench.framework.errors import CorpusError, excerpt
from spanbench.framework.input.files import File, Probe, files_beside, files_in, one_file
from spanbench.framework.input.record import Record
from spanbench.framework.input.units import Unit
from spanbench.framework.model import Mention, new_mention
from spanbench.framework.notes import Notes
from spanbench.readers.parsing.cells import unquoted
from spanbench.readers.parsing.corpus_files import fitting_suffixes, is_documentation

_MENTION = re.compile(r"\s*([^|\s]+)\s*\|\s*(\d{1,12})\s+(\d{1,12})\s*(?:\|(.*))?")
# The same line from a spreadsheet, or typed with another separator, which may also stand between the offsets.
_RESAVED = re.compile(r'[\s,;|]*"?([^\s|,;"]+)"? *([\t,;|]) *"?(\d{1,12})(?:"? *\2 *"?| +)(\d{1,12})"? *(?:\2(.*))?')
# With a label after the text, such a line is PubTator's.
_OFFSETS_APART = re.compile(r'[^\t,;]+(?:[\t,;][ "]*\d+[ "]*){2}[\t,;]')
_PLAIN_MENTION = re.compile(r"(\w+)\|(\d{1,12}) (\d{1,12})\|([!-~][ -~]*)(?<! )", re.ASCII)
_LONGEST_TEXT = 500
_SENTENCE = re.compile(r"\s*(\S+)\s?(.*)")
_UNITS = (Unit.NON_SPACE,)
# A sentence's mentions, and the text and line of each.
_Found = tuple[list[Mention], list[tuple[str | None, int | None]]]


@dataclass(frozen=True, kw_only=True)
class Bc2gm(FileReader):
    """BioCreative II GM. `path` is the .eval file; `sentences` defaults to the .in file beside it."""

    _reads_whole = True

    sentences: Path | None = None
    label: str = "GENE"

    @classmethod
    def recognizes(cls, probe: Probe) -> bool:
        return bool(fitting_suffixes(probe, _fits))

    def input_paths(self) -> list[Path]:
        beside = [] if self.sentences else files_beside(self._mention_file().path, ".in")
        return [*super().input_paths(), *(file.path for file in beside)]

    def read(self, notes: Notes) -> Iterator[Record]:
        file = self._mention_file()
        annotated = self._mentions(file, notes)
        sentences = self._sentence_file(file, next(iter(annotated), None))
        self._note_others(notes, file, sentences)
        unseen = dict(annotated)
        for number, id, text in self._sentences(sentences):
            if found := annotated.get(id):
                unseen.pop(id, None)
                yield _record(id, text, file, found)
            else:
                yield Record(id=id, text=text, path=sentences.path, line=number)
        for id, (_, stated) in unseen.items():
            hint = "Check that the two files belong together."
            raise CorpusError(f"sentence {id} is not in {sentences.path}", path=file.path, line=stated[0][1], hint=hint)

    def read_predictions(self, notes: Notes) -> Iterator[Record]:
        file = self._mention_file()
        self._note_others(notes, file)
        return iter([_record(id, None, file, found) for id, found in self._mentions(file, notes).items()])

    def _note_others(self, notes: Notes, *read: File) -> None:
        for other in files_in(self.path):
            if other.path not in (file.path for file in read) and not is_documentation(other):
                notes.count("files beside GENE.eval, skipped", other.name)

    def _mention_file(self) -> File:
        found = files_in(self.path)
        gold = [file for file in found if (file.stem + file.suffix).upper() == "GENE.EVAL"]
        return gold[0] if gold else one_file(self.path)

    def _mentions(self, file: File, notes: Notes) -> dict[str, _Found]:
        found: dict[str, _Found] = {}
        skipped = []
        for number, line in file.lines(self.encoding):
            row = _plain_row(line) or _row(line)
            if row is None:
                if line.lstrip().startswith("#"):
                    notes.count("comment lines, skipped", f"line {number}")
                elif line.strip(' \t|,;"'):
                    skipped.append((number, line))
                    # Only a title or a header may come first, and they hold no offsets.
                    if found or re.search(r"[|\t]\s*-?\d|\d[\s,;]+\d+[\s,;]", line):
                        raise _unreadable(file, number, line)
                continue
            id, begin, end, text, has_more = row
            if has_more:
                notes.count("mentions with columns after their text, which are not read")
            mentions, stated = found.get(id) or found.setdefault(id, ([], []))
            mentions.append(new_mention((begin, end, self.label, (), None, (), "")))
            stated.append((text, number))
        for number, line in skipped:
            if not found:
                raise _unreadable(file, number, line)
            notes.count("lines above the first mention, skipped", f"line {number}")
        return found

    def _sentences(self, file: File) -> Iterator[tuple[int, str, str]]:
        for number, line in file.lines(self.encoding):
            id, _, text = line.partition(" ")
            if id.isalnum():
                yield number, id, text
            elif fields := _SENTENCE.fullmatch(line if not line.startswith('"') else unquoted(line.rstrip())):
                yield number, fields[1], fields[2]

    def _sentence_file(self, file: File, first_id: str | None) -> File:
        if self.sentences:
            return one_file(self.sentences)
        found = files_beside(file.path, ".in")
        if len(found) > 1:
            found = [other for other in found if any(id == first_id for _, id, _ in self._sentences(other))]
        if len(found) != 1:
            raise CorpusError(
                f"needs one .in file with its sentences beside it, and there are {len(found)}",
                path=file.path,
                hint="Put it there, or name it with --gold-with sentences=FILE (`sentences` in a config).",
            )
        return found[0]


class _Row(NamedTuple):
    id: str
    begin: int
    # Excluded, unlike the file's.
    end: int
    text: str | None
    # More columns follow the text, such as a confidence.
    has_more: bool = False

    def is_measured(self) -> bool:
        return len("".join((self.text or "").split())) == self.end - self.begin


def _record(id: str, text: str | None, file: File, found: _Found) -> Record:
    mentions, stated = found
    return Record(
        id=id,
        text=text,
        path=file.path,
        line=stated[0][1],
        mentions=mentions,
        stated=stated,
        units=_UNITS,
        sparse=text is None,
    )


def _plain_row(line: str) -> tuple[str, int, int, str, bool] | None:
    """What `_row` gives, for a line that is just as BioCreative writes it."""
    if fields := _PLAIN_MENTION.fullmatch(line):
        id, first, last, text = fields.groups()
        begin, end = int(first), int(last) + 1
        if len(text) - text.count(" ") == end - begin:
            return id, begin, end, text, False
    return None


def _row(line: str) -> _Row | None:
    line = unquoted(line.strip())
    if (fields := _MENTION.fullmatch(line)) and '"' not in fields[1]:
        id, begin, last, text = fields.groups("")
        separator = "|"
    elif fields := _RESAVED.fullmatch(line):
        id, separator, begin, last, text = fields.groups("")
    else:
        return None
    row = _Row(id, int(begin), int(last) + 1, text.strip() or None)
    if row.is_measured():
        return row
    # Quotes and separators are a spreadsheet's, unless the offsets count them.
    text = text.strip().rstrip(f"{separator} ")
    row = row._replace(text=unquoted(text) or None)
    cuts = [at for at, character in enumerate(text[:_LONGEST_TEXT]) if character == separator]
    shorter = (row._replace(text=unquoted(text[:at].strip()), has_more=True) for at in cuts)
    return next(filter(_Row.is_measured, chain([row], shorter)), row)


def _fits(head: str) -> bool:
    lines = [line for line in head.split("\n", 30)[:30] if line.strip(" \t|,;")]
    if any(_MENTION.fullmatch(unquoted(line.strip())) for line in lines[:5]):
        return True
    # Other tables also have an id and two numbers. Only BioCreative's numbers measure the text in this way.
    rows = [row for line in lines if (row := _row(line)) and not (row.has_more and _OFFSETS_APART.match(line))]
    return 2 * sum(row.is_measured() and "\t" not in (row.text or "") for row in rows) > max(len(rows), len(lines) - 3)


def _unreadable(file: File, number: int, line: str) -> CorpusError:
    hint = "A line is ID|begin end|text, as in S1|0 3|BRCA."
    return CorpusError(f"cannot read the line {excerpt(line)}", path=file.path, line=number, hint=hint)
