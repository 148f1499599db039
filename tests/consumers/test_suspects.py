"""Suspect gold, and the file and line of a place in the gold."""

import csv
import json
import random

import pytest

import spanbench
from spanbench.readers.formats.conll.reader import Conll

TEXT = "Qel2 binds ZRP and Qel2 or the ABC family"
FIRST, ZRP, SECOND, ABC = [0, 4, "Gene"], [11, 14, "Gene"], [19, 23, "Gene"], [31, 34, "Gene"]


def records(*spans, id="d1"):
    return [{"id": id, "text": TEXT, "spans": list(spans)}]


def suspects(gold, *systems, **options):
    return spanbench.score(gold, *systems, suspects=True, **options).sections["suspects"]


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t"))


def test_most_systems_must_give_the_same_answer():
    gold = records(FIRST, [11, 18, "Gene"], [24, 26, "Gene"])
    found = suspects(
        gold, records(FIRST, ZRP, SECOND, ABC), records(FIRST, ZRP, SECOND), records([5, 14, "Gene"], SECOND)
    )
    assert [(row["class"], row["gold"], row["proposed"], row["votes"], row["sureness"]) for row in found] == [
        # The gold marks Qel2 once elsewhere: (1 + 1) / (1 + 0 + 2).
        ("spurious", "(none)", "Qel2 [Gene]", 3, pytest.approx(2 / 3)),
        ("missed", "or [Gene]", "(none)", 3, 0.5),
        ("right", "ZRP and [Gene]", "ZRP [Gene]", 2, pytest.approx(1 / 3)),
    ]
    assert [row["rank"] for row in found] == [1, 2, 3]


def test_what_the_gold_does_again_and_again_comes_last():
    gold = records() + records(id="d2") + records(id="d3")
    system = records(ABC) + records(ABC, id="d2") + records(ABC, ZRP, id="d3")
    found = suspects(gold, system, system)
    assert [(row["text"], row["sureness"]) for row in found] == [("ZRP", 0.5), *[("ABC", 0.25)] * 3]


def test_half_is_no_majority_and_an_unanswered_document_is_no_vote():
    gold, other = records(FIRST) + records(id="d2"), records(id="d2")
    assert suspects(gold, records(), records(), gold, gold) == []
    assert suspects(gold, records(), other, other) == []
    [row] = suspects(gold, records(), records(), other, other, other)
    assert (row["votes"], row["systems"], row["voters"]) == (2, 2, "system1, system2")


def test_an_unanswered_sentence_is_no_vote_and_an_export_says_so(write, tmp_path):
    write("gold.conll", "Qel2\tB-Gene\nbinds\tO\n\nZRP\tB-Gene\nfails\tO\n\nABC\tB-Gene\n")
    write("tagger.py", "def tag(text):\n    assert 'fails' not in text\n    return [(0, 4, 'Gene')] * ('Q' in text)\n")
    engine = {"use": "python", "with": {"function": "tagger.py:tag"}, "on_error": "skip"}
    config = {
        "corpora": {"c": {"use": "conll", "with": {"path": "gold.conll"}}},
        "engines": {"a": engine, "b": engine},
        "consumers": {"suspects": {"use": "suspects"}, "export": {"use": "jsonl"}},
    }
    results = spanbench.run(write("run.yaml", json.dumps(config)), out=tmp_path / "run")
    assert [(row["text"], row["votes"], row["systems"]) for row in results.sections["suspects"]] == [("ABC", 2, 2)]
    assert sum("unanswered sentences, written as having no mentions: 1" in note for note in results.notes) == 2


def test_the_scorers_rules_hold():
    system = records([0, 4, "gene"], [11, 14, "Cell"])
    assert len(suspects(records(FIRST), system, system)) == 2
    assert suspects(records(FIRST), system, system, map={"gene": "Gene"}, only=["Gene"]) == []


def test_one_system_is_refused(write, cli, tmp_path):
    outcome = cli("score", write("g.jsonl", records(FIRST)), write("a.jsonl", records()), "--suspects", "s.tsv")
    assert (outcome.status, "two systems or more" in outcome.stderr) == (2, True)
    assert not (tmp_path / "s.tsv").exists()


