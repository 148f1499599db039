"""Finds a fixed set of names in text with Aho-Corasick automata, wherever the names come from."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from spanbench.engines.segmentation import is_mark
from spanbench.framework.model import Mention

Case = Literal["exact", "ignore", "ignore-long"]
Matches = Literal["longest", "all"]

# From this length on, "ignore-long" ignores case. Shorter names are symbols: SET is not "set".
LONG_NAME = 4

_OTHER_SPACE = re.compile(r"[^\S ]")
_OTHER_HYPHEN = re.compile("[\u2010\u2011]")
# JSON can carry half a surrogate pair, which the automaton refuses.
_SURROGATE = re.compile("[\ud800-\udfff]")


class Name(NamedTuple):
    text: str
    label: str
    id: str | None = None


def fold_case(text: str) -> str:
    """Fold case one character for one, so that offsets hold. `str.casefold` lengthens "İ" and "ß"."""
    folded = text.casefold()
    if len(folded) == len(text):
        return folded
    return "".join(char.casefold() if len(char.casefold()) == 1 else char.lower()[0] for char in text)


def plain_spelling(text: str) -> str:
    """The text with one kind of space and one kind of hyphen, at the same offsets."""
    if text.isascii() and text.isprintable():
        return text
    return _SURROGATE.sub("\ufffd", _OTHER_HYPHEN.sub("-", _OTHER_SPACE.sub(" ", text)))


def _is_word_character(char: str) -> bool:
    return char.isalnum() or is_mark(char)


def _splits_word(text: str, offset: int) -> bool:
    return 0 < offset < len(text) and _is_word_character(text[offset - 1]) and _is_word_character(text[offset])


class _Automaton:
    """Finds every occurrence of its keys, each of which stands for some names."""

    def __init__(self, names: dict[str, list[Name]]) -> None:
        from ahocorasick_rs import AhoCorasick, Implementation

        self._names = list(names.values())
        self._keys = AhoCorasick(names, store_patterns=False, implementation=Implementation.ContiguousNFA)

    def find(self, text: str) -> Iterator[tuple[int, int, list[Name]]]:
        # Overlapping hits are needed even for the longest match: the longest hit may split a word.
        for index, begin, end in self._keys.find_matches_as_indexes(text, overlapping=True):
            yield begin, end, self._names[index]


class NameFinder:
    """Yields a mention for each label of each name found. It has an id if the name has exactly one.

    Hits that split a word, or whose text `is_stop_word`, are set aside first. Of the others,
    "longest" keeps the leftmost, the longest of those, and goes on from its end.
    """

    def __init__(
        self,
        names: Iterable[Name],
        *,
        case: Case = "exact",
        word_boundaries: bool = True,
        matches: Matches = "longest",
        is_stop_word: Callable[[str], bool] = lambda text: False,
    ) -> None:
        exact: dict[str, list[Name]] = {}
        folded: dict[str, list[Name]] = {}
        for name in names:
            key = plain_spelling(name.text)
            if case == "ignore" or (case == "ignore-long" and len(key) >= LONG_NAME):
                folded.setdefault(fold_case(key), []).append(name)
            else:
                exact.setdefault(key, []).append(name)
        self._exact = _Automaton(exact) if exact else None
        self._folded = _Automaton(folded) if folded else None
        self._word_boundaries = word_boundaries
        self._matches = matches
        self._is_stop_word = is_stop_word

    def find(self, text: str) -> Iterator[Mention]:
        text = plain_spelling(text)
        hits = [
            (begin, end, names)
            for begin, end, names in self._hits(text)
            if not (self._word_boundaries and (_splits_word(text, begin) or _splits_word(text, end)))
            and not self._is_stop_word(text[begin:end])
        ]
        taken_until = 0
        for begin, end, names in sorted(hits, key=lambda hit: (hit[0], -hit[1])):
            if self._matches == "longest" and begin < taken_until:
                continue
            taken_until = end
            for label in sorted({name.label for name in names}):
                ids = {name.id for name in names if name.label == label and name.id is not None}
                yield Mention(begin, end, label=label, ids=tuple(ids) if len(ids) == 1 else ())

    def _hits(self, text: str) -> Iterator[tuple[int, int, list[Name]]]:
        if self._exact:
            yield from self._exact.find(text)
        if self._folded:
            yield from self._folded.find(fold_case(text))
