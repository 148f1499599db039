"""The findings say what the numbers show, and no more."""

from dataclasses import replace

import pytest

import spanbench
from spanbench.cli.output import print_results
from spanbench.consumers.statistics.resampler import FEW_UNITS
from spanbench.consumers.tables.findings import findings_of
from spanbench.framework.storage.stored_results import load_results

TEXT = "Zorblax binds Quuxin today"
BOTH, FIRST = [(0, 7), (14, 20)], [(0, 7)]


def records(spans, label="Secret", count=40, first=None):
    return [
        {"id": str(at), "text": TEXT, "spans": [{"start": b, "end": e, "label": label} for b, e in own]}
        for at, own in enumerate([first or spans] + [spans] * (count - 1))
    ]


def compared(count=40, **systems):
    (finding,) = findings_of(spanbench.compare(records(BOTH, count=count), systems, resamples=999))
    return finding


def test_a_clear_lead_and_each_systems_most_frequent_error():
    finding = compared(half=records(FIRST), whole=records(BOTH), short=records([(0, 6), (14, 19)]))
    assert finding.verdict == (
        "whole has the highest F1 under strict matching, 1.0000, and is clearly ahead of every other system; "
        "the next is half (a lead of 0.3333, 95% interval 0.3333 to 0.3333, p ≤ 0.003). "
        "Under sloppy, left and either, no system is clearly best."
    )
    assert list(finding.losses.items()) == [("whole", "none"), ("half", "missed (40)"), ("short", "wrong end (80)")]
    assert not finding.warnings


def test_a_lead_in_one_document_is_not_clear():
    finding = compared(a=records(BOTH), b=records(BOTH, first=FIRST), c=records(FIRST))
    assert "but shows no clear difference from b (a lead of 0.0063, 95% interval " in finding.verdict


def test_a_tie_has_no_winner():
    assert (
        compared(a=records(FIRST), b=records(FIRST)).verdict
        == "a and b have the same F1 under strict matching, 0.6667."
    )
    assert "no system is clearly best" in compared(a=records(BOTH), b=records(BOTH), c=records(FIRST)).verdict


def test_without_a_test_nothing_is_clear_and_another_matchers_leader_is_named():
    results = spanbench.score(records(BOTH), {"half": records(FIRST), "short": records([(0, 6), (14, 19)])})
    (finding,) = findings_of(results)
    assert "No test was run" in finding.verdict and "clear" not in finding.verdict
    assert finding.verdict.endswith("F1 is highest for short under either, left and sloppy.")


def test_classes_of_error_do_not_explain_another_matchers_score():
    results = spanbench.compare(records(BOTH), {"a": records(FIRST), "b": records([(0, 6)])}, match="sloppy")
    assert findings_of(results)[0].losses == {"a": "missed (40)", "b": "false negatives (40)"}


@pytest.mark.parametrize(
    ("rival", "count", "warning"),
    [
        (records(BOTH, label="Hidden"), 40, "No label is common to the gold and b"),
        (records([]), 40, "Nothing that is scored was predicted by b"),
        (records(BOTH, count=35), 40, "lowers the recall of b (5)"),
        (records(BOTH, count=9), 9, f"Fewer than {FEW_UNITS} documents hold a mention"),
    ],
)
def test_a_warning_stands_beside_the_verdict_and_quotes_nothing(rival, count, warning):
    finding = compared(count, a=records(FIRST, count=count), b=rival)
    assert len(finding.warnings) == 1 and warning in finding.warnings[0]
    assert not any(word in repr(finding) for word in ("Zorblax", "Quuxin", "Secret", "Hidden"))


