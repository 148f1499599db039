"""Many mentions that overlap: the ways that save time and memory give what the plain ones give, up to a limit."""

import random
from collections import Counter

import pytest

import spanbench
from spanbench import Mention
from spanbench.consumers.analysis import closest
from spanbench.consumers.analysis.classes import classify
from spanbench.consumers.measures.iou import Iou
from spanbench.consumers.measures.partial import partial
from spanbench.consumers.scoring import pairing
from spanbench.consumers.scoring.matchers import either, left, right, sloppy, strict
from spanbench.consumers.scoring.overlaps import count_overlaps, overlaps


def drawn(rng, labels="X", most=12):
    """Distinct mentions in any order, of which some are discontinuous."""
    found, width, share = {}, rng.choice([8, 40]), rng.choice([0, 0.3])
    for _ in range(rng.randint(0, most)):
        spans = [(begin := rng.randrange(width), end := begin + rng.randint(1, 6))]
        spans += [(end + 2, end + rng.randint(3, 5))] * (rng.random() < share)
        found[Mention(0, 0, rng.choice(labels)).with_spans(spans)] = None
    return list(found)


def by_distance(gold, predicted):
    return abs(gold.begin - predicted.begin) < 4 and 1 / (1 + abs(gold.end - predicted.end))


def test_overlaps_are_listed_and_counted():
    rng = random.Random(0)
    for _ in range(200):
        gold, predicted = sorted(drawn(rng)), sorted(drawn(rng))
        expected = [[at for at, p in enumerate(predicted) if g.begin < p.end and p.begin < g.end] for g in gold]
        assert list(overlaps(gold, predicted)) == expected
        assert count_overlaps(gold, predicted) == sum(map(len, expected))


@pytest.mark.parametrize("matcher", [strict, sloppy, left, right, either, partial, Iou(0.4), by_distance])
def test_a_crowd_is_paired_as_a_few_mentions_are(monkeypatch, matcher):
    rng = random.Random(0)
    for _ in range(25):
        gold, predicted = drawn(rng), drawn(rng)
        in_order = [sorted(side, key=lambda mention: mention.spans) for side in (gold, predicted)]
        values = tuple([rng.randrange(2) for _ in side] for side in in_order)
        answers = []
        for size in (10**9, 0):
            monkeypatch.setattr(pairing, "CROWD", size)
            credits = [pairing.pair(matcher, gold, predicted, way) for way in ("one-to-one", "any")]
            pairs = sorted(pairing.matched_pairs(matcher, *in_order, values))
            answers.append((credits, pairs, round(pairing.count(matcher, gold, predicted, "one-to-one").tp, 9)))
        assert answers[0] == answers[1]


def test_who_is_found_does_not_depend_on_the_order_of_a_file():
    first, second, across = Mention(0, 3), Mention(4, 7), Mention(2, 5)
    assert pairing.pair(sloppy, [first, second], [across], "one-to-one").gold == [1, 0]
    assert pairing.pair(sloppy, [second, first], [across], "one-to-one").gold == [0, 1]


def test_the_search_for_the_closest_gives_the_classes_that_the_list_gives(monkeypatch):
    rng = random.Random(0)
    for _ in range(200):
        gold, predicted = drawn(rng, "XY", 20), drawn(rng, "XY", 20)
        monkeypatch.setattr(closest, "CROWDED", 10**9)
        expected = classify(gold, predicted)
        monkeypatch.setattr(closest, "CROWDED", 0)
        assert classify(gold, predicted) == expected


def test_nested_and_crossing_mentions_are_those_of_the_definition():
    rng = random.Random(0)
    for _ in range(30):
        mentions = drawn(rng, "XY")
        covered = [{at for span in mention.spans for at in range(*span)} for mention in mentions]
        expected = Counter()
        for own in covered:
            expected["nested"] += any(own < other for other in covered)
            expected["crossing"] += any(own & other and own - other and other - own for other in covered)
        spans = [{"begin": m.begin, "end": m.end, "label": m.label, "fragments": m.fragments} for m in mentions]
        oddities = spanbench.inspect([{"text": "x" * 60, "spans": spans}]).oddities
        assert [oddities[kind].count for kind in ("nested", "crossing")] == [expected["nested"], expected["crossing"]]


@pytest.fixture
def crowded(write, monkeypatch):
    """400 spans a side, which make 160,000 overlapping pairs."""
    monkeypatch.setenv("SPANBENCH_LIMITS", "pairs=150000")
    for name, shift in ("gold", 0), ("a", 1), ("b", 1):
        spans = [{"begin": at, "end": 900 - at + shift, "label": "X", "score": at / 400} for at in range(400)]
        write(f"{name}.jsonl", [{"id": "d7", "text": "x" * 901, "spans": spans}])


@pytest.mark.parametrize(
    "options",
    [
        "--errors e.tsv",
        "--report r.html",
        "--match iou",
        "--match sloppy --diagnostics",
        "b.jsonl --suspects s.tsv",
        "--curve",
    ],
)
def test_too_many_pairs_are_refused_with_their_place(cli, crowded, options):
    outcome = cli("score", "gold.jsonl", "a.jsonl", *options.split())
    assert outcome.status == 2
    assert "on document 'd7', stopped: the mentions from 0 to 90" in outcome.stderr
    assert "SPANBENCH_LIMITS=pairs=300000" in outcome.stderr


def test_what_needs_no_list_of_pairs_has_no_limit(cli, crowded):
    totals = cli("score", "gold.jsonl", "a.jsonl", "--match", "sloppy,either,partial", "--json").totals
    assert totals == {"sloppy": (400, 0, 0), "either": (400, 0, 0), "partial": (200, 200, 200)}
    spans = [[(at, 900 - at) for at in range(400)]]
    for way, matcher in ("any", lambda *both: True), ("one-to-one", lambda g, p: g.begin == p.begin):
        assert spanbench.score_spans(spans, spans, match=[matcher], pairing=way).get().tp == 400
    assert cli("inspect", "gold.jsonl", "--json").json["oddities"]["nested"]["count"] == 399
    assert cli("agree", "gold.jsonl", "a.jsonl").status == 0
    assert "the limit `pairs`" in cli("agree", "gold.jsonl", "a.jsonl", "--match", "sloppy").stderr
