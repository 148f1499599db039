"""Cuts a long text into overlapping windows, and joins what is found in them."""

import re
from collections.abc import Sequence

from spanbench.framework.model import Document, Mention, Span

_LAST_SPACE = re.compile(r".*\s", re.DOTALL)


def windows(text: str, size: int) -> list[Span]:
    """Spans of at most `size` characters, each sharing about a fifth with the next. Edges fall between words."""

    def between_words(offset: int) -> int:
        hit = _LAST_SPACE.match(text, offset - size // 20, offset)
        return hit.end() if hit else offset

    spans, begin = [], 0
    while len(text) - begin > size:
        end = between_words(begin + size)
        spans.append((begin, end))
        begin = between_words(end - size // 5)
    return [*spans, (begin, len(text))]


def joined(spans: Sequence[Span], found: Sequence[Sequence[Mention]], document: Document) -> list[Mention]:
    """One list from the mentions of each window, which are in the document's offsets.

    Two windows meet at the point nearest the middle of their overlap that no mention of either crosses.
    So whatever they disagree on, each stretch of text is answered for by just one of them.
    """
    kept: list[Mention] = []
    current = list(found[0])
    for (_, end), (begin, _), following in zip(spans, spans[1:], found[1:], strict=False):
        crossed = {at for m in (*current, *following) for at in range(max(m.begin + 1, begin), min(m.end, end))}
        middle = (begin + end) // 2
        free = (at for at in range(begin + 1, end) if at not in crossed)
        seam = min(free, key=lambda at: abs(at - middle), default=None)
        if seam is None:
            seam = middle
            kind = "seams between windows that lie inside a mention, which may be cut short; raise `window`"
            document.note(kind, f"document {document.id}, at {seam}")
        kept += [mention for mention in current if mention.begin < seam]
        current = [mention for mention in following if mention.begin >= seam]
    return kept + current
