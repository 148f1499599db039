"""Input files: on disk, gzipped, or inside a zip or tar archive."""

import codecs
import gzip
import io
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import repeat
from pathlib import Path, PurePosixPath
from typing import IO, Any

from spanbench.framework.errors import ConfigError, CorpusError, missing_file_hint, suggest
from spanbench.framework.input.archives import DAMAGE, Opener, is_hidden, members_of, unreadable, zip_members
from spanbench.framework.input.units import utf8
from spanbench.framework.input.unreadable import SIGN_BYTES, refusal_by_sign
from spanbench.framework.limits import Unpacking, limit, past_limit

_ARCHIVE = re.compile(r"\.(zip|tar|tgz|tar\.gz|tar\.bz2|tar\.xz)$", re.IGNORECASE)
_PROBED_BYTES = 65_536
_PROBED_FILES = 20


@dataclass(frozen=True)
class _OnDisk:
    """Opens a file, or the `stretch` of it that has this begin and size."""

    path: Path
    # The size and time of change that it must still have, as it may not on another machine.
    stamp: tuple[int, int] | None = None
    stretch: tuple[int, int] | None = None

    def __call__(self) -> IO[bytes]:
        if self.stamp and self.stamp != _stamp(self.path):
            raise CorpusError("is another file for a worker, or has changed", path=self.path)
        if self.stretch is None:
            return self.path.open("rb")
        with self.path.open("rb") as stream:
            stream.seek(self.stretch[0])
            return io.BytesIO(stream.read(self.stretch[1]))


def _stamp(path: Path) -> tuple[int, int]:
    return (status := path.stat()).st_size, status.st_mtime_ns


