import json
import os
import signal
import socket
from importlib.util import find_spec

import psutil
import pytest

import spanbench
from spanbench.api.plugins import make_registry
from spanbench.framework.config.loading import load_pipeline
from spanbench.framework.model import Document
from spanbench.framework.notes import Notes
from spanbench.framework.running.tagging import Tagging

ENGINES = {"a": {"use": "unruly"}, "rules": {"use": "rules"}, "b": {"use": "copy", "in": ["a"], "only": ["X"]}}


@pytest.mark.slow
def test_two_workers_load_a_model_once_each_and_give_the_same_bytes(experiment, cli, tmp_path):
    experiment.corpus(["plain"] * 2100)
    config = experiment.config(**ENGINES)
    assert cli("run", config, "--jobs", 2, "--no-cache", "--out", "two").status == 0
    loads = experiment.logged("load")
    assert len(loads) == len(set(loads)) == 2
    experiment.wait_until_all_ended()
    assert cli("run", config, "--jobs", 0, "--out", "none").status == 0
    for name in ("scores.json", "scores.tsv", "documents.tsv"):
        assert (tmp_path / "two" / name).read_bytes() == (tmp_path / "none" / name).read_bytes()


@pytest.mark.slow
def test_few_batches_are_read_ahead(experiment):
    documents = (Document(str(number), "TP53 plain") for number in range(10_000))
    with Tagging(load_pipeline(experiment.config(a={"use": "unruly"}), make_registry()), jobs=2) as tagging:
        assert next(tagging.annotate(documents, Notes())).id == "0"
        assert len(list(documents)) == 10_000 - 6 * 500


@pytest.mark.slow
@pytest.mark.parametrize(("size", "held"), [(501, 0), (1500, 10**9), (1501, 0)])
def test_batches_started_during_the_check_are_tagged_once_and_in_order(experiment, monkeypatch, size, held):
    monkeypatch.setattr("spanbench.framework.input.shelf._MEMORY_BYTES", held)
    experiment.corpus(["plain"] * size)
    results = spanbench.run(experiment.config(a={"use": "unruly"}), cache=False)
    assert results.document_counts[0].documents == [f"d{number}" for number in range(size)]
    assert (results.get().tp, results.get().fn, len(experiment.logged("tag"))) == (size, 0, size)


@pytest.mark.slow
def test_each_corpus_keeps_its_own_documents_though_they_are_started_early(experiment, write):
    sizes = {"first": 3, "second": 1501, "third": 1, "fourth": 502}
    gene = [{"start": 0, "end": 4, "label": "GENE"}]
    for name, size in sizes.items():
        write(f"{name}.jsonl", [{"id": f"{name}{n}", "text": "TP53 plain", "spans": gene} for n in range(size)])
    config = experiment.config(a={"use": "unruly"})
    corpora = {name: {"use": "jsonl", "with": {"path": f"{name}.jsonl"}} for name in sizes}
    config.write_text(json.dumps(json.loads(config.read_text()) | {"corpora": corpora}))
    results = spanbench.run(config, cache=False)
    expected = {name: [f"{name}{n}" for n in range(size)] for name, size in sizes.items()}
    assert {table.corpus: table.documents for table in results.document_counts} == expected
    assert {name: results.get(corpus=name).tp for name in sizes} == sizes
    assert len(experiment.logged("tag")) == sum(sizes.values())


def test_a_fault_at_the_end_of_a_corpus_stops_the_batches_under_way(experiment, cli, tmp_path):
    experiment.corpus(["hang"] + ["plain"] * 2000)
    with (tmp_path / "corpus.jsonl").open("a") as stream:
        stream.write(json.dumps({"id": "last", "text": "TP53", "spans": [{"start": 0, "end": 99}]}))
    outcome = cli("run", experiment.config(a={"use": "unruly"}), "--out", "run")
    assert (outcome.status, "corpus.jsonl:2002" in outcome.stderr) == (2, True)
    assert not (tmp_path / "run").exists()
    assert not [child for child in psutil.Process().children() if "popen_loky" in " ".join(child.cmdline())]


