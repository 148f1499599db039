"""What a run costs beyond the CRF's own work, and what workers and the cache save.

    SPANBENCH_DATA=... python benchmarks/pipeline.py [abstracts] [sentences] [shards] [CONFIG] [--documents N]

Each figure is the median over whole processes, from start to exit.
The peer is the same CRF called directly: it is given the texts and tags them, but checks and scores nothing.
"""

import argparse
import json
import os
import platform
import random
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil
from timing import SPANBENCH, Timing, main_share, print_reach, timed

import spanbench
from spanbench.framework.config.locations import cache_folder, find_input

CONFIG = """
corpora:
  texts: {{use: {reader}, with: {{path: {path}}}}}
engines:
  crf: {{use: crf}}
consumers:
  mentions: {{use: spans, with: {{match: [strict]}}}}
"""

CRF_ALONE = """
import gc
import json
import sys
from spanbench import Document
from spanbench.engines.taggers.crf import Crf

gc.set_threshold(20_000)  # As in a worker, or the run would get the credit for it.
crf, texts = Crf(), json.load(open(sys.argv[1]))
batches = ([Document("", text) for text in texts[start : start + 200]] for start in range(0, len(texts), 200))
print(sum(len(mentions) for batch in batches for mentions in crf.annotate_batch(batch)))
"""

ABSTRACTS = (
    "genia-term/GENIAcorpus3.02.tgz",
    "gnormplus/GNormPlus_Train.PubTator",
    "gnormplus/GNormPlus_Test.PubTator",
    "nlm-gene/NLMgene_Train.PubTator",
    "nlm-gene/NLMgene_Test.PubTator",
)
GENE_LABELS = ("Gene", "protein_", "DNA_", "RNA_")


def write_abstracts(folder: Path, size: int | None) -> Path:
    """Abstracts with their genes, as PubTator. They are shuffled, so that the first tenth is like the rest."""
    documents = [document for path in ABSTRACTS for document in spanbench.read(find_input(path, Path.cwd()))]
    random.Random(0).shuffle(documents)
    with (folder / "abstracts.jsonl").open("w") as stream:
        for number, document in enumerate(documents[:size]):
            genes = {mention[:2] for mention in document.gold if mention.label.startswith(GENE_LABELS)}
            spans = [{"start": begin, "end": end, "label": "GENE"} for begin, end in sorted(genes)]
            print(json.dumps({"id": str(number), "text": document.text, "spans": spans}), file=stream)
    return spanbench.convert(folder / "abstracts.jsonl", folder / "abstracts.pubtator", to="pubtator").target


def write_sentences(folder: Path, size: int | None) -> Path:
    """The sentences of BioCreative II GM, each a document, with their gold."""
    source = find_input("bc2gm", Path.cwd())
    sentences, gold = [], []
    for part in ("test", "train"):
        sentences += (source / part / f"{part}.in").read_text("utf-8").splitlines(keepends=True)
        gold += (source / part / "GENE.eval").read_text("utf-8").splitlines(keepends=True)
    ids = {line.partition(" ")[0] for line in sentences[:size]}
    (folder / "sentences.in").write_text("".join(sentences[:size]), "utf-8")
    (folder / "GENE.eval").write_text("".join(line for line in gold if line.partition("|")[0] in ids), "utf-8")
    return folder / "GENE.eval"


def write_shards(folder: Path, size: int | None) -> Path:
    """The same sentences as JSON Lines, which workers can read by themselves."""
    return spanbench.convert(write_sentences(folder, size), folder / "sentences.jsonl", to="jsonl").target


CORPORA = {
    "abstracts": ("pubtator", write_abstracts),
    "sentences": ("bc2gm", write_sentences),
    "shards": ("jsonl", write_shards),
}


def prepare(kind: str, folder: Path, size: int | None) -> int:
    """Write a corpus, its config, and its texts for the peer. Returns the number of documents."""
    reader, write = CORPORA[kind]
    folder.mkdir()
    path = write(folder, size)
    (folder / "config.yaml").write_text(CONFIG.format(reader=reader, path=path.name))
    texts = [document.text for document in spanbench.read(path)]
    (folder / "texts.json").write_text(json.dumps(texts))
    return len(texts)


def run_command(config: str, scratch: Path, *options: str) -> list[str]:
    return [*SPANBENCH, "run", config, "--out", str(scratch / "run"), "--json", *options]


