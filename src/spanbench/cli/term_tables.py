"""Prints the measures of ranked terms."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from spanbench.cli.output import print_heading, print_table


def print_terms(section: Sequence[Mapping[str, Any]]) -> None:
    for (corpus, consumer), group in groupby(section, key=lambda entry: (entry["corpus"], entry["consumer"])):
        entries = list(group)
        print_heading(f"{corpus}, {consumer}: the ranking, against {entries[0]['gold_terms']} gold terms")
        ks = [f"P@{k}" for k in entries[0]["precision_at_k"]]
        rows = []
        for entry in entries:
            ratios = entry["average_precision"], entry["r_precision"], *entry["precision_at_k"].values(), entry["mcc"]
            rows.append([entry["system"], entry["ranked_terms"], *(f"{value:.4f}" for value in ratios), entry["tn"]])
        print_table(["system", "ranked", "AvP", "R-precision", *ks, "MCC", "tn"], rows, text_columns=1)