@pytest.mark.slow
def test_a_worker_killed_from_outside_is_replaced(experiment, tmp_path):
    experiment.corpus(["plain", "wait", "plain"])
    experiment.config(a={"use": "unruly"})
    run = experiment.start()
    try:
        experiment.wait_until(lambda: experiment.logged("waiting"))
        os.kill(int(experiment.logged("load")[0]), signal.SIGKILL)
    finally:
        (tmp_path / "go").touch()
        stdout, stderr = run.communicate()
    assert json.loads(stdout)["scores"][0]["tp"] == 3
    assert "did not happen again" in stderr


@pytest.mark.slow
def test_what_an_engine_prints_stays_off_stdout(experiment):
    experiment.corpus(["chatter"])
    experiment.plugin.write_text(experiment.plugin.read_text() + "print('imported')\n")
    experiment.config(a={"use": "unruly"})
    stdout, stderr = experiment.start().communicate()
    assert json.loads(stdout)["scores"][0]["tp"] == 1
    assert "hello from Python" in stderr
    assert "hello from C" in stderr


def test_an_engine_that_cannot_be_pickled_is_made_anew_in_the_worker(experiment):
    results = spanbench.run(experiment.config(a={"use": "eager", "with": {"label": "X"}}))
    assert results.get(label="X").fp == 6


def test_a_module_in_the_working_folder_does_not_shadow_pythons_own(experiment, write):
    write("tokenize.py", "raise SystemExit('a script of the user')")
    assert spanbench.run(experiment.config(a={"use": "unruly"})).get().tp == 6


def test_jobs_and_a_scheduler_exclude_each_other(cli):
    outcome = cli("run", "demo", "--jobs", 2, "--scheduler", "tcp://127.0.0.1:8786")
    assert outcome.status == 2
    assert "exclude each other" in outcome.stderr


@pytest.mark.slow
def test_a_cluster_gives_the_same_bytes_though_a_worker_is_killed(dask, experiment, cli, tmp_path):
    dask.add_workers("--nworkers", "2", "--nthreads", "1")
    experiment.corpus(["plain"] * 1200 + ["wait"] + ["plain"] * 1200)
    config = experiment.config(**ENGINES, crf={"use": "crf"})
    run = experiment.start("--scheduler", dask.address, "--no-cache")
    try:
        experiment.wait_until(lambda: experiment.logged("waiting") or run.poll() is not None)
        os.kill(int(experiment.logged("waiting")[0]), signal.SIGKILL)
        experiment.wait_until(lambda: len(set(experiment.logged("waiting"))) == 2)
    finally:
        (tmp_path / "go").touch()
        stdout, stderr = run.communicate()
        print(stderr)
    assert run.returncode == 0
    experiment.wait_until_all_ended()
    assert (
        stdout == cli("run", config, "--json", "--no-cache").stdout == cli("run", config, "--json", "--jobs", 2).stdout
    )

    experiment.corpus(["plain", "segfault"])
    outcome = cli("run", config, "--scheduler", dask.address)
    assert outcome.status == 3
    assert "engine 'a', on document 'd1', failed" in outcome.stderr
    assert "last words" in outcome.stderr


@pytest.mark.slow
def test_a_cluster_with_other_code_is_refused(dask, experiment, cli, write, tmp_path, monkeypatch):
    write("here/acme_rules.py", "LIMIT = 1")
    write("there/acme_rules.py", "LIMIT = 2")
    experiment.plugin.write_text(experiment.plugin.read_text() + "def rules():\n    import acme_rules\n")
    monkeypatch.syspath_prepend(tmp_path / "here")
    dask.add_workers("--nthreads", "1", PYTHONPATH=str(tmp_path / "there"))
    outcome = cli("run", experiment.config(a={"use": "unruly"}), "--scheduler", dask.address)
    assert outcome.status == 2
    assert "a worker has other files, code or libraries for engine 'a'" in outcome.stderr


@pytest.mark.slow
def test_a_scheduler_that_does_not_answer_is_a_clear_error(cli, require):
    require(find_spec("distributed"), "needs the extra dask")
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        outcome = cli("run", "demo", "--scheduler", f"tcp://127.0.0.1:{taken.getsockname()[1]}")
    assert outcome.status == 2
    assert "no Dask scheduler answers" in outcome.stderr
