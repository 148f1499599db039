"""Turns a YAML config into a pipeline, checking all of it before any work starts."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from spanbench.framework.components import Engine
from spanbench.framework.config_files import CONFIG_SCHEMA, read_config
from spanbench.framework.corpus import Corpus
from spanbench.framework.errors import ConfigError, suggest
from spanbench.framework.formats import reader_for
from spanbench.framework.labels import LabelRules
from spanbench.framework.locations import portable
from spanbench.framework.model import ALTERNATIVES, GOLD
from spanbench.framework.parameters import build, convert, located, resolved_parameters
from spanbench.framework.pipeline import Pipeline, Sink
from spanbench.framework.predictions import Stored, StoredEngine
from spanbench.framework.registry import Kind, Registry
from spanbench.framework.steps import ListedAggregate, OnError, Step, in_dependency_order
from spanbench.framework.yaml_nodes import Node

# Names become folder names, and are joined by "+" and "/" in results.
_NAME = re.compile(r"\w[\w.-]{0,99}")
_DEFAULT_CONSUMERS = {"mentions": Node.of({"use": "spans"})}

Resolved = dict[str, Any]


def load_pipeline(path: Path, registry: Registry) -> Pipeline:
    config = read_config(path)
    for plugin in config.plugins:
        registry.load_file(plugin)
    if not config.sections["corpora"]:
        hint = "Add one, such as `corpora: {test: {use: conll, with: {path: test.tsv}}}`."
        raise config.root.error("the config has no corpus", hint)
    resolved: Resolved = {"schema": CONFIG_SCHEMA}
    if config.description:
        resolved["description"] = config.description
    if registry.plugin_files:
        resolved["plugins"] = [portable(plugin) for plugin in registry.plugin_files]
    resolved |= {"corpora": {}, "engines": {}, "consumers": {}}
    corpora = [
        _corpus(Entry("reader", name, node, registry), resolved["corpora"])
        for name, node in config.sections["corpora"].items()
    ]
    steps = _steps(config.sections["engines"], (), registry, resolved["engines"])
    layers = tuple(step.name for step in steps)
    sinks = [
        _sink(Entry("consumer", name, node, registry), layers, resolved["consumers"])
        for name, node in (config.sections["consumers"] or _DEFAULT_CONSUMERS).items()
    ]
    corpora = [_with_stored(corpus, steps, config.sections["engines"]) for corpus in corpora]
    ordered = [step for step in in_dependency_order(steps) if not isinstance(step.engine, StoredEngine)]
    return Pipeline(name=path.stem, registry=registry, corpora=corpora, steps=ordered, sinks=sinks, resolved=resolved)


class Entry:
    """One named corpus, engine or consumer of a config."""

    _KEYS: dict[Kind, tuple[str, ...]] = {  # noqa: RUF012
        "reader": ("use", "with", "map", "only", "alternatives"),
        "engine": ("use", "with", "in", "map", "only", "engines", "on_error", "timeout"),
        "consumer": ("use", "with", "in"),
    }

    def __init__(self, kind: Kind, name: str, node: Node, registry: Registry) -> None:
        self.name, self.node, self.registry = name, node, registry
        self.what = f"{'corpus' if kind == 'reader' else kind} '{name}'"
        if not _NAME.fullmatch(name):
            raise node.error(f"{self.what} has an unusable name", "Use letters, digits, '_', '-' and '.'.")
        self.keys = node.mapping(self.what, self._KEYS[kind])
        if "use" not in self.keys:
            raise node.error(f"{self.what} has no 'use'", f"Add one. {suggest(name, registry.names(kind))}")
        self.use = self.keys["use"].string(f"'use' of {self.what}")
        try:
            self.component_class = registry.get(kind, self.use)
        except ConfigError as error:
            raise error.at(self.keys["use"].path, self.keys["use"].line) from None
        self.parameters = self.keys.get("with", replace(node, value=None))

    def get(self, key: str, wanted: Any, default: Any) -> Any:
        return convert(self.keys[key], wanted, f"'{key}' of {self.what}") if key in self.keys else default

    def build(self) -> Any:
        return build(self.component_class, self.parameters, self.what, self.registry)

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


def _corpus(entry: Entry, resolved: Resolved) -> Corpus:
    reader, labels = entry.build(), entry.labels()
    path = entry.get("alternatives", Path | None, None)
    resolved[entry.name] = entry.resolved(reader, labels, alternatives=path and portable(path))
    if path is None:
        return Corpus(entry.name, reader, labels=labels)
    alternatives = reader_for(
        path,
        entry.registry,
        encoding=getattr(reader, "encoding", "utf-8"),
        trust_offsets=getattr(reader, "trust_offsets", False),
        if_empty=entry.use,
    )
    return Corpus(entry.name, reader, labels=labels, stored=(Stored(ALTERNATIVES, alternatives, labels=labels),))


def _with_stored(corpus: Corpus, steps: Sequence[Step], nodes: dict[str, Node]) -> Corpus:
    stored = list(corpus.stored)
    for step in steps:
        if isinstance(step.engine, StoredEngine):
            try:
                reader = step.engine.reader(corpus.name)
            except ConfigError as error:
                raise located(error, nodes[step.name], f"engine '{step.name}'") from None
            skip = step.engine.skip_unknown_documents
            stored.append(Stored(step.name, reader, labels=step.labels, skip_unknown_documents=skip))
    return replace(corpus, stored=tuple(stored))


def _steps(nodes: dict[str, Node], given: Sequence[str], registry: Registry, resolved: Resolved) -> list[Step]:
    """The steps of a config or of an aggregate, as listed. `given` are the aggregate's own inputs."""
    entries = {name: Entry("engine", name, node, registry) for name, node in nodes.items()}
    steps = [_step(entry, resolved) for entry in entries.values()]
    try:
        in_dependency_order(steps, given)
    except ConfigError as error:
        entry = entries[error.key or ""]
        node = entry.keys.get("in", entry.node)
        raise error.at(node.path, node.line) from None
    for step in steps:
        entries[step.name].check(partial(step.engine.check, step.inputs))
    return steps


