"""The parameters that consumers share when they compare layers with the gold, and the rules that follow."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spanbench.consumers import MATCHERS
from spanbench.consumers.scoring.counting_rules import COVERAGE_LEVELS, EXACT_LEVELS, CountingRules
from spanbench.consumers.scoring.matchers import strict
from spanbench.consumers.scoring.pairing import Pairing
from spanbench.consumers.scoring.relations import ArgumentMatcher, RelationSelection
from spanbench.consumers.scoring.selection import Level, Selection
from spanbench.framework.components import Consumer, Context
from spanbench.framework.config.choices import build_choice, split_choices
from spanbench.framework.config.locations import Written
from spanbench.framework.errors import ConfigError, CorpusError
from spanbench.framework.labels import LabelRules
from spanbench.framework.measures import Matcher, Measure
from spanbench.framework.model import ALTERNATIVES, GOLD, Document, Layer
from spanbench.framework.notes import Notes
from spanbench.framework.registry import Kind, Registry
from spanbench.framework.uima.choice import TypeChoice, type_names
from spanbench.framework.uima.scored_types import ScoresTypes, typed_view


@dataclass(kw_only=True)
class Selecting(Consumer, ScoresTypes):
    """Which mentions are compared."""

    map: dict[str, str] = field(default_factory=dict)
    only: tuple[str, ...] = ()
    ignore_labels: bool = False
    alternatives: bool = True
    level: Level | None = None
    ignore_id_prefix: bool = False
    attribute: tuple[str, ...] = ()
    undirected: bool = False
    # Predictions that score lower are left out. The gold is never, nor is a prediction with no score.
    min_score: float | None = None
    # UIMA types to score in place of mentions, and the feature paths of their labels and identifiers.
    type: tuple[str, ...] = ()
    feature: str | None = None
    id_feature: str | None = None

    def check(self, layers: Sequence[str], registry: Registry) -> None:
        if not layers:
            raise ConfigError("there is no layer to score", hint="Add an engine, or name layers under `in`.")
        if self.undirected and self.level != "relation":
            hint = "Add --level relation (`level: relation` in a config)."
            raise ConfigError("only relations can be undirected", key="undirected", hint=hint)
        if self.attribute and self.level == "document":
            raise _no_attributes("document level")
        for key in ("feature", "id_feature"):
            if getattr(self, key) and not self.type_choice():
                raise ConfigError(f"`{key}` needs a UIMA `type`", key=key, hint="Name the type that has the feature.")

    def type_choice(self) -> TypeChoice | None:
        if not (types := type_names(self.type)):
            return None
        # At relation level, attributes belong to the arguments, which may be of other types.
        paths = () if self.level == "relation" else self.attribute
        return TypeChoice(types=types, feature=self.feature, id_feature=self.id_feature, attributes=paths)

    def scored(self, document: Document, context: Context) -> Document:
        """The document whose mentions and relations are compared."""
        choice = self.type_choice() if self.type else None
        if choice is None:
            return document
        return typed_view(document, context.layers, choice, context.notes, relations=self.level == "relation")

    def label_rules(self) -> LabelRules:
        return LabelRules(map=self.map, only=self.only, ignore=self.ignore_labels)

    def applied_min_score(self) -> float | None:
        return self.min_score

    def error_rules(self, first: Document, context: Context) -> CountingRules:
        """The rules for an analysis of errors, which needs no matcher. At a level of exact units, it takes mentions."""
        level: Level = "mention" if self.level is None or self.level in EXACT_LEVELS else self.level
        if level != "relation":
            require_offsets(first, context)
        alternatives = self._accepts_alternatives(first, level, Notes())
        selection = self._selection(level, context)
        return CountingRules(
            selection=selection, alternatives=alternatives, types=self.type_choice(), min_score=self.applied_min_score()
        )

    def _accepts_alternatives(self, first: Document, level: Level, notes: Notes) -> bool:
        if not self.alternatives or self.type or not first.has_layer(ALTERNATIVES):
            return False
        if self.attribute or level in (*COVERAGE_LEVELS, "relation"):
            where = "together with attributes" if self.attribute else f"at {level} level"
            hint = "Leave out --alternatives (`alternatives: false` in a config)."
            raise ConfigError(f"alternative boundaries cannot be accepted {where}", hint=hint)
        if level != "mention":
            notes.add(f"alternative boundaries play no part at {level} level")
        return level == "mention"

    def _selection(self, level: Level, context: Context, *, keep_duplicates: bool = False) -> Selection:
        between_concepts = level == "relation" and context.gold_links_concepts
        if self.attribute and (level == "document" or between_concepts):
            raise _no_attributes("a relation between concepts" if between_concepts else "document level")
        shared: dict[str, Any] = {
            "labels": self.label_rules(),
            "level": level,
            "ignore_id_prefix": self.ignore_id_prefix,
            "attributes": tuple(dict.fromkeys(self.attribute)),
        }
        if level == "relation":
            return RelationSelection(**shared, undirected=self.undirected, between_concepts=between_concepts)
        return Selection(**shared, keep_duplicates=keep_duplicates)


@dataclass(kw_only=True)
class Scoring(Selecting):
    """Which mentions are compared, and how they are counted."""

    match: tuple[Written, ...] = tuple(map(Written, MATCHERS))
    pairing: Pairing = "one-to-one"
    # The corpus and the engines have applied `map`, `only` and `min_score`, so these are only named in the signature.
    mapped_already: bool = False
    # Where the files are that matchers and measures name. It is filled in, so that a stored config finds them again.
    files: dict[str, Path] = field(default_factory=dict)

    def label_rules(self) -> LabelRules:
        return LabelRules(ignore=self.ignore_labels) if self.mapped_already else super().label_rules()

    def applied_min_score(self) -> float | None:
        return None if self.mapped_already else self.min_score

    def check(self, layers: Sequence[str], registry: Registry) -> None:
        super().check(layers, registry)
        if not split_choices(self.match):
            raise ConfigError("no matcher is named", key="match", hint=f"Choose from {', '.join(MATCHERS)}.")
        if self.level == "relation" and self.pairing != "one-to-one":
            raise ConfigError("relations are paired one to one", key="pairing", hint="Leave the pairing out.")
        self._matchers(self.level or "mention", registry, Notes())
        self.measures(self.level or "mention", registry)

    def rules(self, first: Document, context: Context) -> CountingRules:
        """The rules for a corpus. Its first document shows whether it has offsets and alternatives."""
        spanless = spanless_layer(first, context)
        level = self.level or ("document" if spanless else "mention")
        if spanless and level != "document" and not (level == "relation" and context.gold_links_concepts):
            hint = "Score it with --level document (`level: document` in a config)."
            raise CorpusError(f"'{spanless}' has no offsets, so it cannot be scored at {level} level", hint=hint)
        alternatives = self._accepts_alternatives(first, level, context.notes)
        if alternatives and self.pairing != "one-to-one":
            context.notes.add("alternatives are counted as BioCreative's scorer does, whatever the pairing")
        return CountingRules(
            selection=self._selection(level, context, keep_duplicates=alternatives),
            matchers=self._matchers(level, context.registry, context.notes, context.gold_links_concepts),
            measures=self.measures(level, context.registry),
            pairing=self.pairing,
            alternatives=alternatives,
            min_score=self.applied_min_score(),
            signed_labels=super().label_rules(),
            signed_min_score=self.min_score,
            types=self.type_choice(),
        )

    def measures(self, level: Level, registry: Registry) -> dict[str, Measure]:
        return {}

    def _matchers(self, level: Level, registry: Registry, notes: Notes, concepts: bool = False) -> dict[str, Matcher]:
        """`concepts` says that the gold's relations are between concepts."""
        if level in EXACT_LEVELS:
            self._refuse_matchers(level, f"at {level} level", notes)
            return {level: strict}
        if level == "relation" and concepts:
            self._refuse_matchers("document", "for relations between concepts", notes)
            return {"document": ArgumentMatcher(strict)}
        matchers: dict[str, Matcher] = self._build("matcher", "match", self.match, registry)
        if level == "relation":
            return {name: ArgumentMatcher(matcher) for name, matcher in matchers.items()}
        for name, matcher in matchers.items():
            if level == "concept" and not getattr(matcher, "spans_only", False):
                notes.add(f"at concept level '{name}' sees only pairs with equal identifiers; at mention level, all")
        return matchers

    def _refuse_matchers(self, row_name: str, where: str, notes: Notes) -> None:
        names = split_choices(self.match)
        # The default cannot be told from a choice, and released configs name the five at document level.
        allowed = MATCHERS if row_name == "document" or self.match == MATCHERS else ("strict",)
        for name in (name for name in names if name not in (*allowed, row_name)):
            hint = "Its units are equal or not. Leave the matcher out, or score mentions."
            raise ConfigError(f"the matcher '{name}' cannot be used {where}", key="match", hint=hint)
        if self.match != MATCHERS and set(names) - {"strict", row_name}:
            notes.add(f"matchers play no part {where}")

    def _build(self, kind: Kind, key: str, typed: Sequence[str], registry: Registry) -> dict[str, Any]:
        beside = next((getattr(name, "beside", None) for name in typed), None)
        try:
            return {name: build_choice(kind, name, registry, self.files, beside) for name in split_choices(typed)}
        except ConfigError as error:
            # A typed value has a line of its own, which is not the config's.
            error.key, error.line = key, error.line if error.path else None
            raise


def _no_attributes(what: str) -> ConfigError:
    hint = "Leave the attribute out, or score mentions."
    return ConfigError(f"{what} has no mentions whose attributes could be compared", key="attribute", hint=hint)


def spanless_layer(document: Document, context: Context) -> str | None:
    """The first of the layers to compare whose format has no offsets."""
    names = filter(document.has_layer, (GOLD, *context.layers))
    return next((name for name in names if not document.layer(name).has_offsets), None)


def outline(document: Document) -> Document:
    """All that the rules take from a corpus's first document: which layers it has, and whether they have offsets."""
    bare = Document(document.id, None)
    for name in document.layers:
        bare.add_layer(name, Layer(has_offsets=document.layer(name).has_offsets))
    return bare


def require_offsets(document: Document, context: Context) -> None:
    if spanless := spanless_layer(document, context):
        raise CorpusError(f"'{spanless}' has no offsets, so it has no mentions to analyse", hint="Score it only.")
