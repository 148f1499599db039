"""No output takes the place of an input or of another output, and tables keep their rows."""

import csv
import io
import shutil
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import spanbench
from spanbench.framework.storage.run_folder import chosen_folder

GOLD = [{"id": f"d{n}", "text": "BRCA1 and p53", "spans": [[0, 5, "G"], [10, 13, "P"]]} for n in range(3)]
CONFIG = """
corpora: {c: {use: jsonl, with: {path: %s}}}
engines: {a: {use: rules}}
consumers: {s: {use: spans, with: {resamples: 0}}, x: {use: jsonl}}
"""


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def inputs(write, cli):
    """Files, and a run `o` that wrote a corpus, with links to it."""
    for name in ("gold.jsonl", "a.jsonl", "b.jsonl", "folder/gold.jsonl"):
        write(name, GOLD)
    write("run.yaml", CONFIG % "gold.jsonl")
    spanbench.run("run.yaml", out="o", jobs=0)
    write("base.json", Path("o/scores.json").read_bytes())
    write("reads.yaml", CONFIG % "o/x/c/gold.jsonl")
    write("includes.yaml", "include: [o/config.yaml]")
    write("plugin.py", "import spanbench\n@spanbench.hookimpl\ndef spanbench_matchers():\n    return {'m': max}")
    write("terms.txt", "gene\n")
    with zipfile.ZipFile("packed.zip", "w") as archive:
        archive.write("gold.jsonl")
    Path("linked").mkdir()
    links = {"link.jsonl": "o/x/c/gold.jsonl", "linked/gold.jsonl": "../o/x/c/gold.jsonl", "to-o": "o"}
    links |= {"zip.tsv": "packed.zip", "plugin.tsv": "plugin.py", "base.html": "base.json", "terms.html": "terms.txt"}
    for link, target in links.items():
        Path(link).symlink_to(target)


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        "sweep o/x/c/gold.jsonl a.jsonl b.jsonl --out o",
        "sweep gold.jsonl a.jsonl link.jsonl --out o",
        "sweep linked a.jsonl b.jsonl --out to-o",
        "sweep gold.jsonl a.jsonl b.jsonl --out r.html/run --report r.html",
        "run reads.yaml --out o",
        "run o/config.yaml --out o",
        "run includes.yaml --out o",
        "run run.yaml --out o --baseline to-o",
        "score gold.jsonl a.jsonl --baseline base.json --errors base.json",
        "compare gold.jsonl a.jsonl gold.jsonl a.jsonl --baseline base.json --suspects base.json",
        "score gold.jsonl a.jsonl --baseline base.json --report base.html",
        "score gold.jsonl a.jsonl --baseline o --errors o/scores.tsv",
        "score gold.jsonl a.jsonl --errors r.htm --report r.htm",
        "score gold.jsonl a.jsonl --seen-in b.jsonl --errors b.jsonl",
        "score gold.jsonl a.jsonl --plugin plugin.py --errors plugin.tsv",
        "agree gold.jsonl a.jsonl --plugin plugin.py --disagreements plugin.tsv",
        "score packed.zip/gold.jsonl a.jsonl --errors zip.tsv",
        "score linked a.jsonl --errors o/x/c/gold.jsonl",
        "compare folder a.jsonl b.jsonl --errors folder/errors.jsonl",
        "terms terms.txt terms.txt --report terms.html",
        "convert linked o/x/c/gold.jsonl --to jsonl --overwrite",
        "train gold.jsonl --out gold.jsonl",
        "report o --out o/report.html",
    ],
)
def test_an_output_never_costs_an_input_or_another_output(cli, inputs, command):
    before = everything()
    outcome = cli(*command.split())
    assert outcome.status == 2
    assert "the input" in outcome.stderr or "another output" in outcome.stderr
    assert everything() == before


def test_the_python_functions_refuse_too(inputs):
    with pytest.raises(spanbench.SpanbenchError, match="would replace the input"):
        spanbench.sweep("link.jsonl", "a.jsonl", "b.jsonl", out="o")
    with pytest.raises(spanbench.SpanbenchError, match="would replace the input"):
        spanbench.run("o/config.yaml", out="o")


def test_outputs_beside_the_inputs_are_written(cli, inputs):
    assert cli("sweep", "o/../gold.jsonl", "a.jsonl", "b.jsonl", "--out", "o").status == 0
    shutil.copy("o/scores.json", "base.json")
    assert cli("sweep", "folder", "a.jsonl", "b.jsonl", "--out", "folder/run").status == 0


def test_runs_that_start_together_get_a_folder_each():
    together = threading.Barrier(8, timeout=60)

    def choose(_):
        together.wait()
        with chosen_folder(None, "x") as folder:
            together.wait()
            return folder.name

    with ThreadPoolExecutor(8) as threads:
        assert sorted(threads.map(choose, range(8))) == ["x", *(f"x-{n}" for n in range(2, 9))]


def rows_of(text, delimiter):
    return list(csv.DictReader(io.StringIO(text, newline=""), delimiter=delimiter))


@pytest.mark.parametrize("line_end", ["\r", "\n", "\r\n"])
def test_a_line_end_in_an_id_or_label_stays_in_its_cell(write, line_end):
    id, label = f"d{line_end}=1+1", f"G{line_end}=2+2"
    write("gold.jsonl", [{"id": id, "text": "BRCA1", "spans": [[0, 5, label]]}])
    write("run.yaml", (CONFIG % "gold.jsonl").replace("x: {use: jsonl}", "e: {use: errors}"))
    results = spanbench.run("run.yaml", out="o", jobs=0)
    for name in ("e.tsv", "e.csv"):
        spanbench.score("gold.jsonl", "gold.jsonl", errors=name)
    write("table.csv", spanbench.table(results, "csv"))
    tables = [*Path().rglob("*.tsv"), *Path().glob("*.csv")]
    assert len(tables) >= 6
    for table in tables:
        rows = rows_of(table.read_bytes().decode(), "," if table.suffix == ".csv" else "\t")
        cells = [cell for row in rows for cell in row.values()]
        assert None not in cells and not any(cell.startswith("=") for cell in cells), table
        assert id in cells or label in cells, table


def test_a_sweep_signs_its_label_rules_as_score_does_and_applies_them_once(inputs):
    options = {"map": {"G": "P", "P": "G"}, "only": ["G"], "match": "strict"}
    scored = spanbench.score("gold.jsonl", "a.jsonl", **options).get()
    swept = spanbench.sweep("gold.jsonl", "a.jsonl", "b.jsonl", out="swept", **options)
    assert "map:G=P,P=G|only:G" in scored.signature
    assert {score.signature for score in swept.scores} == {scored.signature}
    assert swept.sections["sweeps"][0]["measures"]["mention"]["signature"] == scored.signature
    assert swept.get(system="a", label="G").tp == scored.tp == 3
    assert spanbench.run("swept/best.yaml", jobs=0).get().signature == scored.signature
