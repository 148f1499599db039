"""What the readers of JSON share: parsing, with line numbers, and telling the formats apart."""

import json
import math
import re
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from typing import Any

from spanbench.framework.errors import CorpusError, excerpt
from spanbench.framework.input.files import File
from spanbench.framework.limits import check_nesting, limit, past_parser_depth

Shortcut = Callable[[list[str], int], object]
"""Is given some lines and the number of the first. Unless it returns None, its result stands for all their values."""

_BLOCK_CHARACTERS = 2**15
_SPACE = re.compile(r"[\s\ufeff]*")
# spaCy's training pair, `["text", {...}]`, is an array that stands for one document.
_PAIR = re.compile(r'\[\s*"')
_OPENING = re.compile(r'\s*(?:\{\s*["}]|(?:\[\s*){1,2}(?:\{\s*["}]|"|\]\s*(?:$|,?\s*\[\s*[{\]])))')
_TOKEN = re.compile(r'"((?:[^"\\]|\\.)*+)(?:"(\s*:)?|\\?$)|[{}]', re.DOTALL)
_CAS_OPENING = re.compile(r'\s*\{\s*"%(?:TYPES|FEATURE_STRUCTURES|HEADER)"\s*:')
_SPAN_KEYS = {
    "text",
    "tokens",
    "spans",
    "entities",
    "ents",
    "mentions",
    "label",
    "labels",
    "annotations",
    "document_ids",
}


def json_items(
    file: File, encoding: str, *, whole: bool = False, shortcut: Shortcut | None = None
) -> Iterator[tuple[int, Any]]:
    """The values in a file of JSON or JSON Lines, each with its line. An outer array is taken apart, unless `whole`."""
    deepest = limit("nesting")
    with file.open_text(encoding) as stream:
        number, line = next(((at, line) for at, line in enumerate(stream, file.first_line) if line.strip()), (0, ""))
        try:
            items = list(_numbered(line.rstrip("\n"), number, file, whole, deepest))
        except CorpusError:
            if file.first_line > 1:
                raise
            if not is_json(file.head(encoding)) and (refusal := file.refusal(encoding)):
                raise refusal from None
            # The first line is no whole value, so this is not JSON Lines.
            yield from _numbered(line + stream.read(), number, file, whole, deepest)
            return
        yield from items
        while lines := stream.readlines(_BLOCK_CHARACTERS):
            first, number = number + 1, number + len(lines)
            if shortcut and (block := shortcut(lines, first)) is not None:
                yield first, block
                continue
            for at, line in enumerate(lines, first):
                yield from list(_numbered(line.rstrip("\n"), at, file, whole, deepest))


def _numbered(source: str, first_line: int, file: File, whole: bool, deepest: int) -> Iterator[tuple[int, Any]]:
    line, counted = first_line, 0
    may_be_too_deep = len(source) > _BLOCK_CHARACTERS or source.count("{") + source.count("[") >= deepest
    try:
        for position, value in _values(source, whole):
            line += source.count("\n", counted, position)
            counted = position
            if may_be_too_deep:
                check_nesting(value)
            yield line, value
    except CorpusError as error:
        raise error.at(file.path, line) from None
    except RecursionError:
        raise past_parser_depth(file.path, line) from None
    except json.JSONDecodeError as error:
        raise CorpusError(
            f"is not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}",
            path=file.path,
            line=first_line + error.lineno - 1,
            hint="Check that the file is whole, that strings are in double quotes, "
            "and that JSON Lines has one whole object on each line.",
        ) from None


def _values(source: str, whole: bool) -> Iterator[tuple[int, Any]]:
    position = _skip(source, 0)
    while position < len(source):
        if source[position] == "[" and not whole and not _PAIR.match(source, position):
            end = yield from _elements(source, position)
        else:
            value, end = _decode(source, position)
            yield position, value
        position = _skip(source, end)


def _elements(source: str, opening: int) -> Generator[tuple[int, Any], None, int]:
    position = _skip(source, opening + 1)
    while not source.startswith("]", position):
        value, end = _decode(source, position)
        yield position, value
        position = _skip(source, end)
        if source.startswith(",", position):
            position = _skip(source, position + 1)
        elif not source.startswith("]", position):
            raise json.JSONDecodeError("Expecting ',' or ']'", source, position)
    return position + 1


def _skip(source: str, position: int) -> int:
    space = _SPACE.match(source, position)
    return space.end() if space else position


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """`json` alone would keep the last value of a repeated key, and drop the others in silence."""
    entries = dict(pairs)
    if len(entries) < len(pairs):
        keys = sorted(key for key, _ in pairs)
        raise ValueError(f"the key {excerpt(next(a for a, b in pairwise(keys) if a == b))} is repeated")
    return entries


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)


