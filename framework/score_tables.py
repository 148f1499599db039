"""Scores and comparisons as tables, for the terminal, papers and notebooks."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from spanbench.framework.signature import Signature
from spanbench.framework.tables import COUNT, Column, Output, Row, Table, by_place


def score_table(scores: Sequence[Row], *, per_label: bool, terminal: bool) -> Table:
    """A terminal has room for the interval of F1 alone, and shows the macro average where there are several labels."""
    caption = f"{scores[0]['corpus']}, {scores[0]['consumer']} [{settings_of(scores)}]"
    rows = [score for score in scores if per_label or score["label"] is None]
    columns = [Column("system"), Column("matcher"), *[Column("label", blank="(all)")] * per_label]
    columns += [Column("precision"), Column("recall"), Column("f1", "F1")]
    intervals = any(score["f1_low"] is not None for score in scores)
    if intervals and terminal:
        no_intervals = dict.fromkeys(("precision_low", "recall_low", "f1_low"))
        rows = [{**row, **no_intervals, "ci_low": row["f1_low"], "ci_high": row["f1_high"]} for row in rows]
        columns.append(Column("ci", "95% interval"))
    elif intervals:
        caption += ", with 95% bootstrap intervals"
    if terminal and len({score["label"] for score in scores}) > 2:
        columns.append(Column("macro_f1", "macro F1"))
    columns += [Column(key, format=COUNT) for key in ("tp", "fp", "fn")]
    if any(score["unanswered"] for score in scores):
        columns.append(Column("unanswered"))
    return Table(caption, rows, columns=columns)


def settings_of(scores: Sequence[Row]) -> str:
    return "; ".join(dict.fromkeys(str(Signature.parse(score["signature"]).without("match")) for score in scores))


def without_labels(table: Table) -> Table:
    columns = [column for column in table.shown_columns() if column.key != "label"]
    return replace(table, rows=[row for row in table.rows if row.get("label") is None], columns=columns)


def pair_tables(comparisons: Iterable[Row], output: Output) -> list[Table]:
    """Outside a paper, each p-value is also put into words."""
    columns = [Column("matcher"), Column("a", "A"), Column("b", "B")]
    if output != "paper":
        columns.append(Column("verdict", "at p < 0.05"))
    columns += [Column("delta_f1", "F1 of A - B", "+.4f"), Column("ci", "95% interval", "+.4f", whisker="delta_f1")]
    columns.append(Column("p", format=".3g"))
    remark = "“No clear difference” does not mean equal: look at the interval." if output == "report" else ""
    tables = []
    for pairs in by_place(comparisons):
        first = pairs[0]
        place = first["corpus"] if output == "terminal" else f"{first['corpus']}, {first['consumer']}"
        method = "{test} test over {units} {unit}s, {resamples} resamples, seed {seed}".format_map(first)
        rows = [{**pair, "p": pair["p_value"], **pair_verdict(pair, pair["delta_f1"])} for pair in pairs]
        caption = f"{place}: {method}; p is Holm-corrected within each matcher"
        tables.append(Table(caption, rows, columns=columns, remark=remark))
    return tables


def pair_verdict(pair: Row, delta: float) -> Row:
    """It says "higher", since for some measures the lower value is the better one."""
    if pair["p_value"] >= 0.05:
        return {"verdict": "no clear difference"}
    return {"verdict": f"{pair['a' if delta > 0 else 'b']} is higher", "verdict_best": True}
