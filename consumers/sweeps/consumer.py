"""The consumer by which a sweep takes part in a run."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from spanbench.framework.components import Consumer, Context
from spanbench.framework.errors import ConfigError
from spanbench.framework.model import Document
from spanbench.framework.registry import Registry

if TYPE_CHECKING:
    from spanbench.consumers.sweeps.run import SweepRun


@dataclass
class Sweeper(Consumer):
    """Runs an entry of the config section `sweeps`. It is not for use under `consumers`."""

    sweep: Any = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        self._run: SweepRun | None = None

    def check(self, layers: Sequence[str], registry: Registry) -> None:
        hint = "Write it in the section `sweeps`, such as `sweeps: {all: {taggers: [a, b, c]}}`."
        raise ConfigError("a sweep is not listed under `consumers`", hint=hint)

    def consume(self, document: Document, context: Context) -> None:
        if self._run is None:
            from spanbench.consumers.sweeps.run import SweepRun

            self._run = SweepRun(self.sweep, document, context)
        self._run.add(document)

    def end(self, context: Context) -> None:
        if self._run is not None:
            self._run.finish()
