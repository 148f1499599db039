"""The libraries that only some engines need."""

from importlib.util import find_spec
from pathlib import Path

from spanbench.framework.errors import ConfigError


def require_extra(extra: str, *modules: str) -> None:
    """Checks without importing, which takes seconds."""
    for module in modules:
        if find_spec(module) is None:
            raise ConfigError(f"{module} is not installed", hint=f"Install it with: pip install 'spanbench[{extra}]'")


def installed_source(module: str) -> list[Path]:
    """The file of a module, or the folder of the package that it belongs to. Empty if it has neither."""
    try:
        spec = find_spec(module.partition(".")[0])
    except (ImportError, ValueError):
        return []
    if spec is None:
        return []
    places = spec.submodule_search_locations or ([spec.origin] if spec.has_location and spec.origin else [])
    return [Path(place) for place in places]
