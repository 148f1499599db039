"""The counts of the official scorers, and the faults that users of other tools have reported."""

import json
from pathlib import Path

import pytest

CASES = sorted((Path(__file__).parent / "cases" / "spans").iterdir())


def as_tuples(expect):
    return {matcher: (counts["tp"], counts["fp"], counts["fn"]) for matcher, counts in expect.items()}


@pytest.mark.parametrize("named", [True, False], ids=["named", "recognised"])
@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
def test_case(cli, folder, named):
    case = json.loads((folder / "case.json").read_text())
    formats = case["format"] if isinstance(case["format"], dict) else dict.fromkeys(["gold", "pred"], case["format"])
    flags = ["--gold-format", formats["gold"], "--pred-format", formats["pred"]] if named else []
    outcome = cli("score", folder / case["gold"], folder / case["pred"], "--json", *flags)
    if "error" in case:
        assert (outcome.status, outcome.stdout) == (2, "")
        assert case["error"] in outcome.stderr
    else:
        assert as_tuples(case["expect"]).items() <= outcome.totals.items()


@pytest.mark.parametrize("index", range(9))
def test_official_counts(cli, data, monkeypatch, index):
    entry = json.loads((data / "expected-scores.json").read_text())[index]
    monkeypatch.chdir(data)
    assert cli("score", *entry["args"], "--json").totals == as_tuples(entry["expect"])
