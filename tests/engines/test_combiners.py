import itertools
import random

import pytest

from spanbench import ConfigError, Document, Mention
from spanbench.engines.combiners.voting import Consensus, ConsensusOverlap, Overlap, Union
from spanbench.framework.model import Layer


def combine(engine, **layers):
    document = Document("d", "x" * 40)
    for name, mentions in layers.items():
        document.add_layer(name, mentions if isinstance(mentions, Layer) else [Mention(*m) for m in mentions])
    engine.check(list(layers))
    return list(engine.annotate(document.view(layers)))


def spans(engine, **layers):
    return [mention[:2] for mention in combine(engine, **layers)]


def test_union_keeps_each_span_and_label_once():
    found = combine(Union(), a=[(0, 5, "G"), (0, 5, "G"), (2, 7, "G")], b=[(0, 5, "G"), (0, 5, "D")])
    assert found == [Mention(0, 5, "D"), Mention(0, 5, "G"), Mention(2, 7, "G")]


def test_overlap_takes_the_longest_first_and_a_loser_removes_nothing():
    assert spans(Overlap(), a=[(0, 10)], b=[(8, 14)], c=[(13, 16)]) == [(0, 10), (13, 16)]


def test_overlap_ties_go_to_the_earlier_begin_and_then_to_the_label():
    assert spans(Overlap(), a=[(3, 8)], b=[(0, 5)]) == [(0, 5)]
    assert combine(Overlap(), a=[(0, 5, "G")], b=[(0, 5, "D")]) == [Mention(0, 5, "D")]


def test_touching_and_lying_in_a_gap_are_no_overlap():
    split = (0, 12, "_", (), None, ((0, 3), (9, 12)))
    assert spans(Overlap(), a=[split], b=[(3, 9), (12, 14), (11, 13)]) == [(0, 12), (3, 9), (12, 14)]


def test_a_layer_votes_once_and_labels_vote_apart():
    layers = {"a": [(0, 5, "G"), (0, 5, "G"), (6, 9, "G")], "b": [(0, 5, "D"), (6, 9, "G")]}
    assert spans(Consensus(), **layers) == [(6, 9)]
    assert combine(Consensus(ignore_labels=True), **layers) == [Mention(0, 5), Mention(6, 9)]


def test_the_vote_comes_before_the_removal_of_overlaps():
    layers = {"a": [(0, 20), (2, 6), (2, 4)], "b": [(2, 6), (2, 4)]}
    assert spans(Consensus(), **layers) == [(2, 4), (2, 6)]
    assert spans(ConsensusOverlap(), **layers) == [(2, 6)]


def test_weights_add_up_exactly():
    engine = Consensus(threshold=0.8, weights={"a": 0.1, "b": 0.7})
    assert spans(engine, a=[(0, 1)], b=[(0, 1), (2, 3)], c=[(4, 5)]) == [(0, 1), (4, 5)]


def test_identifiers_are_voted_on_whatever_their_spelling():
    layers = {name: [(0, 5, "G", ids)] for name, ids in zip("abcd", [("1",), ("7",), ("DB:7",), ("-1",)], strict=True)}
    assert [mention.ids for mention in combine(Overlap(), **layers)] == [("7",)]
    assert [mention.ids for mention in combine(Union(), **layers)] == [("1",), ("7",), ("DB:7",)]


@pytest.mark.parametrize(
    ("engine", "message"),
    [
        (Consensus(threshold=1), "threshold is 1, with 2 input layers"),
        (Consensus(threshold=3), "threshold is 3, with 2 input layers"),
        (Consensus(threshold=1.5), "threshold is 1.5"),
        (Consensus(weights={"c": 1}), "'c' has a weight and is no input"),
        (Consensus(weights={"a": 0}), "the weight of 'a' is 0"),
        (Consensus(threshold=3.5, weights={"a": 2}), "the weights add up to 3"),
    ],
)
def test_senseless_parameters_are_refused(engine, message):
    with pytest.raises(ConfigError, match=message):
        engine.check(["a", "b"])


def test_identifiers_without_offsets_are_refused_rather_than_lost():
    with pytest.raises(ConfigError, match="no offsets"):
        combine(Union(), a=Layer(ids=("7",), has_offsets=False))


@pytest.mark.parametrize("seed", range(30))
def test_the_definitions_hold_in_every_order_of_inputs(seed):
    rng = random.Random(seed)
    pool = [(begin, begin + rng.randint(1, 5), rng.choice("AB")) for begin in rng.choices(range(20), k=12)]
    layers = {name: rng.choices(pool, k=7) for name in "abc"}

    def without_overlaps(mentions):
        kept = []
        for begin, end, label in sorted(mentions, key=lambda m: (m[0] - m[1], m[0], m[2])):
            if all(end <= other[0] or other[1] <= begin for other in kept):
                kept.append((begin, end, label))
        return kept

    votes = {mention: sum(mention in layer for layer in layers.values()) for mention in pool}
    once, twice = ([mention for mention, count in votes.items() if count >= least] for least in (1, 2))
    expected = [once, without_overlaps(once), twice, without_overlaps(twice)]
    for order in itertools.permutations(layers):
        for engine, wanted in zip([Union(), Overlap(), Consensus(), ConsensusOverlap()], expected, strict=True):
            found = combine(engine, **{name: layers[name] for name in order})
            assert [mention[:3] for mention in found] == sorted(wanted)
