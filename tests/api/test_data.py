"""Downloads go to a server that the test starts on loopback. No test knows how to reach any other."""

import hashlib
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import spanbench
from spanbench.framework.config.datasets import DataFile, Dataset, catalog
from spanbench.framework.config.locations import cache_folder, find_input, portable

CONTENT = {
    "toy/docs/a.txt": b"BRCA1 binds.",
    "toy/docs/a.ann": b"T1\tGENE 0 5\tBRCA1\n",
    "toy/docs/b.txt": b"So does TP53.",
    "toy/docs/b.ann": b"T1\tGENE 8 12\tTP53\n",
}
CONFIG = "schema: 1\ncorpora:\n  c: {use: brat, with: {path: %s}}\nengines:\n  rules: {use: rules}\n"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.removeprefix("/mirror/").removeprefix("/pinned/")
        self.server.requests.append(self.path)
        fault = self.server.faults.get(name)
        if fault == "absent":
            return self.send_error(404)
        if fault == "hang up":
            return None
        body = CONTENT[name]
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write({"cut": body[:4], "corrupt": body.swapcase()}.get(fault, body))

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    """A server, and a catalog whose only data set is pinned to it."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.faults = [], {}
        server.url = f"http://127.0.0.1:{server.server_port}"
        files = tuple(
            DataFile(name=n, size=len(c), sha256=hashlib.sha256(c).hexdigest(), url=f"{server.url}/pinned/{n}")
            for n, c in CONTENT.items()
        )
        toy = Dataset(name="toy", description="Two texts", credit="Made up.", licence="CC0.", files=files)
        for module in ("api.data", "framework.config.locations"):
            monkeypatch.setattr(f"spanbench.{module}.catalog", lambda: {"toy": toy})
        monkeypatch.delenv("SPANBENCH_MIRROR", raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def held(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_config_names_the_command_that_gets_its_data_and_then_runs(server, cli, write):
    config = write("c.yaml", CONFIG % "toy/docs")
    refused = cli("plan", config)
    assert refused.status == 2 and "`spanbench data get toy`" in refused.stderr
    got = cli("data", "get", "toy")
    assert (got.status, got.stderr) == (0, "")
    assert "Made up." in got.stdout and "CC0." in got.stdout
    assert held(cache_folder() / "data") == CONTENT
    assert spanbench.plan(config).corpora == {"c": 2}


def test_the_mirror_and_the_data_folder_are_used_and_nothing_is_fetched_twice(server, monkeypatch, tmp_path):
    monkeypatch.setenv("SPANBENCH_MIRROR", f"{server.url}/mirror/")
    monkeypatch.setenv("SPANBENCH_DATA", str(tmp_path / "new" / "data"))
    assert [item.state for item in spanbench.list_data()] == ["absent"]
    spanbench.get_data("toy", "TOY")
    (status,) = spanbench.get_data("toy")
    assert server.requests == [f"/mirror/{name}" for name in CONTENT]
    assert (status.state, status.folder) == ("present", tmp_path / "new" / "data" / "toy")
    assert held(tmp_path / "new" / "data") == CONTENT


@pytest.mark.parametrize(
    ("fault", "said"), [("cut", "cut off"), ("corrupt", "SHA-256"), ("absent", "404"), ("hang up", "connection")]
)
def test_a_failed_download_leaves_no_half_corpus_and_resumes(server, cli, fault, said):
    server.faults["toy/docs/b.txt"] = fault
    failed = cli("data", "get", "toy")
    assert failed.status == 2 and said in failed.stderr and "toy/docs/b.txt" in failed.stderr
    assert not (cache_folder() / "data" / "toy").exists()
    server.faults.clear()
    server.requests.clear()
    assert cli("data", "get", "toy").status == 0
    assert server.requests == ["/pinned/toy/docs/b.txt", "/pinned/toy/docs/b.ann"]
    assert held(cache_folder() / "data") == CONTENT


@pytest.mark.parametrize("spelling", ["toy/docs", "toy", "./toy/docs/", "{data}/toy/docs"])
def test_half_a_corpus_is_refused(server, cli, write, spelling):
    spanbench.get_data("toy")
    for name in ("b.txt", "b.ann"):
        (cache_folder() / "data/toy/docs" / name).unlink()
    refused = cli("run", write("c.yaml", CONFIG % spelling.format(data=cache_folder() / "data")))
    assert refused.status == 2 and "2 of its 4 files" in refused.stderr and "data get toy" in refused.stderr
    assert cli("data", "list", "--json").json["datasets"][0]["state"] == "partial"


def test_a_file_that_differs_is_left_alone(server, cli, write, monkeypatch, tmp_path):
    monkeypatch.setenv("SPANBENCH_DATA", str(tmp_path))
    own = write("toy/docs/a.txt", "Mine.")
    refused = cli("data", "get", "toy")
    assert refused.status == 2 and "a.txt" in refused.stderr
    assert own.read_text() == "Mine." and not server.requests


def test_bad_names_and_settings_are_refused_before_any_request(server, cli, write, monkeypatch):
    assert "Did you mean 'toy'" in cli("data", "get", "toy", "toi").stderr
    monkeypatch.setenv("SPANBENCH_MIRROR", "some/folder")
    assert "not a web address" in cli("data", "get", "toy").stderr
    monkeypatch.delenv("SPANBENCH_MIRROR")
    monkeypatch.setenv("SPANBENCH_DATA", str(write("a-file", "")))
    assert "cannot be used" in cli("data", "get", "toy").stderr
    assert not server.requests


def test_the_shipped_catalog_is_pinned_and_credited(cli):
    listed = cli("data", "list")
    for dataset in catalog().values():
        assert dataset.credit in listed.stdout and dataset.licence in listed.stdout
        for file in dataset.files:
            assert re.fullmatch(r"https://raw\.githubusercontent\.com/[^/]+/[^/]+/[0-9a-f]{40}/\S+", file.url)
    assert sum(len(dataset.files) for dataset in catalog().values()) == 482


def test_the_catalog_describes_the_real_files(data):
    for file in (file for dataset in catalog().values() for file in dataset.files):
        content = (data / file.name).read_bytes()
        assert (len(content), hashlib.sha256(content).hexdigest()) == (file.size, file.sha256), file.name


@pytest.mark.parametrize(
    ("written", "command"),
    [
        ("gnormplus/GNormPlus_Test.PubTator", "spanbench data get gnormplus"),
        ("genia-term/GENIAcorpus3.02.tgz/GENIAcorpus3.02.xml", "spanbench data get genia-term"),
        ("panel/small.crf", "python examples/panel/prepare.py"),
        ("gnormplus/mine.txt", None),
    ],
)
def test_a_missing_path_names_only_a_command_that_makes_it(tmp_path, written, command):
    with pytest.raises(spanbench.ConfigError) as raised:
        find_input(written, tmp_path)
    assert re.findall("`(.*?)`", raised.value.hint) == ([command] if command else [])


def test_a_file_needs_its_companion_but_not_the_rest_of_its_data_set(write, monkeypatch, tmp_path):
    monkeypatch.setenv("SPANBENCH_DATA", str(tmp_path / "data"))
    gold = write("data/bc2gm/test/GENE.eval", "")
    with pytest.raises(spanbench.ConfigError, match=r"test\.in(?s:.*)data get bc2gm"):
        find_input("bc2gm/test/GENE.eval", tmp_path)
    write("data/bc2gm/test/test.in", "")
    assert find_input("bc2gm/test/GENE.eval", tmp_path) == gold


def test_a_folder_of_ones_own_may_have_a_catalogued_name(write, monkeypatch, tmp_path):
    monkeypatch.setenv("SPANBENCH_DATA", str(tmp_path / "data"))
    own = write("data/acter/texts/corp_fr_01.txt", "")
    assert find_input("acter/texts", tmp_path) == own.parent


@pytest.mark.parametrize(("place", "written"), [("panel/a.crf", "panel/a.crf"), ("data/x/y.tsv", "x/y.tsv")])
def test_the_cache_is_searched_after_the_data_folder(monkeypatch, tmp_path, place, written):
    monkeypatch.setenv("SPANBENCH_DATA", str(tmp_path / "data"))
    path = cache_folder() / place
    path.parent.mkdir(parents=True)
    path.touch()
    assert find_input(written, tmp_path) == path
    assert portable(path) == written
