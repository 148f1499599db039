"""CSV and TSV with a row for each sentence."""

import csv
import json

import numpy
import pytest

import spanbench
from spanbench.framework.notes import Routine

COLUMNS = {
    "tokens": [["Ada", "'s", '"', ",", "a\\b", "😀", "..."], ["[", "1", "]"], ["New", "York"] * 20],
    "y_true": [["B-PER", *"OOOOOO"], [*"OOO"], ["B-LOC", "I-LOC"] * 20],
    "BERT": [["B-PER", *"OOOOO", "B-PER"], [*"OOO"], ["B-LOC", "I-LOC"] * 20],
    "crf": [[*"OOOOOOO"], [*"OOO"], ["B-LOC", "I-LOC"] * 19 + ["O", "B-LOC"]],
}
CELLS = {
    "python": str,
    "json": json.dumps,
    "array": lambda items: str(numpy.array(items)),
    "numpy items": lambda items: str(list(numpy.array(items))),
    "spaces": " ".join,
}


@pytest.fixture
def saved(tmp_path):
    def save(columns, cell=str, delimiter=",", name="rows.csv", title=()):
        rows = ([number, *map(cell, row)] for number, row in enumerate(zip(*columns.values(), strict=True)))
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as stream:
            csv.writer(stream, delimiter=delimiter).writerows([*title, ["", *columns], *rows])
        return tmp_path / name

    return save


def counts(results):
    return {s.system: (s.tp, s.fp, s.fn) for s in results.scores if s.label is None and s.matcher == "strict"}


@pytest.mark.parametrize("delimiter", ",\t;")
@pytest.mark.parametrize("cell", CELLS)
def test_the_gold_and_the_systems_in_one_file(saved, cell, delimiter):
    path = saved(COLUMNS, CELLS[cell], delimiter, title=[["Run 3"], []] * (delimiter == ";"))
    assert counts(spanbench.score(path)) == {"BERT": (21, 1, 0), "crf": (19, 1, 2)}
    documents = list(spanbench.read(path))
    assert [document.text for document in documents] == list(map(" ".join, COLUMNS["tokens"]))
    assert not any(document.metadata for document in documents)


def test_a_file_for_each_side(saved):
    gold = saved({"tokens": COLUMNS["tokens"], "ner_tags": COLUMNS["y_true"]}, name="gold.csv")
    crf = saved({"Sentence": COLUMNS["tokens"], "tags": COLUMNS["crf"]}, " ".join, name="crf.csv")
    assert list(counts(spanbench.score(gold, crf)).values()) == [(19, 1, 2)]


def test_class_numbers(saved):
    path = saved({"tokens": [["Ada", "left"]], "ner_tags": [[1, 0]]}, CELLS["array"])
    (document,) = spanbench.read(path, options={"class_names": ["O", "B-PER"]})
    assert [mention[:3] for mention in document.gold] == [(0, 3, "PER")]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("['a' 'b'],['O' ... 'O']", "cut short"),
        ("['a' 'b'],", "2 tokens under 'tokens' and 0 tags under 'tags'"),
        ("['a' 'b'],[]", "0 tags"),
        ("['a' 'b'],['O' nan]", "not a list"),
        ("['a' 'b']," + "[" * 5000 + "]" * 5000, "not a list"),
        ("['a', 'b'],['O', 'O']", "more cells"),
    ],
    ids=lambda value: value[:25],
)
def test_a_bad_row_is_named(write, row, message):
    with pytest.raises(spanbench.CorpusError, match=message) as caught:
        spanbench.read(write("rows.csv", "tokens,tags\n" + "['a' 'b'],['O' 'B-X']\n" * 2 + row + "\n"))
    assert caught.value.line == 4


def test_other_readers_come_first(write, cli):
    path = write("spans.csv", "doc_id,start,end,label,text,tags\nd1,0,3,PER,Ada,['O' 'O']\n")
    assert "format: table" in cli("inspect", path).stdout


def test_rows_that_pass_for_conll_are_not_read_as_it(write):
    path = write("rows.tsv", "sentence\tgold\tcrf\n" + "Ada left York\tB-PER O B-LOC\tB-PER O O\n" * 5)
    with pytest.raises(spanbench.CorpusError, match="--format dataset"):
        spanbench.score(path)
    assert counts(spanbench.score(path, format="dataset")) == {"predicted": (5, 0, 5)}


def test_compare_says_why_it_cannot_read_its_one_file(write, cli):
    assert "not recognised" in cli("compare", write("odd.csv", "a,b\nsome,thing\n")).stderr


def test_a_skipped_header_is_routine(write):
    notes = spanbench.score(write("wide.csv", "token,gold,bert,crf\n" + "Ada,B-PER,B-PER,O\nleft,O,O,O\n" * 5)).notes
    assert {type(note) for note in notes if "header and title" in note} == {Routine}
