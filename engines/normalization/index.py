"""The genes of some lexicons, by regularized name.

Regularizing half a million names takes seconds, and a run looks up a few thousand. So the index is an SQLite
database, kept in the cache folder under a hash of the lexicons and of the code that made it.
"""

import hashlib
import json
import math
import re
import sqlite3
import weakref
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from spanbench.engines import lexicon
from spanbench.engines.lexicon import LexiconFormat, LexiconRow, read_lexicon
from spanbench.engines.normalization import regularization
from spanbench.engines.normalization.regularization import content_words, exact_key, telling_words, words_of
from spanbench.framework.config.locations import index_folder
from spanbench.framework.errors import CorpusError, OutputError
from spanbench.framework.garbage import collection_paused
from spanbench.framework.input.files import one_file
from spanbench.framework.storage.staging import staged

_ASIDE = re.compile(r" \([^()]*\)(?= |,|$)")
_REMEMBERED = 65_536


class Source(NamedTuple):
    """A lexicon file and how to read it."""

    path: Path
    format: LexiconFormat | None
    encoding: str
    taxon: int | None

    def entries(self) -> Iterator[tuple[str, LexiconRow]]:
        for entry in read_lexicon(self.path, format=self.format, encoding=self.encoding, taxon=self.taxon):
            if entry.id is None:
                hint = "Give NCBI's gene_info, or a list with an identifier and then names on each line."
                raise CorpusError("has names but no identifiers", path=self.path, hint=hint)
            yield entry.id, entry


@dataclass
class Gene:
    """What the lexicons together say of one identifier. Only gene_info has a symbol, full name and location."""

    id: str
    symbol: str = ""
    full_name: str = ""
    location: str = ""
    # The names in each lexicon that lists the gene.
    listings: list[list[str]] = field(default_factory=list)
    # The same names as regularized words with spaces between them.
    spellings: list[list[str]] = field(default_factory=list)

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(chain.from_iterable(self.listings))

    @cached_property
    def keys(self) -> Counter[str]:
        """For each key, how many of the lexicons give it to this gene."""
        return Counter(key for spellings in self.spellings for key in _keys(spellings))

    @cached_property
    def word_sets(self) -> set[frozenset[str]]:
        return {telling_words(spelling.split()) for spellings in self.spellings for spelling in spellings}

    @cached_property
    def content_words(self) -> set[str]:
        return content_words(chain.from_iterable(self.word_sets))

    def omissions(self, words: frozenset[str]) -> list[frozenset[str]]:
        """For each name that has these words and at most two more, those others."""
        return [own - words for own in self.word_sets if words <= own and len(own) <= len(words) + 2]


def _spellings(names: Collection[str]) -> list[str]:
    # "Cadherin 2 (neuronal)" also goes by "cadherin 2".
    shorter = (_ASIDE.sub("", name) for name in names if " (" in name)
    return list(dict.fromkeys(" ".join(words_of(name)) for name in chain(names, shorter)))


def _keys(spellings: Iterable[str]) -> set[str]:
    return {exact_key(spelling.split()) for spelling in spellings}


class Index:
    def __init__(self, database: bytes) -> None:
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._database.deserialize(database)
        self.ids = lru_cache(_REMEMBERED)(self._ids)
        self.gene = lru_cache(_REMEMBERED)(self._gene)
        self.rarity = lru_cache(_REMEMBERED)(self._rarity)
        self._with_word = lru_cache(_REMEMBERED)(self._read_word)
        self._size: int = self._database.execute("SELECT max(rowid) FROM genes").fetchone()[0]

    def _value(self, table: str, key: str) -> Any:
        row = self._database.execute(f"SELECT value FROM {table} WHERE key = ?", (key,)).fetchone()
        return row and row[0]

    def _ids(self, key: str) -> tuple[str, ...]:
        """The genes that have a name with this key."""
        ids = self._value("names", key)
        return tuple(sorted(ids.split("\n"))) if ids else ()

    def _gene(self, id: str) -> Gene:
        return Gene(id, *json.loads(self._value("genes", id)))

    def _rarity(self, word: str) -> float:
        """Inverse frequency of a content word among genes, from 0 (all have it) to 1 (one has it)."""
        return 1 - math.log(self._value("content_words", word) or 1) / math.log(self._size + 1)

    def _read_word(self, word: str) -> frozenset[str]:
        ids = self._value("words", word)
        return frozenset(ids.split("\n") if ids else ())

    def with_words(self, words: Collection[str]) -> frozenset[str]:
        """The genes among whose names all these telling words occur."""
        return frozenset.intersection(*sorted(map(self._with_word, words), key=len)) if words else frozenset()


