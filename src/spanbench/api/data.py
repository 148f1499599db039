"""Listing and downloading the public corpora and lexicons of the catalog."""

import logging
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from spanbench.framework.config.datasets import DataFile, Dataset, catalog
from spanbench.framework.config.locations import DATA_VARIABLE, data_folders, download_folder
from spanbench.framework.errors import ConfigError, CorpusError, OutputError, suggest
from spanbench.framework.running.runner import Progress
from spanbench.framework.storage.manifest import file_digest

MIRROR_VARIABLE = "SPANBENCH_MIRROR"
_TIMEOUT_SECONDS = 30


@dataclass(frozen=True, kw_only=True)
class DataStatus:
    """A data set of the catalog, and how much of it is on this machine."""

    name: str
    description: str
    credit: str
    licence: str
    files: int
    bytes: int
    # By the files that exist. Only `get_data` checks their content.
    state: Literal["present", "partial", "absent"]
    # Where it is, or would be put.
    folder: Path

    def __repr__(self) -> str:
        return f"<DataStatus {self.name}: {self.state}>"


def list_data() -> list[DataStatus]:
    """Every data set that `get_data` can download."""
    return [_status(dataset, data_folders()) for dataset in catalog().values()]


def get_data(*names: str, progress: Progress | None = None) -> list[DataStatus]:
    """Download these data sets into SPANBENCH_DATA, or else into the cache, and check each file's SHA-256.

    Files that are already there are checked and kept. New ones appear only when all of a data set's have arrived.
    """
    known = {name.casefold(): dataset for name, dataset in catalog().items()}
    for name in names:
        if name.casefold() not in known:
            raise ConfigError(f"unknown data set '{name}'", hint=suggest(name, catalog()))
    datasets = [known[name] for name in dict.fromkeys(map(str.casefold, names))]
    folder = download_folder()
    for dataset in datasets:
        try:
            _get(dataset, folder, progress)
        except OSError as error:
            hint = f"Check the free space and your rights there, or set {DATA_VARIABLE} to another folder."
            reason = error.strerror or error
            raise OutputError(f"cannot be used: {reason}", path=error.filename or folder, hint=hint) from error
    return [_status(dataset, [folder]) for dataset in datasets]


def _status(dataset: Dataset, folders: list[Path]) -> DataStatus:
    found = {folder: sum(os.path.isfile(folder / file.name) for file in dataset.files) for folder in folders}
    folder = max(found, key=found.__getitem__)
    return DataStatus(
        name=dataset.name,
        description=dataset.description,
        credit=dataset.credit,
        licence=dataset.licence,
        files=len(dataset.files),
        bytes=dataset.size,
        state="present" if found[folder] == len(dataset.files) else "partial" if found[folder] else "absent",
        folder=folder / dataset.name,
    )


def _get(dataset: Dataset, folder: Path, progress: Progress | None) -> None:
    missing = [file for file in dataset.files if not _is_there(file, folder / file.name)]
    # It outlasts a failure, so that the next try takes up where this one stopped.
    staging = folder / f".{dataset.name}.partial"
    for done, file in enumerate(missing, 1):
        _download(file, staging / file.name)
        if progress:
            progress(dataset.name, done, len(missing))
    for file in missing:
        target = folder / file.name
        target.parent.mkdir(parents=True, exist_ok=True)
        # pooch leaves a file readable by its owner alone, and data folders are often shared.
        (staging / file.name).chmod(target.parent.stat().st_mode & 0o666)
        shutil.move(staging / file.name, target)
    shutil.rmtree(staging, ignore_errors=True)


def _is_there(file: DataFile, path: Path) -> bool:
    if not path.exists():
        return False
    if file_digest(path) != file.sha256:
        hint = "It is damaged, or your own version, and was left alone. Move it away to get the catalog's."
        raise CorpusError("its SHA-256 is not the catalog's", path=path, hint=hint)
    return True


def _address(file: DataFile) -> str:
    mirror = os.environ.get(MIRROR_VARIABLE, "").strip()
    if not mirror:
        return file.url
    if not mirror.lower().startswith(("http://", "https://")):
        hint = f"Start it with http:// or https://. For a folder that already holds the data, set {DATA_VARIABLE}."
        raise ConfigError(f"{MIRROR_VARIABLE} is not a web address", hint=hint)
    return f"{mirror.rstrip('/')}/{quote(file.name)}"


def _download(file: DataFile, path: Path) -> None:
    import pooch
    import requests

    url = _address(file)
    again = f"Run the command again: it keeps the files that arrived whole. {MIRROR_VARIABLE} names another server."
    path.parent.mkdir(parents=True, exist_ok=True)
    # pooch would print a line for each file.
    logger = pooch.get_logger()
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS, chunk_size=65_536)
        pooch.retrieve(url, f"sha256:{file.sha256}", fname=path.name, path=path.parent, downloader=downloader)
    except requests.RequestException as error:
        if error.response is not None:
            reason = f"the server answered {error.response.status_code}"
        elif isinstance(error, requests.exceptions.ChunkedEncodingError):
            reason = "the transfer was cut off"
        else:
            reason = f"the connection failed ({type(error).__name__})"
        raise CorpusError(f"cannot download {url}: {reason}", hint=again) from error
    except ValueError as error:
        message = f"what came from {url} is cut off or corrupt: its SHA-256 is not the catalog's, so it was not kept"
        raise CorpusError(message, hint=again) from error
    finally:
        logger.setLevel(level)