def _decode(source: str, position: int) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(source, position)
    except json.JSONDecodeError:
        raise
    except ValueError as error:
        raise json.JSONDecodeError(f"{error}, in the value that starts", source, position) from None


def is_json(head: str) -> bool:
    return _OPENING.match(head) is not None


@lru_cache(maxsize=64)  # Several readers ask about the same files.
def json_format(head: str) -> str | None:
    """The reader for a file that starts so. One function decides for all, so no two of them can fit."""
    if not is_json(head):
        return None
    # Each file of such a corpus is asked about, and listing its keys would take longer than parsing it.
    keys = {"%types"} if _CAS_OPENING.match(head) else _first_keys(head)
    if keys & {"%types", "%feature_structures", "%header", "_views", "_context"}:
        return "cas-json"
    if keys & {"documents.passages", "passages.offset", "pubtator3"} or keys >= {"source", "key", "documents"}:
        return "bioc"
    if keys & {"annotations.result", "completions.result", "predictions.result", "label.labels"}:
        return "label-studio"
    # In JSON-MIN a span has `labels`, under a key that the project chose.
    if "annotation_id" in keys and any(key.endswith((".labels", ".taxonomy")) or key == "lead_time" for key in keys):
        return "label-studio"
    if any(key.startswith("data.") for key in keys) and keys & {"annotations", "completions", "predictions"}:
        return "label-studio"
    return "jsonl" if keys & _SPAN_KEYS else None


def _first_keys(head: str) -> set[str]:
    """The keys of the first object, and as `outer.inner` those one level down. The text may stop anywhere."""
    keys: set[str] = set()
    depth, outer = 0, ""
    for token in _TOKEN.finditer(head):
        if token[1] is None:
            depth += 1 if token[0] == "{" else -1
            if not depth:
                break
        elif token[2] and depth == 1:
            keys.add(outer := token[1].strip().lower())
        elif token[2] and depth == 2:
            keys.add(f"{outer}.{token[1].strip().lower()}")
    return keys


@lru_cache(maxsize=1)
def key_paths(head: str) -> frozenset[str]:
    """The keys of all objects, as `a.b.c` down to the fourth level. Arrays are no level. The text may stop anywhere."""
    paths: set[str] = set()
    open_keys: list[str] = []
    for token in _TOKEN.finditer(head):
        if token[0] == "{":
            open_keys.append("")
        elif token[0] == "}":
            del open_keys[-1:]
        elif token[2] and 0 < len(open_keys) <= 4:
            open_keys[-1] = token[1].strip().lower()
            paths.add(".".join(open_keys))
    return frozenset(paths)


def folded(item: Any, what: str) -> dict[str, Any]:
    """An object's entries under keys in lower case, without padding. `what` names it in an error."""
    if not isinstance(item, dict):
        raise CorpusError(f"{what} must be a JSON object, but is {excerpt(str(item))}")
    keys = {key.strip().lower(): value for key, value in item.items()}
    # Keys that differ only in case stay apart, and the one in lower case is the one that is read.
    return keys if len(keys) == len(item) else keys | item


def objects(keys: Mapping[str, Any], key: str) -> list[dict[str, Any]]:
    """The list of objects under `key`, folded. It may be absent."""
    value = keys.get(key) or []
    if not isinstance(value, list):
        raise CorpusError(f"'{key}' must be a list, but is {excerpt(str(value))}")
    return [folded(item, f"each of '{key}'") for item in value]


def string(keys: Mapping[str, Any], key: str) -> str | None:
    value = keys.get(key)
    if value is not None and not isinstance(value, str):
        raise CorpusError(f"'{key}' must be a string, but is {excerpt(str(value))}")
    return value


def name(value: Any) -> str:
    """An id or a label, also where a table turned 7 into 7.0."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, list | dict):
        raise CorpusError(f"an id or label must be a string or number, but is {excerpt(str(value))}")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def whole_number(value: Any, what: str = "offset") -> int:
    """Also where a table turned 3 into 3.0 or "3"."""
    try:
        if (number := float(value)).is_integer() and not isinstance(value, bool):
            return int(number)
    except (TypeError, ValueError, OverflowError):
        pass
    problem = f"the {what} is missing" if value is None else f"the {what} {excerpt(str(value))} is not a whole number"
    raise CorpusError(problem, hint="Offsets and lengths count characters, from 0.")


def score(value: Any) -> float | None:
    if value is None or value == "":
        return None
    with suppress(TypeError, ValueError, OverflowError):
        if math.isfinite(number := float(value)):
            return number
    raise CorpusError(f"the score {excerpt(str(value))} is not a finite number", hint="Mend it, or leave it out.")
