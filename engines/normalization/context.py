"""What a document's text says about names and genes, whichever mentions a tagger found in it."""

import re
from functools import cached_property
from itertools import accumulate

from spanbench.engines.normalization.abbreviations import definitions
from spanbench.engines.normalization.index import Gene
from spanbench.engines.normalization.regularization import content_words, exact_key, key_of, words_of

_BAND = re.compile(r"\b(\d{1,2}|[XY]) ?([pq]\d+)")
_TITLE_END = re.compile(r"(?<=\S\S)[.?]\s|\n")
_SHORTEST_TELLING_NAME = 3


class TextContext:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _words(self) -> list[str]:
        return words_of(self.text)

    @cached_property
    def _joined(self) -> tuple[str, set[int]]:
        """The regularized words without spaces, and the offsets between them."""
        return exact_key(self._words).replace(".", ""), {0, *accumulate(map(len, self._words))}

    @cached_property
    def content_words(self) -> set[str]:
        return content_words(self._words)

    @cached_property
    def long_forms(self) -> dict[str, str]:
        """The first definition of each abbreviation, by its key."""
        return {key_of(short): long for short, long in reversed(definitions(self.text))}

    @cached_property
    def title_end(self) -> int:
        """The end of the first line or sentence."""
        found = _TITLE_END.search(self.text)
        return found.start() if found else len(self.text)

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(self._words)

    @cached_property
    def _bands(self) -> list[tuple[str, str]]:
        return _BAND.findall(self.text)

    def count(self, key: str) -> int:
        """How often the name with this key occurs, in any spelling."""
        joined, edges = self._joined
        key = key.replace(".", "")
        count, at = 0, joined.find(key)
        while at >= 0:
            count += at in edges and at + len(key) in edges
            at = joined.find(key, at + 1)
        return count

    def other_names(self, gene: Gene, key: str) -> list[str]:
        """The keys of the gene's names that occur, save those that occur wherever `key` does."""
        joined = self._joined[0]
        return [
            other
            for other in gene.keys
            if other in joined and len(other) >= _SHORTEST_TELLING_NAME and other not in key and self.count(other)
        ]

    def has_locus(self, gene: Gene) -> bool:
        """Whether the text names a band on the gene's chromosome arm, in the same region."""
        return bool(self._bands) and any(
            chromosome == own and band[:2] == own_band[:2]
            for own, own_band in _BAND.findall(gene.location)
            for chromosome, band in self._bands
        )
