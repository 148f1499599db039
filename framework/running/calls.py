"""Makes a run's calls to models: each request once, several at a time, and within the budget."""

import json
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import NamedTuple, cast

from spanbench.framework.calling import Budget, CallingEngine, Request
from spanbench.framework.components import Engine
from spanbench.framework.costs import Call, Cost, Reply, Usage
from spanbench.framework.errors import EngineError, wrap_errors
from spanbench.framework.model import Document, Layer, Mention
from spanbench.framework.running.cache.layer_json import to_json
from spanbench.framework.running.cache.layers import LayerCache
from spanbench.framework.running.execution import run_engine
from spanbench.framework.running.failures import MOST_IN_A_ROW, too_many_failures
from spanbench.framework.running.training.folds import CrossValidated
from spanbench.framework.steps import Step

# SQLite takes only so many keys in one query.
_KEYS_A_QUERY = 500


def answer_cache(remark: Callable[[str], None] = lambda text: None) -> LayerCache:
    """Apart from the layers, since these were paid for and no change of code makes them stale."""
    return LayerCache(remark, "answers")


def cached_replies(cache: LayerCache, keys: Sequence[bytes]) -> dict[bytes, tuple[Reply, float]]:
    """Each with the time of the run that got it."""
    return {
        key: (Reply(*json.loads(entry.content)), entry.made)
        for begin in range(0, len(keys), _KEYS_A_QUERY)
        for key, entry in cache.get(keys[begin : begin + _KEYS_A_QUERY]).items()
    }


def payer(step: Step) -> str:
    """The variants of an engine in a sweep draw on its one budget."""
    return step.name.partition("@")[0]


def makes_calls(step: Step) -> bool:
    engine = step.engine
    return isinstance(engine.models[0] if isinstance(engine, CrossValidated) else engine, CallingEngine)


def engine_for(step: Step, document: Document, corpus: str) -> CallingEngine:
    """Under cross-validation, each fold has its own examples."""
    engine = step.engine
    if isinstance(engine, CrossValidated):
        engine = engine.models[engine.position(document, corpus)]
    return cast(CallingEngine, engine)


class Answered(NamedTuple):
    """By position in the batch. `cached` counts the documents that earlier runs paid for."""

    layers: dict[int, Layer]
    errors: dict[int, EngineError]
    cached: int


@dataclass
class _Round:
    """The requests of one step for one batch, each with the first document that needs it."""

    step: Step
    engine: CallingEngine
    waiting: deque[tuple[Request, Document]]
    replies: dict[bytes, Reply]
    errors: dict[bytes, EngineError] = field(default_factory=dict)
    under_way: int = 0
    failed_in_a_row: int = 0


@dataclass(frozen=True)
class _Reading(Engine):
    """Lets the reading of replies be held to the contract of all engines."""

    engine: CallingEngine
    calls: Sequence[Call]

    def annotate(self, document: Document) -> Iterable[Mention]:
        return self.engine.read(document, self.calls)


