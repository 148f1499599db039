"""A sweep's `spans` consumers: the counts of every row, summed by fold."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple, cast

import numpy as np

from spanbench.consumers.scoring.evaluation import Evaluation
from spanbench.consumers.scoring.sentences import can_split
from spanbench.consumers.scoring.spans import Spans
from spanbench.consumers.sweeps.counting import Counting
from spanbench.consumers.sweeps.layer_variants import Floats, LayerVariants
from spanbench.consumers.sweeps.measure_sums import MeasureSums, count_variants
from spanbench.framework.components import Context
from spanbench.framework.config.pipeline import ConsumerStep
from spanbench.framework.errors import ConfigError
from spanbench.framework.measures import MatchMeasure
from spanbench.framework.model import Document, Layer, Mention, Relation
from spanbench.framework.notes import Notes
from spanbench.framework.results import Counts, Results

RATIOS = ("precision", "recall", "f1")
COUNTS = ("tp", "fp", "fn")


def ratios(counts: Floats) -> dict[str, Floats]:
    """Precision, recall and F from the three rows tp, fp and fn."""
    return {name: getattr(Counts(*counts), name) for name in RATIOS}


def as_counted(counts: Floats) -> list[float]:
    """Whole numbers, unless there was part credit."""
    listed: list[float] = (counts.astype(np.int64) if (counts == np.rint(counts)).all() else counts).tolist()
    return listed


def column_prefix(consumer: str, layer: str | None, matcher: str | None) -> str:
    """A consumer's first layer and first matcher go unnamed."""
    return "_".join(part for part in (consumer, layer, matcher) if part)


class Measured(NamedTuple):
    """One value of a measure, for each row."""

    sums: MeasureSums
    name: str
    values: Floats


@dataclass(kw_only=True, eq=False)
class RowScores:
    """One layer under one matcher. Cross-validation needs no finer counts than a fold's, whatever the corpus's size."""

    name: str
    layer: str
    matcher: str
    level: str
    signature: str
    # By fold; tp, fp or fn; and row.
    by_fold: Floats
    # Further measures, by whether they took a lone document by its sentences. A second document rules that out.
    sums: dict[bool, list[MeasureSums]] = field(default_factory=dict)

    @property
    def counts(self) -> Floats:
        total: Floats = self.by_fold.sum(axis=0)
        return total

    @cached_property
    def measured(self) -> dict[str, Measured]:
        """By the end of their column's name. A name that is taken gets the measure's in front."""
        found: dict[str, Measured] = {}
        for sums in self.sums.get(True) or self.sums.get(False, []):
            for name, values in sums.values().items():
                taken = name in (*RATIOS, *COUNTS, *found)
                found[f"{sums.name}_{name}" if taken else name] = Measured(sums, name, values)
        return found


class Scorer:
    """One `spans` consumer, on all rows."""

    def __init__(self, step: ConsumerStep, first: Document, context: Context, *, folds: int, rows: int) -> None:
        self.name, self.layers, self.notes = step.name, step.layers, Notes()
        consumer = cast(Spans, step.consumer)
        if consumer.by or consumer.group:
            self.notes.add("`by` and `group` play no part in a sweep's rows; run best.yaml to apply them")
        context = replace(context, layers=step.layers, notes=self.notes, results=Results())
        self._rules = rules = consumer.rules(first, context)
        if rules.min_score is not None or consumer.curve or consumer.at_precision:
            hint = "Give `min_score` to the `precomputed` engines. For a curve, score the best row by itself."
            raise ConfigError(f"a sweep's consumer '{step.name}' takes no minimum score and draws no curve", hint=hint)
        spans_only = all(getattr(matcher, "spans_only", False) for matcher in rules.matchers.values())
        self.reads_scores = bool(rules.measures) or not spans_only
        self.lacks_offsets = consumer.level is None and rules.selection.level == "document"
        self.measures = [
            RowScores(
                name=column_prefix(step.name, layer if layer_at else None, matcher if matcher_at else None),
                layer=layer,
                matcher=matcher,
                level=rules.selection.level,
                signature=rules.signature(matcher),
                by_fold=np.zeros((folds, 3, rows)),
            )
            for layer_at, layer in enumerate(step.layers)
            for matcher_at, matcher in enumerate(rules.matchers)
        ]
        for scores, by_sentence in product(self.measures, {False, can_split(first, rules)} if rules.measures else ()):
            scores.sums[by_sentence] = [
                MeasureSums(name, measure, folds=folds, rows=rows)
                for name, measure in rules.measures.items()
                if isinstance(measure, MatchMeasure) or scores.matcher == next(iter(rules.matchers))
            ]
        self._context, self._document = context, first
        # The mentions of all rows together are also scored, for the notes alone: they tell of labels that differ.
        self._watch = Evaluation(replace(rules, matchers={}, measures={}), context)
        self._pools: dict[str, dict[Mention, None]] = {}
        self._relations: dict[str, dict[Relation, None]] = {}
        self._counting = Counting(rules, first)

    def open(self, document: Document) -> None:
        if document is not self._document:
            for scores in self.measures:
                scores.sums.pop(True, None)
        self._document = document
        self._counting = Counting(self._rules, document)
        self._pools = {layer: {} for layer in self.layers}
        self._relations = {layer: {} for layer in self.layers}

    def add(self, layers: Mapping[str, LayerVariants], fold: int, rows: slice) -> None:
        for measure in self.measures:
            measure.by_fold[fold, :, rows] += self._counting.of(layers[measure.layer], measure.matcher)
        for name, by_sentence in product(self.layers, self.measures[0].sums):
            variants = layers[name]
            tallies = count_variants(
                self._rules, self._document, variants.layers, self._context, by_sentence=by_sentence
            )
            for scores in (scores for scores in self.measures if scores.layer == name):
                for sums in scores.sums[by_sentence]:
                    matcher = scores.matcher if isinstance(sums.measure, MatchMeasure) else None
                    sums.add(tallies[sums.name, matcher], variants.index, fold, rows)
        for name, pool in self._pools.items():
            pool.update(dict.fromkeys(layers[name].mentions()))
            self._relations[name].update(dict.fromkeys(layers[name].relations()))

    def close(self, document: Document) -> None:
        with_ids, with_attributes = self._rules.selection.level != "mention", bool(self._rules.selection.attributes)
        pooled = document.copy(without=self._pools)
        for name, pool in self._pools.items():
            bare = (
                Mention(
                    m.begin,
                    m.end,
                    m.label,
                    m.ids if with_ids else (),
                    None,
                    m.fragments,
                    m.reason if m.is_invented else "",
                    m.attributes if with_attributes else None,
                )
                for m in pool
            )
            ids = document.layer(name).ids if document.has_layer(name) else ()
            pooled.add_layer(name, Layer(tuple(sorted(set(bare))), ids, relations=tuple(self._relations[name])))
        self._watch.add(pooled)

    def finish(self) -> None:
        self._watch.finish()
