import json
import sqlite3
from contextlib import closing
from datetime import datetime

import pytest

import spanbench
from spanbench.framework.config.locations import cache_folder
from spanbench.framework.model import Layer, Mention
from spanbench.framework.running.cache.layer_json import layer_from_json, layer_to_json
from spanbench.framework.running.cache.layers import LayerCache
from spanbench.framework.uima.external import ExternalAnnotations, Structure


def tagged(results):
    return {name: engine["tagged"] for name, engine in results.tagging["engines"].items()}


def store():
    (path,) = (cache_folder() / "layers").iterdir()
    return path


def test_a_layer_survives_storage_whole():
    structure = Structure("acme.Pair", {"left": {"ref": "a#1"}, "values": [1, 2.5, "é"]}, "_InitialView", True)
    layer = Layer(
        (Mention(0, 9, "G\ud800", ("1", "2"), 0.1 + 0.2, ((0, 2), (5, 9)), "why"), Mention(3, 4)),
        ids=("7",),
        external=ExternalAnnotations(("<types/>",), {"a#0": structure}, {"other": None}, ("a#0",)),
        has_offsets=False,
        notes=(("kind", "example"),),
    )
    assert layer_from_json(layer_to_json(layer)) == layer
    for mentions in ((), layer.mentions[1:], layer.mentions[::-1], (Mention(0, 1, score=0.0),)):
        assert layer_from_json(layer_to_json(Layer(mentions))) == Layer(mentions)


@pytest.mark.slow
def test_a_second_run_loads_and_tags_nothing_and_gives_the_same_bytes(experiment, cli, tmp_path):
    config = experiment.config(a={"use": "unruly", "spot_check": False}, b={"use": "copy", "in": ["a"], "only": ["X"]})
    first, second = (cli("run", config, "--json", "--out", name) for name in ("one", "two"))
    assert len(experiment.logged("load")) == 1
    assert len(experiment.logged("tag")) == 6
    assert first.stdout == second.stdout == cli("run", config, "--json", "--jobs", 0).stdout
    assert "a: documents seen: 6 (d0; d1; d2; …)" in second.json["notes"]
    manifest = json.loads((tmp_path / "two/manifest.json").read_text())
    report = manifest["tagging"]["engines"]["a"]
    made = f"{datetime.fromisoformat(report.pop('cached_at')).astimezone():%Y-%m-%d %H:%M}"
    assert report == {"cached": 6, "tagged": 0, "unanswered": 0, "errors": [], "checked": 0}
    assert f"a: 6 documents from the cache of {made}\n" in second.stderr
    assert f"b: 6 documents from the cache of {made} (6 checked by tagging them again)\n" in second.stderr


@pytest.mark.slow
def test_a_change_redoes_just_what_depends_on_it(experiment):
    def run(**a):
        engines = {"a": {"use": "unruly", **a}, "b": {"use": "copy", "in": ["a"]}, "c": {"use": "rules"}}
        return tagged(spanbench.run(experiment.config(**engines)))

    assert run() == {"a": 6, "b": 6, "c": 6}
    assert run(timeout=50, on_error="skip") == {"a": 0, "b": 0, "c": 0}
    assert run(map={"GENE": "X"}) == {"a": 0, "b": 6, "c": 0}
    assert run(**{"with": {"label": "Y"}}) == {"a": 6, "b": 6, "c": 0}
    experiment.corpus(["plain"] * 5 + ["changed"])
    assert run() == {"a": 1, "b": 1, "c": 1}
    experiment.plugin.write_text(experiment.plugin.read_text() + "# edited\n")
    assert run() == {"a": 6, "b": 6, "c": 0}


CAS_PLUGIN = """
from dataclasses import dataclass
from cassis import TypeSystem
from spanbench import CasEngine, Engine, Mention, hookimpl

class Writer(CasEngine):
    def type_system(self):
        types = TypeSystem()
        types.create_type("acme.Hit")
        return types

    def process(self, cas):
        cas.add(cas.typesystem.get_type("acme.Hit")(begin=0, end=4))

@dataclass(frozen=True)
class Reader(Engine):
    label: str

    def annotate(self, document):
        return [Mention(hit.begin, hit.end, self.label) for hit in document.cas.select("acme.Hit")]

@hookimpl
def spanbench_engines():
    return {"writer": Writer, "reader": Reader}
"""


