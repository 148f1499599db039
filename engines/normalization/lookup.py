"""From the text of a mention to candidate genes. Nothing here depends on the document, so answers are cached."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from spanbench.engines.normalization.conjunctions import conjuncts
from spanbench.engines.normalization.index import Index
from spanbench.engines.normalization.regularization import exact_key, loose_key, words_of

# No name is longer, and some steps take more than linear time.
LONGEST_NAME = 300

_LEADING = re.compile(
    r"(?:the|a|an|human|homo sapiens|mammalian|recombinant|endogenous|purified|novel|new|putative|native|mature|"
    r"soluble|mutant|mutated|wild[- ]type|full[- ]length|activated|active|anti|phospho|phosphorylated|"
    r"(?:proto-?)?oncogene|tumou?r suppressor|transcription factor|protein|gene)[ -]+",
    re.IGNORECASE,
)
_TRAILING = re.compile(
    r"[ -]+(?:genes?|proteins?|[mc][RD]NAs?|transcripts?|promoters?|locus|alleles?|products?|mutants?|variants?|"
    r"polypeptides?|molecules?|precursor|enzyme|antigen|subunit|isoform|(?:proto-?)?oncogene|oncoprotein|fusion|"
    r"tumou?r suppressor|transcription factor|sequences?|deficient|null)$",
    re.IGNORECASE,
)
# hRad51 and huCdc7 are human; Sec61p is the protein of SEC61.
_AFFIX = re.compile(r"^(?:rh|h[su]?|Hs)-?(?=[A-Z])|^h-?(?=[a-z]+-?\d)|(?<=[A-Za-z]\d)p$|(?<=[A-Za-z]\d\d)p$")
_BRACKETS = re.compile(r"\s[(\[]|[)\]](?:\s|$)")
_PIECE = re.compile(r"[^\s/,;:()\[\]]+")
_BETWEEN_NAMES = re.compile(r"(?<=\w\w)[-.](?=[A-Za-z]\w\w)")
_SYMBOL = re.compile(r"(?=.{3})(?:.*[A-Za-z].*\d|.+[A-Z])")


class Match(NamedTuple):
    """A name within a mention, and the genes that go by it."""

    name: str
    key: str
    ids: tuple[str, ...]
    # The parameters without which it would not have been found.
    steps: tuple[str, ...] = ()

    def after(self, step: str) -> "Match":
        return self._replace(steps=(step, *self.steps))


@dataclass(frozen=True, kw_only=True)
class Lookup:
    index: Index
    regularization: bool
    conjunctions: bool
    trimming: bool
    loose_matching: bool
    parts: bool

    def matches(self, text: str) -> list[Match]:
        """The whole name if the lexicon has it, or else the names that it is made of."""
        if len(text) > LONGEST_NAME:
            return []
        if whole := self.whole(text):
            return [whole]
        if self.conjunctions:
            bare = [text, *self._trimmed(text, affixes=False)][-1]
            found = [match.after("conjunctions") for name in conjuncts(bare) if (match := self.whole(name))]
            if found:
                return found
        return [match.after("parts") for match in self._parts(text)] if self.parts else []

    def whole(self, text: str) -> Match | None:
        spellings = [text, *self._trimmed(text)]
        for find in (self._exact, self._loose) if self.loose_matching else (self._exact,):
            for spelling in spellings:
                if match := find(spelling):
                    return match if spelling == text else match.after("trimming")
        return None

    def _exact(self, name: str) -> Match | None:
        key = exact_key(words_of(name))
        ids = self.index.ids(key)
        if not self.regularization:
            ids = tuple(id for id in ids if name in self.index.gene(id).names)
        return Match(name, key, ids) if ids else None

    def _loose(self, name: str) -> Match | None:
        words = words_of(name)
        ids = self.index.ids(loose_key(words))
        return Match(name, exact_key(words), ids, ("loose_matching",)) if ids else None

    def _trimmed(self, text: str, *, affixes: bool = True) -> Iterator[str]:
        """`text` with ever more of the words around the name taken off."""
        if not self.trimming:
            return
        starts = [text]
        while leading := _LEADING.match(starts[-1]):
            starts.append(starts[-1][leading.end() :])
        if affixes and (bare := _AFFIX.sub("", starts[-1])) != starts[-1]:
            starts.append(bare)
        yield from starts[1:]
        while trailing := _TRAILING.search(starts[-1]):
            starts = [start[: -len(trailing[0])] for start in starts]
            yield from starts

    def _parts(self, text: str) -> Iterator[Match]:
        if len(sides := _BRACKETS.split(text)) > 1:
            for side in filter(None, map(str.strip, sides)):
                yield from self.matches(side)
            return
        pieces = _PIECE.findall(text)
        for piece, following in zip(pieces, [*pieces[1:], ""], strict=False):
            if not _SYMBOL.match(piece):
                continue
            # The "2" of "human MAP 2 antibody" is part of the name.
            if 0 < len("".join(words_of(following))) <= 2 and following not in ("of", "or", "in", "to"):
                piece = f"{piece} {following}"
            if match := self.whole(piece):
                yield match
            elif len(names := _BETWEEN_NAMES.split(piece)) > 1:
                yield from filter(None, map(self.whole, filter(_SYMBOL.match, names)))
