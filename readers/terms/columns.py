"""Finds the header of a table of terms, and what each column holds. What it has to infer, it says."""

import re
from collections.abc import Sequence
from itertools import groupby

from spanbench.framework.errors import CorpusError, excerpt
from spanbench.framework.notes import Notes
from spanbench.readers.terms.numbers import is_number
from spanbench.readers.terms.yes_no import yes_values

Row = tuple[int, list[str]]
Roles = dict[str, int]

HEADER_SEARCH = 8
_ACTER_LABEL = re.compile(r"(specific|common|ood)[_ ]term|named[_ ]entity", re.IGNORECASE)
_NAMES = {
    "term": r"(gold|extracted|candidate|predicted|ranked|reference|key)?(terms?|candidates?|words?|phrases?|ngrams?)"
    r"|termes?|t[eé]rminos?|begriffe?",
    "score": r"\w*score|cvalue|ncvalue|tfidf|weight|termhood|confidence|probability",
    "rank": r"rank(ing)?",
    "document": r"doc(ument)?(id|name)?|file(name)?|pmid",
    "label": r"label|category|type|class",
}
_NO_VALUE = re.compile(r"|-+|n/?a|nan|null|none|[-+]?inf(inity)?|#.*[!?]|#n/a", re.IGNORECASE)
_ADD_HEADER = "Add a header that names the columns: term, and any of score, rank, doc_id and label."
_SAY_HEADER = "header=true or header=false (with --gold-with or --pred-with, or under `with` in a config)"


def role_of(cell: str) -> str | None:
    name = re.sub(r"[\W_]", "", cell.lower())
    return next((role for role, pattern in _NAMES.items() if re.fullmatch(pattern, name)), None)


def is_acter_label(cell: str) -> bool:
    return _ACTER_LABEL.fullmatch(cell) is not None


def cell_at(row: Sequence[str], at: int) -> str:
    return row[at] if at < len(row) else ""


def find_header(rows: Sequence[Row], header: bool | None, notes: Notes) -> int | None:
    """The index of the header among the rows. `header` is the user's word on whether there is one."""
    if header is False or not rows:
        return None
    several = 2 * sum(_filled(row) > 1 for _, row in rows) >= len(rows)
    at = _header_of_table(rows, header) if several else _header_of_list(rows, header)
    if at is None:
        return 0 if header else None
    for _, row in rows[:at]:
        notes.count("lines above the header, skipped", excerpt(" | ".join(row)))
    line, row = rows[at]
    if header is None and len({role_of(cell) for cell in row} - {None}) < 2:
        notes.add(f"line {line}, {excerpt(' | '.join(row))}, is taken for a header; if it is a term, give header=false")
    return at


def _filled(row: Sequence[str]) -> int:
    return sum(map(bool, row))


def _is_data(row: Sequence[str]) -> bool:
    return _filled(row) > 1 and any(is_number(cell) or is_acter_label(cell) for cell in row)


def _header_of_table(rows: Sequence[Row], header: bool | None) -> int | None:
    top = [row for _, row in rows[:HEADER_SEARCH]]
    for at, row in enumerate(top):
        roles = {role_of(cell) for cell in row} - {None}
        if "term" in roles and len(roles) > 1 and not _is_data(row):
            return at
    first = next((at for at, row in enumerate(top) if _is_data(row)), None)
    if first is None or 2 * sum(_is_data(row) for _, row in rows[first:]) <= len(rows) - first:
        at = next((at for at, row in enumerate(top) if _filled(row) > 1), 0)
        # "word" with a label that other rows have too is a term.
        others = {cell for _, row in rows[at + 1 :] for cell in row} - {""}
        named = "term" in map(role_of, top[at]) and others.isdisjoint(c for c in top[at] if role_of(c) != "term")
        return at if named else None
    if not first:
        # pandas numbers the columns that have no name.
        return 0 if [cell for cell in top[0] if cell] in (["0", "1"], ["0", "1", "2"]) else None
    above = top[first - 1]
    typed = [at for at, cell in enumerate(top[first]) if at and (is_number(cell) or is_acter_label(cell))]
    cells = [cell_at(above, at) for at in typed]
    lacking = _filled(above) < 2 or any(_NO_VALUE.fullmatch(cell) or re.search(r"\d", cell) for cell in cells)
    if lacking and not header and not any(map(role_of, above)):
        raise CorpusError(
            f"{excerpt(' | '.join(above))} may be a title, or a term that lacks the score or label of those below",
            line=rows[first - 1][0],
            hint=f"Remove or complete the line, or give {_SAY_HEADER}.",
        )
    return first - 1


def _header_of_list(rows: Sequence[Row], header: bool | None) -> int | None:
    if "term" in map(role_of, rows[0][1]):
        return 0
    for at, (line, row) in enumerate(rows[1:HEADER_SEARCH], 1):
        if "".join(row).lower() in ("term", "terms"):
            if header:
                return at
            message = f"{excerpt(''.join(row))} may be a header below a title, or a term"
            raise CorpusError(message, line=line, hint=f"Say which with {_SAY_HEADER}.")
    return None


