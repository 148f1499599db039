import pytest

TEXT = "Ada saw Köln"


def span(begin, end, label, **rest):
    return {"start_offset": begin, "end_offset": end, "label": label, **rest}


@pytest.mark.parametrize("format", ["doccano", None])
@pytest.mark.parametrize(
    "line",
    [
        {"text": TEXT, "label": [[0, 3, "PER"]], "Comments": []},
        {"data": TEXT, "label": [[0, 3, "PER"]]},
        {"text": TEXT, "labels": [[0, 3, "PER"]], "meta": {}},
        {"text": TEXT, "annotations": [span(0, 3, "PER", user=1)]},
        {"text": TEXT, "entities": [span(0, 3, "PER", id=5)], "relations": []},
    ],
)
def test_shapes(write, load, line, format):
    corpus = load(write("all.jsonl", [{"id": 9, **line}]), format)
    assert (corpus.ids, corpus.covered, corpus.notes) == (["9"], [("Ada", "PER")], "")


def test_relations_are_counted(write, load):
    path = write("all.jsonl", [{"text": TEXT, "entities": [span(0, 3, "PER")], "relations": [{}, {}]}])
    assert "relations, skipped: 2" in load(path).notes


def test_several_annotators(write, load, refusal):
    path = write("all.jsonl", [{"text": TEXT, "annotations": [span(0, 3, 1, user=1), span(8, 12, 2, user=2)]}])
    assert "2 annotators (1, 2) are read as one layer" in load(path).notes
    assert load(path, annotator="2").covered == [("Köln", "2")]
    assert "no span by the annotator '3'" in refusal(path, annotator="3")


def test_offsets_that_drift_after_crlf_are_noted(write, load):
    assert "CRLF" in load(write("all.jsonl", [{"text": "Hi\r\nsaw Ada.", "label": [[7, 10, "PER"]]}])).notes
