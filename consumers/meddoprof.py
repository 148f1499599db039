"""MEDDOPROF's scoring: strict matching, and the official scorer's printout."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from spanbench.consumers.scoring.counting_rules import CountingRules
from spanbench.consumers.scoring.spans import Spans
from spanbench.framework.components import Context
from spanbench.framework.config.locations import Written
from spanbench.framework.errors import ConfigError
from spanbench.framework.model import Document
from spanbench.framework.registry import Registry
from spanbench.framework.results import Counts, DocumentCounts, summed

_DASHES, _UNDERLINE = "-" * 53, "_" * 53


@dataclass(kw_only=True)
class MeddoprofScorer(Spans):
    """Score as MEDDOPROF does, and with `printouts` write the official scorer's for each layer as LAYER.txt."""

    subtask: Literal["ner", "class", "norm"]
    printouts: bool = True
    match: tuple[Written, ...] = field(default=(Written("strict"),), init=False)
    level: Literal["mention"] = field(default="mention", init=False)

    def check(self, layers: Sequence[str], registry: Registry) -> None:
        super().check(layers, registry)
        if self.ignore_labels:
            raise ConfigError("MEDDOPROF scores labels", key="ignore_labels", hint="Use the consumer `spans`.")

    def rules(self, first: Document, context: Context) -> CountingRules:
        rules = super().rules(first, context)
        return replace(rules, selection=replace(rules.selection, keep_empty=True))

    def end(self, context: Context) -> None:
        super().end(context)
        if self._evaluation is None or not self.printouts:
            return
        table = self._evaluation.document_counts()
        context.folder.mkdir(parents=True, exist_ok=True)
        for layer in context.layers:
            text = printout(table, layer, self.subtask)
            (context.folder / f"{layer}.txt").write_text(text, "utf-8", "surrogateescape", newline="\n")


def printout(table: DocumentCounts, layer: str, subtask: str) -> str:
    """The official scorer's standard output, which scripts parse: every blank line and rounding is its own."""
    # Officially a brat document is named by its file, extension and all.
    names = [id if subtask == "norm" else f"{id}.ann" for id in table.documents]
    return "".join(f"{line}\n" for line in _lines(list(zip(names, table.of(layer, "strict"), strict=True))))


def _lines(documents: Sequence[tuple[str, Counts]]) -> Iterator[str]:
    """Several documents may have one name."""
    measures = [(name, _document_measures(counts)) for name, counts in sorted(documents, key=lambda pair: pair[0])]
    for at, title in enumerate(("Precision", "Recall", "F-score")):
        yield from ("", _DASHES, f"Clinical case name\t\t\t{title}", _DASHES)
        for name, values in measures:
            yield from (f"{name}\t\t{round(values[at], 3)}", _DASHES)
    total = summed(counts for _, counts in documents)
    f1 = round(_harmonic(total.precision, total.recall), 3) if total.tp else 0
    yield from ("", _UNDERLINE, "Micro-average metrics", _UNDERLINE, "")
    yield from (f"Micro-average precision = {round(total.precision, 3)}", "", "")
    yield from (f"Micro-average recall = {round(total.recall, 3)}", "", "")
    yield from (f"Micro-average F-score = {f1}", "")


def _document_measures(counts: Counts) -> tuple[float, float, float]:
    gold, predicted = counts.tp + counts.fn, counts.tp + counts.fp
    precision = counts.precision if gold and predicted else math.nan
    recall = counts.recall if gold else math.nan
    return precision, recall, _harmonic(precision, recall) if counts.tp else math.nan


def _harmonic(precision: float, recall: float) -> float:
    # Not Counts.f1: the two formulas differ in the last bit, and that can decide a rounding.
    return 2 * precision * recall / (precision + recall)
