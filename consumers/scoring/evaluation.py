"""Scores the layers of one corpus against its gold, document by document."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import product, repeat
from math import isclose
from typing import TYPE_CHECKING, NamedTuple

from spanbench.consumers.scoring.attribute_scores import AttributeTally
from spanbench.consumers.scoring.attribute_use import AttributeUse
from spanbench.consumers.scoring.counting_rules import CountingRules, DocumentMatches
from spanbench.consumers.scoring.measuring import MeasureTally
from spanbench.consumers.scoring.pairing import needs_overlap
from spanbench.consumers.scoring.selection import Group, Layers, ordered_groups
from spanbench.consumers.scoring.sentences import Sentences
from spanbench.consumers.scoring.tally import Tally
from spanbench.consumers.scoring.vocabulary import Vocabulary, note_mismatch
from spanbench.framework.components import Context
from spanbench.framework.errors import CorpusError
from spanbench.framework.measures import MatchMeasure
from spanbench.framework.model import ALTERNATIVES, GOLD, Document, Span
from spanbench.framework.notes import Notes
from spanbench.framework.results import DocumentCounts, Score

if TYPE_CHECKING:
    from spanbench.consumers.thresholds.tally import CurveTally


class Sums(NamedTuple):
    tallies: dict[str, Tally]
    groups: dict[str, set[Group]]
    raw_labels: set[str]
    alternative_labels: set[str]
    unanswered: Counter[str]
    table: DocumentCounts
    has_gold: bool


class Evaluation:
    def __init__(self, rules: CountingRules, context: Context, *, measures_only: bool = False) -> None:
        """With `measures_only` there are no scores, and measures count only for all labels together."""
        self.rules = rules
        self.measure_tallies = [
            MeasureTally(name, measure, layer, matcher, per_label=rules.has_labels and not measures_only)
            for name, measure in rules.measures.items()
            for matcher in (rules.matchers if isinstance(measure, MatchMeasure) else [None])
            for layer in context.layers
        ]
        attributes, of_relations = rules.selection.attributes, rules.selection.level == "relation"
        self.attribute_tally = AttributeTally(rules, context.layers) if attributes and not of_relations else None
        self.curve_tally: CurveTally | None = None
        self._attribute_use = AttributeUse(attributes, context.layers)
        self._context = context
        self._notes = {layer: context.notes.about(layer) for layer in (GOLD, *context.layers)}
        self._tallies = {layer: Tally(len(rules.matchers)) for layer in context.layers if not measures_only}
        self._groups: dict[str, set[Group]] = {layer: set() for layer in self._notes}
        self._raw_labels: set[str] = set()
        self._alternative_labels: set[str] = set()
        self._unanswered: Counter[str] = Counter()
        self._table = DocumentCounts(corpus=context.corpus, consumer=context.name)
        self._has_gold = False
        self._is_plain = rules.takes_mentions_as_given and not (rules.alternatives or rules.measures)

    def add_if_plain(self, document: Document) -> bool:
        """What `add` does, but sooner, where all mentions count as they are and there is nothing to note."""
        layers = document._layers
        if not self._is_plain or self.curve_tally or GOLD not in layers:
            return False
        selected, mentions, groups = {}, None, None
        for name in self._groups:
            layer = layers.get(name)
            if layer is None or not layer.answered or layer.gaps or layer.notes:
                return False
            if layer.mentions != mentions:
                groups = ordered_groups(mentions := layer.mentions)
            if groups is None:
                return False
            selected[name] = groups
        gold = selected[GOLD]
        self._groups[GOLD].update(gold)
        for name, tally in self._tallies.items():
            if (predicted := selected[name]) or gold:
                self._groups[name].update(predicted)
                for group in gold if predicted is gold else {**gold, **predicted}:
                    tally.add(group[0], self.rules.count_all(gold.get(group, ()), predicted.get(group, ()), ()))
            tally.end_document()
        self._table.documents.append(document.id)
        self._has_gold = True
        return True

    def add(self, document: Document, *, by_sentence: bool = False) -> None:
        """With `by_sentence`, each sentence counts as a document, unless that would change a count."""
        mentions = self._select(document)
        units = self.rules.units(document, mentions)
        self._attribute_use.add(document)
        if self.attribute_tally:
            self.attribute_tally.add(units)
        if by_sentence:
            sentences = Sentences(document, mentions)
            parts = sentences.split(units)
            if self._add_up(parts, units):
                self._table.unit = "sentence"
                self._add_rows(document, sentences.ids, sentences.spans)
                measured = sentences.as_documents(mentions) if self.measure_tallies else repeat((document, mentions))
                for part, (sentence, its_mentions) in zip(parts, measured, strict=False):
                    self._count(sentence, its_mentions, part)
                return
        self._add_rows(document, [document.id], [(0, len(document.text))])
        self._count(document, mentions, units)

    def sums(self) -> Sums:
        """All that it has counted, unless it has attributes, measures or curves."""
        labels = self._raw_labels, self._alternative_labels
        return Sums(self._tallies, self._groups, *labels, self._unanswered, self._table, self._has_gold)

    def merge(self, later: Sums) -> None:
        """Add what was counted in the next shard."""
        for name, tally in later.tallies.items():
            self._tallies[name].merge(tally)
        for name, groups in later.groups.items():
            self._groups[name] |= groups
        self._raw_labels |= later.raw_labels
        self._alternative_labels |= later.alternative_labels
        self._unanswered += later.unanswered
        first = len(self._table.documents)
        for name, positions in later.table.unanswered.items():
            self._table.unanswered.setdefault(name, set()).update(first + at for at in positions)
        self._table.documents += later.table.documents
        self._has_gold |= later.has_gold

    def document_counts(self) -> DocumentCounts:
        self._table.counts = {(layer, matcher): tally.by_document(at) for layer, matcher, tally, at in self._columns()}
        return self._table

    def finish(self) -> list[Score]:
        context, rules = self._context, self.rules
        if not self._has_gold:
            hint = "Score an annotated corpus, or use only consumers that write files."
            raise CorpusError(f"the corpus '{context.corpus}' has no gold to score against", hint=hint)
        self._attribute_use.check()
        self._attribute_use.note(context.notes)
        if self._raw_labels:
            rules.selection.labels.note_unused(self._raw_labels, context.notes)
        vocabularies = {layer: Vocabulary.of(groups) for layer, groups in self._groups.items()}
        gold = vocabularies[GOLD]
        if not gold.labels and not gold.ids:
            self._notes[GOLD].add(f"it holds nothing to score at {rules.selection.level} level")
        if strays := self._alternative_labels - gold.labels:
            context.notes.add(
                f"the alternatives have the label {min(strays)}, which the gold lacks; map one to the other"
            )
        for layer in context.layers:
            note_mismatch(gold, vocabularies[layer], self._notes[layer])
            if rules.selection.level == "relation" and vocabularies[layer].ids and gold.labels and not gold.ids:
                self._notes[layer].add("it has relations between concepts, which cannot match those between mentions")
        return self.scores()

    def scores(self) -> list[Score]:
        """Without the checks and notes of `finish`, which hold only for a whole corpus."""
        context, rules, scores = self._context, self.rules, []
        for layer, matcher, tally, at in self._columns():
            scores += tally.scores(
                at,
                per_label=rules.has_labels,
                corpus=context.corpus,
                system=layer,
                matcher=matcher,
                unanswered=self._unanswered[layer],
                level=rules.selection.level,
                consumer=context.name,
                signature=rules.signature(matcher),
            )
        return scores

    def _add_rows(self, document: Document, ids: Sequence[str], spans: Sequence[Span]) -> None:
        table = self._table
        first = len(table.documents)
        table.documents += ids
        for name in self._context.layers:
            if document.has_layer(name) and (layer := document.layer(name)).unanswered:
                positions = (at for at, span in enumerate(spans, first) if layer.is_unanswered_in(*span))
                table.unanswered.setdefault(name, set()).update(positions)

    def _columns(self) -> list[tuple[str, str, Tally, int]]:
        """Each layer and matcher, with the layer's tally and the matcher's place in it."""
        names = self.rules.matchers
        return [(layer, name, tally, at) for layer, tally in self._tallies.items() for at, name in enumerate(names)]

    def _select(self, document: Document) -> Layers:
        """The mentions to score in each layer, with notes on the rest."""
        selection = self.rules.selection
        self._has_gold |= document.has_layer(GOLD)
        if not document.has_layer(GOLD):
            self._notes[GOLD].count("documents with no gold, taken as having no mentions", document.id)
        layers = {name: self.rules.layer(document, name, notes) for name, notes in self._notes.items()}
        if selection.level == "character" and not document.has_text:
            self._notes[GOLD].count("documents with no text, in which white space counts too", document.id)
        has_label_rules = bool(selection.labels)
        for name, layer in layers.items():
            self._unanswered[name] += layer.unanswered
            if not layer.answered:
                self._notes[name].count("unanswered documents, whose gold is all missed", document.id)
            if self.curve_tally and name != GOLD:
                self.curve_tally.check(name, layer)
            if has_label_rules:
                self._raw_labels.update(mention.label for mention in layer.mentions)
                for relation in layer.relations:
                    self._raw_labels.update([relation.label], (mention.label for mention in relation.mentions))
        selected = {name: selection.groups(layer, document.id, self._notes[name]) for name, layer in layers.items()}
        for name, groups in selected.items():
            self._groups[name].update(groups)
        if self.rules.alternatives:
            # A repeated alternative changes no count, so it needs no note.
            selected[ALTERNATIVES] = selection.groups(document.layer(ALTERNATIVES), document.id, Notes())
            self._alternative_labels.update(group[0] for group in selected[ALTERNATIVES])
        return selected

    def _count(self, document: Document, mentions: Layers, units: Layers) -> None:
        gold, alternatives, count_all = units[GOLD], units.get(ALTERNATIVES, {}), self.rules.count_all
        for name, tally in self._tallies.items():
            predicted = units[name]
            for group in {**gold, **predicted}:
                tally.add(
                    group[0], count_all(gold.get(group, ()), predicted.get(group, ()), alternatives.get(group, ()))
                )
            tally.end_document()
        for measured in self.measure_tallies:
            if measured.matcher is None:
                measured.add(document, mentions[GOLD], mentions[measured.system])
            else:
                measured.add_matches(document, self._matches(units, measured.system, measured.matcher))
        if self.curve_tally:
            self.curve_tally.add(partial(self._matches, units))

    def _matches(self, units: Layers, system: str, matcher: str) -> DocumentMatches:
        return DocumentMatches(self.rules, matcher, units[GOLD], units[system], units.get(ALTERNATIVES, {}))

    def _add_up(self, parts: Sequence[Layers], whole: Layers) -> bool:
        """A plugin's matcher may reach across sentences."""
        for matcher, system in product(self.rules.matchers, self._context.layers):
            if not needs_overlap(self.rules.matchers[matcher]):
                together, *apart = (self._matches(units, system, matcher).total() for units in (whole, *parts))
                if not all(map(isclose, together, map(sum, zip(*apart, strict=True)))):
                    return False
        return True
