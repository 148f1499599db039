"""JSON that speaks of tokens: a tag for each, a span for each, or offsets that count them."""

from dataclasses import dataclass
from itertools import starmap
from math import fsum
from typing import Any

from spanbench.framework.errors import CorpusError, excerpt
from spanbench.framework.input.offsets import cuts_word, has_edge_space
from spanbench.framework.input.record import Record
from spanbench.framework.input.tags import TagDecoder
from spanbench.framework.model import Mention, Span
from spanbench.framework.tokens import JoinedTokens, ListedTokens, Tokenized
from spanbench.readers.formats.json.keys import Keys, take
from spanbench.readers.parsing.json_files import folded, whole_number

_JOINED = JoinedTokens()
_TOKEN_BEGINS = (*Keys.begin, "start_pos")


def token_count(entries: dict[str, Any]) -> int | None:
    """How many tokens a record lists, under a key such as `tokens`, `tokenized_text` or `words`."""
    for key, value in entries.items():
        if isinstance(value, list) and ("token" in key or key in ("words", "sentences")):
            return sum(len(item) if isinstance(item, list) else 1 for item in value)
    return None


def is_whole_words(mention: Mention, text: str) -> bool:
    if not 0 <= mention.begin < mention.end <= len(text):
        return False
    return not (has_edge_space(mention, text) or cuts_word(mention, text))


class TokenOffsetSigns:
    """Tells offsets that count tokens: all are small enough for that, and as characters most cut words."""

    def __init__(self) -> None:
        self._possible = True
        self._odd_less_whole = 0

    def add(self, record: Record, text: str, tokens: int) -> None:
        for mention, (stated, _) in zip(record.mentions, record.stated, strict=True):
            self._possible &= mention.end <= tokens and stated != text[mention.begin : mention.end]
            self._odd_less_whole += -1 if is_whole_words(mention, text) else 1

    def merge(self, later: "TokenOffsetSigns") -> None:
        self._possible &= later._possible
        self._odd_less_whole += later._odd_less_whole

    @property
    def found(self) -> bool:
        return self._possible and self._odd_less_whole > 0


def join_tagged_spans(record: Record, positions: list[int | None], decoder: TagDecoder) -> None:
    """Replace spans of one token each, whose labels are tags, by the mentions that the tags encode.

    Tokens that are outside may be missing. Their numbers, or else the text between two spans, show where.
    """
    text = record.text
    rows = sorted(zip(record.mentions, record.stated, positions, strict=True), key=lambda row: row[0][:2])
    tokens: list[Mention] = []
    words: list[str | None] = []
    previous = None
    for token, (word, _), position in rows:
        if tokens:
            if position is not None and previous is not None:
                has_gap = position > previous + 1
            elif text is not None:
                has_gap = bool(text[tokens[-1].end : token.begin].strip())
            else:
                hint = "Give each document its text, or each span its token's number as 'index'."
                raise CorpusError("has a span for each token, and nothing shows which are neighbours", hint=hint)
            if has_gap:
                tokens.append(Mention(token.begin, token.begin, "O"))
                words.append(None)
        tokens.append(token)
        words.append(word)
        previous = position
    record.mentions, record.stated = [], []
    for first, end, label in decoder.decode(token.label for token in tokens):
        record.add(_joined(tokens[first:end], label, text), text=_spelled(tokens[first:end], words[first:end]))


def _joined(tokens: list[Mention], label: str, text: str | None) -> Mention:
    begin, end = tokens[0].begin, max(token.end for token in tokens)
    # Some tokenizers count the space before a word as part of it.
    if text and (covered := text[begin:end]).strip():
        begin += len(covered) - len(covered.lstrip())
    scores = [token.score for token in tokens if token.score is not None]
    ids = tuple(dict.fromkeys(identifier for token in tokens for identifier in token.ids))
    return Mention(begin, end, label, ids, fsum(scores) / len(scores) if scores else None)


