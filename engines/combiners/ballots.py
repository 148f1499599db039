"""Who voted for what, and which mentions compete for the same characters."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from spanbench.framework.attributes import compared_attributes
from spanbench.framework.errors import ConfigError
from spanbench.framework.identifiers import bare_identifier, is_identifier
from spanbench.framework.model import UNLABELED, Document, Mention

DISPUTED = "mentions with differing identifiers, of which the best supported are kept"


class Reading(NamedTuple):
    """Identifiers as some layers spell them. `3577` and `NCBIGene:3577` mean the same, and do not split the vote."""

    meaning: tuple[str, ...]
    ids: tuple[str, ...]
    voters: set[str]
    # The layers that give this meaning, in any spelling.
    backers: set[str]


@dataclass(slots=True)
class Candidate:
    """A span with a label, and the layers that hold it. A layer that repeats itself still votes once."""

    mention: Mention
    voters: set[str] = field(default_factory=set)
    # The layers that give each tuple of identifiers. A layer that gives none abstains.
    readings: dict[tuple[str, ...], set[str]] = field(default_factory=dict)

    def ranked_readings(self) -> list[Reading]:
        """In the order in which ties are settled."""
        meanings = {ids: tuple(sorted(set(map(bare_identifier, ids)))) for ids in self.readings}
        backers: dict[tuple[str, ...], set[str]] = {}
        for ids, meaning in meanings.items():
            backers.setdefault(meaning, set()).update(self.readings[ids])
        ranked = sorted((meaning, ids) for ids, meaning in meanings.items())
        return [Reading(meaning, ids, self.readings[ids], backers[meaning]) for meaning, ids in ranked]

    def place(self, document: Document) -> str:
        return f"document {document.id}, {self.mention.begin}-{self.mention.end}"


def candidates_of(document: Document, *, ignore_labels: bool, attributes: Sequence[str] = ()) -> list[Candidate]:
    """The distinct mentions of all layers: longest first, then by begin, then by label."""
    found: dict[Mention, Candidate] = {}
    for name in sorted(document.layers):
        layer = document.layer(name)
        if not layer.has_offsets:
            hint = "Combiners work on mentions. Give predictions in a format with offsets."
            raise ConfigError(f"'{name}' has identifiers and no offsets, so it cannot be combined", hint=hint)
        if layer.ids:
            document.note("layers whose identifiers without a mention are not combined", f"{name}, {document.id}")
        if layer.relations:
            document.note("layers whose relations are not combined, and left out", f"{name}, {document.id}")
        for mention in layer.mentions:
            for attribute in mention.attributes:
                if attribute not in attributes:
                    document.note("attributes that are not voted on, left out", attribute)
            # Made anew, since layers vote on span, label and `attributes` alone: any other field would split the vote.
            label = UNLABELED if ignore_labels else mention.label
            # An invented string has its text in place of a span.
            reason = mention.reason if mention.is_invented else ""
            bare = Mention(mention.begin, mention.end, label=label, fragments=mention.fragments, reason=reason)
            if attributes:
                bare = bare._replace(attributes=compared_attributes(mention, attributes))
            candidate = found.get(bare) or found.setdefault(bare, Candidate(bare))
            candidate.voters.add(name)
            if mention.ids and (reading := tuple(sorted(set(filter(is_identifier, mention.ids))))):
                candidate.readings.setdefault(reading, set()).add(name)
    return [found[mention] for mention in sorted(found, key=_precedence)]


def _precedence(mention: Mention) -> tuple[object, ...]:
    return sum(begin - end for begin, end in mention.spans), mention.begin, mention.label, mention.spans, mention


def rivals_of(candidates: Sequence[Candidate]) -> list[set[int]]:
    """For each candidate, the earlier ones in the list with which it shares a character."""
    rivals: list[set[int]] = [set() for _ in candidates]
    spans = sorted((*span, at) for at, candidate in enumerate(candidates) for span in candidate.mention.spans)
    reaching: list[tuple[int, int]] = []
    for begin, end, at in spans:
        if begin < end:
            reaching = [(other_end, other) for other_end, other in reaching if other_end > begin]
            for _, other in reaching:
                if other != at:
                    rivals[max(at, other)].add(min(at, other))
            reaching.append((end, at))
    return rivals
