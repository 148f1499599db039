"""Run folders, and folders of several systems, in the place of predictions."""

import shutil
from dataclasses import astuple
from pathlib import Path

import pytest
import yaml

import spanbench


def finding(hits):
    return [{"id": f"d{n}", "text": "Ada left", "spans": [[0, 3, "PER"]] * (n < hits)} for n in range(20)]


@pytest.fixture
def run(write):
    def of(name, hits, gold=None, **scoring):
        gold_file = str(write(f"{name}-gold.jsonl", gold or finding(20)))
        config = {
            "corpora": {"test": {"use": "jsonl", "with": {"path": gold_file}}},
            "engines": {"m": {"use": "precomputed", "with": {"path": str(write(f"{name}.jsonl", finding(hits)))}}},
            "consumers": {"s": {"use": "spans", "with": {"match": ["strict"], "resamples": 0} | scoring}},
        }
        return spanbench.run(write("c.yaml", yaml.safe_dump(config)), out=name, jobs=0).folder

    return of


def test_runs_compare_as_their_predictions_do(run, write, cli):
    old, new, gold = run("old", 8), run("new", 17, gold=finding(20)[::-1]), write("gold.jsonl", finding(20))
    (expected,) = spanbench.compare(gold, "old.jsonl", "new.jsonl", match="strict").comparisons
    for inputs, names in [
        ((old, new), ["new/m", "old/m"]),
        ((gold, old, new), ["new/m", "old/m"]),
        ((gold, "old.jsonl", new), ["new/m", "old"]),
    ]:
        results = spanbench.compare(*inputs)
        assert astuple(*results.comparisons)[4:] == astuple(expected)[4:]
        assert [row["system"] for row in results.sections["ranking"]] == names
        assert any("not read from identical files" in note for note in results.notes)
    assert "new/m is higher" in cli("compare", old, new, "--verbose").stdout
    assert not any("identical" in note for note in spanbench.compare(gold, old, "new.jsonl").notes)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("other", "flags", "message"),
    [
        ({"gold": finding(19)}, [], "different gold"),
        ({"gold": [*finding(20), {"id": "more", "text": "x", "spans": []}]}, [], "same documents"),
        ({"ignore_labels": True}, [], "different rules"),
        ({"match": ["sloppy"]}, [], "a matcher is lacking"),
        ({}, ["--only", "PER"], "`only` cannot apply"),
    ],
)
def test_runs_that_are_not_comparable_are_refused(run, cli, other, flags, message):
    outcome = cli("compare", run("old", 8), run("new", 17, **other), *flags)
    assert outcome.status == 2 and message in outcome.stderr


def test_edited_counts_are_refused(run, cli):
    old, new = run("old", 8), run("new", 17)
    counts = new / "documents.tsv"
    counts.write_text(counts.read_text().replace("d0\t1", "d0\t2"))
    assert "do not add up" in cli("compare", old, new).stderr


@pytest.mark.parametrize("packed", [False, True])
def test_a_folder_of_systems_is_taken_as_such(write, packed):
    for name, content in {"a.jsonl": finding(5), "b.jsonl": finding(20), "README.md": "Two systems."}.items():
        write(Path("teams", name), content)
    teams = shutil.make_archive("all", "zip", base_dir="teams") if packed else "teams"
    for command in (spanbench.score, spanbench.compare):
        results = command(write("gold.jsonl", finding(20)), teams, match="strict")
        assert {score.system: score.tp for score in results.scores} == {"a": 5, "b": 20}
        assert any("README.md" in note for note in results.notes)


def test_the_shards_of_one_system_stay_one(write, cli):
    gold = write("gold.jsonl", finding(20))
    write(Path("shards", "1.jsonl"), finding(15)[:10])
    write(Path("shards", "2.jsonl"), finding(15)[10:])
    assert spanbench.score(gold, "shards", match="strict").get().tp == 15
    assert "nothing to compare" in cli("compare", gold, "shards").stderr


def test_a_run_of_one_system_has_nothing_to_compare(run, cli):
    assert "nothing to compare" in cli("compare", run("old", 8)).stderr
