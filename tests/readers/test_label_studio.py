import json

import pytest

from spanbench.framework.input.metadata import stated_metadata

TEXT = "😀 Ada saw Köln."


def span(begin, end, text, *labels, **rest):
    value = {"start": begin, "end": end, "text": text, "labels": list(labels)}
    return {"type": "labels", "from_name": "label", "to_name": "text", "value": value, **rest}


ADA, KOELN = span(2, 5, "Ada", "PER"), span(10, 14, "Köln", "LOC")


def by(user, *results, **rest):
    return {"completed_by": user, "result": list(results), **rest}


def task(*annotations, id=1, **rest):
    return {"id": id, "annotations": list(annotations), "data": {"text": TEXT}, **rest}


@pytest.fixture
def export(write):
    return lambda *tasks: write("export.json", json.dumps(list(tasks), indent=1))


@pytest.mark.parametrize(
    "content",
    [
        [task(by(1, ADA), predictions=[])],
        task(by(1, ADA)),
        [{"id": 1, "completions": [{"result": [ADA]}], "data": {"text": TEXT}}],
        [{"id": 1, "text": TEXT, "label": [ADA["value"]], "annotator": 1, "annotation_id": 4}],
    ],
    ids=["current", "single task", "old", "JSON-MIN"],
)
def test_shapes(write, load, content):
    corpus = load(write("export.json", json.dumps(content)))
    assert (corpus.ids, corpus.covered, corpus.notes) == (["1"], [("Ada", "PER")], "")


def test_as_people_save_it(write, load, resaved):
    assert load(write("e.json", resaved(json.dumps([task(by(1, ADA))], indent=1)))).covered == [("Ada", "PER")]


def test_early_versions_count_utf16_units(export, load):
    corpus = load(export(task(by(1, span(3, 6, "Ada", "PER")))))
    assert corpus.mentions[0][:2] == (2, 5)
    assert "UTF-16 units, converted" in corpus.notes


def test_a_line_break_in_a_mention(export, load):
    path = export(task(by(1, span(0, 8, "Ada\\nKing", "PER")), data={"text": "Ada\nKing"}))
    assert load(path).covered == [("Ada\nKing", "PER")]


def test_several_annotators_are_never_merged(export, load, refusal):
    path = export(task(by(1, ADA), by({"id": 2, "email": "b@example.org"}, KOELN)), task(by(1, ADA), id=2))
    assert "task 1: has 2 annotations, by 1, 2" in refusal(path)
    assert "Valid names: 1, 2, b@example.org" in refusal(path, annotator="7")
    corpus = load(path, annotator="b@example.org")
    assert (corpus.ids, corpus.covered) == (["1"], [("Köln", "LOC")])
    assert "by others, skipped: 2" in corpus.notes and "left out: 1 (2)" in corpus.notes


def test_several_annotators_in_json_min(export, load, refusal):
    rows = [
        {"id": 1, "text": TEXT, "ner": [s["value"]], "annotator": n, "annotation_id": n}
        for n, s in [(1, ADA), (2, KOELN)]
    ]
    assert "has 2 annotations" in refusal(export(*rows))
    assert load(export(*rows), annotator="2").covered == [("Köln", "LOC")]


def test_cancelled_and_missing_annotations_are_no_gold(export, load):
    cancelled = by(2, KOELN, was_cancelled=True)
    corpus = load(export(task(cancelled, by(1, ADA)), task(cancelled, id=2), task(id=3), task(by(1), id=4)))
    assert (corpus.ids, corpus.covered) == (["1", "4"], [("Ada", "PER")])
    assert "cancelled annotations, skipped: 2" in corpus.notes and "left out: 2 (2; 3)" in corpus.notes


def test_predictions_beside_annotations(export, cli):
    path = export(task(by(1, ADA), predictions=[{"model_version": "v1", "result": [KOELN]}]))
    guessed = cli("score", path, path)
    assert guessed.status == 2 and "--pred-with source=predictions" in guessed.stderr
    outcome = cli("score", path, path, "--pred-with", "source=predictions", "--json")
    assert outcome.totals["strict"] == (0, 1, 1)
    assert "predictions beside the annotations, not read" in str(outcome.json["notes"])


def test_predictions_alone(export, load, refusal):
    path = export(task(predictions=[{"model_version": v, "result": [span(2, 5, "Ada", v, score=0.5)]} for v in "ab"]))
    assert "has no annotations, only predictions" in refusal(path)
    assert "has 2 predictions, by a, b" in refusal(path, source="predictions")
    (mention,) = load(path, source="predictions", annotator="b").mentions
    assert (mention.label, mention.score) == ("b", 0.5)


