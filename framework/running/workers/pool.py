"""What a run asks of its workers, whether they are on this machine or on a cluster."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from spanbench.framework.errors import ConfigError
from spanbench.framework.model import Document
from spanbench.framework.running.failures import Failure, Receiver

if TYPE_CHECKING:
    from spanbench.framework.running.workers.worker import Task


class Workers(Protocol):
    # How many attempts or calls can run at once.
    size: int
    # The end of what each engine printed; under "", what calls did.
    printed: dict[str, str]

    def attempt(self, task: "Task", documents: Sequence[Document], receive: Receiver) -> Failure | None:
        """Run an engine on some documents."""

    def call(self, function: bytes, timeout: float) -> bytes | None:
        """Call a pickled function with another, which it must call within each `timeout` to show that it is not hung.

        The reply is its pickled result or error, or None if the process died.
        """

    def dismiss(self) -> None:
        """There will be no more work, and none is under way."""

    def interrupt(self) -> None:
        """Make the work under way end soon."""

    def close(self) -> None: ...


def checked_jobs(jobs: int, scheduler: str | None) -> int:
    """The number of local workers. With 0, all runs in this process."""
    if jobs < 0:
        raise ConfigError(f"jobs is {jobs}", hint="Use 1 or more, or 0 to run the engines in this process.")
    if scheduler is not None and jobs != 1:
        raise ConfigError("--jobs and --scheduler exclude each other", hint="The cluster's size sets the jobs.")
    if sys.platform == "win32":
        if jobs > 1:
            raise ConfigError("worker processes need Linux or macOS", hint="Leave out --jobs, or use WSL.")
        return 0
    return jobs


def make_workers(jobs: int, scheduler: str | None) -> Workers:
    """No process starts before it has work. A thread that made these imports could hang on Ctrl-C."""
    from spanbench.framework.running.workers.cluster import Cluster
    from spanbench.framework.running.workers.supervision import LocalWorkers

    return LocalWorkers(jobs) if scheduler is None else Cluster(scheduler)
