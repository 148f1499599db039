"""What is odd in a corpus, though it can be read."""

from bisect import bisect_right, insort
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from spanbench.consumers.scoring.overlaps import check_pairs, count_overlaps, overlaps
from spanbench.framework.errors import excerpt
from spanbench.framework.input.offsets import cuts_word, has_edge_space
from spanbench.framework.model import Document, Mention, Span

DESCRIPTIONS = {
    "duplicates": "mentions that repeat the span and label of another",
    "empty": "empty spans",
    "several_labels": "spans with more than one label",
    "nested": "mentions inside a longer one",
    "crossing": "mentions that partly overlap another",
    "discontinuous": "discontinuous mentions",
    "edge_white_space": "mentions that begin or end with white space",
    "cut_words": "mentions that cut a word",
    "labels_differing_in_case": "labels that differ from another only in case",
    "repeated_ids": "records that repeat an earlier one's id",
    "no_text": "documents with no text",
    "blank_text": "documents whose text is blank",
    "no_mentions": "annotated documents with no mention",
    "crlf": "texts with CRLF line ends",
    "byte_order_mark": "texts that start with a byte-order mark",
    "non_ascii": "texts that are not ASCII, where bytes and characters differ",
    "non_bmp": "texts with emoji or other characters that are two UTF-16 units",
}
_EXAMPLES = 3


@dataclass
class CorpusWarning:
    description: str
    count: int = 0
    examples: list[str] = field(default_factory=list)

    def add(self, example: str) -> None:
        self.count += 1
        if len(self.examples) < _EXAMPLES and example not in self.examples:
            self.examples.append(example)


def warnings_of(document: Document, *, offsets_fit: bool) -> Iterator[tuple[str, str]]:
    """The kind and place of each warning in one document."""
    text = document.text
    checks = {
        "no_text": not document.has_text,
        "blank_text": document.has_text and not text.strip(),
        "crlf": "\r\n" in text,
        "byte_order_mark": text.startswith("\ufeff"),
        "non_ascii": not text.isascii(),
        "non_bmp": not text.isascii() and max(text) > "\uffff",
    }
    yield from ((kind, f"document {document.id}") for kind, found in checks.items() if found)
    readable = text if offsets_fit else ""
    for kind, mention in _odd_mentions(document.gold, readable):
        covered = f" {excerpt(mention.covered(text), 30)}" if readable else ""
        yield kind, f"document {document.id}, {mention.begin}-{mention.end}{covered}"


def _odd_mentions(mentions: Sequence[Mention], text: str) -> Iterator[tuple[str, Mention]]:
    distinct: dict[object, Mention] = {}
    for mention in mentions:
        if mention.begin == mention.end:
            yield "empty", mention
        elif (mention.spans, mention.label) in distinct:
            yield "duplicates", mention
        else:
            distinct[mention.spans, mention.label] = mention
    ordered = sorted(distinct.values(), key=lambda mention: mention[:3])
    labels = Counter(mention.spans for mention in ordered)
    for mention in ordered:
        if labels.pop(mention.spans, 0) > 1:
            yield "several_labels", mention
        if mention.fragments:
            yield "discontinuous", mention
        if text and has_edge_space(mention, text):
            yield "edge_white_space", mention
        if text and cuts_word(mention, text):
            yield "cut_words", mention
    yield from _overlapping(ordered)


def _overlapping(ordered: Sequence[Mention]) -> Iterator[tuple[str, Mention]]:
    spans = {mention.spans[0] for mention in ordered if not mention.fragments}
    found: set[tuple[tuple[Span, ...], str]] = {((span,), kind) for span, kind in _against_earlier(spans)}
    mirrored = _against_earlier({(-end, -begin) for begin, end in spans})
    found |= {(((-end, -begin),), kind) for (begin, end), kind in mirrored}
    if discontinuous := [mention for mention in ordered if mention.fragments]:
        check_pairs(count_overlaps(discontinuous, ordered), discontinuous)
        for one, others in zip(discontinuous, overlaps(discontinuous, ordered), strict=True):
            for other in (ordered[at] for at in others if ordered[at].spans != one.spans):
                first, second = sorted((one, other), key=lambda mention: mention[:3])
                if _holds(first, second):
                    found |= {(second.spans, "nested")}
                elif _holds(second, first):
                    found |= {(first.spans, "nested")}
                elif any(a < d and c < b for a, b in one.spans for c, d in other.spans):
                    found |= {(one.spans, "crossing"), (other.spans, "crossing")}
    return ((kind, mention) for mention in ordered for kind in ("crossing", "nested") if (mention.spans, kind) in found)


def _against_earlier(spans: set[Span]) -> Iterator[tuple[Span, str]]:
    """The spans that lie inside another, and those that cross one which begins earlier."""
    ends: list[int] = []
    for begin, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        del ends[: bisect_right(ends, begin)]
        if ends and ends[-1] >= end:
            yield (begin, end), "nested"
        if ends and ends[0] < end:
            yield (begin, end), "crossing"
        insort(ends, end)


def _holds(outer: Mention, inner: Mention) -> bool:
    return all(any(left <= begin and end <= right for left, right in outer.spans) for begin, end in inner.spans)
