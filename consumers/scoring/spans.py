"""The evaluation consumer."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from spanbench.consumers.scoring.counting_rules import COVERAGE_LEVELS
from spanbench.consumers.scoring.evaluation import Evaluation, Sums
from spanbench.consumers.scoring.groups import GROUPS, GroupSection, as_total, group_members, group_rows
from spanbench.consumers.scoring.measurements import add_measurements
from spanbench.consumers.scoring.parameters import Scoring, outline
from spanbench.consumers.scoring.placings import Placings
from spanbench.consumers.scoring.ranking import ranking_of
from spanbench.consumers.scoring.selection import Level
from spanbench.consumers.scoring.sentences import can_split
from spanbench.consumers.scoring.slices import Slices
from spanbench.framework.components import Context, Mergeable
from spanbench.framework.config.choices import split_choices
from spanbench.framework.config.locations import Written
from spanbench.framework.errors import ConfigError
from spanbench.framework.input.shards import NeedsWholeCorpus
from spanbench.framework.measures import MatchMeasure, Measure
from spanbench.framework.model import Document
from spanbench.framework.notes import Notes
from spanbench.framework.registry import BUILT_IN, Kind, Registry
from spanbench.framework.results import DocumentCounts, Results, Score

RESAMPLES = range(100, 1_000_001)


@dataclass(kw_only=True)
class Spans(Scoring, Mergeable):
    """Score each layer against the gold: precision, recall and F, per label, micro and macro.

    `measure` names further measures. Totals get bootstrap intervals, unless `resamples` is 0.
    With a `test`, every pair of layers is compared and the layers are ranked. `group` maps a model's name to a glob
    for its runs, and the groups are then compared. `by` names keys of the gold's metadata, whose values are scored
    apart. `type` names UIMA types to score in place of mentions. `curve` adds the precision-recall curve and the
    threshold with the best F1, and `at_precision` also those with the best recall at these precisions.
    """

    measure: tuple[Written, ...] = ()
    resamples: int = 1000
    seed: int = 0
    test: Literal["randomization", "bootstrap"] | None = None
    group: dict[str, str] = field(default_factory=dict)
    by: tuple[str, ...] = ()
    curve: bool = False
    at_precision: tuple[float, ...] = ()

    _evaluation: Evaluation | None = field(default=None, init=False, repr=False)
    _slices: Slices | None = field(default=None, init=False, repr=False)
    _placings: Placings = field(default_factory=Placings, init=False, repr=False)
    # A first document with a sentence a line waits here, since it is cut into those if no other follows.
    _waiting: Document | None = field(default=None, init=False, repr=False)
    _first: Document | None = field(default=None, init=False, repr=False)

    @property
    def _can_stream(self) -> bool:
        # How relations are counted depends on all those of the gold.
        return self.level != "relation"

    def check(self, layers: Sequence[str], registry: Registry) -> None:
        super().check(layers, registry)
        if self.resamples not in RESAMPLES and (self.resamples or self.test):
            hint = f"Use {RESAMPLES[0]} to {RESAMPLES[-1]:,}."
            raise ConfigError(f"resamples is {self.resamples}", key="resamples", hint=hint)
        if self.seed < 0:
            raise ConfigError(f"seed is {self.seed}", key="seed", hint="Use 0 or more.")
        if self.test and len(layers) < 2:
            raise ConfigError("a test needs two systems or more", key="test", hint="Add another.")
        for precision in (precision for precision in self.at_precision if not 0 < precision <= 1):
            hint = "Give a fraction above 0, up to 1, as in 0.9."
            raise ConfigError(f"the required precision is {precision:g}", key="at_precision", hint=hint)
        if self.group:
            group_members(self.group, layers)

    def measures(self, level: Level, registry: Registry) -> dict[str, Measure]:
        """A level of characters or tokens is for de-identification, so it also says what leaked."""
        typed = [*self.measure, *["leaks"] * (level in COVERAGE_LEVELS)]
        measures: dict[str, Measure] = self._build("measure", "measure", typed, registry)
        for name, measure in measures.items():
            if level in ("document", "relation") and not isinstance(measure, MatchMeasure):
                hint = "Score mentions or concepts, or leave the measure out."
                raise ConfigError(
                    f"the measure '{name}' needs mentions, which {level} level lacks", key="measure", hint=hint
                )
        return measures

    def begin(self, context: Context) -> None:
        group_members(self.group, context.layers, context.oracles)
        if self.resamples:  # NumPy loads while the workers are busy, and not when all wait for the scores.
            import spanbench.consumers.statistics.inference  # noqa: F401

    def consume(self, document: Document, context: Context) -> None:
        if self._evaluation and not (self._waiting or self.by or self.type) and self._evaluation.add_if_plain(document):
            return
        document = self.scored(document, context)
        self._placings.add(document, context)
        if self._evaluation is None:
            self._first = outline(document)
            self._evaluation = Evaluation(rules := self.rules(document, context), context)
            self._slices = Slices(self.by, rules, context) if self.by else None
            if curves := self.curve or self.at_precision:
                from spanbench.consumers.thresholds.tally import CurveTally

                self._evaluation.curve_tally = CurveTally(rules, context, precisions=self.at_precision, seed=self.seed)
            if (self.resamples or rules.measures or curves) and can_split(document, rules):
                self._waiting = document
                return
        if self._waiting:
            self._add(self._waiting)
            self._waiting = None
        self._add(document)

    def _calls_plugins(self, registry: Registry) -> bool:
        chosen: dict[Kind, Sequence[str]] = {"matcher": self.match, "measure": self.measure}
        names = ((kind, choice.partition(":")[0]) for kind in chosen for choice in split_choices(chosen[kind]))
        return any(
            name not in registry.names(kind) or registry.plugin_of(kind, name) != BUILT_IN for kind, name in names
        )

    def _unmergeable(self, registry: Registry) -> str | None:
        if self.measures(self.level or "mention", registry) or self.curve or self.at_precision:
            return "measures and curves"
        return "scores by attribute or by metadata" if self.attribute or self.by else None

    def _summarize(self) -> tuple[Document, Sums] | None:
        if self._waiting:
            self._add(self._waiting)
        if self._placings:
            raise NeedsWholeCorpus("doubtful placings cannot be added up from shards")
        return None if self._first is None or self._evaluation is None else (self._first, self._evaluation.sums())

    def _merge(self, summary: tuple[Document, Sums] | None, context: Context) -> None:
        if summary is None:
            raise NeedsWholeCorpus("a shard holds no document")
        rules = self.rules(summary[0], context)
        self._evaluation = self._evaluation or Evaluation(rules, context)
        if rules.signature(None) != self._evaluation.rules.signature(None):
            raise NeedsWholeCorpus("only some documents have offsets")
        self._evaluation.merge(summary[1])

    def end(self, context: Context) -> None:
        if self._evaluation is None:
            return
        if self._waiting:
            self._add(self._waiting, by_sentence=True)
        scores, table = self._evaluation.finish(), self._evaluation.document_counts()
        if table.unit == "sentence":
            self._note_sentences(len(table.documents), bool(self._evaluation.measure_tallies), context.notes)
        self.add_scores(scores, table, context.results, context.notes)
        if self._slices:
            context.results.add(self._slices.section(self.resamples, self.seed))
        if self._evaluation.curve_tally:
            self._evaluation.curve_tally.finish(table.unit)
        self._placings.finish(scores, context)
        if tally := self._evaluation.attribute_tally:
            context.results.add(tally.section({"corpus": context.corpus, "consumer": context.name}))
        if self.group and self._evaluation.measure_tallies:
            context.notes.add("groups are compared by F1 alone; further measures are given for each run")
        test = None if self.group else self.test
        add_measurements(self._evaluation, context, resamples=self.resamples, seed=self.seed, test=test)

    def add_scores(self, scores: list[Score], table: DocumentCounts, results: Results, notes: Notes) -> None:
        """Add the scores to `results`, with all that follows from their counts: intervals, tests, groups, ranking."""
        inference = None
        if self.resamples:
            from spanbench.consumers.statistics.inference import Inference

            inference = Inference(table, self.resamples, self.seed, notes)
            scores = [inference.with_intervals(score) for score in scores]
        results.scores += scores
        results.document_counts.append(table)
        totals, pairs = [vars(score) for score in scores if score.label is None], []
        if self.group:
            systems = list(dict.fromkeys(score.system for score in scores))
            members = group_members(self.group, systems, {score.system for score in scores if score.oracle})
            for name in (name for name, runs in members.items() if len(runs) == 1):
                notes.count("groups of one run, which are taken not to vary with the seed", name)
            results.add(GroupSection(GROUPS, groups := group_rows(scores, members)))
            if inference:
                totals = [as_total(row) | inference.group_interval(row["matcher"], row["systems"]) for row in groups]
                pairs = inference.group_comparisons(members)
        elif inference and self.test:
            pairs = inference.comparisons(self.test)
        if pairs:
            results.comparisons += pairs
            results.add(ranking_of(totals, pairs))

    def _add(self, document: Document, *, by_sentence: bool = False) -> None:
        for counter in (self._evaluation, self._slices):
            if counter:
                counter.add(document, by_sentence=by_sentence)

    def _note_sentences(self, sentences: int, measured: bool, notes: Notes) -> None:
        if measured:
            notes.add(
                f"there are no document breaks, so measures take each of the {sentences} sentences for a document"
            )
        if self.resamples:
            notes.add(
                f"there are no document breaks, so the {sentences} sentences are resampled; "
                "where sentences of one document are alike, intervals and p-values come out too small"
            )
