"""Times `spanbench score` beside seqeval, nervaluate and seqscore, and checks that all give the same strict score.

    SPANBENCH_DATA=... python benchmarks/scoring.py [--peers PYTHON] [--tokens 1300000] [--repeats 3]

The targets are judged by CPU time. The peers come with the extra `benchmark`, or from the interpreter
that --peers names.
"""

import argparse
import json
import os
import platform
import random
import sys
import tempfile
from pathlib import Path

from scoring_inputs import Sentence, one_label_sentences, tagged_sentences, write_conll
from timing import SPANBENCH, Timing, medians, print_targets, print_timings, timed

from spanbench.framework.config.locations import find_input

PEERS = ("seqeval", "nervaluate", "seqscore")
CALLS = str(Path(__file__).with_name("scoring_calls.py"))
FORMATS = {"JSON lines": "jsonl", "brat": "brat", "PubTator": "pubtator", "CoNLL": "conll"}
# Each file of tags, and how many times as fast as nervaluate `score` should be on it.
FILES = {"One label": (one_label_sentences, 6), "The mix": (tagged_sentences, 10)}
OVERLAPPING = "One document, 2,000 spans that all overlap"


def scorers(folder: Path, sentences: list[Sentence], python: str) -> dict[str, list[object]]:
    gold, predicted = write_conll(folder, sentences)
    labels = sorted({tag[2:] for sentence in sentences for tag in sentence.gold + sentence.predicted} - {""})
    seqscore = [python, "-c", "from seqscore.scripts.seqscore import cli; cli()", "score", "--labels", "BIO"]
    seqscore += ["--repair-method", "conlleval", "--quiet"]
    return {
        "spanbench": [*SPANBENCH, "score", gold, predicted, "--json"],
        "seqeval": [python, CALLS, "seqeval", gold, predicted],
        "nervaluate": [python, CALLS, "nervaluate", gold, predicted, *labels],
        "seqscore": [*seqscore, "--score-format", "delim", "--full-precision", "--reference", gold, predicted],
    }


def strict_score(name: str, output: str) -> list[float]:
    """Precision and recall, from a scorer's output."""
    if name == "seqscore":
        total = next(line.split("\t") for line in output.splitlines() if line.startswith("ALL"))
        return [float(total[1]), float(total[2])]
    found = json.loads(output)
    if "scores" in found:
        found = next(score for score in found["scores"] if score["matcher"] == "strict" and score["label"] is None)
    return [found["precision"], found["recall"]]


def check_agreement(timings: dict[str, Timing]) -> list[float]:
    scores = {name: strict_score(name, timing.output) for name, timing in timings.items()}
    ours = next(iter(scores.values()))
    if any(abs(a - b) > 1e-12 for theirs in scores.values() for a, b in zip(ours, theirs, strict=True)):
        sys.exit(f"the strict precision and recall differ: {scores}")
    return ours


