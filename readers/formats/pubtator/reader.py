"""PubTator: `ID|t|title`, `ID|a|abstract`, and a tab-separated line for each mention and relation."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from sys import intern

from spanbench.framework.errors import CorpusError, excerpt
from spanbench.framework.identifiers import noted_identifiers
from spanbench.framework.input.files import File, Probe
from spanbench.framework.input.record import Record
from spanbench.framework.input.shards import Bundle, FileByFile, Reading, ShardedReader, each_file
from spanbench.framework.input.tags import OUTSIDE
from spanbench.framework.input.units import utf8
from spanbench.framework.model import UNLABELED, Mention, Relation, new_mention
from spanbench.framework.notes import Notes
from spanbench.readers.formats.table.cells import note_point_zero
from spanbench.readers.formats.table.documents import UNITS, records_of
from spanbench.readers.formats.table.grids import grid_of
from spanbench.readers.formats.table.header import header_in, holds_spans
from spanbench.readers.parsing.cells import stated_text, unquoted
from spanbench.readers.parsing.corpus_files import corpus_files, fitting_suffixes
from spanbench.readers.parsing.json_files import is_json

_PASSAGE = re.compile(r" *+([^|\t]*[^|\s]) *+\|([ta])\|(.*)", re.IGNORECASE)
_OFFSET = r" *(-?\d{1,12})(?:\.0+)? *"
_MENTION = re.compile(rf"([^\t]+)\t{_OFFSET}\t{_OFFSET}\t([^\t]*)\t([^\t]*)(?:\t([^\t]*))?(.*)")
# A mention as PubTator itself writes it, with nothing to strip, unquote or note.
_PLAIN_MENTION = re.compile(
    r'(\w++)\t([0-9]{1,12}+)\t([0-9]{1,12}+)\t([^\s"][^\t"]*+)(?<!\s)\t([\w-]++)(?:\t([!#-~]*+)(?<!\.0))?'
)
# A line without offsets has a word where a mention has its begin.
_NO_OFFSETS = re.compile(r"[^\t]+\t *[^\W\d][^\t]*\t.*")
# The document, the label, the identifiers of two concepts, and perhaps more.
_REST = r"(?: *+[^\t ])*+"
_RELATION = re.compile(rf" *+([^\t#]{_REST}) *\t *([^\W\d]{_REST}) *\t *(\S{_REST}) *\t *(\S{_REST}) *(?:\t(.*))?")
# Away from its own text a relation is told from a header, or any other row, by an id with a digit.
_NUMBERED_ID = re.compile(r"\S*\d\S*")
_PMID = re.compile(r"\d{5,}")
_SCORE = re.compile(r"-?(?:\d{1,18}(?:\.\d*)?|\.\d+)(?:[eE]-?\d{1,2})?")
# But not the word that a data frame or a spreadsheet writes for a lost number.
_LOST_BEGIN = re.compile(r"[^\t#]+\t *(?:nan|n/?a|none|null|-?inf(?:inity)?|#[^\t]+) *\t", re.IGNORECASE)
_QUOTED_PASSAGE = re.compile(r'("[^|"]+\|[taTA]\|(?:[^"]|"")*+")(?:[\t,;](?:"")?)* *')
_CSV_MENTION = re.compile(r'[^,;|]+([,;]) *"?\d+"? *\1 *"?\d+"? *\1')
# A list of numbers in YAML, such as `heads: [0, 1, 2, 3, 4]`, looks like a mention between commas.
_OPEN_LIST = re.compile(r"\[[^\[\]]*$")
_PROBED_LINES = 30
_LINE_HINT = "A mention is ID, begin, end, text, label and perhaps identifiers, separated by tabs."


@dataclass(frozen=True, kw_only=True)
class PubTator(ShardedReader):
    """PubTator. Offsets count title, one character and abstract, in characters or in UTF-8 bytes."""

    @classmethod
    def recognizes(cls, probe: Probe) -> bool:
        return bool(fitting_suffixes(probe, _fits))

    def _open(self, notes: Notes, *, predictions: bool) -> tuple[Reading, dict[str, Bundle]]:
        files = corpus_files(self.path, self.encoding, _fits, notes)
        return FileByFile(partial(self._predicted if predictions else self._read, notes=notes)), each_file(files)

    def _read(self, file: File, notes: Notes) -> Iterator[Record]:
        is_table = _is_table(file.head(self.encoding))
        apart = self._table(file, notes) if is_table else self._mentions_apart(file, notes)
        lines = (line for line in file.lines(self.encoding) if _PASSAGE.match(_plain(line[1])))
        has_texts = False
        for record, title, abstract in self._documents(file, lines if is_table else file.lines(self.encoding), notes):
            has_texts = True
            if record.id in apart:
                more = apart.pop(record.id)
                record.mentions += more.mentions
                record.stated += more.stated
                record.relations += more.relations
            _set_text(record, title, abstract, notes)
            yield record
        for id, record in apart.items():
            if has_texts and not record.mentions:
                notes.count("relations of documents that the file lacks, skipped", id, times=len(record.relations))
            else:
                yield record

    def _predicted(self, file: File, notes: Notes) -> Iterator[Record]:
        for record in self._read(file, notes):
            record.sparse = record.text is None
            yield record

    def _table(self, file: File, notes: Notes) -> dict[str, Record]:
        grid = grid_of(file, self.encoding, {}, None, notes)
        rows = [(line, cells) for line, cells in grid.rows if not _PASSAGE.match("".join(cells).strip())]
        return {
            record.id or "": replace(record, sparse=False) for record in records_of(grid._replace(rows=rows), notes)
        }

    def _mentions_apart(self, file: File, notes: Notes) -> dict[str, Record]:
        """Mentions and relations that do not follow their own text: all of them, in a file that has no text lines."""
        records: dict[str, Record] = {}
        current, own_start = None, "\n"
        for number, raw in file.lines(self.encoding):
            if raw.startswith(own_start):
                continue
            if passage := _PASSAGE.match(line := _plain(raw)):
                current = passage[1]
                own_start = f"{current}\t" if current[0].isalnum() else "\n"
            elif (id := line.partition("\t")[0].strip()) != current and (fields := _MENTION.fullmatch(line)):
                if id not in records:
                    records[id] = Record(id=id, text=None, path=file.path, line=number, units=UNITS)
                _add_mention(records[id], fields, number, notes)
            elif id != current and _NUMBERED_ID.fullmatch(id) and (fields := _RELATION.fullmatch(line)):
                if id not in records:
                    records[id] = Record(id=id, text=None, path=file.path, line=number, units=UNITS)
                _add_relation(records[id], fields, notes)
        return records

    def _documents(
        self, file: File, lines: Iterable[tuple[int, str]], notes: Notes
    ) -> Iterator[tuple[Record, str, str | None]]:
        record: Record | None = None
        title, abstract = "", None
        started = False
        first_skipped = None
        for number, raw in lines:
            if record is not None and (fields := _PLAIN_MENTION.fullmatch(raw)):
                id, begin, end, text, label, ids = fields.groups()
                if id == record.id:
                    identifiers = noted_identifiers(ids, notes) if ids else ()
                    record.mentions.append(
                        new_mention((int(begin), int(end), intern(label), identifiers, None, (), ""))
                    )
                    record.stated.append((text, number))
            elif passage := _PASSAGE.match(line := _plain(raw)):
                id, is_title = passage[1], passage[2] in "tT"
                if record is None or is_title or id != record.id or abstract is not None:
                    if record is not None:
                        yield record, title, abstract
                    record = Record(id=id, text=None, path=file.path, line=number, units=UNITS)
                    title, abstract = "", None
                title, abstract = (passage[3], None) if is_title else (title, passage[3])
                started = True
            elif fields := _MENTION.fullmatch(line):
                if record is not None and fields[1].strip() == record.id:
                    _add_mention(record, fields, number, notes)
                notes.count(
                    "mentions with columns after their identifiers, which are not read", times=bool(fields[7].strip())
                )
                note_point_zero((fields[6] or "").strip(), notes)
                started = True
            elif not line.strip():
                continue
            elif _LOST_BEGIN.match(line):
                raise _unreadable(file, number, line)
            elif (fields := _RELATION.fullmatch(line)) and record is not None and fields[1] == record.id:
                _add_relation(record, fields, notes)
            elif fields and _NUMBERED_ID.fullmatch(fields[1]):
                started = True
            elif not started and "|t|" not in line and not re.search(r"\d[\s,;]+\d+[\s,;]", line):
                first_skipped = first_skipped or _unreadable(file, number, line)
                notes.count("lines above the first document, skipped", f"line {number}")
            elif line.lstrip().startswith("#"):
                notes.count("comment lines, skipped", f"line {number}")
            elif _NO_OFFSETS.fullmatch(line):
                notes.count("lines that are neither mentions nor relations, skipped", f"line {number}")
            else:
                raise _unreadable(file, number, line)
        if record is not None:
            yield record, title, abstract
        if first_skipped and not started:
            raise first_skipped


def _plain(line: str) -> str:
    """The line as it was before a spreadsheet saved it. A mention's text keeps its quotes, as they may be its own."""
    line = line.lstrip("\t")
    if quoted := _QUOTED_PASSAGE.fullmatch(line):
        return unquoted(quoted[1])
    if _PASSAGE.match(line):
        return line
    if not line.strip('\t,;" '):
        return ""
    if "\t" not in line and (separated := _CSV_MENTION.match(line)):
        with suppress(csv.Error):
            return "\t".join(next(csv.reader([line], delimiter=separated[1], skipinitialspace=True)))
    if '"' not in line:
        return line
    if (whole := unquoted(line.strip())) != line.strip():
        return whole
    return "\t".join(cell if at == 3 else unquoted(cell.strip()) for at, cell in enumerate(line.split("\t")))


