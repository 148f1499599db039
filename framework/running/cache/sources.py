"""Finds the code that a module runs on, without importing it: source files, and versions of installed libraries.

Only plain import statements are followed. They show an edit that changes a single document, which a spot check
could miss. All other ways of reaching code are left to the spot check.
"""

import ast
import importlib.util
import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path

_OURS = "spanbench"
_FRAMEWORK = Path(__file__).parents[2]
_NO_CONTENT = {"__pycache__", ".git", ".DS_Store"}


@dataclass
class Code:
    files: set[Path] = field(default_factory=set)
    # "name==version" of each installed library.
    libraries: set[str] = field(default_factory=set)
    # The modules and packages that were already looked into.
    followed: set[Path] = field(default_factory=set)
    # Where an import may be found as the code runs, though it is not on this process's path.
    folders: list[Path] = field(default_factory=list)


def files_below(path: Path) -> list[Path]:
    """Every file that a program could read there: hidden ones too, and those behind links."""
    if not path.is_dir():
        return [path]
    found: list[Path] = []
    entered: set[str] = set()
    for folder, folders, names in os.walk(path, followlinks=True):
        entered.add(os.path.realpath(folder))
        # A link back to a folder above would never end.
        folders[:] = sorted(
            n for n in folders if n not in _NO_CONTENT and os.path.realpath(f"{folder}/{n}") not in entered
        )
        found += [Path(folder, name) for name in sorted(names) if name not in _NO_CONTENT]
    return found


def is_installed(path: Path | str) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(Path(path).parts)


def module_name(file: Path) -> tuple[Path, str]:
    """The folder from which a file is imported, and its name there, which is dotted if it lies in a package."""
    root = next((folder for folder in file.parents if not (folder / "__init__.py").is_file()), file.parent)
    return root, ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__")


class Sources:
    """Follows import statements, those inside functions too. What it has read it remembers, so it serves one run."""

    def __init__(self) -> None:
        self._imports: dict[tuple[Path, str], list[str]] = {}
        self._libraries: dict[str, set[str]] = {}

    def add_framework(self, code: Code) -> None:
        code.files.update(path for path in files_below(_FRAMEWORK) if path.suffix in (".py", ".xml"))
        code.libraries |= _version("dkpro-cassis")

    def add_own(self, code: Code, module: str) -> None:
        """The module that defines a component. A plugin's counts by its content even where it is installed."""
        file = getattr(sys.modules.get(module), "__file__", None)
        if module.startswith(f"{_OURS}_plugin_") and file:
            self.add_file(code, Path(file))
        else:
            self._add_module(code, module, own=module.partition(".")[0])

    def add_script(self, code: Code, path: Path) -> None:
        """A file that is run as a program, or imported as a part of the package that it lies in."""
        root, name = module_name(path)
        code.folders += {root: None, path.parent: None}
        if root != path.parent:
            self._add_module(code, name, own="")
        self.add_file(code, path)

    def add_file(self, code: Code, path: Path, package: str = "", own: str = "") -> None:
        code.files.add(path)
        if path in code.followed or path.suffix != ".py":
            return
        code.followed.add(path)
        if (path, package) not in self._imports:
            self._imports[path, package] = imports_of(path, package)
        if not package and path.parent not in code.folders:
            code.folders.append(path.parent)
        for name in self._imports[path, package]:
            self._add_module(code, name, own=own)

    def _add_module(self, code: Code, name: str, *, own: str) -> None:
        top, *inner = name.split(".")
        if not top or name.startswith(f"{_OURS}.framework"):
            return
        for root in _roots(top, () if top == _OURS else code.folders):
            if top not in (_OURS, own) and (versions := self._installed(top, root)):
                code.libraries |= versions
            elif not root.is_dir():
                self.add_file(code, root, own=own)
            else:
                if top != _OURS and root not in code.followed:
                    code.followed.add(root)
                    code.files.update(files_below(root))  # A package's data may matter as much as its code.
                for path, package in _modules_along(root, top, inner):
                    self.add_file(code, path, package, own)

    def _installed(self, top: str, root: Path) -> set[str]:
        """The versions that stand for an imported name; none if it is source that may change under one version."""
        if not is_installed(root):
            return set()
        if top not in self._libraries:
            self._libraries[top] = _version(top) or _providers(top, root.parent)
        return self._libraries[top]


def _providers(top: str, folder: Path) -> set[str]:
    """The distributions there that hold a module. `packages_distributions` would parse the metadata of all."""
    listed = re.compile(rf"\n{re.escape(top)}[/.\n]")
    return {
        f"{each.name}=={each.version}"
        for each in metadata.distributions(path=[str(folder)])
        if listed.search(f"\n{each.read_text('top_level.txt') or each.read_text('RECORD')}\n")
    }


def _version(distribution: str) -> set[str]:
    try:
        return {f"{distribution}=={metadata.version(distribution)}"}
    except metadata.PackageNotFoundError:
        return set()


def _roots(top: str, folders: Sequence[Path]) -> list[Path]:
    """The file or folders of a top-level module. A script often adds its own folder to the path as it runs."""
    roots = [folder / f"{top}.py" for folder in folders if os.path.isfile(folder / f"{top}.py")]
    if top in sys.stdlib_module_names:
        return roots
    roots += [folder / top for folder in folders if os.path.isdir(folder / top)]
    try:
        spec = importlib.util.find_spec(top)
    except (ImportError, ValueError):
        spec = None
    if spec is not None:
        roots += map(Path, spec.submodule_search_locations or ([spec.origin] if spec.origin else []))
    return roots


def _modules_along(folder: Path, package: str, inner: Sequence[str]) -> Iterator[tuple[Path, str]]:
    """The files that an import runs, each with its package."""
    if (folder / "__init__.py").is_file():
        yield folder / "__init__.py", package
    if inner and (folder / f"{inner[0]}.py").is_file():
        yield folder / f"{inner[0]}.py", package
    if inner and (folder / inner[0]).is_dir():
        yield from _modules_along(folder / inner[0], f"{package}.{inner[0]}", inner[1:])


def imports_of(path: Path, package: str) -> list[str]:
    try:
        pending: list[ast.AST] = [ast.parse(path.read_bytes())]
    except (OSError, SyntaxError, ValueError):
        return []  # Whoever imports it will report that.
    names = []
    for node in pending:  # Grows by the statements inside.
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = package.rsplit(".", node.level - 1)[0] if node.level else ""
            names += [".".join(filter(None, (base, node.module, alias.name))) for alias in node.names]
        elif isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING":
            pending += node.orelse
        else:
            pending += (child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr))
    return names
