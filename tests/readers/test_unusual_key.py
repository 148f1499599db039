"""Mentions under a key that a script made up."""

import pytest

import spanbench
from spanbench.framework.input import shards

WORDS = {"tokens": ["Ada", "left", "York"], "text": "Ada left York"}
TAGS = ["B-PER", "O", "B-LOC"], ["B-PER", "O", "O"]
SPANS = [[0, 3, "PER"], [9, 13, "LOC"]], [{"start": 0, "end": 3, "label": "PER"}]
GOLD = [WORDS | {"ner_tags": TAGS[0]}]


@pytest.mark.parametrize("keys", [("y_true", "y_pred"), ("gold", "predictions"), ("true_labels", "bert")])
@pytest.mark.parametrize("values", [TAGS, SPANS])
def test_each_side_reads_its_own_key_of_one_file(write, keys, values):
    path = write("both.jsonl", [WORDS | dict(zip(keys, values, strict=True)) | {"pos": ["NNP", "VBD", "NNP"]}])
    results = spanbench.score(path, path, match="strict")
    assert (results.get().tp, results.get().fp, results.get().fn) == (1, 0, 1)
    assert all(f"those under '{key}' are read" in " ".join(results.notes) for key in keys)


@pytest.mark.parametrize(
    "lists",
    [
        {"bert": TAGS[0], "crf": TAGS[1]},
        {"y_true": TAGS[0]},
        {"target": TAGS[0]},
        {"chunks": ["B-NP", "B-VP", "B-NP"]},
        {"copied": TAGS[0], "pred": [1, 0, 0]},
    ],
)
def test_what_may_not_be_the_predictions_is_refused(lists):
    with pytest.raises(spanbench.CorpusError) as refused:
        spanbench.score(GOLD, [WORDS | lists])
    assert "field=" in refused.value.hint


def test_offsets_that_count_tokens_are_still_refused():
    with pytest.raises(spanbench.CorpusError, match="count tokens"):
        spanbench.score(GOLD, [{"text": WORDS["text"], "pred": [[0, 1, "PER"], [2, 3, "LOC"]]}])


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_key_is_chosen_for_the_whole_file(write, monkeypatch, jobs):
    monkeypatch.setattr(shards, "_LEAST_BYTES", 5000)
    gold = write("gold.jsonl", GOLD * 1200)
    records = [WORDS | {"pred": SPANS[1] * (number >= 600)} for number in range(1200)]
    assert spanbench.score(gold, write("a.jsonl", records), match="strict", jobs=jobs).get().tp == 600
    records[-1]["other"] = SPANS[0]
    with pytest.raises(spanbench.CorpusError, match="both 'pred' and 'other'"):
        spanbench.score(gold, write("b.jsonl", records), jobs=jobs)


@pytest.mark.parametrize("key", ["ner_tags", "labels", "preds"])
def test_tags_need_tokens_which_may_be_called_words(key):
    assert spanbench.score(GOLD, [{"words": WORDS["tokens"], key: TAGS[1]}], match="strict").get().recall == 0.5
    with pytest.raises(spanbench.CorpusError, match="and no tokens" if key != "ner_tags" else "has no spans"):
        spanbench.score(GOLD, [{key: TAGS[1]}])
    named = {"mapping": {"tokens": "toks"}, "field": key}
    assert spanbench.score(GOLD, [{"toks": WORDS["tokens"], key: TAGS[1]}], match="strict", pred_options=named).get().tp


def test_a_text_under_another_key_is_pointed_out_with_an_option_that_works(write, cli):
    records = [{"id": n, "sentence": "Ada left", "spans": [{"start": 0, "end": 3, "label": "PER"}]} for n in range(3)]
    path = write("gold.jsonl", records)
    assert sum("--with mapping.text=sentence" in note for note in cli("score", path, path, "--json").json["notes"]) == 1
    assert cli("score", path, path, "--with", "mapping.text=sentence", "--json").json["notes"] == []
