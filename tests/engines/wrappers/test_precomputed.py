import json

import pytest

GOLD = [{"id": "a", "text": "p53 binds Rb", "spans": [[0, 3, "Gene"], [10, 12, "Gene"]]}]


@pytest.fixture
def run(cli, write, tmp_path):
    write("gold.jsonl", GOLD)
    write("right.jsonl", GOLD)
    write("half.pubtator", "a\t0\t3\tp53\tGene\n")

    def run_with(engines, corpora=("one",)):
        corpus = {"use": "jsonl", "with": {"path": "gold.jsonl"}}
        config = {"corpora": dict.fromkeys(corpora, corpus), "engines": engines}
        outcome = cli("run", write("config.yaml", json.dumps(config)), "--out", "out")
        if outcome.status:
            return outcome.status, outcome.stderr
        scores = json.loads((tmp_path / "out/scores.json").read_text())["scores"]
        totals = [row for row in scores if row["label"] is None and row["matcher"] == "strict"]
        return {(row["corpus"], row["system"]): (row["tp"], row["fp"], row["fn"]) for row in totals}

    return run_with


def stored(path, **more):
    return {"use": "precomputed", "with": {"path": path, **more}}


def test_a_file_for_each_corpus_in_any_format(run):
    engines = {"s": stored({"one": "right.jsonl", "two": "half.pubtator"})}
    assert run(engines, ("one", "two")) == {("one", "s"): (2, 0, 0), ("two", "s"): (1, 0, 1)}


def test_a_corpus_without_a_file(run):
    status, message = run({"s": stored({"one": "right.jsonl"})}, ("one", "two"))
    assert status == 2
    assert "no path for the corpus 'two'" in message


def test_options_and_label_maps_apply_and_other_engines_read_the_layer(run, write):
    write("two.jsonl", [{"id": "a", "spans": [[4, 9, "g"]], "ents": [[10, 12, "g"]]}])
    engines = {
        "s": stored("two.jsonl", options={"field": "ents"}) | {"map": {"g": "Gene"}},
        "t": stored("half.pubtator"),
        "both": {"use": "union", "in": ["s", "t"]},
    }
    assert run(engines) == {("one", "s"): (1, 0, 1), ("one", "t"): (1, 0, 1), ("one", "both"): (2, 0, 0)}


@pytest.mark.parametrize(
    ("content", "waiver", "message"),
    [
        ("a\t0\t3\tp53\tGene\nz\t0\t3\tp53\tGene\n", "skip_unknown_documents", "is not in the gold"),
        ("a\t0\t3\tTP53 gene\tGene\n", "trust_offsets", "disagree with their offsets"),
    ],
)
def test_it_is_checked_as_a_scored_file_is(run, write, content, waiver, message):
    write("odd.pubtator", content)
    status, error = run({"s": stored("odd.pubtator", format="pubtator")})
    assert status == 2
    assert message in error
    assert run({"s": stored("odd.pubtator", format="pubtator", **{waiver: True})}) == {("one", "s"): (1, 0, 1)}
