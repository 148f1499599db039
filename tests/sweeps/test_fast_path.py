"""Each row of a sweep is what its combination scores as an ordinary pipeline."""

import random

import numpy as np
import pytest

import spanbench
from spanbench.consumers.sweeps import layers
from spanbench.consumers.sweeps.layer_variants import distinct_columns
from spanbench.engines.combiners.voting import Combiner

MATCHERS = ["strict", "sloppy", "left", "right", "either", "near", "partial"]
COMBINERS = {name: {"use": name} for name in ("union", "overlap", "consensus", "consensus+overlap")}
COMBINERS["weighted"] = {"use": "consensus+overlap", "with": {"weights": {"a": 2, "b": 0.5}}}
COMBINERS["blind"] = {"use": "overlap", "with": {"ignore_labels": True}}
PLUGINS = {name: {"use": name} for name in ("majority", "short-union")}


def run(path):
    return spanbench.run(path, jobs=0)


def spans(layer, **parameters):
    match = "strict" if parameters.get("level") in ("document", "character") else MATCHERS
    return {"use": "spans", "in": [layer], "with": {"match": match, "resamples": 0, **parameters}}


def as_pipeline(rows, sweep):
    """Engines and consumers that do the work of each row, written from its cells alone."""
    engines, consumers = {}, {}
    for row in rows:
        taggers = row["taggers"].split("+")
        combiner = sweep["combiners"][row["combiner"]]
        parameters = dict(combiner.get("with", {}))
        if row["threshold"] is not None:
            parameters["threshold"] = row["threshold"]
        if "weights" in parameters:
            parameters["weights"] = {name: parameters["weights"].get(name, 1) for name in taggers}
        renamed = {name: f"{name}{row['row']}" for name in ("combined", *sweep["engines"])}
        engines[renamed["combined"]] = {"use": combiner["use"], "in": taggers, "with": parameters}
        for name, entry in sweep["engines"].items():
            swept = {key.split(".")[1]: value for key, value in row.items() if key.startswith(f"{name}.")}
            engines[renamed[name]] = entry | {"in": [renamed.get(n, n) for n in entry["in"]], "with": swept}
        for name, entry in sweep["consumers"].items():
            consumers.setdefault(name, entry | {"in": []})["in"].append(renamed[entry["in"][0]])
    return engines, consumers


def assert_rows_are_pipelines(config, sweep, *, engines=None, **options):
    rows = run(config(sweep, engines=engines, **options)).sweep_rows
    assert run(config(sweep | {"fast": False}, engines=engines, **options)).sweep_rows == rows
    more, consumers = as_pipeline(rows, sweep)
    plain = run(config(engines=(engines or {}) | more, consumers=consumers, **options))
    totals = [score for score in plain.scores if score.label is None]
    assert len(totals) >= len(rows) * len(consumers)
    for score in totals:
        row = rows[int(score.system.removeprefix(sweep["consumers"][score.consumer]["in"][0])) - 1]
        prefix = score.consumer + ("" if score.matcher in ("strict", "document") else f"_{score.matcher}")
        for key in ("tp", "fp", "fn", "precision", "recall", "f1"):
            assert row[f"{prefix}_{key}"] == getattr(score, key), (row, prefix)
    assert len({(score.tp, score.fp) for score in totals}) > 5
    return rows


@pytest.mark.parametrize("seed", [*range(4), *(pytest.param(n, marks=pytest.mark.slow) for n in range(4, 40))])
def test_every_row_equals_its_plain_pipeline(config, seed):
    rng = random.Random(seed)
    labels = rng.choice([{}, {}, {"map": {"B": "A"}}, {"only": ["A"]}, {"ignore_labels": True}])
    rules = {"pairing": ["one-to-one", "any"][seed % 2], "ignore_id_prefix": rng.random() < 0.5, **labels}
    linker = {"use": "fast-linker" if seed % 4 < 3 else "linker", "in": ["combined", *rng.choice([[], ["c"]])]}
    sweep = {
        "taggers": list("abc"),
        "combiners": COMBINERS | PLUGINS,
        "engines": {"genes": linker | rng.choice([{}, {"only": ["A"]}, {"map": {"A": "B"}}])},
        "consumers": {
            "mention": spans("combined", **rules),
            "concept": spans("genes", level="document", **rules),
            "linked": spans("genes", level="concept", **rules),
            "after": spans("genes", **rules),
            "voted": spans("combined", level="concept", **rules),
        },
    }
    assert_rows_are_pipelines(config, sweep, seed=seed, corpus={"size": 3, "with_alternatives": seed % 3 == 2})


