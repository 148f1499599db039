"""Turns what the measures counted into results: values, intervals, paired tests, and their tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import isnan
from typing import TYPE_CHECKING, Any

from spanbench.consumers.scoring.evaluation import Evaluation
from spanbench.consumers.scoring.measuring import MeasureTally
from spanbench.framework.components import Context
from spanbench.framework.results import MEASUREMENTS
from spanbench.framework.score_tables import pair_verdict
from spanbench.framework.tables import Column, Row, Section, Table, by_place

if TYPE_CHECKING:
    from spanbench.consumers.statistics.resampler import Test

COMPARISONS = "measurement_comparisons"
_PLACE = ("corpus", "consumer", "system", "measure", "matcher", "label", "signature")


def add_measurements(
    evaluation: Evaluation, context: Context, *, resamples: int, seed: int, test: "Test | None"
) -> None:
    if not evaluation.measure_tallies:
        return
    table = evaluation.document_counts()
    place = {"corpus": context.corpus, "consumer": context.name}
    rows: list[Row] = []
    pairs: list[Row] = []
    for (measure, matcher), group in groupby(evaluation.measure_tallies, key=lambda tally: (tally.name, tally.matcher)):
        tallies = list(group)
        values = {tally.system: _defined_values(tally, context) for tally in tallies}
        names = list(dict.fromkeys(name for own in values.values() for name in own[None]))
        inference = None
        if resamples:
            from spanbench.consumers.statistics.measure_inference import MeasureInference

            inference = MeasureInference(tallies, names, resamples, seed, context.notes, table.unit)
        what = {"measure": measure, "matcher": matcher}
        for system, by_label in values.items():
            for label, own in by_label.items():
                intervals = inference.intervals(system) if inference and label is None else {}
                found = {
                    "label": label,
                    "values": own,
                    "intervals": {name: [*ends] for name, ends in intervals.items()},
                }
                rows.append(
                    place | {"system": system} | what | found | {"signature": evaluation.rules.signature(matcher)}
                )
        for name in names:
            for pair in inference.differences(name, test) if inference and test else ():
                low, high = pair.interval or (None, None)
                tested = {"value": name, **vars(pair), "ci_low": low, "ci_high": high}
                del tested["interval"]
                pairs.append(place | what | tested | {"unit": table.unit, "units": len(table.documents), "seed": seed})
    if rows:
        context.results.add(MeasurementSection(MEASUREMENTS, rows))
    if pairs:
        context.results.add(MeasurementComparisons(COMPARISONS, pairs))


def _defined_values(tally: MeasureTally, context: Context) -> dict[str | None, dict[str, float]]:
    found = {}
    for label, values in tally.values().items():
        found[label] = {name: value for name, value in values.items() if not isnan(value)}
        if not values or len(found[label]) < len(values):
            where = f"{tally.name} of {tally.system}" + ("" if label is None else f", label {label}")
            context.notes.count("measurements with a value left out, since it divides by zero or is no number", where)
    return found


def flat_values(measurements: Sequence[Row]) -> Iterator[dict[str, Any]]:
    """A row for each value of each measurement."""
    for row in measurements:
        for name, value in row["values"].items():
            low, high = row["intervals"].get(name, (None, None))
            yield {key: row[key] for key in _PLACE} | {
                "name": name,
                "value": value,
                "value_low": low,
                "value_high": high,
            }


@dataclass(frozen=True)
class MeasurementSection(Section):
    def tables(self) -> Iterator[Table]:
        for rows in by_place(flat_values(self.rows)):
            columns = [Column("system"), Column("measure"), *_matcher_column(rows), Column("label", blank="(all)")]
            caption = f"{rows[0]['corpus']}, {rows[0]['consumer']}: measures"
            if any(row["value_low"] is not None for row in rows):
                caption += ", with 95% bootstrap intervals"
            columns += [Column("name"), Column("value")]
            yield Table(caption, rows, columns=columns, record="measurement", quotes_corpus=False, by_label=True)


@dataclass(frozen=True)
class MeasurementComparisons(Section):
    def tables(self) -> Iterator[Table]:
        for pairs in by_place(self.rows):
            columns = [Column("value", "name"), *_matcher_column(pairs), Column("a", "A"), Column("b", "B")]
            columns += [Column("verdict", "at p < 0.05"), Column("delta", "A - B", "+.4f")]
            columns += [Column("ci", "95% interval", "+.4f", whisker="delta"), Column("p", format=".3g")]
            rows = [
                {**pair, "p": pair["p_value"], "verdict": pair_verdict(pair, pair["delta"])["verdict"]}
                for pair in pairs
            ]
            caption = "{corpus}, {consumer}: paired tests of the measures over {units} {unit}s, seed {seed}"
            caption = caption.format_map(pairs[0]) + "; p is Holm-corrected within each value"
            yield Table(caption, rows, columns=columns, record="measurement_comparison", quotes_corpus=False)


def _matcher_column(rows: Sequence[Row]) -> list[Column]:
    return [Column("matcher")] if any(row["matcher"] for row in rows) else []
