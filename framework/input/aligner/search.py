"""Finds many strings in a text at once: exactly, without case, spacing and accents, or approximately."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice, product

from spanbench.framework.input.agreement import fold
from spanbench.framework.model import Span

# An approximate place may differ by one edit for this many characters.
CHARACTERS_AN_EDIT = 5
MOST_EDITS = 10
# This many places are tried for one string, which keeps the work in step with the text.
MOST_TRIED = 1000
_PLAIN_SIGNS = str.maketrans("‘’‚′`“”„″‐‑‒–—―−", "'''''\"\"\"\"-------")
_SURROGATE = re.compile("[\ud800-\udfff]")
_NUMBER = re.compile(r"\d+")


@lru_cache(maxsize=8192)
def _folded_character(character: str) -> str:
    return fold(character.translate(_PLAIN_SIGNS))


def folded(text: str) -> str:
    return "".join(map(_folded_character, text))


@lru_cache(maxsize=8192)
def _joins_words(character: str) -> bool:
    """False also in scripts that put no space after a word, where any place may be a word's edge."""
    unspaced = unicodedata.east_asian_width(character) == "W" or "\u0e00" <= character <= "\u0eff"
    return unicodedata.category(character)[0] in "LNM" and not unspaced


def occurrences(strings: Iterable[str], text: str) -> dict[str, list[Span]]:
    """Of each string that occurs, in order, from one pass over the text."""
    from ahocorasick_rs import AhoCorasick, Implementation

    sought = [string for string in dict.fromkeys(strings) if 0 < len(string) <= len(text)]
    found: dict[str, list[Span]] = {}
    if sought:
        # The library takes only what UTF-8 can hold.
        whole_text, *patterns = (_SURROGATE.sub("\ufffd", string) for string in (text, *sought))
        automaton = AhoCorasick(patterns, implementation=Implementation.NoncontiguousNFA)
        for index, begin, end in automaton.find_matches_as_indexes(whole_text, overlapping=True):
            found.setdefault(sought[index], []).append((begin, end))
    return found


class TextSearch:
    """Each method gives the places of each string, best first."""

    def __init__(self, text: str) -> None:
        self._text = text

    def is_whole(self, span: Span) -> bool:
        """Whether it cuts no word."""
        return self._is_edge(span[0]) and self._is_edge(span[1])

    def exact(self, strings: Sequence[str]) -> dict[str, list[Span]]:
        return occurrences(strings, self._text)

    def loose(self, strings: Sequence[str]) -> dict[str, list[Span]]:
        """Case, spacing, accents and the shapes of quotation marks and dashes aside."""
        found = occurrences(map(folded, strings), self._folded)
        places = {}
        for string in strings:
            spans = (self._unfolded(*span) for span in found.get(folded(string), ()))
            # "art" is no part of "car tire".
            words = len(string.split())
            places[string] = [s for s in spans if self.is_whole(s) or len(self._text[slice(*s)].split()) <= words]
        return places

    def approximate(self, strings: Sequence[str]) -> dict[str, list[Span]]:
        """Whole words within the bound on edits. Numbers must be equal, since BRCA1 is no misspelling of BRCA2."""
        from rapidfuzz.distance import OSA

        keys = {string: folded(string) for string in strings}
        found = occurrences((piece for key in keys.values() for _, piece in _pieces(key)), self._folded)
        places = {}
        for string, key in keys.items():
            edits, numbers = _edits_allowed(key), _NUMBER.findall(key)
            rarest_first = sorted(_pieces(key), key=lambda piece: len(found.get(piece[1], ())))
            guesses = (begin - offset for offset, piece in rarest_first for begin, _ in found.get(piece, ()))
            ranked = set()
            for guess in self._likely(key, list(set(islice(guesses, MOST_TRIED))), edits):
                for begin, end in product(self._edges_near(guess, edits), self._edges_near(guess + len(key), edits)):
                    candidate = self._folded[begin:end]
                    distance = OSA.distance(key, candidate, score_cutoff=edits)
                    if distance <= edits and _NUMBER.findall(candidate) == numbers:
                        # Of equally near ones, "kinase" is better than "kinase,".
                        signs = sum(not character.isalnum() for character in (candidate[0], candidate[-1]))
                        ranked.add((distance, signs, self._unfolded(begin, end)))
            places[string] = [span for *_, span in sorted(ranked)]
        return places

    def _likely(self, key: str, guesses: list[int], edits: int) -> list[int]:
        """An edit takes at most one character from what the two have in common, which rules most guesses out."""
        from rapidfuzz.distance import LCSseq
        from rapidfuzz.process import extract

        text, reach = self._folded, len(key) + edits
        around = [text[guess - edits if guess > edits else 0 : guess + reach] for guess in guesses]
        near = extract(key, around, scorer=LCSseq.similarity, score_cutoff=len(key) - edits, limit=None)
        return [guesses[index] for _, _, index in near]

    def _is_edge(self, at: int) -> bool:
        text = self._text
        return not (0 < at < len(text) and _joins_words(text[at - 1]) and _joins_words(text[at]))

    @cached_property
    def _folded(self) -> str:
        return folded(self._text)

    @cached_property
    def _origins(self) -> list[int]:
        """For each folded character, its offset in the text."""
        return [at for at, character in enumerate(self._text) for _ in _folded_character(character)]

    @cached_property
    def _edges(self) -> list[int]:
        """The edges of words in the folded text."""
        return [*(index for index, at in enumerate(self._origins) if self._is_edge(at)), len(self._origins)]

    def _edges_near(self, at: int, reach: int) -> list[int]:
        return self._edges[bisect_left(self._edges, at - reach) : bisect_right(self._edges, at + reach)]

    def _unfolded(self, begin: int, end: int) -> Span:
        after = self._origins[end - 1] + 1
        while after < len(self._text) and unicodedata.category(self._text[after]) == "Mn":
            after += 1
        return self._origins[begin], after


def _edits_allowed(key: str) -> int:
    return min(len(key) // CHARACTERS_AN_EDIT, MOST_EDITS)


def _pieces(key: str) -> Iterator[tuple[int, str]]:
    """One piece more than there may be edits, so that one stays whole. They lie apart, so that a swap spoils one."""
    if edits := _edits_allowed(key):
        for index in range(edits + 1):
            begin, after = ((len(key) + 1) * n // (edits + 1) for n in (index, index + 1))
            yield begin, key[begin : after - 1]
