"""What the tables for readers show: rounded figures, under a caption that says how they were counted."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from spanbench.framework.results import Comparison, Results, Score


class Table(NamedTuple):
    """The first `text_columns` hold text, and the others figures."""

    caption: str
    header: list[str]
    rows: list[list[str]]
    text_columns: int


def tables_of(results: Results, *, per_label: bool) -> Iterator[Table]:
    for _, scores in groupby(results.scores, key=lambda score: (score.corpus, score.consumer)):
        yield _scores([score for score in scores if per_label or score.label is None], per_label)
    for _, comparisons in groupby(results.comparisons, key=lambda pair: (pair.corpus, pair.consumer)):
        yield _comparisons(list(comparisons))
    yield from diagnostic_tables(results.sections.get("diagnostics", []))


def _with_interval(score: Score, measure: str) -> str:
    value, low, high = (getattr(score, measure + end) for end in ("", "_low", "_high"))
    return f"{value:.4f}" + ("" if low is None else f" ({low:.3f}-{high:.3f})")


def _scores(scores: list[Score], per_label: bool) -> Table:
    columns: dict[str, Callable[[Score], object]] = {"system": lambda s: s.system, "matcher": lambda s: s.matcher}
    if per_label:
        columns["label"] = lambda s: "(all)" if s.label is None else s.label
    text_columns = len(columns)
    columns["precision"] = lambda s: _with_interval(s, "precision")
    columns["recall"] = lambda s: _with_interval(s, "recall")
    columns["F1"] = lambda s: _with_interval(s, "f1")
    columns |= {"tp": lambda s: s.tp, "fp": lambda s: s.fp, "fn": lambda s: s.fn}
    if any(score.unanswered for score in scores):
        columns["unanswered"] = lambda s: s.unanswered
    first = scores[0]
    settings = dict.fromkeys(score.signature.replace(f"|match:{score.matcher}", "") for score in scores)
    caption = f"{first.corpus}, {first.consumer} [{'; '.join(settings)}]"
    if any(score.f1_low is not None for score in scores):
        caption += ", with 95% bootstrap intervals"
    rows = [[str(cell(score)) for cell in columns.values()] for score in scores]
    return Table(caption, list(columns), rows, text_columns)


def _comparisons(pairs: list[Comparison]) -> Table:
    first = pairs[0]
    method = f"{first.test} test over {first.units} {first.unit}s, {first.resamples} resamples, seed {first.seed}"
    rows = [
        [
            *(pair.matcher, pair.a, pair.b, f"{pair.delta_f1:+.4f}"),
            "" if pair.ci_low is None else f"{pair.ci_low:+.4f} to {pair.ci_high:+.4f}",
            f"{pair.p_value:.3g}",
        ]
        for pair in pairs
    ]
    caption = f"{first.corpus}, {first.consumer}: {method}; p is Holm-corrected within each matcher"
    return Table(caption, ["matcher", "A", "B", "F1 of A - B", "95% interval", "p"], rows, 3)


def diagnostic_tables(slices: Sequence[Mapping[str, Any]]) -> Iterator[Table]:
    """A table for each system and matcher. A ratio stands beside its counts, so a small slice shows as small."""
    for (corpus, _, system, _), group in groupby(
        slices, key=lambda row: (row["corpus"], row["consumer"], row["system"], row["matcher"])
    ):
        rows = list(group)
        has_cases = any(row["cases"] for row in rows)
        caption = f"{corpus}, {system}: scores by kind of mention [{rows[0]['signature']}]"
        if unanswered := rows[0]["unanswered"]:
            caption += f", unanswered documents: {unanswered}"
        header = ["feature", "value", *["cases"] * has_cases, "recall", "found/gold", "precision", "correct/predicted"]
        cells = [
            [
                *(row["feature"], row["value"], *[str(row["cases"] or "")] * has_cases),
                *(f"{row['recall']:.3f}" if row["gold"] else "-", f"{row['found']}/{row['gold']}"),
                *(f"{row['precision']:.3f}" if row["predicted"] else "-", f"{row['correct']}/{row['predicted']}"),
            ]
            for row in rows
        ]
        yield Table(caption, header, cells, 2)