@dataclass(frozen=True)
class File:
    """One input file. `path` is for messages; `name` is its place in the folder that was given."""

    path: Path
    name: str
    _opener: Opener = field(repr=False, compare=False)
    # Shared by all that comes out of one archive.
    _unpacking: Unpacking | None = field(default=None, repr=False, compare=False)
    # Above 1 for a later stretch of a file, which a worker reads by itself.
    first_line: int = 1

    @cached_property
    def suffix(self) -> str:
        """The extension in lower case, `.gz` aside."""
        return PurePosixPath(self._unzipped_name).suffix.lower()

    @property
    def stem(self) -> str:
        """`name` without its extension: the id of a document that has a file to itself."""
        return self._unzipped_name[: -len(self.suffix) or None]

    @property
    def _unzipped_name(self) -> str:
        return self.name[:-3] if self.name.lower().endswith(".gz") else self.name

    @property
    def is_plain(self) -> bool:
        return self._unpacking is None and self._unzipped_name == self.name

    def pinned(self) -> "File | None":
        """This file as another process is to find it, if it lies on disk by itself."""
        if not isinstance(self._opener, _OnDisk):
            return None
        try:
            return replace(self, path=self.path.absolute(), _opener=_OnDisk(self.path.absolute(), _stamp(self.path)))
        except OSError as error:
            raise unreadable(self.path, error) from None

    @property
    def pinned_size(self) -> int:
        assert isinstance(self._opener, _OnDisk) and self._opener.stamp
        return self._opener.stamp[0]

    def part(self, begin: int, size: int, first_line: int) -> "File":
        """Some bytes of a pinned file, which are whole lines."""
        assert isinstance(self._opener, _OnDisk)
        return replace(self, _opener=replace(self._opener, stretch=(begin, size)), first_line=first_line)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The file's bytes, decompressed. A failure to read or decode them becomes a `CorpusError`."""
        try:
            with self._opener() as raw:
                if self._unzipped_name == self.name:
                    yield raw
                else:
                    claim = partial((self._unpacking or Unpacking(self.path)).claim, (self.path, "gzip"))
                    with gzip.open(raw) as unzipped:
                        yield _watched(unzipped, lambda chunk, size: claim(size, packed=raw.tell()))
        except UnicodeError as error:
            raise self.refusal(binary_only=True) or CorpusError(
                f"cannot be decoded: {error}",
                path=self.path,
                hint="Name its encoding, such as latin-1, cp1252 or utf-16, with --encoding "
                "(`encoding` in a config), or save it as UTF-8.",
            ) from None
        except DAMAGE as error:
            raise unreadable(self.path, error) from None

    def refusal(self, encoding: str = "utf-8", *, binary_only: bool = False) -> CorpusError | None:
        """For a file that cannot be read: the error that says what it is, if its start shows that."""
        with self.open() as stream:
            start = stream.read(SIGN_BYTES)
        if checked_encoding(encoding).startswith(("utf-16", "utf-32")):
            start = utf8(start.decode(encoding, errors="ignore"))
        return refusal_by_sign(self.path, start, binary_only=binary_only)

    def text(self, encoding: str = "utf-8") -> str:
        """A document's text, exactly: a carriage return or a byte-order mark is a character."""
        with self.open() as stream:
            return _whole(stream, self.path, self.is_plain).decode(checked_encoding(encoding))

    @contextmanager
    def open_text(self, encoding: str = "utf-8") -> Iterator[IO[str]]:
        """An annotation or table file, in which a byte-order mark and the kind of line end mean nothing."""
        name = checked_encoding(encoding)
        with self.open() as stream:
            # A file that is shorter than the longest line allowed is read with no check at all.
            if not self.is_plain or self.path.stat().st_size > limit("line"):
                stream = _watched(stream, _LineCheck(self.path))
            yield io.TextIOWrapper(stream, encoding="utf-8-sig" if name == "utf-8" else name)

    def head(self, encoding: str = "utf-8") -> str:
        """The start of the file, with "\\n" for every line end and no byte-order mark."""
        with self.open() as stream:
            # Undecodable bytes are the reader's to report; here they only must not hide the format.
            head = stream.read(_PROBED_BYTES).decode(checked_encoding(encoding), errors="replace")
        return (head.replace("\r\n", "\n").replace("\r", "\n") if "\r" in head else head).removeprefix("\ufeff")

    def lines(self, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
        """The numbered lines of an annotation or table file, without their ends."""
        with self.open_text(encoding) as stream:
            yield from enumerate(map(str.rstrip, stream, repeat("\n")), 1)

    def zip_members(self) -> "list[File]":
        """The files in this zip, which may itself be packed, under their names alone. Hidden ones are left out."""
        with self.open() as stream:
            unpacking = self._unpacking or Unpacking(self.path)
            members = sorted(zip_members(self.path, stream.read(), unpacking), key=lambda member: member[0])
        named = ((PurePosixPath(stored).name, opener) for stored, opener in members)
        return [File(self.path / name, name, opener, unpacking) for name, opener in named if not is_hidden(name)]


class _Watched(io.RawIOBase):
    """Shows `watch` each chunk that is read, with the number of bytes so far. Lines cost it nothing."""

    def __init__(self, stream: Any, watch: Callable[[bytes, int], None]) -> None:
        self._stream, self._watch, self._size = stream, watch, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self._stream.read(len(buffer))
        self._size += len(chunk)
        self._watch(chunk, self._size)
        buffer[: len(chunk)] = chunk
        return len(chunk)


def _watched(stream: Any, watch: Callable[[bytes, int], None]) -> IO[bytes]:
    return io.BufferedReader(_Watched(stream, watch), _PROBED_BYTES)


class _LineCheck:
    """Measures the lines that run from one chunk into the next, as all long ones do."""

    def __init__(self, path: Path) -> None:
        self._path, self._most, self._line_begin = path, limit("line"), 0

    def __call__(self, chunk: bytes, size: int) -> None:
        begin = size - len(chunk)
        first_end = min((at for at in (chunk.find(b"\n"), chunk.find(b"\r")) if at >= 0), default=len(chunk))
        if begin + first_end - self._line_begin > self._most:
            raise past_limit("line", self._path)
        if first_end < len(chunk):
            self._line_begin = begin + max(chunk.rfind(b"\n"), chunk.rfind(b"\r")) + 1


def _whole(stream: IO[bytes], path: Path, is_plain: bool) -> bytes:
    def check(chunk: bytes, size: int) -> None:
        if size > limit("document"):
            raise past_limit("document", path)

    if is_plain:
        check(b"", path.stat().st_size)
    return (stream if is_plain else _watched(stream, check)).read()


def checked_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        hint = suggest(name, ["utf-8", "utf-16", "latin-1", "cp1252"])
        raise ConfigError(f"unknown encoding '{name}'", key="encoding", hint=hint) from None
    return codecs.lookup(name).name


def one_file(path: Path) -> File:
    """The file at `path`, or the only one in the folder or archive there."""
    found = files_in(path)
    if len(found) != 1:
        raise CorpusError(f"holds {len(found)} files, where one is needed", path=path, hint="Name the file itself.")
    return found[0]


def files_in(path: Path) -> list[File]:
    """The file at `path`, or all files below it in order of name, hidden ones aside.

    An archive counts as a folder, and a path may lead into one: `corpus.zip/test`.
    """
    try:
        if path.is_dir():
            return [_on_disk(path / name, name) for name in sorted(_names_below(path))]
        archive = archive_of(path)
        if archive is not None:
            return _in_archive(archive, path.relative_to(archive).as_posix())
        if path.is_file():
            return [_on_disk(path, path.name)]
    except DAMAGE as error:
        raise unreadable(path, error) from None
    if path.exists():
        raise CorpusError("is a pipe or device, and inputs are read twice", path=path, hint="Save it as a file.")
    raise CorpusError("no such file or folder", path=path, hint=missing_file_hint(path))


def is_folder(path: Path) -> bool:
    """Whether `path` is a folder or a whole archive."""
    return path.is_dir() or archive_of(path) == path


def archive_of(path: Path) -> Path | None:
    """The archive that `path` names or leads into."""
    return next((part for part in (path, *path.parents) if _ARCHIVE.search(part.name) and part.is_file()), None)


def files_beside(path: Path, suffix: str) -> list[File]:
    """The files with this extension in the same folder as the file at `path`."""
    if archive_of(path.parent):
        found = files_in(path.parent)
    else:
        found = [_on_disk(item, item.name) for item in sorted(path.parent.iterdir()) if item.is_file()]
    return [file for file in found if file.suffix == suffix and "/" not in file.name and not is_hidden(file.name)]


def _on_disk(path: Path, name: str) -> File:
    return File(path, name, _OnDisk(path))


def _names_below(root: Path) -> Iterator[str]:
    """Unlike `rglob`, this passes over neither a link to a folder nor a folder that cannot be read."""

    def refuse(error: OSError) -> None:
        raise unreadable(Path(error.filename), error)

    trees = [root.resolve()]
    for folder, folders, names in os.walk(root, onerror=refuse, followlinks=True):
        folders[:] = sorted(name for name in folders if not is_hidden(name))
        for link in filter(Path.is_symlink, (Path(folder, name) for name in folders)):
            target = link.resolve()
            if any(target.is_relative_to(tree) or tree.is_relative_to(target) for tree in trees):
                hint = "Remove the link, or name a folder that does not hold it."
                raise CorpusError("is a link through which files would be read twice", path=link, hint=hint)
            trees.append(target)
        place = Path(folder).relative_to(root)
        yield from ((place / name).as_posix() for name in names if not is_hidden(name))


def _in_archive(archive: Path, inner: str) -> list[File]:
    members = members_of(archive, unpacking := Unpacking(archive))
    if inner in members:
        return [File(archive / inner, PurePosixPath(inner).name, members[inner], unpacking)]
    prefix = "" if inner == "." else inner + "/"
    tops = {name.partition("/")[0] + "/" if "/" in name else "" for name in members}
    if not prefix and len(tops) == 1:
        # Corpora are packed inside one folder, which is no part of a document's id.
        prefix = tops.pop()
    names = sorted(name for name in members if name.startswith(prefix))
    if not names:
        raise CorpusError(f"the archive has no '{inner}'", path=archive, hint=suggest(inner, list(members)[:50]))
    return [File(archive / name, name.removeprefix(prefix), members[name], unpacking) for name in names]


class Probe:
    """A cheap look at a path, from which readers recognise their format."""

    def __init__(self, path: Path, encoding: str = "utf-8") -> None:
        self.path = path
        self.files = files_in(path)
        self.suffixes = {file.suffix for file in self.files}
        self._encoding = checked_encoding(encoding)
        self._heads: dict[File, str] = {}

    @cached_property
    def heads(self) -> list[str]:
        """The start of the first few files of each extension."""
        chosen = [
            file
            for suffix in sorted(self.suffixes)
            for file in [file for file in self.files if file.suffix == suffix][:_PROBED_FILES]
        ]
        return [self.head(file) for file in chosen]

    def head(self, file: File) -> str:
        if file not in self._heads:
            self._heads[file] = file.head(self._encoding)
        return self._heads[file]
