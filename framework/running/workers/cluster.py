"""Works on a Dask cluster. There, too, the work is done in supervised processes, so Dask's workers outlive it."""

import importlib
import multiprocessing
import pickle
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from spanbench.framework.errors import ConfigError, EngineError, SpanbenchError, describe_exception
from spanbench.framework.model import Document
from spanbench.framework.running.execution import describe_work
from spanbench.framework.running.failures import Failure, Receiver
from spanbench.framework.running.workers.supervision import Worker
from spanbench.framework.running.workers.worker import Task

_SECONDS_TO_CONNECT = 10
_SECONDS_WITHOUT_WORKERS = 60
# After this, the processes of a run that was killed are stopped.
_SECONDS_IDLE = 600

T = TypeVar("T")
_Reply = tuple[list[bytes], Failure | SpanbenchError | None, str]
"""The layers that an attempt made, how it failed, and what it printed."""


class Cluster:
    """The workers of a Dask scheduler."""

    def __init__(self, address: str) -> None:
        try:
            distributed = importlib.import_module("distributed")
        except ImportError:
            raise ConfigError("--scheduler needs Dask", hint="Install it: pip install 'spanbench[dask]'") from None
        self.printed: dict[str, str] = {}
        self._run = uuid.uuid4().hex
        self._stopping = threading.Event()
        try:
            self._client: Any = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except Exception as error:
            hint = "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
            raise ConfigError(f"no Dask scheduler answers at {address}: {error}", hint=hint) from None
        try:
            self._client.wait_for_workers(1, timeout=_SECONDS_WITHOUT_WORKERS)
        except TimeoutError:
            self._client.close()
            hint = f"Start some, with `dask worker {address}`."
            raise ConfigError(f"the scheduler at {address} has no workers", hint=hint) from None
        self.size: int = sum(self._client.nthreads().values())

    def attempt(self, task: Task, documents: Sequence[Document], receive: Receiver) -> Failure | None:
        work = describe_work(f"engine '{task.name}'", documents)
        layers, outcome, printed = self._submit(work, _attempt, pickle.dumps(task), pickle.dumps(documents))
        receive(layers)
        if isinstance(outcome, SpanbenchError):
            raise outcome
        if printed and outcome is None:
            self.printed[task.name] = printed
        return outcome

    def call(self, function: bytes, timeout: float) -> bytes | None:
        reply, printed = self._submit("a shard", _call, function, timeout)
        if printed:
            self.printed[""] = printed
        return reply

    def _submit(self, work: str, function: Callable[..., T], *arguments: object) -> T:
        try:
            reply: T = self._wait_for(self._client.submit(function, self._run, *arguments, pure=False))
        except Exception as error:
            if self._stopping.is_set():
                raise CancelledError from None
            # The engine's own faults come back as outcomes, so this is the cluster's, and is never skipped.
            hint = "See the logs of the scheduler and its workers. A new run resumes from the cache."
            raise EngineError(f"{work} was lost by the cluster: {describe_exception(error)}", hint=hint) from error
        return reply

    def _wait_for(self, future: Any) -> Any:
        """Dask sends a lost worker's tasks to another, but would wait for ever if none were left."""
        done = threading.Event()
        future.add_done_callback(lambda _: done.set())
        deadline = time.monotonic() + _SECONDS_WITHOUT_WORKERS
        while not self._stopping.is_set():
            if done.wait(0.5):
                with suppress(TimeoutError):  # The result went with its worker, and is being made again.
                    return future.result(timeout=5)
            if self._client.nthreads():
                deadline = time.monotonic() + _SECONDS_WITHOUT_WORKERS
            elif time.monotonic() > deadline:
                raise TimeoutError(f"it has had no workers for {_SECONDS_WITHOUT_WORKERS} seconds")
        raise CancelledError

    def dismiss(self) -> None:
        """The processes end on their own machines, at `close`."""

    def interrupt(self) -> None:
        self._stopping.set()

    def close(self) -> None:
        with suppress(Exception):  # A cluster that is gone has nothing left to stop.
            self._client.run(_end_run, self._run, on_error="ignore", callback_timeout=_SECONDS_TO_CONNECT)
        self._client.close()


class _Run:
    """One run's processes on one Dask worker: one for each of its threads."""

    def __init__(self) -> None:
        self.stopping = threading.Event()
        self.idle: list[Worker] = []
        self.busy = 0
        self.expiry: threading.Timer | None = None


_runs: dict[str, _Run] = {}
_lock = threading.Lock()


def _attempt(name: str, task: bytes, documents: bytes) -> _Reply:
    layers: list[bytes] = []
    with _lent(name) as worker:
        try:
            failure = worker.attempt(pickle.loads(task), pickle.loads(documents), documents, layers.extend)
        except SpanbenchError as error:
            return layers, error, ""
        return layers, failure, worker.printed


def _call(name: str, function: bytes, timeout: float) -> tuple[bytes | None, str]:
    with _lent(name) as worker:
        return worker.call(function, timeout), worker.printed


@contextmanager
def _lent(name: str) -> Iterator[Worker]:
    # Dask's workers are daemons, which may have no children lest these be orphaned. Ours die with their parent.
    multiprocessing.current_process().daemon = False
    with _lock:
        run = _runs.setdefault(name, _Run())
        run.busy += 1
        if run.expiry:
            run.expiry.cancel()
        worker = run.idle.pop() if run.idle else Worker(run.stopping)
    try:
        yield worker
    finally:
        with _lock:
            run.busy -= 1
            run.idle.append(worker)
            if run.stopping.is_set():
                worker.stop(idle=True)
            elif not run.busy:
                run.expiry = threading.Timer(_SECONDS_IDLE, _end_run, [name])
                run.expiry.daemon = True
                run.expiry.start()


def _end_run(name: str) -> None:
    with _lock:
        run = _runs.pop(name, _Run())
        run.stopping.set()
        if run.expiry:
            run.expiry.cancel()
        for worker in run.idle:
            worker.stop(idle=True)
