"""--min-score, the precision-recall curve, and the thresholds that are chosen from it."""

import csv
import gzip
import json
import random
from pathlib import Path

import pytest
import yaml

import spanbench
from spanbench import Mention
from spanbench.consumers.statistics.folds import shuffled_folds

TEXT = "aa bb cc dd ee"


def span(word, score=None, label="X"):
    return {"start": 3 * word, "end": 3 * word + 2, "label": label} | ({} if score is None else {"score": score})


@pytest.fixture
def files(write):
    """By falling score: right, right, wrong, right, wrong, wrong. One gold mention is never found."""
    gold = [{"id": id, "text": TEXT, "spans": [span(0, 0.1), span(1, 0.1)]} for id in "12"]
    first = [span(0, 0.9), span(1, 0.61234567), span(3, 0.2)]
    second = [span(0, 0.8), span(2, 0.7), span(4, 0.3)]
    return write("gold.jsonl", gold), write("a.jsonl", [{"id": "1", "spans": first}, {"id": "2", "spans": second}])


def counts(row, prefix=""):
    return tuple(row[prefix + name] for name in ("tp", "fp", "fn"))


def test_a_minimum_keeps_an_equal_score_spares_the_gold_and_is_signed(cli, files):
    outcome = cli("score", *files, "--match", "strict", "--min-score", 0.7, "--json")
    assert outcome.totals == {"strict": (2, 1, 2)}
    assert outcome.json["scores"][0]["signature"].endswith("|min_score:0.7")
    assert "a: mentions with a score under 0.7, left out: 3" in outcome.json["notes"]
    assert spanbench.score(*files, min_score=0).scores[0].signature.endswith("|min_score:0.0")
    assert cli("score", *files, "--min-score", "nan").status == 2


def test_a_prediction_with_no_score_is_kept_and_counted():
    results = spanbench.score_spans([[(0, 2, "X")]], [[(0, 2, "X"), Mention(3, 5, "X", score=0.1)]], min_score=0.5)
    assert counts(vars(results.get(matcher="strict"))) == (1, 0, 0)
    assert any("no score, kept whatever the minimum score: 1" in note for note in results.notes)


def test_errors_diagnostics_and_report_follow_the_minimum(cli, files):
    options = "--match", "strict", "--min-score", 0.7, "--diagnostics", "--errors", "e.tsv", "--json"
    found = cli("score", *files, *options).json
    rows = list(csv.DictReader(Path("e.tsv").read_text().splitlines(), delimiter="\t"))
    assert list(rows[0])[-2:] == ["score", "class_name"]
    assert sorted(row["score"] for row in rows) == ["", "", "", "", "0.7", "0.8", "0.9"]
    feature = found["diagnostics"][0]["feature"]
    assert sum(row["predicted"] for row in found["diagnostics"] if row["feature"] == feature) == 3
    config = {
        "corpora": {"c": {"use": "jsonl", "with": {"path": "gold.jsonl"}}},
        "engines": {"a": {"use": "precomputed", "with": {"path": "a.jsonl"}}},
        "consumers": {"s": {"use": "spans", "with": {"min_score": 0.7, "curve": True}}},
    }
    Path("c.yaml").write_text(yaml.safe_dump(config))
    spanbench.run("c.yaml", out="run", jobs=0)
    _, first, second = map(json.loads, gzip.decompress(Path("run/annotations.jsonl.gz").read_bytes()).splitlines())
    assert first["views"][0]["systems"] == [[0, ["missed", [1], []]]]
    assert ["spurious", [], [[6, 8, "X"]]] in second["views"][0]["systems"][0]
    assert Path("run/figures/precision-recall.svg") in spanbench.report("run", texts=False).files


def test_a_relation_is_left_out_by_its_own_score(cli, write):
    def record(*relations):
        spans = [span(word, 0.1) | {"id": f"T{word}"} for word in range(3)]
        links = [{"label": "r", "head": "T0", "tail": f"T{word}", "score": score} for word, score in relations]
        return [{"id": "1", "text": TEXT, "spans": spans, "relations": links}]

    files = write("gold.jsonl", record((1, 0.1))), write("a.jsonl", record((1, 0.9), (2, 0.4)))
    options = "--level", "relation", "--match", "strict", "--json"
    assert cli("score", *files, *options, "--min-score", 0.5, "--errors", "e.json").totals == {"strict": (1, 0, 0)}
    assert [row["score"] for row in json.loads(Path("e.json").read_text())] == [None, 0.9]
    assert list(map(counts, cli("score", *files, *options, "--curve").json["curves"])) == [(1, 0, 0), (1, 1, 0)]


