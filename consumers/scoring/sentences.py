"""Cuts a document whose lines are sentences into those, to have something to resample."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator

from spanbench.framework.model import Document, Mention


def has_sentence_lines(document: Document) -> bool:
    return document.metadata.get("sentences") == "lines" and "\n" in document.text


def split_sentences(document: Document, layers: Iterable[str]) -> Iterator[Document]:
    """A document for each sentence, with offsets unchanged. Sentences that a mention joins stay together."""
    names = [name for name in layers if document.has_layer(name)]
    begins = [0, *(found.end() for found in re.finditer("\n", document.text))]
    joined = {
        line
        for name in names
        for mention in document.layer(name).mentions
        for line in range(bisect_right(begins, mention.begin), bisect_right(begins, mention.end - 1))
    }
    lines = [line for line in range(len(begins)) if line not in joined]
    begins = [begins[line] for line in lines]
    parts: list[dict[str, list[Mention]]] = [{} for _ in lines]
    for name in names:
        for mention in document.layer(name).mentions:
            parts[bisect_right(begins, mention.begin) - 1].setdefault(name, []).append(mention)
    for line, part in zip(lines, parts, strict=True):
        sentence = Document(f"{document.id}:{line + 1}", None)
        for name in names:
            sentence.add_layer(name, part.get(name, ()))
        yield sentence