def named_roles(header: Row, rows: Sequence[Row], notes: Notes) -> Roles | None:
    """The columns that a header names, or None if it names no column of terms."""
    line, names = header
    roles: Roles = {}
    for role in _NAMES:
        columns = [at for at, name in enumerate(names) if role_of(name) == role]
        columns = [at for at in columns if names[at].lower() == role] or columns
        if len(columns) > 1:
            message = f"the columns {' and '.join(excerpt(names[at]) for at in columns)} may each be the {role}"
            raise CorpusError(message, line=line, hint=f"Name just the right one `{role}`.")
        if columns:
            roles[role] = columns[0]
    if "term" not in roles:
        if len(roles) == _filled(names) > 0:
            raise CorpusError("the header has no column of terms", line=line, hint=_ADD_HEADER)
        return None
    others = [at for at, name in enumerate(names) if name and at not in roles.values()]
    numeric = [at for at in others if _is_numeric(_column(rows, at)) and not _counts_up(_column(rows, at))]
    numeric = [at for at in numeric if not re.search(r"(?i)(\b|_)id$|^(no|nr|index)\b", names[at])]
    if numeric and not roles.keys() & {"score", "rank"}:
        if len(numeric) > 1:
            message = f"the columns {' and '.join(excerpt(names[at]) for at in numeric)} may each be the score"
            raise CorpusError(message, line=line, hint="Name the right one `score`.")
        roles["score"] = numeric[0]
        notes.add(f"the column {excerpt(names[numeric[0]])} is taken for the score")
    for at in others:
        notes.count("columns that are not read", excerpt(names[at]), times=at not in roles.values(), examples=8)
    return roles


def inferred_roles(rows: Sequence[Row], notes: Notes, *, headed: bool) -> Roles:
    """The columns of a table that does not name them, by what they hold."""
    columns = {at: cells for at in range(max(len(row) for _, row in rows)) if any(cells := _column(rows, at))}
    texts = [at for at, cells in columns.items() if not _is_numeric(cells)] or [min(columns)]
    numeric = [at for at in columns if at not in texts]
    roles = _text_roles([columns[at] for at in texts], texts, scored=bool(numeric))
    if counter := [at for at in numeric if _counts_up(columns[at], within=columns.get(roles.get("document", -1)))]:
        roles["rank"] = counter[0]
        numeric.remove(counter[0])
    if (
        numeric
        and numeric[0] < roles["term"]
        and "document" not in roles
        and all(map(str.isdigit, columns[numeric[0]]))
    ):
        values = [float(cell) for cell in columns[numeric[0]]]
        if len(numeric) == 2 and numeric[1] > roles["term"]:
            roles["document"] = numeric.pop(0)
        elif values != sorted(values, reverse=True):
            raise CorpusError(f"column {numeric[0] + 1} may hold scores, ranks or document ids", hint=_ADD_HEADER)
    if len(numeric) > 1:
        raise CorpusError(f"{len(numeric)} columns hold numbers, and any may be the score", hint=_ADD_HEADER)
    if numeric:
        roles["score"] = numeric[0]
    for at in columns:
        notes.count("columns that are not read", f"column {at + 1}", times=at not in roles.values())
    order = sorted(roles, key=roles.__getitem__)
    if order not in (["term", "score"], ["term", "label"]) or not _is_data(rows[0][1]):
        first = excerpt(cell_at(rows[0][1], roles["term"]))
        reading = f"the columns are read as {', '.join(order)}, and " if len(order) > 1 else ""
        notes.add(
            f"{'the header names no term' if headed else 'there is no header'}: {reading}the first term is {first}"
        )
    return roles


def _text_roles(columns: Sequence[list[str]], places: Sequence[int], *, scored: bool) -> Roles:
    if len(columns) == 1:
        return {"term": places[0]}
    for at, cells in enumerate(columns):
        if 2 * sum(map(is_acter_label, cells)) > _filled(cells):
            # A label follows its term, so what comes after the label is something else.
            rest = slice(at) if at else slice(1, None)
            return _text_roles(columns[rest], places[rest], scored=scored) | {"label": places[at]}
    if len(columns) == 2:
        if yes_values(columns[0]) and not yes_values(columns[1]):
            return {"label": places[0], "term": places[1]}
        first, second = (len(set(cells)) for cells in columns)
        like_ids = all(re.fullmatch(r"\S*\d\S*", cell) for cell in columns[0])
        if first < second or like_ids:
            return {"document": places[0], "term": places[1]}
        if first > second or (not scored and first == len(columns[0])):
            return {"term": places[0], "label": places[1]}
    hint = f"{_ADD_HEADER} Put a term that holds the separator in quotes."
    raise CorpusError(f"{len(columns)} columns hold text, and any may be the term", hint=hint)


def further_columns(header: Row | None, rows: Sequence[Row], roles: Roles) -> dict[str, int]:
    """The place of each column that says something about a term, under the name by which a message calls it."""
    names = header[1] if header else []
    taken = [roles.get(role) for role in ("term", "document", "rank")]
    columns: dict[str, int] = {}
    for at in range(max(len(row) for _, row in rows)):
        if at not in taken and (cell_at(names, at) or not _counts_up(_column(rows, at))):
            name = cell_at(names, at)
            columns[f"the column {excerpt(name)}" if names.count(name) == 1 and name else f"column {at + 1}"] = at
    return columns


def _column(rows: Sequence[Row], at: int) -> list[str]:
    return [cell_at(row, at) for _, row in rows]


def _is_numeric(cells: Sequence[str]) -> bool:
    """Mostly numbers: a slip in a column of scores is then refused with its line."""
    return 2 * sum(map(is_number, cells)) > sum(not _NO_VALUE.fullmatch(cell) for cell in cells)


def _counts_up(cells: Sequence[str], within: Sequence[str] | None = None) -> bool:
    """Whether the cells number the rows from 0 or 1, or those of each document that is named `within`."""
    sizes = [len(list(group)) for _, group in groupby(within or ())]
    numberings = (
        [str(number) for size in parts for number in range(start, start + size)]
        for start in (0, 1)
        for parts in ([len(cells)], sizes)
    )
    return len(cells) > 1 and list(cells) in numberings
