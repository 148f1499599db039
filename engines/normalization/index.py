"""The genes of some lexicons, by regularized name.

Regularizing half a million names takes seconds, and a run looks up a few thousand. So the index is an SQLite
database, kept in the cache folder under a hash of the lexicons and of the code that made it.
"""

import hashlib
import json
import math
import os
import re
import sqlite3
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from spanbench.engines import lexicon
from spanbench.engines.lexicon import Entry, LexiconFormat, read_lexicon
from spanbench.engines.normalization import regularization
from spanbench.engines.normalization.regularization import content_words, exact_key, loose_key, words_of
from spanbench.framework.errors import CorpusError
from spanbench.framework.files import one_file
from spanbench.framework.locations import cache_folder

_ASIDE = re.compile(r" \([^()]*\)(?= |,|$)")
_REMEMBERED = 65_536


class Source(NamedTuple):
    """A lexicon file and how to read it."""

    path: Path
    format: LexiconFormat | None
    encoding: str
    taxon: int | None

    def entries(self) -> Iterator[tuple[str, Entry]]:
        for entry in read_lexicon(self.path, format=self.format, encoding=self.encoding, taxon=self.taxon):
            if entry.id is None:
                hint = "Give NCBI's gene_info, or a list with an identifier and then names on each line."
                raise CorpusError("has names but no identifiers", path=self.path, hint=hint)
            yield entry.id, entry


class Gene(NamedTuple):
    """What the lexicons together say of one identifier."""

    id: str
    symbol: str
    location: str
    names: list[str]
    # For each exact key, how many of the lexicons give it to this gene.
    keys: dict[str, int]
    words: list[str]
    # How many of the lexicons list the gene.
    listings: int


class Index:
    def __init__(self, database: bytes) -> None:
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self._database.deserialize(database)
        self.ids = lru_cache(_REMEMBERED)(self._ids)
        self.gene = lru_cache(_REMEMBERED)(self._gene)
        self.rarity = lru_cache(_REMEMBERED)(self._rarity)
        self._size: int = self._database.execute("SELECT max(rowid) FROM genes").fetchone()[0]

    def _ids(self, key: str) -> tuple[str, ...]:
        """The genes that have a name with this exact or loose key."""
        return tuple(id for (id,) in self._database.execute("SELECT id FROM names WHERE key = ? ORDER BY id", (key,)))

    def _gene(self, id: str) -> Gene:
        return Gene(
            id, *json.loads(self._database.execute("SELECT facts FROM genes WHERE id = ?", (id,)).fetchone()[0])
        )

    def _rarity(self, word: str) -> float:
        """Inverse frequency of a content word among genes, from 0 (all have it) to 1 (one has it)."""
        row = self._database.execute("SELECT genes FROM words WHERE word = ?", (word,)).fetchone()
        return 1 - math.log(row[0] if row else 1) / math.log(self._size + 1)

    def has_key_starting(self, start: str) -> bool:
        query = "SELECT 1 FROM names WHERE key >= ? AND key < ? LIMIT 1"
        return self._database.execute(query, (start, start + "\U0010ffff")).fetchone() is not None


def open_index(sources: Sequence[Source]) -> Index:
    digest = hashlib.sha256()
    for module in (__file__, regularization.__file__, lexicon.__file__):
        digest.update(Path(module).read_bytes())
    for source in sources:
        with one_file(source.path).open() as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest() + repr(source[1:]).encode())  # type: ignore[arg-type]
    return _stored_index(cache_folder() / "lexicons" / digest.hexdigest(), tuple(sources))


# The normalizers of a sweep over parameters share one index.
@lru_cache(maxsize=2)
def _stored_index(path: Path, sources: tuple[Source, ...]) -> Index:
    with suppress(OSError), path.open("rb") as file:
        checksum, database = file.read(4), file.read()
        if database and checksum == _checksum(database):
            return Index(database)
    database = _build(sources)
    # A cache that cannot be written only costs the next run its head start.
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent) as folder:
            Path(folder, "index").write_bytes(_checksum(database) + database)
            os.replace(Path(folder, "index"), path)
    return Index(database)


def _checksum(database: bytes) -> bytes:
    return zlib.crc32(database).to_bytes(4)


@dataclass(slots=True)
class _Listed:
    symbol: str = ""
    location: str = ""
    # The names, by the number of their lexicon.
    names: dict[int, tuple[str, ...]] = field(default_factory=dict)


def _build(sources: Sequence[Source]) -> bytes:
    genes: dict[str, _Listed] = {}
    for number, source in enumerate(sources):
        for id, entry in source.entries():
            gene = genes.setdefault(id, _Listed())
            gene.symbol = gene.symbol or entry.symbol or ""
            gene.location = gene.location or entry.location or ""
            gene.names[number] = gene.names.get(number, ()) + entry.names()
    database = sqlite3.connect(":memory:")
    database.executescript("""
        CREATE TABLE names (key TEXT, id TEXT, PRIMARY KEY (key, id)) WITHOUT ROWID;
        CREATE TABLE genes (id TEXT PRIMARY KEY, facts TEXT);
        CREATE TABLE words (word TEXT PRIMARY KEY, genes INTEGER) WITHOUT ROWID;
    """)
    frequencies: Counter[str] = Counter()
    while genes:
        id, listed = genes.popitem()
        described, loose_keys = _describe(id, listed)
        frequencies.update(described.words)
        database.execute("INSERT INTO genes VALUES (?, ?)", (id, json.dumps(described[1:], separators=(",", ":"))))
        database.executemany("INSERT INTO names VALUES (?, ?)", [(key, id) for key in (*described.keys, *loose_keys)])
    database.executemany("INSERT INTO words VALUES (?, ?)", frequencies.items())
    database.commit()
    try:
        return database.serialize()
    finally:
        database.close()


def _describe(id: str, listed: _Listed) -> tuple[Gene, set[str]]:
    keys: dict[str, int] = {}
    loose_keys: set[str] = set()
    all_words: list[str] = []
    for names in listed.names.values():
        # "Cadherin 2 (neuronal)" also goes by "cadherin 2".
        spellings = [*map(words_of, names), *(words_of(_ASIDE.sub("", name)) for name in names if " (" in name)]
        for key in dict.fromkeys(filter(None, map(exact_key, spellings))):
            keys[key] = keys.get(key, 0) + 1
        for words in spellings:
            loose_keys.add(loose_key(words))
            all_words += words
    distinct = list(dict.fromkeys(name for names in listed.names.values() for name in names))
    described = sorted(content_words(all_words))
    return Gene(id, listed.symbol, listed.location, distinct, keys, described, len(listed.names)), loose_keys - {""}
