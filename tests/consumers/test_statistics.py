import json
from pathlib import Path

import pytest

import spanbench
from spanbench.consumers.scoring.counting_rules import CountingRules
from spanbench.framework.storage.stored_results import load_results
from spanbench.readers.formats.conll.reader import Conll


@pytest.fixture
def systems(write):
    """Files of 40 documents, in which a system finds the first so many."""

    def file(name, found):
        records = [{"id": n, "text": "ab", "spans": [[0, 2, "X"]] * (n < found)} for n in range(40)]
        return write(f"{name}.jsonl", records)

    return [file(name, found) for name, found in [("gold", 40), ("good", 36), ("fair", 30), ("poor", 10)]]


def test_compare_gives_a_minus_b_with_holms_correction(cli, systems):
    rows = cli("compare", *systems, "--match", "strict", "--json").json["comparisons"]
    assert [(row["a"], row["b"]) for row in rows] == [("good", "fair"), ("good", "poor"), ("fair", "poor")]
    assert rows[0]["delta_f1"] == pytest.approx(72 / 76 - 60 / 70)
    assert 0 < rows[0]["ci_low"] < rows[0]["delta_f1"] < rows[0]["ci_high"]
    assert rows[0]["p_value"] == 2 / 2**6, "six documents differ, all one way"
    assert rows[1]["p_value"] == 3 * rows[1]["p_uncorrected"]
    assert "good is higher" in cli("compare", systems[0], systems[3], systems[1], "--verbose").stdout


def test_a_run_of_eleven_systems_draws_what_the_correction_needs(cli, systems, write):
    names = ["gold", *["poor"] * 10]
    engines = {f"s{n}": {"use": "precomputed", "with": {"path": f"{name}.jsonl"}} for n, name in enumerate(names)}

    def run(**parameters):
        config = {"corpora": {"c": {"use": "jsonl", "with": {"path": "gold.jsonl"}}}, "engines": engines}
        config["consumers"] = {"m": {"use": "spans", "with": {"match": "strict", "test": "randomization"} | parameters}}
        results = spanbench.run(write("run.yaml", json.dumps(config)), jobs=0)
        return results.comparisons[0], " ".join(results.notes)

    first, notes = run()
    assert (first.resamples, first.p_value, first.p_is_bound) == (5500, pytest.approx(55 / 5501), True)
    assert "draw 5,500 resamples" in notes and "too few" not in notes
    first, notes = run(resamples=500)
    assert (first.resamples, first.p_value) == (500, pytest.approx(55 / 501))
    assert "500 resamples are too few" in notes


def test_a_p_at_its_floor_is_shown_as_a_bound(cli, systems, write):
    arguments = "compare", *systems, "--match", "strict"
    stored = cli(*arguments, "--json")
    assert [row["p_is_bound"] for row in stored.json["comparisons"]] == [False, True, True]
    assert load_results(Path(write("stored.json", stored.stdout))).comparisons[1].p_is_bound is True
    for form, sign in (["--verbose"], "≤"), (["--table", "markdown"], "≤"), (["--table", "latex"], r"$\leq$"):
        printed = cli(*arguments, *form).stdout.replace("p ≤ 0.0003", "")
        assert printed.count(sign) == printed.count(f"{sign}0.0003") == 2


def test_results_depend_on_the_seed_and_on_no_other_system(systems):
    def interval(*files, **options):
        score = spanbench.score(*files, intervals=True, resamples=200, **options).get(system="fair", matcher="left")
        return score.f1_low, score.f1_high

    alone = interval(systems[0], systems[2])
    assert alone == interval(*systems)
    assert any(alone != interval(*systems, seed=seed) for seed in (1, 2))


@pytest.mark.slow
def test_few_documents_are_called_few(write):
    files = [write(f"{name}.jsonl", [{"id": 1, "text": "ab", "spans": [[0, 2, "X"]]}]) for name in "gab"]
    results = spanbench.compare(*files)
    assert (results.comparisons[0].ci_low, results.comparisons[0].p_value, results.scores[0].f1_low) == (None, 1, None)
    assert "one document is too few" in " ".join(results.notes)
    assert "documents hold a mention: too few" in " ".join(spanbench.demo().notes)


def test_a_conll_file_without_documents_is_resampled_by_sentence(write):
    def file(name, found):
        return write(f"{name}.conll", "".join(f"a {'B-X' if n < found else 'O'}\nb O\n\n" for n in range(50)))

    results = spanbench.compare(file("gold", 50), file("a", 45), file("b", 20), match="strict")
    comparison = results.comparisons[0]
    assert (comparison.unit, comparison.units, comparison.p_value < 0.001) == ("sentence", 50, True)
    assert results.get(system="a").f1_low < results.get(system="a").f1 == 90 / 95
    assert "50 sentences are resampled" in " ".join(results.notes)