def test_predictions_listed_by_number(export, load, refusal):
    path = export(task(by(1, ADA), predictions=[17]))
    assert load(path).covered == [("Ada", "PER")]
    assert "by number only" in refusal(path, source="predictions")


def test_other_results_are_counted(export, load):
    corpus = load(export(task(by(1, span(2, 5, "Ada", "PER", "NAME"), {"type": "relation"}))))
    assert corpus.covered == [("Ada", "PER"), ("Ada", "NAME")]
    assert "several labels" in corpus.notes and "skipped: 1 (relation)" in corpus.notes


def test_fields_of_the_data(export, load, refusal):
    path = export(task(by(1, ADA), data={"pmid": "77", "body": TEXT}))
    assert "could be any of pmid, body" in refusal(path)
    assert load(path, text_field="body").texts == [TEXT]
    assert load(path, id_field="pmid").ids == ["77"]


@pytest.mark.parametrize(
    ("results", "words"),
    [
        ([{"value": {"start": "/p[1]", "startOffset": 0, "labels": ["X"]}}], "HTML"),
        ([ADA, KOELN | {"to_name": "title"}], "several texts"),
        ([{"type": "labels", "value": {"labels": ["X"]}}], "offset is missing"),
        ([span(6, 9, "Ada", "PER")], "says 'Ada'"),
    ],
)
def test_refusals(export, refusal, results, words):
    assert words in refusal(export(task(by(1, *results))))


def taxonomy(*paths, **value):
    return {"type": "taxonomy", "from_name": "kind", "to_name": "text", "value": {"taxonomy": list(paths), **value}}


def test_spans_of_a_taxonomy(export, load):
    city = taxonomy(["Place", "City"], start=10, end=14, text="Köln")
    corpus = load(export(task(by(1, city, taxonomy(["News"])))))
    assert corpus.covered == [("Köln", "Place/City")] and "skipped: 1 (taxonomy)" in corpus.notes
    assert load(export({"text": TEXT, "kind": [city["value"]], "annotation_id": 1})).covered == corpus.covered


def test_a_taxonomy_that_classifies_labelled_spans_is_read_on_request(export, load):
    path = export(task(by(1, KOELN, taxonomy(["City"], start=10, end=14))))
    assert load(path).covered == [("Köln", "LOC")] and "skipped: 1 (kind)" in load(path).notes
    assert load(path, from_name="kind").covered == [("Köln", "City")]


@pytest.mark.parametrize(
    "tasks",
    [
        [task(by(1, ADA)), task(by(1, KOELN | {"from_name": "places"}), id=2)],
        [{"text": TEXT, "label": [ADA["value"]], "places": [KOELN["value"]], "annotation_id": 1}],
    ],
    ids=["full", "JSON-MIN"],
)
def test_two_sets_of_labels(export, load, refusal, tasks):
    path = export(*tasks)
    assert "2 sets of labels: label, places" in refusal(path)
    assert "Did you mean 'places'" in refusal(path, from_name="place")
    assert load(path, from_name="places").covered == [("Köln", "LOC")]
    assert load(path, from_name="label, places").covered == [("Ada", "PER"), ("Köln", "LOC")]


@pytest.mark.parametrize(("text", "end"), [("/data/upload/3/a b.txt", 5), ("s3://notes/a.txt", 90)])
def test_an_address_in_place_of_the_text(export, refusal, text, end):
    assert 'valueType="url"' in refusal(export(task(by(1, span(0, end, None, "PER")), data={"text": text})))


def test_a_text_may_be_an_address(export, load):
    path = export(task(by(1, span(8, 19, None, "HOST")), data={"text": "https://example.org"}))
    assert load(path).covered == [("example.org", "HOST")]


def test_other_keys_are_kept_or_named(export, load):
    answer = by(1, ADA | {"meta": {"text": ["Q7259"]}}, ground_truth=True)
    corpus = load(export(task(answer, data={"text": TEXT, "genre": "news"}, meta={"year": 1843}, drafts=[{"id": 1}])))
    assert stated_metadata(corpus.documents[0]) == {"genre": "news", "year": "1843"}
    assert "keys of spans, not read: 1 (meta)" in corpus.notes and "2 (drafts; ground_truth)" in corpus.notes
