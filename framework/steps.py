"""Steps (an engine with its name and inputs), their order, and aggregates made of them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import ClassVar, Literal, TypeVar

from spanbench.framework.components import Engine
from spanbench.framework.errors import ConfigError, suggest
from spanbench.framework.labels import LabelRules
from spanbench.framework.model import RESERVED_LAYERS
from spanbench.framework.trainable import Trainable, Training

OnError = Literal["fail", "skip"]
T = TypeVar("T")
# The hint for an engine that cannot be inside an aggregate or a sweep.
LIST_IT_OUTSIDE = "List it under the config's own `engines`, and name it in the `in` of what reads it."


@dataclass(frozen=True)
class Step:
    """An engine that reads the layers `inputs` and writes the layer `name`."""

    name: str
    engine: Engine
    inputs: tuple[str, ...] = ()
    labels: LabelRules = field(default_factory=LabelRules, kw_only=True)
    # With "skip", a document on which the engine fails is left unanswered, and the run goes on.
    on_error: OnError = field(default="fail", kw_only=True)
    # The seconds that the engine may take over one answer, before it counts as hung.
    timeout: float = field(default=600.0, kw_only=True)
    # In place of the engine's own `spot_check`.
    spot_check: bool | None = field(default=None, kw_only=True)
    # What its notes are filed under, if not its name. The variants of one engine in a sweep share this.
    noted_as: str = field(default="", kw_only=True)
    # Set until the run has trained the engine. Then the folders of its models are.
    training: Training | None = field(default=None, kw_only=True)
    model_folders: tuple[Path, ...] = field(default=(), kw_only=True)
    # The pipeline's layers that the engine gets under the names `inputs`, if they are other ones.
    sources: tuple[str, ...] = field(default=(), kw_only=True)

    @property
    def read_layers(self) -> tuple[str, ...]:
        return self.sources or self.inputs

    def check(self) -> None:
        if self.training and isinstance(self.engine, Trainable):
            self.engine.check_training(self.inputs)
        else:
            self.engine.check(self.inputs)


class GoldEngine(Engine):
    """The one kind of engine whose documents have their gold. Its layer, and all that is made from it, are marked."""

    def revealed(self, inputs: Sequence[str]) -> tuple[str, ...]:
        """The parts of the gold that it writes."""
        raise NotImplementedError


class TimedEngine(Engine):
    """An engine that keeps to a parameter `timeout` by itself, and can then say more than that it hung."""

    # True if the run itself does its waiting and paying, which it cannot do inside an aggregate.
    runs_alone: ClassVar[bool] = False

    def longest_answer(self) -> float:
        """The seconds that it may wait for one answer. The runner's own limit begins after these."""
        raise NotImplementedError


def uncached_parameter(default: T) -> T:
    """A parameter that only says when to give up. To raise it after a failure leaves the cached layers valid."""
    return field(default=default, metadata={"uncached": True})


def in_dependency_order(steps: Sequence[Step], given: Sequence[str] = ()) -> list[Step]:
    """Order steps so that each follows its inputs. `given` layers exist beforehand.

    An error's `key` is the name of the step at fault.
    """
    by_name: dict[str, Step] = {}
    for step in steps:
        if step.name in (*RESERVED_LAYERS, *given, *by_name):
            raise ConfigError(f"the layer name '{step.name}' is taken", key=step.name, hint="Choose another.")
        by_name[step.name] = step
    for step in steps:
        _check_inputs(step, [*given, *by_name])
    graph = {step.name: [name for name in step.inputs if name in by_name] for step in steps}
    try:
        return [by_name[name] for name in TopologicalSorter(graph).static_order()]
    except CycleError as error:
        cycle = error.args[1]
        raise ConfigError(
            f"engines read each other in a cycle: {' -> '.join(cycle)}",
            key=cycle[0],
            hint="Remove one of these from an `in`.",
        ) from None


def upstream_of(layers: Iterable[str], inputs: Mapping[str, Sequence[str]]) -> set[str]:
    """These layers, and all that they are made from."""
    found: set[str] = set()
    waiting = list(layers)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += inputs.get(name, ())
    return found


def _check_inputs(step: Step, known: Sequence[str]) -> None:
    for name in step.inputs:
        if name in RESERVED_LAYERS:
            problem, hint = f"reads '{name}'", "Engines never see the gold. For perfect input, read an `oracle`."
        elif name not in known:
            problem = f"reads the unknown layer '{name}'"
            hint = suggest(name, [other for other in known if other != step.name])
        elif step.inputs.count(name) > 1:
            problem, hint = f"reads '{name}' twice", "Name each input once."
        else:
            continue
        raise ConfigError(f"engine '{step.name}' {problem}", key=step.name, hint=hint)


def has_fast_path(kind: type) -> bool:
    return bool(vars(kind).get("_has_fast_path"))


class BaseAggregate(Engine):
    """All that the runner knows of an aggregate. `Aggregate` can also run by itself."""

    # The class that sets this has an `annotate_batch` that gives what its steps do, sooner. Its subclasses may not.
    _has_fast_path: ClassVar[bool] = False

    def steps(self, inputs: Sequence[str]) -> Sequence[Step]:
        """The inner steps, which may read one another and the aggregate's own `inputs`.

        This is called for every batch, so keep inner engines that load a model in a `cached_property`.
        """
        raise NotImplementedError(f"{type(self).__name__} does not define steps()")

    def check(self, inputs: Sequence[str]) -> None:
        for step in in_dependency_order(self.steps(inputs), inputs):
            if isinstance(step.engine, TimedEngine) and step.engine.runs_alone:
                message = f"'{step.name}' pays for its answers, so it cannot be inside an aggregate"
                raise ConfigError(message, hint=LIST_IT_OUTSIDE)
            step.engine.check(step.inputs)


@dataclass(frozen=True)
class ListedAggregate(BaseAggregate):
    """The engines listed under `engines`, as one. Its layer is that of the last one listed."""

    members: tuple[Step, ...]

    def steps(self, inputs: Sequence[str]) -> Sequence[Step]:
        return self.members
