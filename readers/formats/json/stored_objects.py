"""Files with a record for each document. They are read as the JSON Lines that they stand for."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from spanbench.framework.errors import CorpusError
from spanbench.framework.input.files import File, Probe, files_in
from spanbench.framework.limits import check_unpacked
from spanbench.framework.notes import Notes
from spanbench.readers.formats.json.jsonl import Jsonl
from spanbench.readers.formats.json.mapping import Offsets
from spanbench.readers.formats.json.sentence_rows import holds_sentences, sentence_rows
from spanbench.readers.formats.table.header import header_of
from spanbench.readers.parsing.binary_tables import (
    COLUMNAR,
    TEXT_FORMATS,
    binary_files,
    column_names,
    columnar_rows,
    reading_with,
)
from spanbench.readers.parsing.python_values import json_lines
from spanbench.readers.parsing.spacy_objects import doc_entries

_DOCBIN = frozenset({".spacy"})
_CHUNK = 16_384


@dataclass(frozen=True, kw_only=True)
class Dataset(Jsonl):
    """Parquet or Arrow with a row for each document, as `to_parquet` and `save_to_disk` of Hugging Face write them.

    The columns and parameters are those of `jsonl`. Class numbers get their stored names. Needs the extra `tables`.
    It also reads, with no extra, one CSV or TSV file whose rows are sentences with their tokens and tags.
    """

    wins_over: ClassVar[tuple[str, ...]] = (*TEXT_FORMATS, "jsonl")

    @classmethod
    def recognizes(cls, probe: Probe) -> bool:
        files = binary_files(probe.files, COLUMNAR)
        return bool(files) and header_of(column_names(files[0])) is None

    @classmethod
    def _recognizes_unclaimed(cls, probe: Probe) -> bool:
        return len(probe.files) == 1 and holds_sentences(probe.heads[0])

    def _files(self, notes: Notes) -> list[File]:
        probe = Probe(self.path, self.encoding)
        if not probe.suffixes & COLUMNAR and self._recognizes_unclaimed(probe):
            return [json_lines(sentence_rows(probe.files[0], self.encoding), probe.files[0].path)]
        return [json_lines(columnar_rows(file), file.path) for file in _own(self, COLUMNAR)]


@dataclass(frozen=True, kw_only=True)
class DocBin(Jsonl):
    """spaCy's .spacy files. `field` is `ents`, or a span group as in `spans.sc`. Needs the extra `spacy`."""

    wins_over: ClassVar[tuple[str, ...]] = TEXT_FORMATS

    offsets: Offsets | None = "characters"

    @classmethod
    def recognizes(cls, probe: Probe) -> bool:
        return bool(binary_files(probe.files, _DOCBIN))

    def _files(self, notes: Notes) -> list[File]:
        return [json_lines(_docs(file), file.path) for file in _own(self, _DOCBIN)]


def _own(reader: Jsonl, suffixes: frozenset[str]) -> list[File]:
    found = files_in(reader.path)
    if files := found if len(found) == 1 else binary_files(found, suffixes):
        return files
    hint = "Name one file, or a folder that holds nothing else."
    raise CorpusError(f"does not consist of {', '.join(sorted(suffixes))} files", path=reader.path, hint=hint)


def _docs(file: File) -> Iterator[dict[str, Any]]:
    with reading_with("spacy", file, extra="spacy") as stream:
        packed, unpacker, size = stream.getvalue(), zlib.decompressobj(), 0
        while chunk := stream.read(_CHUNK):
            check_unpacked(size := size + len(unpacker.decompress(chunk)), len(packed))
        from spacy import tokens, vocab

        for doc in tokens.DocBin(store_user_data=True).from_bytes(packed).get_docs(vocab.Vocab()):
            # The file holds each word once, and of a span only the edges.
            size += sum(map(len, doc)) + sum(s.end_char - s.start_char for group in doc.spans.values() for s in group)
            check_unpacked(size, len(packed))
            yield doc_entries(doc)
