"""The order in which the terminal and `print` show results: each answer, with its warnings, and then its table."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from spanbench.consumers.sweeps.tables import best_combination, verdict_of
from spanbench.consumers.tables.brief import brief_scores, brief_sections, brief_sweep, place_name
from spanbench.consumers.tables.content import tables_of
from spanbench.consumers.tables.findings import findings_of
from spanbench.consumers.tables.notes import readable_notes, summed_up
from spanbench.consumers.tables.warnings import notes_beside
from spanbench.framework.display import printable
from spanbench.framework.results import Results, Summary
from spanbench.framework.score_tables import score_table
from spanbench.framework.tables import Table, by_place
from spanbench.framework.text_tables import table_lines


@dataclass(frozen=True)
class Answer:
    sentences: str
    warnings: Collection[str] = ()

    @property
    def lines(self) -> list[str]:
        return [self.sentences, *(f"Warning: {warning}" for warning in self.warnings)]


def summary_of(results: Results) -> Summary:
    # A comparison sums up the errors unasked, to name each system's most frequent one.
    unasked = ("errors", "changes") if results.comparisons and results.error_rows is None else ()
    blocks = list(_brief(results, False, False, unasked))
    answers = [block for block in blocks if isinstance(block, Answer)]
    notes = notes_beside(results.notes, [warning for answer in answers for warning in answer.warnings])
    parts = [b.lines if isinstance(b, Answer) else [*table_lines(b), *b.remark.splitlines()] for b in blocks]
    parts.append([f"note: {note}" for note in readable_notes(summed_up(notes), results.scores)])
    text = "\n\n".join("\n".join(map(printable, lines)) for lines in parts if lines)
    return Summary(text, [line for answer in answers for line in answer.lines], readable_notes(notes, results.scores))


def blocks_of(
    results: Results, *, verbose: bool, per_label: bool, whole: bool, unasked: Collection[str]
) -> list[Answer | Table]:
    """`unasked` names the sections, and perhaps "scores", that only --verbose shows."""
    blocks = list(_brief(results, per_label, whole, unasked))
    if not verbose:
        return blocks
    answers = [block for block in blocks if isinstance(block, Answer)]
    return [*answers, *tables_of(results, "terminal", per_label=per_label)]


def _brief(results: Results, per_label: bool, whole: bool, unasked: Collection[str]) -> Iterator[Answer | Table]:
    findings, sweeps = findings_of(results), results.sections.get("sweeps") or ()
    warnings, by_name = [], {(finding.corpus, finding.consumer): finding for finding in findings}
    for scores in by_place(map(vars, results.scores)):
        if all(score["label"] is not None for score in scores):
            yield score_table(scores, per_label=True, terminal=True)
            continue
        finding = by_name[scores[0]["corpus"], scores[0]["consumer"]]
        if "scores" in unasked:
            warnings += finding.warnings
            continue
        place = f"{place_name(results, finding.corpus, finding.consumer)}: " * (len(findings) > 1)
        yield Answer(place + finding.verdict, finding.warnings)
        yield brief_scores(results, scores, finding, per_label=per_label, whole=whole)
    for sweep in sweeps:
        place = f"{sweep['corpus']}, sweep {sweep['name']}: " * (len(sweeps) > 1)
        verdict = list(verdict_of(sweep))
        yield Answer(place + " ".join([*best_combination(sweep), *verdict]), warnings)
        yield from brief_sweep(results, sweep, verdict)
    yield from brief_sections(results, per_label=per_label, unasked=unasked)