def test_sentences_that_a_mention_joins_stay_together(write):
    gold = write("gold.conll", "a B-X\n\nb O\n\nc B-X\n")
    predicted = write("pred.jsonl", [{"text": "a\nb\nc", "spans": [[0, 3, "X"]]}])
    table = spanbench.score(gold, predicted, intervals=True).document_counts[0]
    assert (table.documents, list(table.of("pred", "left"))) == (["1:1", "1:3"], [(1, 0, 0), (0, 0, 1)])


def test_published_taggers(cli, data):
    files = [data / "tmvar3/predictions" / f"{name}.txt" for name in ("hunflair2", "bent", "hunflair2")]
    flags = ["--map", "gene=Gene", "--only", "Gene", "--trust-offsets", "--match", "strict", "--json"]
    better, same, _ = cli("compare", data / "tmvar3/goldstandard.txt", *files, *flags).json["comparisons"]
    assert (better["a"], better["b"]) == ("hunflair2", "bent")
    assert better["ci_low"] > 0
    assert better["p_value"] < 0.01
    assert [same[key] for key in ("delta_f1", "ci_low", "ci_high", "p_value")] == [0, 0, 0, 1]


class TestGates:
    def test_a_floor(self, cli, systems):
        assert cli("score", systems[0], systems[3], "--fail-under", "0.4").status == 0
        outcome = cli("score", systems[0], systems[3], "--fail-under", "0.40001", "--json")
        assert outcome.status == 1
        assert "gate failed: poor on gold, strict: F1 0.40000 is under 0.40001" in outcome.stderr
        assert '"scores"' in outcome.stdout
        assert cli("score", systems[0], systems[3], "--fail-under", "85").status == 2

    def test_a_drop_against_a_baseline(self, cli, systems, write):
        gold, good, fair, poor = systems
        write("before.json", cli("score", gold, fair, "--json").stdout)
        assert [cli("score", gold, now, "--baseline", "before.json").status for now in (good, fair, poor)] == [0, 0, 1]
        assert "F1 fell from 0.8571 to 0.4000" in cli("score", gold, poor, "--baseline", "before.json").stderr
        assert cli("score", gold, poor, "--baseline", "before.json", "--max-drop", "0.5").status == 0
        assert "was not scored" in cli("score", gold, good, "--baseline", "before.json", "--match", "left").stderr

    def test_a_baseline_that_is_not_comparable_is_refused(self, cli, systems, write):
        gold, good, fair, _ = systems
        write("before.json", cli("score", gold, fair, "--json").stdout)
        for arguments, said in [
            ([gold, good, "--pairing", "any"], "pairing:any"),
            ([good, good], "36 gold items"),
            ([gold, good, gold], "no score in common"),
        ]:
            outcome = cli("score", *arguments, "--baseline", "before.json")
            assert (outcome.status, said in outcome.stderr) == (2, True)
        assert "holds no spanbench results" in cli("score", gold, good, "--baseline", gold).stderr

    def test_a_run_against_a_stored_run(self, cli, systems, write):
        def run(system, out, *gates):
            config = "corpora: {c: {use: jsonl, with: {path: gold.jsonl}}}\n"
            config += f"engines: {{mine: {{use: precomputed, with: {{path: {system}.jsonl}}}}}}\n"
            return cli("run", write("run.yaml", config), "--out", out, *gates).status

        assert run("fair", "before") == 0
        assert [run(system, "now", "--baseline", "before") for system in ("good", "poor")] == [0, 1]
        assert run("poor", "before", "--baseline", "before") == 2


@pytest.mark.parametrize("options", [[], ["--intervals"], ["--intervals", "--measure", "fbeta"]])
def test_a_file_with_no_document_breaks_is_read_and_counted_once(cli, write, monkeypatch, options):
    files = [write(f"{side}.conll", "Ada B-PER\nleft O\n\n" * 50) for side in ("gold", "predicted")]
    counted, read = [], []
    count_all, records = CountingRules.count_all, Conll._records
    monkeypatch.setattr(CountingRules, "count_all", lambda *given: counted.extend(given[1]) or count_all(*given))
    monkeypatch.setattr(Conll, "_records", lambda self, *a, **k: read.append(self.path.name) or records(self, *a, **k))
    outcome = cli("score", *files, *options, "--json")
    assert outcome.totals["strict"] == (50, 0, 0)
    assert ("50 sentences are resampled" in outcome.stderr) == ("--intervals" in options)
    assert len(counted) == 50 and sorted(read) == ["gold.conll", "predicted.conll"]
