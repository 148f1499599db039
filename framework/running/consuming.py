"""The consumers of a pipeline, at work on one corpus."""

import copy
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from spanbench.framework.components import Consumer, Context, Mergeable
from spanbench.framework.config.pipeline import Pipeline
from spanbench.framework.errors import wrap_errors
from spanbench.framework.model import Document, Layer
from spanbench.framework.notes import Notes
from spanbench.framework.oracles import revealed_to
from spanbench.framework.results import Results
from spanbench.framework.running.consumer_folders import consumer_folder, remove_if_empty
from spanbench.framework.steps import Step

Progress = Callable[[str, int, int], None]
"""Is told the name of a task, how much of it is done, and how much there is."""


class Consumers:
    """A new instance of each consumer and observer. They write below `folder`."""

    def __init__(
        self, pipeline: Pipeline, corpus: str, folder: Path, notes: Notes, results: Results, *, in_shard: bool = False
    ) -> None:
        self.notes, self._in_shard = notes, in_shard
        self._pipeline, self._corpus, self._folder, self._results = pipeline, corpus, folder, results
        self.corpus_notes = notes.about(corpus) if len(pipeline.corpora) > 1 else notes
        self.running: list[tuple[Consumer, Context]] = []

    def begin(
        self,
        *,
        gold_links_concepts: bool = False,
        run_step: Callable[[Step, Sequence[Document]], list[Layer]] | None = None,
    ) -> None:
        pipeline, revealed = self._pipeline, revealed_to(self._pipeline.steps)
        for step in (*pipeline.consumers, *pipeline.observers):
            context = Context(
                name=step.name,
                corpus=self._corpus,
                layers=step.layers,
                folder=consumer_folder(step.consumer, self._folder / step.name / self._corpus),
                notes=self.corpus_notes.about(step.name) if len(pipeline.consumers) > 1 else self.corpus_notes,
                results=self._results,
                registry=pipeline.registry,
                inputs={engine.name: engine.read_layers for engine in pipeline.steps},
                gold_links_concepts=gold_links_concepts,
                oracles=revealed,
                _run_step=run_step,
            )
            self.running.append((copy.deepcopy(step.consumer), context))
        for consumer, context in self.running:
            with wrap_errors(f"consumer '{context.name}'"):
                if self._in_shard and isinstance(consumer, Mergeable):
                    consumer._begin_shard(context)
                else:
                    consumer.begin(context)

    def consume(self, documents: Iterable[Document]) -> None:
        for document in documents:
            for consumer, context in self.running:
                try:
                    consumer.consume(document, context)
                except (Exception, SystemExit):
                    # Entered only now, since that takes a tenth as long as to score a short document.
                    with wrap_errors(f"consumer '{context.name}', on document '{document.id}',"):
                        raise
            document.release_cas()

    def end(self) -> None:
        for consumer, context in self.running:
            with wrap_errors(f"consumer '{context.name}'"):
                consumer.end(context)
            remove_if_empty(context.folder, self._folder)
