"""The package as users get it: built, installed in a new environment, and run far from the checkout."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parent.parent
PLUGIN_PROJECT = """
[project]
name = "acme"
version = "1.2"
[project.entry-points.spanbench]
symbols = "symbols"
uima = "uima_way"
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"
[tool.hatch.build]
include = ["*.py"]
"""


def call(*command):
    done = subprocess.run([str(part) for part in command], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def environment(folder, *requirements):
    call(sys.executable, "-m", "venv", folder)
    call(folder / "bin/python", "-m", "pip", "install", "--quiet", *requirements)
    return folder / "bin"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    # With no flag, `build` makes the sdist and then the wheel from it.
    call(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    plugin = shutil.copytree(ROOT / "tests/plugins", folder / "acme")
    (plugin / "pyproject.toml").write_text(PLUGIN_PROJECT)
    return environment(folder / "venv", next(folder.glob("*.whl")), plugin)


def test_the_wheel_runs_the_demo(installed):
    assert "dictionary" in call(installed / "spanbench", "demo")


def test_only_spanbench_is_importable(installed):
    names = ["framework", "readers", "engines", "consumers", "configs", "spanbench"]
    code = f"import importlib.util as u; print([name for name in {names} if u.find_spec(name)])"
    assert call(installed / "python", "-c", code).strip() == "['spanbench']"


def test_plugins_are_found_through_the_entry_point(installed, tmp_path):
    for name in ("pipeline.yaml", "starred.txt"):
        shutil.copy(ROOT / "tests/plugins" / name, tmp_path)
    scores = json.loads(call(installed / "spanbench", "run", "pipeline.yaml", "--out", "out", "--json"))["scores"]
    found = {(row["system"], row["matcher"]): row["tp"] for row in scores if row["label"] is None}
    assert (found["symbols", "strict"], found["genes", "acme.inside"], found["cheat", "strict"]) == (1, 2, 0)
    assert (tmp_path / "out/census/lines/line1.json").exists()
    assert json.loads((tmp_path / "out/manifest.json").read_text())["versions"]["acme"] == "1.2"


def test_it_installs_from_a_git_url(tmp_path, require):
    require((ROOT / ".git").exists() and shutil.which("git"), "needs git and a clone")
    assert "dictionary" in call(environment(tmp_path / "venv", f"git+{ROOT.as_uri()}") / "spanbench", "demo")
