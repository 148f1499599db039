"""Each key of a JSON record is read, kept, named or refused, and no hint leads to a wrong number."""

import json
import re
from pathlib import Path

import pytest

import spanbench
from spanbench.framework.input.metadata import stated_metadata
from spanbench.framework.running.execution import engine_view
from spanbench.framework.steps import Step

TEXT = "Orla Venn joined Kestrel Works"
TOKENS = TEXT.split()
PERSON, FIRM = {"start": 0, "end": 9, "label": "PER"}, {"start": 17, "end": 30, "label": "ORG"}
DESCRIBED = {"id": "d", "text": TEXT, "target": "PER=secret", "features": [1], "meta": {"year": 1999, "target": "x"}}


def test_unread_keys_are_named(write, load):
    line = {"text": TEXT, "spans": [PERSON | {"type": "name", "negated": False, "note": None}], "draft": [FIRM]}
    corpus = load(write("c.jsonl", [line | {"genre": "news"}]))
    assert corpus.covered == [("Orla Venn", "PER")]
    assert corpus.notes.splitlines() == [
        "c: keys of spans that are kept as attributes: 2 (type; negated)",
        "c: values under keys of documents, not read: 1 (draft)",
        "c: keys of documents that are kept as metadata and not scored: 1 (genre)",
    ]


@pytest.mark.parametrize("label", ["PER", 3])
def test_a_label_under_an_unknown_key_is_not_overlooked(write, load, refusal, label):
    path = write("c.jsonl", [{"text": TEXT, "spans": [{"start": 0, "end": 9, "category": label}]}])
    assert "may be its label: category" in refusal(path)
    assert load(path, label_field="Category").covered == [("Orla Venn", str(label))]
    assert load(path, label_field="none").covered == [("Orla Venn", "_")]


@pytest.mark.parametrize("span", [[0, 9], {"start": 0, "end": 9, "id": "T1", "confidence": 0.5}])
@pytest.mark.parametrize("options", [{}, {"label_field": "none"}])
def test_spans_may_have_no_label(write, load, span, options):
    assert load(write("c.jsonl", [{"text": TEXT, "spans": [span]}]), **options).covered == [("Orla Venn", "_")]


@pytest.mark.parametrize(
    ("gold", "output"),
    [
        ({"text": TEXT, "spans": [PERSON, FIRM]}, {"found": [PERSON]}),
        ({"text": TEXT, "spans": [PERSON, FIRM]}, {"entities": [[0, 9, "PER"]]}),
        (
            {"tokens": TOKENS, "ner_tags": ["B-PER", "I-PER", "O", "B-ORG", "I-ORG"]},
            {"out": ["B-PER", "I-PER", *"OOO"]},
        ),
    ],
)
def test_a_copy_of_the_gold_is_not_scored_as_the_predictions(write, cli, gold, output):
    files = write("gold.jsonl", [gold]), write("system.jsonl", [gold | output])
    refused = cli("score", *files)
    assert refused.status == 2 and "--pred-with field=KEY" in refused.stderr
    assert cli("score", *files, "--pred-with", f"field={min(output)}", "--json").totals["strict"] == (1, 0, 1)


def test_predictions_may_carry_a_key_that_is_named_as_the_gold(write, cli):
    gold = write("gold.jsonl", [{"text": TEXT, "spans": [PERSON, FIRM]}])
    predicted = write("system.jsonl", [{"text": TEXT, "spans": [PERSON], "gold_spans": [PERSON, FIRM]}])
    assert cli("score", gold, predicted, "--json").totals["strict"] == (1, 0, 1)


@pytest.mark.parametrize("beside", [{"words": TOKENS}, {"text": TEXT, "tokens": TOKENS}, {"text": TEXT}])
def test_token_offsets_are_refused_also_after_following_the_hint(write, refusal, beside):
    path = write("c.jsonl", [beside | {"ner": [[0, 1, "PER"], [3, 4, "ORG"]]}])
    assert "text" in beside or "field=" not in refusal(path)
    assert re.search("(may|seem to) count tokens", refusal(path, field="ner"))


