"""`validate`, and the example scoring program for Codabench."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import spanbench

PROGRAM = Path(__file__).parents[2] / "examples/codabench"
TEXTS = {"d1": "Qel2 binds ZRP.", "d2": "No Qel2."}
GOOD = [{"id": "d1", "spans": [[0, 4, "Gene"], [5, 14, "Gene"]]}, {"id": "d2", "spans": []}]


@pytest.fixture(params=["jsonl", "folder"])
def texts(request, write):
    if request.param == "jsonl":
        return write("texts.jsonl", [{"id": id, "text": text} for id, text in TEXTS.items()])
    for id, text in TEXTS.items():
        write(f"texts/{id}.txt", text)
    return Path("texts")


def test_a_good_submission_is_valid(cli, texts, write):
    labels = write("labels.txt", "\ufeffGene \r\n\r\nCell line\r\n")
    found = cli("validate", texts, write("s.jsonl", GOOD), "--labels-file", labels, "--json").json
    assert (found["valid"], found["answered"], found["labels"]) == (True, 2, {"Gene": 2})
    assert found["notes"] == ["labels of the list that are never predicted: 1 (Cell line)"]


@pytest.mark.parametrize(
    ("records", "said"),
    [
        (GOOD[:1], "documents with no answer: 1 (d2)"),
        ([{"id": "d1", "spans": [[0, 4, "gene"]]}, GOOD[1]], "'gene' is not in the list"),
        ([{"id": "d1", "spans": [[0, 40, "Gene"]]}, GOOD[1]], "s.jsonl:1"),
        ([{"id": "d1", "spans": [{"start": 0, "end": 4, "label": "Gene", "text": "ZRP"}]}, GOOD[1]], "ZRP"),
        ([*GOOD, {"id": "d3", "spans": []}], "'d3' is not in"),
    ],
)
def test_a_faulty_one_is_not(cli, texts, write, records, said):
    outcome = cli("validate", texts, write("s.jsonl", records), "--labels", "Gene, Disease")
    assert outcome.status == 2 and said in outcome.stderr, outcome.stderr


def test_missing_documents_can_be_allowed(texts, write):
    found = spanbench.validate(texts, write("s.jsonl", GOOD[:1]), labels=["Gene"], allow_missing=True)
    assert not found.problems and found.notes == ["documents with no answer: 1 (d2)"]


def test_tags_are_checked_against_bare_tokens(cli, write):
    tokens = write("test.conll", "Qel2\nbinds\n\nNo\nZRP\n")
    options = "--labels", "Gene", "--gold-format", "conll-untagged"
    tags = "Qel2\tB-Gene\nbinds\tO\n\nNo\tO\nZRP\tB-Gene\n"
    outcome = cli("validate", tokens, write("s.conll", tags), *options)
    assert outcome.status == 0, outcome.stderr
    assert cli("validate", tokens, write("s.conll", tags.replace("No\tO\n", "")), *options).status == 2


@pytest.fixture
def codabench(write, tmp_path):
    """Runs the program's own command, with the folders of Codabench's container under tmp_path."""
    spans = {"d1": [[0, 4, "Gene"], [11, 14, "Gene"]], "d2": [[3, 7, "Gene"]]}
    write("input/ref/gold.jsonl", [{"id": id, "text": text, "spans": spans[id]} for id, text in TEXTS.items()])
    write("input/ref/labels.txt", "Gene\n")
    write("input/res/metadata", "exitCode: null\n")
    Path("output").mkdir()
    _, *words = shlex.split(yaml.safe_load((PROGRAM / "metadata.yaml").read_text())["command"])
    words = [word.replace("/app/program", str(PROGRAM)).replace("/app/", f"{tmp_path}/") for word in words]
    return lambda: subprocess.run([sys.executable, *words], capture_output=True, text=True)


@pytest.mark.parametrize(
    "files",
    [
        {"run/s.jsonl": GOOD, "__MACOSX/run/._s.jsonl": "x"},
        {"d1.ann": "T1\tGene 0 4\tQel2\nT2\tGene 5 14\tbinds ZRP\n", "d2.ann": ""},
    ],
    ids=["a zipped folder", "brat"],
)
def test_the_scoring_program_writes_the_leaderboards_columns(codabench, write, files):
    for name, content in files.items():
        write(f"input/res/{name}", content)
    done = codabench()
    assert done.returncode == 0, done.stderr
    scores = json.loads(Path("output/scores.json").read_text())
    assert (scores["strict_f1"], scores["sloppy_f1"], scores["sloppy_precision"]) == (0.4, 0.8, 1)
    assert "<td>Gene</td>" in Path("output/detailed_results.html").read_text()


def test_the_scoring_program_gives_a_faulty_submission_no_score(codabench, write):
    write("input/res/s.jsonl", GOOD[:1])
    done = codabench()
    assert done.returncode and done.stderr == "error: documents with no answer: 1 (d2)\n"
    assert not list(Path("output").iterdir())


def test_untagged_tokens_give_the_texts_of_the_tagged_file(data, write):
    tagged = data / "wnut17/emerging.test.annotated"
    tokens = write("test.txt", "\n".join(line.split("\t")[0] for line in tagged.read_text("utf-8").split("\n")))
    texts = [
        [(one.id, one.text) for one in spanbench.read(path, format=name)]
        for path, name in [(tagged, "conll"), (tokens, "conll-untagged")]
    ]
    assert texts[0] == texts[1]


def test_a_no_break_space_is_a_token_without_tags_too(write):
    tokens = ["10\xa0000", "\xa0", "cells"]
    [tagged] = spanbench.read(write("tagged.conll", "".join(f"{token}\tO\n" for token in tokens)))
    [bare] = spanbench.read(write("bare.conll", "\r\n".join(tokens)), format="conll-untagged")
    assert bare.text == tagged.text == " ".join(tokens)
