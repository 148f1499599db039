"""Lists of tags, as seqeval takes them, in place of the gold and the predictions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeGuard

from spanbench.api.reading import Source
from spanbench.framework.components import Reader
from spanbench.framework.errors import ConfigError, CorpusError
from spanbench.framework.input.record import Record
from spanbench.framework.input.tags import TagDecoder, TagError
from spanbench.framework.model import GOLD, plain_mentions
from spanbench.framework.notes import Notes
from spanbench.framework.tokens import each_position

Sentences = Sequence[Sequence[str]]
_MIXED_HINT = (
    "Give lists of tags on every side, as in compare(y_true, {'a': y_a, 'b': y_b}). Beside a file or records, "
    "give the tokens too, as in [{'tokens': ['Ada', 'left'], 'ner_tags': ['B-PER', 'O']}]."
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


def with_tag_readers(
    gold: Source, systems: dict[str, Source], options: Mapping[str, Any]
) -> tuple[Source, dict[str, Source]]:
    """Offsets in tokens would pass for offsets in characters, so either every side is lists of tags, or none is."""
    sides = {GOLD: gold, **systems}
    tags = {side: TagLists(side, source) for side, source in sides.items() if _is_tag_lists(source)}
    if not tags:
        return gold, systems
    for side in (side for side in sides if side not in tags):
        raise CorpusError(f"'{next(iter(tags))}' is lists of tags, and '{side}' is not", hint=_MIXED_HINT)
    if options.get("level") == "character":
        raise ConfigError("tags have no characters to count", hint="Use level='token'.")
    if options.get("alternatives"):
        raise ConfigError("the offsets of `alternatives` count characters, which tags lack", hint=_MIXED_HINT)
    wanted = tags.pop(GOLD)
    for side, given in tags.items():
        _check_lengths(len(wanted.sentences), len(given.sentences), "sentences", side)
        for number, (ours, theirs) in enumerate(zip(wanted.sentences, given.sentences, strict=True), 1):
            _check_lengths(len(ours), len(theirs), f"tags in sentence {number}", side)
    return wanted, {**tags}


def _check_lengths(gold: int, predicted: int, what: str, side: str) -> None:
    if gold != predicted:
        raise CorpusError(
            f"the number of {what} is {gold} in the gold, and {predicted} in '{side}'", hint="They pair by position."
        )


def _is_tag_lists(source: Any) -> TypeGuard[Sentences]:
    if not _is_list(source) or not all(map(_is_list, source)):
        return False
    return any(map(len, source)) and all(isinstance(tag, str) for sentence in source for tag in sentence)


def _is_list(value: Any) -> bool:
    """Arrays and a data frame's columns count too. An iterator does not, since looking into it would use it up."""
    if isinstance(value, str | bytes | Mapping):
        return False
    return isinstance(value, Sequence) or (hasattr(value, "tolist") and getattr(value, "ndim", 0) > 0)
