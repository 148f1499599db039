import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest

PLUGIN = Path(__file__).parent / "unruly_plugin.py"


class Experiment:
    """A corpus, and a copy of the plugin whose engines log their work and misbehave on request."""

    def __init__(self, folder, write):
        self.folder, self._write = folder, write
        self.plugin = write("unruly.py", PLUGIN.read_text())
        self.corpus(["plain"] * 6)

    def corpus(self, words):
        """A document for each word, with one gold mention. The words tell the engines what to do."""
        self._write(
            "corpus.jsonl",
            [
                {"id": f"d{n}", "text": f"TP53 {word} {n}", "spans": [{"start": 0, "end": 4, "label": "GENE"}]}
                for n, word in enumerate(words)
            ],
        )

    def config(self, **engines):
        corpora = {"test": {"use": "jsonl", "with": {"path": "corpus.jsonl"}}}
        consumers = {"mentions": {"use": "spans", "with": {"match": ["strict"]}}}
        content = {"plugins": ["unruly.py"], "corpora": corpora, "engines": engines, "consumers": consumers}
        return self._write("config.yaml", json.dumps(content))

    def logged(self, event):
        """What the engines logged under an event."""
        log = self.folder / "log.txt"
        lines = log.read_text().splitlines() if log.exists() else []
        return [line.partition(" ")[2] for line in lines if line.partition(" ")[0] == event]

    def start(self, *options):
        command = [sys.executable, "-m", "spanbench", "run", "config.yaml", "--json", *options]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    @staticmethod
    def wait_until(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, "it did not happen in a minute"
            time.sleep(0.02)

    def wait_until_all_ended(self):
        pids = [int(pid) for pid in self.logged("load") + self.logged("child")]
        assert pids
        self.wait_until(lambda: not any(map(_is_running, pids)))


def _is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def experiment(tmp_path, write):
    return Experiment(tmp_path, write)


class Cluster:
    """A Dask scheduler. Left without an address, Dask would probe the network for one."""

    def __init__(self, experiment):
        self.folder, self.started = experiment.folder, []
        self._start("scheduler", "--port", "0")
        file = self.folder / "cluster.json"
        experiment.wait_until(lambda: file.exists() and file.read_text().strip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def add_workers(self, *arguments, **environment):
        return self._start("worker", *arguments, **environment)

    def _start(self, part, *arguments, **environment):
        loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", part, *loopback, "--scheduler-file", "cluster.json", *arguments]
        environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(self.folder)} | environment
        self.started.append(psutil.Popen(command, env=environment, stderr=subprocess.DEVNULL))
        return self.started[-1]

    def stop(self, process):
        for each in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                each.kill()
        process.wait()
        self.started.remove(process)


@pytest.fixture
def dask(require, experiment):
    require(find_spec("distributed"), "needs the extra dask")
    cluster = Cluster(experiment)
    yield cluster
    for process in list(cluster.started):
        cluster.stop(process)
