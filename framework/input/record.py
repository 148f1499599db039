"""A record: one document as a file states it, before its offsets are checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from spanbench.framework.input.units import Unit, utf8
from spanbench.framework.mentions import have_attributes
from spanbench.framework.model import Deferred, Layer, Mention, Relation
from spanbench.framework.relations import missing_argument
from spanbench.framework.tokens import Tokens
from spanbench.framework.uima.external import ExternalAnnotations


@dataclass(kw_only=True, slots=True)
class Record:
    """What a reader yields. The framework converts and checks the offsets, in one place."""

    # None where the format names no documents; they are then numbered from 1.
    id: str | None
    # None where the file has no text. Predictions then take the gold's.
    text: str | None
    path: Path | None = None
    line: int | None = None
    mentions: list[Mention] = field(default_factory=list)
    # Beside each mention, the text that the file gives for it and its line. Left empty by readers
    # that work the offsets out themselves, from tokens or markup, as there is then nothing to check.
    stated: list[tuple[str | None, int | None]] = field(default_factory=list)
    # What the offsets may count. With several, the one under which the mentions agree is used.
    units: Sequence[Unit] = (Unit.CODE_POINTS,)
    # Where passages begin, to recognise offsets that were counted from there.
    passages: Sequence[int] = ()
    # Where the text lies on many lines of the file: the offset at which each line's part begins, and its number.
    text_lines: Sequence[tuple[int, int]] = ()
    # Gives the file's own tokens, if it has any.
    tokens: Tokens | None = None
    # Identifiers that belong to the whole document.
    ids: list[str] = field(default_factory=list)
    # The format has identifiers and no offsets.
    ids_only: bool = False
    # The format leaves out documents that have no annotation, as a genelist does.
    sparse: bool = False
    # False for plain text, which says nothing about mentions.
    annotated: bool = True
    metadata: dict[str, str] = field(default_factory=dict)
    other_layers: dict[str, Layer] = field(default_factory=dict)
    external: ExternalAnnotations | Deferred | None = None
    # Arguments that are mentions count in the same unit as `mentions`, and follow them when they are converted.
    relations: list[Relation] = field(default_factory=list)
    # Where each relation that cannot be read is, and what is wrong with it.
    broken_relations: list[str] = field(default_factory=list)

    def add(self, mention: Mention, *, text: str | None = None, line: int | None = None) -> None:
        """Add a mention whose offsets the file states, with the text that it states, if any."""
        self.mentions.append(mention)
        self.stated.append((text, line))

    def link(
        self, label: str, head: str, tail: str, named: Mapping[str, Mention], *, where: str, score: float | None = None
    ) -> None:
        """Add a relation between two of the mentions that the file has `named`. `where` is its place in the file."""
        if missing := [name for name in (head, tail) if name not in named]:
            self.broken_relations.append(f"{where}: {missing_argument(missing[0], named)}")
        else:
            self.relations.append(Relation(label, named[head], named[tail], score))

    def agreeing(self, text: str | bytes) -> int:
        """How many mentions cover their stated text, if the offsets count the units of this text."""
        pairs = zip(self.mentions, (stated for stated, _ in self.stated), strict=True)
        if isinstance(text, bytes):
            return sum(text[mention.begin : mention.end] == utf8(stated) for mention, stated in pairs if stated)
        return sum(text[mention.begin : mention.end] == stated for mention, stated in pairs)

    def fingerprint(self) -> int:
        """Equal for records with the same text, mentions and identifiers, within one process."""
        mentions = map(tuple, self.mentions) if have_attributes(self.mentions) else self.mentions
        return hash((self.text, frozenset(mentions), frozenset(self.ids)))

    def details(self) -> int:
        """The same for attributes and relations. They do not tell records apart, lest mentions count twice."""
        if not (self.relations or have_attributes(self.mentions)):
            return 0
        return hash((frozenset(self.mentions), frozenset(self.relations)))
