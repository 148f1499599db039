"""The tables of what a sweep found."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from spanbench.framework.display import counted, listed
from spanbench.framework.oracles import MEANING
from spanbench.framework.tables import Column, Row, Section, Table

_RATIOS = {"precision": "precision", "recall": "recall", "f1": "F1"}
_COSTS = ("input_tokens", "output_tokens", "money")
_LEVELS = {
    "concept": "a mention must have the right span and the right identifier",
    "document": "the identifiers found in each document count, and their spans do not",
}
_COMBINERS = (
    "overlap keeps every tagger's mentions, and the longest where they overlap.",
    "consensus keeps the mentions on which at least `threshold` taggers agree.",
)
_LONGEST_VALUE = 60
_ROWS_SHOWN = 5
# A sweep over parameters alone is usually an ablation, which is read whole.
_SETTINGS_SHOWN = 40


@dataclass(frozen=True)
class SweepSection(Section):
    # Those of sweep.tsv. The terminal shows the best; the report reads them all from that file.
    sweep_rows: Sequence[Row] = ()

    def tables(self) -> Iterator[Table]:
        for sweep in self.rows:
            # The report finds a sweep's tables by this start of their captions.
            place = f"{sweep['corpus']}, sweep {sweep['name']}:"
            if self.sweep_rows:
                yield _best_rows(place, sweep, self.sweep_rows)
            yield from _contributions(place, sweep)
            yield _correlations(place, sweep)


def _best_rows(place: str, sweep: Row, rows: Sequence[Row]) -> Table:
    objective, shown = sweep["objective"], rows
    ranked, sign = f"{objective}_{sweep['rank_by']}", 1 if sweep["lowest_is_best"] else -1
    if sweep["taggers"] or len(rows) > _SETTINGS_SHOWN:
        defined = (row for row in rows if row[ranked] is not None)
        shown = sorted(defined, key=lambda row: (sign * row[ranked], row["taggers"].count("+")))[:_ROWS_SHOWN]
    titles = {key: key for key in ("row", *(["taggers", "combiner", "threshold"] if sweep["taggers"] else []))}
    titles |= {"parameters": "parameters"} if sweep["parameters"] else {}
    titles |= {f"{objective}_{key}": title for key, title in _RATIOS.items()}
    titles |= {key: key.removeprefix(f"{objective}_") for key in sweep["measured"] if key.startswith(objective)}
    titles |= {key: key.replace("_", " ") for key in _COSTS if any(row.get(key) for row in rows)}
    titles |= {"oracle": "gold from an oracle"} if "oracle" in sweep else {}
    named = [{**row, "parameters": _departures(row, rows, sweep["parameters"])} for row in shown]
    best = f"the best {len(shown)} of " * (len(shown) < len(rows))
    return Table(
        f"{place} {best}{sweep['rows']:,} rows on {counted(sweep['documents'], 'document')}",
        [{key: row[key] for key in titles} for row in named],
        columns=list(map(Column, titles, titles.values())),
        remark="\n".join(_findings(sweep)),
        outputs=["terminal"],
    )


def _departures(row: Row, rows: Sequence[Row], parameters: Sequence[str]) -> str:
    named = [name for name in parameters if "changed" not in row or row[name] != rows[0][name]]
    return ", ".join(f"{name}={_spelled(row, rows, name)}" for name in named) or "(base)"


def _spelled(row: Row, rows: Sequence[Row], name: str) -> str:
    """A long text, such as a prompt, is known by its number among the values."""
    value = row[name]
    if isinstance(value, str) and len(value) > _LONGEST_VALUE and " " in value:
        return f"#{list(dict.fromkeys(str(other[name]) for other in rows)).index(value) + 1}"
    return json.dumps(value, ensure_ascii=False)


def best_combination(sweep: Row) -> Iterator[str]:
    """Nothing for a sweep over parameters alone."""
    best = sweep["best"]
    if sweep["taggers"]:
        how = f" by {best['combiner']}" * ("+" in best["taggers"]) or " alone"
        votes = f" with threshold {best['threshold']}" if best["threshold"] else ""
        tried = f"{counted(sweep['rows'], 'way')} to use {listed(sweep['taggers'])}"
        yield f"A sweep tried {tried}, and chooses {best['taggers']}{how}{votes}."
        measure = sweep["measures"][sweep["objective"]]
        if meaning := _LEVELS.get(measure["level"]):
            yield f"It scores the output of '{measure['layer']}' at {measure['level']} level: {meaning}."


def verdict_of(sweep: Row) -> Iterator[str]:
    best, value = sweep["best"], Column(sweep["rank_by"], blank="undefined")
    name, optimistic = _RATIOS.get(value.key, value.key), value.cell(best["optimistic"])
    yield f"Row {best['row']} is best: {name} {optimistic}, which is optimistic, since these documents chose it."
    if best.get("oracle"):
        yield f"That row {MEANING}."
    if validated := best["cross_validated"]:
        expected = f"{name} {value.cell(validated)}"
        yield f"On new documents like these, expect about {expected} ({validated['folds']}-fold cross-validation)."
    else:
        yield "There is no cross-validated score, which needs two documents or more."


def _findings(sweep: Row) -> Iterator[str]:
    objective, best = sweep["objective"], sweep["best"]
    measure = sweep["measures"][objective]
    name, order = _RATIOS.get(sweep["rank_by"], sweep["rank_by"]), "the lowest " if sweep["lowest_is_best"] else ""
    if sweep["taggers"]:
        yield from _COMBINERS
    yield f"The rows are ranked by {order or 'the '}{name} of '{measure['layer']}'. Signature: {measure['signature']}"
    yield from verdict_of(sweep)
    yield f"A run folder has all rows in sweep.tsv, and the best as {best['config']}."
    if len(frontier := sweep["frontier"][objective]) > 1:
        ends = [f"row {row['row']} (P {row['precision']:.3f}, R {row['recall']:.3f})" for row in frontier]
        yield f"The precision/recall frontier has {len(frontier)} rows, from {ends[0]} to {ends[-1]}."


def _contributions(place: str, sweep: Row) -> Iterator[Table]:
    """The terminal has the means over all combiners, and the report those under each as well."""
    objective = sweep["objective"]
    entries = [entry for entry in sweep["contributions"][objective] if entry["pairs"]]
    entries.sort(key=lambda entry: (entry["combiner"] or "", -entry["f1"]))
    overall = Table(
        f"{place} mean change in the {objective} scores when a tagger joins a combination",
        [entry for entry in entries if entry["combiner"] is None],
        columns=[Column("tagger"), *(Column(key, title, "+.4f") for key, title in _RATIOS.items()), Column("pairs")],
        remark="Compare the taggers with one another, not with 0.",
        outputs=["terminal"],
    )
    yield overall
    columns = [Column("combiner", blank="(all)"), *overall.columns]
    yield replace(overall, rows=entries, columns=columns, outputs=["report"], quotes_corpus=False)


def _correlations(place: str, sweep: Row) -> Table:
    rows: dict[str | None, dict[str, Any]] = {}
    for entry in sweep["correlations"]:
        row = rows.setdefault(entry["combiner"], {"combiner": entry["combiner"], "rows": entry["rows"]})
        row |= {entry["upstream"]: entry["r"], f"{entry['upstream']}_p": entry["p_value"]}
    columns = [Column("combiner", blank="(all)"), Column("rows")]
    for key in ("f1", "precision", "recall"):
        columns += [Column(key, _RATIOS[key], "+.3f", blank="undefined"), Column(f"{key}_p", "p", ".2g")]
    return Table(
        f"{place} Pearson's r between {sweep['objective']} F1 and the mention scores",
        list(rows.values()),
        columns=columns,
        remark="The combinations are not independent samples, so the p-values overstate the evidence.",
        outputs=["terminal", "report"],
        quotes_corpus=False,
    )
