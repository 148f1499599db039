import numpy as np
import pytest

import spanbench
from spanbench import CorpusError, score_spans, score_tags


def strict(results):
    total = results.get(matcher="strict")
    return total.tp, total.fp, total.fn


@pytest.mark.parametrize(
    "tags",
    [
        "B-PER I-PER B-PER O B-LOC",
        "I-PER I-PER B-PER O I-LOC",
        "B-PER E-PER S-PER O S-LOC",
        "B-PER L-PER U-PER 0 U-LOC",
        "b-PER i-PER b-PER o b-LOC",
    ],
)
def test_every_scheme_gives_the_same_mentions(tags):
    results = score_tags([["B-PER", "I-PER", "B-PER", "O", "B-LOC"]], [tags.split()])
    assert strict(results) == (3, 0, 0)
    assert not any("repaired" in note for note in results.notes)


def test_a_mention_never_crosses_sentences_and_repairs_are_counted():
    results = score_tags([["B-A"], ["B-A"]], [["B-A"], ["I-A"]])
    assert strict(results) == (2, 0, 0)
    assert results.notes == [
        "predicted: invalid tag transitions, repaired as conlleval does (a mention opens with I): 1"
    ]


def test_labels_without_a_prefix_are_io():
    assert strict(score_tags([["gene-rna", "gene-rna", "0"]], [["B-gene-rna", "I-gene-rna", "O"]])) == (1, 0, 0)


@pytest.mark.parametrize(
    ("gold", "predicted", "message"),
    [
        ([["O"]], [], "1 gold and 0 predicted sentences"),
        ([["O", "O"]], [["O"]], "2 gold and 1 predicted tags in sentence 1"),
        (["B-A", "O"], ["B-A", "O"], "a sentence is a str, not a list"),
        ([{"tags": ["B-A"]}], [{"tags": ["O"]}], "a sentence is a dict"),
        ([1, 0], [1, 0], "not a list"),
        (iter([["O"]]), [["O"]], "the gold side is a list_iterator"),
        ([[["O"]]], [["O"]], "a tag is not a string"),
        ([["LABEL_0"]], [["LABEL_1"]], "is a number"),
        ([["0.0"]], [["1.0"]], "is a number"),
        ([["B-A", "İ"]], [["O", "O"]], "'İ': it has no scheme prefix"),
        ([["B-A"]], [["B-A "]], "white space"),
        ([["O"]], [["B_PER"]], "predicted sentence 1: cannot read the tag 'B_PER'"),
        ([["PER-B"]], [["O"]], "cannot read the tag 'PER-B'"),
        ([["B-A", "X"]], [["O", "O"]], "'X': it has no scheme prefix"),
        ([[1, 2]], [[1, 2]], "not a string"),
        ([["1", "2"]], [["1", "2"]], "is a number"),
        ([], [], "no document"),
    ],
)
def test_bad_tags_are_refused(gold, predicted, message):
    with pytest.raises(CorpusError, match=message):
        score_tags(gold, predicted)


def test_spans_pair_by_id_and_take_numpy_numbers():
    results = score_spans({"a": [(0, 1, "X")], "b": [(0, 2, "X")]}, {"b": [(np.int64(0), np.int64(2), "X")]})
    assert strict(results) == (1, 0, 1)
    assert results.get(matcher="strict").unanswered == 1


@pytest.mark.parametrize(
    ("gold", "predicted", "message"),
    [
        ([(0, 1, "X")], [(0, 1, "X")], "a list of .begin, end, label. for each document"),
        ([[(4, 1, "X")]], [[]], "reversed"),
        ([[("X", 0, 1)]], [[]], "gold document 1"),
        ({"a": []}, {"b": []}, "'b' is not in the gold"),
        ([{(0, 3): "A"}], [{(0, 3): "B"}], "is a mapping"),
        ({1: [], "1": []}, {1: []}, "two gold documents have the id 1"),
        ([[]], None, "not a list"),
        ({"a": []}, [[]], "two lists or two mappings"),
    ],
)
def test_bad_spans_are_refused(gold, predicted, message):
    with pytest.raises(CorpusError, match=message):
        score_spans(gold, predicted)


def test_a_misspelt_option_is_not_ignored():
    with pytest.raises(TypeError, match="Did you mean 'pairing'"):
        score_spans([[]], [[]], paring="any")
    with pytest.raises(spanbench.ConfigError, match="Did you mean 'sloppy'"):
        score_spans([[]], [[]], match="slopy")


def test_getting_a_score_asks_for_what_is_ambiguous():
    with pytest.raises(LookupError, match="also give matcher"):
        score_spans([[]], [[]]).get()


def test_every_public_name_resolves():
    assert all(getattr(spanbench, name) is not None for name in spanbench.__all__)
    assert not hasattr(spanbench, "nonesuch")
