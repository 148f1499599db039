"""Keeps apart the annotations of one type that the corpus and different engines left in one CAS."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import chain, groupby
from typing import TYPE_CHECKING

from spanbench.framework.errors import CorpusError
from spanbench.framework.model import GOLD
from spanbench.framework.notes import Notes
from spanbench.framework.uima.choice import AnnotationReader
from spanbench.framework.uima.items import Item
from spanbench.framework.uima.tabled_cas import TabledCas

if TYPE_CHECKING:
    from spanbench.framework.uima.cas_structures import Authorship


@dataclass
class Sources:
    """Chooses the annotations to read, document by document, and remembers whose they were."""

    layer: str | None
    predictions: bool
    notes: Notes
    # Of the chosen types, under "", and of each type of relation.
    _makers: dict[str, set[str]] = field(default_factory=dict)
    # For each feature, the engines that set it last.
    _changers: dict[str, set[str]] = field(default_factory=dict)
    # The sets of layers that hold the annotations. They differ where an engine removed some.
    _holders: set[frozenset[str]] = field(default_factory=set)
    _any_read: bool = False
    # The engines' layers that have mentions of spanbench's own type.
    _with_mentions: set[str] = field(default_factory=set)

    def choose(
        self, cas: TabledCas, reader: AnnotationReader, engines: Collection[str], gold_types: Collection[str]
    ) -> Iterator[Item]:
        """The structures for `reader`. `engines` are the CAS's layers."""
        from spanbench.framework.uima.cas_structures import Authorship, origins_in, select
        from spanbench.framework.uima.own_types import CasItem
        from spanbench.framework.uima.typesystem import MENTION

        origins, unknown = origins_in(cas), Authorship()
        for mention in select(cas, MENTION):
            origins[id(mention)] = Authorship(mention.layer or "")
            self._with_mentions.update({mention.layer}.intersection(engines))
        for name in cas.index:
            is_chosen = reader.is_chosen(name)
            if not (is_chosen or reader.is_relation(name)):
                continue
            is_gold_type = any(each in gold_types for each in cas.type_table.lineage[name])
            for origin, alike in groupby(cas.of_type(name), lambda structure: origins.get(id(structure), unknown)):
                structures = list(alike)
                if is_chosen and is_gold_type and not origin.made_by and engines and self.predictions:
                    raise CorpusError(
                        f"holds the gold's {name} beside an engine's work, with no mark of which is which",
                        hint="Run the engine again, or read its mentions with --pred-with layer=NAME and no type.",
                    )
                if (objection := self._objection(origin, bool(engines))) is not None:
                    self.notes.count(objection, times=is_chosen * len(structures))
                    continue
                self._any_read |= is_chosen
                self._remember(origin, "" if is_chosen else name, len(structures))
                yield from (
                    (CasItem(each, origins, self.layer) for each in structures)
                    if self.layer
                    else map(CasItem, structures)
                )

    def merge(self, later: "Sources") -> None:
        """Remember what was met in the next shard too."""
        for own, further in ((self._makers, later._makers), (self._changers, later._changers)):
            for name, layers in further.items():
                own.setdefault(name, set()).update(layers)
        self._holders |= later._holders
        self._any_read |= later._any_read
        self._with_mentions |= later._with_mentions

    def finish(self, type_name: str) -> None:
        """Refuse what was read if it mixed rivals, or missed what the engines found."""
        option = "--pred-with" if self.predictions else "--gold-with"
        held = set().union(*self._holders) if self.predictions and len(self._holders) > 1 else set()
        for rivals in (*self._makers.values(), *self._changers.values(), held - {GOLD}):
            if self.layer is None and len(rivals) > 1:
                hint = f"Name one, as in {option} layer={max(rivals - {GOLD})} (`layer` in a config)."
                raise CorpusError(f"has {type_name} of several layers: {', '.join(sorted(rivals))}", hint=hint)
        missed = self._with_mentions.intersection([self.layer]) if self.layer else self._with_mentions
        if missed and not self._any_read and (self.predictions or self.layer):
            hint = f"Name the type for the other side alone, and give {option} layer={max(missed)}."
            raise CorpusError(f"has no {type_name} that an engine made, only spanbench.Mention", hint=hint)

    def _objection(self, origin: "Authorship", has_engines: bool) -> str | None:
        """Why a structure of this origin is not read, as a note counts it."""
        if self.layer is not None and self.layer not in (origin.held_by or _touched_by(origin)):
            return f"annotations that are not in the layer '{self.layer}', not read"
        is_corpus = origin.made_by == GOLD and not origin.changed_by
        if self.layer is None and self.predictions and has_engines and is_corpus:
            return "annotations that came with the corpus, not read as predictions"
        return None

    def _remember(self, origin: "Authorship", relation_type: str, times: int) -> None:
        if self.layer is not None or not any(origin):
            return
        if not self.predictions:
            kind = "annotations that an engine made or changed, read as the gold"
            self.notes.count(kind, times=times * (_touched_by(origin) != {GOLD}))
        if origin.made_by:
            self._makers.setdefault(relation_type, set()).add(_layer_of(origin.made_by))
        for name, engines in origin.changed_by.items():
            self._changers.setdefault(name, set()).add(_layer_of(engines[-1]))
        if origin.held_by and not relation_type:
            self._holders.add(frozenset(origin.held_by))


def _touched_by(origin: "Authorship") -> set[str]:
    return set(map(_layer_of, chain([origin.made_by or GOLD], *origin.changed_by.values())))


def _layer_of(engine: str) -> str:
    """What a member of an aggregate does counts for the aggregate."""
    return engine.partition("/")[0]
