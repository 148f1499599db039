import json

import pytest

TEXT = "Ada saw Köln"
PAIRS = [[TEXT, {"entities": [[0, 3, "PER"]]}], ["Nobody", {"entities": []}]]
PERSON, PLACE = {"start": 0, "end": 3, "label": "PER"}, {"start": 8, "end": 12, "label": "LOC", "kb_id": "Q365"}
DOC = {"text": TEXT, "sents": [{"start": 0, "end": 12}], "tokens": [{"id": 0, "start": 0, "end": 3}]}


@pytest.mark.parametrize("format", ["spacy", None])
@pytest.mark.parametrize(
    "content", [PAIRS, json.dumps(PAIRS), json.dumps(PAIRS, indent=1)], ids=["lines", "array", "tall"]
)
def test_training_pairs(write, load, content, format):
    corpus = load(write("train.json", content), format)
    assert (corpus.texts, corpus.covered) == ([TEXT, "Nobody"], [("Ada", "PER")])


@pytest.mark.parametrize("found", [{"ents": [PLACE]}, {"ents": [], "spans": {"sc": [PLACE], "other": []}}])
def test_doc_to_json(write, load, found):
    corpus = load(write("doc.json", json.dumps(DOC | found, indent=1)))
    assert (corpus.covered, corpus.mentions[0].ids) == ([("Köln", "LOC")], ("Q365",))


def test_entities_and_span_groups_are_not_merged(write, load, refusal):
    path = write("docs.jsonl", [DOC | {"ents": [PERSON], "spans": {"sc": [PLACE]}}])
    assert "both 'ents' and 'spans.sc'" in refusal(path)
    assert load(path, field="ents").covered == [("Ada", "PER")]
    assert load(path, field="spans.sc").covered == [("Köln", "LOC")]


def test_prodigy_answers(write, load):
    lines = [{"text": TEXT, "spans": [PERSON], "answer": answer} for answer in ("accept", "reject", "ignore")]
    corpus = load(write("prodigy.jsonl", lines))
    assert len(corpus.documents) == 1
    assert "rejected or ignored in Prodigy, skipped: 2" in corpus.notes


def test_the_training_json_of_spacy_2_is_refused(write, refusal):
    assert "has no spans" in refusal(
        write("train.json", json.dumps([{"id": 0, "paragraphs": [{"raw": TEXT}]}])), "spacy"
    )
