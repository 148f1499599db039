"""What the CRF sees of each token. No lexicon is used."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from spanbench.framework.model import Span

# Stored in each model. Raise it whenever a token's features change, since old weights would then mislead.
FEATURE_VERSION = 1

# Only this much of a word is looked at, so that a DNA sequence costs no more than a word.
_LONGEST = 40
_GREEK = re.compile(
    "alpha|beta|gamma|delta|epsilon|zeta|eta|theta|iota|kappa|lambda|mu|nu|xi|omicron|pi|rho|sigma|tau"
    "|upsilon|phi|chi|psi|omega"
)
_GREEK_NAMES = str.maketrans(dict(zip("αβγδεζηθικλμνξοπρστυφχψω", _GREEK.pattern.split("|"), strict=True)))
_ASCII_PUNCTUATION = str.maketrans("‐‑‒–−’′", "-----''")
_ROMAN = re.compile("[IVX]{1,4}")
_PAST_ONE = re.compile(r"(.)(?=\1)")
_PAST_FIVE = re.compile(r"(.)(?=\1{5})")


class Word(NamedTuple):
    written: str
    stem: str
    kind: str
    # Whether it can be part of a compound such as "IL-2R".
    joins: bool
    # The features that it gives a token when it stands at -2, -1, 0, +1 and +2 from that token.
    window: tuple[tuple[str, ...], ...]


_EDGE = Word("", "", "", False, tuple((f"{offset}edge",) for offset in range(-2, 3)))


class Features(NamedTuple):
    """A sentence's features. Those of single words stand apart, so that a model can weigh each word once."""

    # With two stand-ins for the edge on either side.
    words: Sequence[Word]
    # For each token, the features that depend on several words.
    joint: Sequence[Sequence[str]]

    def by_token(self) -> Iterator[list[str]]:
        for i, joint in enumerate(self.joint):
            yield [name for at, word in enumerate(self.words[i : i + 5]) for name in word.window[at]] + [*joint]


def sentence_features(text: str, tokens: Sequence[Span]) -> Features:
    words = [_word(text[begin:end][:_LONGEST]) for begin, end in tokens]
    padded = [_EDGE, _EDGE, *words, _EDGE, _EDGE]
    touches = [False, *(left[1] == right[0] for left, right in pairwise(tokens)), False]
    rows = []
    for i, word in enumerate(words):
        left, right = padded[i + 1], padded[i + 3]
        spacing = ("00", "01", "10", "11")[2 * touches[i] + touches[i + 1]]
        rows.append(
            [
                f"spacing={spacing}{word.kind}",
                f"stems-={left.stem} {word.stem}",
                f"stems+={word.stem} {right.stem}",
                f"after={left.stem} {word.kind}",
                f"before={word.kind} {right.stem}",
                f"kinds={left.kind} {word.kind} {right.kind} {spacing}",
            ]
        )
    for first, stop in _compounds(words, touches):
        begin = tokens[first][0]
        compound = _plain(text[begin : min(tokens[stop - 1][1], begin + _LONGEST)])
        shared = (
            f"compound={compound.lower()}",
            f"compound-kind={_kind(_shape(compound))}",
            f"compound-first={words[first].stem}",
            f"compound-last={words[stop - 1].stem}",
            f"compound-after={padded[first + 1].stem}",
            f"compound-before={padded[stop + 2].stem}",
        )
        for row in rows[first:stop]:
            row.extend(shared)
    return Features(padded, rows)


def _compounds(words: Sequence[Word], touches: Sequence[bool]) -> Iterator[Span]:
    """The ranges of two or more tokens that are written as one word."""
    first = 0
    for i in range(1, len(words) + 1):
        if not (touches[i] and words[i - 1].joins and words[i].joins):
            if i - first > 1:
                yield first, i
            first = i


@lru_cache(maxsize=20_000)
def _word(written: str) -> Word:
    word = _plain(written)
    lower = word.lower()
    shape = _shape(word)
    kind = "greek" if _GREEK.fullmatch(lower) else "roman" if _ROMAN.fullmatch(word) else _kind(shape)
    stem = "0" if word.isdigit() else lower.removesuffix("s") if len(lower) > 3 else lower
    own = ["bias", f"word={lower}", f"stem={stem}", f"shape={shape}", f"kind={kind}"]
    if word != lower:
        own.append(f"cased={word}")
    if word.isalpha():
        marked = f"^{lower}$"
        own += dict.fromkeys([f"gram={marked[i : i + n]}" for n in (2, 3, 4) for i in range(len(marked) - n + 1)])
        for size in (4, 5):
            if len(lower) > size:
                own += [f"prefix={lower[:size]}", f"suffix={lower[-size:]}"]
    far = [f"stem={stem}", f"kind={kind}"]
    near = [*far, f"shape={shape}", *([f"suffix={lower[-3:]}"] if len(lower) > 3 else [])]
    window = (_at(-2, far), _at(-1, near), tuple(own), _at(1, near), _at(2, far))
    return Word(written, stem, kind, word.isalnum() or word in ("-", "'"), window)


def _at(offset: int, names: Sequence[str]) -> tuple[str, ...]:
    return tuple([f"{offset}{name}" for name in names])


def _plain(word: str) -> str:
    """As older MEDLINE spells it, so that a model trained on "TNF-alpha" knows "TNF‐α"."""
    return word if word.isascii() else word.translate(_GREEK_NAMES).translate(_ASCII_PUNCTUATION)


def _shape(word: str) -> str:
    """Such as "Aaa0", with at most five of a class in a row."""
    classes = ["A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in word]
    return _PAST_FIVE.sub("", "".join(classes))


def _kind(shape: str) -> str:
    return _PAST_ONE.sub("", shape)
