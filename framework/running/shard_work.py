"""What a worker does with one shard: it reads, tags and counts, and sends back sums and notes."""

import pickle
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from spanbench.framework.components import Mergeable
from spanbench.framework.config.pipeline import Pipeline
from spanbench.framework.input.shards import NeedsWholeCorpus, Shard
from spanbench.framework.input.streaming import Stream
from spanbench.framework.notes import Notes
from spanbench.framework.results import Results
from spanbench.framework.running.by_sentence import annotate_by_sentence
from spanbench.framework.running.cache.fingerprints import Fingerprints
from spanbench.framework.running.cache.layers import LayerCache
from spanbench.framework.running.consuming import Consumers
from spanbench.framework.running.tagging import Tagging
from spanbench.framework.running.training.run import SeenTexts, remembered_texts
from spanbench.framework.storage.manifest import package_versions
from spanbench.framework.training_texts import TrainingTexts


class Job(NamedTuple):
    """What all shards of a run share."""

    pipeline: bytes
    # A worker on another machine must find the same.
    setting: Sequence[object]
    cache: bool


class Summary(NamedTuple):
    stream: Stream
    notes: Notes
    # What each consumer gave.
    sums: list[Any]
    seen: SeenTexts
    # What `Tagging.report` says of each engine.
    engines: dict[str, dict[str, Any]]


def setting_of(pipeline: Pipeline, fingerprints: Fingerprints) -> list[object]:
    return [_release(), *(fingerprints.of(step).digest for step in pipeline.steps)]


@cache
def _release() -> str | None:
    return package_versions().get("spanbench")


def score_shard(job: Job, unread: bytes, shard: Shard, tick: Callable[[int | None], None]) -> Summary:
    """`unread` is the corpus's pickled stream. `tick` tells the run that the worker is not hung."""
    pipeline, fingerprints, setting, remembered = _loaded(job.pipeline)
    if setting != job.setting:
        raise NeedsWholeCorpus("a worker has another version of spanbench, or other files or libraries for an engine")
    stream, seen = pickle.loads(unread), SeenTexts()
    consumers = Consumers(pipeline, stream.name, Path(), Notes(), Results(), in_shard=True)
    with _ShardTagging(pipeline, fingerprints, job.cache, tick) as tagging:
        documents = stream.documents(shard)
        if pipeline.steps:
            annotate = partial(tagging.annotate, notes=consumers.corpus_notes, corpus=stream.name)
            documents = annotate_by_sentence(documents, annotate, consumers.corpus_notes)
            documents = seen.watch(documents, remembered)
        consumers.begin()
        consumers.consume(documents)
    report = tagging.report()
    # A stale cache or a changed file bears on the other shards too.
    if doubts := [*report["remarks"], *tagging.changed_files()]:
        raise NeedsWholeCorpus(doubts[0])
    sums = [consumer._summarize() for consumer, _ in consumers.running if isinstance(consumer, Mergeable)]
    return Summary(stream, consumers.notes, sums, seen, report["engines"])


@lru_cache(maxsize=1)
def _loaded(pickled: bytes) -> tuple[Pipeline, Fingerprints, list[object], dict[str, TrainingTexts]]:
    """The engines keep their models from one shard to the next."""
    pipeline, fingerprints = pickle.loads(pickled), Fingerprints()
    return pipeline, fingerprints, setting_of(pipeline, fingerprints), remembered_texts(pipeline)


class _ShardTagging(Tagging):
    """The engines run in the worker's own process. That is new and watched, so the cache is safe to use."""

    def __init__(
        self, pipeline: Pipeline, fingerprints: Fingerprints, cache: bool, tick: Callable[[int | None], None]
    ) -> None:
        super().__init__(pipeline)
        self._cache = LayerCache(self._remarks.setdefault) if cache else None
        self._fingerprints, self._tick = fingerprints, tick

    def changed_files(self) -> list[str]:
        changed = (path for step_cache in self._step_caches.values() for path in step_cache.rewritten)
        return [f"{path} changed during the run" for path in changed]