@pytest.mark.slow
def test_external_annotations_come_back_from_the_cache(experiment):
    experiment.plugin.write_text(CAS_PLUGIN)
    for label in ("OTHER", "GENE"):
        reader = {"use": "reader", "in": ["a"], "with": {"label": label}}
        results = spanbench.run(experiment.config(a={"use": "writer"}, b=reader))
    assert (tagged(results), results.get(system="b").tp) == ({"a": 0, "b": 6}, 6)


@pytest.mark.slow
def test_opting_out_neither_reads_nor_writes(experiment, cli):
    config = experiment.config(a={"use": "unruly"}, b={"use": "unruly", "with": {"cached": False}})
    spanbench.demo()
    assert cli("run", config, "--no-cache").status == 0
    assert not LayerCache().folder.exists()
    spanbench.run(config)
    assert [holding.engine for holding in LayerCache().holdings()] == ["a"]
    assert "a, b: 6 documents tagged" in cli("run", config, "--no-cache").stderr


@pytest.mark.slow
def test_a_damaged_entry_is_made_again(experiment):
    config = experiment.config(a={"use": "unruly"})
    expected = spanbench.run(config).to_json()
    store().write_bytes(store().read_bytes().replace(b'[0,4,"GENE"', b'[0,3,"GENE"', 1))
    again = spanbench.run(config)
    assert (again.to_json(), tagged(again)) == (expected, {"a": 1})
    assert tagged(spanbench.run(config)) == {"a": 0}


def _other_table(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("DROP TABLE layers; CREATE TABLE layers (other)")


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b"not a database" * 100),
        lambda path: path.write_bytes(path.read_bytes()[:5000]),
        lambda path: path.write_bytes(path.read_bytes()[:4096] + b"\xff" * 20_000),
        _other_table,
    ],
)
def test_a_damaged_store_starts_afresh(damage):
    remarks = []
    cache = LayerCache(remarks.append)
    cache.put("a", {b"key": b"layer"})
    damage(store())
    assert cache.get([b"key"]) == {}
    cache.put("a", {b"key": b"layer"})
    assert cache.get([b"key"])[b"key"].content == b"layer"
    assert remarks == ["the cache was damaged, and was started afresh"]


def test_an_unwritable_cache_does_not_stop_the_run(experiment, cli, write, monkeypatch):
    monkeypatch.setenv("SPANBENCH_CACHE", str(write("a-file", "")))
    outcome = cli("run", experiment.config(a={"use": "unruly"}), "--json")
    assert outcome.totals == {"strict": (6, 0, 0)}
    assert "cannot be written" in outcome.stderr


@pytest.mark.slow
def test_two_runs_share_a_cache(experiment):
    experiment.corpus(["plain"] * 1600)
    config = experiment.config(a={"use": "unruly"})
    runs = [experiment.start("--out", name) for name in ("one", "two")]
    outputs = [run.communicate() for run in runs]
    assert [run.returncode for run in runs] == [0, 0], outputs
    third = spanbench.run(config)
    assert outputs[0][0] == outputs[1][0] == third.to_json()
    assert tagged(third) == {"a": 0}


def test_the_command_shows_and_clears_layers_alone(cli):
    assert "No layers" in cli("cache").stdout
    LayerCache().put("crf", {b"1": b"one", b"2": b"two"})
    (cache_folder() / "data").mkdir()
    (cache_folder() / "data/corpus.txt").write_text("kept")
    assert cli("cache", "show").stdout.splitlines()[1].split()[:2] == ["crf", "2"]
    assert cli("cache", "clear").status == 0
    assert "No layers" in cli("cache").stdout
    assert (cache_folder() / "data/corpus.txt").read_text() == "kept"
