"""Puts together the built-in components and the plugins."""

import os
from collections.abc import Iterable
from pathlib import Path

from spanbench import consumers, engines, readers
from spanbench.framework.registry import Registry

PathLike = str | os.PathLike[str]


def make_registry(plugins: Iterable[PathLike] = ()) -> Registry:
    """The built-in components, those of installed plugins, and those of the files `plugins`."""
    registry = Registry([readers, engines, consumers])
    registry.load_installed()
    for plugin in [plugins] if isinstance(plugins, str | os.PathLike) else plugins:
        registry.load_file(Path(plugin))
    return registry
