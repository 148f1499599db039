"""What a run costs beyond the CRF's own work, and what workers and the cache save.

    SPANBENCH_DATA=... python benchmarks/pipeline.py [--sentences 20000] [--repeats 5]

Each figure is the median over whole processes, from start to exit, on the sentences of BioCreative II GM.
The peer is the same CRF called directly: it reads the sentences and tags them, but checks and scores nothing.
"""

import argparse
import json
import os
import platform
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from spanbench.framework.config.locations import find_input

CONFIG = """
corpora:
  sentences: {use: bc2gm, with: {path: GENE.eval}}
engines:
  crf: {use: crf}
consumers:
  mentions: {use: spans, with: {match: [strict]}}
"""

CRF_ALONE = """
import gc
import sys
from bisect import bisect_left
from spanbench.engines.segmentation import sentence_spans, token_spans
from spanbench.engines.taggers.crf.examples import mentions_of
from spanbench.engines.taggers.crf.features import sentence_features
from spanbench.engines.taggers.crf.model import SHIPPED_MODEL, Model
from spanbench.engines.taggers.crf.postprocessing import postprocess

gc.set_threshold(20_000)  # As in a worker, or the run would get the credit for it.
model, found = Model.load(SHIPPED_MODEL), 0
texts = [line.rstrip("\\n").partition(" ")[2] for line in open(sys.argv[1], encoding="utf-8")]
for start in range(0, len(texts), 500):
    batch = []
    for text in texts[start : start + 500]:
        tokens = token_spans(text)
        cuts = [(bisect_left(tokens, (begin,)), bisect_left(tokens, (end,))) for begin, end in sentence_spans(text)]
        batch.append((text, tokens, [tokens[first:last] for first, last in cuts]))
    tags = model.tag(sentence_features(text, tokens) for text, _, sentences in batch for tokens in sentences)
    for text, tokens, sentences in batch:
        found += len(postprocess(text, tokens, [m for each in sentences for m in mentions_of(each, next(tags))]))
print(found)
"""


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    output: str


def write_corpus(folder: Path, size: int) -> Path:
    """The first `size` of the 20,000 sentences, with their gold and a config."""
    source = find_input("bc2gm", Path.cwd())
    sentences, gold = [], []
    for part in ("test", "train"):
        sentences += (source / part / f"{part}.in").read_text("utf-8").splitlines(keepends=True)
        gold += (source / part / "GENE.eval").read_text("utf-8").splitlines(keepends=True)
    if not 10 <= size <= len(sentences):
        sys.exit(f"--sentences must be from 100 to {len(sentences)}")
    ids = {line.partition(" ")[0] for line in sentences[:size]}
    folder.mkdir()
    (folder / "sentences.in").write_text("".join(sentences[:size]), "utf-8")
    (folder / "GENE.eval").write_text("".join(line for line in gold if line.partition("|")[0] in ids), "utf-8")
    (folder / "config.yaml").write_text(CONFIG, "utf-8")
    return folder


def run_command(corpus: Path, *options: str) -> list[str]:
    config, out = str(corpus / "config.yaml"), str(corpus / "run")
    return [sys.executable, "-m", "spanbench", "run", config, "--out", out, "--json", *options]


def timed(command: list[str]) -> Timing:
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    finished = subprocess.run(command, capture_output=True, text=True)
    seconds, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    if finished.returncode:
        sys.exit(finished.stderr)
    return Timing(seconds, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, finished.stdout)


def peak_megabytes(command: list[str]) -> float:
    """The most resident memory of a process and its children together, looked at every 20 ms."""
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
        time.sleep(0.02)
    if process.returncode:
        sys.exit(f"{' '.join(command)} failed")
    return peak / 1e6


def measure(scratch: Path, size: int, repeats: int) -> None:
    corpus, tenth = write_corpus(scratch / "all", size), write_corpus(scratch / "tenth", size // 10)
    cache = scratch / "cache"
    os.environ["SPANBENCH_CACHE"] = str(cache)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Users have bytecode.
    cases = {
        "The CRF alone": ([sys.executable, "-c", CRF_ALONE, str(corpus / "sentences.in")], True),
        "First run": (run_command(corpus), True),
        "Cached rerun": (run_command(corpus), False),
        "First run, `--jobs 2`": (run_command(corpus, "--jobs", "2"), True),
    }
    timings: dict[str, list[Timing]] = {name: [] for name in cases}
    for _ in range(repeats):  # In turns, so that a change in the machine's load touches all alike.
        for name, (command, cold) in cases.items():
            if cold:
                shutil.rmtree(cache, ignore_errors=True)
            timings[name].append(timed(command))
    bare, *runs = timings.values()
    if len({timing.output for each in runs for timing in each}) != 1:
        sys.exit("the runs gave different scores")
    total = next(score for score in json.loads(runs[0][0].output)["scores"] if score["label"] is None)
    if total["tp"] + total["fp"] != int(bare[0].output):
        sys.exit("the CRF alone found other mentions than the run")
    memory = []
    for each in (tenth, corpus):
        shutil.rmtree(cache, ignore_errors=True)
        memory.append(peak_megabytes(run_command(each)))

    print(f"{size:,} sentences; median of {repeats}; {os.cpu_count()} cores; Python {platform.python_version()}\n")
    print("| Process | Seconds | CPU seconds |\n|---|--:|--:|")
    medians = [statistics.median(timing.seconds for timing in each) for each in timings.values()]
    for (name, each), seconds in zip(timings.items(), medians, strict=True):
        print(f"| {name} | {seconds:.2f} | {statistics.median(timing.cpu_seconds for timing in each):.2f} |")
    alone, first, cached, two = medians
    print("\n| Figure | Target | Measured |\n|---|---|---|")
    print(f"| Time added to the CRF's own | under 10% | {first / alone - 1:.0%} |")
    print(f"| Speed of two workers over one | 1.6 times or more | {first / two:.2f} |")
    print(f"| Cached rerun over first run | under 0.1 | {cached / first:.2f} |")
    growth = f"{memory[1] / memory[0]:.2f} ({memory[0]:.0f} MB to {memory[1]:.0f} MB)"
    print(f"| Peak memory at ten times the documents | under 1.5 times | {growth} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sentences", type=int, default=20_000)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch), arguments.sentences, arguments.repeats)


if __name__ == "__main__":
    main()
