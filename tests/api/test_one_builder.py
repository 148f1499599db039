"""What every command has in common, since each builds its pipeline from a Config."""

import os
from dataclasses import dataclass
from pathlib import Path

import pytest

import spanbench
from spanbench.api import scorer

GOLD = [{"id": "d", "text": "BRCA1 and p53", "spans": [[0, 5, "G"]]}]


def test_a_new_field_of_the_scorer_is_an_option(write, monkeypatch):
    seen = []

    @dataclass(kw_only=True)
    class WithOneMore(scorer.Spans):
        strictness: int = 0

        def begin(self, context):
            seen.append(self.strictness)
            super().begin(context)

    monkeypatch.setattr(scorer, "Spans", WithOneMore)
    gold = write("gold.jsonl", GOLD)
    spanbench.score(gold, gold, strictness=1)
    spanbench.compare(gold, gold, gold, strictness=2, resamples=100)
    spanbench.score_tags([["B-G"]], [["B-G"]], strictness=3)
    assert seen == [1, 2, 3]
    with pytest.raises(TypeError, match="Did you mean 'strictness'"):
        spanbench.score(gold, gold, strictnes=1)


def test_a_stored_sweep_skips_unknown_alternatives_again(write):
    gold = write("gold.jsonl", GOLD)
    alternatives = write("alt.jsonl", [{"id": id, "spans": [[0, 4, "G"]]} for id in ("d", "other")])
    first = spanbench.sweep(gold, gold, alternatives=alternatives, skip_unknown_documents=True, out="o")
    assert spanbench.run("o/config.yaml", jobs=0).sweep_rows == first.sweep_rows


def test_terms_pair_their_documents_as_predictions_do(cli, write):
    files = write("gold.csv", "doc_id,term\nx,a\ny,b\n"), write("found.csv", "doc_id,term\ny,b\nz,a\nx,b\n")
    refused = cli("terms", *files, "--average", "micro")
    assert refused.status == 2 and "'z' is not in the gold" in refused.stderr
    assert cli("terms", *files, "--average", "micro", "--skip-unknown-documents", "--json").totals == {
        "term": (1, 1, 1)
    }


def test_any_slice_that_a_run_reads_is_noted(write):
    cache = Path(os.environ["SPANBENCH_CACHE"])
    write(cache / "mine" / "gold.jsonl", GOLD)
    write(cache / "mine" / "SLICE", "a tenth of mine\n")
    write(cache / "other" / "SLICE", "a tenth of another\n")
    config = write("c.yaml", "corpora: {c: {use: jsonl, with: {path: mine/gold.jsonl}}}\nengines: {a: {use: rules}}")
    assert spanbench.plan(config).notes == ["a tenth of mine"]
