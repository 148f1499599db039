"""The cache of layers: one SQLite file, which runs share. No fault in it may stop a run or change a result."""

import sqlite3
import time
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from spanbench.framework.config.locations import cache_folder, index_folder
from spanbench.framework.errors import OutputError
from spanbench.framework.storage.staging import remove_stale

_FILE = "layers-2.sqlite"
_TABLE = (
    "CREATE TABLE IF NOT EXISTS layers (key BLOB PRIMARY KEY, engine TEXT, made REAL, checksum INTEGER, layer BLOB)"
)
_SECONDS_FOR_A_LOCK = 20
# The first is what SQLite answers when the table is not as we made it.
_DAMAGE = (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class CachedLayer(NamedTuple):
    content: bytes
    # When the run that made it began, in seconds since 1970.
    made: float


class Holding(NamedTuple):
    engine: str
    layers: int
    size: int


@contextmanager
def clearing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        hint = "Check your rights there."
        raise OutputError(f"the cache cannot be cleared: {error.strerror}", path=folder, hint=hint) from None


def clear_indexes() -> int:
    """Remove the indexes of lexicons, and return their bytes. A lexicon that the user keeps among them stays."""
    hash_pattern, freed = "[0-9a-f]" * 64, 0
    with clearing(index_folder()):
        for left in list(index_folder().glob(f".{hash_pattern}.*.partial")):
            remove_stale(left.with_name(left.name.split(".")[1]))
        for path in list(index_folder().glob(hash_pattern)):
            freed += path.stat().st_size
            path.unlink(missing_ok=True)
    return freed


def _checksum(key: bytes, made: float, layer: bytes) -> int:
    return zlib.crc32(key + repr(made).encode() + layer)


class LayerCache:
    """Layers as JSON, by key. `remark` is told of each fault that was worked around."""

    def __init__(self, remark: Callable[[str], None] = lambda text: None, folder: str = "layers") -> None:
        self.folder = cache_folder() / folder
        self._file = self.folder / _FILE
        self._remark = remark
        # What this run's own layers have as `made`.
        self.began = time.time()
        self._readable = self._writable = True

    def get(self, keys: Sequence[bytes]) -> dict[bytes, CachedLayer]:
        rows = []
        if self._readable:
            try:
                if self._file.exists():
                    with self._connect() as store:
                        query = "SELECT key, made, checksum, CAST(layer AS BLOB) FROM layers WHERE key IN"
                        rows = store.execute(f"{query} ({','.join('?' * len(keys))})", keys).fetchall()
            except (sqlite3.Error, OSError, UnicodeError) as error:
                self._readable = self._recover(error, "read")
        whole = {
            key: CachedLayer(layer, made)
            for key, made, checksum, layer in rows
            if isinstance(key, bytes) and layer and checksum == _checksum(key, made, layer)
        }
        if len(whole) < len(rows):
            self._remark("some cached layers were damaged, and were made again")
        return whole

    def put(self, engine: str, layers: Mapping[bytes, bytes]) -> None:
        """Store all of the layers, or none."""
        rows = [(key, engine, self.began, _checksum(key, self.began, layer), layer) for key, layer in layers.items()]
        self._write("INSERT OR REPLACE INTO layers VALUES (?, ?, ?, ?, ?)", rows)

    def remove(self, keys: Sequence[bytes]) -> None:
        self._write("DELETE FROM layers WHERE key = ?", [(key,) for key in keys])

    def remove_earlier(self, prefix: bytes) -> None:
        """Remove what earlier runs stored under the keys that start so."""
        bounds = prefix, prefix + b"\xff" * 64, self.began
        self._write("DELETE FROM layers WHERE key BETWEEN ? AND ? AND made < ?", [bounds])

    def _write(self, statement: str, rows: Sequence[tuple[object, ...]]) -> None:
        if not rows or not self._writable:
            return
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with self._connect() as store:
                # The journal is enough against a kill. What a power cut does, the checksums find.
                store.execute("PRAGMA synchronous = OFF")
                store.executemany(statement, rows)
        except (sqlite3.Error, OSError, UnicodeError) as error:
            self._writable = self._recover(error, "written")

    def holdings(self) -> list[Holding]:
        try:
            if not self._file.exists():
                return []
            with self._connect() as store:
                query = "SELECT engine, count(*), total(length(layer)) FROM layers GROUP BY engine ORDER BY engine"
                return [Holding(str(engine), count, int(size)) for engine, count, size in store.execute(query)]
        except (sqlite3.Error, OSError, UnicodeError) as error:
            hint = "If it is damaged, `spanbench cache clear` removes it."
            raise OutputError(f"the cache cannot be read: {error}", path=self.folder, hint=hint) from None

    def size(self) -> int:
        """The bytes on disk."""
        return sum(path.stat().st_size for path in self._files())

    def clear(self) -> None:
        with clearing(self.folder):
            for path in self._files():
                path.unlink(missing_ok=True)

    def _files(self) -> list[Path]:
        """The stores of all versions, with their journals."""
        return sorted(self.folder.glob("layers-*.sqlite*"))

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        """One transaction. No connection is kept, so threads share nothing and the file may be removed at any time."""
        with closing(sqlite3.connect(self._file, timeout=_SECONDS_FOR_A_LOCK)) as store, store:
            store.execute(_TABLE)
            yield store

    def _recover(self, error: Exception, action: str) -> bool:
        """Whether to try again later."""
        code = getattr(error, "sqlite_errorcode", 0)
        if code == sqlite3.SQLITE_READONLY_DBMOVED:
            return True  # It was cleared just now.
        if code & 0xFF in _DAMAGE or isinstance(error, UnicodeError):
            with suppress(OutputError):
                self.clear()
                self._remark("the cache was damaged, and was started afresh")
                return True
        self._remark(f"the cache in {self.folder} cannot be {action}, so the run went on without that: {error}")
        return False
