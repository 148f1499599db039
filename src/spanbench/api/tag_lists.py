"""Lists of tags, as seqeval takes them, in place of the gold and the predictions."""

import re
from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from itertools import groupby
from typing import Any, TypeGuard, cast

from spanbench.api.reading import Source
from spanbench.framework.components import Reader
from spanbench.framework.errors import ConfigError, CorpusError
from spanbench.framework.input.reading import read_records
from spanbench.framework.input.record import Record
from spanbench.framework.input.tags import TagDecoder, TagError
from spanbench.framework.model import GOLD, Deferred, Mention, Span, plain_mentions
from spanbench.framework.notes import Notes
from spanbench.framework.tokens import Tokenized, each_position

Sentences = Sequence[Sequence[str]]
_MIXED_HINT = (
    "Give lists of tags on every side, as in compare(y_true, {'a': y_a, 'b': y_b}). For the words, give the gold as "
    "a CoNLL file, or as records such as {'tokens': ['Ada', 'left'], 'ner_tags': ['B-PER', 'O']}."
)


@dataclass(frozen=True)
class TagLists(Reader):
    """Each sentence is a document with no text, whose offsets count tokens."""

    side: str
    sentences: Sentences

    def read(self, notes: Notes) -> Iterator[Record]:
        decoder = TagDecoder()
        for number, tags in enumerate(self.sentences, 1):
            try:
                mentions = list(plain_mentions(decoder.decode(list(map(str, tags)))))
            except TagError as error:
                raise CorpusError(f"{self.side} sentence {number}: {error.message}", hint=error.hint) from None
            yield Record(id=str(number), text=None, mentions=mentions, tokens=each_position)
        decoder.finish(notes)


@dataclass(frozen=True)
class TagsOnTokens(Reader):
    """Lists of tags for the tokens of a gold that has words: one for each record, or for each sentence of CoNLL."""

    tags: TagLists
    gold: Reader

    def read(self, notes: Notes) -> Iterator[Record]:
        documents = [(record, _sentences_of(record)) for record in read_records(self.gold, Notes())]
        _check_lengths([tokens for _, sentences in documents for tokens in sentences], self.tags)
        tagged = [record.mentions for record in self.tags.read(notes)][::-1]
        for record, sentences in documents:
            mentions = [
                Mention(tokens[mention.begin][0], tokens[mention.end - 1][1], mention.label)
                for tokens in sentences
                for mention in tagged.pop()
            ]
            yield Record(id=record.id, text=record.text, mentions=mentions)


def _sentences_of(record: Record) -> list[Sequence[Span]]:
    if not record.text and not record.mentions:
        return [] if record.metadata.get("sentences") == "lines" else [[]]
    has_tokens = record.text and not isinstance(record.external, Deferred)
    if not (tokens := record.tokens(cast(Tokenized, record)) if has_tokens and record.tokens else None):
        message = "the gold has no tokens here, on which to place a list of tags"
        raise CorpusError(message, path=record.path, line=record.line, hint=_MIXED_HINT)
    if record.metadata.get("sentences") != "lines":
        return [tokens]
    breaks = [found.start() for found in re.finditer("\n", record.text or "")]
    return [list(line) for _, line in groupby(tokens, lambda token: bisect(breaks, token[0]))]


def on_tokens_of(gold: Reader, systems: Mapping[str, Source]) -> dict[str, Source]:
    return {
        side: TagsOnTokens(TagLists(side, source), gold) if _is_tag_lists(source) else source
        for side, source in systems.items()
    }


def with_tag_readers(
    gold: Source, systems: dict[str, Source], options: Mapping[str, Any]
) -> tuple[Source, dict[str, Source]]:
    """Offsets in tokens would pass for offsets in characters, so if the gold is lists of tags, every side must be."""
    if not _is_tag_lists(gold):
        return gold, systems
    tags = {side: TagLists(side, source) for side, source in systems.items() if _is_tag_lists(source)}
    for side in (side for side in systems if side not in tags):
        raise CorpusError(f"'{GOLD}' is lists of tags, and '{side}' is not", hint=_MIXED_HINT)
    if options.get("level") == "character":
        raise ConfigError("tags have no characters to count", hint="Use level='token'.")
    if options.get("alternatives"):
        raise ConfigError("the offsets of `alternatives` count characters, which tags lack", hint=_MIXED_HINT)
    for given in tags.values():
        _check_lengths(gold, given)
    return TagLists(GOLD, gold), {**tags}


def _check_lengths(gold: Sequence[Sized], tags: TagLists) -> None:
    def check(ours: Sized, theirs: Sized, what: str) -> None:
        if len(ours) != len(theirs):
            message = f"the number of {what} is {len(ours)} in the gold, and {len(theirs)} in '{tags.side}'"
            raise CorpusError(message, hint="They pair by position.")

    check(gold, tags.sentences, "sentences")
    for number, (ours, theirs) in enumerate(zip(gold, tags.sentences, strict=True), 1):
        check(ours, theirs, f"tags in sentence {number}")


def _is_tag_lists(source: Any) -> TypeGuard[Sentences]:
    if not _is_list(source) or not all(map(_is_list, source)):
        return False
    return any(map(len, source)) and all(isinstance(tag, str) for sentence in source for tag in sentence)


def _is_list(value: Any) -> bool:
    """Arrays and a data frame's columns count too. An iterator does not, since looking into it would use it up."""
    if isinstance(value, str | bytes | Mapping):
        return False
    return isinstance(value, Sequence) or (hasattr(value, "tolist") and getattr(value, "ndim", 0) > 0)
