"""Fits models, and keeps each in the cache under a hash of its engine and its training documents."""

import hashlib
import json
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from spanbench.framework.components import Engine
from spanbench.framework.config.locations import cache_folder
from spanbench.framework.errors import EngineError, OutputError, SpanbenchError, wrap_errors
from spanbench.framework.model import GOLD, Document
from spanbench.framework.notes import Notes
from spanbench.framework.running.cache.fingerprints import Fingerprints
from spanbench.framework.running.cache.layer_json import layer_to_json, to_json
from spanbench.framework.running.cache.layers import clearing
from spanbench.framework.steps import Step
from spanbench.framework.storage.manifest import digest
from spanbench.framework.storage.staging import staged, unwritable
from spanbench.framework.trainable import Trainable

_MODEL, _RECORD = "model", "record.json"


def trained_folder() -> Path:
    return cache_folder() / "trained"


def clear_models() -> int:
    """Remove the models that runs have trained, and return their bytes."""
    with clearing(trained_folder()):
        freed = sum(path.stat().st_size for path in trained_folder().rglob("*") if path.is_file())
        if trained_folder().exists():
            shutil.rmtree(trained_folder())
    return freed


class Model(NamedTuple):
    engine: Engine
    folder: Path
    # What `fit` noted. It is stored, so that a cached model gives the same notes.
    notes: list[str]


class _StoredMeanwhile(Exception):
    """Another run has stored the same model, and may be tagging with it."""


class Models:
    """The models of one run. Those that are not cached last until `close`."""

    def __init__(self, *, cache: bool, remark: Callable[[str], None]) -> None:
        self._cache, self._remark = cache, remark
        self._fingerprints = Fingerprints()
        self._folders: dict[str, Path] = {}
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self._work: dict[str, dict[str, Any]] = {}

    def get(self, step: Step, documents: Sequence[Document]) -> Model:
        engine, who = step.engine, f"training of engine '{step.name}'"
        assert isinstance(engine, Trainable)
        # Its name and inputs are no part of a model, so that engines of several configs share one.
        fingerprint = self._fingerprints.of(Step(type(engine).__name__, engine))
        key = _key(fingerprint.digest, documents)
        work = self._work.setdefault(step.name, {"models": Counter(trained=0, cached=0), "seconds": 0.0})
        stored, cacheable = trained_folder() / key, self._cache and fingerprint.cacheable
        if key not in self._folders and cacheable and _is_whole(stored):
            self._folders[key] = stored
            work["models"]["cached"] += 1
        elif key not in self._folders:
            began = time.monotonic()
            folder = self._fit(engine, documents, key, who)
            self._folders[key] = stored if cacheable and self._store(folder, stored) else folder
            work["models"]["trained"] += 1
            work["seconds"] += time.monotonic() - began
        folder = self._folders[key]
        with wrap_errors(who):
            fitted = engine.fitted(folder / _MODEL)
            if not isinstance(fitted, Engine):
                raise EngineError(f"`fitted` gave {fitted!r}, which is no engine", hint="Return one.")
            fitted.check(step.inputs)
        return Model(fitted, folder / _MODEL, json.loads((folder / _RECORD).read_bytes())["notes"])

    def report(self, name: str) -> dict[str, Any]:
        work = self._work.get(name)
        return {"models": {**work["models"], "seconds": round(work["seconds"], 1)}} if work else {}

    def close(self) -> None:
        if self._scratch:
            self._scratch.cleanup()

    def _fit(self, engine: Trainable, documents: Sequence[Document], key: str, who: str) -> Path:
        notes = Notes()
        try:
            self._scratch = self._scratch or tempfile.TemporaryDirectory(prefix="spanbench-models-")
            folder = Path(self._scratch.name, key)
            (folder / _MODEL).mkdir(parents=True)
            with wrap_errors(who):
                try:
                    engine.fit([document.copy() for document in documents], folder / _MODEL, notes)
                except SpanbenchError as error:
                    if not isinstance(error, EngineError):
                        error.message = f"{who}: {error.message}"
                    raise
            (folder / _RECORD).write_bytes(to_json({"sha256": digest(folder / _MODEL), "notes": list(notes)}))
        except OSError as error:
            raise unwritable(error, tempfile.gettempdir()) from error
        return folder

    def _store(self, folder: Path, target: Path) -> bool:
        def check() -> None:
            if _is_whole(target):
                raise _StoredMeanwhile

        try:
            with staged(target, check) as staging:
                shutil.copytree(folder, staging)
        except _StoredMeanwhile:
            pass
        except OutputError as error:
            self._remark(f"a model was not cached, since {target.parent} {error.message}")
            return False
        shutil.rmtree(folder, ignore_errors=True)
        return True


def _key(engine: bytes, documents: Sequence[Document]) -> str:
    hashed = hashlib.sha256(engine)
    for document in documents:
        hashed.update(to_json([document.id, document.text, document.metadata, document.external]))
        hashed.update(layer_to_json(document.layer(GOLD)))
    return hashed.hexdigest()


def _is_whole(folder: Path) -> bool:
    try:
        record = json.loads((folder / _RECORD).read_bytes())
        return isinstance(record["notes"], list) and bool(record["sha256"] == digest(folder / _MODEL))
    except (OSError, ValueError, KeyError, TypeError, SpanbenchError):
        return False