GOLDS = {
    "gold.pubtator": (f"0|t|None\n\nd1|t|{TEXT}\nd1\t0\t4\tQel2\tGene\nd1\t11\t14\tZRP\tGene\n", 5, 3),
    "gold.jsonl": ([{"id": "0", "text": "None", "spans": []}, *records(FIRST, ZRP)], 2, 2),
    "gold/d1.ann": ("T1\tGene 0 4\tQel2\n\nT2\tGene 11 14\tZRP\n", 3, ""),
    "gold.conll": (
        "# newdoc id = d1\nQel2 B-Gene\nbinds O\nZRP B-Gene\n" + " O\n".join(TEXT.split()[3:]) + " O\n",
        4,
        6,
    ),
}


@pytest.mark.parametrize("name", GOLDS)
def test_file_and_line(write, cli, tmp_path, name):
    content, of_zrp, of_second = GOLDS[name]
    write(name, content), write("gold/d1.txt", TEXT)
    systems = write("a.jsonl", records(FIRST, SECOND)), write("b.jsonl", records(FIRST, SECOND))
    outcome = cli("score", name.partition("/")[0], *systems, "--suspects", "s.tsv", "--errors", "e.tsv")
    assert outcome.status == 0, outcome.stderr
    expected = {"ZRP": (name, str(of_zrp)), "Qel2": (name, str(of_second))}
    assert {row["text"]: (row["file"], row["line"]) for row in rows_of(tmp_path / "s.tsv")} == expected
    errors = [row for row in rows_of(tmp_path / "e.tsv") if row["class"] != "correct"]
    assert {row["text"]: (row["gold_file"], row["gold_line"]) for row in errors} == expected


def test_mentions_of_one_span_have_their_own_lines(write):
    write("gold/d1.txt", TEXT), write("gold/d1.ann", "T1\tgene 0 4\tQel2\nT2\tcell 0 4\tQel2\n")
    found = suspects("gold", records(), records(), map={"gene": "Gene", "cell": "Cell"})
    assert {row["gold"]: row["line"] for row in found} == {"Qel2 [Gene]": 1, "Qel2 [Cell]": 2}


def test_a_relation_has_the_line_of_its_first_argument(write):
    mentions = "T1\tGene 11 14\tZRP\nT2\tGene 0 4\tQel2\n"
    write("gold/d1.txt", TEXT), write("gold/d1.ann", mentions + "R1\tbinds Arg1:T1 Arg2:T2\n")
    write("a/d1.ann", mentions), write("b/d1.ann", mentions)
    [row] = suspects("gold", "a", "b", level="relation")
    assert (row["gold"], row["line"]) == ("ZRP → Qel2 [binds]", 2)


@pytest.mark.parametrize("seed", range(5))
def test_each_line_of_a_conll_file_is_the_tokens_own(write, seed):
    chance, lines = random.Random(seed), ["-DOCSTART- O O", ""]
    while len(lines) < 300:
        lines += chance.choice(
            [[""], ["", ""], ["", "-DOCSTART- O O", ""], ["", "# a remark of some words"], *[[]] * 8]
        )
        lines.append(f"é{len(lines) + 1} {chance.choice(['O', 'B-X', 'I-X'])} {chance.choice(['O', 'B-X'])}")
    path = write("both.conll", chance.choice(["\n", "\r\n"]).join(lines))
    results = spanbench.score(path, errors=True)
    own = [row for row in results.error_rows if row["side"] == "gold" or row["class"] == "spurious"]
    assert len(own) > 50
    assert [row["gold_line"] for row in own] == [int(row["text"].split()[0][1:]) for row in own]
    assert results.scores == spanbench.score(path).scores


def test_a_job_that_does_not_ask_reads_no_lines(write, monkeypatch):
    monkeypatch.setattr(Conll, "read_with_lines", None)
    path = write("gold.conll", "Ada B-PER\nsang O\n")
    assert spanbench.compare(path, path, path, resamples=100).sections["errors"]
    assert [document.origin for document in spanbench.read(path)] == [None]


def test_in_a_run_with_engines(write, tmp_path):
    write("data/gold.conll", "We O\nsaw O\n\nBRCA1 O\nbinds O\n")
    config = {
        "corpora": {"test": {"use": "conll", "with": {"path": "data/gold.conll"}}},
        "engines": {"a": {"use": "rules"}, "b": {"use": "rules"}},
        "consumers": {"doubts": {"use": "suspects"}},
    }
    spanbench.run(write("run.yaml", json.dumps(config)), out="run", jobs=0)
    [row] = rows_of(tmp_path / "run/doubts/test/suspects.tsv")
    assert (row["text"], row["file"], row["line"]) == ("BRCA1", "gold.conll", "4")