def _fits(head: str) -> bool:
    if head.lstrip().startswith(("{", "<")) or is_json(head):
        return False
    if _is_table(head) and holds_spans(head):
        return True
    lines = [_plain(row) for row in islice(filter(str.strip, re.split("\r?\n", head)), _PROBED_LINES)]
    mentions = [fields for line in lines if (fields := _MENTION.fullmatch(line))]
    # A CoNLL file with offset columns has numbers there too, but they do not measure the next column.
    measured = [fields for fields in mentions if _is_measured(fields)]
    return 2 * len(measured) > len(mentions) or any(map(_PASSAGE.match, lines[:8])) or _only_relations(lines)


def _is_table(head: str) -> bool:
    """Whether a header gives the mentions other columns than PubTator's."""
    if (found := header_in(head)) is None or not found.header.places.keys() >= {"id", "label"}:
        return False
    return not found.header.has_identifiers_sixth or any(found.header.names[6:])


def _only_relations(lines: list[str]) -> bool:
    """As systems for BioCreative's relation tasks write their answers. Tokens in columns have smaller numbers."""
    rows = [_RELATION.fullmatch(line) for line in lines[:-1] or lines]
    return bool(rows) and all(row and _PMID.fullmatch(row[1]) and re.search(r"\d", row[3] + row[4]) for row in rows)


