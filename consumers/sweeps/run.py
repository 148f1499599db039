"""One sweep on one corpus, document by document."""

from dataclasses import replace

import numpy as np

from spanbench.consumers.statistics.folds import shuffled_folds
from spanbench.consumers.sweeps import output
from spanbench.consumers.sweeps.costs import RowCosts
from spanbench.consumers.sweeps.layers import LayerMaker, blocks_of
from spanbench.consumers.sweeps.row_consumers import RowConsumers
from spanbench.consumers.sweeps.scorers import RowScores, Scorer
from spanbench.consumers.sweeps.sweep import CONCEPT, MENTION, Sweep
from spanbench.consumers.sweeps.tables import SweepSection
from spanbench.framework.components import Context
from spanbench.framework.errors import ConfigError, CorpusError
from spanbench.framework.model import Document
from spanbench.framework.running.execution import run_engine


class SweepRun:
    def __init__(self, sweep: Sweep, first: Document, context: Context) -> None:
        self._sweep, self._context = sweep, context
        self._blocks = list(blocks_of(sweep))
        self._folds = shuffled_folds(sweep.folds, sweep.seed)
        self._documents = 0
        self._costs = RowCosts(sweep)
        self._unanswered = np.zeros(len(sweep), np.int64)
        self._left_out: list[str] = []
        self._scorers = {
            step.name: Scorer(step, first, context, folds=sweep.folds, rows=len(sweep))
            for step in sweep.consumers
            if step.name in sweep.scoring
        }
        self._others = [
            RowConsumers(step, context, rows=len(sweep)) for step in sweep.consumers if step.name not in sweep.scoring
        ]
        names = [measure.name for scorer in self._scorers.values() for measure in scorer.measures]
        names += [step.name for step in sweep.consumers if step.name not in sweep.scoring]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ConfigError(f"two consumers of sweep '{sweep.name}' would write '{twice}_f1'", hint="Rename one.")
        for note in sweep.notes:
            context.notes.add(note)
        if self._scorers[MENTION].lacks_offsets:
            self._score_identifiers_only(first)

    def add(self, document: Document) -> None:
        fold = next(self._folds)
        self._documents += 1
        self._costs.add(document)
        noted: set[tuple[str, str]] = set()
        scorers = self._scorers.values()
        read = [name for step in self._sweep.consumers if step.name not in self._left_out for name in step.layers]
        with_scores = {name for scorer in scorers if scorer.reads_scores for name in scorer.layers}
        run = self._context._run_step or run_engine
        for scorer in scorers:
            scorer.open(document)
        for block in self._blocks:
            maker = LayerMaker(self._sweep, block, document, run, with_scores=with_scores)
            for at, setting in enumerate(self._sweep.settings):
                begin = at * len(self._sweep.combinations) + block.begin
                rows = slice(begin, begin + len(block))
                layers = {name: maker.get(name, setting) for name in read}
                self._unanswered[rows] += np.any([varied.gaps for varied in layers.values()], axis=0)
                for scorer in scorers:
                    scorer.add(layers, fold, rows)
                for other in self._others:
                    other.add(document, layers, rows)
            noted |= maker.noted
        for scorer in scorers:
            scorer.close(document)
        for engine, kind in sorted(noted):
            self._context.notes.about(engine).count(f"documents where some row has {kind}", document.id)

    def finish(self) -> None:
        sweep, context = self._sweep, self._context
        measures = self._measures()
        if self._unanswered.any():
            context.notes.add("some rows rest on unanswered documents; the column 'unanswered' counts them")
        rows = output.table_of(sweep, context.corpus, measures, self._unanswered)
        for other in self._others:
            for row, cells in zip(rows, other.finish(), strict=True):
                row |= cells
        for row, cells in zip(rows, self._costs.cells(), strict=False):
            row |= cells
        if context.oracles and any(marks := output.oracle_marks(sweep, context.oracles)):
            rows = [row | {"oracle": mark} for row, mark in zip(rows, marks, strict=True)]
        found = output.analysis_of(sweep, measures, rows, self._documents)
        found["best"]["config"] = output.write_best(sweep, found["best"]["row"] - 1, context, left_out=self._left_out)
        context.results.add(SweepSection("sweeps", [found], rows))
        context.results.sweep_rows += rows
        output.write_table(output.run_folder(context) / "sweep.tsv", context.results.sweep_rows)

    def _measures(self) -> dict[str, RowScores]:
        for scorer in self._scorers.values():
            scorer.finish()
        if CONCEPT in self._scorers and MENTION in self._scorers and self._sweep.best != CONCEPT:
            tp, fp, fn = np.hstack([measure.counts for measure in self._scorers[CONCEPT].measures]).sum(axis=1)
            if not tp and not (fp and fn):
                lacking = "the gold has no identifiers" if fp else "no row gives an identifier"
                self._leave_out(CONCEPT, f"{lacking}, so there are no concept columns")
        for scorer in self._scorers.values():
            for note in scorer.notes:
                self._context.notes.about(f"{scorer.name}, all rows together").add(note)
        return {measure.name: measure for scorer in self._scorers.values() for measure in scorer.measures}

    def _score_identifiers_only(self, first: Document) -> None:
        sweep, context = self._sweep, self._context
        if sweep.best == MENTION:
            hint = f"Remove `best: {MENTION}` from the sweep '{sweep.name}'."
            raise CorpusError(f"the corpus '{context.corpus}' has no offsets to score mentions by", hint=hint)
        reason = "there are no offsets to score by, so the mention columns are empty"
        if CONCEPT in self._scorers:
            self._leave_out(MENTION, reason)
            return
        # `spans` turns to the document level by itself, and such scores must not be called a mention's.
        step = next(replace(step, name=CONCEPT) for step in sweep.consumers if step.name == MENTION)
        del self._scorers[MENTION]
        self._scorers[CONCEPT] = Scorer(step, first, context, folds=sweep.folds, rows=len(sweep))
        context.notes.add(reason)

    def _leave_out(self, consumer: str, reason: str) -> None:
        del self._scorers[consumer]
        self._left_out.append(consumer)
        self._context.notes.add(reason)
