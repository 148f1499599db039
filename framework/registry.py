"""Finds components by name, among the built-in ones and those of plugins."""

import hashlib
import importlib.machinery
import importlib.util
import os
import pkgutil
import sys
from collections.abc import Iterable
from dataclasses import is_dataclass
from itertools import count
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, NamedTuple

import pluggy

from spanbench.framework import hooks
from spanbench.framework.errors import ConfigError, describe_exception, missing_file_hint, suggest

Kind = Literal["reader", "engine", "consumer", "matcher", "measure"]
KINDS: tuple[Kind, ...] = ("reader", "engine", "consumer", "matcher", "measure")
BUILT_IN = "spanbench"


class _Offer(NamedTuple):
    plugin: str
    component: object


class Registry:
    """The components on offer. A broken installed plugin is listed in `problems`, and harms nothing else."""

    def __init__(self, built_in: Iterable[ModuleType]) -> None:
        self.problems: list[str] = []
        self.plugin_files: list[Path] = []
        # The version of each installed plugin, by the name of its distribution.
        self.plugin_versions: dict[str, str] = {}
        self._offers: dict[Kind, dict[str, list[_Offer]]] = {kind: {} for kind in KINDS}
        self._manager = pluggy.PluginManager(hooks.PROJECT)
        self._manager.add_hookspecs(hooks)
        self._built_in = [module.__name__ for module in built_in]
        for name in self._built_in:
            self._register(sys.modules[name], BUILT_IN)

    def __reduce__(self) -> tuple[Any, ...]:
        # Another process finds the plugins anew, which also lets it unpickle their components.
        return _rebuild, (self._built_in, self.plugin_files)

    def __deepcopy__(self, memo: object) -> "Registry":
        return self

    def load_installed(self) -> None:
        """Register the plugins of the entry-point group `spanbench`."""
        from importlib.metadata import entry_points

        for entry in entry_points(group=hooks.PROJECT):
            name = entry.dist.name if entry.dist else entry.name
            try:
                self._register(entry.load(), name)
            except (Exception, SystemExit) as error:
                self.problems.append(f"the plugin '{name}' is broken and was left out: {describe_exception(error)}")
            else:
                self.plugin_versions[name] = entry.dist.version if entry.dist else ""

    def load_file(self, path: Path) -> None:
        """Register a plugin that the user named. Here a fault is an error, since the plugin is wanted."""
        if not path.is_file():
            raise ConfigError("no such plugin file", path=path, hint=missing_file_hint(path))
        path = path.resolve()
        if path in self.plugin_files:
            return
        try:
            offered = self._register(import_file(path), path.name)
        except (Exception, SystemExit) as error:
            is_import = isinstance(error, ModuleNotFoundError)
            hint = "It can import only what is installed or on PYTHONPATH, not files beside it." if is_import else None
            raise ConfigError(f"the plugin is broken: {describe_exception(error)}", path=path, hint=hint) from error
        if not offered:
            hint = "Define spanbench_engines, or another hook, and mark it with @hookimpl."
            raise ConfigError("the plugin offers no component", path=path, hint=hint)
        self.plugin_files.append(path)

    def offer(self, kind: Kind, component: object) -> str:
        """Take in a component that a program passes as an object. Returns the name that it gets."""
        described = repr(component).replace(",", ";") if is_dataclass(component) else type(component).__name__
        name = stem = getattr(component, "__name__", described)
        for number in count(2):
            if name not in self._offers[kind]:
                break
            name = f"{stem}-{number}"
        self._offers[kind][name] = [_Offer("the calling program", component)]
        return name

    def names(self, kind: Kind) -> list[str]:
        return list(self._offers[kind])

    def modules(self, kind: Kind) -> set[str]:
        """The modules that define the components of a kind. None is imported."""
        components = (offer.component for offers in self._offers[kind].values() for offer in offers)
        return {c.partition(":")[0] if isinstance(c, str) else getattr(c, "__module__", "") for c in components} - {""}

    def plugin_of(self, kind: Kind, name: str) -> str:
        return self._offers[kind][name][0].plugin

    def get(self, kind: Kind, name: str) -> Any:
        """A component's class, or the function of a matcher that has none."""
        offers = self._offers[kind].get(name)
        if not offers:
            hint = " ".join([suggest(name, self._offers[kind]), *(f"Note: {p}." for p in self.problems)])
            raise ConfigError(f"unknown {kind} '{name}'", hint=hint)
        if len(offers) > 1:
            plugins = " and ".join(f"'{offer.plugin}'" for offer in offers)
            hint = "Rename one, with a prefix such as 'acme.', or leave one plugin out."
            raise ConfigError(f"the {kind} '{name}' is offered by both {plugins}", hint=hint)
        plugin, component = offers[0]
        if isinstance(component, str):
            try:
                component = pkgutil.resolve_name(component)
            except (Exception, SystemExit) as error:
                reason = describe_exception(error)
                raise ConfigError(f"the {kind} '{name}' of '{plugin}' cannot be loaded: {reason}") from error
        # A measure may be an object that a program has passed.
        is_usable = isinstance(component, type) or kind == "measure"
        is_of_kind = is_usable and getattr(component, "_registered_as", None) == kind
        if not (callable(component) if kind == "matcher" else is_of_kind):
            wanted = "a function" if kind == "matcher" else f"a subclass of spanbench.{kind.title()}"
            raise ConfigError(f"the {kind} '{name}' of '{plugin}' is {component!r}, not {wanted}")
        return component

    def _register(self, plugin: object, name: str) -> int:
        """Ask one plugin for its components, so that a fault has an owner. Returns how many it offers."""
        if self._manager.is_registered(plugin):
            return 0
        try:
            self._manager.register(plugin, name=f"{name}#{id(plugin)}")
            self._manager.check_pending()
            offered = [
                (kind, str(key), component)
                for kind in KINDS
                for hook in getattr(self._manager.hook, f"spanbench_{kind}s").get_hookimpls()
                if hook.plugin is plugin
                for key, component in hook.function().items()
            ]
        except BaseException:
            self._manager.unregister(plugin)
            raise
        for kind, key, component in offered:
            self._offers[kind].setdefault(key, []).append(_Offer(name, component))
        return len(offered)


def _rebuild(built_in: list[str], plugin_files: list[Path]) -> Registry:
    registry = Registry(map(importlib.import_module, built_in))
    registry.load_installed()
    for path in plugin_files:
        registry.load_file(path)
    return registry


def import_file(path: Path, owner: str = "") -> ModuleType:
    """Import a Python file under a name that depends on its content, so that an edit is never missed.

    Each `owner` gets a module of its own.
    """
    source = path.read_bytes()
    name = f"spanbench_plugin_{hashlib.sha256(bytes(path) + source + os.fsencode(owner)).hexdigest()[:16]}"
    if name not in sys.modules:
        module = importlib.util.module_from_spec(importlib.machinery.ModuleSpec(name, None, origin=str(path)))
        module.__file__ = str(path)
        # Dataclasses look their module up while it is still being run.
        sys.modules[name] = module
        try:
            exec(compile(source, path, "exec"), module.__dict__)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
