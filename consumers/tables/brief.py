"""What the terminal shows unless asked for everything: one table of scores, and the sections that were asked for."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from spanbench.consumers import MATCHERS
from spanbench.consumers.scoring.groups import grouped_places
from spanbench.consumers.scoring.ranking import RANKING, TIER_MEANING
from spanbench.consumers.tables.content import section_tables
from spanbench.consumers.tables.findings import Finding, ranked_totals
from spanbench.consumers.tables.marks import marked
from spanbench.framework.display import counted
from spanbench.framework.oracles import ORACLES, marked_layers
from spanbench.framework.results import Results
from spanbench.framework.score_tables import score_table, settings_of, without_labels
from spanbench.framework.signature import Signature
from spanbench.framework.tables import Column, Row, Table, by_place

# The findings or the table of scores say the same.
_SAID_ALREADY = (RANKING, ORACLES, "seen_in_training")
_MOST_ROWS = 100
_COUNTED = {"concept": "mention", "document": "identifier"}


def brief_scores(results: Results, scores: Sequence[Row], finding: Finding, *, per_label: bool, whole: bool) -> Table:
    """The scores of one corpus and consumer, best system first.

    Of several systems, each has one row, unless the user chose the matchers. `whole` says so of the default ones.
    """
    totals = ranked_totals(results, scores)
    matchers = list(dict.fromkeys(score["matcher"] for score in scores))
    tested, grouped = "tier" in totals[0], "runs" in totals[0]
    chosen = tuple(matchers) != MATCHERS and len(totals) <= _MOST_ROWS
    shown = matchers if whole or per_label or chosen or len(totals) == len(matchers) else matchers[:1]
    rows = [total for matcher in shown for total in totals if total["matcher"] == matcher]
    if per_label and not grouped:
        order = {(row["matcher"], row["system"]): at for at, row in enumerate(rows)}
        rows += [score for score in scores if score["label"] is not None]
        rows.sort(key=lambda row: order[row["matcher"], row["system"]])
    columns = list(score_table(scores, per_label=per_label and not grouped, terminal=True).columns)
    hidden = {"macro_f1", "tp", "fp", "fn"} if grouped else set()
    rows = [_with_one_interval(row) for row in rows]
    remarks = []
    if tested:
        columns.append(Column("tier"))
        remarks.append(TIER_MEANING)
    if tested and finding.losses:
        hidden |= set() if per_label else {"tp", "fp", "fn"}
        columns.append(Column("loss", "most frequent error"))
        first = [row["matcher"] == finding.matcher and row["label"] is None for row in rows]
        rows = [
            {**row, "loss": finding.losses[row["system"]]} if own else row for row, own in zip(rows, first, strict=True)
        ]
    elif shown != matchers:
        f1 = {(total["system"], total["matcher"]): total["f1"] for total in totals}
        rows = [{**row, **{f"[{other}]": f1[row["system"], other] for other in matchers[1:]}} for row in rows]
        columns += [Column(f"[{other}]", other) for other in matchers[1:]]
        remarks.append(f"The last {len(matchers) - 1} columns give the F1 under the other matchers.")
    if grouped:
        remarks.append("The scores are means over the runs of each group.")
    table = Table(
        _caption(results, scores[0]),
        rows,
        columns=[column for column in columns if column.key not in hidden],
        remark="\n".join([*remarks, f"Signature: {settings_of(scores)}"]),
    )
    return marked(table, marked_layers(results), "terminal")


def _with_one_interval(row: Row) -> Row:
    bare = dict.fromkeys(("precision_low", "recall_low", "f1_low"))
    return {**row, **bare, "ci_low": row.get("f1_low"), "ci_high": row.get("f1_high")}


def _caption(results: Results, total: Row) -> str:
    """As in "wnut: 150 sentences, 113 gold mentions"."""
    corpus, consumer = total["corpus"], total["consumer"]
    tables = (table for table in results.document_counts if (table.corpus, table.consumer) == (corpus, consumer))
    sizes = [counted(len(table.documents), table.unit) for table in tables]
    signature = Signature.parse(total["signature"])
    # Under other ways of counting, tp + fn is not the size of the gold.
    if sizes and signature.get("pairing", "one-to-one") == "one-to-one" and total["level"] != "term":
        unit = _COUNTED.get(total["level"], total["level"])
        sizes.append(counted(round(total["tp"] + total["fn"]), f"gold {unit}"))
    # `score_tags` may count all its sentences as one document, which the user never made.
    if corpus == "memory" and sizes[:1] == ["1 document"]:
        del sizes[0]
    return ": ".join(filter(None, [place_name(results, corpus, consumer), ", ".join(sizes)]))


def place_name(results: Results, corpus: str, consumer: str) -> str:
    """The consumer is named only where there are several."""
    return f"{corpus}, {consumer}" if len({score.consumer for score in results.scores}) > 1 else corpus


def brief_sections(results: Results, *, per_label: bool, unasked: Collection[str]) -> Iterator[Table]:
    """Every section is there because a flag or a config asks for it, except those that the command calls `unasked`."""
    one_corpus = len({score.corpus for score in results.scores}) == 1
    left_out = {*_SAID_ALREADY, *unasked, "sweeps", *["ranks"] * one_corpus}
    if per_label:
        # A group has no rows for labels; its runs have.
        grouped = grouped_places(results)
        for scores in by_place(vars(score) for score in results.scores if (score.corpus, score.consumer) in grouped):
            yield marked(score_table(scores, per_label=True, terminal=True), marked_layers(results), "terminal")
    for key, tables in section_tables(results, "terminal").items():
        if key not in left_out:
            for table in tables[:1] if key == "agreement" else tables:
                yield without_labels(table) if table.by_label and not per_label else table


def brief_sweep(results: Results, sweep: Row, said: Collection[str]) -> list[Table]:
    """Its best rows, without the remarks that are `said` above them."""
    start = f"{sweep['corpus']}, sweep {sweep['name']}:"
    tables = [
        table for table in section_tables(results, "terminal").get("sweeps", ()) if table.caption.startswith(start)
    ]
    return [
        replace(table, remark="\n".join(line for line in table.remark.splitlines() if line not in said))
        for table in tables[:1]
    ]
