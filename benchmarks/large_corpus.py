"""Times `score` and `run` on many short JSON Lines documents, beside `json.loads` of the same files.

    SPANBENCH_DATA=... python benchmarks/large_corpus.py [--documents 1000000] [--repeats 3]

The jobs other than the first take a fifth of the documents.
"""

import argparse
import json
import random
import sys
import tempfile
from pathlib import Path

from scoring_inputs import write_jsonl
from timing import SPANBENCH, main_share, medians, print_reach, print_targets, print_timings

LOADS = "import json, sys\nfor path in sys.argv[1:]:\n for line in open(path, encoding='utf-8'): json.loads(line)"
CONFIG = """
corpora: {gold: {use: jsonl, with: {path: gold.jsonl}}}
engines: {predicted: {use: precomputed, with: {path: predicted.jsonl}}}
consumers: {spans: {use: spans}}
"""


def counts(output: str) -> list[list[object]]:
    return [[score[key] for key in ("matcher", "label", "tp", "fp", "fn")] for score in json.loads(output)["scores"]]


def loads(files: tuple[Path, Path]) -> list[object]:
    return [sys.executable, "-c", LOADS, *files]


def score(files: tuple[Path, Path], *options: object) -> list[object]:
    return [*SPANBENCH, "score", *files, "--json", *options]


def shuffled(path: Path) -> Path:
    lines = path.read_text("utf-8").splitlines(keepends=True)
    random.Random(0).shuffle(lines)
    (target := path.with_name("shuffled.jsonl")).write_text("".join(lines), "utf-8")
    return target


def measure(scratch: Path, documents: int, repeats: int) -> None:
    whole, fifth = write_jsonl(scratch / "whole", documents), write_jsonl(scratch / "fifth", documents // 5)
    with_metadata = write_jsonl(scratch / "metadata", documents // 5, metadata=True)
    (config := scratch / "fifth" / "config.yaml").write_text(CONFIG)
    run = [*SPANBENCH, "run", config, "--json", "--out", scratch / "run"]
    large = {"`json.loads`": loads(whole), "`score`": score(whole), "`score --jobs 2`": score(whole, "--jobs", 2)}
    small = {
        "`json.loads`": loads(fifth),
        "`score`": score(fifth),
        "`score`, the predictions shuffled": score((fifth[0], shuffled(fifth[1]))),
        "`score --report`, 1,000 resamples": score(fifth, "--report", scratch / "page.html", "--resamples", 1000),
        "`run`": run,
        "`run --jobs 2`": [*run, "--jobs", 2],
        "`json.loads`, with metadata": loads(with_metadata),
        "`score`, with metadata": score(with_metadata),
    }
    times = []
    for size, jobs in ((documents, large), (documents // 5, small)):
        print(f"\n{size:,} documents; medians of {repeats}")
        print_timings(timings := medians(jobs, repeats))
        first, *others = (counts(timing.output) for timing in timings.values() if timing.output)
        if any(other != first for other in others):
            sys.exit("the jobs gave different counts")
        times.append(timings.values())
    (parse, one, two), (parse_fifth, in_order, in_disorder, report, ran, _, parse_more, more) = times
    print_targets(
        [
            ("`score` over `json.loads`", one.cpu_seconds / parse.cpu_seconds, "at most", 3),
            ("The same with metadata", more.cpu_seconds / parse_more.cpu_seconds, "at most", 3),
            ("The same in another order", in_disorder.cpu_seconds / parse_fifth.cpu_seconds, "at most", 3),
            ("Peak MB of `score`", one.megabytes, "at most", 200),
            ("Speed of `score --jobs 2` over `score`, by wall time", one.seconds / two.seconds, "at least", 1.7),
            ("`run` over `score`", ran.cpu_seconds / in_order.cpu_seconds, "at most", 1.5),
            ("`run` over `score --report`", ran.cpu_seconds / report.cpu_seconds, "at most", 1.5),
        ]
    )
    print_reach({"`score`": main_share(large["`score --jobs 2`"]), "`run`": main_share(small["`run --jobs 2`"])})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--documents", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch), arguments.documents, arguments.repeats)


if __name__ == "__main__":
    main()
