"""Starts worker processes, watches them at work, and stops them with all that they started."""

import fcntl
import multiprocessing.resource_tracker
import os
import pickle
import queue
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any, NamedTuple

import loky.backend.resource_tracker
from loky.backend.process import LokyProcess

from spanbench.framework.display import TAIL_BYTES, how_it_ended, last_lines
from spanbench.framework.errors import EngineError, SpanbenchError
from spanbench.framework.model import Document
from spanbench.framework.running.execution import describe_work
from spanbench.framework.running.failures import Failure, Receiver
from spanbench.framework.running.workers.worker import Task, descendants, kill_family, serve

_SECONDS_BETWEEN_LOOKS = 0.1
_SECONDS_BETWEEN_DELIVERIES = 0.5
_PIPE_BYTES = 2**20
# A pipe that held this much may have been full, and so have held up the worker.
_SMALLEST_PIPE_BYTES = 2**14
# Starting Python and importing the plugins is not the engine's time.
_SECONDS_TO_START = 120.0
_SECONDS_TO_CLEAN_UP = 1.0
_MOST_PRINTED = 16 * 2**20
# loky's way of starting a process is not safe in several threads at once.
_starting = threading.Lock()


class _Verdict(NamedTuple):
    """Why a worker was stopped."""

    problem: str
    hint: str | None = None


_DIED = _Verdict("it died")
_Outcome = SpanbenchError | bytes | _Verdict | None


