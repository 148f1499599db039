"""The named entries of a config, checked and built."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from spanbench.framework.components import Engine
from spanbench.framework.config import training
from spanbench.framework.config.datasets import how_to_get
from spanbench.framework.config.parameters import build, convert, located, parameters_of, resolved_parameters
from spanbench.framework.config.pipeline import ConsumerStep
from spanbench.framework.config.yaml_nodes import Node
from spanbench.framework.errors import ConfigError, suggest
from spanbench.framework.input.predictions import StoredEngine
from spanbench.framework.labels import LabelRules
from spanbench.framework.model import GOLD
from spanbench.framework.registry import Kind, Registry
from spanbench.framework.steps import (
    LIST_IT_OUTSIDE,
    GoldEngine,
    ListedAggregate,
    OnError,
    Step,
    TimedEngine,
    in_dependency_order,
)

# Names become folder names, and are joined by "+" and "/" in results.
_NAME = re.compile(r"\w[\w.-]{0,99}")
_KEYS: dict[Kind, tuple[str, ...]] = {
    "reader": ("use", "with", "map", "only", "alternatives", "skip_unknown_documents", "score"),
    "engine": ("use", "with", "in", "map", "only", "engines", "on_error", "timeout", "spot_check", *training.KEYS),
    "consumer": ("use", "with", "in"),
}

Resolved = dict[str, Any]


def check_name(name: str, node: Node, what: str) -> None:
    if not _NAME.fullmatch(name):
        raise node.error(f"{what} has an unusable name", "Use letters, digits, '_', '-' and '.'.")


class Entry:
    """One named corpus, engine or consumer of a config."""

    def __init__(self, kind: Kind, name: str, node: Node, registry: Registry, *, what: str = "") -> None:
        self.name, self.node, self.registry = name, node, registry
        self.what = what or f"{'corpus' if kind == 'reader' else kind} '{name}'"
        check_name(name, node, self.what)
        self.keys = node.mapping(self.what)
        if "use" not in self.keys:
            node.mapping(self.what, _KEYS[kind])
            raise node.error(f"{self.what} has no 'use'", f"Add one. {suggest(name, registry.names(kind))}")
        self.use = self.keys["use"].string(f"'use' of {self.what}")
        try:
            self.component_class = registry.get(kind, self.use)
        except ConfigError as error:
            if self.use not in registry.names(kind) and (advice := how_to_get(kind).get(self.use)):
                error.hint = " ".join([advice, *(f"Note: {problem}." for problem in registry.problems)])
            raise error.at(self.keys["use"].path, self.keys["use"].line) from None
        self.parameters = self.keys.get("with", replace(node, value=None))
        self._check_keys(_KEYS[kind])
        if "timeout" in self.keys and issubclass(self.component_class, TimedEngine):
            self._take_as_parameter("timeout")

    def _check_keys(self, allowed: Sequence[str]) -> None:
        """The commonest slip is a right key at the wrong depth."""
        parameters = {} if self.component_class is ListedAggregate else parameters_of(self.component_class)
        for keys, here, there, hint in (
            (self.keys, allowed, parameters, "It is a parameter: put it under `with`."),
            (self.parameters.mapping(self.what), parameters, allowed, "Put it beside `use`, not under `with`."),
        ):
            for key, node in keys.items():
                if key in there and key not in here:
                    raise node.error(f"{self.what} has the unknown key '{key}'", hint)
        self.node.mapping(self.what, allowed)

    def _take_as_parameter(self, key: str) -> None:
        given = self.parameters.mapping(self.what)
        if key in given:
            raise self.keys[key].error(f"{self.what} has '{key}' both beside `use` and under `with`", "Remove one.")
        self.parameters = replace(self.parameters, value=given | {key: self.keys[key]})

    def get(self, key: str, wanted: Any, default: Any) -> Any:
        return convert(self.keys[key], wanted, f"'{key}' of {self.what}") if key in self.keys else default

    def build(self, parameters: Node | None = None) -> Any:
        return build(self.component_class, parameters or self.parameters, self.what, self.registry)

    def check(self, check: Callable[[], None]) -> None:
        try:
            check()
        except Exception as error:
            raise located(error, self.parameters, self.what) from error

    def labels(self) -> LabelRules:
        return LabelRules(map=self.get("map", dict[str, str], {}), only=self.get("only", tuple[str, ...], ()))

    def resolved(self, component: object, labels: LabelRules, **more: Any) -> Resolved:
        entry = {"use": self.use, **more, "with": resolved_parameters(component)}
        entry |= {"map": dict(labels.map), "only": list(labels.only)}
        return {key: value for key, value in entry.items() if value}


def build_steps(nodes: dict[str, Node], given: Sequence[str], registry: Registry, resolved: Resolved) -> list[Step]:
    """The steps of a config or of an aggregate, as listed. `given` are the aggregate's own inputs."""
    entries = {name: Entry("engine", name, node, registry) for name, node in nodes.items()}
    steps = [build_step(entry, resolved) for entry in entries.values()]
    try:
        in_dependency_order(steps, given)
    except ConfigError as error:
        entry = entries[error.key or ""]
        node = entry.keys.get("in", entry.node)
        raise error.at(node.path, node.line) from None
    for step in steps:
        entries[step.name].check(step.check)
    return steps