def test_a_sweep_applies_the_minimum_before_the_vote(files, write):
    other = write("b.jsonl", [{"id": "1", "spans": [span(0, 0.9), span(3, 0.9)]}, {"id": "2", "spans": []}])
    results = spanbench.sweep(*files, other, min_score=0.7, out="run")
    row = next(row for row in results.sweep_rows if row["combiner"] == "consensus")
    assert counts(row, "mention_") == (1, 0, 3)
    assert results.get(system="a").signature.endswith("min_score:0.7")
    assert not spanbench.diff("run", spanbench.run("run/config.yaml", out="again", jobs=0).folder).scores_differ


def test_the_curve_and_its_thresholds_worked_out_on_paper(cli, files):
    found = cli("score", *files, "--match", "strict", "--at-precision", 1, "--at-precision", 0.75, "--json").json
    assert [(row["threshold"], *counts(row)) for row in found["curves"]] == [
        (0.9, 1, 0, 3),
        (0.8, 2, 0, 2),
        (0.7, 2, 1, 2),
        (0.61234567, 3, 1, 1),
        (0.3, 3, 2, 1),
        (0.2, 3, 3, 1),
    ]
    best, perfect, precise = found["thresholds"]
    assert (best["min_score"], best["f1"], perfect["threshold"], precise["recall"]) == (0.61, 0.75, 0.8, 0.75)
    # Document 2 chooses 0.8 for document 1, which chooses 0.61 for it.
    assert counts(best, "cross_validated_") == (2, 1, 2)


def test_a_precision_out_of_reach_has_no_threshold():
    results = spanbench.score_spans([[(0, 2, "X")]], [[Mention(3, 5, "X", score=0.1)]], at_precision=0.5)
    row = results.sections["thresholds"][1]
    assert row["threshold"] is row["recall"] is row["cross_validated_f1"] is None
    with pytest.raises(spanbench.ConfigError, match="required precision is 90"):
        spanbench.score_spans([[]], [[]], at_precision=90)


def test_a_system_without_scores_has_no_curve(cli, files, write):
    bare = write("bare.jsonl", [{"id": "1", "spans": [span(0), span(0, 0.5)]}])
    alone = cli("score", files[0], bare, "--curve")
    assert alone.status == 2 and "1 of the predictions of 'bare' have none" in alone.stderr
    found = cli("score", *files, bare, "--curve", "--json").json
    assert {row["system"] for row in found["curves"]} == {"a"}
    assert "bare: predictions with no score, for which it has no curve: 1" in found["notes"]


@pytest.mark.parametrize(
    "options",
    [{"match": "strict"}, {"match": "sloppy", "pairing": "any"}, {"match": "partial"}, {"level": "character"}],
    ids=str,
)
def test_each_point_and_the_cross_validation_are_what_scoring_again_gives(options):
    draw = random.Random(1)

    def mentions(scores):
        begins = draw.choices(range(8), k=draw.randrange(5))
        return [Mention(at, at + draw.randint(1, 3), draw.choice("XXY"), score=draw.choice(scores)) for at in begins]

    scores = [draw.uniform(-1, 1) for _ in range(4)]
    gold, predicted = [mentions([None]) for _ in range(24)], [mentions(scores) for _ in range(24)]
    found = spanbench.score_spans(gold, predicted, curve=True, **options).sections
    by_document = {}
    for point in found["curves"]:
        again = spanbench.score_spans(gold, predicted, min_score=point["min_score"], **options)
        assert counts(vars(again.get())) == pytest.approx(counts(point))
        by_document[point["threshold"]] = list(again.document_counts[0].of("predicted", point["matcher"]))
    assert len(by_document) == 4
    folds, pooled = [fold for fold, _ in zip(shuffled_folds(10, 0), gold, strict=False)], []
    for fold in range(10):

        def f1(threshold, fold=fold):
            others = [own for own, at in zip(by_document[threshold], folds, strict=True) if at != fold]
            tp, fp, fn = map(sum, zip(*others, strict=True))
            return 2 * tp / (2 * tp + fp + fn)

        pooled += [own for own, at in zip(by_document[max(by_document, key=f1)], folds, strict=True) if at == fold]
    assert counts(found["thresholds"][0], "cross_validated_") == tuple(map(sum, zip(*pooled, strict=True)))
