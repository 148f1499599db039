"""The tables of scores by kind of mention."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from spanbench.framework.tables import COUNT, Column, Row, Section, Table, by_place

BY_LENGTH = "length_diagnostics"
LENGTHS = ("sentence_length", "document_length")
# By feature; a suite's are known by what stands before the dot.
_MEANINGS = {
    "length": "The number of words, split at white space.",
    "case": "Lower as in p53, upper as in BRCA1, capitalized as in New York, mixed as in mTOR, uncased as in 42.",
    "digits": "Whether it has a digit.",
    "greek": "A Greek character as in TNF-α, or a Greek letter's name as in TNF-alpha.",
    "hyphen": "Whether it has a hyphen, an en dash or a minus sign.",
    "nesting": "Among the mentions of its own layer: flat touches none, outer holds one, inner lies within one, "
    "and crossing overlaps one in part.",
    "training": "Whether the same text is a mention in the training corpus.",
    "sentence_length": "The number of words in the sentence in which it begins.",
    "document_length": "The number of words in the document that it stands in.",
    "slot": "Whether it stands where the suite put a name, or a decoy.",
    "frame": "What the suite declares of the sentence.",
    "name": "What the suite declares of the name or decoy.",
}


class DiagnosticSection(Section):
    def tables(self) -> Iterator[Table]:
        yield Table(self.key, self.rows, record="diagnostic", outputs=["records"])
        features = dict.fromkeys(row["feature"] for row in self.rows)
        meanings = [{"feature": name, "meaning": _MEANINGS.get(name.partition(".")[0], "")} for name in features]
        remark = "Each feature sorts the mentions into kinds. Below, the lower a score, the deeper its shade."
        yield Table("What the kinds mean", meanings, remark=remark, outputs=["report"], quotes_corpus=False)
        for rows in by_place(self.rows):
            for matcher in dict.fromkeys(row["matcher"] for row in rows):
                yield _table([row for row in rows if row["matcher"] == matcher])


class LengthSection(DiagnosticSection):
    """The scores by length of sentence or document. They stand apart, since programs rely on the others' rows."""

    def tables(self) -> Iterator[Table]:
        for table in super().tables():
            if "records" not in table.outputs:
                yield replace(table, caption=table.caption.replace("kind of mention", "length of sentence or document"))


def _table(rows: Sequence[Row]) -> Table:
    """The systems stand together under each value. A ratio stands beside its counts, so a small slice looks small."""
    first, systems = rows[0], {row["system"] for row in rows}
    features: dict[str, dict[str, list[Row]]] = {}
    for row in rows:
        # A share of nothing is left blank, since a 0 would read as a failure.
        blank = dict.fromkeys(["recall", "f1"] * (not row["gold"]) + ["precision"] * (not row["predicted"]))
        features.setdefault(row["feature"], {}).setdefault(row["value"], []).append({**row, **blank})
    columns = [Column("feature"), Column("value"), *[Column("system")] * (len(systems) > 1)]
    columns += [Column("cases")] * any(row["cases"] for row in rows)
    for ratio, part, whole in (("recall", "found", "gold"), ("precision", "correct", "predicted")):
        columns += [Column(ratio, "", ".3f", blank="-", shade="low"), Column(part, format=COUNT), Column(whole)]
    columns.append(Column("f1", "F1", ".3f", blank="-", shade="low"))
    columns += [Column("unanswered")] * any(row["unanswered"] for row in rows)
    owner = first["consumer"] if len(systems) > 1 else first["system"]
    return Table(
        f"{first['corpus']}, {owner}: scores by kind of mention [{first['signature']}]",
        [row for values in features.values() for together in values.values() for row in together],
        columns=columns,
        remark="Recall is found over gold, and precision is correct over predicted. A small slice says little.",
        outputs=["terminal", "paper", "report"],
        quotes_corpus=False,
    )
