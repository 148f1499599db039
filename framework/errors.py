"""The errors a user can cause. Each says where, what, and how to mend it."""

import difflib
import errno
import traceback
from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar, Self


class SpanbenchError(Exception):
    """Base of every error that is shown without a traceback."""

    exit_status: ClassVar[int] = 2

    def __init__(
        self,
        message: str,
        *,
        path: Path | str | None = None,
        line: int | None = None,
        hint: str | None = None,
        key: str | None = None,
    ) -> None:
        """`key` names the parameter at fault, so that the config loader can point at its line."""
        super().__init__(message)
        self.message = message
        self.path = path
        self.line = line
        self.hint = hint
        self.key = key

    def at(self, path: Path | str | None, line: int | None = None) -> Self:
        """Give the error a place, unless it already has one."""
        if self.path is None:
            self.path, self.line = path, self.line or line
        return self

    def __str__(self) -> str:
        # A value that is typed on the command line has a line too, but no file in which to look for it.
        place = "".join(f"{part}:" for part in (self.path, self.line) if part) if self.path else ""
        text = f"{place} {self.message}" if place else self.message
        return f"{text}\nhint: {self.hint}" if self.hint else text


class ConfigError(SpanbenchError):
    """A config, an option or a plugin is wrong."""


class CorpusError(SpanbenchError):
    """An input file cannot be read, or would be misread."""


class WorkLimitError(CorpusError):
    """A document would take too much work. `wrap_errors` says which."""


class OutputError(SpanbenchError):
    """Results cannot be written."""


class EngineError(SpanbenchError):
    """An engine, or another plugin's code, failed while it ran."""

    exit_status: ClassVar[int] = 3


def suggest(name: str, valid: Iterable[str]) -> str:
    """A hint that gives the nearest valid name, and then all of them."""
    names = sorted(valid)
    if not names:
        return "Nothing is valid here; remove it."
    by_folded = {candidate.casefold(): candidate for candidate in names}
    nearest = difflib.get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.5)
    guess = f"Did you mean '{by_folded[nearest[0]]}'? " if nearest else ""
    return f"{guess}Valid names: {', '.join(names)}."


def excerpt(text: str, limit: int = 60) -> str:
    """Quote user text for a message: short, and with control characters made visible."""
    return repr(text if len(text) <= limit else text[: limit - 1] + "…")


class wrap_errors:
    """Turn whatever a component's code raises into an `EngineError` that names the component.

    It is entered several times for each document, and a class is quicker than a generator.
    """

    __slots__ = ("_who",)

    def __init__(self, who: str) -> None:
        self._who = who

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if error is None:
            return
        if isinstance(error, EngineError):
            error.message = f"{self._who} failed: {error.message}"
        elif isinstance(error, WorkLimitError):
            error.message = f"{self._who} stopped: {error.message}"
        elif isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            hint = "Check the free space where the results go, and in the folder for temporary files (TMPDIR)."
            raise OutputError(f"the output of {self._who} cannot be written: {error.strerror}", hint=hint) from error
        elif isinstance(error, Exception | SystemExit) and not isinstance(error, SpanbenchError):
            raise EngineError(f"{self._who} failed: {describe_exception(error)}") from error


def describe_exception(error: BaseException) -> str:
    """An exception and the place that raised it, in one line."""
    frames = traceback.extract_tb(error.__traceback__)
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{place}"


def missing_file_hint(path: Path) -> str:
    folder = next((parent for parent in path.parents if parent.is_dir()), None)
    if folder is not None:
        hint = suggest(path.relative_to(folder).parts[0], [item.name for item in folder.iterdir()])
        if hint.startswith("Did you mean"):
            return hint.partition(" Valid names")[0]
    return "Check the path."