def peak_megabytes(command: list[str]) -> float:
    """The most resident memory of a first run and its children together, looked at every 20 ms."""
    forget_layers()
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
        time.sleep(0.02)
    if process.returncode:
        sys.exit(f"{' '.join(command)} failed")
    return peak / 1e6


def forget_layers() -> None:
    shutil.rmtree(cache_folder() / "layers", ignore_errors=True)


def time_runs(config: str, scratch: Path, repeats: int, peer: list[str] | None = None) -> tuple[str, str]:
    """Print the times, and those of the targets that they bear on. Returns the output of the run and of the peer."""
    cases = {
        "First run": run_command(config, scratch),
        "Cached rerun": run_command(config, scratch),
        "First run, `--jobs 2`": run_command(config, scratch, "--jobs", "2"),
    } | ({"The CRF alone": peer} if peer else {})
    timings: dict[str, list[Timing]] = {name: [] for name in cases}
    for _ in range(repeats):  # In turns, so that a change in the machine's load touches all alike.
        for name, command in cases.items():
            if name != "Cached rerun":
                forget_layers()
            timings[name].append(timed(command))
    series = list(timings.values())
    if len({timing.output for each in series[:3] for timing in each}) != 1:
        sys.exit("the runs gave different scores")

    print("| Process | Seconds | Least to most | CPU seconds |\n|---|--:|--:|--:|")
    medians = []
    for name, each in timings.items():
        seconds, cpu_seconds = [timing.seconds for timing in each], [timing.cpu_seconds for timing in each]
        medians.append(median(seconds))
        print(f"| {name} | {medians[-1]:.2f} | {min(seconds):.2f} to {max(seconds):.2f} | {median(cpu_seconds):.2f} |")
    first, cached, two = medians[:3]
    print("\n| Figure | Target | Measured |\n|---|---|---|")
    if peer:
        print(f"| Time added to the CRF's own | under 10% | {first / medians[3] - 1:.1%} |")
    print(f"| Speed of two workers over one | 1.7 times or more | {first / two:.2f} |")
    print(f"| Cached rerun over first run | under 0.1 | {cached / first:.3f} |")
    forget_layers()
    print_reach({"First run": main_share(cases["First run, `--jobs 2`"])})
    return series[0][0].output, series[-1][0].output


def measure_crf(kind: str, scratch: Path, most: int | None, repeats: int) -> None:
    corpus, tenth = scratch / "all", scratch / "tenth"
    size = prepare(kind, corpus, most)
    prepare(kind, tenth, size // 10)
    print(f"\nThe CRF on {size:,} documents: {kind}\n")
    peer = [sys.executable, "-c", CRF_ALONE, str(corpus / "texts.json")]
    scores, found = time_runs(str(corpus / "config.yaml"), scratch, repeats, peer)
    total = next(score for score in json.loads(scores)["scores"] if score["label"] is None)
    if total["tp"] + total["fp"] != int(found):
        sys.exit("the CRF alone found other mentions than the run")
    small, large = (peak_megabytes(run_command(str(each / "config.yaml"), scratch)) for each in (tenth, corpus))
    growth = f"{large / small:.2f} ({small:.0f} MB to {large:.0f} MB)"
    print(f"\nPeak memory at ten times the documents, against a target of under 1.5 times: {growth}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "jobs", nargs="*", default=[*CORPORA], help=f"{', '.join(CORPORA)}, or a config to run as it is"
    )
    parser.add_argument("--documents", type=int, help="give the CRF only so many, 100 or more")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    if arguments.documents is not None and arguments.documents < 100:
        parser.error("--documents must be 100 or more")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Users have bytecode.
    print(f"Medians of {arguments.repeats}; {os.cpu_count()} cores; Python {platform.python_version()}")
    # Your own layers stay as they are. Downloads and trained models are lent to the benchmark's cache.
    lent = [path.absolute() for path in cache_folder().glob("*") if path.name != "layers"]
    for job in arguments.jobs:
        with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as cache:
            os.environ["SPANBENCH_CACHE"] = cache
            for path in lent:
                Path(cache, path.name).symlink_to(path)
            if job in CORPORA:
                measure_crf(job, Path(scratch), arguments.documents, arguments.repeats)
            else:
                print(f"\n{job}\n")
                time_runs(job, Path(scratch), arguments.repeats)


if __name__ == "__main__":
    main()