def test_an_oracle_does_not_win_and_training_texts_are_named(write):
    results = spanbench.score(records(BOTH), {"cheat": records(BOTH), "real": records(FIRST)})
    results.scores = [replace(s, oracle="spans" * (s.system == "cheat")) for s in results.scores]
    results.sections["seen_in_training"] = [{"corpus": "gold", "system": "real", "seen": 3, "texts": 40}]
    (finding,) = findings_of(results)
    assert finding.verdict.startswith("real has F1 0.6667") and "cheat" not in finding.verdict
    assert "cheat depend on an oracle" in finding.warnings[0] and "trained on 3 of these 40" in finding.warnings[1]
    assert findings_of(load_results(write("stored.json", results.to_json()))) == [finding]


def test_groups_are_judged_and_not_their_runs():
    systems = {"a1": records(BOTH), "a2": records(BOTH, first=FIRST), "b1": records(FIRST), "b2": records(FIRST)}
    results = spanbench.compare(records(BOTH), systems, group={"a": "a*", "b": "b*"}, resamples=999)
    assert findings_of(results)[0].verdict.startswith("a has the highest mean F1 under strict matching, 0.9969")


@pytest.mark.parametrize(
    ("p", "is_bound", "shown"),
    [(0.0104, True, "p ≤ 0.011"), (0.04996, False, "p = 0.04996"), (0.2637, False, "p = 0.26")],
)
def test_rounding_never_changes_what_a_p_value_says(p, is_bound, shown):
    results = spanbench.compare(records(BOTH), {"a": records(BOTH), "b": records(FIRST)}, match="strict", resamples=100)
    results.comparisons = [replace(pair, p_value=p, p_is_bound=is_bound) for pair in results.comparisons]
    assert findings_of(results)[0].verdict.endswith(f"{shown}).")


def test_scores_without_a_total_have_no_finding_and_are_printed(capsys):
    results = spanbench.score(records(BOTH), records(FIRST))
    results.scores = [score for score in results.scores if score.label]
    print_results(results, verbose=False)
    assert findings_of(results) == [] and "Secret" in capsys.readouterr().out


def test_large_counts_have_commas(write):
    gold = write("gold.conll", "Ada B-PER\nleft O\n\n" * 1250)
    silent = write("silent.conll", "Ada O\nleft O\n\n" * 1250)
    (finding,) = findings_of(spanbench.compare(gold, gold, silent, match="strict", resamples=100))
    assert finding.losses["silent"] == "missed (1,250)"
    assert any("the 1,250 sentences" in warning for warning in finding.warnings)


@pytest.mark.parametrize(("empty", "low"), [(0, 1), (2, 0)])
def test_a_perfect_systems_interval_is_explained_where_it_falls_below_1(empty, low):
    tags = [["O"]] * empty + [["B-PER"]] * (4 - empty)
    results = spanbench.score(tags, tags, match="strict", intervals=True)
    assert results.get().f1_low == low
    assert any("no correct mention scores 0" in text for text in findings_of(results)[0].warnings) == (low == 0)


@pytest.mark.parametrize(
    ("count", "options", "warning"),
    [
        (1, {}, "One document is too few"),
        (40, {"skip_unknown_documents": True}, "that the gold lacks were left out: 1."),
        (40, {"resamples": 100}, "100 resamples are too few"),
    ],
)
def test_notes_that_undo_a_verdict_become_warnings(count, options, warning):
    extra = "skip_unknown_documents" in options
    systems = {name: records([(0, end)], count=count + extra) for end, name in enumerate("abcde", 3)}
    systems |= {"f": records(BOTH, count=count)}
    systems["g"] = records(FIRST, count=count)
    (finding,) = findings_of(spanbench.compare(records(BOTH, count=count), systems, match="strict", **options))
    assert any(warning in text for text in finding.warnings)


def test_score_names_the_errors_that_compare_does_or_none():
    systems = {"half": records(FIRST), "short": records([(0, 6), (14, 19)])}
    assert findings_of(spanbench.score(records(BOTH), systems))[0].losses == {}
    assert findings_of(spanbench.score(records(BOTH), systems, errors=True))[0].losses == compared(**systems).losses
