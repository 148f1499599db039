"""CSV or TSV with a row for each sentence, whose cells hold its tokens and tags: as lists, or joined by spaces."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from typing import Any

from spanbench.framework.errors import CorpusError, excerpt
from spanbench.framework.input.files import File
from spanbench.framework.limits import limit
from spanbench.readers.formats.table.header import ROW_NUMBERS, plain_name, possible_headers
from spanbench.readers.parsing.tables import cells_up_to, table_rows

# The first that is there holds the tokens.
_TOKENS = ("tokens", "words", "token", "word", "sentence", "sentences", "sent", "text")
_TAG = re.compile(r"O|[BIESLU]-\S+")
_SIGN = re.compile(r"""\[ *+(?:["'\d]|np\.)|\b(?:O|[BIESLU]-\w++) (?:O\b|[BIESLU]-)""")
_VALUE = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+"|-?\d{1,18}+(?![\d.])|\.\.\."""
# Flat, so there is no nesting to limit. NumPy writes an array with no commas, and its items in a list as np.str_('O').
_LIST = re.compile(rf"\[\s*+(?:(?:{_VALUE}|np\.\w++\((?:{_VALUE})\))\s*+,?\s*+)*+\]")
_ITEM = re.compile(rf"(?:np\.\w++\()?({_VALUE})")


def holds_sentences(head: str) -> bool:
    return _header(head) is not None and _SIGN.search(head) is not None


def sentence_rows(file: File, encoding: str) -> Iterator[dict[str, Any]]:
    """Each row as a record with `tokens`. What a column holds is told from all its cells, since a text may be any."""
    lines, columns = _columns(file, encoding)
    text = next(name for wanted in _TOKENS for name in columns if plain_name(name) == wanted)
    values: dict[str, list[Any]] = {}
    for name, cells in {text: columns[text], **columns}.items():
        if 2 * sum(_LIST.fullmatch(cell) is not None for cell in cells) > sum(map(bool, cells)):
            with warnings.catch_warnings(action="ignore"):  # Python warns of an escape that it does not know.
                items = [_list(cell, name, file, line) for line, cell in zip(lines, cells, strict=True)]
        else:
            items = [cell.split() for cell in cells]
            if name != text and not (any(len(row) > 1 for row in items) and _are_tags(items, values["tokens"])):
                values[name] = cells
                continue
        values["tokens" if name == text else name] = items
    lists = [name for name in values if name != "tokens" and values[name] and isinstance(values[name][0], list)]
    if not lists:
        raise CorpusError("has no column with a tag for each token", path=file.path, hint="Save spans as JSON Lines.")
    for name in lists:
        are_tags = _are_tags(values[name], values["tokens"])
        for line, tokens, tags, cell in zip(lines, values["tokens"], values[name], columns[name], strict=True):
            # An empty cell would otherwise count as a sentence with no mentions.
            if len(tokens) != len(tags) and (are_tags or not cell):
                message = f"has {len(tokens)} tokens under '{text}' and {len(tags)} tags under '{name}'"
                raise CorpusError(message, path=file.path, line=line, hint="Give each token one tag.")
    return (dict(zip(values, row, strict=True)) for row in zip(*values.values(), strict=True))


def _header(head: str) -> tuple[str, int] | None:
    """The delimiter and the line."""
    for cells, delimiter, line in () if head.lstrip().startswith(("{", "[", "<")) else possible_headers(head):
        if sum(map(bool, cells)) > 1 and not set(map(plain_name, cells)).isdisjoint(_TOKENS):
            return delimiter, line
    return None


def _columns(file: File, encoding: str) -> tuple[list[int], dict[str, list[str]]]:
    """The line of each row, and the cells under each name."""
    delimiter, first = _header(file.head(encoding)) or (",", 1)
    with cells_up_to(limit("line")):
        rows = [row for row in table_rows(file, encoding, multiline=True, delimiter=delimiter) if row[0] >= first]
    names = rows.pop(0)[1] if rows else []
    places = {name: at for at, name in enumerate(names) if not ROW_NUMBERS.fullmatch(plain_name(name))}
    if set(map(plain_name, places)).isdisjoint(_TOKENS) or any(names.count(name) > 1 for name in places):
        hint = "Give it a header such as tokens,gold,bert."
        raise CorpusError("needs a column of tokens, and a different name for each column", path=file.path, hint=hint)
    for line, cells in rows:
        if len(cells) > len(names):
            hint = "Put each cell in double quotes, and double those inside it."
            raise CorpusError("has a row with more cells than its header", path=file.path, line=line, hint=hint)
        cells += [""] * (len(names) - len(cells))
    return [line for line, _ in rows], {name: [cells[at] for _, cells in rows] for name, at in places.items()}


def _are_tags(rows: list[list[Any]], tokens: list[list[Any]]) -> bool:
    """Most are written as tags, or they are plain labels beside O, one for each token."""
    items = [str(item) for row in rows for item in row]
    tags = set(filter(_TAG.fullmatch, set(items)))
    if 2 * sum(item in tags for item in items) > len(items):
        return True
    return bool(tags) and rows != tokens and list(map(len, rows)) == list(map(len, tokens))


def _list(cell: str, name: str, file: File, line: int) -> list[Any]:
    problem = "is not a list of tokens or tags"
    if not cell or _LIST.fullmatch(cell):
        try:
            if "..." not in (items := _ITEM.findall(cell)):
                return list(map(_value, items))
            problem = "is an array that NumPy cut short with '...'"
        except (SyntaxError, ValueError):
            pass
    hint = "Write the file again from lists, as with df[name] = df[name].map(list), or as JSON Lines."
    raise CorpusError(f"the cell under '{name}' {problem}: {excerpt(cell)}", path=file.path, line=line, hint=hint)


def _value(item: str) -> Any:
    if item[0] not in "'\"":
        return int(item)
    if "\\" not in item:
        return item[1:-1]
    try:
        # JSON first: Python would keep the backslash of \/ and leave a surrogate pair apart.
        return json.loads(item)
    except ValueError:
        return ast.literal_eval(item)
