"""Runs an external program within limits of time and output, and leaves none of its processes behind."""

import os
import selectors
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from spanbench.framework.display import how_it_ended, last_lines
from spanbench.framework.errors import EngineError

MEGABYTE = 1_000_000
_CHUNK = 65_536
_TICK_SECONDS = 0.05

# Leads the program's process group, and waits on a pipe that closes when spanbench ends. Unlike a signal
# handler, this also works from a thread, and when spanbench is killed outright.
_GUARD = """
import os, sys
os.read(0, 1)
try:
    import shutil
    shutil.rmtree(sys.argv[1], ignore_errors=True)
finally:
    os.killpg(0, 9)
"""


class Finished(NamedTuple):
    stdout: bytes
    stderr: bytes
    read_all_input: bool


def run_program(
    arguments: Sequence[str],
    *,
    stdin: bytes,
    folder: Path,
    env: Mapping[str, str],
    scratch: Path,
    timeout: float,
    max_bytes: int,
) -> Finished:
    """Raises `EngineError` unless the program ends with status 0.

    `max_bytes` holds for each of stdout, stderr and what is added to `scratch`, a temporary folder.
    """
    with ExitStack() as stack:
        # The reading end stays open here too, to see afterwards whether input was left unread.
        reading, writing = os.pipe()
        unread = stack.enter_context(open(reading, "rb", buffering=0))
        feed = stack.enter_context(open(writing, "wb", buffering=0))
        room = _size(scratch) + max_bytes
        process = stack.enter_context(_started(arguments, unread, folder, env, scratch))
        pipes = stack.enter_context(_Pipes(process, feed, stdin))
        deadline = time.monotonic() + timeout
        measured = 0.0
        while True:
            # Asked before reading, so that nothing written just before the end is missed.
            status = process.poll()
            moved = pipes.move(wait=_TICK_SECONDS if status is None else 0)
            ended = status is not None and not moved
            now = time.monotonic()
            flooded = [name for name, data in pipes.received.items() if len(data) > max_bytes]
            if ended or now - measured > _TICK_SECONDS:
                measured = now
                flooded += ["its output files"] if _size(scratch) > room else []
            if flooded:
                problem = f"wrote more than {max_bytes / MEGABYTE:g} MB to {flooded[0]}, and was stopped"
                hint = "If that much is right, raise `max_output_mb`."
            elif ended and status == 0:
                feed.close()
                everything = not pipes.pending and not unread.read(_CHUNK).strip()
                return Finished(bytes(pipes.received["stdout"]), bytes(pipes.received["stderr"]), everything)
            elif ended:
                problem, hint = how_it_ended(process.returncode), None
            elif now > deadline:
                problem = f"did not finish within {timeout:g} seconds, and was stopped"
                hint = "If it needs longer for a batch of documents, raise its `timeout`."
            else:
                continue
            # A program that fails with nothing on stderr has usually said why on stdout.
            stream = "stdout" if ended and not flooded and not pipes.received["stderr"].strip() else "stderr"
            raise EngineError(f"{Path(arguments[0]).name} {problem}{tail(pipes.received[stream], stream)}", hint=hint)


def tail(data: bytes | bytearray, stream: str = "stderr") -> str:
    """The end of a program's stream, to append to a message."""
    lines = last_lines(data)
    return lines and f"\nThe end of its {stream}:{lines}"


@contextmanager
def _started(
    arguments: Sequence[str], stdin: IO[bytes], folder: Path, env: Mapping[str, str], scratch: Path
) -> Iterator[subprocess.Popen[bytes]]:
    pipe = subprocess.PIPE
    with ExitStack() as stack:
        guard = stack.enter_context(
            subprocess.Popen([sys.executable, "-I", "-S", "-c", _GUARD, scratch], stdin=pipe, process_group=0)
        )
        try:
            try:
                process = subprocess.Popen(
                    arguments, stdin=stdin, stdout=pipe, stderr=pipe, cwd=folder, env=env, process_group=guard.pid
                )
            except OSError as error:
                hint = "A script needs a first line such as #!/bin/sh, or its interpreter before it in `run`."
                raise EngineError(f"{arguments[0]} cannot be started: {error.strerror}", hint=hint) from None
            stack.enter_context(process)
            # For a program that left the group, as one does that starts a session of its own.
            stack.callback(_kill_own_group, process)
            yield process
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(guard.pid, signal.SIGKILL)


def _kill_own_group(process: subprocess.Popen[bytes]) -> None:
    if process.returncode is None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.kill()


class _Pipes(selectors.DefaultSelector):
    """Feeds a program and reads both its streams at once, so that no full pipe can block it."""

    def __init__(self, process: subprocess.Popen[bytes], feed: IO[bytes], stdin: bytes) -> None:
        super().__init__()
        self.received = {"stdout": bytearray(), "stderr": bytearray()}
        self.pending = memoryview(stdin)
        self._process = process
        self._feed = feed
        os.set_blocking(feed.fileno(), False)
        self.register(feed, selectors.EVENT_WRITE)
        for name in self.received:
            self.register(getattr(process, name), selectors.EVENT_READ, name)

    def move(self, wait: float) -> bool:
        """Move what is ready. False if nothing was."""
        if not self.get_map():
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(wait)
            return False
        ready = self.select(wait)
        for key, _ in ready:
            if key.fileobj is self._feed:
                self.pending = self.pending[os.write(key.fd, self.pending[:_CHUNK]) :]
                if not self.pending:
                    self.unregister(self._feed)
                    self._feed.close()
            elif chunk := os.read(key.fd, _CHUNK):
                self.received[key.data] += chunk
            else:
                self.unregister(key.fileobj)
        return bool(ready)


def _size(folder: Path) -> int:
    size = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):  # The program is at work in there.
                size += os.lstat(os.path.join(parent, name)).st_size
    return size
