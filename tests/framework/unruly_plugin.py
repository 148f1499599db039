"""Engines that log their work beside this file, and misbehave on a document that holds a certain word."""

import os
import signal
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from spanbench import ConfigError, Consumer, Engine, Mention, hookimpl

HERE = Path(__file__).parent


def log(event, detail):
    with (HERE / "log.txt").open("a") as stream:
        stream.write(f"{event} {detail}\n")


def start_child(**options):
    log("child", subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"], **options).pid)


@dataclass(frozen=True)
class Unruly(Engine):
    label: str = "GENE"
    model: Path | None = None
    cached: bool = True

    def cache_key(self):
        return "" if self.cached else None

    @cached_property
    def _loaded(self):
        log("load", os.getpid())
        return threading.Lock()

    def annotate(self, document):
        assert self._loaded
        word = document.text.split()[1]
        if word in ("raise", "hang", "segfault", "exit", "mentions", "print"):
            print("last words", file=sys.stderr)
            start_child()
        if word == "raise":
            raise RuntimeError("no luck")
        if word == "misconfigured":
            raise ConfigError("the model is of another kind")
        if word == "hang":
            start_child(start_new_session=True)
            time.sleep(120)
        if word == "segfault":
            os.kill(os.getpid(), signal.SIGSEGV)
        if word == "exit":
            os._exit(7)
        while word == "mentions":
            yield Mention(0, 1)
        while word == "print":
            print("last words " * 1000)
        if word == "outside":
            yield Mention(0, 99)
        if word == "chatter":
            print("hello from Python")
            os.write(1, b"hello from C\n")
        if word == "wait":
            start_child(start_new_session=True)
            log("waiting", os.getppid())
            while not (HERE / "go").exists():
                time.sleep(0.02)
        if word == "server":
            start_child(start_new_session=True)
        if word == "edit":
            self.model.write_text("other")
        log("tag", document.id)
        document.note("documents seen", document.id)
        yield Mention(0, 4, self.label)


@dataclass(frozen=True)
class Batched(Unruly):
    """It works on the whole batch before it answers, so nothing shows which document is at fault."""

    def annotate_batch(self, documents):
        return [list(self.annotate(document)) for document in documents]


@dataclass(frozen=True)
class Eager(Unruly):
    """It loads, as it is made, something that cannot be pickled."""

    def __post_init__(self):
        object.__setattr__(self, "_lock", threading.Lock())

    def annotate(self, document):
        with self._lock:
            yield from super().annotate(document)


class Copy(Engine):
    def annotate(self, document):
        return document.inputs[0]


class Slow(Consumer):
    def consume(self, document, context):
        pass

    def end(self, context):
        log("ending", os.getpid())
        time.sleep(120)


@hookimpl
def spanbench_consumers():
    return {"slow": Slow}


@hookimpl
def spanbench_engines():
    return {"unruly": Unruly, "batched": Batched, "eager": Eager, "copy": Copy}
