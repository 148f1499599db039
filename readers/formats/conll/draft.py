"""Builds the text and the mentions of one CoNLL document, a row or a block of sentences at a time."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from spanbench.framework.errors import excerpt
from spanbench.framework.input.files import File
from spanbench.framework.input.record import Record
from spanbench.framework.input.tags import TagDecoder, TagError
from spanbench.framework.model import Mention
from spanbench.framework.notes import Notes
from spanbench.framework.tokens import JoinedTokens
from spanbench.readers.formats.conll.blocks import read_block
from spanbench.readers.formats.conll.columns import (
    Columns,
)
from spanbench.readers.formats.conll.layout import number_in


@dataclass
class Draft:
    """A document being read."""

    file: File
    columns: Columns
    decoder: TagDecoder
    notes: Notes
    with_lines: bool
    line: int
    # It began with a document marker, after which a comment may name it.
    marked: bool
    id: str | None = None
    sentences: list[str] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    length: int = 0
    inner_spaces: set[int] = field(default_factory=set)
    text_lines: list[tuple[int, int]] = field(default_factory=list)
    rows: list[tuple[list[str], int]] = field(default_factory=list)

    def is_empty(self) -> bool:
        return not self.sentences and not self.rows

    def add(self, fields: list[str], line: int) -> None:
        self.rows.append((fields, line))

    def add_block(self, block: str, width: int) -> bool:
        """Add whole sentences at once. If that cannot be done, nothing is added."""
        if self.rows:
            return False
        token_at, tag_at = self.columns.token, self.columns.tags[0]
        read = read_block(block, self.decoder, columns=width, token_at=token_at, tag_at=tag_at, offset=self.length)
        if read is None:
            return False
        text, mentions = read
        self.sentences.append(text)
        self.mentions += mentions
        self.length += len(text) + 1
        return True

    def end_sentence(self) -> None:
        if not self.rows:
            return
        rows, lines = zip(*self.rows, strict=True)
        cells = list(zip(*rows, strict=True))
        tokens = cells[self.columns.token]
        try:
            spans = [span for at in self.columns.tags for span in self.decoder.decode(cells[at])]
        except TagError as error:
            raise error.at(self.file.path, lines[error.index]) from None
        if spans or self.with_lines:
            begins = list(accumulate((len(token) + 1 for token in tokens), initial=self.length))
            self.text_lines += zip(begins, lines, strict=False) if self.with_lines else ()
            for first, end, label in sorted(spans, key=lambda span: span[0]):
                score = None if self.columns.score is None else self._mean(cells[self.columns.score][first:end])
                self.mentions.append(Mention(begins[first], begins[end] - 1, label, score=score))
        self.sentences.append(" ".join(tokens))
        if self.sentences[-1].count(" ") >= len(tokens):
            self.inner_spaces.update(self.length + space.start() for space in re.finditer(" ", "\n".join(tokens)))
        self.length += len(self.sentences[-1]) + 1
        self.rows = []

    def _mean(self, cells: Sequence[str]) -> float | None:
        scores = [score for cell in cells if (score := number_in(cell)) is not None]
        if len(scores) < len(cells):
            self.notes.count("mentions with a score that is not a number, given none", excerpt(" ".join(cells)))
            return None
        return sum(scores) / len(scores)

    def finish(self) -> Iterator[Record]:
        self.end_sentence()
        if self.sentences or self.id is not None:
            yield Record(
                id=self.id,
                text="\n".join(self.sentences),
                path=self.file.path,
                line=self.line,
                mentions=self.mentions,
                text_lines=self.text_lines,
                tokens=JoinedTokens(self.inner_spaces),
                metadata={"sentences": "lines"},
            )
