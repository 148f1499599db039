"""The lines of an .ann file that refer to its mentions: identifiers, attributes and relations."""

import re
from collections.abc import Mapping, Sequence
from urllib.parse import unquote

from spanbench.framework.attributes import value_from_text
from spanbench.framework.errors import excerpt
from spanbench.framework.identifiers import ENCODED
from spanbench.framework.input.record import Record
from spanbench.framework.notes import Notes
from spanbench.readers.parsing.roles import head_and_tail

_REFERENCE = re.compile(r"N\S*\s+\S+\s+(\S+)[ \t]+([^\t]*\S)(?:\t.*)?")
# As the BioNLP shared task of 2013 writes it.
_REFERENT = re.compile(r"N\S*\s+\S+\s+Annotation:(\S+)[ \t]+Referent:(\S+)(?:\t.*)?")
# M, for modification, is the older name. An attribute with no value is a yes.
_ATTRIBUTE = re.compile(r"[AM]\d\S*\s+(\S+)\s+(\S+)(?:[ \t]+([^\t]*\S))?(?:\t.*)?")
_RELATION = re.compile(r"R\d\S*\s+([^\t]*?\S)\s+([^\s:]+):(\S+)\s+([^\s:]+):(\S+)(?: *\t.*)?")
_ANY = re.compile(r"(?:[RAMNE]\d\S*|#\S*|\*)(?:\s.*)?")


def is_link(line: str) -> bool:
    return bool(_ANY.fullmatch(line) or _REFERENCE.fullmatch(line))


def read_links(
    record: Record, lines: Sequence[tuple[int, str]], index_of: Mapping[str, int], file: str, notes: Notes
) -> None:
    """`index_of` gives the position in `record` of the mention with each id."""
    relations = []
    for number, line in lines:
        place = f"{file} line {number}"
        if fields := _REFERENT.fullmatch(line) or _REFERENCE.fullmatch(line):
            identifier = unquote(fields[2].removeprefix(ENCODED)) if fields[2].startswith(ENCODED) else fields[2]
            if (at := index_of.get(fields[1])) is None:
                notes.count("identifiers of something other than a mention, skipped", place)
            else:
                record.mentions[at] = record.mentions[at]._replace(ids=(*record.mentions[at].ids, identifier))
        elif fields := _ATTRIBUTE.fullmatch(line):
            if (at := index_of.get(fields[2])) is None:
                notes.count("attributes of something other than a mention, skipped", place)
            else:
                _add_attribute(record, at, fields[1], fields[3], place, notes)
        elif line.startswith("R"):
            relations.append((number, line))
        elif line.startswith(("E", "*", "#")):
            notes.count("events, equivalences and comments, skipped", place)
        else:
            notes.count("attributes and identifiers that cannot be read, skipped", place)
    # Last, since relations hold their mentions by value.
    if relations:
        named = {id: record.mentions[at] for id, at in index_of.items()}
        others = {line.split()[0] for _, line in lines}
    for number, line in relations:
        fields = _RELATION.fullmatch(line)
        if fields is None or re.search(r"\s\w+:[TE]\d", fields[1]):
            problem = f"{excerpt(line)} is not of the form 'R1<tab>Label Arg1:T1 Arg2:T2'"
            record.broken_relations.append(f"line {number}: {problem}")
        elif fields[3] in others or fields[5] in others:
            notes.count("relations of events or of other relations, skipped", f"{file} line {number}")
        else:
            head, tail = head_and_tail((fields[2], fields[3]), (fields[4], fields[5]), notes)
            record.link(fields[1], head, tail, named, where=f"line {number}")


def _add_attribute(record: Record, at: int, name: str, written: str | None, place: str, notes: Notes) -> None:
    mention, value = record.mentions[at], True if written is None else value_from_text(written)
    if mention.attributes.get(name, value) != value:
        notes.count("further values of one attribute of a mention, skipped", place)
    else:
        record.mentions[at] = mention._replace(attributes={**mention.attributes, name: value})