def one_document(folder: Path, spans: int, *, overlapping: bool = False) -> dict[str, list[object]]:
    """For each format, the command that scores one document, whose spans lie apart or all cover its middle."""
    rng, formats = random.Random(0), {"JSON lines": "jsonl"} if overlapping else FORMATS
    commands: dict[str, list[object]] = {name: [*SPANBENCH, "score", "--json"] for name in formats}
    folder.mkdir()
    for side in ("gold", "predicted"):
        if overlapping:
            words = [(at // 300, 300 + at % 300) for at in rng.sample(range(300 * 300), spans)]
        else:
            words = [(3 * at + (rng.random() < 0.1), 3 * at + 1 + (rng.random() < 0.1)) for at in range(spans)]
        mentions = [{"start": 5 * first, "end": 5 * last + 4, "label": "GENE"} for first, last in words]
        text = ("word " * 29 + "word\n") * (20 if overlapping else spans // 10)
        source = folder / f"{side}.jsonl"
        source.write_text(json.dumps({"id": "1", "text": text, "spans": mentions}), "utf-8")
        for name, format in formats.items():
            target = folder / f"{side}.{format}"
            if target != source:
                timed([*SPANBENCH, "convert", source, target, "--to", format])
            commands[name].append(target)
    return commands


def resampling_commands() -> dict[str, list[object]]:
    corpus = find_input("tmvar3", Path.cwd())
    files = [corpus / "goldstandard.txt", *sorted(corpus.glob("predictions/*.txt"))]
    compare = [*SPANBENCH, "compare", *files, "--ignore-labels", "--trust-offsets", "--json", "--resamples"]
    # 100 are the fewest that it takes.
    return {f"`compare`, {len(files) - 1} systems on tmVar 3, {n:,} resamples": [*compare, n] for n in (100, 10_000)}


def measure(scratch: Path, python: str, tokens: int, repeats: int) -> None:
    ask = "import sys, importlib.metadata as m; print(*(f'{n} {m.version(n)}' for n in sys.argv[1:]), sep=', ')"
    print(f"{tokens:,} tokens; median of {repeats}; {os.cpu_count()} cores; Python {platform.python_version()}")
    print(timed([python, "-c", ask, *PEERS]).output.strip())
    medians(scorers(scratch / "warm-up", tagged_sentences(3000), python), 1)

    timings, targets = {}, []
    for file, (make, goal) in FILES.items():
        field = scorers(scratch / file, sentences := make(tokens), python)
        documents = write_conll(scratch / f"{file} in documents", sentences, document=10)
        field["spanbench, a document every 10 sentences"] = [*SPANBENCH, "score", *documents, "--json"]
        precision, recall = check_agreement(own := medians(field, repeats))
        print(f"{file}: all give a strict precision of {precision:.6f} and a recall of {recall:.6f}.")
        timings |= {f"{file}, {name}": timing for name, timing in own.items()}
        speeds = {peer: own[peer].cpu_seconds / own["spanbench"].cpu_seconds for peer in PEERS}
        targets += [
            (f"{file}: speed over nervaluate", speeds["nervaluate"], "at least", goal),
            (f"{file}: speed over the fastest peer", min(speeds.values()), "at least", 3),
            (f"{file}: speed over seqeval", speeds["seqeval"], "at least", 8),
            (f"{file}: peak MB", own["spanbench"].megabytes, "at most", 150),
        ]

    spans = tokens // 130 * 10  # 100,000 beside 1.3 million tokens.
    many = {f"One document, {spans:,} spans, {name}": job for name, job in one_document(scratch / "a", spans).items()}
    (overlapping,) = one_document(scratch / "b", 2000, overlapping=True).values()
    short = {**resampling_commands(), "`--help`": [*SPANBENCH, "--help"]}
    short["Import click, NumPy"] = [sys.executable, "-c", "import click, numpy"]
    timings |= medians(many | {OVERLAPPING: overlapping}, repeats)
    # These are judged by small differences, which take more turns to settle.
    timings |= medians(short, 5 * repeats)
    check_agreement({name: timings[name] for name in many})
    print_timings(timings)

    times = {name: timing.cpu_seconds for name, timing in timings.items()}
    mix = times["The mix, spanbench"]
    few, resampled, usage, imports = (times[name] for name in short)
    targets += [
        *(
            (f"Time for {spans:,} spans in {format} over that for the mix", times[name] / mix, "at most", 1)
            for format, name in zip(FORMATS, many, strict=True)
        ),
        ("Time for 2,000 overlapping spans over that for the mix", times[OVERLAPPING] / mix, "at most", 1),
        ("Time for `--help` over that to import click and NumPy", usage / imports, "at most", 1),
        ("Seconds that 10,000 resamples add to `compare`", resampled - few, "at most", 1),
    ]
    print_targets(targets)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peers", default=sys.executable, metavar="PYTHON", help="an interpreter that has the peers")
    parser.add_argument("--tokens", type=int, default=1_300_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch), arguments.peers, arguments.tokens, arguments.repeats)


if __name__ == "__main__":
    main()
