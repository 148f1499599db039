"""Times awkward documents at two sizes, the second with ten times the spans, and checks each result.

    python benchmarks/growth.py [--spans 100000] [--overlapping 3000] [--repeats 3]

Whole processes are timed, so start-up is in both figures. Past 7,000 overlapping spans, raise the limit `pairs`.
"""

import argparse
import json
import random
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from timing import SPANBENCH, medians, print_targets, print_timings

Spans = set[tuple[int, int]]


class Job(NamedTuple):
    arguments: list[object]
    # Takes the figure to check from the printed JSON.
    figure: Callable[[dict], float]
    expected: float


def write(path: Path, text: str, spans: Spans) -> Path:
    mentions = [{"start": begin, "end": end, "label": "GENE"} for begin, end in spans]
    path.write_text(json.dumps({"id": "1", "text": text, "spans": mentions}), "utf-8")
    return path


def tp(printed: dict) -> float:
    return printed["scores"][0]["tp"]


def no_spaces(folder: Path, size: int) -> dict[str, Job]:
    """Every span cuts the text's one word."""
    rng = random.Random(0)
    gold, predicted = ({(10 * at + 1, 10 * at + 5 + (rng.random() < 0.1)) for at in range(size)} for _ in range(2))
    text = "acgtacgtac" * size
    files = write(folder / "gold.jsonl", text, gold), write(folder / "predicted.jsonl", text, predicted)
    return {"No spaces, `score`": Job(["score", *files], tp, len(gold & predicted))}


def overlapping(folder: Path, size: int) -> dict[str, Job]:
    """Every span covers the middle of a text of 600 words."""
    rng, text = random.Random(0), ("word " * 29 + "word\n") * 20
    ours, theirs = ({(at // 300 * 5, 1504 + at % 300 * 5) for at in rng.sample(range(90_000), size)} for _ in range(2))
    gold = write(folder / "gold.jsonl", text, ours)
    predicted, twin = (write(folder / f"{name}.jsonl", text, theirs) for name in ("predicted", "twin"))
    score, exact = ["score", gold, predicted], len(ours & theirs)
    nested = sum(any(a <= begin and end <= b and (a, b) != (begin, end) for a, b in ours) for begin, end in ours)

    def wrong_edges(printed: dict) -> int:
        return sum(printed["errors"][0]["classes"][kind]["gold"] for kind in ("left", "right", "both"))

    def found(printed: dict) -> int:
        return sum(row["found"] for row in printed["diagnostics"] if row["feature"] == "nesting")

    jobs = {
        "`--errors`": Job([*score, "--errors", folder / "errors.tsv"], wrong_edges, size - exact),
        "`--report`": Job([*score, "--report", folder / "report.html"], tp, exact),
        "`inspect`": Job(["inspect", gold], lambda printed: printed["oddities"]["nested"]["count"], nested),
        "`partial`": Job([*score, "--match", "partial"], tp, (size + exact) / 2),
        # At this threshold every pair matches, which is the most work.
        "`iou`": Job([*score, "--match", "iou:threshold=0.002"], tp, size),
        "`--diagnostics`, sloppy": Job([*score, "--diagnostics", "--match", "sloppy"], found, size),
        "`agree`, sloppy": Job(
            ["agree", gold, predicted, "--match", "sloppy"], lambda printed: printed["agreement"]["mean_f1"], 1
        ),
        "`--suspects`": Job(
            [*score, twin, "--suspects", folder / "suspects.tsv"],
            lambda printed: len(printed["suspects"]),
            size - exact,
        ),
    }
    return {f"All overlap, {name}": job for name, job in jobs.items()}


def measure(scratch: Path, sizes: dict[Callable[[Path, int], dict[str, Job]], int], repeats: int) -> None:
    jobs: dict[str, Job] = {}
    steps = {}
    for make, most in sizes.items():
        for size in (most // 10, most):
            for name, job in make(Path(tempfile.mkdtemp(dir=scratch)), size).items():
                jobs[f"{name}, {size:,} spans"] = job
                steps.setdefault(name, []).append(f"{name}, {size:,} spans")
    timings = medians({name: [*SPANBENCH, *job.arguments, "--json"] for name, job in jobs.items()}, repeats)
    for name, job in jobs.items():
        if (figure := job.figure(json.loads(timings[name].output))) != job.expected:
            sys.exit(f"{name} gives {figure}, and not {job.expected}")
    print_timings(timings)
    print_targets(
        (
            f"{name}: CPU time at ten times the spans",
            timings[large].cpu_seconds / timings[small].cpu_seconds,
            "at most",
            12,
        )
        for name, (small, large) in steps.items()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--spans", type=int, default=100_000, help="in the text with no spaces")
    parser.add_argument("--overlapping", type=int, default=3000, help="spans that all overlap")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch), {no_spaces: arguments.spans, overlapping: arguments.overlapping}, arguments.repeats)


if __name__ == "__main__":
    main()
