"""What a release stored and offered still works. See README.md here: mend the code, never the stored files."""

import json
import runpy
import shutil
from pathlib import Path

import pytest
import yaml

import spanbench

HERE = Path(__file__).parent
RELEASES = sorted(path.parent for path in HERE.glob("*/inputs"))
# Wording may improve, and NumPy does not promise the same random draws for ever. Of these only the type is kept.
FREE = ("notes", "description", "examples", "intervals", "_low", "_high")


def load(path):
    return json.loads(Path(path).read_text("utf-8"))


def losses(stored, current, place=""):
    """Where `current` lacks or changes something that is in `stored`."""
    if isinstance(stored, dict) and isinstance(current, dict):
        free = FREE + ("p_value", "p_uncorrected") * str(stored.get("test")).endswith("bootstrap")
        for key, value in stored.items():
            if key not in current:
                yield f"{place}/{key} is gone"
            elif not key.endswith(free) or type(value) is not type(current[key]):
                yield from losses(value, current[key], f"{place}/{key}")
    elif isinstance(stored, list) and isinstance(current, list) and len(stored) == len(current):
        for number, pair in enumerate(zip(stored, current, strict=True)):
            yield from losses(*pair, f"{place}/{number}")
    elif current != (pytest.approx(stored) if isinstance(stored, float) else stored):
        yield f"{place} was {stored!r} and is {current!r}"


def broken_promises(stored, current):
    for owner, parts in stored.items():
        if owner not in current:
            yield f"{owner} is gone"
            continue
        now = current[owner]
        yield from (f"{owner}: {part} was '{was}'" for part, was in parts.items() if now.get(part) != was)
        yield from (f"{owner}: {part} is newly required" for part in now.keys() - parts if "required" in now[part])


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request, tmp_path, monkeypatch):
    """A copy of a release's folder, whose inputs are the working folder and the data folder."""
    copy = shutil.copytree(request.param, tmp_path / "release")
    monkeypatch.chdir(copy / "inputs")
    monkeypatch.setenv("SPANBENCH_DATA", str(copy / "inputs"))
    return copy


def test_names_flags_and_parameters_are_kept(release):
    current = runpy.run_path(str(HERE / "snapshot.py"))["surface"]()
    assert list(broken_promises(load(release / "surface.json"), current)) == []


def test_additions_pass_and_changes_do_not():
    stored = {"f": {"x": "default 1"}}
    assert not list(broken_promises(stored, {"f": {"x": "default 1", "y": "default 2"}, "g": {"z": "required"}}))
    for current in {}, {"f": {}}, {"f": {"x": "default 2"}}, {"f": {"x": "default 1", "y": "required"}}:
        assert list(broken_promises(stored, current))
    stored = {"rows": [{"f1": 0.5}], "notes": ["a"]}
    assert not list(losses(stored, {"rows": [{"f1": 0.5, "new": 1}], "notes": []}))
    for rows in [], [{}], [{"f1": 0.51}]:
        assert list(losses(stored, {"rows": rows, "notes": ["a"]}))


def test_json_outputs_keep_their_keys_and_values(release, cli):
    for name, line in load(release / "commands.json").items():
        outcome, written = cli(*line.split()), Path(f"{name}.json")
        assert outcome.status == 0, outcome.stderr
        current = load(written) if written.exists() else outcome.json
        assert list(losses(load(release / "json" / written.name), current, name)) == []
        assert {record["schema"] for record in (current if isinstance(current, list) else [current])} == {1}


@pytest.mark.parametrize(
    "line",
    ["data list", "train gold.pubtator --runs 1 --out new.crf", "meddoprof -g d.ann -p d.ann -s ner"],
)
def test_the_other_json_outputs_have_a_version(release, cli, line):
    Path("d.ann").write_text("T1\tPROFESION 0 4\tjuez\n")
    assert cli(*line.split(), "--json").json["schema"] == 1


def test_stored_json_is_a_baseline(release, cli):
    options = "--match", "strict,sloppy", "--baseline", release / "json/score.json"
    assert cli("score", "gold.pubtator", "a.jsonl", *options).status == 0
    shutil.copy("b.jsonl", "a.jsonl")
    assert cli("score", "gold.pubtator", "a.jsonl", *options).status == 1


@pytest.mark.parametrize("config", ["inputs/config.yaml", "run/config.yaml"])
def test_a_stored_config_gives_the_stored_run(release, cli, config):
    stored, new = release / "run", release / "new"
    outcome = cli("run", release / config, "--jobs", 0, "--out", new, "--baseline", stored, "--json")
    assert list(losses(load(stored / "scores.json"), outcome.json)) == []
    manifests = [load(folder / "manifest.json") for folder in (stored, new)]
    assert set(manifests[0]) <= set(manifests[1]) and set(manifests[0]["files"]) <= set(manifests[1]["files"])
    assert manifests[1]["schema"] == yaml.safe_load((new / "config.yaml").read_text("utf-8"))["schema"] == 1
    assert cli("diff", stored, new).status == 0
    for table in stored.rglob("*.tsv"):
        headers = [path.read_text("utf-8").split("\n")[0] for path in (table, new / table.relative_to(stored))]
        assert set(headers[0].split("\t")) <= set(headers[1].split("\t"))


def test_a_stored_run_is_drawn_again(release, cli):
    outcome = cli("report", release / "run", "--out", "again.html")
    assert (outcome.status, outcome.stderr) == (0, "")
    assert "<svg" in Path("again.html").read_text("utf-8").replace("\\u003c", "<")
    rows = [row for row in cli("report", release / "run", "--table", "json").json if row["record"] == "score"]
    assert list(losses(load(release / "run/scores.json")["scores"], rows)) == []
    printed = cli("report", release / "run", "--table", "csv").stdout
    for file in release.glob("run/tables.json"):
        for key, tables in load(file)["tables"].items():
            records = [table["record"] or key for table in tables if "records" in table["outputs"] and table["rows"]]
            assert all(f"\n{record}," in printed for record in records)


@pytest.mark.parametrize(
    ("file", "line"),
    [
        ("run/manifest.json", "report ../run"),
        ("run/scores.json", "report ../run"),
        ("json/score.json", "score gold.pubtator a.jsonl --baseline ../json/score.json"),
        ("inputs/config.yaml", "plan config.yaml"),
    ],
)
def test_a_later_format_is_refused(release, cli, file, line):
    text = (release / file).read_text("utf-8")
    (release / file).write_text(text.replace('schema": 1', 'schema": 99').replace("schema: 1", "schema: 99"), "utf-8")
    outcome = cli(*line.split())
    assert outcome.status == 2 and "newer spanbench" in outcome.stderr


def test_a_stored_model_finds_the_names_that_it_learnt(release):
    Path("crf.yaml").write_text(
        "corpora: {c: {use: pubtator, with: {path: gold.pubtator}}}\n"
        "engines: {e: {use: crf, with: {model: ../model.crf}}}"
    )
    score = spanbench.run("crf.yaml", jobs=0).get(matcher="strict")
    assert (score.tp, score.fp, score.fn) == (load(release / "json/inspect.json")["mentions"], 0, 0)


def test_a_stored_export_holds_the_corpus(release):
    def content(path):
        return [(d.id, d.text, d.gold, d.gold_relations) for d in spanbench.read(path)]

    assert content(release / "xmi") == content("gold.pubtator") != []
    for export in release.glob("exports/*"):
        assert content(export) == content("linked.jsonl") != []
