"""The tables that one output shows of some results: scores, comparisons, and the sections."""

from collections.abc import Sequence

from spanbench.consumers.agreement.tables import AgreementSection
from spanbench.consumers.diagnostics.tables import BY_LENGTH, DiagnosticSection, LengthSection
from spanbench.consumers.scoring.groups import GROUPS, GroupSection, grouped_places
from spanbench.consumers.scoring.measurements import COMPARISONS, MeasurementComparisons, MeasurementSection
from spanbench.consumers.scoring.ranking import RANKING, RankingSection
from spanbench.consumers.scoring.slices import SLICES, SliceSection
from spanbench.consumers.sweeps.tables import SweepSection
from spanbench.consumers.tables.marks import marked
from spanbench.consumers.terms.tables import TermSection
from spanbench.framework.oracles import marked_layers
from spanbench.framework.results import MEASUREMENTS, Results
from spanbench.framework.score_tables import pair_tables, score_table, settings_of, without_labels
from spanbench.framework.tables import Output, Row, Section, Table, by_place

# Past this many totals, a run prints their F alone; its folder has the rest.
_MOST_TOTALS_IN_FULL = 100


def tables_of(results: Results, output: Output, *, per_label: bool = False) -> list[Table]:
    terminal = output == "terminal"
    many = sum(score.label is None for score in results.scores) > _MOST_TOTALS_IN_FULL
    in_brief = terminal and many and results.folder is not None and not per_label
    # Groups stand for their runs, whose scores are shown where labels are asked for.
    grouped = set() if per_label else grouped_places(results)
    tables = [
        _f1_table(scores) if in_brief else score_table(scores, per_label=per_label, terminal=terminal)
        for scores in by_place(map(vars, results.scores))
        if (scores[0]["corpus"], scores[0]["consumer"]) not in grouped
    ]
    revealed = marked_layers(results)
    tables = [marked(table, revealed, output) for table in tables] + comparison_tables(results, output)
    tables += (table for listed in section_tables(results, output).values() for table in listed)
    return [without_labels(table) if table.by_label and not per_label else table for table in tables]


def section_tables(results: Results, output: Output) -> dict[str, list[Table]]:
    """By the key of their section. A table with no rows is left out."""
    found, revealed = {}, marked_layers(results)
    for key in results.sections:
        tables = results.tables[key] if key in results.tables else _from_json(key, results).tables()
        if shown := [marked(table, revealed, output) for table in tables if output in table.outputs and table.rows]:
            found[key] = shown
    return found


def _from_json(key: str, results: Results) -> Section:
    """The output of `--json` holds no tables, nor does a run folder of release 0.1."""
    if key == "terms":
        return TermSection(key, results.sections[key], results.scores)
    if key == "agreement" and isinstance(results.sections[key], dict):
        return AgreementSection(key, [results.sections[key]])
    kinds = {"diagnostics": DiagnosticSection, "sweeps": SweepSection, RANKING: RankingSection}
    kinds |= {GROUPS: GroupSection, SLICES: SliceSection, BY_LENGTH: LengthSection}
    kinds |= {MEASUREMENTS: MeasurementSection, COMPARISONS: MeasurementComparisons}
    return kinds[key](key, results.sections[key]) if key in kinds else Section(key, [])


def _f1_table(scores: Sequence[Row]) -> Table:
    """A row for each system, and a column for each matcher."""
    totals = [score for score in scores if score["label"] is None]
    rows = {score["system"]: {"system": score["system"]} for score in totals}
    for score in totals:
        rows[score["system"]][score["matcher"]] = score["f1"]
    if any(score["unanswered"] for score in totals):
        for score in totals:
            rows[score["system"]]["unanswered"] = score["unanswered"]
    caption = f"{totals[0]['corpus']}, {totals[0]['consumer']}: F1 [{settings_of(totals)}]"
    return Table(caption, list(rows.values()), remark="Precision, recall and counts are in scores.tsv.")


def comparison_tables(results: Results, output: Output) -> list[Table]:
    tables = pair_tables(map(vars, results.comparisons), output)
    return [marked(table, marked_layers(results), output) for table in tables]
