"""A plugin's section reaches every output, with no code that knows it."""

import csv
import io
import json
import shutil
from pathlib import Path

import pytest

import spanbench
from spanbench import Column, ConfigError, Results, Section, Table

STORED = Path(__file__).parents[1] / "compatibility" / "0.1"
PLUGIN = Path(__file__).parents[1] / "plugins" / "lengths.py"


def section_of(*tables):
    class Own(Section):
        def tables(self):
            return tables

    results = Results()
    results.add(Own("own", []))
    return results


@pytest.fixture
def ran(cli, write):
    write("a.jsonl", [{"id": "=d", "text": "BRCA1 binds", "spans": [[0, 5, "G"], [6, 8, "G"]]}])
    write("b.jsonl", [{"id": "e", "text": "p53", "spans": [[0, 3, "G"]]}])
    corpora = {name: {"use": "jsonl", "with": {"path": f"{name}.jsonl"}} for name in "ab"}
    write("run.yaml", [{"corpora": corpora, "consumers": {"n": {"use": "acme.lengths"}}}])
    return cli("run", "run.yaml", "--plugin", PLUGIN, "--out", "out", "--jobs", 0)


def test_two_corpora_give_one_table_in_every_output(ran, cli):
    assert [line.split() for line in ran.stdout.splitlines()] == [
        ["lengths"],
        ["corpus", "document", "mean_length"],
        ["a", "=d", "3.5000"],
        ["b", "e", "3.0000"],
    ]
    rows = [{"corpus": "a", "document": "=d", "mean_length": 3.5}, {"corpus": "b", "document": "e", "mean_length": 3}]
    stored = json.loads(Path("out/scores.json").read_text())
    assert (stored["lengths"], list(stored)) == (rows, ["schema", "scores", "lengths", "notes"])
    # From the folder alone, without the plugin.
    assert "|---|---|--:|\n| a | =d | 3.5000 |" in spanbench.table("out", "markdown")
    assert r"corpus & document & mean\_length \\" in spanbench.table("out", "latex")
    assert cli("report", "out", "--table", "json").json == [{"schema": 1, "record": "lengths"} | row for row in rows]
    assert list(csv.reader(io.StringIO(spanbench.table("out", "csv"))))[1] == ["lengths", "a", "'=d", "3.5"]


@pytest.mark.parametrize("damage", ["[]", '{"schema": 1, "tables": {"lengths": [{"columns": [], "rows": 3}]}}'])
def test_a_damaged_file_of_tables_is_named(ran, cli, damage):
    Path("out/tables.json").write_text(damage)
    outcome = cli("report", "out")
    assert outcome.status == 2 and "tables.json: is damaged" in outcome.stderr


def test_only_a_table_that_quotes_nothing_is_in_a_page_without_texts(ran):
    stored = json.loads(Path("out/tables.json").read_text())
    for quotes in (True, False):
        stored["tables"]["lengths"][0]["quotes_corpus"] = quotes
        Path("out/tables.json").write_text(json.dumps(stored))
        spanbench.report("out", out="bare.html", texts=False)
        assert ("mean_length" in Path("bare.html").read_text("utf-8")) is not quotes


@pytest.mark.parametrize(
    ("section", "cause"),
    [
        *((Section(key, []), f"cannot have the key '{key}'") for key in ("scores", "notes", "schema", "sweeps", "")),
        *((Section(key, [{"n": 1}]), "is taken") for key in ("oracles", "costs", "curves", "agreement", "training")),
        (Section("x", [{"a": float("nan")}]), "not JSON compliant"),
        (Section("x", [{"a": {1}}]), "set is not JSON"),
        (Section("x", [{"a": [1]}]), "has a list under 'a'"),
        (Section("x", [{"record": 1}]), "'record' is taken"),
    ],
)
def test_what_cannot_be_stored_is_refused_at_once(section, cause):
    results = Results()
    with pytest.raises(ConfigError, match=cause):
        results.add(section)
    assert not results.sections


def test_only_a_list_is_added_twice():
    class Total(Section):
        def to_json(self):
            return {"total": len(self.rows)}

    results = Results()
    results.add(Total("total", ({"n": n} for n in range(2))))
    assert (results.sections, len(results.tables["total"][0].rows)) == ({"total": {"total": 2}}, 2)
    with pytest.raises(ConfigError, match="taken"):
        results.add(Total("total", []))


def test_intervals_bounds_bold_and_part_credit():
    row = {"f1": 0.5, "f1_low": 0.25, "f1_high": 0.75, "f1_best": True, "p": 0.001, "p_is_bound": True}
    row |= {"d": -0.5, "d_low": -0.75, "d_high": 0.25}
    plain = section_of(Table("t", [row]))
    assert "| **0.5000** (0.250-0.750) | ≤0.0010 | -0.5000 (-0.7500 to 0.2500) |" in spanbench.table(plain)
    latex = spanbench.table(plain, "latex")
    for part in (r"\textbf{0.5000}\\\scriptsize 0.250--0.750", r"$\leq$0.0010", r"\scriptsize $-$0.7500 to 0.2500"):
        assert part in latex
    counts = [Column("tp", format="count").cell({"tp": tp}).text for tp in (0, 100, 100.0, 12.5, 37 / 3)]
    assert counts == ["0", "100", "100", "12.5", "12.33"]


def test_a_table_appears_only_where_it_says():
    results = section_of(Table("a", [{"n": 1}], outputs=["paper"]), Table("b", [{"n": 2}], outputs=["records"]))
    assert spanbench.table(results) == "Table: a\n\n| n |\n|--:|\n| 1 |\n"
    assert spanbench.table(results, "csv").split() == ["record,n", "own,2"]


@pytest.mark.parametrize(("name", "record"), [("terms", "ranking"), ("diagnostics", "diagnostic")])
def test_stored_json_gives_the_tables_of_a_fresh_run(cli, name, record):
    shutil.copytree(STORED / "inputs", ".", dirs_exist_ok=True)
    line = json.loads((STORED / "commands.json").read_text())[name].replace("--json", "").split()
    stored = STORED / "json" / f"{name}.json"
    fresh = cli(*line, "--table", "markdown").stdout
    assert spanbench.table(stored).split("Table: ")[-1].strip() in map(str.strip, fresh.split("Table: "))
    assert record in {row["record"] for row in json.loads(spanbench.table(stored, "json"))}
