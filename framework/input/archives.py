"""Lists the members of zip and tar archives, within the limits on unpacking. Nothing is ever unpacked to disk."""

import bz2
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from spanbench.framework.errors import CorpusError
from spanbench.framework.limits import Unpacking

Opener = Callable[[], IO[bytes]]
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)
_ZIP_DAMAGE = (ValueError, NotImplementedError, OverflowError)
_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
# LZMA need not mark its end, and may then give some bytes more than it was given.
_SLACK_BYTES = 65_536


def is_hidden(name: str) -> bool:
    return any((part.startswith(".") and part != "..") or part == "__MACOSX" for part in name.split("/"))


def unreadable(path: Path, error: BaseException) -> CorpusError:
    reason = getattr(error, "strerror", None) or error
    return CorpusError(f"cannot be read: {reason}", path=path, hint="Check that it is whole, and yours to read.")


def members_of(archive: Path, unpacking: Unpacking) -> dict[str, Opener]:
    """The files in an archive on disk, by their paths in it. Hidden ones are left out."""
    is_zip = archive.suffix.lower() == ".zip"
    listed = zip_members(archive, archive.read_bytes(), unpacking) if is_zip else _tar_members(archive, unpacking)
    members = {}
    for stored_name, opener in listed:
        # Some Windows tools separate folders with a backslash.
        name = PurePosixPath(stored_name.replace("\\", "/")).as_posix().lstrip("/")
        if name in members:
            hint = "Unpack it, and keep the right one."
            raise CorpusError(f"holds two files named '{name}'", path=archive, hint=hint)
        if not is_hidden(name):
            members[name] = opener
    if not members:
        raise CorpusError("holds no file", path=archive, hint="Check the path.")
    return members


def zip_members(archive: Path, content: bytes, unpacking: Unpacking) -> Iterator[tuple[str, Opener]]:
    """The zip is held in memory, so that members can be opened later without a handle left open."""
    try:
        zipped = zipfile.ZipFile(io.BytesIO(content))
    except _ZIP_DAMAGE as error:
        raise unreadable(archive, error) from None

    def opened(info: zipfile.ZipInfo) -> IO[bytes]:
        try:
            _check_stated_size(zipped, info)
            return zipped.open(info)
        except _ZIP_DAMAGE as error:
            raise unreadable(archive, error) from None

    for number, info in enumerate(zipped.infolist()):
        if info.flag_bits & 1:
            raise CorpusError("is protected by a password", path=archive, hint="Unpack it first.")
        if info.compress_type not in _ZIP_METHODS:
            raise CorpusError("is compressed by a method that Python lacks", path=archive, hint="Unpack it first.")
        unpacking.claim((archive, number), info.file_size)
        if not info.filename.endswith(("/", "\\")):
            yield info.filename, partial(opened, info)


def _check_stated_size(zipped: zipfile.ZipFile, info: zipfile.ZipInfo) -> None:
    """zipfile cuts a member at its stated size, but unpacks bzip2 and LZMA without a bound before it cuts."""
    if info.compress_type not in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
        return
    as_stored: Any = copy(info)
    as_stored.compress_type, as_stored.file_size, as_stored.CRC = zipfile.ZIP_STORED, info.compress_size, None
    packed = zipped.read(as_stored)
    unpack: Callable[[IO[bytes]], io.BufferedIOBase] = bz2.BZ2File
    if info.compress_type == zipfile.ZIP_LZMA:
        # As an .lzma file: the five bytes of settings, an unknown size, and the data.
        packed, unpack = packed[4:9] + b"\xff" * 8 + packed[9:], partial(lzma.LZMAFile, format=lzma.FORMAT_ALONE)
    too_far = info.file_size + _SLACK_BYTES
    with unpack(io.BytesIO(packed)) as stream, suppress(EOFError):
        if stream.seek(too_far) == too_far:
            raise ValueError(f"'{info.filename}' unpacks to more than its stated {info.file_size:,} bytes")


def _tar_members(archive: Path, unpacking: Unpacking) -> Iterator[tuple[str, Opener]]:
    """A compressed tar has no random access, so its members are read in one pass."""
    with tarfile.open(archive) as tar:
        for member in tar:
            unpacking.claim(member.offset, tarfile.BLOCKSIZE + member.size)
            try:
                # A link is followed to another member, never to a file on disk.
                stream = tar.extractfile(member)
            except (KeyError, RecursionError):
                if is_hidden(PurePosixPath(member.name).as_posix()):
                    continue
                message = f"'{member.name}' is a link to something that the archive does not hold"
                raise CorpusError(message, path=archive, hint="Pack the file itself, as tar -h does.") from None
            if stream:
                content = stream.read()
                unpacking.claim(member.offset, len(content))  # A link states no size.
                yield member.name, partial(io.BytesIO, content)