def _spelled(tokens: list[Mention], words: list[str | None]) -> str | None:
    spelled, reach = "", tokens[0].begin
    for token, word in zip(tokens, words, strict=True):
        if word is None:
            return None
        spelled += " " * (token.end - len(word) > reach) + word
        reach = token.end
    return spelled.lstrip()


def is_tag_list(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(tag, str | int) for tag in value)


def add_tagged_tokens(record: Record, tokens: list[Any], tags: list[Any], decoder: TagDecoder) -> None:
    if len(tokens) != len(tags):
        raise CorpusError(f"has {len(tokens)} tokens and {len(tags)} tags", hint="Give each token one tag.")
    spans = place_tokens(record, tokens)
    decoded = decoder.decode(tag.strip() if isinstance(tag, str) else tag for tag in tags)
    record.mentions = [Mention(spans[first][0], spans[end - 1][1], label) for first, end, label in decoded]


def place_tokens(record: Record, tokens: list[Any]) -> list[Span]:
    """Where each token lies in the record's text, which is made from them if there is none."""
    if not all(isinstance(token, str | int | float) for token in tokens):
        raise CorpusError("has tokens that are not strings", hint='Write them as ["Ada", "wrote"].')
    words = [str(token) for token in tokens]
    is_joined = record.text is None
    if record.text is None:
        record.text = " ".join(words)
    spans = _places(words, record.text)
    record.tokens = _JOINED if is_joined and record.text.count(" ") < len(words) else ListedTokens(spans)
    return spans


def _places(words: list[str], text: str) -> list[Span]:
    spans, position = [], 0
    for word in words:
        begin = text.find(word, position)
        if begin < 0 or text[position:begin].strip():
            hint = "The tokens must be the text, cut up. Leave the text out to have it made from them."
            raise CorpusError(f"the token {excerpt(word)} is not next in the text", hint=hint)
        position = begin + len(word)
        spans.append((begin, position))
    return spans


@dataclass(frozen=True)
class StatedTokens:
    """Tokens beside spans that count characters: strings, or objects with offsets as Prodigy and spaCy write them."""

    tokens: list[Any]

    @staticmethod
    def fit(value: Any) -> bool:
        first = value[0] if isinstance(value, list) and value else None
        return isinstance(first, str) or (isinstance(first, dict) and any(key in first for key in _TOKEN_BEGINS))

    def __call__(self, document: Tokenized) -> list[Span]:
        try:
            if all(isinstance(token, str) for token in self.tokens):
                return ListedTokens(_places(self.tokens, document.text))(document)
            return ListedTokens([_stated_place(folded(token, "a token"), document.text) for token in self.tokens])(
                document
            )
        except CorpusError as error:
            error.message = f"document {document.id}: {error.message}"
            raise


def _stated_place(token: dict[str, Any], text: str) -> Span:
    begin, end = whole_number(take(token, _TOKEN_BEGINS)), whole_number(take(token, (*Keys.end, "end_pos")))
    if not 0 <= begin <= end <= len(text) or token.get("text", text[begin:end]) != text[begin:end]:
        hint = "A token's offsets count characters. Mend them, or leave the tokens out."
        raise CorpusError(f"the token at {begin}-{end} does not fit the text", hint=hint)
    return begin, end


def convert_token_offsets(record: Record, tokens: list[Span]) -> None:
    """Turn offsets that count tokens, with the end excluded, into characters."""

    def characters(first: int, end: int) -> Span:
        if not 0 <= first < end <= len(tokens):
            raise CorpusError(
                f"a span runs from token {first} to token {end - 1}, but the tokens are 0 to {len(tokens) - 1}",
                hint="Check that the offsets count tokens from 0, and whether the end is included (`end_included`).",
            )
        return tokens[first][0], tokens[end - 1][1]

    def converted(mention: Mention) -> Mention:
        return mention.with_spans(starmap(characters, mention.spans))

    record.mentions = list(map(converted, record.mentions))
    record.relations = [relation.with_mentions(converted) for relation in record.relations]
    # Tokens that are put side by side are whole, so only a stated text is left to check.
    if not any(text for text, _ in record.stated):
        record.stated = []
