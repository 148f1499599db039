"""One step's use of the cache in one run, and the checks that keep old and new answers from being mixed."""

import math
import random
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any

from spanbench.framework.errors import EngineError, wrap_errors
from spanbench.framework.model import Document, Layer, Mention, Relation
from spanbench.framework.notes import Notes
from spanbench.framework.relations import unscored
from spanbench.framework.running.cache.fingerprints import Fingerprint, file_state, stamp
from spanbench.framework.running.cache.layer_json import layer_from_json
from spanbench.framework.running.cache.layers import LayerCache
from spanbench.framework.running.failures import Attempt, answer_all
from spanbench.framework.steps import Step

# So many documents of each earlier run are tagged again.
_SAMPLE = 8
# A model's confidence differs in its last digits with the size of a batch.
_SCORE_TOLERANCE = 1e-4


@dataclass
class BatchLayers:
    """One step's layers for one batch, by position. New ones go into the cache as they come."""

    owner: "StepCache"
    views: Mapping[int, Document]
    # Empty if nothing is to be cached.
    keys: Mapping[int, bytes] = field(default_factory=dict)
    layers: dict[int, Layer] = field(default_factory=dict)
    cached: int = 0

    def keep(self, layers: Mapping[int, bytes]) -> None:
        owner = self.owner
        self.layers.update({at: layer_from_json(layer) for at, layer in layers.items()})
        for at in islice(layers, max(0, _SAMPLE - len(owner.first_answers))):
            owner.first_answers.append((self, at))
        if owner.files_are_untouched() and owner.cache and self.keys:
            owner.cache.put(owner.step.name, {self.keys[at]: layer for at, layer in layers.items()})

    def discard(self, positions: Sequence[int]) -> None:
        for at in positions:
            del self.layers[at]
        if self.owner.cache and self.keys:
            self.owner.cache.remove([self.keys[at] for at in positions])


