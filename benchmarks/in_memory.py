"""Times `score_tags` beside unchecked NumPy, and `spanbench.seqeval` beside seqeval, by CPU time in one process.

    SPANBENCH_DATA=... python benchmarks/in_memory.py [score_tags] [seqeval] [--tokens 1300000] [--repeats 3]

It stops unless each pair gives the same answer. seqeval comes with the extra `benchmark`.
"""

import argparse
import statistics
import sys
import time
import warnings
from collections import defaultdict
from functools import partial
from itertools import chain, count

import numpy as np
from scoring_inputs import one_label_sentences, tagged_sentences

import spanbench
import spanbench.seqeval


def tags_of(sentences):
    return [each.gold for each in sentences], [each.predicted for each in sentences]


def unchecked_numpy(gold, predicted):
    """Strict tp, fp and fn of IOB tags, over all labels. It checks nothing and notes nothing."""
    numbers, found = defaultdict(count(1).__next__, O=0), []
    for side in (gold, predicted):
        codes = np.frombuffer(bytes(map(numbers.__getitem__, chain.from_iterable(side))), np.uint8)
        first = np.zeros(len(codes), bool)
        first[np.cumsum([0, *map(len, side)])[:-1]] = True
        places, labels = np.flatnonzero(codes != 0), [tag[2:] for tag in numbers]
        label = np.array([labels.index(each) for each in labels])[codes[places]]
        opens = np.array([tag[0] == "B" for tag in numbers])[codes[places]] | first[places]
        opens |= (np.diff(places, prepend=-2) != 1) | (label != np.roll(label, 1))
        found.append((places[opens] * len(codes) + places[np.roll(opens, -1)]) * 256 + label[opens])
    tp = len(np.intersect1d(*found, assume_unique=True))
    return tp, len(found[1]) - tp, len(found[0]) - tp


def score_tags(gold, predicted, **options):
    total = spanbench.score_tags(gold, predicted, **options).get(matcher="strict")
    return total.tp, total.fp, total.fn


def medians(calls, repeats):
    """Of the CPU seconds of each call. They take turns, and the first pays for its imports beforehand."""
    calls[0]()
    seconds, answers = [[] for _ in calls], []
    for _ in range(repeats):
        for call, own in zip(calls, seconds, strict=True):
            started = time.process_time()
            answers.append(call())
            own.append(time.process_time() - started)
    if any(answer != answers[0] for answer in answers):
        sys.exit(f"the answers differ: {answers}")
    return map(statistics.median, seconds)


def beside_numpy(workloads, repeats):
    print("\n| Workload | `score_tags` | Unchecked NumPy | Times as long |\n|---|--:|--:|--:|")
    for name, sides in workloads.items():
        ours, theirs = medians([partial(score_tags, *sides), partial(unchecked_numpy, *sides)], 5 * repeats)
        print(f"| {name} | {ours:.3g} | {theirs:.3g} | {ours / theirs:.1f} |")
    labels = sorted({*chain.from_iterable(chain(*workloads["One label"]))})
    numbers = [[np.array([labels.index(tag) for tag in tags]) for tags in side] for side in workloads["One label"]]
    (seconds,) = medians([partial(score_tags, *numbers, labels=labels)], repeats)
    print(f"| One label, as arrays of class numbers | {seconds:.3g} | | |")


def beside_seqeval(workloads, repeats):
    import seqeval.metrics
    import seqeval.scheme

    # The mix has predictions of labels that a part of its gold lacks.
    warnings.filterwarnings("ignore", ".* ill-defined")
    strict = {"mode": "strict", "scheme": seqeval.scheme.IOB2}
    calls = [("f1_score", {}), ("f1_score", strict), ("classification_report", {}), ("classification_report", strict)]
    calls += [("accuracy_score", {}), ("performance_measure", {})]
    print("\n| Workload | Call | spanbench | seqeval | Times as fast |\n|---|---|--:|--:|--:|")
    for name, sides in workloads.items():
        for function, options in calls:
            pair = [
                partial(getattr(each, function), *sides, **options) for each in (spanbench.seqeval, seqeval.metrics)
            ]
            ours, theirs = medians(pair, repeats if len(sides[0]) > 5000 else 5 * repeats)
            call = f"`{function}`{', strict' if options else ''}"
            print(f"| {name} | {call} | {ours:.2g} | {theirs:.2g} | {theirs / ours:.1f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["score_tags", "seqeval"])
    parser.add_argument("--tokens", type=int, default=1_300_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    workloads = {"One label": tags_of(one_label_sentences(arguments.tokens))}
    workloads["The mix"] = tags_of(tagged_sentences(arguments.tokens))
    workloads["A dev set"] = [side[:2000] for side in workloads["The mix"]]
    workloads["A batch"] = [side[:32] for side in workloads["One label"]]
    for name, (gold, _) in workloads.items():
        print(f"{name}: {len(gold):,} sentences, {sum(map(len, gold)):,} tokens")
    for part in arguments.parts:
        {"score_tags": beside_numpy, "seqeval": beside_seqeval}[part](workloads, arguments.repeats)


if __name__ == "__main__":
    main()
