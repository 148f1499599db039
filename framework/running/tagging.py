"""Gives documents their layers: from the cache where it can, and else from workers, several batches at a time."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, Self

from spanbench.framework.config.pipeline import Pipeline
from spanbench.framework.costs import timed
from spanbench.framework.errors import ConfigError, EngineError, wrap_errors
from spanbench.framework.model import Document, Layer
from spanbench.framework.notes import Notes
from spanbench.framework.running.cache.fingerprints import Fingerprints
from spanbench.framework.running.cache.layer_json import layer_to_json
from spanbench.framework.running.cache.layers import LayerCache
from spanbench.framework.running.cache.step_cache import StepCache
from spanbench.framework.running.calls import Caller, answer_cache, makes_calls, payer
from spanbench.framework.running.execution import Watcher, engine_view, finish_layer, stream_layers
from spanbench.framework.running.failures import MOST_IN_A_ROW, Failure, Receiver, answer_all, too_many_failures
from spanbench.framework.running.training.folds import CORPUS, CrossValidated
from spanbench.framework.running.training.models import Models
from spanbench.framework.running.whole_corpus import CorpusEngine
from spanbench.framework.running.workers.pool import Workers, checked_jobs, make_workers
from spanbench.framework.running.workers.threads import DaemonThreads
from spanbench.framework.steps import Step

if TYPE_CHECKING:
    from spanbench.framework.running.workers.worker import Task

_FAILED = "documents on which the engine failed, left unanswered"
_INPUT_FAILED = "documents left unanswered because an engine that it reads failed"
_ERRORS_KEPT = 5
# A batch is what an external program gets at one start, and what is held in memory at one time.
_BATCH_DOCUMENTS = 500
_BATCH_CHARACTERS = 250_000


@dataclass
class _Made:
    """One step's work on one batch, by position in the batch."""

    layers: dict[int, Layer] = field(default_factory=dict)
    cached: int = 0
    errors: dict[int, EngineError] = field(default_factory=dict)
    # Where it failed, or an engine that it reads did.
    lost: set[int] = field(default_factory=set)


def _batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch: list[Document] = []
    characters = 0
    for document in documents:
        batch.append(document)
        characters += len(document.text)
        if len(batch) >= _BATCH_DOCUMENTS or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _with_sources(document: Document, step: Step) -> Document:
    """A copy in which the step's sources have the names by which its engine knows them."""
    copy = document.copy(without=step.inputs)
    for name, source in zip(step.inputs, step.sources, strict=True):
        layer = document.layer(source)
        external = layer.external
        for new, old in zip(step.inputs, step.sources, strict=True):
            external = external and external.renamed(old, new)
        copy.add_layer(name, layer._replace(external=external))
    return copy


_Tagged = tuple[list[Document], dict[str, _Made]]
"""A batch with its new layers, and each step's work on it."""


