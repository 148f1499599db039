"""Writes a file or a folder whole or not at all: in a hidden folder beside it, and then by a rename."""

import hashlib
import itertools
import os
import re
import shutil
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from spanbench.framework.errors import OutputError

_STAGING = re.compile(r"\.(.*)\.[0-9a-f]{8}\.(?:partial|earlier)", re.DOTALL)
# File systems allow names of 255 bytes, and the hidden folder's name is longer than its target's.
_LONGEST_NAME_BYTES = 200


@contextmanager
def staged(target: Path, check: Callable[[], None] = lambda: None) -> Iterator[Path]:
    """A path with the name of `target`, at which to make a file or folder. On success it takes the target's place.

    `check` refuses a target that must not be replaced. It is asked before the work, and again after it.
    """
    real = Path(os.path.realpath(target))
    try:
        remove_stale(real)
        check()
        with _parents_made(real), _staging_folder(real) as staging:
            new = staging / (target.name if target.name not in ("", "..") else real.name)
            yield new
            check()
            _swap(new, real, staging.with_suffix(".earlier"))
    except OSError as error:
        raise unwritable(error, target) from error


@contextmanager
def staged_file(target: Path) -> Iterator[Path]:
    """As `staged`, for a file that may replace a plain file."""

    def check() -> None:
        if target.exists() and not target.is_file():
            raise OutputError("is not a plain file", path=target, hint="Name a file.")

    with staged(target, check) as new:
        yield new


@contextmanager
def unused_name(wanted: Path) -> Iterator[Path]:
    """`wanted`, or NAME-2 and so on if that is taken. While the block lasts, no other command is given the same."""
    names = itertools.chain([wanted], (wanted.with_name(f"{wanted.name}-{number}") for number in itertools.count(2)))
    with ExitStack() as stack:
        try:
            stack.enter_context(_parents_made(wanted))
            with _locked(wanted.parent, wait=True):
                name = next(name for name in names if not (remove_stale(name) or os.path.lexists(name)))
                stack.enter_context(_staging_folder(name))
        except OSError as error:
            raise unwritable(error, wanted) from error
        yield name


def unwritable(error: OSError, path: Path | str | None) -> OutputError:
    hint = "Check the path, the free space and your rights there."
    return OutputError(f"cannot be written: {error.strerror or error}", path=path, hint=hint)


@contextmanager
def storing(what: str) -> Iterator[None]:
    """For writing inside a staged run folder, whose hidden path would tell the user nothing."""
    try:
        yield
    except OSError as error:
        hint = "Check the free space and your rights in the run folder."
        raise OutputError(f"{what} cannot be stored: {error.strerror or error}", hint=hint) from error


def is_staging(name: str) -> bool:
    """Whether a relative path lies in one of the hidden folders, which a kill can leave behind."""
    return any(map(_STAGING.fullmatch, name.split("/")[:-1]))


def remove_stale(target: Path) -> bool:
    """Remove what killed commands left beside `target`. Returns whether another is writing there now."""
    in_use = False
    with suppress(OSError):
        hits = filter(None, map(_STAGING.fullmatch, os.listdir(target.parent)))
        left = {(target.parent / hit[0]).with_suffix(".partial") for hit in hits if hit[1] == _short_name(target)}
        for staging in left:
            with _locked(staging, wait=False) as abandoned:
                if staging.exists() and not abandoned:
                    in_use = True
                    continue
                earlier = staging.with_suffix(".earlier")
                # The kill came between the two renames of `_swap`, so the new folder is still in its place.
                if abandoned and earlier.exists() and not target.exists() and any(staging.iterdir()):
                    os.rename(earlier, target)
                shutil.rmtree(earlier, ignore_errors=True)
                shutil.rmtree(staging, ignore_errors=True)
    return in_use


def _short_name(target: Path) -> str:
    name = os.fsencode(target.name)
    return target.name if len(name) <= _LONGEST_NAME_BYTES else hashlib.sha256(name).hexdigest()


@contextmanager
def _locked(folder: Path, *, wait: bool) -> Iterator[bool]:
    """Try for the lock that marks a staging folder as in use. The system frees it when its holder is killed."""
    with ExitStack() as stack:
        locked = False
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):  # It is held or gone, or the file system has no locks.
                descriptor = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
                locked = True
        yield locked


@contextmanager
def _parents_made(target: Path) -> Iterator[None]:
    new_parents = [parent for parent in target.parents if not os.path.lexists(parent)]
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield
    finally:
        with suppress(OSError):  # After a success they are not empty, and stay.
            for parent in new_parents:
                parent.rmdir()


@contextmanager
def _staging_folder(target: Path) -> Iterator[Path]:
    """A hidden folder beside `target`, which tells other commands that it is being written."""
    staging = target.parent / f".{_short_name(target)}.{uuid.uuid4().hex[:8]}.partial"
    try:
        while True:
            staging.mkdir(parents=True)
            with _locked(staging, wait=True):
                if staging.exists():  # Or else another command removed it before it was locked.
                    yield staging
                    return
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _swap(new: Path, target: Path, earlier: Path) -> None:
    if not (new.is_dir() and target.is_dir()):
        os.replace(new, target)
        return
    try:
        os.rename(target, earlier)
        os.rename(new, target)
    finally:
        if not target.exists():
            os.rename(earlier, target)
        shutil.rmtree(earlier, ignore_errors=True)
