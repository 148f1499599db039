"""Each benchmark stops unless all that it times give the same answer. The times themselves are not judged here."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "needs", "last_figure"),
    [
        ("scoring.py --tokens 13000", ["seqeval", "nervaluate", "seqscore"], "resamples add to `compare` |"),
        ("in_memory.py --tokens 3000", ["seqeval"], "| A batch | `performance_measure` |"),
        ("scoring_readers.py --sentences 20", [], "| xmi |"),
        ("pipeline.py abstracts shards demo --documents 100", [], "demo\n\n| Process |"),
        ("growth.py --spans 100 --overlapping 50", [], "`--suspects`: CPU time at ten times the spans |"),
        ("sweep.py demo", [], "plain path over the fast one"),
        ("parsing.py --spans 70", [], "| bioc-json, 2 documents: `score` over the parse |"),
        ("large_corpus.py --documents 2000", [], "Speed on 16 cores"),
    ],
    ids=["scoring", "in-memory", "readers", "pipeline", "growth", "sweep", "parsing", "large"],
)
def test_a_benchmark_runs_at_a_small_size(data, require, command, needs, last_figure):
    require(all(map(find_spec, needs)), "needs the extra `benchmark`")
    script, *arguments = command.split()
    whole = [sys.executable, BENCHMARKS / script, *arguments, "--repeats", "1"]
    done = subprocess.run(whole, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert last_figure in done.stdout
    # A model's answers are no corpus by themselves, and the other two need another library to write them.
    untimed = {line.split()[1] for line in done.stdout.splitlines() if "not measured" in line}
    assert untimed <= {"answers", "dataset", "docbin"}


@pytest.mark.slow
def test_the_search_for_damaged_gold_runs_with_one_seed(data):
    command = [sys.executable, BENCHMARKS / "suspect_gold.py", "--seeds", "1"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "| sureness | 81 |" in done.stdout, done.stderr


@pytest.mark.slow
def test_the_coverage_simulation_runs_at_a_small_size(data):
    command = [sys.executable, BENCHMARKS / "interval_coverage.py", "--trials", "5"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "| WNUT 2017 | 100 |" in done.stdout, done.stderr