def open_index(sources: Sequence[Source]) -> Index:
    digest = hashlib.sha256()
    for module in (__file__, regularization.__file__, lexicon.__file__):
        digest.update(Path(module).read_bytes())
    for source in sources:
        with one_file(source.path).open() as stream:
            while chunk := stream.read(2**20):
                digest.update(chunk)
        digest.update(repr(source[1:]).encode())
    return _stored_index(index_folder() / digest.hexdigest(), tuple(sources))


# The normalizers of a sweep over parameters share one index.
@lru_cache(maxsize=2)
def _stored_index(path: Path, sources: tuple[Source, ...]) -> Index:
    with suppress(OSError), path.open("rb") as file:
        checksum, database = file.read(4), file.read()
        if database and checksum == _checksum(database):
            return Index(database)
    with collection_paused():
        database = _build(sources)
    # A cache that cannot be written only costs the next run its head start.
    with suppress(OutputError), staged(path) as staging:
        staging.write_bytes(_checksum(database) + database)
    return Index(database)


def _checksum(database: bytes) -> bytes:
    return zlib.crc32(database).to_bytes(4)


def _genes(sources: Sequence[Source]) -> Iterable[Gene]:
    genes: dict[str, Gene] = {}
    for source in sources:
        listed: dict[str, list[str]] = defaultdict(list)
        for id, entry in source.entries():
            listed[id] += entry.names()
            gene = genes.get(id) or genes.setdefault(id, Gene(id))
            gene.symbol = gene.symbol or entry.symbol or ""
            gene.full_name = gene.full_name or next(iter(entry.descriptions), "")
            gene.location = gene.location or entry.location or ""
        for id, names in listed.items():
            genes[id].listings.append(names)
            genes[id].spellings.append(_spellings(names))
    return genes.values()


def _build(sources: Sequence[Source]) -> bytes:
    facts: dict[str, str] = {}
    by_key: dict[str, list[str]] = defaultdict(list)
    by_word: dict[str, list[str]] = defaultdict(list)
    frequencies: Counter[str] = Counter()
    for gene in _genes(sources):
        facts[gene.id] = json.dumps([gene.symbol, gene.full_name, gene.location, gene.listings, gene.spellings])
        spellings = set(chain.from_iterable(gene.spellings))
        words = telling_words(" ".join(spellings).split())
        for key in _keys(spellings) - {""}:
            by_key[key].append(gene.id)
        for word in words:
            by_word[word].append(gene.id)
        frequencies.update(content_words(words))
    tables: dict[str, Iterable[tuple[str, str | int]]] = {
        "genes": facts.items(),
        "names": ((key, "\n".join(by_key[key])) for key in sorted(by_key)),
        "words": ((word, "\n".join(by_word[word])) for word in sorted(by_word)),
        "content_words": frequencies.items(),
    }
    with closing(sqlite3.connect(":memory:")) as database:
        for table, rows in tables.items():
            layout = "" if table == "genes" else "WITHOUT ROWID"
            database.execute(f"CREATE TABLE {table} (key TEXT PRIMARY KEY, value) {layout}")
            database.executemany(f"INSERT INTO {table} VALUES (?, ?)", rows)
        database.commit()
        return database.serialize()
