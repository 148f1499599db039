"""How the source hangs together. import-linter holds the layers; this holds what it cannot."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import spanbench
import spanbench.toolkit
from spanbench.api.plugins import make_registry

ROOT = Path(__file__).parent.parent
FOLDERS = ("framework", "readers", "engines", "consumers", "src/spanbench/api", "src/spanbench/cli")


def sources(*folders):
    return [path.relative_to(ROOT).as_posix() for folder in folders for path in (ROOT / folder).rglob("*.py")]


def imports_in(source):
    """(module, name) of each import, those in functions and those for type checkers too."""
    for node in ast.walk(ast.parse((ROOT / source).read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from ((node.module, alias.name) for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from ((alias.name, "") for alias in node.names)


@pytest.mark.slow
def test_no_module_imports_itself_by_any_way_round():
    modules = {
        "spanbench." + source.removeprefix("src/spanbench/")[:-3].removesuffix("/__init__").replace("/", "."): source
        for source in sources(*FOLDERS)
    }
    graph = {
        module: {f"{other}.{name}" if f"{other}.{name}" in modules else other for other, name in imports_in(source)}
        for module, source in modules.items()
    }
    order = list(TopologicalSorter(graph).static_order())
    assert order.index("spanbench.framework.model") < order.index("spanbench.api.scoring")


def test_built_in_readers_and_consumers_fulfil_only_contracts_that_plugins_can():
    """The framework cannot import them, so their base classes are all that it knows of them."""
    registry = make_registry()
    built_in = [registry.get(kind, name) for kind in ("reader", "consumer") for name in registry.names(kind)]
    bases = {base for kind in built_in for base in kind.__mro__ if base.__module__.startswith("spanbench.framework")}
    # The last two give speed, and never another result.
    private = {"Component", "Mergeable", "ShardedReader"}
    assert {base.__name__ for base in bases} - {*spanbench.__all__, *spanbench.toolkit.__all__} == private


def test_a_plain_score_imports_no_optional_feature(tmp_path):
    (tmp_path / "tags.conll").write_text("Ada B-PER\nleft O\n\nShe O\n")
    code = (
        "import sys; from spanbench.cli import cli; "
        "cli(['score', 'tags.conll', 'tags.conll', '--json'], standalone_mode=False); print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True)
    loaded = {name.removeprefix("spanbench.") for name in done.stdout.splitlines()[-1].split()}
    assert "consumers.scoring.evaluation" in loaded
    libraries = {"numpy", "statistics", "tomllib", "yaml"}
    features = {"api.comparing_runs", "consumers.statistics", "consumers.thresholds", "readers.memory"}
    features |= {"readers.formats.brat", "framework.input.aligner.rewritten", "framework.input.answers.reading"}
    assert not loaded & (libraries | features)
