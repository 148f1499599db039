"""`score` and `compare` take the lists of tags that seqeval takes."""

import random

import numpy as np
import pytest

import spanbench

TAGS = ["O", "O", "B-PER", "I-PER", "B-LOC", "I-LOC"]
GOLD = [["B-PER", "O"], [], ["B-LOC"]]


def counts(results, system):
    return {(s.matcher, s.label): (s.tp, s.fp, s.fn) for s in results.scores if s.system == system}


@pytest.mark.parametrize("options", [{}, {"match": "iou:threshold=0.5,partial"}, {"level": "token"}])
def test_each_system_is_counted_as_score_tags_counts_it(options):
    draw = random.Random(0)
    lengths = [draw.randrange(8) for _ in range(60)]
    gold, a, b = ([draw.choices(TAGS, k=length) for length in lengths] for _ in range(3))
    results = spanbench.compare(gold, {"a": a, "b": list(map(np.array, b))}, resamples=100, **options)
    for name, tags in {"a": a, "b": b}.items():
        assert counts(results, name) == counts(spanbench.score_tags(gold, tags, **options), "predicted")
    assert results.comparisons[0].units == 60
    assert any(note.startswith("a: invalid tag transitions") for note in results.notes)


@pytest.mark.parametrize(
    ("predicted", "options", "said"),
    [
        (GOLD[:2], {}, "sentences is 3 in the gold, and 2 in 'a'"),
        ([["B-PER"], [], ["O"]], {}, "tags in sentence 1 is 2 in the gold, and 1 in 'a'"),
        ([["O", "O"], [], ["B_LOC"]], {}, "a sentence 3"),
        ([{"spans": [(0, 1, "PER")]}] * 3, {}, "'gold' is lists of tags, and 'a' is not"),
        (GOLD, {"level": "character"}, "no characters"),
        (GOLD, {"alternatives": "ALTGENE.eval"}, "count characters"),
    ],
)
def test_what_does_not_fit_is_refused(predicted, options, said):
    with pytest.raises(spanbench.SpanbenchError, match=said):
        spanbench.score(GOLD, {"a": predicted}, **options)


def test_a_report_needs_no_text(tmp_path):
    spanbench.compare(GOLD, {"a": GOLD, "b": [["O", "O"], [], ["B-PER"]]}, report="r.html", errors="errors.tsv")
    assert "a has the highest F1" in (tmp_path / "r.html").read_text("utf-8")
    assert "missed" in (tmp_path / "errors.tsv").read_text("utf-8")


@pytest.mark.parametrize("shape", ["records", "named records", "conll", "conll documents"])
@pytest.mark.parametrize("options", [{}, {"level": "token"}])
def test_tags_are_placed_on_the_words_of_the_gold(write, shape, options):
    draw = random.Random(1)
    lengths = [draw.randrange("conll" in shape or bool(options), 8) for _ in range(60)]
    tags, a, b = ([draw.choices(TAGS, k=length) for length in lengths] for _ in range(3))
    words = [draw.choices(["Ada", "é", "New York", "."], k=length) for length in lengths]
    gold = [{"tokens": own, "ner_tags": row} for own, row in zip(words, tags, strict=True)]
    if shape == "named records":
        gold = [record | {"id": f"s{99 - at}"} for at, record in enumerate(gold)]
    elif "conll" in shape:
        sentences = ["".join(map("{}\t{}\n".format, *pair)) + "\n" for pair in zip(words, tags, strict=True)]
        starts = ["-DOCSTART-\tO\n\n" * (shape != "conll" and at % 7 == 0) for at in range(60)]
        gold = write("test.conll", "".join(map(str.__add__, starts, sentences)))
    results = spanbench.compare(gold, {"a": a, "b": b}, resamples=100, errors=True, **options)
    for name, own in {"a": a, "b": b}.items():
        assert counts(results, name) == counts(spanbench.score_tags(tags, own, **options), "predicted")
    assert "New York" in {row["text"] for row in results.error_rows if row["side"] == "predicted"}


@pytest.mark.parametrize(
    ("record", "predicted", "said"),
    [
        ({"tokens": ["Ada"], "tags": ["B-PER"]}, [["O"], ["O"]], "sentences is 1 in the gold, and 2 in 'a'"),
        ({"tokens": ["Ada"], "tags": ["B-PER"]}, [["O", "O"]], "sentence 1 is 1 in the gold, and 2 in 'a'"),
        ({"text": "Ada", "spans": [(0, 3, "PER")]}, [["O"]], "the gold has no tokens"),
    ],
)
def test_tags_that_do_not_fit_the_words_are_refused(record, predicted, said):
    with pytest.raises(spanbench.CorpusError, match=said):
        spanbench.score([record], {"a": predicted})