class StepCache:
    """Several threads use it at once. With no `cache`, it only watches the step's files."""

    def __init__(
        self,
        step: Step,
        fingerprint: Fingerprint,
        cache: LayerCache | None,
        attempt: Attempt,
        remark: Callable[[str], None],
    ) -> None:
        self.step, self.fingerprint = step, fingerprint
        self.cache = cache if fingerprint.cacheable else None
        self.first_answers: list[tuple[BatchLayers, int]] = []
        # Files that were written while the engine was at work, and those of them whose content changed.
        self._touched: dict[Path, tuple[int, ...]] = {}
        self.rewritten: set[Path] = set()
        self._attempt, self._remark = attempt, remark
        self._lock = threading.Lock()
        # Earlier runs are known by their time: those whose layers were used, and how many of each were checked.
        self._used: set[float] = set()
        self._checked: Counter[float] = Counter()
        self._stale = False

    def look_up(self, views: Mapping[int, Document]) -> BatchLayers:
        if self.cache is None:
            return BatchLayers(self, views)
        # No batch may take layers from the cache while another is finding them stale.
        with self._lock:
            with wrap_errors(f"caching for engine '{self.step.name}'"):
                keys = {at: self.fingerprint.key(view) for at, view in views.items()}
            found = {} if self._stale else self.cache.get(list(keys.values()))
            made = {at: found[key].made for at, key in keys.items() if key in found}
            layers = {at: layer_from_json(found[keys[at]].content) for at in made}
            batch = BatchLayers(self, views, keys, layers, len(layers))
            if self.fingerprint.spot_check:
                self._check(self.cache, batch, {at: time for at, time in made.items() if time != self.cache.began})
            self._used.update(() if self._stale else made.values())
            return batch

    def report(self) -> dict[str, Any]:
        if not self._used:
            return {}
        oldest = datetime.fromtimestamp(min(self._used), UTC).isoformat(timespec="seconds")
        return {"cached_at": oldest, "checked": self._checked.total()}

    def _check(self, cache: LayerCache, batch: BatchLayers, made: Mapping[int, float]) -> None:
        """Tag some cached documents again. If one differs, the batch keeps only these new layers."""
        sample = self._sample(batch.layers, made)
        answers = _AsJson()
        views = {at: batch.views[at] for at in sample}
        if errors := answer_all(self.step, views, self._attempt, answers, self._remark):
            self._remark(f"a cached layer could not be checked, and was kept: {next(iter(errors.values())).message}")
        self._checked.update(made[at] for at in answers)
        differing = [at for at, layer in answers.items() if not _agree(layer_from_json(layer), batch.layers[at])]
        if not differing:
            return
        self._stale = True
        cache.remove_earlier(self.fingerprint.prefix)
        problem = f"engine '{self.step.name}' disagrees with the cache on document '{views[differing[0]].id}'"
        advice = "If it is random, put `spot_check: false` beside its `use`."
        if any(time <= made[at] for time in self._used for at in differing):
            raise EngineError(f"{problem}, of which a part was scored already", hint=f"Run again. {advice}")
        self._remark(f"{problem}, so its layer was made again. {advice}")
        batch.layers, batch.cached = {}, 0
        batch.keep(answers)

    def _sample(self, layers: Mapping[int, Layer], made: Mapping[int, float]) -> list[int]:
        """Half are those with the most mentions. The others are drawn anew, so a later run finds what this missed."""
        by_run = defaultdict(list)
        for at, time in made.items():
            if self._checked[time] < _SAMPLE:
                by_run[time].append(at)
        sample = []
        for time, positions in by_run.items():
            wanted = min(len(positions), _SAMPLE - self._checked[time])
            positions.sort(key=lambda at: -len(layers[at].mentions))
            sample += positions[: wanted // 2] + random.Random().sample(positions[wanted // 2 :], wanted - wanted // 2)
        return sorted(sample)

    def files_are_untouched(self) -> bool:
        """Whether the answers so far come from the files that were hashed."""
        for path, state in self.fingerprint.files.items():
            if path not in self.rewritten and (now := stamp(path)) != self._touched.get(path, state.stamp):
                self._touched[path] = now
                if self.cache:
                    self._remark(f"{path} changed during the run, so '{self.step.name}' was not cached")
                if file_state(path).sha256 != state.sha256:
                    self.rewritten.add(path)
        if self.rewritten and self.fingerprint.spot_check is False:
            raise self._blended(min(self.rewritten))
        return not self._touched

    def judge_rewritten_files(self, notes: Notes) -> None:
        """Raise unless they are the engine's own output, as a log is: it writes each again, and answers as before."""
        stamps = {path: stamp(path) for path in sorted(self.rewritten)}
        before = [(batch.views[at], batch.layers[at]) for batch, at in self.first_answers if at in batch.layers]
        again: list[bytes] = []
        failure = self._attempt(self.step, [view for view, _ in before], again.extend)
        same = not failure and all(map(_agree, map(layer_from_json, again), (layer for _, layer in before)))
        for path, earlier in stamps.items():
            if not same or stamp(path) == earlier:
                raise self._blended(path)
            notes.about(self.step.name).add(f"it writes to {path.name}, which is among its inputs")

    def _blended(self, path: Path) -> EngineError:
        message = f"this file changed while engine '{self.step.name}' was at work, so its answers may mix two versions"
        return EngineError(message, path=path, hint="Run again once the file is final, or give the engine a copy.")


class _AsJson(dict[int, bytes]):
    """Answers that are only to be compared."""

    def keep(self, layers: Mapping[int, bytes]) -> None:
        self.update(layers)

    def discard(self, positions: Sequence[int]) -> None:
        for at in positions:
            del self[at]


def _agree(one: Layer, other: Layer) -> bool:
    """Notes do not count: those about a whole batch lie on its first document."""
    rest, others = (layer._replace(mentions=(), notes=(), relations=(), cost=None) for layer in (one, other))
    if rest != others:
        return False
    ours: list[Mention | Relation] = [*one.mentions, *one.relations]
    theirs: list[Mention | Relation] = [*other.mentions, *other.relations]
    return len(ours) == len(theirs) and all(
        unscored(a) == unscored(b) and _close(a.score, b.score) for a, b in zip(ours, theirs, strict=True)
    )


def _close(one: float | None, other: float | None) -> bool:
    if one is None or other is None:
        return one is other
    return math.isclose(one, other, rel_tol=_SCORE_TOLERANCE, abs_tol=_SCORE_TOLERANCE)
