"""How a CoNLL file separates its columns, and which of its lines are not tokens."""

import csv
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial

from spanbench.framework.input.tags import has_scheme
from spanbench.readers.parsing.cells import unquoted

DOCSTART = "-DOCSTART-"
MEDLINE = "###MEDLINE:"
_HEADER_TAG = re.compile(
    r"(ner|ne|bio|iob2?|gold|pred\w*|true)?[ _-]?(tags?|labels?|ner|gold|pred\w*|entity|class)"
    # HIPE's main task, and the column that CoNLL-U Plus names for a project.
    r"|ne[ _-]?coarse[ _-]?lit|(\w+:)?ne"
)
GOLD_NAME = re.compile(
    r"(y|ground|ner)?[ _-]?(gold|true|truth|reference|expected|target|actual)"
    r"([ _-]?(ner|bio|standard))?([ _-]?(tags?|labels?|spans|entities|ents))?([ _-]?v?\d+)?",
    re.IGNORECASE,
)
# What a corpus calls its own annotation.
USUAL_NAME = re.compile(r"((ner|ne|bio)[ _-]?)?(tags?|labels?)|ner|spans|entities|ents|mentions", re.IGNORECASE)
HEADER_TOKEN = re.compile(r"tokens?|words?|text|form")
_HEADER_SEARCH = 6
_SAMPLED = 2000
_WIDEST = 30
_CONLLU_COLUMNS = 10
_TAG_KEY = re.compile(r"(?:name|ner?)=", re.IGNORECASE)
_TAG_IN_MISC = re.compile(rf"(?:^|\|){_TAG_KEY.pattern}([^|\s]+)", re.IGNORECASE)
_NUMBER = re.compile(r"-?\d{1,12}([.,]\d+)?([eE](-\d+|\+?\d\d?))?")


def _split_spaces(line: str) -> list[str]:
    if line == '""':  # An empty row of a sheet with one column.
        return []
    # Not str.split(), since a no-break space can be a token, or part of one.
    fields = [field for field in _unquoted(line.strip(" \t")).replace("\t", " ").split(" ") if field]
    if len(fields) > 4 and fields[1:3] == ["-X-", "_"] and not has_scheme(fields[-1]):
        # Label Studio writes these two fillers, and then a label with its spaces.
        return [*fields[:3], " ".join(fields[3:])]
    return fields


def _split_tabs(line: str) -> list[str]:
    if "\t" not in line.strip(" \t"):
        return _split_spaces(line)
    fields = [field.strip(" ") for field in line.rstrip(" \t").split("\t")]
    return [_unquoted(field) for field in fields] if '"' in line else fields


def _split_conllu(split: Callable[[str], list[str]], line: str) -> list[str]:
    """The last column, MISC, gives way to the tag in it, as in `SpaceAfter=No|name=B-PER`."""
    fields = split(line)
    if len(fields) == _CONLLU_COLUMNS:
        fields[-1] = found[1] if (found := _TAG_IN_MISC.search(fields[-1])) else "O"
    return fields


def _unquoted(field: str) -> str:
    """A spreadsheet quotes only what holds a quote or a separator; other quotes are part of the token."""
    content = unquoted(field)
    return content if content is not field and any(mark in content for mark in '",;') else field


def _csv_splitter(delimiter: str) -> Callable[[str], list[str]]:
    def split(line: str) -> list[str]:
        try:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
        except csv.Error:
            return [line]
        fields = [cell.strip(" ") for cell in cells]
        while fields and not fields[-1]:
            fields.pop()
        return fields

    return split


# The last two serve files in which every cell is quoted.
_CSV_SPLITTERS = {delimiter: _csv_splitter(delimiter) for delimiter in ",;|\t "}


@dataclass(frozen=True)
class Layout:
    split: Callable[[str], list[str]]
    columns: int
    # The lines at the top that are a header, or a title above one.
    preamble: int
    # The sampled rows that have all their columns.
    rows: list[list[str]]
    # Of the sampled lines, the share that are such rows.
    regularity: float
    # The name of each column, in lower case. Empty if there is no header.
    header: list[str]
    # The same, as written.
    titles: list[str]
    # The column that a header names for the tag, if it names just one.
    named_tags: int | None
    # The last column, or the last that holds tags where other things follow it.
    last_tags: int

    @property
    def tag_at(self) -> int:
        return self.last_tags if self.named_tags is None else self.named_tags

    @property
    def is_whole(self) -> bool:
        """Whether the sample is so small that it must be all of the file."""
        return len(self.rows) < _SAMPLED // 10

    @property
    def is_plain(self) -> bool:
        """Whether tabs or spaces alone separate the columns."""
        return self.split in (_split_tabs, _split_spaces) and self.columns > 1

    def column(self, index: int) -> list[str]:
        return [row[index] for row in self.rows]


