"""The evaluation consumer."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from spanbench.consumers.scoring.evaluation import Evaluation
from spanbench.consumers.scoring.parameters import Scoring
from spanbench.consumers.scoring.sentences import has_sentence_lines, split_sentences
from spanbench.framework.components import Context
from spanbench.framework.errors import ConfigError
from spanbench.framework.model import RESERVED_LAYERS, Document
from spanbench.framework.notes import Notes
from spanbench.framework.registry import Registry
from spanbench.framework.results import DocumentCounts

RESAMPLES = range(100, 1_000_001)


@dataclass(kw_only=True)
class Spans(Scoring):
    """Score each layer against the gold: precision, recall and F, per label, micro and macro.

    Totals get bootstrap intervals, unless `resamples` is 0. With a `test`, every pair of layers is compared.
    """

    resamples: int = 1000
    seed: int = 0
    test: Literal["randomization", "bootstrap"] | None = None

    _evaluation: Evaluation | None = field(default=None, init=False, repr=False)
    _only_document: Document | None = field(default=None, init=False, repr=False)

    def check(self, layers: Sequence[str], registry: Registry) -> None:
        super().check(layers, registry)
        if self.resamples not in RESAMPLES and (self.resamples or self.test):
            hint = f"Use {RESAMPLES[0]} to {RESAMPLES[-1]:,}."
            raise ConfigError(f"resamples is {self.resamples}", key="resamples", hint=hint)
        if self.seed < 0:
            raise ConfigError(f"seed is {self.seed}", key="seed", hint="Use 0 or more.")
        if self.test and len(layers) < 2:
            raise ConfigError("a test needs two systems or more", key="test", hint="Add another.")

    def begin(self, context: Context) -> None:
        if self.resamples:  # NumPy loads while the workers are busy, and not when all wait for the scores.
            import spanbench.consumers.statistics.inference  # noqa: F401

    def consume(self, document: Document, context: Context) -> None:
        self._only_document = document if self._evaluation is None else None
        if self._evaluation is None:
            self._evaluation = Evaluation(self.rules(document, context), context)
        self._evaluation.add(document)

    def end(self, context: Context) -> None:
        if self._evaluation is None:
            return
        scores, table = self._evaluation.finish(), self._evaluation.document_counts()
        if self.resamples:
            from spanbench.consumers.statistics.inference import Inference

            table = self._by_sentence(table, context) or table
            inference = Inference(table, self.resamples, self.seed, context.notes)
            scores = [inference.with_intervals(score) for score in scores]
            if self.test:
                context.results.comparisons += inference.comparisons(self.test)
        context.results.scores += scores
        context.results.document_counts.append(table)

    def _by_sentence(self, whole: DocumentCounts, context: Context) -> DocumentCounts | None:
        """The counts of a file with no document breaks, by sentence, provided that they add up to the same."""
        document = self._only_document
        if document is None or not has_sentence_lines(document):
            return None
        quiet = replace(context, notes=Notes())
        evaluation = Evaluation(self.rules(document, quiet), quiet)
        for sentence in split_sentences(document, [*RESERVED_LAYERS, *context.layers]):
            evaluation.add(sentence)
        table = replace(evaluation.document_counts(), unit="sentence")
        # A plugin's matcher may reach across sentences.
        if any([sum(flat[at::3]) for at in range(3)] != list(whole.counts[key]) for key, flat in table.counts.items()):
            return None
        context.notes.add(
            f"there are no document breaks, so the {len(table.documents)} sentences are resampled; "
            "where sentences of one document are alike, intervals and p-values come out too small"
        )
        return table
