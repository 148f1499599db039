"""Joins a model's subwords into words, each with the tag of its first subword."""

import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from spanbench.engines.segmentation import is_mark

# How Unicode's names begin in the scripts that put no space between words.
_UNSPACED = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")


class Subword(NamedTuple):
    begin: int
    end: int
    # The tokenizer's idea of a word. For SentencePiece that is all between two spaces, or even the whole text.
    word_id: int
    tag: str
    score: float


def tagged_units(text: str, subwords: Iterable[Subword], *, whole_words: bool) -> list[Subword]:
    """The stretches that take one tag each, without white space: words, or else subwords that share no character."""
    units: list[Subword] = []
    for subword in subwords:
        covered = text[subword.begin : subword.end].lstrip()
        if not covered:  # Byte-level tokenizers make subwords of white space.
            continue
        subword = subword._replace(begin=subword.end - len(covered))
        if units and (subword.begin < units[-1].end or (whole_words and _continues(text, units[-1], subword))):
            units[-1] = units[-1]._replace(end=max(subword.end, units[-1].end))
        else:
            units.append(subword)
    return units


def _continues(text: str, word: Subword, subword: Subword) -> bool:
    if subword.word_id != word.word_id or any(map(str.isspace, text[word.end : subword.begin])):
        return False
    if is_mark(text[subword.begin]):
        return True
    last = word.end - 1
    while last > word.begin and is_mark(text[last]):
        last -= 1
    return not (_stands_alone(text[last]) or _stands_alone(text[subword.begin]))


def _stands_alone(character: str) -> bool:
    """Whether a word may end on either side of it with no space: punctuation, symbols and unspaced scripts."""
    is_sign = unicodedata.category(character).startswith(("P", "S"))
    return is_sign or unicodedata.name(character, "").startswith(_UNSPACED)
