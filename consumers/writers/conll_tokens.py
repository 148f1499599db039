"""Cuts a text into the sentences and tokens of a CoNLL file."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

from spanbench.framework.model import Span

# Between letters or digits these are part of the word, as in IL-2, 0.05 and don't.
_JOINERS = "-.,'’/_"
# A token that starts so would be read as a document marker, or as a spreadsheet's quoted cell.
_MISREAD = re.compile(r'-DOCSTART-$|###MEDLINE:|".*[",;].*"$', re.IGNORECASE)


def words(text: str, *, tokenized: bool) -> Iterator[Span]:
    """Words and punctuation marks. A text that is `tokenized` already has a space or line break after each."""
    for chunk in re.finditer(r"[^ \n]+" if tokenized else r"\S+", text):
        word, begin = chunk[0], chunk.start()
        cuts = {0, len(word)}
        if not tokenized and not word.isalnum():
            cuts.update(edge for at in range(len(word)) if _stands_alone(word, at) for edge in (at, at + 1))
        yield from ((begin + left, begin + right) for left, right in pairwise(sorted(cuts)))


def cut(text: str, word: Span, edges: set[int]) -> Iterator[Span]:
    """The tokens of a word: it is cut where a mention begins or ends, and where it would be misread."""
    inner = sorted(edges.intersection(range(word[0] + 1, word[1])))
    for begin, end in pairwise([word[0], *inner, word[1]]):
        while _MISREAD.match(text[begin:end]):
            yield begin, begin + 1
            begin += 1
        yield begin, end


def sentences(text: str, tokens: Sequence[Span], mentions: Sequence[Span], *, tokenized: bool) -> list[list[Span]]:
    """A sentence ends at a line break, or at a full stop before a capital; but never inside a mention."""
    inside = {offset for begin, end in mentions for offset in range(begin + 1, end)}
    found = [[token] for token in tokens[:1]]
    for before, token in pairwise(tokens):
        gap = text[before[1] : token[0]]
        full_stop = not tokenized and gap and text[before[1] - 1] in ".?!" and text[token[0]].isupper()
        if (full_stop or "\n" in gap or "\r" in gap) and token[0] not in inside:
            found.append([])
        found[-1].append(token)
    return found


def _stands_alone(word: str, at: int) -> bool:
    joins = word[at] in _JOINERS and word[at - 1 : at].isalnum() and word[at + 1 : at + 2].isalnum()
    return unicodedata.category(word[at]).startswith("P") and not joins
