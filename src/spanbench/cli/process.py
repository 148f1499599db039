"""How a command ends when it is stopped, or when its output has nowhere to go."""

import errno
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_DESCRIPTORS = {"stdout": 1, "stderr": 2}


@contextmanager
def stopped_by_signals() -> Iterator[None]:
    """Treat a request to end as Ctrl-C, so that the command cleans up; then exit as a shell would."""
    received = [int(signal.SIGINT)]

    def interrupt(number: int, frame: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    wanted = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]
    may_handle = threading.current_thread() is threading.main_thread()
    # One that is ignored, as under nohup, stays so.
    handled = [number for number in wanted if may_handle and signal.getsignal(number) == signal.SIG_DFL]
    for number in handled:
        signal.signal(number, interrupt)
    try:
        yield
    except KeyboardInterrupt:
        sys.exit(128 + received[-1])
    finally:
        for number in handled:
            signal.signal(number, signal.SIG_DFL)


class Outlet(io.FileIO):
    """A standard stream that keeps its first failure, and from then on discards what it is given.

    click and rich would exit with 1 on a broken pipe, and that status says that a gate failed.
    """

    failure: OSError | None = None

    def write(self, data: Any, /) -> int:
        if self.failure is None:
            try:
                return super().write(data)
            except OSError as error:
                self.failure = error
        return len(data)

    @property
    def loss(self) -> OSError | None:
        """The failure, unless it only says that a reader such as `head` has seen enough."""
        return None if self.failure is None or self.failure.errno == errno.EPIPE else self.failure


def guard_stream(name: str) -> Outlet | None:
    """Put an `Outlet` under sys.stdout or sys.stderr, unless it is a terminal or the caller's own stream."""
    stream, descriptor = getattr(sys, name), _DESCRIPTORS[name]
    if stream is None:
        # It was closed. Writing to this fails too, and no file that is opened later takes its number.
        os.dup2(os.open(os.devnull, os.O_RDONLY), descriptor)
    elif stream is not getattr(sys, f"__{name}__") or stream.isatty():
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
        return None
    outlet = Outlet(descriptor, "w", closefd=False)
    encoding = getattr(stream, "encoding", None)
    # A label must not end the program because the encoding lacks one of its characters.
    setattr(sys, name, io.TextIOWrapper(io.BufferedWriter(outlet), encoding, "backslashreplace", line_buffering=True))
    return outlet
