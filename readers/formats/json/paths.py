# The library has no type annotations.
# mypy: allow-subclassing-any, allow-untyped-decorators
"""JMESPath, changed in three ways: keys match in any letter case, each key that is read is known, and work is limited.

Only a corpus with a mapping imports this module.
"""

import gc
import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.functions import Functions, signature
from jmespath.visitor import Options, TreeInterpreter

from spanbench.framework.errors import ConfigError, CorpusError, excerpt
from spanbench.framework.limits import limit, past_limit
from spanbench.readers.formats.json.keys import filled
from spanbench.readers.parsing.json_files import name

# Short enough that neither the parser nor the interpreter runs out of stack.
_LONGEST = 300
# Any value may take this many steps, before it is measured for the limit.
_FREE_STEPS = 100_000
_SYNTAX = "A path is JMESPath, such as result.spans or labels[0].value. Put a key with other signs in double quotes."


def parsed(path: str) -> Any:
    if len(path) > _LONGEST:
        raise ConfigError(f"the path {excerpt(path)} is longer than {_LONGEST} characters", key="mapping")
    try:
        return jmespath.compile(path).parsed
    except (ValueError, RecursionError):
        raise ConfigError(f"{excerpt(path)} is not a path", key="mapping", hint=_SYNTAX) from None


class _Functions(Functions):
    def __init__(self, spend: Callable[[int], None]) -> None:
        self.file, self._spend = "", spend

    @signature({"types": ["string"]}, {"types": ["array-string"]})
    def _func_join(self, separator: str, strings: list[str]) -> str:
        self._spend(len(separator) * len(strings))
        return separator.join(strings)

    @signature()
    def _func_file(self) -> str:
        return self.file

    @signature({"types": ["string", "null"]})
    def _func_stem(self, file: str | None) -> str | None:
        return file and PurePosixPath(file).stem

    # JMESPath's own also spells out lists, at a cost that no count of steps would see.
    @signature({"types": ["string", "number", "boolean", "null"]})
    def _func_to_string(self, value: Any) -> str:
        return "" if value is None else name(value)


class Paths(TreeInterpreter):
    """Follows paths through one JSON value after another. Call `start` before each."""

    def __init__(self) -> None:
        self._own_functions = _Functions(self._spend)
        super().__init__(Options(custom_functions=self._own_functions))
        self._trees: dict[str, Any] = {}
        self.allow_steps_for(None)
        self._read: dict[int, set[str]] = defaultdict(set)
        # An object that a path has built must live on, or another would get its id.
        self._objects: list[Any] = []

    def allow_steps_for(self, value: Any) -> None:
        """For a value of the file, with all the documents and spans in it."""
        self._steps_left, self._unmeasured = _FREE_STEPS, value

    def start(self, file: str) -> None:
        self._own_functions.file = file
        self._read.clear()
        self._objects.clear()

    def find(self, path: str, value: Any) -> Any:
        if path not in self._trees:
            self._trees[path] = parsed(path)
        try:
            return self.visit(self._trees[path], value)
        except (JMESPathError, ValueError, TypeError, OverflowError, RecursionError) as error:
            # The library's message may spell out a whole value.
            what = getattr(error, "function_name", None)
            reason = f"{what}() is given the wrong kind or number of values" if what else excerpt(str(error), 80)
            raise CorpusError(f"the path {excerpt(path, 80)} cannot be followed: {reason}", hint=_SYNTAX) from None

    def holds(self, path: str, value: Any) -> Any:
        """As `find`, for a condition: the keys that it looks at are not thereby read."""
        read, self._read = self._read, defaultdict(set)
        try:
            return self.find(path, value)
        finally:
            self._read = read

    def rest(self, value: Any) -> dict[str, Any]:
        """The entries that no path has read. Those of an object that was read in part are named `outer.inner`."""
        return dict(self._unread(value, "", is_top=True))

    def _unread(self, value: Any, prefix: str, *, is_top: bool = False) -> Iterator[tuple[str, Any]]:
        if isinstance(value, list):
            for item in value:
                yield from self._unread(item, prefix)
        elif isinstance(value, dict) and (is_top or id(value) in self._read):
            read = self._read.get(id(value), ())
            for key in value if is_top else filled(value):
                if key in read:
                    yield from self._unread(value[key], f"{prefix}{key}.")
                else:
                    yield prefix + key, value[key]

    def leave_to_others(self, values: list[Any]) -> None:
        """Keep these objects, whose keys are accounted for elsewhere, out of the `rest` of what holds them."""
        for value in values:
            self._read.pop(id(value), None)

    def visit(self, node: Any, *arguments: Any) -> Any:
        result = super().visit(node, *arguments)
        self._spend(1)
        # A short path can double a value again and again, as [@, @] does. Each item and character counts.
        level = [result] if node["type"].startswith("multi_select") and len(node["children"]) > 1 else []
        while level := [value for value in level if isinstance(value, list | dict | str)]:
            self._spend(sum(map(len, level)))
            level = gc.get_referents(*level)
        return result

    def _spend(self, steps: int) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            self._steps_left += limit("steps") * len(json.dumps(self._unmeasured)) if self._unmeasured else 0
            self._unmeasured = None
            if self._steps_left < 0:
                raise past_limit("steps")

    def visit_field(self, node: Any, value: Any) -> Any:
        if not isinstance(value, dict):
            return None
        key = node["value"]
        if key not in value:
            key = next((other for other in value if other.strip().lower() == key.lower()), key)
        self._read[id(value)].add(key)
        self._objects.append(value)
        return value.get(key)
