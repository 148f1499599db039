"""Limits on input, well above real use. The variable SPANBENCH_LIMITS changes any of them."""

import gc
import os
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from spanbench.framework.errors import ConfigError, CorpusError, SpanbenchError, excerpt, suggest

VARIABLE = "SPANBENCH_LIMITS"
Name = Literal[
    "document", "line", "nesting", "unpacked", "expansion", "aliases", "gaps", "answer", "cells", "pairs", "steps"
]


class Limit(NamedTuple):
    default: int
    problem: str


LIMITS: dict[str, Limit] = {
    "document": Limit(500_000_000, "holds a text longer than {:,} characters or bytes"),
    "line": Limit(500_000_000, "has a line of more than {:,} bytes"),
    "nesting": Limit(100, "is nested too deeply: more than {:,} levels"),
    "unpacked": Limit(20_000_000_000, "unpacks to more than {:,} bytes"),
    "expansion": Limit(200, "unpacks to more than {:,} times its size"),
    "aliases": Limit(200_000, "expands to more than {:,} values through its aliases"),
    "gaps": Limit(1_000_000, "gaps may add up to {:,} characters in a document, and a hundred times that in a corpus"),
    "answer": Limit(2_000_000, "holds a model's answer of more than {:,} characters"),
    "cells": Limit(50_000_000, "is a table of more than {:,} cells"),
    "pairs": Limit(50_000_000, "make more than {:,} pairs to compare"),
    "steps": Limit(10, "takes the mapping's paths more than {:,} steps for each character"),
}
# A small file may pack as well as it likes.
_FREE_EXPANSION_BYTES = 20_000_000


def limit(name: Name) -> int:
    return _limits(os.environ.get(VARIABLE, ""))[name]


@lru_cache(maxsize=4)
def _limits(setting: str) -> dict[str, int]:
    values = {name: entry.default for name, entry in LIMITS.items()}
    for part in filter(str.strip, setting.split(",")):
        name, _, written = (piece.strip() for piece in part.lower().partition("="))
        try:
            value = int(float(written))
        except (ValueError, OverflowError):
            value = 0
        if value < 1:
            hint = "Write names with numbers from 1 up, without thousands separators: line=2e9,nesting=150."
            raise ConfigError(f"{VARIABLE} holds {excerpt(part)}", hint=hint)
        if name not in values:
            raise ConfigError(f"{VARIABLE} names the unknown limit {excerpt(name)}", hint=suggest(name, LIMITS))
        values[name] = value
    return values


def past_limit(
    name: Name, path: Path | None = None, line: int | None = None, *, kind: type[SpanbenchError] = CorpusError
) -> SpanbenchError:
    """The refusal, which names the limit and how to raise it."""
    most = limit(name)
    hint = f"If that is right, raise the limit in the environment: {VARIABLE}={name}={2 * most}"
    return kind(f"{LIMITS[name].problem.format(most)} (the limit `{name}`)", path=path, line=line, hint=hint)


def past_parser_depth(
    path: Path | None = None, line: int | None = None, *, kind: type[SpanbenchError] = CorpusError
) -> SpanbenchError:
    """The refusal when a parser gave up before `nesting` could be checked, as each does at some depth."""
    error = past_limit("nesting", path, line, kind=kind)
    error.message = "is nested too deeply for its parser, whatever the limit `nesting`"
    error.hint = f"Flatten it. {VARIABLE}=nesting=N allows a few hundred levels at most."
    return error


def check_nesting(value: object) -> None:
    """Refuse parsed JSON that is too deep. The collector lists a whole level's children at the speed of C."""
    level = [value]
    for _ in range(limit("nesting") + 1):
        if not (level := gc.get_referents(*level)):
            return
    raise past_limit("nesting")


def check_unpacked(size: int, packed: int, path: Path | None = None, *, free: int = _FREE_EXPANSION_BYTES) -> None:
    """Refuse `packed` bytes that give `size`. Up to `free` bytes, any expansion is allowed."""
    if size > limit("unpacked"):
        raise past_limit("unpacked", path)
    if size > max(free, limit("expansion") * packed):
        raise past_limit("expansion", path)


class Unpacking:
    """What one file on disk has unpacked to so far, with all that is packed inside it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._packed = path.stat().st_size
        self._sizes: dict[object, int] = {}
        self._total = 0

    def claim(self, part: object, size: int, *, packed: int | None = None) -> None:
        """`part` has given `size` bytes, from `packed` if that is known. Reading it again counts for nothing."""
        known = self._sizes.get(part, 0)
        if size > known:
            self._sizes[part] = size
            self._total += size - known
        check_unpacked(self._total, self._packed, self._path)
        if packed is not None:
            check_unpacked(size, packed, self._path)