class Caller:
    """Works in the run's own process, where it does little but wait. It serves one batch at a time."""

    def __init__(self, cache: LayerCache | None) -> None:
        self.spent: dict[str, Usage] = defaultdict(Usage)
        # For each step, when the oldest answer that it took from the cache was got.
        self._oldest: dict[str, float] = {}
        self._cache = cache
        # Without a cache, equal requests of one run still get one reply.
        self._remembered: dict[bytes, Reply] = {}
        self._turn, self._lock = threading.Lock(), threading.Lock()
        self._stopped = threading.Event()
        self._failure: BaseException = CancelledError()
        self._quiet_until = 0.0

    def stop(self) -> None:
        """Start no further request. The answers to those under way are still cached."""
        self._stopped.set()

    def report(self, name: str) -> dict[str, str]:
        oldest = self._oldest.get(name)
        return {"cached_at": datetime.fromtimestamp(oldest, UTC).isoformat(timespec="seconds")} if oldest else {}

    def answer(self, step: Step, views: Mapping[int, Document], corpus: str) -> Answered:
        if not views:
            return Answered({}, {}, 0)
        with wrap_errors(f"engine '{step.name}'"):
            engines = {at: engine_for(step, view, corpus) for at, view in views.items()}
            requests = {at: engines[at].requests(view) for at, view in views.items()}
        engine = next(iter(engines.values()))
        distinct: dict[bytes, tuple[Request, Document]] = {}
        for at, own in requests.items():
            for request in own:
                distinct.setdefault(request.key, (request, views[at]))
        with self._turn:
            replies, earlier = self._look_up(step, list(distinct))
            work = _Round(step, engine, deque(item for key, item in distinct.items() if key not in replies), replies)
            self._ask_all(work)
        layers, errors = {}, {}
        for at, own in requests.items():
            if failed := [work.errors[request.key] for request in own if request.key in work.errors]:
                errors[at] = failed[0]
                continue
            calls = tuple(engine.call(request, replies[request.key]) for request in own)
            (layer,) = run_engine(replace(step, engine=_Reading(engines[at], calls)), [views[at]])
            layers[at] = layer._replace(cost=Cost(sum(call.reply.seconds for call in calls), calls))
        cached = sum(bool(own) and all(request.key in earlier for request in own) for own in requests.values())
        return Answered(layers, errors, cached)

    def _look_up(self, step: Step, keys: Sequence[bytes]) -> tuple[dict[bytes, Reply], set[bytes]]:
        """The replies that are known, and which of them earlier runs got."""
        if self._cache is None:
            return {key: self._remembered[key] for key in keys if key in self._remembered}, set()
        found = cached_replies(self._cache, keys)
        if earlier := {key: made for key, (_, made) in found.items() if made != self._cache.began}:
            self._oldest[step.name] = min(self._oldest.get(step.name, self._cache.began), *earlier.values())
        return {key: reply for key, (reply, _) in found.items()}, set(earlier)

    def _ask_all(self, work: _Round) -> None:
        count = min(work.engine.concurrency, len(work.waiting))
        threads = [threading.Thread(target=self._serve, args=(work,), daemon=True) for _ in range(count)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        if self._stopped.is_set():
            raise self._failure

    def _serve(self, work: _Round) -> None:
        try:
            while item := self._next(work):
                self._ask(work, *item)
        except BaseException as error:
            with self._lock:
                if not self._stopped.is_set():
                    self._failure = error
                    self.stop()

    def _next(self, work: _Round) -> tuple[Request, Document] | None:
        self._pause(0)
        with self._lock:
            if not work.waiting:
                return None
            self._check_budget(work)
            work.under_way += 1
            return work.waiting.popleft()

    def _ask(self, work: _Round, request: Request, document: Document) -> None:
        step = work.step
        try:
            with wrap_errors(f"engine '{step.name}', on document '{document.id}',"):
                reply = work.engine.ask(request, self._pause)
        except EngineError as error:
            with self._lock:
                work.under_way -= 1
                work.failed_in_a_row += 1
                work.errors[request.key] = error
            if step.on_error == "fail":
                raise
            if work.failed_in_a_row >= MOST_IN_A_ROW:
                raise too_many_failures(step, error) from None
            return
        with self._lock:
            if self._cache is None:
                self._remembered[request.key] = reply
            else:
                self._cache.put(payer(step), {request.key: to_json(reply)})
            work.replies[request.key] = reply
            work.under_way -= 1
            work.failed_in_a_row = 0
            self.spent[payer(step)].count(reply, work.engine.money(reply))

    def _pause(self, seconds: float) -> None:
        """A server that tells one request to wait means them all."""
        with self._lock:
            self._quiet_until = max(self._quiet_until, time.monotonic() + seconds)
        while not self._stopped.wait(max(0, self._quiet_until - time.monotonic())):
            if time.monotonic() >= self._quiet_until:
                return
        raise CancelledError

    def _check_budget(self, work: _Round) -> None:
        name, budget = payer(work.step), work.engine.budget or Budget()
        spent = self.spent[name]
        if budget.calls is not None and spent.calls + work.under_way >= budget.calls:
            limit = f"{budget.calls:,} calls"
        elif budget.money is not None and spent.money is None:
            message = f"engine '{name}' cannot keep to a budget of money, since its server counts no tokens"
            raise EngineError(message, hint="Give it a budget of `calls`.")
        elif budget.money is not None and (spent.money or 0) >= budget.money:
            limit = f"{budget.money:g} in money"
        else:
            return
        kept = "The answers so far are cached: run again to go on." if self._cache else "Nothing was cached."
        raise EngineError(
            f"engine '{name}' has used up its budget of {limit}, so the run stops with no scores",
            hint=f"{kept} `spanbench plan` counts the calls that are left, and `budget` sets the limit for one run.",
        )
