"""Turns the steps that have `train` or `folds` into steps that can tag."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from spanbench.framework.components import Engine
from spanbench.framework.display import counted
from spanbench.framework.errors import ConfigError, CorpusError
from spanbench.framework.input.corpus import OpenCorpus
from spanbench.framework.model import GOLD, Document
from spanbench.framework.notes import Notes
from spanbench.framework.running.by_sentence import as_engines_see, has_unrelated_sentences
from spanbench.framework.running.cache.fingerprints import spot_check_of
from spanbench.framework.running.training.folds import CrossValidated, assign_folds
from spanbench.framework.running.training.models import Model, Models
from spanbench.framework.steps import Step
from spanbench.framework.trainable import Training
from spanbench.framework.training_texts import TrainingTexts, text_hash

_BY_SENTENCE = (
    "there are no document breaks, so sentences are assigned to folds; "
    "where sentences of one document are alike, the scores come out too high"
)


class Trained(NamedTuple):
    step: Step
    training: Training
    # For each scored corpus that is not cross-validated: what the model that tags it has learnt from.
    texts: dict[str, TrainingTexts]


class Trainer:
    def __init__(self, corpora: Sequence[OpenCorpus], scored: Sequence[str], models: Models, notes: Notes) -> None:
        self._corpora = {corpus.name: corpus for corpus in corpora}
        self._scored, self._models, self._notes = scored, models, notes
        self._documents: dict[str, list[Document]] = {}

    def train(self, step: Step, progress: Callable[[str, int, int], None]) -> Trained:
        assert step.training
        corpora, folds = step.training
        pools, others = step.training.pools(self._scored), step.training.others(self._scored)
        tasks: list[tuple[str, list[Document]]] = []
        chosen: dict[str, dict[bytes, int]] = {}
        for pool in pools:
            documents = self._pooled(pool)
            fold_of = self._folds(step, pool, documents, folds)
            chosen |= {name: {hashed: len(tasks) + fold for hashed, fold in fold_of.items()} for name in pool}
            numbers = [fold_of[text_hash(document.text)] for document in documents]
            for fold in range(folds):
                rest = [document for document, number in zip(documents, numbers, strict=True) if number != fold]
                tasks.append((f"{' + '.join(pool)} without fold {fold + 1}", rest))
        if others:
            tasks.append((" + ".join(corpora), self._pooled(corpora)))
        models = []
        for done, (source, documents) in enumerate(tasks):
            progress(f"training {step.name}", done, len(tasks))
            models.append(self._models.get(step, documents))
            for note in models[-1].notes:
                self._notes.about(f"{step.noted_as or step.name}, on {source}").add(note)
        progress(f"training {step.name}", len(tasks), len(tasks))
        texts = TrainingTexts.of(document.text for document in tasks[-1][1]) if others else TrainingTexts()
        return Trained(_fitted(step, models, chosen), step.training, dict.fromkeys(others, texts))

    def _folds(self, step: Step, pool: Sequence[str], documents: Sequence[Document], folds: int) -> dict[bytes, int]:
        fold_of = assign_folds((document.text for document in documents), folds)
        if len(fold_of) < folds:
            problem = f"'{' + '.join(pool)}' has only {counted(len(fold_of), 'different text')}"
            raise ConfigError(f"engine '{step.name}' has {folds} folds, but {problem}", hint="Each fold needs one.")
        for name in pool:
            if any(map(has_unrelated_sentences, self._corpora[name])):
                self._notes.about(name).add(_BY_SENTENCE)
        return fold_of

    def _pooled(self, names: Sequence[str]) -> list[Document]:
        """The documents as they would be tagged, with their gold alone."""
        for name in (name for name in names if name not in self._documents):
            self._documents[name] = [_with_gold_alone(each, name) for each in as_engines_see(self._corpora[name])]
        return [document for name in names for document in self._documents[name]]


def _with_gold_alone(document: Document, corpus: str) -> Document:
    if not (document.has_text and document.has_layer(GOLD)):
        lack = "gold" if document.has_text else "text"
        hint = "Training needs the text and the gold of each document."
        raise CorpusError(f"document {document.id} of the corpus '{corpus}' comes without {lack}", hint=hint)
    return document.copy(without=document.layers.keys() - {GOLD})


def _fitted(step: Step, models: Sequence[Model], chosen: dict[str, dict[bytes, int]]) -> Step:
    first = replace(step, engine=models[0].engine, training=None, model_folders=tuple(each.folder for each in models))
    if not chosen:
        return first
    engine: Engine = CrossValidated(tuple(model.engine for model in models), chosen)
    return replace(first, engine=engine, spot_check=spot_check_of(first))
