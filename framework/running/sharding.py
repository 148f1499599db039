"""Has workers read, tag and score the shards of each corpus, and adds up what they send back."""

import math
import pickle
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from spanbench.framework.components import Mergeable
from spanbench.framework.config.pipeline import Pipeline
from spanbench.framework.errors import SpanbenchError, describe_exception, wrap_errors
from spanbench.framework.input.shards import NeedsWholeCorpus
from spanbench.framework.input.streaming import Stream
from spanbench.framework.notes import Notes
from spanbench.framework.results import Results
from spanbench.framework.running.cache.fingerprints import Fingerprints, spot_check_of
from spanbench.framework.running.calls import makes_calls
from spanbench.framework.running.consuming import Consumers, Progress
from spanbench.framework.running.execution import ignores_batches
from spanbench.framework.running.shard_work import Job, Summary, score_shard, setting_of
from spanbench.framework.running.training.run import SeenTexts
from spanbench.framework.running.whole_corpus import CorpusEngine
from spanbench.framework.running.workers.pool import Workers, make_workers
from spanbench.framework.running.workers.threads import DaemonThreads
from spanbench.framework.running.workers.worker import pickled_without_models
from spanbench.framework.steps import Step


def run_in_shards(
    pipeline: Pipeline, folder: Path, progress: Progress | None, *, jobs: int, scheduler: str | None, cache: bool
) -> tuple[Results, Notes, Notes]:
    """The results, the notes on the input, and the other notes. Raises `NeedsWholeCorpus` if it cannot be exact."""
    _check(pipeline)
    input_notes, notes, results = Notes(), Notes(), Results()
    engines: dict[str, dict[str, Any]] = {}
    with _pool(jobs, scheduler, min((step.timeout for step in pipeline.steps), default=math.inf)) as pool:
        streams = [Stream(corpus, replaced=[step.name for step in pipeline.steps]) for corpus in pipeline.corpora]
        divided = [stream.divide(pool.workers.size) for stream in streams]
        if all(len(shards) < 2 for shards, _ in divided):
            raise NeedsWholeCorpus("the corpus is too small to divide")
        job = Job(_pickled(pipeline), setting_of(pipeline, Fingerprints()), cache)
        summaries = pool.in_order(
            partial(score_shard, job, unread, one) for shards, unread in divided for one in shards
        )
        for stream, (shards, _) in zip(streams, divided, strict=True):
            consumers, seen = Consumers(pipeline, stream.name, folder, notes, results), SeenTexts()
            consumers.begin()
            for done in range(1, len(shards) + 1):
                summary = next(summaries)
                stream.merge(summary.stream)
                seen.merge(summary.seen)
                _merge_consumers(consumers, summary)
                _merge_reports(engines, summary.engines)
                if progress:
                    progress(f"{stream.name}, in shards", done, len(shards))
            if len(stream) == 1:
                raise NeedsWholeCorpus("a corpus of one document may have to be scored by its sentences")
            stream.finish(input_notes)
            seen.add_to(results, stream.name)
            consumers.end()
        printed = pool.workers.printed.values()
    remarks = [f"a worker printed this last; --jobs 0 shows it all:{text}" for text in printed]
    results.tagging = {"engines": engines, "remarks": remarks} if engines else {}
    return results, input_notes, notes


def _check(pipeline: Pipeline) -> None:
    for consumer_step in (*pipeline.consumers, *pipeline.observers):
        if not isinstance(consumer_step.consumer, Mergeable):
            raise NeedsWholeCorpus(f"'{consumer_step.name}' cannot be added up from shards")
        if obstacle := consumer_step.consumer._unmergeable(pipeline.registry):
            raise NeedsWholeCorpus(f"{obstacle} cannot be added up from shards")
    for step in pipeline.steps:
        if not _can_be_sharded(step):
            raise NeedsWholeCorpus(f"engine '{step.name}' gets its documents from the run")


def _can_be_sharded(step: Step) -> bool:
    """Its work may be thrown away and done again, so it must be neither paid for, random, nor expected to fail."""
    may_be_repeated = step.on_error == "fail" and spot_check_of(step) is not False and not makes_calls(step)
    needs_corpus = step.training or isinstance(step.engine, CorpusEngine)
    return may_be_repeated and not needs_corpus and ignores_batches(step)


def _pickled(pipeline: Pipeline) -> bytes:
    try:
        return pickled_without_models(replace(pipeline, resolved={}))
    except Exception as error:
        raise NeedsWholeCorpus(f"the pipeline cannot be sent to a worker: {describe_exception(error)}") from error


def _merge_consumers(consumers: Consumers, summary: Summary) -> None:
    consumers.notes._extend(summary.notes)
    for (consumer, context), sums in zip(consumers.running, summary.sums, strict=True):
        assert isinstance(consumer, Mergeable)
        with wrap_errors(f"consumer '{context.name}'"):
            consumer._merge(sums, context)


def _merge_reports(engines: dict[str, dict[str, Any]], later: dict[str, dict[str, Any]]) -> None:
    for name, report in later.items():
        own = engines.setdefault(name, {})
        for key, value in report.items():
            if key not in own:
                own[key] = value
            elif key == "cached_at":
                own[key] = min(own[key], value)
            else:
                own[key] += value


class _Pool:
    def __init__(self, workers: Workers, timeout: float) -> None:
        self.workers, self._timeout = workers, timeout
        self.threads = DaemonThreads(workers.size)

    def in_order(self, calls: Iterable[partial[Summary]]) -> Iterator[Summary]:
        under_way: deque[Future[Summary]] = deque()
        for call in calls:
            if len(under_way) > 2 * self.workers.size:
                yield under_way.popleft().result()
            under_way.append(self.threads.submit(partial(self._call, pickle.dumps(call))))
        while under_way:
            yield under_way.popleft().result()

    def _call(self, call: bytes) -> Summary:
        # A process may be killed for reasons that have nothing to do with the shard.
        reply = self.workers.call(call, self._timeout) or self.workers.call(call, self._timeout)
        if reply is None:
            raise NeedsWholeCorpus("a worker died twice on one shard")
        outcome: Summary | SpanbenchError = pickle.loads(reply)
        if isinstance(outcome, SpanbenchError):
            raise NeedsWholeCorpus(outcome.message)
        return outcome


@contextmanager
def _pool(jobs: int, scheduler: str | None, timeout: float) -> Iterator[_Pool]:
    """Leaving it stops every process that it started."""
    pool = _Pool(make_workers(jobs, scheduler), timeout)
    try:
        yield pool
    finally:
        pool.workers.interrupt()
        try:
            pool.threads.stop()
        finally:
            pool.workers.close()