def test_character_offsets_beside_tokens(write, load):
    assert load(write("c.jsonl", [{"text": TEXT, "tokens": TOKENS, "spans": [[0, 4, "X"]]}])).covered == [("Orla", "X")]
    path = write("c.jsonl", [{"text": TEXT, "tokens": TOKENS, "spans": [[0, 2, "X"]]}])
    assert load(path, offsets="characters").covered == [("Or", "X")]


def test_no_hint_proposes_parts_of_speech(write, refusal):
    assert "field=KEY" in refusal(write("c.jsonl", [{"tokens": ["Orla"], "pos": ["NNP"], "types": ["B-PER"]}]))


def piece(tag, index, word, begin, score=0.5):
    return {"entity": tag, "index": index, "word": word, "start": begin, "end": begin + len(word), "score": score}


@pytest.mark.parametrize("left_out", ["nothing", "index", "text"])
def test_tokens_from_a_pipeline_are_joined_but_not_across_a_gap(write, load, left_out):
    pieces = [piece("B-X", 1, "Orla", 0), piece("I-X", 2, "Venn", 5, 1), piece("I-X", 4, " Kestrel", 16)]
    line = {"text": TEXT, "entities": [{k: v for k, v in item.items() if k != left_out} for item in pieces]}
    line.pop(left_out, None)
    first, second = load(write("c.jsonl", [line])).mentions
    assert (first[:3], first.score, second.end) == ((0, 9, "X"), 0.75, 24)
    assert left_out == "text" or second.begin == 17


def test_the_words_of_joined_tokens_are_checked(write, refusal):
    line = {"text": TEXT, "entities": [piece("B-X", 1, "Orla", 1), piece("I-X", 2, "Venn", 6)]}
    assert "says 'Orla Venn'" in refusal(write("c.jsonl", [line]))


def test_labels_that_look_like_tags(write, load):
    path = write("c.jsonl", [{"text": TEXT, "spans": [[0, 4, "B-PER"], [5, 9, "I-PER"], [10, 16, "O"]]}])
    assert "tags=true" in load(path).notes and "label O, taken as outside" in load(path).notes
    assert load(path, tags=True).covered == [("Orla Venn", "PER")]
    assert [label for _, label in load(path, tags=False).covered] == ["B-PER", "I-PER", "O"]


@pytest.mark.parametrize(
    ("given", "ids"), [("Paris,_Texas", ("Paris,_Texas",)), ("a;b|c", ("a;b|c",)), (["7", "8"], ("7", "8")), ("-1", ())]
)
def test_a_string_is_one_identifier(write, load, given, ids):
    assert load(write("c.jsonl", [{"text": TEXT, "spans": [PERSON | {"kb_id": given}]}])).mentions[0].ids == ids


@pytest.mark.parametrize("spans", [{"spans": [PERSON]}, {"features": 1}], ids=["annotated", "plain"])
def test_metadata_is_read_and_reaches_no_engine(write, load, spans):
    write("c.jsonl", [DESCRIBED | spans])
    spanbench.convert("c.jsonl", "cas", to="xmi")
    for (document,) in (load("c.jsonl").documents, load("cas").documents):
        assert {"target": "PER=secret", "year": "1999", "meta.target": "x"}.items() < stated_metadata(document).items()
        assert "secret" not in engine_view(document, Step("spy", spanbench.Engine(), ())).cas.to_xmi()


def test_convert_keeps_metadata_or_names_it(write):
    write("c.jsonl", [DESCRIBED | {"spans": [PERSON | {"negated": True}], "odd": "\ud800"}])
    notes = spanbench.convert("c.jsonl", "d.jsonl", to="jsonl").notes
    meta = {"target": "PER=secret", "features": [1], "year": 1999, "meta.target": "x", "odd": "\ud800"}
    assert json.loads(Path("d.jsonl").read_text())["meta"] == meta and "attributes: 1 (negated)" in str(notes)
    spanbench.convert("d.jsonl", "e.jsonl", to="jsonl")
    assert Path("e.jsonl").read_text() == Path("d.jsonl").read_text()
    lost = "metadata entries, which brat cannot hold, left out: 5 (target; features; odd; year; meta.target)"
    assert lost in str(spanbench.convert("c.jsonl", "brat", to="brat").notes)
