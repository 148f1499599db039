"""The manifest: the versions and inputs that produced a run."""

import hashlib
import platform
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

from spanbench.framework.config.locations import find_input, portable
from spanbench.framework.config.moved import MANIFEST as MANIFEST
from spanbench.framework.config.moved import read_manifest as read_manifest
from spanbench.framework.config.moved import run_around
from spanbench.framework.config.pipeline import Pipeline
from spanbench.framework.errors import ConfigError
from spanbench.framework.input.files import archive_of, files_in

MANIFEST_SCHEMA = 1


def digest(path: Path) -> str:
    """The SHA-256 of a file; for a folder, that of the list of its files' hashes and names."""
    if path.is_dir():
        listing = "".join(f"{file_digest(path / name)}  {name}\n" for name in _names_in(path))
        return hashlib.sha256(listing.encode("utf-8", "surrogateescape")).hexdigest()
    return file_digest(archive_of(path) or path)


def make_manifest(pipeline: Pipeline) -> dict[str, Any]:
    return {
        "schema": MANIFEST_SCHEMA,
        "tool": "spanbench",
        "config": pipeline.name,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "platform": platform.platform(),
        "versions": {
            "python": platform.python_version(),
            **package_versions(),
            **pipeline.registry.plugin_versions,
        },
        "components": {
            place: {"class": type(component).__qualname__, "version": str(component.version)}
            for place, component in pipeline.components()
        },
        "inputs": {
            portable(path): {"sha256": digest(path)}
            for path in pipeline.input_paths()
            if path.exists() or archive_of(path)
        },
    }


def changed_inputs(pipeline: Pipeline) -> Iterator[str]:
    """For a config that a run stored: a note on each input that is no longer what that run read."""
    used = {path.resolve() for path in pipeline.input_paths()}
    for folder, manifest in filter(None, (run_around(file.parent) for file in pipeline.config_files)):
        for written, entry in manifest["inputs"].items():
            try:
                path = find_input(written, folder)
            except ConfigError:
                # A file that a reader finds by itself, such as the texts beside the annotations, may be optional.
                yield f"'{Path(written).name}', which the run '{folder.name}' read, is gone"
                continue
            if path.resolve() in used and (now := digest(path)) != entry["sha256"]:
                hashes = f"SHA-256 {entry['sha256'][:12]} then, {now[:12]} now"
                yield f"'{path.name}' has changed since the run '{folder.name}' ({hashes}), so scores may differ"


def _names_in(folder: Path) -> list[str]:
    return [file.name for file in files_in(folder) if "__pycache__" not in file.name]


def file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def package_versions() -> dict[str, str]:
    """Of spanbench, and of those of its dependencies and extras that are installed."""
    names, versions = ["spanbench"], {}
    for name in names:  # Grows by spanbench's requirements.
        try:
            versions[name] = metadata.version(name)
        except metadata.PackageNotFoundError:
            continue
        if name == "spanbench":
            wanted = [line for line in metadata.requires(name) or [] if not re.search("== .(dev|test).", line)]
            names += sorted({re.split(r"[^\w.-]", line)[0] for line in wanted} - {name})
    return versions
