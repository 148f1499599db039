"""Rows with an id and an answer, from JSON Lines or a table."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from spanbench.framework.errors import CorpusError
from spanbench.framework.input.files import File
from spanbench.framework.limits import limit
from spanbench.readers.formats.table.header import LINES_TO_THE_HEADER, plain_name, possible_headers
from spanbench.readers.parsing.binary_tables import COLUMNAR, columnar_rows, sheets_of
from spanbench.readers.parsing.json_files import is_json, json_items
from spanbench.readers.parsing.tables import cells_up_to, table_rows

ID_KEYS = (
    *("custom_id", "id", "doc_id", "document_id", "docid", "pmid", "note_id", "text_id", "sentence_id"),
    *("document", "doc", "file", "filename", "file_name", "idx", "index"),
)
ANSWER_KEYS = (
    *("answer", "response", "completion", "output", "reply", "generation", "generated_text"),
    *("raw_answer", "raw_response", "raw_output", "model_answer", "model_response", "model_output"),
    *("llm_answer", "llm_response", "llm_output", "prediction", "choices"),
)
# Rows with these have offsets, tags or identifiers, and are in another format.
_OTHER_KEYS = re.compile(
    r'(?<!\\)"(?:(?:start|begin|end)(?:_\w+)?|offsets?|tokens|words|tags|ner_tags|document_ids)"\s*:|\[\s*\d+\s*,\s*\d+\s*[,\]]',
    re.IGNORECASE,
)
_OTHER_COLUMN = re.compile(
    r"(?:char_|span_)?(?:start|begin|end)(?:_offset|_char|_index|_pos\w*)?|offset|token|word|tag"
)
_LIST_KEYS = ("entities", "spans", "mentions")
_JSON_KEY = re.compile(r'(?<!\\)"([^"\\]{1,40})"\s*:\s*(?!"(?:accept|reject|ignore)")\S')


def has_offsets(head: str) -> bool:
    return is_json(head) and _OTHER_KEYS.search(head) is not None


def holds_rows(head: str) -> bool:
    """Whether a file that starts so has an answer for each of several documents."""
    if not is_json(head):
        return _header(head, ID_KEYS, ANSWER_KEYS) is not None
    with suppress(ValueError, RecursionError):
        # Numbers inside the model's own words do not make this another format.
        rows = [json.loads(line) for line in head.split("\n")[:-1] if line.strip()]
        if rows and all(isinstance(row, dict) and set(map(plain_name, row)) & set(ANSWER_KEYS) for row in rows):
            head = json.dumps([{k: "" if _is_raw(k, v) else v for k, v in row.items()} for row in rows])
    keys = set(map(plain_name, _JSON_KEY.findall(head)))
    lists_strings = re.search(rf'"(?:{"|".join(_LIST_KEYS)})"\s*:\s*(?:\[\s*){{1,2}}(?:\{{\s*)?"', head) is not None
    return not has_offsets(head) and (not keys.isdisjoint(ANSWER_KEYS) or (lists_strings and "id" in keys))


def _is_raw(key: str, value: object) -> bool:
    """A model's own words, or a chat completion. A tagger's offsets under such a key are neither."""
    if plain_name(key) not in ANSWER_KEYS or value in ("accept", "reject", "ignore"):
        return False
    return isinstance(value, str) or '"choices"' in json.dumps({key: value})


def rows_of(
    file: File, encoding: str, id_keys: Sequence[str], answer_keys: Sequence[str]
) -> Iterator[tuple[int, Mapping[str, Any]]]:
    """Each row with its line, under plain keys."""
    head = file.head(encoding)
    if is_json(head):
        for line, item in json_items(file, encoding):
            if not isinstance(item, dict):
                raise CorpusError("holds something other than an object", path=file.path, line=line)
            yield line, {plain_name(key): value for key, value in item.items()}
        return
    if (header := _header(head, id_keys, answer_keys)) is None:
        hint = "Give it a header with `id` and `answer`, or name your columns in `id_field` and `answer_field`."
        raise CorpusError("has no columns for an id and an answer", path=file.path, hint=hint)
    delimiter, names = header
    with cells_up_to(limit("line")):
        rows = iter(list(table_rows(file, encoding, multiline=True, delimiter=delimiter)))
    if not any(set(map(plain_name, cells)) & set(answer_keys) for _, cells in rows):
        raise CorpusError("has a quote above its header that is never closed", path=file.path, hint="Remove it.")
    for line, cells in rows:
        if "".join(cells).strip() == "```":
            continue  # The end of a code fence, whose start is above the header.
        if len(cells) > len(names):
            hint = "Put each answer in double quotes, and double those inside it."
            raise CorpusError("has a row with more cells than its header", path=file.path, line=line, hint=hint)
        row = dict.fromkeys(names, "") | dict(zip(names, cells, strict=False))
        # A data frame writes the id 7 as 7.0.
        yield line, row | {key: re.sub(r"^(\d+)\.0$", r"\1", row[key]) for key in id_keys if key in row}


def binary_rows(file: File, id_keys: Sequence[str]) -> Iterator[dict[str, Any]]:
    """The rows of a Parquet file, or those below a header with an id in the sheets of a workbook."""
    if file.suffix in COLUMNAR:
        yield from columnar_rows(file)
        return
    for sheet in sheets_of(file).values():
        rows = (row for _, row in sheet)
        for cells in islice(rows, LINES_TO_THE_HEADER):
            if not set(map(plain_name, cells)).isdisjoint(id_keys):
                yield from (dict(zip(map(str, cells), row, strict=True)) for row in rows)


def answer_key(row: Mapping[str, Any], named: str | None) -> str:
    found = [key for key in ([named] if named else ANSWER_KEYS) if key in row]
    found = found or [key for key in _LIST_KEYS if key in row and not named]
    if len(found) != 1:
        problem = f"has several answers in a row: {', '.join(found)}" if found else "has a row with no answer"
        raise CorpusError(problem, hint="Name the key or column of the model's answer: --pred-with answer_field=NAME.")
    return found[0]


def _header(head: str, id_keys: Sequence[str], answer_keys: Sequence[str]) -> tuple[str, list[str]] | None:
    """The delimiter and the names."""
    for cells, delimiter, _ in possible_headers(head):
        names = list(map(plain_name, cells))
        if set(names) & set(id_keys) and set(names) & set(answer_keys) and not any(map(_OTHER_COLUMN.fullmatch, names)):
            return delimiter, names
    return None