def small(engines, last="genes", **more):
    consumers = {"mention": spans("combined"), "concept": spans(last, level="document")}
    return {"taggers": list("abc"), "combiners": COMBINERS, "engines": engines, "consumers": consumers, **more}


@pytest.mark.slow
def test_an_engine_that_reads_scores_gets_them(config):
    engines = {"genes": {"use": "fast-linker", "in": ["combined"]}, "sure": {"use": "confident", "in": ["genes"]}}
    rows = assert_rows_are_pipelines(config, small(engines, "sure"))
    assert any(row["concept_tp"] for row in rows)


@pytest.mark.parametrize(
    ("options", "column"), [({"match": "sure"}, "tp"), ({"measure": "average-precision"}, "average_precision")]
)
def test_a_matcher_or_measure_that_reads_scores_gets_them(config, options, column):
    sweep = {
        "taggers": list("ab"),
        "engines": {"genes": {"use": "fast-linker", "in": ["combined"]}},
        "consumers": {"linked": {"use": "spans", "with": options}},
    }
    fast, plain = (run(config(sweep | {"fast": on})).sweep_rows for on in (True, False))
    assert fast == plain
    assert any(row[f"linked_{column}"] for row in fast)


@pytest.mark.slow
def test_a_grid_over_several_blocks(config, monkeypatch):
    monkeypatch.setattr(layers, "_BLOCK", 8)
    engines = {"genes": {"use": "fast-linker", "in": ["combined"]}}
    rows = assert_rows_are_pipelines(config, small(engines, grid={"genes.modulus": [2, 9]}))
    assert {row["genes.modulus"] for row in rows} == {2, 9}


@pytest.mark.slow
@pytest.mark.parametrize(("linker", "other"), [("linker", "a"), ("fast-linker", "a"), ("fast-linker", "b")])
def test_a_failed_document_is_lost_as_in_a_pipeline(config, linker, other):
    failing = {"b": {"use": "random", "with": {"who": "b", "fails_on": "1"}, "on_error": "skip"}}
    sweep = small({"genes": {"use": linker, "in": ["combined", other]}})
    for row in assert_rows_are_pipelines(config, sweep, engines=failing):
        assert row["unanswered"] == ("b" in row["taggers"] + other)


@pytest.mark.slow
def test_the_built_in_normalizer(config):
    lexicon = {"lexicon": "spanbench:sample/lexicon.tsv"}
    sections = {"corpora": {"sample": {"use": "pubtator", "with": {"path": "spanbench:sample/abstracts.pubtator"}}}}
    taggers = {"a": {"use": "rules"}, "b": {"use": "dictionary", "with": lexicon}}
    sweep = {"taggers": ["a", "b"], "engines": {"genes": {"use": "normalizer", "in": ["combined"], "with": lexicon}}}
    fast, plain = (run(config(sweep | {"fast": on}, engines=taggers, **sections)).sweep_rows for on in (True, False))
    assert fast == plain
    assert all(row["concept_tp"] for row in fast)


def test_the_switch_chooses_the_path(config, monkeypatch):
    calls = []
    annotate = Combiner.annotate
    monkeypatch.setattr(Combiner, "annotate", lambda self, document: calls.append(1) or annotate(self, document))
    run(config({"taggers": list("abc")}))
    assert not calls
    run(config({"taggers": list("abc"), "fast": False}))
    assert len(calls) == 17 * 4


def test_columns_are_told_apart_past_one_word():
    held = np.zeros((150, 6), bool)
    held[0, 1] = held[70, 2] = held[149, [3, 4]] = True
    examples, kinds = distinct_columns(held, 6)
    assert len(examples) == 4
    assert (held[:, examples[kinds]] == held).all()
