"""Sentences and tokens. Both take time linear in the length of the text."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from spanbench.framework.components import Engine
from spanbench.framework.model import Document, Mention, Span, plain_mentions

# The line breaks of `str.splitlines`. An ideographic stop ends a sentence as surely, with no space after it.
_BREAKS = "\n\r\v\f\x1c-\x1e\x85\u2028\u2029"
_STRETCH = re.compile(f"[^{_BREAKS}。！？]+[。！？]*[」』）]*|[。！？]+")
_WORD = re.compile(r"\S+")
_OPENERS = "([{\"'‘“«"
_CLOSERS = ")]}\"'’”»"

# These point at what follows them, so they never end a sentence.
_LEADING = re.compile(r"(?i:approx|cf|e\.g|eqs?|figs?|i\.e|prof|refs?|suppl|tab|viz|vol|vs)|ca|pp|Drs?|Mrs?|Ms|St")
# These may end one: "E. Coli" and "et al. (1998)" go on, but "kinase C. The" does not.
_AMBIGUOUS = re.compile(r"(?:[^\W\d_]{1,2}\.)*[^\W\d_]|(?i:al|etc|inc|ltd|nos?|resp|spp?|subsp|var)|Co|Jr")
_FIRST_WORD = re.compile(
    r"(?:A|After|All|Also|Although|Among|An|As|At|Both|But|By|Finally|For|Furthermore|Here|However|In|It|Its"
    r"|Moreover|No|On|Our|Since|That|The|Their|There|Therefore|These|They|This|Those|Thus|To|Two|Using|We"
    r"|When|While|With),?|[A-Z]{4,}:"
)

_TOKEN = re.compile(r"[^\W\d_]+|\d+|\S")


def sentence_spans(text: str) -> Iterator[Span]:
    """The sentences of a text, without the white space around them."""
    for stretch in _STRETCH.finditer(text):
        begin = end = 0
        previous = ""
        for hit in _WORD.finditer(text, stretch.start(), stretch.end()):
            word = hit.group()
            if not previous:
                begin = hit.start()
            elif _ends_sentence(previous, word):
                yield begin, end
                begin = hit.start()
            previous, end = word, hit.end()
        if previous:
            yield begin, end


def _ends_sentence(word: str, following: str) -> bool:
    word = word.rstrip(_CLOSERS)
    if not word.endswith((".", "?", "!")):
        return False
    following = following.lstrip(_OPENERS)
    # Sentences do start with "p53" or "mRNA", but not with a plain lower-case word.
    if not following[:1].isalnum() or (following.islower() and not any(map(str.isdigit, following))):
        return False
    if not word.endswith("."):
        return True
    stem = word[:-1].lstrip(_OPENERS)
    if _LEADING.fullmatch(stem):
        return False
    return not _AMBIGUOUS.fullmatch(stem) or bool(_FIRST_WORD.fullmatch(following))


def token_spans(text: str) -> list[Span]:
    """The runs of letters, the runs of digits, and every other character that is not white space."""
    spans = [hit.span() for hit in _TOKEN.finditer(text)]
    return spans if text.isascii() else _attach_marks(text, spans)


def is_mark(character: str) -> bool:
    """An accent, a vowel sign or the like, which belongs to the character before it."""
    return unicodedata.category(character).startswith("M")


def _attach_marks(text: str, spans: list[Span]) -> list[Span]:
    """Keep combining marks, such as accents and Indic vowels, in their word: `re` has no class for them."""
    joined: list[Span] = []
    after_mark = False
    for begin, end in spans:
        mark = is_mark(text[begin])
        touches = bool(joined) and joined[-1][1] == begin
        if touches and (mark or (after_mark and text[begin].isalpha() and text[joined[-1][0]].isalpha())):
            joined[-1] = (joined[-1][0], end)
        else:
            joined.append((begin, end))
        after_mark = mark
    return joined


@dataclass(frozen=True, kw_only=True)
class Sentences(Engine):
    """Split biomedical English into sentences. A line break always ends one."""

    def annotate(self, document: Document) -> Iterator[Mention]:
        return (Mention(begin, end, label="Sentence") for begin, end in sentence_spans(document.text))


@dataclass(frozen=True, kw_only=True)
class Tokens(Engine):
    """Split text into runs of letters, runs of digits, and single symbols."""

    def annotate(self, document: Document) -> Iterator[Mention]:
        return iter(plain_mentions([(begin, end, "Token") for begin, end in token_spans(document.text)]))
