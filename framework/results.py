"""Scores, and the additive per-document counts that they come from."""

import json
from array import array
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, cast

from spanbench.framework.errors import ConfigError, suggest
from spanbench.framework.metrics import flat_metrics
from spanbench.framework.notebook import finding, folded, output, paragraph, table_html
from spanbench.framework.score_tables import pair_tables, score_table, without_labels
from spanbench.framework.signature import Signature as Signature
from spanbench.framework.tables import Row, Section, Table, by_place

RESULTS_SCHEMA = 1
MEASUREMENTS = "measurements"
_OWN_KEYS = ("schema", "scores", "comparisons", "notes")
# Programs and the report rely on the form of these sections, so a plain table cannot join them.
_DOCUMENTED_KEYS = (
    *(MEASUREMENTS, "measurement_comparisons", "ranks", "ranking", "groups", "slices", "attributes", "placings"),
    *("errors", "changes", "suspects", "diagnostics", "length_diagnostics", "thresholds", "curves", "stages"),
    *("agreement", "terms", "sweeps", "oracles", "costs", "training", "seen_in_training"),
)


def ratio(part: float, whole: float) -> float:
    """0 for a zero denominator. With no branch in it, it serves arrays too."""
    return part * (whole != 0) / (whole + (whole == 0))


class Counts(NamedTuple):
    """True positives, false positives and false negatives. A zero denominator gives 0."""

    tp: float
    fp: float
    fn: float

    @property
    def precision(self) -> float:
        return ratio(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> float:
        return ratio(self.tp, self.tp + self.fn)

    @property
    def f1(self) -> float:
        return ratio(2 * self.tp, 2 * self.tp + self.fp + self.fn)


def summed(counts: Iterable[Counts]) -> Counts:
    return Counts(*map(sum, zip((0, 0, 0), *counts, strict=True)))


@dataclass(frozen=True, kw_only=True)
class Score:
    """One system on one corpus under one matcher: for one label, or for all (`label` is None).

    The total is the micro average, and also carries the macro average: the plain mean over the labels
    that the gold or this system uses. Its `_low` and `_high` are 95% bootstrap intervals, where those were
    asked for. `unanswered` counts the documents for which the system gave nothing. Two scores are
    comparable when their signatures are equal. `oracle` is empty for a real system; otherwise it lists the
    parts of the gold that an oracle has given to it.
    """

    corpus: str
    system: str
    matcher: str
    label: str | None
    # Whole numbers, except under a matcher that gives part credit.
    tp: float
    fp: float
    fn: float
    precision: float
    recall: float
    f1: float
    precision_low: float | None = None
    precision_high: float | None = None
    recall_low: float | None = None
    recall_high: float | None = None
    f1_low: float | None = None
    f1_high: float | None = None
    macro_precision: float | None = None
    macro_recall: float | None = None
    macro_f1: float | None = None
    unanswered: int = 0
    level: str
    consumer: str
    signature: str
    oracle: str = ""

    def __repr__(self) -> str:
        what = ", ".join(filter(None, [self.corpus, self.system, self.matcher, self.label]))
        ratios = f"precision {self.precision:.4f}, recall {self.recall:.4f}, {self._f1_text()}"
        return f"<Score {what}: {ratios}; tp {self.tp:.10g}, fp {self.fp:.10g}, fn {self.fn:.10g}>"

    def _f1_text(self) -> str:
        interval = "" if self.f1_low is None else f" ({self.f1_low:.3f}-{self.f1_high:.3f})"
        return f"F1 {self.f1:.4f}{interval}{' with an oracle' if self.oracle else ''}"


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """The F1 of system `a` minus that of `b`, with its 95% interval from a paired bootstrap.

    `p_value` is two-sided, and corrected by Holm's method for all pairs under this matcher.
    """

    corpus: str
    consumer: str
    a: str
    b: str
    matcher: str
    delta_f1: float
    ci_low: float | None
    ci_high: float | None
    p_value: float
    p_uncorrected: float
    test: str
    # What was resampled, and how many of them there are.
    unit: str
    units: int
    resamples: int
    seed: int
    # `p_value` is at the floor that the resamples set, so the true one may be far smaller. It is printed after "≤".
    p_is_bound: bool = False

    @property
    def is_clear(self) -> bool:
        """Whether the corrected p is under 0.05."""
        return self.p_value < 0.05

    def __repr__(self) -> str:
        interval = "" if self.ci_low is None else f" ({self.ci_low:+.4f} to {self.ci_high:+.4f})"
        p = f"p {'≤' if self.p_is_bound else '='} {self.p_value:.3g}"
        return f"<Comparison {self.a} - {self.b}, {self.matcher}: F1 {self.delta_f1:+.4f}{interval}, {p}>"

    def _repr_html_(self) -> str:
        return output(map(table_html, pair_tables([vars(self)], "report")))


@dataclass(kw_only=True)
class DocumentCounts:
    """One consumer's counts on one corpus, by document. They add up to its totals."""

    corpus: str
    consumer: str
    # "sentence" where a corpus of one document was cut up, to have something to resample.
    unit: str = "document"
    documents: list[str] = field(default_factory=list)
    # For each (system, matcher): tp, fp and fn of the first document, then of the second, and so on.
    counts: "dict[tuple[str, str], array[Any]]" = field(default_factory=dict)
    # For each system that has any: the positions of the documents that it left unanswered.
    unanswered: dict[str, set[int]] = field(default_factory=dict)

    def of(self, system: str, matcher: str) -> Iterator[Counts]:
        flat = self.counts[system, matcher]
        return map(Counts, flat[0::3], flat[1::3], flat[2::3])


class Summary(NamedTuple):
    """Results in words: the whole text for `print`, and the findings and notes for a notebook."""

    text: str
    findings: list[str]
    notes: list[str]


@dataclass(kw_only=True)
class Results:
    """What a run or a scoring gives."""

    scores: list[Score] = field(default_factory=list)
    comparisons: list[Comparison] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    document_counts: list[DocumentCounts] = field(default_factory=list, repr=False)
    # Further top-level keys of the JSON output, such as "ranks".
    sections: dict[str, Any] = field(default_factory=dict, repr=False)
    # The tables of the sections, under the same keys.
    tables: dict[str, list[Table]] = field(default_factory=dict, repr=False, compare=False)
    # The rows of sweep.tsv, ready for `pandas.DataFrame`.
    sweep_rows: list[dict[str, Any]] = field(default_factory=list, repr=False)
    # The run folder, if one was written.
    folder: Path | None = None
    # How the layers came about, as in the manifest: what was cached, tagged or left unanswered.
    tagging: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)
    # The seconds a document of each system and corpus. They vary, so they go into the manifest and not into the JSON.
    times: list[dict[str, Any]] = field(default_factory=list, repr=False, compare=False)
    # Under `errors=True`, the rows of the listing of errors.
    error_rows: list[dict[str, Any]] | None = field(default=None, repr=False)
    # The findings need the consumers, which the framework does not know, so the API hands this in.
    _summarize: "Callable[[Results], Summary] | None" = field(default=None, repr=False, compare=False)

    def _summary(self) -> Summary:
        return self._summarize(self) if self._summarize else Summary("", [], self.notes)

    def __str__(self) -> str:
        return self._summary().text or repr(self)

    def __repr__(self) -> str:
        totals = [score for score in self.scores if score.label is None]
        alike = [s for s in totals if (s.corpus, s.signature) == (totals[0].corpus, totals[0].signature)]
        shown = [f"{score.system} {score._f1_text()}" for score in alike[:3]] + ["…"] * (len(alike) > 3)
        head = f"{alike[0].corpus}, {alike[0].matcher}: {', '.join(shown)}; " if alike else ""
        lists = "scores", "comparisons", "measurements", "sweep_rows", "notes"
        sizes = [f"{name}: {size}" for name in lists if (size := len(getattr(self, name))) or name == "scores"]
        return f"<Results {head}{', '.join(sizes)}>"

    def _repr_html_(self) -> str:
        """What the terminal shows, with the labels' rows folded away."""
        places = by_place(map(vars, self.scores))
        sections = [table for listed in self.tables.values() for table in listed if "terminal" in table.outputs]
        tables = [score_table(scores, per_label=False, terminal=True) for scores in places]
        tables += pair_tables(map(vars, self.comparisons), "report")
        tables += [without_labels(table) if table.by_label else table for table in sections if table.rows]
        by_label = [score_table(scores, per_label=True, terminal=True) for scores in places]
        by_label += [table for table in sections if table.by_label]
        _, findings, notes = self._summary()
        parts = [*map(finding, findings), *map(table_html, tables), folded("By label", map(table_html, by_label))]
        return output([*parts, *(paragraph(f"note: {note}") for note in notes)])

    def add(self, section: Section) -> None:
        """Put a section into every output. A list extends what its key holds, so that several corpora add up.

        Likewise, a table continues an earlier one that differs from it in nothing but its rows.
        """
        key, content = section.key, section.to_json()
        extends = isinstance(content, list) and isinstance(self.sections.get(key, []), list)
        reserved = _OWN_KEYS + (_DOCUMENTED_KEYS if type(section) is Section else ())
        if not key or not isinstance(key, str) or key in reserved or (key in self.sections and not extends):
            hint = "Give it a name of its own. Only a list can be added under one key several times."
            raise ConfigError(f"a section cannot have the key {key!r}, which is taken or is no name", hint=hint)
        tables = list(section.tables())
        _check_section(key, content, tables)
        if isinstance(content, list):
            self.sections.setdefault(key, []).extend(content)
        else:
            self.sections[key] = content
        kept = self.tables.setdefault(key, [])
        for table in tables:
            head = replace(table, rows=())
            earlier = next((other for other in kept if replace(other, rows=()) == head), None)
            if earlier is None:
                kept.append(earlier := head)
            # In place, so that adding a row for each document takes no quadratic time.
            cast(list[Row], earlier.rows).extend(table.rows)

    @property
    def measurements(self) -> list[dict[str, Any]]:
        """The values of further measures, as in the JSON output."""
        return list(self.sections.get(MEASUREMENTS, []))

    def get(
        self,
        *,
        system: str | None = None,
        matcher: str | None = None,
        corpus: str | None = None,
        consumer: str | None = None,
        label: str | None = None,
    ) -> Score:
        """The one score that fits; the total unless a label is given. Raises `LookupError` otherwise."""
        wanted = {"system": system, "matcher": matcher, "corpus": corpus, "consumer": consumer}
        found = [score for score in self.scores if score.label == label]
        for key, value in wanted.items():
            known = {getattr(score, key) for score in found}
            if value is not None and found and value not in known:
                raise LookupError(f"no score has {key} {value!r}. {suggest(value, known)}")
            found = [score for score in found if value in (None, getattr(score, key))]
        if not found:
            raise LookupError(f"no score has the label {label!r}")
        if len(found) > 1:
            open_keys = [key for key in wanted if len({getattr(score, key) for score in found}) > 1]
            raise LookupError(f"{len(found)} scores fit; also give {' and '.join(open_keys)}")
        return found[0]

    def records(self) -> list[dict[str, Any]]:
        """The scores as flat dictionaries, ready for `pandas.DataFrame`."""
        return [asdict(score) for score in self.scores]

    def metrics(self, *, per_label: bool = True) -> dict[str, float]:
        """Scores and measures' values under names that loggers accept: `strict/f1`, `strict/PER/recall` and so on.

        Plain `precision`, `recall` and `f1` are the first matcher's. Where there are several corpora, consumers or
        systems, each name begins with its own.
        """
        return flat_metrics(list(map(vars, self.scores)), self.measurements, per_label=per_label)

    def to_pandas(self, kind: str = "scores") -> Any:
        """A data frame of `scores`, `errors`, `comparisons`, `sweep`, or a section such as `measurements`."""
        rows: dict[str, Any] = {key: listed for key, listed in self.sections.items() if isinstance(listed, list)}
        rows |= {
            key: [row for table in flat for row in table.rows]
            for key, listed in self.tables.items()
            if (flat := [table for table in listed if "records" in table.outputs])
        }
        rows |= {"scores": self.records(), "comparisons": list(map(asdict, self.comparisons))}
        rows |= {"errors": self.error_rows, "sweep": self.sweep_rows}
        if kind not in rows:
            raise ConfigError(f"these results have no table of {kind!r}", hint=suggest(kind, rows))
        if rows[kind] is None:
            raise ConfigError("the errors were not kept", hint="Score again, with errors=True.")
        try:
            import pandas
        except ImportError:
            raise ConfigError("data frames need pandas", hint="Run: pip install pandas") from None
        return pandas.DataFrame(rows[kind])

    def to_json(self) -> str:
        content: dict[str, Any] = {"schema": RESULTS_SCHEMA, "scores": self.records()}
        if self.comparisons:
            content["comparisons"] = [asdict(comparison) for comparison in self.comparisons]
        content |= self.sections | {"notes": self.notes}
        return json.dumps(content, indent=1, allow_nan=False) + "\n"


def _check_section(key: str, content: object, tables: list[Table]) -> None:
    """Fail where the section is added, and not at the end of a run, when it is written or drawn."""
    try:
        json.dumps(content, allow_nan=False)
        for table in tables:
            table.check()
    except (TypeError, ValueError) as error:
        hint = "A row holds text, None, and finite numbers of Python's own; `value.item()` converts one of NumPy's."
        raise ConfigError(f"the section '{key}' cannot be stored or shown: {error}", hint=hint) from None