def build_inner_steps(
    nodes: dict[str, Node],
    given: Sequence[str],
    registry: Registry,
    resolved: Resolved,
    *,
    inside: str,
    hint: str,
    watched: bool = False,
) -> list[Step]:
    """The steps of an aggregate or a sweep. Only those that are `watched` one by one have a time limit.

    `hint` says what to do instead of a key that they cannot have.
    """
    steps = build_steps(nodes, given, registry, resolved)
    for step in steps:
        node = nodes[step.name]
        if isinstance(step.engine, StoredEngine):
            raise node.error(f"the stored layer '{step.name}' cannot be inside {inside}", LIST_IT_OUTSIDE)
        if step.training or isinstance(step.engine, GoldEngine):
            problem = f"engine '{step.name}' needs the gold, so it cannot be inside {inside}"
            raise node.error(problem, LIST_IT_OUTSIDE)
        for key in ("on_error",) if watched or isinstance(step.engine, TimedEngine) else ("on_error", "timeout"):
            del resolved[step.name][key]
            if key in node.value:
                raise node.value[key].error(f"engine '{step.name}' is inside {inside}, so it has no '{key}'", hint)
    return steps


def build_step(entry: Entry, resolved: Resolved) -> Step:
    inputs, labels = entry.get("in", tuple[str, ...], tuple(entry.component_class.reads)), entry.labels()
    if entry.component_class is ListedAggregate:
        members: Resolved = {}
        engine = _aggregate(entry, inputs, members)
        written = entry.resolved(None, labels, **{"in": list(inputs)}, engines=members)
    elif "engines" in entry.keys:
        raise entry.keys["engines"].error(f"{entry.what} cannot hold engines", "Write `use: aggregate`.")
    else:
        engine = entry.build()
        written = entry.resolved(engine, labels, **{"in": list(inputs)})
        if entry.component_class.reads:
            written["in"] = list(inputs)
    on_error, timeout = entry.get("on_error", OnError, Step.on_error), _timeout(entry, engine)
    if not isinstance(engine, StoredEngine):
        written |= {"on_error": on_error} | ({} if isinstance(engine, TimedEngine) else {"timeout": timeout})
    if (spot_check := entry.get("spot_check", bool, None)) is not None:
        written["spot_check"] = spot_check
    if learns := training.training_of(entry.keys, entry.component_class, entry.what):
        written |= {
            key: value for key, value in {"train": list(learns.corpora), "folds": learns.folds}.items() if value
        }
    resolved[entry.name] = written
    step = Step(entry.name, engine, inputs, labels=labels, on_error=on_error, timeout=timeout, spot_check=spot_check)
    return replace(step, training=learns)


def _aggregate(entry: Entry, inputs: Sequence[str], resolved: Resolved) -> Engine:
    entry.parameters.mapping(entry.what, ())
    nodes = entry.keys.get("engines", Node(None)).mapping(f"'engines' of {entry.what}")
    if not nodes:
        raise entry.node.error(f"{entry.what} has no engines", "List them under its key `engines`.")
    hint = f"An aggregate runs as one engine: give this key to '{entry.name}'."
    members = build_inner_steps(nodes, inputs, entry.registry, resolved, inside="an aggregate", hint=hint)
    return ListedAggregate(tuple(members))


def _timeout(entry: Entry, engine: Engine) -> float:
    """The runner's limit, which by default never cuts short an engine that keeps its own time."""
    if isinstance(engine, TimedEngine):
        return engine.longest_answer() + Step.timeout
    default = max(member.timeout for member in engine.members) if isinstance(engine, ListedAggregate) else Step.timeout
    timeout: float = entry.get("timeout", float, default)
    if timeout <= 0:
        raise entry.keys["timeout"].error(f"'timeout' of {entry.what} is {timeout:g}", "Give it in seconds, above 0.")
    return timeout


def build_consumer(entry: Entry, known: tuple[str, ...], resolved: Resolved) -> ConsumerStep:
    layers = entry.get("in", tuple[str, ...], known)
    for layer in layers:
        if layer not in (*known, GOLD):
            raise entry.keys["in"].error(f"{entry.what} reads the unknown layer '{layer}'", suggest(layer, known))
        if layers.count(layer) > 1:
            raise entry.keys["in"].error(f"{entry.what} reads '{layer}' twice", "Name each layer once.")
    consumer = entry.build()
    entry.check(partial(consumer.check, layers, entry.registry))
    resolved[entry.name] = entry.resolved(consumer, LabelRules()) | {"in": list(layers)}
    return ConsumerStep(entry.name, consumer, layers)
