"""Where the paths in a config point."""

import os
from importlib.resources import files
from pathlib import Path

from spanbench.framework.errors import ConfigError
from spanbench.framework.files import archive_of, missing_file_hint

DATA_VARIABLE = "SPANBENCH_DATA"
# Marks a path inside the installed package, which differs from machine to machine.
_PACKAGE_PREFIX = "spanbench:"


def shipped_folder() -> Path:
    """The folder of the shipped configs and the sample."""
    return Path(str(files("spanbench.configs"))).resolve()


def shipped_configs() -> dict[str, Path]:
    return {path.stem: path for path in sorted(shipped_folder().glob("*.yaml"), key=lambda path: path.stem)}


def cache_folder() -> Path:
    """Where layers, models and downloads are kept."""
    if given := os.environ.get("SPANBENCH_CACHE"):
        return Path(given).expanduser().absolute()
    from platformdirs import user_cache_path

    return user_cache_path("spanbench")


def data_folders() -> list[Path]:
    """The folders in which a relative path is sought when it is not beside the config."""
    given = os.environ.get(DATA_VARIABLE)
    return [Path(given).expanduser().absolute()] if given else []


def find_input(written: str, beside: Path) -> Path:
    """The existing file or folder that a config means: beside the config, or else in the data folder."""
    if written.startswith(_PACKAGE_PREFIX):
        candidates = [shipped_folder() / written.removeprefix(_PACKAGE_PREFIX)]
    else:
        path = Path(os.path.expanduser(written))
        candidates = list(dict.fromkeys(folder / path for folder in [beside.absolute(), *data_folders()]))
    for candidate in candidates:
        if os.path.exists(candidate) or archive_of(candidate):
            return candidate
    raise ConfigError(f"no such file or folder: {written}", hint=_hint(written, candidates))


def portable(path: Path) -> str:
    """`path` as a resolved config spells it: so that it also works on another machine, where that can be."""
    for folder in data_folders():
        if path.is_relative_to(folder) and ".." not in path.relative_to(folder).parts:
            return path.relative_to(folder).as_posix()
    path = path.resolve()
    if path.is_relative_to(shipped_folder()):
        return _PACKAGE_PREFIX + path.relative_to(shipped_folder()).as_posix()
    return str(path)


def _hint(written: str, candidates: list[Path]) -> str:
    guess = next((hint for hint in map(missing_file_hint, candidates) if hint.startswith("Did you")), "")
    unset = not os.environ.get(DATA_VARIABLE) and not os.path.isabs(written)
    advice = f" Set {DATA_VARIABLE} to the folder that holds your corpora." if unset else ""
    return f"{guess} Looked for {' and '.join(map(str, candidates))}.{advice}".strip()