@lru_cache(maxsize=4)  # A file is looked at when it is recognised, and again when it is read.
def find_layout(head: str) -> Layout:
    """The layout under which most lines at the start of a file have equally many columns and a tag."""
    lines = head.split("\n")
    lines = lines[:_SAMPLED] if len(head) < 60_000 else lines[:-1][:_SAMPLED]
    keyed = [line for line in lines if "=" in line and _TAG_KEY.search(line)]
    for split in (_split_tabs, *_CSV_SPLITTERS.values()):
        words = (row for row in map(split, keyed) if len(row) == _CONLLU_COLUMNS and row[0][:1].isdigit())
        if any(_TAG_IN_MISC.search(row[-1]) for row in words):
            return _layout(lines, partial(_split_conllu, split))
    by_tabs = _layout(lines, _split_tabs)
    if _merit(by_tabs)[:2] == (True, sum(map(bool, lines))):  # Every line has a tag, so no layout can do better.
        return by_tabs
    layouts = [by_tabs, _layout(lines, _split_spaces)]
    tagged = max(map(_merit, layouts))[1]
    # A delimiter that is in fewer lines than already have a tag cannot do better.
    hopeful = [split for mark, split in _CSV_SPLITTERS.items() if sum(mark in line for line in lines) >= tagged]
    return max([*layouts, *(_layout(lines, split) for split in hopeful)], key=_merit)


def is_break(first_field: str) -> bool:
    return first_field.upper() == DOCSTART or first_field.startswith(MEDLINE)


def id_in_break(first_field: str) -> str | None:
    return first_field.removeprefix(MEDLINE) if first_field.startswith(MEDLINE) else None


def holds_tags(cells: list[str]) -> bool:
    """Whether a column has nothing but O and tags such as B-PER, give or take a slip."""
    counts = Counter(cells)
    tags = sum(count for cell, count in counts.items() if cell == "O" or (len(cell) > 2 and has_scheme(cell)))
    return tags >= 0.9 * len(cells) > 0


def number_in(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def _merit(layout: Layout) -> tuple[bool, int, int]:
    if layout.columns < 2:
        return False, 0, 0
    return True, sum(map(has_scheme, layout.column(layout.tag_at))), len(layout.rows)


def _layout(lines: list[str], split: Callable[[str], list[str]]) -> Layout:
    rows = [split(line) for line in lines]
    widest = max(map(len, rows), default=0)
    if 2 < widest <= _WIDEST and not any(row[0] for row in rows if len(row) == widest):
        # A table that starts in the sheet's second column.
        return _layout(lines, lambda line: row[1:] if (row := split(line)) and not row[0] else row)
    preamble = next((number for number, row in enumerate(rows[:_HEADER_SEARCH], 1) if _is_header(row)), 0)
    if not preamble and rows and len(rows[0]) > 3 and any(HEADER_TOKEN.fullmatch(cell.lower()) for cell in rows[0]):
        # Columns that are all named for people or systems: no plain label stands above tags such as B-PER.
        preamble = int(any(row[-1].startswith(("B-", "I-")) for row in rows if row))
    if any(len(row) > 1 and (has_scheme(row[-1]) or "O" in row) for row in rows[:preamble]):
        preamble = 0
    titles = rows[preamble - 1] if preamble else []
    pairs = zip(lines[preamble:], rows[preamble:], strict=True)
    rows = [row for line, row in pairs if row and not is_break(row[0]) and not ("#" in line and _is_remark(line, row))]
    columns = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
    regular = [row for row in rows if len(row) == columns]
    titles = _column_names(titles, columns)
    header = [title.lower() for title in titles]
    named = [at for at, cell in enumerate(header) if _HEADER_TAG.fullmatch(cell)]
    regularity = len(regular) / len(rows) if rows else 0.0
    named_tags = named[0] if len(named) == 1 else None
    last_tags = _last_tags(regular, columns)
    return Layout(split, columns, preamble, regular, regularity, header, titles, named_tags, last_tags)


def _is_remark(line: str, row: list[str]) -> bool:
    return line.lstrip().startswith("# ") or (row[0] == "#" and not any(map(has_scheme, row)))


def _column_names(header: list[str], columns: int) -> list[str]:
    if not header:
        return []
    if header[1:3] == ["global.columns", "="]:
        header = header[3:]
    elif header[0] == "#" and len(header) > columns:
        header = header[1:]
    header = [cell.removeprefix("#").strip() for cell in header]
    # R leaves the column of row numbers out of the header.
    return ([""] * (columns - len(header)) + header)[:columns]


def _last_tags(rows: list[list[str]], columns: int) -> int:
    last = {row[-1] for row in rows}
    # Whole numbers may be classes, which are refused rather than passed over.
    if all(map(str.isdigit, last)) or (any(map(has_scheme, last)) and None in map(number_in, last)):
        return columns - 1
    for at in range(columns - 2, 0, -1):
        if "O" in (cells := [row[at] for row in rows]) and holds_tags(cells):
            return at
    return columns - 1


def _is_header(row: list[str]) -> bool:
    cells = [cell.lower().removeprefix("#").strip() for cell in row]
    if "=" in cells[2:4] and not cells[0]:  # A comment such as "# text = The gold label".
        return cells[1] == "global.columns"
    names_tags = any(_HEADER_TAG.fullmatch(cell) or GOLD_NAME.fullmatch(cell) for cell in cells)
    return len(row) > 1 and names_tags and any(map(HEADER_TOKEN.fullmatch, cells))