def _step(entry: Entry, resolved: Resolved) -> Step:
    inputs, labels = entry.get("in", tuple[str, ...], tuple(entry.component_class.reads)), entry.labels()
    engine: Engine
    if entry.component_class is ListedAggregate:
        entry.parameters.mapping(entry.what, ())
        nodes = entry.keys.get("engines", Node(None)).mapping(f"'engines' of {entry.what}")
        if not nodes:
            raise entry.node.error(f"{entry.what} has no engines", "List them under its key `engines`.")
        members: Resolved = {}
        engine = ListedAggregate(tuple(_steps(nodes, inputs, entry.registry, members)))
        for member in engine.members:
            for key in ("on_error", "timeout"):
                members[member.name].pop(key, None)
                if given := nodes[member.name].mapping(member.name).get(key):
                    hint = f"An aggregate runs as one engine: give '{key}' to '{entry.name}'."
                    raise given.error(f"engine '{member.name}' is inside an aggregate, so it has no '{key}'", hint)
            if isinstance(member.engine, StoredEngine):
                hint = "List it under the config's own `engines`, and name it in the aggregate's `in`."
                raise nodes[member.name].error(f"the stored layer '{member.name}' cannot be inside an aggregate", hint)
        resolved[entry.name] = entry.resolved(None, labels, **{"in": list(inputs)}, engines=members)
    elif "engines" in entry.keys:
        raise entry.keys["engines"].error(f"{entry.what} cannot hold engines", "Write `use: aggregate`.")
    else:
        engine = entry.build()
        resolved[entry.name] = entry.resolved(engine, labels, **{"in": list(inputs)})
        if entry.component_class.reads:
            resolved[entry.name]["in"] = list(inputs)
    on_error, timeout = entry.get("on_error", OnError, Step.on_error), entry.get("timeout", float, Step.timeout)
    if timeout <= 0:
        raise entry.keys["timeout"].error(f"'timeout' of {entry.what} is {timeout:g}", "Give it in seconds, above 0.")
    if not isinstance(engine, StoredEngine):
        resolved[entry.name] |= {"on_error": on_error, "timeout": timeout}
    return Step(entry.name, engine, inputs, labels=labels, on_error=on_error, timeout=timeout)


def _sink(entry: Entry, known: tuple[str, ...], resolved: Resolved) -> Sink:
    layers = entry.get("in", tuple[str, ...], known)
    for layer in layers:
        if layer not in (*known, GOLD):
            raise entry.keys["in"].error(f"{entry.what} reads the unknown layer '{layer}'", suggest(layer, known))
        if layers.count(layer) > 1:
            raise entry.keys["in"].error(f"{entry.what} reads '{layer}' twice", "Name each layer once.")
    consumer = entry.build()
    entry.check(partial(consumer.check, layers, entry.registry))
    resolved[entry.name] = entry.resolved(consumer, LabelRules()) | {"in": list(layers)}
    return Sink(entry.name, consumer, layers)