class Worker:
    """One process, started when it is first needed and again after it was stopped. It serves one thread at a time."""

    def __init__(self, stopping: threading.Event) -> None:
        self._stopping = stopping
        self._process: Any = None
        # The end of what was printed during the last attempt.
        self._tail = b""

    @property
    def printed(self) -> str:
        return last_lines(self._tail)

    def attempt(self, task: Task, documents: Sequence[Document], pickled: bytes, receive: Receiver) -> Failure | None:
        outcome = self._request((task, pickled), task.timeout, receive)
        died = outcome is _DIED
        if isinstance(outcome, _Verdict):
            status = self.stop(idle=died)
            subject = documents if self._index is None else [documents[self._index]]
            problem = f"its process {how_it_ended(status)}" if died else outcome.problem
            work = describe_work(f"engine '{task.name}'", subject)
            outcome = EngineError(f"{work} failed: {problem}", hint=outcome.hint)
        if isinstance(outcome, EngineError):
            if self.printed:
                outcome.message += f"\nThe end of its stderr and stdout:{self.printed}"
            return Failure(outcome, self._index, died)
        if isinstance(outcome, SpanbenchError):
            raise outcome
        return None

    def call(self, function: bytes, timeout: float) -> bytes | None:
        outcome = self._request((None, function), timeout, lambda layers: None)
        if not isinstance(outcome, _Verdict):
            assert isinstance(outcome, bytes)
            return outcome
        self.stop(idle=outcome is _DIED)
        return None if outcome is _DIED else pickle.dumps(EngineError(f"a worker failed: {outcome.problem}"))

    def _request(self, request: tuple[Task | None, bytes], timeout: float, receive: Receiver) -> _Outcome:
        if self._stopping.is_set():
            raise CancelledError
        if self._process is None:
            self._start()
        self._tail = self._partial_line = b""
        self._index: int | None = None
        with suppress(OSError):  # If it is dead, watching will show that.
            self._requests.send(request)
        return self._watch(timeout, receive)

    def _start(self) -> None:
        self._requests, their_requests = Pipe()
        (self._progress, their_progress), (self._output, their_output) = Pipe(duplex=False), Pipe(duplex=False)
        their_lifeline, self._lifeline = Pipe(duplex=False)
        theirs = (their_requests, their_progress, their_output, their_lifeline)
        # With one seed, an engine that walks through a set gives the same answers in every worker.
        environment = {"PYTHONHASHSEED": os.environ.get("PYTHONHASHSEED", "0")}
        try:
            with _starting, _safe_path() as added, _ctrl_c_blocked():
                process = LokyProcess(target=serve, args=(*theirs, added), env=environment)
                process.start()
        except OSError as error:
            raise EngineError(f"a worker process cannot be started: {error}", hint="Try fewer --jobs.") from error
        finally:
            for connection in theirs:
                connection.close()
        self._process = process
        for connection in (self._progress, self._output):
            os.set_blocking(connection.fileno(), False)
        if sys.platform == "linux":
            with suppress(OSError):
                fcntl.fcntl(self._progress, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def _watch(self, timeout: float, receive: Receiver) -> _Outcome:
        """Pass on the layers as they come. Returns the worker's reply, or why it has to be stopped."""
        deadline, printed, news = time.monotonic() + max(timeout, _SECONDS_TO_START), 0, 0
        while True:
            # Layers pile up between looks: waking for each would cost more than a fast engine's work.
            watched = [self._requests, self._output, *([self._progress] if news >= _SMALLEST_PIPE_BYTES else [])]
            ready = wait(watched, _SECONDS_BETWEEN_LOOKS)
            alive = self._process.is_alive()
            if news := self._read_progress(receive):
                deadline, printed = time.monotonic() + timeout, 0
            printed += self._read_output()
            if self._stopping.is_set():
                self.stop()
                raise CancelledError
            if self._requests in ready:
                try:
                    reply: _Outcome = self._requests.recv()
                except (EOFError, OSError):
                    return _DIED
                return reply
            if not alive:
                return _DIED
            if printed > _MOST_PRINTED:
                return _Verdict(f"it printed more than {_MOST_PRINTED // 2**20} MB without finishing a document")
            if time.monotonic() > deadline:
                hint = "If it is only slow, raise the `timeout` beside its `use`."
                return _Verdict(f"it gave no answer for {timeout:g} seconds", hint)

    def _read_progress(self, receive: Receiver) -> int:
        news = _read(self._progress)
        *lines, self._partial_line = (self._partial_line + news).split(b"\n")
        if ticks := [line for line in lines if not line.startswith(b"[")]:
            self._index = int(ticks[-1]) if ticks[-1].isdigit() else None
        receive([line for line in lines if line.startswith(b"[")])
        return len(news)

    def _read_output(self) -> int:
        output = _read(self._output)
        self._tail = (self._tail + output)[-TAIL_BYTES:]
        return len(output)

    def dismiss(self) -> None:
        """Let an idle process begin to end. Unloading a model takes a while, which `stop` then need not wait for."""
        if self._process is not None:
            self._requests.close()

    def stop(self, *, idle: bool = False) -> int | None:
        """End the process and its children, after a moment in which to clean up. Returns its exit status."""
        process, self._process = self._process, None
        if process is None:
            return None
        children = descendants(process.pid)
        self._requests.close()
        if not idle:
            process.terminate()
        process.join(_SECONDS_TO_CLEAN_UP)
        if process.is_alive():
            children += descendants(process.pid)
            os.kill(process.pid, signal.SIGKILL)
        kill_family(process.pid, children)
        process.join()
        for connection in (self._progress, self._output, self._lifeline):
            connection.close()
        status: int = process.exitcode
        return status


@contextmanager
def _safe_path() -> Iterator[list[str]]:
    """Keep a file such as tokenize.py, in the working folder, from being imported as loky's processes start.

    Gives the variables that were added to the environment for this.
    """
    added = [name for name in ["PYTHONSAFEPATH"] if name not in os.environ]
    os.environ.update(dict.fromkeys(added, "1"))
    try:
        yield added
    finally:
        for name in added:
            del os.environ[name]


@contextmanager
def _ctrl_c_blocked() -> Iterator[None]:
    """A process inherits this, and so prints no traceback while it is still in the terminal's group."""
    # loky would start these two, which lifts the block.
    multiprocessing.resource_tracker.ensure_running()
    loky.backend.resource_tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _read(pipe: Connection) -> bytes:
    try:
        return os.read(pipe.fileno(), _PIPE_BYTES)
    except BlockingIOError:
        return b""


class _Buffer:
    """Holds layers back for a moment, so that a fast engine's worker has its next batch while they are stored."""

    def __init__(self, receive: Receiver) -> None:
        self._receive = receive
        self._layers: list[bytes] = []
        self._emptied = time.monotonic()

    def add(self, layers: list[bytes]) -> None:
        self._layers += layers
        if time.monotonic() - self._emptied > _SECONDS_BETWEEN_DELIVERIES:
            self.flush()

    def flush(self) -> None:
        if self._layers:
            layers, self._layers = self._layers, []
            self._receive(layers)
            self._emptied = time.monotonic()


class LocalWorkers:
    """Up to `size` workers on this machine."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.printed: dict[str, str] = {}
        self._stopping = threading.Event()
        self._workers = [Worker(self._stopping) for _ in range(size)]
        # Last in, first out: a worker that is not needed never starts.
        self._idle: queue.LifoQueue[Worker] = queue.LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def attempt(self, task: Task, documents: Sequence[Document], receive: Receiver) -> Failure | None:
        pickled, buffer = pickle.dumps(documents), _Buffer(receive)
        try:
            with self._lent() as worker:
                failure = worker.attempt(task, documents, pickled, buffer.add)
                if worker.printed and failure is None:
                    self.printed[task.name] = worker.printed
                return failure
        finally:
            buffer.flush()

    def call(self, function: bytes, timeout: float) -> bytes | None:
        with self._lent() as worker:
            reply = worker.call(function, timeout)
            if worker.printed:
                self.printed[""] = worker.printed
            return reply

    @contextmanager
    def _lent(self) -> Iterator[Worker]:
        worker = self._idle.get()
        try:
            yield worker
        except BaseException:
            worker.stop()  # It may still be at work, and its answers must not reach the next attempt.
            raise
        finally:
            self._idle.put(worker)

    def dismiss(self) -> None:
        for worker in self._workers:
            worker.dismiss()

    def interrupt(self) -> None:
        self._stopping.set()

    def close(self) -> None:
        closers = [threading.Thread(target=worker.stop, kwargs={"idle": True}) for worker in self._workers]
        for closer in closers:
            closer.start()
        for closer in closers:
            closer.join()
