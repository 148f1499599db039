"""The tokens of a file, as a reader hands them over: a function of the document, called only if they are wanted.

It travels with the document to other processes, so it is a plain function or a frozen dataclass.
"""

import re
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from spanbench.framework.mentions import Span

if TYPE_CHECKING:
    from spanbench.framework.uima.external import ExternalAnnotations


class Tokenized(Protocol):
    """What these functions see of a document."""

    id: str
    text: str
    external: "ExternalAnnotations | None"


Tokens = Callable[[Tokenized], Sequence[Span] | None]
"""Gives a document's tokens in order, or None if its offsets themselves count tokens."""

_BETWEEN_SPACES = re.compile(r"[^ \n]+")


@dataclass(frozen=True)
class JoinedTokens:
    """For a text that was made by joining tokens with spaces and line breaks."""

    # Where a space is part of a token.
    inner_spaces: Set[int] = frozenset()

    def __call__(self, document: Tokenized) -> list[Span]:
        text = document.text
        if self.inner_spaces:
            text = "".join("_" if at in self.inner_spaces else character for at, character in enumerate(text))
        return [found.span() for found in _BETWEEN_SPACES.finditer(text)]


@dataclass(frozen=True)
class ListedTokens:
    """For tokens whose places the reader has found anyway."""

    spans: Sequence[Span]

    def __call__(self, document: Tokenized) -> list[Span]:
        return in_order(self.spans, document.text)


def each_position(document: Tokenized) -> None:
    """For tags with no text."""


def in_order(spans: Sequence[Span], text: str) -> list[Span]:
    """A token of white space, as spaCy has them, is none."""
    return sorted({(begin, end) for begin, end in spans if text[begin:end].strip()})
