"""The consumer that scores slices of the mentions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from spanbench.consumers.diagnostics.features import VALUES, declared_for, nesting, spelling, surroundings
from spanbench.consumers.diagnostics.tables import BY_LENGTH, LENGTHS, DiagnosticSection, LengthSection
from spanbench.consumers.scoring.attribute_use import AttributeUse
from spanbench.consumers.scoring.counting_rules import CountingRules
from spanbench.consumers.scoring.parameters import Scoring, require_offsets
from spanbench.consumers.scoring.selection import Groups
from spanbench.framework.components import Context, Reader
from spanbench.framework.config.formats import reader_for
from spanbench.framework.config.locations import Written
from spanbench.framework.errors import ConfigError, CorpusError
from spanbench.framework.input.declared import Declared, declared_in
from spanbench.framework.input.reading import DocumentIndex, read_documents
from spanbench.framework.labels import LabelRules
from spanbench.framework.model import ALTERNATIVES, GOLD, Document, Mention
from spanbench.framework.notes import Notes
from spanbench.framework.registry import Registry
from spanbench.framework.results import ratio
from spanbench.framework.uima.scored_types import ReadsTypes, typed_view

UNDECLARED = "(none)"
Slice = tuple[str, str]
"""A feature and one of its values."""
_ALL: Slice = ("", "")
_COUNTS = ("gold", "found", "predicted", "correct")


@dataclass(kw_only=True)
class Diagnostics(Scoring):
    """Score mentions by length, case, digits, Greek letters, hyphens, nesting and a test suite's declared features.

    Also by the length of their sentence or document.
    With `seen_in`, a training corpus, also by whether their text is a mention there. `seen_options` are further
    parameters of its reader.
    """

    match: tuple[Written, ...] = (Written("strict"),)
    seen_in: Path | None = None
    seen_format: str | None = None
    seen_options: dict[str, Any] = field(default_factory=dict)
    encoding: str = "utf-8"
    trust_offsets: bool = False
    registry: Registry = field(default_factory=lambda: Registry([]), repr=False, compare=False)

    _rules: CountingRules | None = field(default=None, init=False, repr=False)
    _attribute_use: AttributeUse = field(default_factory=lambda: AttributeUse((), ()), init=False, repr=False)
    _seen: set[str] = field(default_factory=set, init=False, repr=False)
    _counts: dict[tuple[str, str, str], dict[Slice, float]] = field(
        default_factory=lambda: defaultdict(partial(defaultdict, int)), init=False, repr=False
    )
    _features: set[str] = field(default_factory=set, init=False, repr=False)
    _cases: Counter[Slice] = field(default_factory=Counter, init=False, repr=False)
    _unanswered: Counter[str] = field(default_factory=Counter, init=False, repr=False)
    _has_gold: bool = field(default=False, init=False, repr=False)

    def __post_init__(self) -> None:
        if self.level not in (None, "mention"):
            hint = "Score at mention level, or leave the diagnostics out."
            raise ConfigError(f"there are no diagnostics at {self.level} level", key="level", hint=hint)

    def input_paths(self) -> list[Path]:
        return [*self.files.values(), *(self._reader(self.seen_in).input_paths() if self.seen_in else [])]

    def _reader(self, path: Path) -> Reader:
        return reader_for(
            path,
            self.registry,
            format=self.seen_format,
            encoding=self.encoding,
            trust_offsets=self.trust_offsets,
            options=self.seen_options,
        )

    def begin(self, context: Context) -> None:
        self._attribute_use = AttributeUse(self.attribute, context.layers)
        if self.seen_in is None:
            return
        notes = context.notes.about(f"{self.seen_in.name} (training)")
        for document, mentions in self._training_gold(self._reader(self.seen_in), notes):
            self._seen.update(_unspaced(_text_of(mention, document)) for mention in mentions)
        self._seen.discard("")
        if not self._seen:
            hint = "Give an annotated corpus with its texts, and check that the label maps and filters fit it too."
            raise CorpusError("holds no mention that could have been seen", path=self.seen_in, hint=hint)

    def _training_gold(self, reader: Reader, notes: Notes) -> Iterator[tuple[Document, Iterable[Mention]]]:
        """Where UIMA types are scored, their annotations are what was learnt."""
        labels, choice = self.label_rules(), self.type_choice()
        if choice and isinstance(reader, ReadsTypes):
            for document in read_documents(reader.scoring(choice.types), LabelRules(), notes, DocumentIndex()):
                yield document, labels.apply(typed_view(document, (), choice, notes).gold, notes)
        else:
            yield from ((each, each.gold) for each in read_documents(reader, labels, notes, DocumentIndex()))

    def consume(self, document: Document, context: Context) -> None:
        document = self.scored(document, context)
        require_offsets(document, context)
        rules = self._rules = self._rules or self.rules(document, replace(context, notes=Notes()))
        self._has_gold |= document.has_layer(GOLD)
        self._attribute_use.add(document)
        declared = declared_in(document)
        self._cases.update(declared.frame.items())
        self._cases.update(item for slot in declared.slots for item in slot.features.items())
        gold = rules.groups(document, GOLD)
        accepted = rules.groups(document, ALTERNATIVES) if rules.alternatives else {}
        gold_slices = None
        for layer in context.layers:
            self._unanswered[layer] += document.has_layer(layer) and document.layer(layer).unanswered
            predicted = rules.groups(document, layer)
            # Pairing comes first, so that a refusal under the limit `pairs` is quick.
            paired = []
            for matcher, group in product(rules.matchers, {**gold, **predicted}):
                wanted, given = gold.get(group, ()), predicted.get(group, ())
                paired.append((matcher, wanted, given, rules.pair(matcher, wanted, given, accepted.get(group, ()))))
            gold_slices = gold_slices or self._slices(gold, document, declared)
            slices = self._slices(predicted, document, declared)
            for matcher, wanted, given, credits in paired:
                self._add(layer, matcher, ("gold", "found"), [gold_slices[m] for m in wanted], credits.gold)
                self._add(layer, matcher, ("predicted", "correct"), [slices[m] for m in given], credits.predicted)

    def _add(
        self, layer: str, matcher: str, kinds: tuple[str, str], slices: list[list[Slice]], credits: Sequence[float]
    ) -> None:
        mentions, earned = (self._counts[layer, matcher, kind] for kind in kinds)
        for own, credit in zip(slices, credits, strict=True):
            for slice in own:
                mentions[slice] += 1
                earned[slice] += credit

    def _slices(self, groups: Groups, document: Document, declared: Declared) -> dict[Mention, list[Slice]]:
        mentions = [mention for group in groups.values() for mention in group]
        if mentions and not document.has_text:
            hint = "Give a gold corpus that holds its texts."
            raise CorpusError(f"document {document.id} has no text, which diagnostics need", hint=hint)
        slices = {}
        for mention, nested, around in zip(mentions, nesting(mentions), surroundings(mentions, document), strict=True):
            text = _text_of(mention, document)
            features = spelling(text) | {"nesting": nested} | around | declared_for(mention, declared)
            if self.seen_in:
                features["training"] = "seen" if _unspaced(text) in self._seen else "unseen"
            self._features.update(features)
            slices[mention] = [_ALL, *features.items()]
        return slices

    def end(self, context: Context) -> None:
        if self._rules is None:
            return
        if not self._has_gold:
            hint = "Use an annotated corpus."
            raise CorpusError(f"the corpus '{context.corpus}' has no gold to score against", hint=hint)
        self._attribute_use.check()
        values = {feature: list(known) for feature, known in VALUES.items() if feature in self._features}
        for feature, value in self._cases:
            values.setdefault(feature, []).append(value)
        rows: list[dict[str, Any]] = []
        for layer, matcher in product(context.layers, self._rules.matchers):
            place = {"corpus": context.corpus, "consumer": context.name, "system": layer, "matcher": matcher}
            tail = {"unanswered": self._unanswered[layer], "signature": self._rules.signature(matcher)}
            rows += (place | row | tail for feature in values for row in self._rows(layer, matcher, feature, values))
        context.results.add(DiagnosticSection("diagnostics", [row for row in rows if row["feature"] not in LENGTHS]))
        context.results.add(LengthSection(BY_LENGTH, [row for row in rows if row["feature"] in LENGTHS]))

    def _rows(self, layer: str, matcher: str, feature: str, values: dict[str, list[str]]) -> Iterator[dict[str, Any]]:
        counters = [self._counts[layer, matcher, kind] for kind in _COUNTS]
        table = {value: [n[feature, value] for n in counters] for value in values[feature] if value != UNDECLARED}
        table[UNDECLARED] = [n[_ALL] - sum(row[at] for row in table.values()) for at, n in enumerate(counters)]
        for value, counts in table.items():
            cases = self._cases.get((feature, value))
            # Fractions of credit leave a trace when they cancel.
            if counts[0] or counts[2] or cases:
                gold, found, predicted, correct = counts
                precision, recall = ratio(correct, predicted), ratio(found, gold)
                yield {
                    "feature": feature,
                    "value": value,
                    "cases": cases,
                    **dict(zip(_COUNTS, counts, strict=True)),
                    "precision": precision,
                    "recall": recall,
                    "f1": ratio(2 * precision * recall, precision + recall),
                }


def _text_of(mention: Mention, document: Document) -> str:
    return " ".join(mention.covered(document.text).split())


def _unspaced(text: str) -> str:
    """A tokenized corpus has "IL - 2" where raw text has "IL-2"."""
    return text.replace(" ", "")
