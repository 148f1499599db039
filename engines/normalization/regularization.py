"""Regularization: one spelling for the many ways to write a name, in the lexicon and in the text alike."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain

_GREEK = {
    "alpha": "a", "beta": "b", "gamma": "g", "delta": "d", "epsilon": "e", "zeta": "z", "theta": "q",
    "iota": "i", "kappa": "k", "lambda": "l", "sigma": "s", "omega": "w",
}  # fmt: skip
# These are also parts of ordinary words, so they are Greek only when they stand alone.
_SHORT_GREEK = {"eta": "h", "mu": "m", "pi": "p"}
_GREEK_NAME = re.compile("|".join(_GREEK))
# Texts often have the German sharp s for beta.
_GREEK_CHARACTERS = str.maketrans("αβßγδεζθικλσςωημπ", "abbgdezqiklsswhmp")
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx"
_WHOLE_WORDS = {numeral: str(value) for value, numeral in enumerate(_ROMAN.split(), 1)} | _SHORT_GREEK
_WORD = re.compile(r"[^\W\d_]+|\d+")
_ACCENT = re.compile("[\u0300-\u036f]")
_NUMERAL_WITH_LETTER = re.compile(r"(ii|iii|iv|vi|vii|viii)([abc])")
# "Protein kinase, type II" and "type II kinase" are one name.
_FILLERS = frozenset({
    "of", "the", "for", "and", "with", "to", "in", "protein", "type", "subunit", "chain", "polypeptide", "member",
    "isoform", "gene", "human", "homolog", "homologue", "precursor",
})  # fmt: skip


def words_of(text: str) -> list[str]:
    """The runs of letters and of digits: in lower case, Roman numerals in Arabic, Greek letters as one Latin one."""
    return [*chain.from_iterable(map(_token_words, text.split()))]


@lru_cache(maxsize=65_536)
def _token_words(token: str) -> tuple[str, ...]:
    if not token.isascii():
        token = _ACCENT.sub("", unicodedata.normalize("NFKD", token)).lower().translate(_GREEK_CHARACTERS)
    return tuple(map(_regular_word, _WORD.findall(token.lower())))


@lru_cache(maxsize=65_536)
def _regular_word(word: str) -> str:
    if numeral := _NUMERAL_WITH_LETTER.fullmatch(word):
        return _WHOLE_WORDS[numeral[1]] + numeral[2]
    return _WHOLE_WORDS.get(word) or _GREEK_NAME.sub(lambda name: _GREEK[name[0]], word)


def exact_key(words: Sequence[str]) -> str:
    """The words joined. Two numbers stay apart, so that "ST3-1" is not "ST31"."""
    key, after_number = "", False
    for word in words:
        is_number = word.isdigit()
        key += "." + word if is_number and after_number else word
        after_number = is_number
    # The I of "I kappa B" is no numeral.
    return key.replace("1kb", "ikb")


def key_of(name: str) -> str:
    return exact_key(words_of(name))


def telling_words(words: Iterable[str]) -> frozenset[str]:
    """The words of a name without those that authors add and drop freely."""
    return frozenset(words) - _FILLERS


def content_words(words: Iterable[str]) -> set[str]:
    """The words that say what a gene does, cut to six letters so that "phosphorylates" meets "phosphorylation"."""
    return {word[:6].removesuffix("s") for word in telling_words(words) if len(word) > 3 and word.isalpha()}
