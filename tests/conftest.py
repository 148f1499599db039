import io
import json
import os
import signal
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from spanbench.cli import cli as command_line

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("SPANBENCH_DATA") or ROOT.parent / "shared" / "data").resolve()

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")
    parser.addoption("--no-skips", action="store_true", help="fail where data or a program is missing")


def pytest_configure():
    # A background job ignores Ctrl-C and passes that on, so a test could not stop the processes that it starts.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(config, items):
    for item in items:
        if "slow" in item.keywords and not config.getoption("--slow"):
            item.add_marker(pytest.mark.skip(reason="slow; run it with --slow"))


@pytest.fixture(scope="session")
def require(pytestconfig):
    """require(condition, reason) skips a test that lacks something. In CI, where nothing may lack, it fails."""

    def check(condition, reason):
        if not condition:
            (pytest.fail if pytestconfig.getoption("--no-skips") else pytest.skip)(reason)

    return check


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path, tmp_path_factory):
    """Each test works in its own folder, with its own cache and no data folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SPANBENCH_DATA", raising=False)
    monkeypatch.setenv("SPANBENCH_CACHE", str(tmp_path_factory.getbasetemp() / f"{tmp_path.name}-cache"))


@pytest.fixture
def data(isolated, monkeypatch, require):
    """The folder of all the reference corpora, public or not, which is also set as SPANBENCH_DATA."""
    require((DATA / "catalog.tsv").is_file(), "needs the reference corpora: set SPANBENCH_DATA")
    monkeypatch.setenv("SPANBENCH_DATA", str(DATA))
    return DATA


@pytest.fixture
def reference_cases(data):
    """Other tools' exports and answers, which lie beside the corpora."""
    return data.parent / "cases"


def as_bytes(content):
    """A list of objects becomes JSON Lines, and a mapping from names to contents a zip."""
    if isinstance(content, dict):
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for name, member in content.items():
                archive.writestr(name, as_bytes(member))
        return packed.getvalue()
    if isinstance(content, list):
        content = "".join(json.dumps(item) + "\n" for item in content)
    return content if isinstance(content, bytes) else content.encode()


@pytest.fixture
def write(tmp_path):
    """write(name, content) makes a file, byte for byte, in the test's folder."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(content))
        return path

    return write_file


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        assert self.status == 0, self.stderr
        return json.loads(self.stdout)

    @property
    def totals(self):
        """(tp, fp, fn) by matcher, from the JSON output for one system."""
        return {
            row["matcher"]: (row["tp"], row["fp"], row["fn"]) for row in self.json["scores"] if row["label"] is None
        }


@pytest.fixture
def cli():
    """cli(*arguments) runs the command line in this process. A traceback fails the test."""

    def invoke(*arguments):
        result = CliRunner().invoke(command_line, [str(argument) for argument in arguments], catch_exceptions=False)
        return Outcome(result.exit_code, result.stdout, result.stderr)

    return invoke
