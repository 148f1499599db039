"""What a layer depends on, as a hash. In doubt a thing counts, since a stale layer is a wrong number."""

import hashlib
import sys
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, fields, is_dataclass
from enum import Enum
from functools import cached_property
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

from spanbench.framework.components import Component, Engine, is_built_in
from spanbench.framework.errors import wrap_errors
from spanbench.framework.input.files import archive_of
from spanbench.framework.model import Document
from spanbench.framework.registry import KINDS, Kind, Registry
from spanbench.framework.running.cache.layer_json import stored_layer, to_json
from spanbench.framework.running.cache.sources import Code, Sources, files_below
from spanbench.framework.steps import BaseAggregate, Step
from spanbench.framework.storage.manifest import file_digest


class FileState(NamedTuple):
    stamp: tuple[int, ...]
    sha256: str


@dataclass(frozen=True, kw_only=True)
class Fingerprint:
    """Of one step: its parameters, files and code."""

    digest: bytes
    # False if the engine, or one inside it, has opted out.
    cacheable: bool
    # Whether it may depend on more than this, and may be asked again to find out. None if it depends on no more.
    spot_check: bool | None
    files: Mapping[Path, FileState]

    @property
    def prefix(self) -> bytes:
        """The start of all its keys."""
        return self.digest[:8]

    def key(self, view: Document) -> bytes:
        """The address of the step's layer for a document, as the engine sees it."""
        layers = [stored_layer(view.layer(name)) for name in view.layers]
        seen = to_json([view.id, view.text, view.has_text, view.metadata, view.external, layers])
        return self.prefix + hashlib.blake2b(self.digest + seen, digest_size=20).digest()


class Fingerprints:
    """Takes the fingerprints of one run's steps, reading each file once."""

    def __init__(self) -> None:
        self.sources = Sources()
        self._files: dict[Path, FileState] = {}

    def of(self, step: Step) -> Fingerprint:
        survey = _Survey(self)
        with wrap_errors(f"engine '{step.name}'"):
            # The step's own label rules are applied after the cache, so they are no part of this.
            engine = survey.engine(step)
            self.sources.add_framework(survey.code)
            code = sorted((path.name, self.content(path)) for path in survey.code.files)
        facts = [sys.version_info[:2], engine, code, sorted(survey.code.libraries)]
        return Fingerprint(
            digest=hashlib.sha256(to_json(facts)).digest(),
            cacheable=survey.cacheable,
            spot_check=spot_check_of(step),
            files={path: self._files[path] for path in survey.files | survey.code.files},
        )

    def content(self, path: Path) -> str:
        if path not in self._files:
            self._files[path] = file_state(path)
        return self._files[path].sha256


def spot_check_of(step: Step) -> bool | None:
    engine = step.engine
    if step.spot_check is not None:
        return step.spot_check
    if engine.spot_check is not None:
        return engine.spot_check
    inner = set(map(spot_check_of, engine.steps(step.inputs))) if isinstance(engine, BaseAggregate) else set()
    if False in inner:
        return False
    return True if True in inner or not is_built_in(engine) else None


class _Survey:
    """Describes an engine as plain data, and gathers the code and the files that it meets."""

    def __init__(self, fingerprints: Fingerprints) -> None:
        self._fingerprints, self._sources = fingerprints, fingerprints.sources
        self.code = Code()
        self.files: set[Path] = set()
        self.cacheable = True
        # By id. Each step is kept too, so that no other can get its id.
        self._members: dict[int, tuple[Step, str]] = {}

    def engine(self, step: Step) -> object:
        members = step.engine.steps(step.inputs) if isinstance(step.engine, BaseAggregate) else ()
        models = map(self._input, step.model_folders)
        return [step.name, step.inputs, self._value(step.engine), self._value(members), *models]

    def _value(self, value: Any) -> object:
        if isinstance(value, Step):
            return self._member(value)
        if isinstance(value, Enum):
            return [self._definition(type(value)), value.name]
        if isinstance(value, type | FunctionType):
            return self._definition(value)
        if isinstance(value, Registry):
            return "registry"
        if isinstance(value, Mapping):
            return {"mapping": self._value(list(value.items()))}
        if isinstance(value, Set):
            return {"set": sorted(map(self._value, value), key=repr)}
        if isinstance(value, list | tuple):
            return [self._value(item) for item in value]
        if isinstance(value, Component):
            return self._component(value)
        if is_dataclass(value):
            return [self._definition(type(value)), self._value(_parameters(value))]
        return repr(value)

    def _member(self, step: Step) -> str:
        """An aggregate's member is met among its parameters and among its steps, which would double at each level."""
        if id(step) not in self._members:
            described = to_json([self.engine(step), self._value(step.labels)])
            self._members[id(step)] = step, hashlib.sha256(described).hexdigest()
        return self._members[id(step)][1]

    def _component(self, component: Component) -> object:
        extra = component.cache_key() if isinstance(component, Engine) else ""
        self.cacheable &= extra is not None
        files = [self._input(Path(path)) for path in component.input_paths()]
        parameters = _parameters(component)
        for registry in (value for value in parameters.values() if isinstance(value, Registry)):
            # Ours use it to read a format. A plugin may take any component from it.
            kinds: Sequence[Kind] = ["reader"] if is_built_in(component) else KINDS
            for module in sorted(module for kind in kinds for module in registry.modules(kind)):
                self._sources.add_own(self.code, module)
        return [self._definition(type(component)), str(component.version), self._value(parameters), files, str(extra)]

    def _definition(self, definition: Any) -> str:
        for each in getattr(definition, "__mro__", [definition]):
            self._sources.add_own(self.code, each.__module__)
        return f"{definition.__module__}.{definition.__qualname__}"

    def _input(self, path: Path) -> object:
        root = archive_of(path) or path
        files = files_below(root)
        self.files.update(files)
        # A script or a package also depends on what it imports.
        if root.suffix == ".py":
            self._sources.add_script(self.code, root)
        elif (root / "__init__.py").is_file():
            for file in files:
                self._sources.add_file(self.code, file, ".".join(file.relative_to(root.parent).parts[:-1]))
        return [(str(file.relative_to(root)), self._fingerprints.content(file)) for file in files]


def _parameters(value: Any) -> dict[str, Any]:
    if is_dataclass(value):
        return {f.name: getattr(value, f.name) for f in fields(value) if f.init and not f.metadata.get("uncached")}
    return unloaded_state(value)


def unloaded_state(component: object) -> dict[str, Any]:
    """A component's attributes, without the models that it has loaded."""
    kind = type(component)
    return {k: v for k, v in vars(component).items() if not isinstance(getattr(kind, k, None), cached_property)}


def file_state(path: Path) -> FileState:
    before = stamp(path)
    return FileState(before, file_digest(path) if path.is_file() else "no file")


def stamp(path: Path) -> tuple[int, ...]:
    """What changes whenever a file is written."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns
