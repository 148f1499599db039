"""What is on offer: components with their parameters, and shipped configs."""

import inspect
import json
from collections.abc import Iterable
from dataclasses import dataclass

from spanbench.api.plugins import PathLike, make_registry
from spanbench.framework.config.includes import read_config
from spanbench.framework.config.locations import shipped_configs
from spanbench.framework.config.parameters import REQUIRED, describe_type, parameters_of, to_plain
from spanbench.framework.errors import ConfigError
from spanbench.framework.registry import KINDS, Kind, Registry
from spanbench.framework.steps import ListedAggregate


@dataclass(frozen=True)
class ParameterInfo:
    name: str
    type: str
    # As it would be written in YAML; None if the parameter is required.
    default: str | None


@dataclass(frozen=True)
class ComponentInfo:
    kind: str
    name: str
    plugin: str
    description: str
    parameters: tuple[ParameterInfo, ...]


@dataclass(frozen=True)
class Catalog:
    components: list[ComponentInfo]
    # The description of each shipped config.
    configs: dict[str, str]
    # The plugins and components that are broken.
    notes: list[str]

    def __repr__(self) -> str:
        return f"<Catalog components: {len(self.components)}, configs: {len(self.configs)}, notes: {len(self.notes)}>"


def components(*, plugins: Iterable[PathLike] = ()) -> Catalog:
    """Describe every reader, engine, consumer, matcher and measure, and the shipped configs."""
    registry = make_registry(plugins)
    found, notes = [], list(registry.problems)
    for kind in KINDS:
        for name in registry.names(kind):
            try:
                found.append(_describe(registry, kind, name))
            except ConfigError as error:
                notes.append(error.message)
    return Catalog(found, {name: read_config(path).description for name, path in shipped_configs().items()}, notes)


def _describe(registry: Registry, kind: Kind, name: str) -> ComponentInfo:
    component = registry.get(kind, name)
    fields = {} if component is ListedAggregate else parameters_of(component)
    parameters = tuple(ParameterInfo(key, describe_type(p.type), _spelled(p.default)) for key, p in fields.items())
    description = inspect.cleandoc(component.__doc__ or "")
    # A dataclass without a docstring gets its signature as one.
    if description.startswith(f"{getattr(component, '__name__', '')}("):
        description = ""
    return ComponentInfo(kind, name, registry.plugin_of(kind, name), description, parameters)


def _spelled(default: object) -> str | None:
    if default is REQUIRED:
        return None
    try:
        return json.dumps(to_plain(default), ensure_ascii=False)
    except TypeError:
        return type(default).__name__
