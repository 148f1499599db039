from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import spanbench
from spanbench.consumers.statistics import resampling

small = st.tuples(*[st.integers(0, 3)] * 3)


def simulated(random, documents, systems):
    """Equally good systems on documents that differ in size and difficulty."""
    gold = random.poisson(4, (documents, 1))
    tp = random.binomial(gold, random.beta(4, 2, (documents, 1)), (documents, systems))
    return np.stack([tp, random.poisson(1, (documents, systems)), gold - tp], axis=-1).astype(float)


def randomization(counts, resamples, seed=0):
    swapped = resampling.swapped_totals(counts, resamples, seed)
    return resampling.randomization_p(counts[:, 0], counts[:, 1], swapped[:, 1] - swapped[:, 0])


def enumerated(pairs):
    def difference(swaps):
        scores = []
        for side in (0, 1):
            tp, fp, fn = (
                sum(pair[side ^ swap][at] for pair, swap in zip(pairs, swaps, strict=True)) for at in range(3)
            )
            scores.append(Fraction(2 * int(tp), int(2 * tp + fp + fn) or 1))
        return abs(scores[0] - scores[1])

    observed = difference([0] * len(pairs))
    return sum(difference(swaps) >= observed for swaps in product((0, 1), repeat=len(pairs))) / 2 ** len(pairs)


@given(st.lists(st.tuples(small, small), min_size=1, max_size=6))
def test_randomization_equals_exact_enumeration_on_small_inputs(pairs):
    assert randomization(np.array(pairs, dtype=float), 100) == enumerated(pairs)


def test_sampled_randomization_comes_near_the_exact_value():
    counts = simulated(np.random.default_rng(3), 18, 2)
    exact = randomization(counts, 2**18)
    assert 0.02 < exact < 0.98
    assert randomization(counts, 10_000) == pytest.approx(exact, abs=0.015)


def test_intervals_agree_with_scipy():
    counts = simulated(np.random.default_rng(1), 80, 2)
    ours = resampling.f1(resampling.bootstrap_totals(counts, 20_000, 0))

    def f1(indexes, system):
        tp, fp, fn = np.moveaxis(counts[indexes, system].sum(axis=-2), -1, 0)
        return 2 * tp / (2 * tp + fp + fn)

    for values, statistic in [
        (ours[:, 0], lambda indexes, axis: f1(indexes, 0)),
        (ours[:, 0] - ours[:, 1], lambda indexes, axis: f1(indexes, 0) - f1(indexes, 1)),
    ]:
        theirs = stats.bootstrap([np.arange(80)], statistic, n_resamples=20_000, method="percentile", random_state=2)
        assert resampling.interval(values, 0.95) == pytest.approx(theirs.confidence_interval, abs=0.002)


def test_equal_systems_are_called_different_one_time_in_twenty():
    random = np.random.default_rng(0)
    trials, rejected = 1500, np.zeros(2)
    for seed in range(trials):
        counts = simulated(random, 100, 2)
        resampled = resampling.f1(resampling.bootstrap_totals(counts, 399, seed))
        observed = np.subtract(*resampling.f1(counts.sum(axis=0)))
        p_values = randomization(counts, 399, seed), resampling.bootstrap_p(resampled[:, 0] - resampled[:, 1], observed)
        rejected += np.array(p_values) <= 0.05
    print("rejected by randomization and by the bootstrap:", rejected / trials)
    assert rejected / trials == pytest.approx([0.05, 0.05], abs=0.015)


def test_holm_on_paper():
    assert resampling.holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])
    assert resampling.holm([0.7, 0.8]) == [1, 1]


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
    assert "B is better" in cli("compare", systems[0], systems[3], systems[1]).stdout


def test_results_depend_on_the_seed_and_on_no_other_system(systems):
    def interval(*files, **options):
        score = spanbench.score(*files, intervals=True, resamples=200, **options).get(system="fair", matcher="left")
        return score.f1_low, score.f1_high

    alone = interval(systems[0], systems[2])
    assert alone == interval(*systems)
    assert any(alone != interval(*systems, seed=seed) for seed in (1, 2))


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
