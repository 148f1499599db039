import json

import pytest

import spanbench

TEXT = "\ufeffleft and right lung\r\nkinases 🧬"
SPANS = [
    {"start": 1, "end": 20, "label": "Part", "fragments": [[1, 5], [16, 20]], "ids": ["7", "8"]},
    [6, 9, "part"],  # In the gap of the one above, and so not inside it.
    {"start": 10, "end": 20, "label": "Part", "ids": ["7"]},
    [10, 20, "Part"],
    [10, 16, "Part"],
    [22, 28, "Gene"],
    [22, 28, "Protein"],
    [3, 3, "Gene"],
]


def test_counts_and_oddities_worked_out_on_paper(cli, write):
    other = {"id": "d", "text": " ", "spans": [], "document_ids": ["9"]}
    path = write("c.jsonl", [{"id": "d", "text": TEXT, "spans": SPANS}, other, other])
    found = cli("inspect", path, "--json").json
    oddities = {kind: oddity["count"] for kind, oddity in found.pop("oddities").items()}
    assert any("repeated records" in note for note in found.pop("notes"))
    assert found == {
        **{"schema": 1, "format": "jsonl", "documents": 2, "characters": 32, "mentions": 8, "distinct_mentions": 6},
        **{"labels": {"Part": 4, "Gene": 2, "Protein": 1, "part": 1}, "other_layers": {}, "error": None},
        **{"relations": 0, "relation_labels": {}, "attributes": {}},
        **{"mentions_with_identifiers": 2, "document_identifiers": 1, "distinct_identifiers": 3},
    }
    assert oddities == {
        **{"duplicates": 1, "empty": 1, "several_labels": 1, "nested": 1, "crossing": 2, "discontinuous": 1},
        **{"edge_white_space": 1, "cut_words": 2, "labels_differing_in_case": 2, "repeated_ids": 2, "no_text": 0},
        **{"blank_text": 1, "no_mentions": 1, "crlf": 1, "byte_order_mark": 1, "non_ascii": 1, "non_bmp": 1},
    }
    assert "mentions inside a longer one: 1 (document d, 10-16 'right ')" in cli("inspect", path).stdout


def test_a_clean_corpus(cli, write):
    outcome = cli("inspect", write("c.conll", "Ann\tB-PER\nsings\tO\n"))
    assert (outcome.status, outcome.stderr) == (0, "") and outcome.stdout.endswith("Nothing odd.\n")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.jsonl", [{"id": "d", "spans": [[0, 5, "GENE"], [1, 3, "GENE"]]}]),
        ("p.txt", "d\t0\t5\tBRCA1\tGENE\nd\t1\t3\tRC\tGENE\n"),
        ("d.ann", "T1\tGENE 0 5\tBRCA1\nT2\tGENE 1 3\tRC\n"),
        ("p.eval", "d|0 4|BRCA1\nd|1 2|RC\n"),
    ],
)
def test_predictions_with_no_text(write, name, content):
    found = spanbench.inspect(write(name, content))
    assert (found.documents, found.labels, found.error) == (1, {"GENE": 2}, None)
    assert (found.oddities["no_text"].count, found.oddities["nested"].count) == (1, 1)


def test_documents_after_a_span_outside_its_text_are_counted_too(cli, write):
    items = [{"id": id, "text": "abc", "spans": [[0, end, "X"]]} for id, end in (("a", 9), ("b", 3))]
    outcome = cli("inspect", write("c.jsonl", items), "--json")
    found = json.loads(outcome.stdout)
    assert (outcome.status, found["documents"], found["mentions"]) == (2, 2, 2)
    assert "c.jsonl:1: document a" in found["error"] and found["error"] in outcome.stderr


def test_an_unreadable_file_gives_no_counts(cli, write):
    outcome = cli("inspect", write("c.jsonl", '{"id": "a", "text": "b"}\n{"id": '))
    assert (outcome.status, outcome.stdout) == (2, "") and "c.jsonl:2" in outcome.stderr


def test_real_corpora(data):
    jnlpba = spanbench.inspect(data / "jnlpba/Genia4EReval2.iob2")
    assert (jnlpba.documents, jnlpba.mentions, jnlpba.oddities["repeated_ids"].count) == (404, 8662, 2)
    assert spanbench.inspect(data / "bc2gm/predictions/banner.eval").mentions == 5957


@pytest.mark.parametrize("named", [(), ("--format", "answers")])
def test_a_models_answers_are_not_counted_as_holding_nothing(cli, write, named):
    path = write("answers.jsonl", [{"id": "d1", "answer": "@@Ann## flew."}])
    outcome = cli("inspect", path, "--with", "marks=@@{text}##", *named)
    assert (outcome.status, outcome.stdout) == (2, "")
    assert "a model's answers have no offsets" in outcome.stderr
