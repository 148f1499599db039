"""Regularization: one spelling for the many ways to write a name, in the lexicon and in the text alike."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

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
_FILLERS = frozenset("of the for and with to in protein type subunit chain polypeptide member isoform gene human "
                     "homolog homologue precursor".split())  # fmt: skip


def words_of(text: str) -> list[str]:
    """The runs of letters and of digits: in lower case, Roman numerals in Arabic, Greek letters as one Latin one."""
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFKD", text)).lower().translate(_GREEK_CHARACTERS)
    return list(map(_regular_word, _WORD.findall(text.lower())))


@lru_cache(maxsize=65_536)
def _regular_word(word: str) -> str:
    if numeral := _NUMERAL_WITH_LETTER.fullmatch(word):
        return _WHOLE_WORDS[numeral[1]] + numeral[2]
    return _WHOLE_WORDS.get(word) or _GREEK_NAME.sub(lambda name: _GREEK[name[0]], word)


def exact_key(words: Sequence[str]) -> str:
    """The words joined. Two numbers stay apart, so that "ST3-1" is not "ST31"."""
    key = ""
    for word in words:
        key += "." + word if word[0].isdigit() and key[-1:].isdigit() else word
    return key


def loose_key(words: Sequence[str]) -> str:
    """The telling words in alphabetical order, then the numbers in theirs. Empty for a mere symbol."""
    if len(words) < 2 or max(map(len, words)) < 5:
        return ""
    telling = [word for word in words if word not in _FILLERS]
    letters = sorted(word for word in telling if not word.isdigit())
    return " ".join(["", *letters, *filter(str.isdigit, telling)]) if len(telling) > 1 and letters else ""


def content_words(words: Sequence[str]) -> set[str]:
    """The words that say what a gene does, cut to six letters so that "phosphorylates" meets "phosphorylation"."""
    return {word[:6].removesuffix("s") for word in words if len(word) > 3 and word not in _FILLERS and word.isalpha()}
