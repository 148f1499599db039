"""Has workers read and score the shards of a corpus, and adds up what they send back."""

import pickle
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, Self

from spanbench.framework.components import Mergeable
from spanbench.framework.config.pipeline import Pipeline
from spanbench.framework.errors import SpanbenchError, wrap_errors
from spanbench.framework.input.shards import NeedsWholeCorpus, Shard
from spanbench.framework.input.streaming import Stream
from spanbench.framework.notes import Notes
from spanbench.framework.results import Results
from spanbench.framework.running.consuming import Consumers
from spanbench.framework.running.workers.pool import Workers, make_workers
from spanbench.framework.running.workers.threads import DaemonThreads
from spanbench.framework.storage.manifest import package_versions


class _Summary(NamedTuple):
    stream: Stream
    notes: Notes
    # For each consumer, what it gave.
    sums: list[Any]


class Sharding:
    """The workers of one scoring. Leaving its `with` block stops every process that it started."""

    def __init__(self, pipeline: Pipeline, jobs: int, scheduler: str | None) -> None:
        self._pipeline, self._jobs, self._scheduler = pipeline, jobs, scheduler

    def __enter__(self) -> Self:
        for step in (*self._pipeline.consumers, *self._pipeline.observers):
            if not isinstance(step.consumer, Mergeable):
                raise NeedsWholeCorpus(f"'{step.name}' cannot be added up from shards")
            if obstacle := step.consumer._unmergeable(self._pipeline.registry):
                raise NeedsWholeCorpus(f"{obstacle} cannot be added up from shards")
        self._workers: Workers = make_workers(self._jobs, self._scheduler)
        self._threads = DaemonThreads(self._workers.size)
        return self

    def __exit__(self, *exception: object) -> None:
        self._workers.interrupt()
        try:
            self._threads.stop()
        finally:
            self._workers.close()

    def score(self, stream: Stream, consumers: Consumers) -> None:
        """Leave both as if `consumers` had seen all the documents of `stream`."""
        shards, unread = stream.divide(self._workers.size)
        if len(shards) < 2:
            consumers.consume(stream.documents())
            return
        pipeline = pickle.dumps(replace(self._pipeline, resolved={}))
        work = partial(_score_shard, _release(), pipeline, unread)
        for summary in self._in_order([partial(work, shard) for shard in shards]):
            stream.merge(summary.stream)
            consumers.notes._extend(summary.notes)
            for (consumer, context), sums in zip(consumers.running, summary.sums, strict=True):
                assert isinstance(consumer, Mergeable)
                with wrap_errors(f"consumer '{context.name}'"):
                    consumer._merge(sums, context)

    def _in_order(self, calls: Sequence[partial[_Summary]]) -> Iterator[_Summary]:
        under_way: deque[Future[_Summary]] = deque()
        for call in calls:
            if len(under_way) > 2 * self._workers.size:
                yield under_way.popleft().result()
            under_way.append(self._threads.submit(partial(self._call, pickle.dumps(call))))
        while under_way:
            yield under_way.popleft().result()

    def _call(self, call: bytes) -> _Summary:
        # A process may be killed for reasons that have nothing to do with the shard.
        reply = self._workers.call(call) or self._workers.call(call)
        if reply is None:
            raise NeedsWholeCorpus("a worker died twice on one shard")
        outcome: _Summary | SpanbenchError = pickle.loads(reply)
        if isinstance(outcome, SpanbenchError):
            raise outcome
        return outcome


@cache
def _release() -> str | None:
    return package_versions().get("spanbench")


def _score_shard(release: str | None, pickled_pipeline: bytes, unread: bytes, shard: Shard) -> _Summary:
    """This runs in a worker."""
    if _release() != release:
        raise NeedsWholeCorpus("a worker has another version of spanbench")
    pipeline, stream, notes = pickle.loads(pickled_pipeline), pickle.loads(unread), Notes()
    consumers = Consumers(pipeline, stream.name, Path(), notes, Results(), in_shard=True)
    consumers.begin()
    consumers.consume(stream.documents(shard))
    sums = [consumer._summarize() for consumer, _ in consumers.running if isinstance(consumer, Mergeable)]
    return _Summary(stream, notes, sums)
