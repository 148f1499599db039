"""Calls one scoring library on two CoNLL files, as its manual does, and prints the strict score as JSON.

scoring.py starts this, perhaps under an interpreter that has no spanbench.
"""

import json
import statistics
import sys
import time
from pathlib import Path


def read_tags(path):
    """The least that a user must write: no token is kept, and nothing is checked."""
    blocks = Path(path).read_text("utf-8").strip().split("\n\n")
    return [[line.rpartition("\t")[2] for line in block.split("\n")] for block in blocks]


def classification_report(gold, predicted):
    from seqeval import metrics

    total = metrics.classification_report(gold, predicted, output_dict=True)["micro avg"]
    return {"precision": total["precision"], "recall": total["recall"]}


def score_tags(gold, predicted):
    import spanbench

    total = spanbench.score_tags(gold, predicted).get(matcher="strict")
    return {"precision": total.precision, "recall": total.recall}


def nervaluate(gold, predicted):
    from nervaluate import Evaluator

    labels = ["GENE", "protein", "DNA", "RNA", "cell_line", "cell_type"]
    total = Evaluator(gold, predicted, tags=labels, loader="list").evaluate()["overall"]["strict"]
    return {"precision": total.precision, "recall": total.recall}


def in_memory(score, gold, predicted, repeats):
    """The time of the call alone, as in a training loop, where the imports have been paid for."""
    score(gold[:100], predicted[:100])
    seconds, cpu_seconds = [], []
    for _ in range(repeats):
        started, cpu_started = time.perf_counter(), time.process_time()
        found = score(gold, predicted)
        seconds.append(time.perf_counter() - started)
        cpu_seconds.append(time.process_time() - cpu_started)
    return found | {"seconds": statistics.median(seconds), "cpu_seconds": statistics.median(cpu_seconds)}


def main(name, gold_path, predicted_path, repeats=None):
    score = {"nervaluate": nervaluate, "score_tags": score_tags}.get(name, classification_report)
    gold, predicted = read_tags(gold_path), read_tags(predicted_path)
    print(json.dumps(in_memory(score, gold, predicted, int(repeats)) if repeats else score(gold, predicted)))


if __name__ == "__main__":
    main(*sys.argv[1:])