def _is_measured(fields: re.Match[str]) -> bool:
    """Whether the offsets span the stated text, give or take an inclusive end or a count in bytes."""
    if _OPEN_LIST.search(fields[1]) or (fields[4].strip().isdigit() and fields[5].strip(" ]").isdigit()):
        return False
    length = int(fields[3]) - int(fields[2])
    text = stated_text(fields[4], length) or ""
    in_bytes = len(utf8(text))
    is_tagged_token = fields[5].strip() in OUTSIDE or fields[5][:2] in ("B-", "I-")
    is_labelled = bool(fields[5].strip()) and not is_tagged_token
    return is_labelled and (not text or len(text) - 1 <= length <= in_bytes)


def _add_mention(record: Record, fields: re.Match[str], number: int, notes: Notes) -> None:
    _, begin, end, text, label, ids, _ = fields.groups("")
    mention = Mention(int(begin), int(end), label.strip() or UNLABELED, noted_identifiers(ids, notes))
    record.add(mention, text=stated_text(text, mention.end - mention.begin), line=number)


def _add_relation(record: Record, fields: re.Match[str], notes: Notes) -> None:
    _, label, head, tail, rest = fields.groups("")
    cells = rest.split()
    score = float(cells.pop(0)) if cells and _SCORE.fullmatch(cells[0]) else None
    if cells:
        notes.count("relations with columns after their arguments, which are not read", cells[0])
    record.relations.append(Relation(intern(label), head, tail, score))


def _set_text(record: Record, title: str, abstract: str | None, notes: Notes) -> None:
    def joined(title: str) -> str:
        return title if abstract is None else f"{title} {abstract}"

    # White space after a title moves every later offset, so the mentions say whether it is text or padding.
    # Tabs there are a spreadsheet's empty cells.
    title, abstract = title.rstrip("\t"), abstract and abstract.rstrip("\t")
    if title != title.rstrip() and record.agreeing(joined(title.rstrip())) > record.agreeing(joined(title)):
        notes.count("titles with padding that the offsets do not count, removed", record.id or "")
        title = title.rstrip()
    record.text = joined(title)
    record.passages = [len(title) + 1] if abstract else []


def _unreadable(file: File, number: int, line: str) -> CorpusError:
    return CorpusError(f"cannot read the line {excerpt(line)}", path=file.path, line=number, hint=_LINE_HINT)
