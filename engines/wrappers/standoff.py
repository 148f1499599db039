"""Reads a program's standoff output: offsets into the lines that it was given."""

import re
from collections.abc import Iterator, Mapping, Sequence

from spanbench.engines.wrappers.segments import Segment
from spanbench.framework.errors import ConfigError, EngineError, excerpt, suggest
from spanbench.framework.identifiers import split_identifiers
from spanbench.framework.input.record import Record
from spanbench.framework.model import UNLABELED, Mention

FIELDS = ("id", "begin", "end", "label", "text", "ids", "score")
IGNORED = "_"
# The greedy text makes this split at the last " : [". The look ahead spares a line that is cut off from trying each.
_CHUNKING = re.compile(r"(?=.*\]\s*+$)(?:Chunking=)?(.*) : \[(.*)\]\s*")
_CHUNK = re.compile(r"(?P<begin>\d+)-(?P<end>\d+):(?P<label>.+)@[^@]*")
_LINE_HINT = "Check `columns` or `pattern`, and list lines that are not results in `skip`."


def check_fields(names: Sequence[str], key: str) -> None:
    for name in names:
        if name not in (*FIELDS, IGNORED):
            raise ConfigError(f"`{key}` has the unknown field '{name}'", key=key, hint=suggest(name, FIELDS))
        if name != IGNORED and names.count(name) > 1:
            raise ConfigError(f"`{key}` has the field '{name}' twice", key=key, hint="Write _ for a column to ignore.")
    for name in ("begin", "end", "id") if key == "columns" else ("begin", "end"):
        if name not in names:
            raise ConfigError(f"`{key}` has no field '{name}'", key=key, hint=f"The fields are {', '.join(FIELDS)}.")


def by_columns(lines: Sequence[str], columns: Sequence[str], count: int) -> list[Record]:
    """A mention a line, in columns separated by tabs or else by spaces. The last column may hold spaces."""
    records = _blank_records(count)
    needed = max(columns.index(name) for name in ("id", "begin", "end", "label") if name in columns) + 1
    for line in filter(str.strip, lines):
        cells = line.split("\t") if "\t" in line.strip() else line.split(None, len(columns) - 1)
        if len(cells) < needed:
            raise _unreadable(line)
        _add_by_id(records, dict(zip(columns, cells, strict=False)), line)
    return list(records.values())


def by_pattern(lines: Sequence[str], pattern: re.Pattern[str], count: int) -> list[Record]:
    """With a group `id`, a mention a line. Without, a line for each line of input, with any number of mentions."""
    if "id" in pattern.groupindex:
        records = _blank_records(count)
        for line in filter(str.strip, lines):
            if not (hit := pattern.fullmatch(line) or pattern.fullmatch(line.strip())):
                raise _unreadable(line)
            _add_by_id(records, hit.groupdict(""), line)
        return list(records.values())
    answers = [Record(id=None, text=None) for _ in lines]
    for record, line in zip(answers, lines, strict=True):
        for hit in pattern.finditer(line):
            _add(record, hit.groupdict(""), line)
        if not record.mentions and any(map(str.isdigit, line)):
            raise _unreadable(line)
    return answers


def chunkings(lines: Sequence[str]) -> Iterator[Record]:
    """LingPipe's `Chunking=TEXT : [0-3:GENE@-Infinity, ...]`, a line for each line of input."""
    for line in filter(str.strip, lines):
        if not (chunking := _CHUNKING.fullmatch(line)):
            raise _unreadable(line)
        record = Record(id=None, text=chunking[1])
        for chunk in filter(None, chunking[2].split(", ")):
            if not (hit := _CHUNK.fullmatch(chunk)):
                raise _unreadable(line)
            _add(record, hit.groupdict(), line)
        yield record


def pair(segments: Sequence[Segment], records: Sequence[Record]) -> Iterator[tuple[Segment, Record]]:
    """Each segment with its one answer: by the number that it was sent under, or else in order."""
    hint = "The program must answer for everything that it is given, also where it finds nothing."
    if all(record.id is None for record in records):
        if len(records) != len(segments):
            raise EngineError(f"it was given {len(segments)} texts, and answered for {len(records)}", hint=hint)
        yield from zip(segments, records, strict=True)
        return
    by_id: dict[str | None, Record] = {}
    sent = {str(number): segment for number, segment in enumerate(segments, 1)}
    for record in records:
        if record.id not in sent:
            raise _unknown_id(str(record.id), len(segments))
        if by_id.setdefault(record.id, record) is not record:
            raise EngineError(f"it answered twice for document '{sent[record.id].document.id}'")
    for id, segment in sent.items():
        if id not in by_id:
            raise EngineError(f"its output lacks document '{segment.document.id}', sent under the id {id}", hint=hint)
        yield segment, by_id[id]


def _blank_records(count: int) -> dict[str, Record]:
    return {str(number): Record(id=str(number), text=None) for number in range(1, count + 1)}


def _add_by_id(records: Mapping[str, Record], fields: Mapping[str, str], line: str) -> None:
    if (id := fields["id"].strip()) not in records:
        raise _unknown_id(id, len(records), f", in the line {excerpt(line)}")
    _add(records[id], fields, line)


def _add(record: Record, fields: Mapping[str, str], line: str) -> None:
    try:
        begin, end = int(fields["begin"]), int(fields["end"])
        score = float(fields["score"]) if fields.get("score", "").strip() else None
    except ValueError:
        raise _unreadable(line) from None
    label = fields.get("label", "").strip() or UNLABELED
    mention = Mention(begin, end, label=label, ids=split_identifiers(fields.get("ids", "")), score=score)
    record.add(mention, text=fields.get("text", "").strip() or None)


def _unreadable(line: str) -> EngineError:
    return EngineError(f"cannot read the line {excerpt(line, 100)} of its output", hint=_LINE_HINT)


def _unknown_id(id: str, count: int, where: str = "") -> EngineError:
    hint = f"Texts are sent under the ids 1 to {count}, which the program must repeat. {_LINE_HINT if where else ''}"
    return EngineError(f"its output has the unknown id {excerpt(id)}{where}", hint=hint.strip())
