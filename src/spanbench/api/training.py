"""Training the built-in CRF on any readable corpus."""

import itertools
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from spanbench.api.executing import execute
from spanbench.api.plugins import PathLike, make_registry
from spanbench.api.reading import ReadOptions, Source, check_options, corpus_at, is_path, reader_at
from spanbench.api.scorer import scorer_for
from spanbench.engines.taggers.crf.learning import check_settings, learn, training_examples
from spanbench.engines.taggers.crf.model import is_model
from spanbench.engines.taggers.crf_defaults import PASSES, RUNS
from spanbench.framework.components import Reader
from spanbench.framework.config.includes import Config
from spanbench.framework.config.loading import build_pipeline
from spanbench.framework.config.yaml_nodes import Node
from spanbench.framework.errors import ConfigError, CorpusError, OutputError
from spanbench.framework.input.corpus import Corpus, open_corpus
from spanbench.framework.input.predictions import Stored
from spanbench.framework.model import ALTERNATIVES, GOLD, Document
from spanbench.framework.notes import Notes
from spanbench.framework.registry import Registry
from spanbench.framework.results import Results
from spanbench.framework.running.runner import Progress
from spanbench.framework.storage.outputs import check_outputs
from spanbench.framework.storage.staging import staged
from spanbench.framework.training_texts import TrainingTexts


def train(
    *corpora: Source,
    out: PathLike,
    passes: int = PASSES,
    runs: int = RUNS,
    seed: int = 0,
    holdout: float = 0,
    alternatives: PathLike | None = None,
    progress: Progress | None = None,
    **options: Unpack[ReadOptions],
) -> Results:
    """Train a model for the engine `crf` on the gold of `corpora`, and write it to `out`.

    `holdout` is the fraction of the documents to keep out of training. The results hold the scores on
    those, with `alternatives` if given, and the notes.
    """
    check_options(options, ReadOptions)
    _check_settings(len(corpora), passes, runs, seed, holdout, alternatives)
    registry, notes = make_registry(options.get("plugins", ())), Notes()
    inputs = [*(Path(path) for path in (*corpora, alternatives) if is_path(path)), *registry.plugin_files]
    check_outputs([out], inputs, may_lie_in=inputs)
    # Entered first, so that no training is wasted on a place that cannot be written.
    with staged(Path(out), lambda: _check_replaceable(Path(out))) as staging:
        documents = [
            document for path in corpora for document in _documents(path, alternatives, registry, options, notes)
        ]
        training, held_out = _split(documents, holdout, seed)
        examples = training_examples(training, notes)
        done = itertools.count(1)
        report = progress or (lambda task, done, total: None)
        report("training", 0, passes * runs)
        model = learn(
            examples, passes=passes, runs=runs, seed=seed, on_pass=lambda: report("training", next(done), passes * runs)
        )
        staging.write_bytes(model.to_bytes(TrainingTexts.of(document.text for document in training)))
    results = _score(held_out, Path(out), registry, progress) if held_out else Results()
    results.notes[:0] = notes
    return results


def _check_settings(
    corpora: int, passes: int, runs: int, seed: int, holdout: float, alternatives: PathLike | None
) -> None:
    if not corpora:
        raise ConfigError("there is no corpus to train on", hint="Give the path of one or more.")
    check_settings(passes=passes, runs=runs, seed=seed)
    if not 0 <= holdout < 1:
        raise ConfigError(f"holdout is {holdout}", hint="Give a fraction below 1, such as 0.2 for 20%.")
    if alternatives and (not holdout or corpora > 1):
        hint = "Give --holdout and one corpus, or leave --alternatives out."
        raise ConfigError("alternatives serve only to score the held-out part of a single corpus", hint=hint)


def _check_replaceable(target: Path) -> None:
    if target.exists() and not is_model(target):
        hint = "Only an earlier model is ever replaced. Give --out the name of a new file."
        raise OutputError("exists, and is not a CRF model", path=target, hint=hint)


def _documents(
    source: Source, alternatives: PathLike | None, registry: Registry, options: ReadOptions, notes: Notes
) -> Iterator[Document]:
    corpus = corpus_at(source, registry, options)
    path = getattr(corpus.reader, "path", None)
    if alternatives:
        reader = reader_at(Path(alternatives), registry, {**options, "format": None, "options": {}}, if_empty="jsonl")
        corpus = replace(corpus, stored=(Stored(ALTERNATIVES, reader, labels=corpus.labels),))
    for document in open_corpus(corpus, notes, keep=True):
        if not (document.has_text and document.has_layer(GOLD) and document.layer(GOLD).has_offsets):
            hint = "Training needs the text of each document, and gold mentions with offsets."
            lack = "gold mentions" if document.has_text else "text"
            raise CorpusError(f"document {document.id} comes without {lack}", path=path, hint=hint)
        yield document


def _split(documents: Sequence[Document], holdout: float, seed: int) -> tuple[list[Document], list[Document]]:
    size = round(holdout * len(documents))
    if holdout and not 0 < size < len(documents):
        raise ConfigError(
            f"a holdout of {holdout} is {size} of the {len(documents)} documents",
            hint="Training and scoring each need a document. Choose another fraction, or a larger corpus.",
        )
    chosen = set(random.Random(seed).sample(range(len(documents)), size))
    training = [document for position, document in enumerate(documents) if position not in chosen]
    return training, [documents[position] for position in sorted(chosen)]


@dataclass(frozen=True)
class _HeldOut(Reader):
    documents: Sequence[Document]

    def read(self, notes: Notes) -> Sequence[Document]:
        return self.documents


def _score(documents: Sequence[Document], model: Path, registry: Registry, progress: Progress | None) -> Results:
    corpora: dict[str, Node | Corpus] = {"held-out": Corpus("held-out", _HeldOut(documents))}
    config = Config("held-out", corpora, {"crf": Node.of({"use": "crf", "with": {"model": model}})})
    config.consumers["spans"] = scorer_for({}, registry)
    return execute(build_pipeline(config, registry), progress=progress)