class Tagging:
    """The engines of one run. Leaving its `with` block stops every process that it started.

    With no `jobs` and no `scheduler`, they run in this process: unsupervised, and without the cache, since a
    module that was imported long ago need not be what its file now holds.
    """

    def __init__(self, pipeline: Pipeline, *, jobs: int = 0, cache: bool = False, scheduler: str | None = None) -> None:
        jobs = checked_jobs(jobs, scheduler)
        # Documents come with the layers of corpus engines, which no batch could make and no cache may hold.
        self._steps = [step for step in pipeline.steps if not isinstance(step.engine, CorpusEngine)]
        # Those layers, and a text's fold, are known only once its corpus has its turn.
        has_folds = any(step.training and step.training.folds for step in self._steps)
        # No money is spent on a corpus that may yet be refused.
        pays = any(map(makes_calls, self._steps))
        self._may_start_early = len(self._steps) == len(pipeline.steps) and not has_folds and not pays
        self._corpus = ""
        self._registry = pipeline.registry
        self._jobs, self._scheduler = (
            jobs if self._steps or any(each.inner_steps for each in pipeline.consumers) else 0,
            scheduler,
        )
        self._remarks: dict[str, None] = {}
        self._counts: dict[str, Counter[str]] = {step.name: Counter() for step in self._steps}
        self._errors: dict[str, list[str]] = defaultdict(list)
        self._cache = LayerCache(self._remarks.setdefault) if cache and self._jobs else None
        self.models = Models(cache=self._cache is not None, remark=self._remarks.setdefault)
        self._caller = Caller(answer_cache(self._remarks.setdefault) if cache else None)
        self._fingerprints = Fingerprints()
        self._step_caches: dict[str, StepCache] = {}
        # By the identity of a step, since the variants of an engine in a sweep share a name.
        self._inner_caches: dict[int, StepCache] = {}
        self._trained: dict[int, Step] = {}
        self._tasks: dict[int, Task] = {}
        self._workers: Workers | None = None
        self._threads: DaemonThreads | None = None
        self._started_early: list[Future[_Tagged]] = []
        self._tick: Watcher = lambda index: None

    @property
    def has_cache(self) -> bool:
        return self._cache is not None

    def __enter__(self) -> Self:
        if not any(step.training for step in self._steps):
            self._start()
        return self

    def start_trained(self, trained: Iterable[Step]) -> None:
        """Put these in place of the steps that were yet to be trained. Until then, no step can work."""
        by_name = {step.name: step for step in trained}
        self._trained = {id(step): by_name[step.name] for step in self._steps if step.name in by_name}
        self._steps = [by_name.get(step.name, step) for step in self._steps]
        self._start()

    def _start(self) -> None:
        self._step_caches = {step.name: self._step_cache(step) for step in self._steps if not makes_calls(step)}
        if self._jobs:
            self._workers = make_workers(self._jobs, self._scheduler)
            self._jobs = self._workers.size
            # The one thread more has the next batch ready when a worker falls idle.
            self._threads = DaemonThreads(self._jobs + 1)

    def _step_cache(self, step: Step) -> StepCache:
        fingerprint = self._fingerprints.of(step)
        if self._jobs:
            from spanbench.framework.running.workers.worker import make_task

            digest = None if self._scheduler is None else fingerprint.digest
            self._tasks[id(step)] = make_task(step, self._registry, digest)
        return StepCache(step, fingerprint, self._cache, self._attempt, self._remarks.setdefault)

    def __exit__(self, *exception: object) -> None:
        self._caller.stop()
        with closing(self.models):
            if self._workers and self._threads:
                self._workers.interrupt()
                try:
                    self._threads.stop()
                finally:
                    self._workers.close()

    def start_early(self, documents: Iterable[Document]) -> None:
        """Set the workers to the first batches of the corpus that `annotate` gets next."""
        if self._threads and self._may_start_early:
            first = islice(_batches(documents), self._window)
            self._started_early = [self._threads.submit(partial(self._tag, batch)) for batch in first]

    def annotate(
        self, documents: Iterable[Document], notes: Notes, following: Iterable[Document] = (), corpus: str = ""
    ) -> Iterator[Document]:
        """Add each step's layer to each document of a corpus. Documents and notes keep their order.

        Workers that this corpus no longer needs start on the `following` one.
        """
        self._corpus = corpus
        in_a_row: Counter[str] = Counter()
        for batch, work in self._in_order(_batches(documents), following):
            for name, made in work.items():
                tagged = len(made.layers) - made.cached - len(made.lost)
                self._counts[name].update(cached=made.cached, tagged=tagged, unanswered=len(made.lost))
            for position, document in enumerate(batch):
                # Document by document, so that the order of the notes does not depend on where batches end.
                for step in self._steps:
                    self._account(step, work[step.name], position, notes, in_a_row)
                yield document

    def run_inner(self, step: Step, documents: Sequence[Document]) -> list[Layer]:
        """The layers of a step that a sweep runs on its rows. A failure stops the run, so that rows stay comparable."""
        if id(step) not in self._inner_caches:
            ready = self._trained.get(id(step), step)
            if ready.training:
                message = f"a sweep cannot vary both the trained engine '{step.name}' and what it reads"
                raise ConfigError(message, hint="Vary them in two sweeps.")
            self._inner_caches[id(step)] = self._step_cache(replace(ready, on_error="fail"))
        step_cache = self._inner_caches[id(step)]
        made = self._make(step_cache.step, documents, set(), step_cache)
        if made.cached:
            self._remarks.setdefault(f"{step.name}: a sweep's rows took layers from the cache")
        return [made.layers[position] for position in range(len(documents))]

    def finish(self, notes: Notes) -> None:
        """Say that the last corpus has its layers, so that the workers end while it is scored."""
        for step_cache in (*self._step_caches.values(), *self._inner_caches.values()):
            if step_cache.rewritten:
                if self._workers:
                    # New ones load the files as they are now.
                    self._workers.close()
                    printed, self._workers = self._workers.printed, make_workers(self._jobs, self._scheduler)
                    self._workers.printed = printed
                step_cache.judge_rewritten_files(notes)
        if self._workers:
            self._workers.dismiss()

    def report(self) -> dict[str, Any]:
        """How the layers came about. It differs from run to run, so it is no part of the notes."""
        printed = self._workers.printed if self._workers else {}
        engines = {
            name: {kind: counts[kind] for kind in ("cached", "tagged", "unanswered")}
            | {"errors": self._errors[name]}
            | (self._step_caches[name].report() if name in self._step_caches else self._caller.report(name))
            | self.models.report(name)
            for name, counts in self._counts.items()
        }
        remarks = [f"engine '{name}' printed this last; --jobs 0 shows it all:{text}" for name, text in printed.items()]
        spent = {payer(step): vars(self._caller.spent[payer(step)]) for step in self._steps if makes_calls(step)}
        return {"engines": engines, "remarks": [*self._remarks, *remarks]} | ({"spent": spent} if spent else {})

    @property
    def _window(self) -> int:
        """How many batches of a corpus may be under way."""
        return 2 * self._jobs + 1

    def _in_order(self, batches: Iterable[list[Document]], following: Iterable[Document]) -> Iterator[_Tagged]:
        if self._threads is None:
            yield from map(self._tag, batches)
            return
        in_flight, self._started_early = deque(self._started_early), []
        for batch in islice(batches, len(in_flight), None):
            if len(in_flight) >= self._window:
                yield in_flight.popleft().result()
            in_flight.append(self._threads.submit(partial(self._tag, batch)))
        self.start_early(following)
        while in_flight:
            yield in_flight.popleft().result()

    def _account(self, step: Step, made: _Made, position: int, notes: Notes, in_a_row: Counter[str]) -> None:
        if step.labels or made.layers[position].notes:
            finish_layer(step, made.layers[position], notes)
        if (error := made.errors.get(position)) is None:
            in_a_row[step.name] = 0
            return
        in_a_row[step.name] += 1
        if in_a_row[step.name] >= MOST_IN_A_ROW:
            raise too_many_failures(step, error)
        if len(self._errors[step.name]) < _ERRORS_KEPT:
            self._errors[step.name].append(error.message)

    def _tag(self, batch: list[Document]) -> _Tagged:
        work: dict[str, _Made] = {}
        for step in self._steps:
            # Only a failure spreads. A stored layer also lacks documents, but those in which it found nothing.
            lost = {position for name in step.read_layers if name in work for position in work[name].lost}
            made = work[step.name] = self._make(step, batch, lost, self._step_caches.get(step.name))
            unheard = Notes()  # They are taken later, in the order of the batches.
            for position, document in enumerate(batch):
                document.add_layer(step.name, finish_layer(step, made.layers[position], unheard))
        return batch, work

    def _make(self, step: Step, batch: Sequence[Document], lost: set[int], step_cache: StepCache | None) -> _Made:
        """A step that calls a model has no cache of layers: its raw answers are cached, and read anew."""
        views = {at: self._view(document, step) for at, document in enumerate(batch) if at not in lost}
        if step_cache is None:
            made = _Made(**self._caller.answer(step, views, self._corpus)._asdict())
        else:
            answers = step_cache.look_up(views)
            made = _Made(layers=answers.layers, cached=answers.cached)
            missing = {at: view for at, view in views.items() if at not in answers.layers}
            made.errors = answer_all(step, missing, self._attempt, answers, self._remarks.setdefault)
        made.lost = lost | made.errors.keys()
        for at in made.lost:
            made.layers[at] = Layer(answered=False, notes=((_INPUT_FAILED if at in lost else _FAILED, batch[at].id),))
        return made

    def _view(self, document: Document, step: Step) -> Document:
        view = engine_view(_with_sources(document, step) if step.sources else document, step)
        if isinstance(step.engine, CrossValidated):
            view.metadata = {**view.metadata, CORPUS: self._corpus}
        return view

    def _attempt(self, step: Step, documents: Sequence[Document], receive: Receiver) -> Failure | None:
        if self._workers:
            return self._workers.attempt(self._tasks[id(step)], documents, receive)
        at_work: list[int | None] = []
        layers: list[bytes] = []
        failure = None

        def watch(index: int | None) -> None:
            at_work.append(index)
            self._tick(index)

        try:
            for layer, seconds in timed(stream_layers(step, documents, watch)):
                with wrap_errors(f"engine '{step.name}'"):
                    layers.append(layer_to_json(layer, seconds))
        except EngineError as error:
            if step.on_error == "fail":
                raise  # With its traceback, for a debugger.
            failure = Failure(error, at_work[-1])
        receive(layers)
        return failure
