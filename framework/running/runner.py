"""Streams each corpus through the engines and into the consumers."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

from spanbench.framework.components import Mergeable, is_built_in
from spanbench.framework.config.locations import slice_notes
from spanbench.framework.config.pipeline import Pipeline
from spanbench.framework.errors import CorpusError, SpanbenchError
from spanbench.framework.input.corpus import OpenCorpus
from spanbench.framework.input.streaming import Stream, can_stream
from spanbench.framework.model import Document
from spanbench.framework.notes import Notes
from spanbench.framework.oracles import mark_results, revealed_to
from spanbench.framework.results import Results
from spanbench.framework.running.by_sentence import annotate_by_sentence, as_engines_see
from spanbench.framework.running.consuming import Consumers
from spanbench.framework.running.consuming import Progress as Progress
from spanbench.framework.running.whole_corpus import CorpusEngine, add_corpus_layers

if TYPE_CHECKING:
    from spanbench.framework.running.tagging import Tagging


def open_corpora(
    pipeline: Pipeline, notes: Notes, *, keep: bool = False, tagging: "Tagging | None" = None
) -> list[OpenCorpus]:
    """Read each corpus through. Meanwhile `tagging` starts on the first, unless it has stored layers."""
    layers = [step.name for step in pipeline.steps]
    _note_slices(pipeline, notes)
    opened = [OpenCorpus(corpus, replaced=layers) for corpus in pipeline.corpora]
    for corpus in opened:
        documents = corpus.read_through(notes, keep=keep)
        if tagging and corpus is opened[0] and not pipeline.corpora[0].stored:
            tagging.start_early(as_engines_see(document.copy(without=layers) for document in documents))
        deque(documents, maxlen=0)
    return opened


def _note_slices(pipeline: Pipeline, notes: Notes) -> None:
    for warning in slice_notes(pipeline.input_paths) if pipeline.steps else ():
        notes.add(warning)


def run_pipeline(
    pipeline: Pipeline,
    folder: Path,
    *,
    keep: bool = False,
    progress: Progress | None = None,
    tagging: "Tagging | None" = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Results:
    """Run everything. Consumers write below `folder`. With `keep`, no corpus goes to a temporary file.

    Without `tagging`, the engines run in this process, with no cache. `jobs` or `scheduler` give the workers for
    shards. Shards, streaming and the plain way give the same results. One that meets a fault leaves it to the next,
    so that the fault which is reported is always the same.
    """
    if tagging is None and pipeline.steps:
        from spanbench.framework.running.tagging import Tagging

        with Tagging(pipeline) as own:
            return run_pipeline(pipeline, folder, keep=keep, progress=progress, tagging=own)
    if jobs != 1 or scheduler is not None:
        from spanbench.framework.running.workers.pool import checked_jobs

        jobs = checked_jobs(jobs, scheduler)
    results, obstacle = None, _obstacle_to_streaming(pipeline)
    # On Windows `jobs` is 0, also with a scheduler.
    streams, wants_shards = not obstacle, jobs > 1 or (jobs == 1 and scheduler is not None)
    if streams and wants_shards:
        from spanbench.framework.running.sharding import run_in_shards

        cache = tagging is not None and tagging.has_cache
        try:
            merged, *noted = run_in_shards(pipeline, folder, progress, jobs=jobs, scheduler=scheduler, cache=cache)
            _note_slices(pipeline, slices := Notes())
            return _finished(pipeline, merged, slices, *noted)
        except CorpusError as error:
            obstacle = error.message
    if streams and not pipeline.steps:
        with suppress(SpanbenchError):
            results = _run_streaming(pipeline, folder, progress)
    results = results or _run_plainly(pipeline, folder, keep, progress, tagging)
    if wants_shards:
        results.tagging = {"remarks": [f"one process did all the reading and scoring: {obstacle}"]}
    return results


def _run_plainly(
    pipeline: Pipeline, folder: Path, keep: bool, progress: Progress | None, tagging: "Tagging | None"
) -> Results:
    """Each corpus is read through, and its stored layers are held, before any consumer sees it."""
    notes, results = Notes(), Results()
    corpora = open_corpora(pipeline, notes, keep=keep, tagging=tagging)
    training = None
    if tagging:
        from spanbench.framework.running.training.run import TrainingRun

        training = TrainingRun(pipeline, corpora, tagging, notes, progress)
    for corpus, following in zip_longest(corpora, corpora[1:]):
        consumers = Consumers(pipeline, corpus.name, folder, notes, results)
        corpus_notes = consumers.corpus_notes
        add_corpus_layers(pipeline.steps, corpus, corpus_notes)
        documents = iter(corpus)
        if tagging and not all(isinstance(step.engine, CorpusEngine) for step in pipeline.steps):
            annotate = partial(
                tagging.annotate, notes=corpus_notes, following=as_engines_see(following or ()), corpus=corpus.name
            )
            documents = annotate_by_sentence(documents, annotate, corpus_notes)
        if training:
            documents = training.watched(corpus.name, documents, results)
        consumers.begin(gold_links_concepts=corpus.gold_links_concepts, run_step=tagging.run_inner if tagging else None)
        consumers.consume(_counted(documents, partial(progress, corpus.name), len(corpus)) if progress else documents)
        if tagging and following is None:
            tagging.finish(notes)
        consumers.end()
    if training:
        training.finish(results)
    return _finished(pipeline, results, notes)


def _counted(documents: Iterable[Document], report: Callable[[int, int], None], total: int) -> Iterator[Document]:
    report(0, total)
    for done, document in enumerate(documents, 1):
        yield document
        report(done, total)


def _obstacle_to_streaming(pipeline: Pipeline) -> str | None:
    """What keeps consumers from seeing documents before their corpus is read through."""
    if pipeline.training_corpora or not all(map(can_stream, pipeline.corpora)):
        return "the corpus must be read whole"
    for step in (*pipeline.consumers, *pipeline.observers):
        if not (is_built_in(step.consumer) and step.consumer._can_stream):
            return f"'{step.name}' needs the corpus to be read through first"
        if isinstance(step.consumer, Mergeable) and step.consumer._calls_plugins(pipeline.registry):
            return f"'{step.name}' has a plugin's matcher or measure"
    return None


def _run_streaming(pipeline: Pipeline, folder: Path, progress: Progress | None) -> Results:
    input_notes, notes, results = Notes(), Notes(), Results()
    for corpus in pipeline.corpora:
        stream, consumers = Stream(corpus), Consumers(pipeline, corpus.name, folder, notes, results)
        consumers.begin()
        consumers.consume(stream.documents())
        stream.finish(input_notes)
        if progress:
            progress(corpus.name, len(stream), len(stream))
        consumers.end()
    return _finished(pipeline, results, input_notes, notes)


def _finished(pipeline: Pipeline, results: Results, *noted: Notes) -> Results:
    notes = Notes()
    for part in noted:
        notes._extend(part)
    # A consumer's further steps are named only where it looks at them.
    inner = {step.name for consumer in pipeline.consumers for step in consumer.steps_run_ahead}
    inner -= {layer for consumer in pipeline.consumers for layer in consumer.layers}
    mark_results(results, {name: parts for name, parts in revealed_to(pipeline.steps).items() if name not in inner})
    results.notes = [*notes, *results.notes]
    return results
