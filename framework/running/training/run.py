"""A run's training, before any tagging, and its watch for texts that a model has learnt from."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from spanbench.framework.config.pipeline import Pipeline
from spanbench.framework.errors import wrap_errors
from spanbench.framework.input.corpus import OpenCorpus, open_corpus
from spanbench.framework.model import Document
from spanbench.framework.notes import Notes
from spanbench.framework.results import Results
from spanbench.framework.running.by_sentence import as_engines_see, has_unrelated_sentences
from spanbench.framework.running.tagging import Tagging
from spanbench.framework.running.training.sections import add_matrix, add_seen_texts
from spanbench.framework.running.training.trainer import Trainer
from spanbench.framework.steps import BaseAggregate, Step
from spanbench.framework.training_texts import TrainingTexts


class TrainingRun:
    """Making one trains the pipeline's engines, and hands them to `tagging`."""

    def __init__(
        self,
        pipeline: Pipeline,
        scored: Sequence[OpenCorpus],
        tagging: Tagging,
        notes: Notes,
        progress: Callable[[str, int, int], None] | None,
    ) -> None:
        corpora = [*scored, *(open_corpus(corpus, notes, keep=True) for corpus in pipeline.training_corpora)]
        for corpus in pipeline.training_corpora:
            notes.about(corpus.name).add("it serves for training, and is not scored")
        trainer = Trainer(corpora, [corpus.name for corpus in scored], tagging.models, notes)
        report = progress or (lambda task, done, total: None)
        self._trained = [trainer.train(step, report) for step in pipeline.steps if step.training]
        if self._trained:
            tagging.start_trained(each.step for each in self._trained)
        self._remembered = remembered_texts(pipeline)

    def watched(self, corpus: str, documents: Iterator[Document], results: Results) -> Iterator[Document]:
        """The same documents. After the last, the results say how many of their texts each model has seen."""
        known = self._remembered | {
            each.step.name: each.texts[corpus] for each in self._trained if corpus in each.texts
        }
        seen = SeenTexts()
        yield from seen.watch(documents, known)
        seen.add_to(results, corpus)

    def finish(self, results: Results) -> None:
        add_matrix(results, self._trained)


def remembered_texts(pipeline: Pipeline) -> dict[str, TrainingTexts]:
    """What each engine that comes with its model has learnt from."""
    remembered: dict[str, TrainingTexts] = {}
    for step in (*pipeline.steps, *(step for consumer in pipeline.consumers for step in consumer.inner_steps)):
        if not step.training and (texts := _remembered(step)):
            name = step.noted_as or step.name
            remembered[name] = remembered.get(name, texts) | texts
    return remembered


def _remembered(step: Step) -> TrainingTexts:
    """What the model that comes with the engine, or with one inside it, has learnt from."""
    with wrap_errors(f"engine '{step.name}'"):
        texts = step.engine.training_texts()
        for member in step.engine.steps(step.inputs) if isinstance(step.engine, BaseAggregate) else ():
            texts |= _remembered(member)
    return texts


class SeenTexts:
    """Counts a corpus's texts, and those that each model has seen."""

    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()
        self._total = 0

    def watch(self, documents: Iterable[Document], known: dict[str, TrainingTexts]) -> Iterator[Document]:
        for document in documents:
            is_split = known and has_unrelated_sentences(document)
            for unit in as_engines_see([document.view(())]) if is_split else [document]:
                self._total += 1
                for name, texts in known.items():
                    self._seen[name] += unit.text in texts
            yield document

    def merge(self, later: "SeenTexts") -> None:
        self._seen.update(later._seen)
        self._total += later._total

    def add_to(self, results: Results, corpus: str) -> None:
        add_seen_texts(results, corpus, +self._seen, self._total)
