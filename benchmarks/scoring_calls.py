"""Calls one scoring library on two CoNLL files, as its manual does, and prints the strict score as JSON.

scoring.py starts this, perhaps under an interpreter that has no spanbench.
"""

import json
import sys
from pathlib import Path


def read_tags(path):
    """The least that a user must write: no token is kept, and nothing is checked."""
    blocks = Path(path).read_text("utf-8").strip().split("\n\n")
    return [[line.rpartition("\t")[2] for line in block.split("\n")] for block in blocks]


def classification_report(gold, predicted, labels):
    from seqeval import metrics

    total = metrics.classification_report(gold, predicted, output_dict=True)["micro avg"]
    return {"precision": total["precision"], "recall": total["recall"]}


def nervaluate(gold, predicted, labels):
    from nervaluate import Evaluator

    total = Evaluator(gold, predicted, tags=labels, loader="list").evaluate()["overall"]["strict"]
    return {"precision": total.precision, "recall": total.recall}


def main(name, gold_path, predicted_path, *labels):
    score = {"nervaluate": nervaluate, "seqeval": classification_report}[name]
    print(json.dumps(score(read_tags(gold_path), read_tags(predicted_path), list(labels))))


if __name__ == "__main__":
    main(*sys.argv[1:])
