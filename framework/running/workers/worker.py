"""The inside of a worker process, which runs engines so that their faults cannot take the run down."""

import atexit
import gc
import io
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields, is_dataclass
from multiprocessing.connection import Connection
from typing import Any, BinaryIO, NamedTuple

import cloudpickle
import psutil

from spanbench.framework import errors
from spanbench.framework.components import Component
from spanbench.framework.costs import timed
from spanbench.framework.errors import ConfigError, SpanbenchError, describe_exception, wrap_errors
from spanbench.framework.model import Document
from spanbench.framework.registry import Registry
from spanbench.framework.running.cache.fingerprints import Fingerprints, unloaded_state
from spanbench.framework.running.cache.layer_json import layer_to_json
from spanbench.framework.running.execution import OutOfStep, Watcher, stream_layers
from spanbench.framework.steps import Step


class Task(NamedTuple):
    """A step in the form in which it is sent. It is unpickled only where the plugins are loaded."""

    name: str
    timeout: float
    registry: bytes
    step: bytes
    # Given where the worker is on another machine, whose files and libraries may differ.
    fingerprint: bytes | None = None


class _WithoutModels(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Component) and vars(value) and type(value).__getstate__ is object.__getstate__:
            state = unloaded_state(value)
            try:
                pickled_without_models(state)
            except Exception:
                # It loaded something as it was made, so the worker has to make it too.
                given: list[str] = [field.name for field in fields(value) if field.init] if is_dataclass(value) else []
                return _construct, (type(value), {name: getattr(value, name) for name in given})
            return object.__new__, (type(value),), state
        return super().reducer_override(value)


def _construct(kind: type, parameters: dict[str, Any]) -> object:
    return kind(**parameters)


def pickled_without_models(value: object) -> bytes:
    stream = io.BytesIO()
    _WithoutModels(stream).dump(value)
    return stream.getvalue()


def make_task(step: Step, registry: Registry, fingerprint: bytes | None = None) -> Task:
    try:
        return Task(step.name, step.timeout, pickle.dumps(registry), pickled_without_models(step), fingerprint)
    except Exception as error:
        message = f"engine '{step.name}' cannot be sent to a worker process: {describe_exception(error)}"
        raise ConfigError(message, hint="Keep what it loads in a functools.cached_property.") from error


def serve(
    requests: Connection, progress: Connection, output: Connection, lifeline: Connection, added: list[str]
) -> None:
    """Answer requests until there are no more. Whatever is printed here goes to `output`.

    `progress` gets a line of JSON for each layer, and for each sign of life: the index of the document at hand, or
    -1. A request is then answered with its error, or None. A request with no task is a function to call.
    """
    os.setsid()
    # Ctrl-C was blocked until here. One that came meanwhile is the run's to act on, and is dropped.
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
    signal.signal(signal.SIGINT, handler)
    # What was set up for loky is not for the programs and processes that an engine starts.
    for variable in added:
        del os.environ[variable]
    multiprocessing.set_start_method(None, force=True)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for descriptor in (1, 2):
        os.dup2(output.fileno(), descriptor)
    sys.stdout, sys.stderr = (
        os.fdopen(descriptor, "w", buffering=1, encoding="utf-8", errors="backslashreplace", closefd=False)
        for descriptor in (1, 2)
    )
    for connection in (requests, progress, output, lifeline):
        os.set_inheritable(connection.fileno(), False)
    # As an exception, so that an engine can clean up after itself.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    threading.Thread(target=_die_with_the_run, args=(lifeline,), daemon=True).start()
    # This runs after the engines' own clean-up. The run may be gone by then, or no longer able to trace the children.
    atexit.register(lambda: _kill(descendants(os.getpid())))
    # A batch holds a mention for every token, and the default would scan them for cycles again and again.
    gc.set_threshold(20_000)
    engines = _Engines(os.fdopen(progress.fileno(), "wb", closefd=False))
    with suppress(EOFError, OSError, KeyboardInterrupt):
        while True:
            task, content = requests.recv()
            answer = _call(content, engines.tick) if task is None else engines.answer(task, pickle.loads(content))
            sys.stdout.flush()
            sys.stderr.flush()
            requests.send(answer)


def _call(function: bytes, tick: Watcher) -> bytes:
    """The pickled result of a pickled function, or its error."""
    try:
        with wrap_errors("a worker"):
            return pickle.dumps(pickle.loads(function)(tick))
    except SpanbenchError as error:
        return pickle.dumps(_sendable(error))


def _sendable(error: SpanbenchError) -> SpanbenchError:
    """A plugin's own class of error may not survive pickling."""
    ours = (kind for kind in type(error).__mro__ if kind is OutOfStep or kind.__module__ == errors.__name__)
    kind: type[SpanbenchError] = next(ours)
    return kind(str(error.message), path=error.path, line=error.line, hint=error.hint)


def _die_with_the_run(lifeline: Connection) -> None:
    lifeline.poll(None)  # Nothing is ever sent: it becomes readable when the other end is gone.
    kill_family(os.getpid(), descendants(os.getpid()))


def descendants(pid: int) -> list[Any]:
    try:
        return list(psutil.Process(pid).children(recursive=True))
    except psutil.Error:
        return []


def kill_family(worker: int, children: Sequence[Any]) -> None:
    """Kill a worker's process group, which holds its orphans, and those of its children that left the group."""
    _kill(children)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(worker, signal.SIGKILL)


def _kill(processes: Sequence[Any]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


class _Engines:
    """The steps that this worker has met, each with the models that it has loaded."""

    def __init__(self, progress: BinaryIO) -> None:
        self._progress = progress
        self._has_plugins = False
        # By their pickles, since the variants of an engine in a sweep share a name.
        self._steps: dict[bytes, Step] = {}

    def answer(self, task: Task, documents: Sequence[Document]) -> SpanbenchError | None:
        try:
            step = self._steps.get(task.step) or self._load(task)
            for layer, seconds in timed(stream_layers(step, documents, self.tick)):
                with wrap_errors(f"engine '{step.name}'"):
                    self._progress.write(layer_to_json(layer, seconds) + b"\n")
        except SpanbenchError as error:
            # The engine may be left half set up, and would then answer wrongly in silence.
            self._steps.pop(task.step, None)
            return _sendable(error)
        finally:
            self._progress.flush()
        return None

    def tick(self, index: int | None) -> None:
        """One comes before the engine is given control, so that what it has answered outlives its death."""
        self._progress.write(b"%d\n" % (-1 if index is None else index))
        self._progress.flush()

    def _load(self, task: Task) -> Step:
        hint = "A worker needs the same files, at the same paths, and the same versions of all packages."
        try:
            if not self._has_plugins:
                pickle.loads(task.registry)
                self._has_plugins = True
            step: Step = pickle.loads(task.step)
        except Exception as error:
            message = f"a worker cannot load engine '{task.name}': {describe_exception(error)}"
            raise ConfigError(message, hint=hint) from error
        if task.fingerprint is not None and Fingerprints().of(step).digest != task.fingerprint:
            raise ConfigError(f"a worker has other files, code or libraries for engine '{task.name}'", hint=hint)
        self._steps[task.step] = step
        return step
