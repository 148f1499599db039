"""The oracle: the gold in place of a stage."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from math import inf
from typing import get_args

from spanbench.framework.errors import ConfigError, CorpusError
from spanbench.framework.identifiers import bare_identifier
from spanbench.framework.model import GOLD, Document, Layer, Mention, Relation
from spanbench.framework.oracles import GoldPart
from spanbench.framework.steps import GoldEngine
from spanbench.framework.uima.choice import TypeChoice, type_names
from spanbench.framework.uima.scored_types import ScoresTypes, reveal_types

_FIELDS = {"labels": "label", "identifiers": "ids", "attributes": "attributes"}


@dataclass(frozen=True, kw_only=True)
class Oracle(GoldEngine, ScoresTypes):
    """Write the gold, so that a later stage can be scored on perfect input. Whatever depends on it is marked.

    With `in`, it keeps the mentions of those layers, and corrects in them what it `reveals`. By default that is all.
    With `type`, it writes the annotations of those UIMA types in place of mentions.
    """

    reveals: tuple[GoldPart, ...] = ()
    type: tuple[str, ...] = ()

    def type_choice(self) -> TypeChoice | None:
        return TypeChoice(types=type_names(self.type)) if self.type else None

    def revealed(self, inputs: Sequence[str]) -> tuple[str, ...]:
        parts = self.reveals or get_args(GoldPart)[bool(inputs) :]
        return tuple(part for part in get_args(GoldPart) if part in parts)

    def check(self, inputs: Sequence[str]) -> None:
        if self.type and inputs:
            hint = "Remove its `in`, and name each type that later stages need."
            raise ConfigError("with a `type`, it reads no layers", key="type", hint=hint)
        if ("spans" in self.revealed(inputs)) == bool(inputs):
            if inputs:
                problem, hint = "it reveals spans, so it would ignore its input", "Remove `spans`, or its `in`."
            else:
                problem, hint = "it has no mentions to correct", "Reveal `spans` too, or name a tagger under `in`."
            raise ConfigError(problem, key="reveals", hint=hint)

    def annotate(self, document: Document) -> Iterator[Mention | Relation]:
        if choice := self.type_choice():
            reveal_types(document, choice, self.revealed(()))
            return
        if not document.has_layer(GOLD) or not document.layer(GOLD).has_offsets:
            hint = "An oracle needs a corpus whose gold has offsets."
            raise CorpusError(f"document '{document.id}' has no gold mentions for an oracle to reveal", hint=hint)
        gold, inputs = document.layer(GOLD), [name for name in document.layers if name != GOLD]
        parts = self.revealed(inputs)
        if inputs:
            given = chain.from_iterable(document.layers[name] for name in inputs)
            counterparts = {mention: _counterpart(mention, gold.mentions) for mention in given}
            shown = {mention: _corrected(mention, truth, parts) for mention, truth in counterparts.items()}
            # Of several mentions on one of the gold's, the last stands for it: the one that fits best.
            fitting = sorted(((mention, truth) for mention, truth in counterparts.items() if truth), key=_precedence)
            stand_ins = {truth: shown[mention] for mention, truth in fitting}
        else:
            bare = {truth: Mention(truth.begin, truth.end, fragments=truth.fragments) for truth in gold.mentions}
            shown = stand_ins = {truth: _corrected(mention, truth, parts) for truth, mention in bare.items()}
        yield from dict.fromkeys(shown.values())
        if "relations" in parts:
            concepts = {bare_identifier(id) for mention in shown.values() for id in mention.ids} if inputs else None
            yield from _reachable(gold, stand_ins, concepts)
        else:
            for name in inputs:
                for relation in document.layer(name).relations:
                    yield relation.with_mentions(lambda mention: shown.get(mention, mention))


def _fit(mention: Mention, truth: Mention) -> tuple[float, bool]:
    """The share of their characters that they have in common, and then whether their labels agree."""
    shared = sum(max(0, min(b, d) - max(a, c)) for a, b in mention.spans for c, d in truth.spans)
    size = sum(end - begin for begin, end in (*mention.spans, *truth.spans)) - shared
    return shared / size if shared else 0.0, mention.label == truth.label


def _precedence(pair: tuple[Mention, Mention]) -> tuple[object, ...]:
    """A score cannot be compared with the lack of one."""
    mention, truth = pair
    return _fit(mention, truth), mention._replace(score=-inf) if mention.score is None else mention


def _counterpart(mention: Mention, gold: Sequence[Mention]) -> Mention | None:
    near = (truth for truth in gold if truth.begin < mention.end and mention.begin < truth.end)
    best = max(near, key=lambda truth: _fit(mention, truth), default=None)
    return best if best and _fit(mention, best)[0] else None


def _corrected(mention: Mention, truth: Mention | None, parts: Sequence[str]) -> Mention:
    """A mention that the gold lacks has no identifier and no attribute there. It keeps its label, and stays wrong."""
    truth = truth or Mention(0, 0, label=mention.label)
    return mention._replace(**{field: getattr(truth, field) for part, field in _FIELDS.items() if part in parts})


def _reachable(gold: Layer, stand_ins: dict[Mention, Mention], concepts: set[str] | None) -> Iterator[Relation]:
    """The gold's relations whose arguments were found. A relation engine could give no other."""
    for relation in gold.relations:
        if relation.mentions:
            if all(mention in stand_ins for mention in relation.mentions):
                yield relation.with_mentions(stand_ins.__getitem__)
        elif concepts is None or {bare_identifier(str(end)) for end in (relation.head, relation.tail)} <= concepts:
            yield relation
