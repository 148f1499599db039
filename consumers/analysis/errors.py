"""The consumer that analyses errors."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from spanbench.consumers.analysis.cases import cases_by_layer, classes_under
from spanbench.consumers.analysis.listing import Listing
from spanbench.consumers.analysis.summary import ErrorSummary
from spanbench.consumers.analysis.tables import ChangeSection, ErrorSection
from spanbench.consumers.scoring.attribute_use import AttributeUse
from spanbench.consumers.scoring.counting_rules import EXACT_LEVELS, CountingRules
from spanbench.consumers.scoring.parameters import Selecting, spanless_layer
from spanbench.consumers.scoring.selection import bare
from spanbench.framework.components import Context, Mergeable
from spanbench.framework.errors import ConfigError
from spanbench.framework.model import GOLD, Document
from spanbench.framework.origins import Origin
from spanbench.framework.registry import Registry
from spanbench.framework.storage.table_writer import FileFormat, TableWriter


@dataclass
class _KeptTable:
    """In place of a `TableWriter`."""

    columns: Sequence[str]
    rows: list[dict[str, Any]]

    def write(self, rows: Iterable[Iterable[object]]) -> None:
        self.rows += (dict(zip(self.columns, row, strict=True)) for row in rows)

    def close(self) -> None:
        pass


@dataclass(kw_only=True)
class Errors(Selecting, Mergeable):
    """Put each gold and predicted mention, or relation, in one class of error, and sum the classes up.

    With `listing`, errors.tsv has a row for each, with `context` characters on either side.
    `format` gives that file another format and ending. `top` is the length of the lists of frequent errors.
    """

    listing: bool = True
    context: int = 40
    top: int = 10
    format: FileFormat = "tsv"

    _rules: CountingRules | None = field(default=None, init=False, repr=False)
    _summary: ErrorSummary = field(init=False, repr=False, default_factory=lambda: ErrorSummary([], []))
    _listing: tuple[Listing, TableWriter | _KeptTable] | None = field(default=None, init=False, repr=False)
    _attribute_use: AttributeUse = field(default_factory=lambda: AttributeUse((), ()), init=False, repr=False)
    _with_mentions: set[str] = field(default_factory=set, init=False, repr=False)

    def __post_init__(self) -> None:
        for key in ("context", "top"):
            if getattr(self, key) < 0:
                raise ConfigError(f"{key} is negative", key=key, hint="Use 0 or more.")

    @property
    def needs_origins(self) -> bool:
        return self.listing

    @property
    def _can_stream(self) -> bool:
        return self.level != "relation" and not self.listing

    def begin(self, context: Context) -> None:
        self._attribute_use = AttributeUse(self.attribute, context.layers)
        if self.listing:
            listing = Listing(self.level, bool(self.attribute), self.context)
            self._listing = listing, self._open_table(listing.columns, context)
        if self.level in EXACT_LEVELS:
            context.notes.add(
                "the classes of error are about spans and labels: "
                f"they add up to the strict score at mention level, and not to the scores at {self.level} level"
            )

    def _open_table(self, columns: Sequence[str], context: Context) -> TableWriter | _KeptTable:
        return TableWriter(context.folder / f"errors.{self.format}", columns, self.format)

    def consume(self, document: Document, context: Context) -> None:
        origin, document = document.origin or Origin(), self.scored(document, context)
        if not self.listing and self.level != "relation" and (spanless := spanless_layer(document, context)):
            context.notes.add(f"'{spanless}' has no offsets, so there is no summary of errors")
            return
        if self._rules is None:
            self._rules = self.error_rules(document, context)
            self._summary = ErrorSummary(context.layers, classes_under(self._rules))
        self._attribute_use.add(document)
        if self.level == "relation":
            self._with_mentions.update(name for name, mentions in document.layers.items() if mentions)
        if self._rules.alternatives:
            _note_duplicates(document, context)
        cases = cases_by_layer(document, context.layers, self._rules, context.inputs)
        self._summary.add(document, cases)
        if self._listing:
            listing, table = self._listing
            table.write(listing.rows(document, cases, self._rules, origin, self.map))

    def _unmergeable(self, registry: Registry) -> str | None:
        return "errors by attribute" if self.attribute else None

    def _summarize(self) -> tuple[CountingRules | None, ErrorSummary]:
        return self._rules, self._summary

    def _merge(self, summary: tuple[CountingRules | None, ErrorSummary], context: Context) -> None:
        if self._rules is None:
            self._rules, self._summary = summary
        elif summary[0] is not None:
            self._summary.merge(summary[1])

    def end(self, context: Context) -> None:
        if self._listing:
            self._listing[1].close()
        if self._rules is None:
            return
        self._attribute_use.check()
        for layer in (GOLD, *context.layers) if self.level == "relation" else ():
            if self._with_mentions.isdisjoint([layer, *context.inputs.get(layer, ())]):
                remark = "it has no mentions, so an argument counts as at fault unless one of its relations has it"
                context.notes.about(layer).add(remark)
        place = {"corpus": context.corpus, "consumer": context.name}
        level = {"level": self._rules.selection.level}
        summary, top = self._summary, self.top
        context.results.add(ErrorSection("errors", [place | row | level for row in summary.systems(top)]))
        context.results.add(ChangeSection("changes", [place | row | level for row in summary.changes(top)]))


class KeptErrors(Errors):
    """Puts the listing into `Results.error_rows`, and not into a file."""

    def _open_table(self, columns: Sequence[str], context: Context) -> _KeptTable:
        context.results.error_rows = []
        return _KeptTable(columns, context.results.error_rows)


def _note_duplicates(document: Document, context: Context) -> None:
    for name in filter(document.has_layer, (GOLD, *context.layers)):
        if len(set(map(bare, document.layers[name]))) < len(document.layers[name]):
            context.notes.add("the classes of error count duplicates once, so they fall short of BioCreative's counts")
