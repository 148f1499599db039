"""The consumer that lists where the gold may be wrong."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from spanbench.consumers.analysis import SUSPECT_COLUMNS
from spanbench.consumers.analysis.cases import cases_by_layer, selected
from spanbench.consumers.analysis.classes import Case
from spanbench.consumers.analysis.listing import in_context
from spanbench.consumers.scoring.counting_rules import CountingRules
from spanbench.consumers.scoring.parameters import Selecting
from spanbench.framework.components import Context
from spanbench.framework.errors import ConfigError
from spanbench.framework.model import GOLD, Document, Mention
from spanbench.framework.origins import Origin
from spanbench.framework.registry import Registry
from spanbench.framework.storage.table_writer import FileFormat, TableWriter
from spanbench.framework.tables import Column, Section, Table, by_place

_SHOWN = ("rank", "sureness", "votes", "file", "line", "document", "begin", "gold", "proposed")
_SHOWN_ROWS = 10
_CONTEXT = 40


class _Suspect(NamedTuple):
    row: dict[str, Any]
    # Each mention as its text and label.
    gold: list[str]
    proposed: list[str]


@dataclass(kw_only=True)
class Suspects(Selecting):
    """List the places where most layers give one and the same answer against the gold, the surest first.

    With `listing`, they are also written to suspects.tsv, or in another `format`.
    """

    listing: bool = True
    format: FileFormat = "tsv"

    _rules: CountingRules | None = field(default=None, init=False, repr=False)
    _suspects: list[_Suspect] = field(default_factory=list, init=False, repr=False)
    _in_gold: Counter[str] = field(default_factory=Counter, init=False, repr=False)

    @property
    def needs_origins(self) -> bool:
        return True

    def check(self, layers: Sequence[str], registry: Registry) -> None:
        super().check(layers, registry)
        if len(layers) < 2:
            raise ConfigError("suspect gold needs two systems or more", hint="For one, list its --errors.")

    def consume(self, document: Document, context: Context) -> None:
        origin, document = document.origin or Origin(), self.scored(document, context)
        self._rules = rules = self._rules or self.error_rules(document, context)
        self._in_gold.update(_described(mention, document.text) for mention in selected(document, GOLD, rules))
        layers = {name: document.layer(name) for name in filter(document.has_layer, context.layers)}
        voters: dict[Case, list[str]] = defaultdict(list)
        for system, cases in cases_by_layer(document, layers, rules, context.inputs).items():
            for case in cases:
                if case.kind != "correct" and not any(mention.is_invented for mention in case.predicted):
                    voters[case].append(system)
        for case in sorted(voters, key=lambda case: case.begin):
            # Where sentences are answered one by one, a system may lack the answer for just this one.
            answering = [name for name, layer in layers.items() if not layer.is_unanswered_in(case.begin, case.end)]
            votes = [name for name in voters[case] if name in answering]
            if len(votes) > max(1, len(answering) / 2):
                self._suspects.append(self._suspect(case, votes, len(answering), document, origin))

    def _suspect(self, case: Case, voters: list[str], systems: int, document: Document, origin: Origin) -> _Suspect:
        gold, proposed = ([_described(m, document.text) for m in side] for side in (case.gold, case.predicted))
        place, first = Mention(case.begin, case.end), (case.gold + case.predicted)[0]
        row = {"votes": len(voters), "systems": systems, "voters": ", ".join(voters), "class": case.kind}
        row |= {"file": origin.file, "line": origin.line_of(first, self.map), "document": document.id}
        row |= {"begin": place.begin, "end": place.end, "gold": _joined(gold), "proposed": _joined(proposed)}
        row |= zip(("before", "text", "after"), in_context(place, document.text, _CONTEXT), strict=True)
        return _Suspect(row, gold, proposed)

    def end(self, context: Context) -> None:
        unmarked = Counter(name for suspect in self._suspects if not suspect.gold for name in suspect.proposed)
        rows = [suspect.row | {"sureness": self._sureness(suspect, unmarked)} for suspect in self._suspects]
        rows.sort(key=lambda row: -row["sureness"])
        rows = [{key: (row | {"rank": rank})[key] for key in SUSPECT_COLUMNS} for rank, row in enumerate(rows, 1)]
        if not rows:
            context.notes.add("there is no place where most systems agree against the gold")
        if self.listing:
            table = TableWriter(context.folder / f"suspects.{self.format}", SUSPECT_COLUMNS, self.format)
            table.write(row.values() for row in rows)
            table.close()
        place = {"corpus": context.corpus, "consumer": context.name}
        context.results.add(SuspectSection("suspects", [place | row for row in rows]))

    def _sureness(self, suspect: _Suspect, unmarked: Counter[str]) -> float:
        """The share of the votes, times how often the gold sides with the systems elsewhere, by Laplace's rule.

        A slip goes against the gold's own habit, while a guideline that the systems do not know repeats itself.
        """
        like_systems = min((self._in_gold[name] for name in suspect.proposed), default=0)
        as_here = [self._in_gold[name] for name in suspect.gold] or [unmarked[name] for name in suspect.proposed]
        like_here = min(as_here) - 1
        share: float = suspect.row["votes"] / suspect.row["systems"]
        return share * (like_systems + 1) / (like_systems + like_here + 2)


class SuspectSection(Section):
    def tables(self) -> Iterator[Table]:
        for rows in by_place(self.rows):
            table = Table(f"{rows[0]['corpus']}: suspect gold, the surest first", rows, record="suspect")
            columns = [Column(key, blank="-", format=".2f" * (key == "sureness")) for key in _SHOWN]
            yield replace(table, columns=columns, outputs=("records", "report"))
            remark = f"These are {_SHOWN_ROWS} of {len(rows)}." if len(rows) > _SHOWN_ROWS else ""
            yield replace(table, rows=rows[:_SHOWN_ROWS], columns=columns, outputs=("terminal", "paper"), remark=remark)


def _joined(mentions: list[str]) -> str:
    return "; ".join(mentions) or "(none)"


def _described(mention: Mention, text: str) -> str:
    """With all that is compared. A relation has neither identifiers nor attributes of its own."""
    attributes = (f"{name}={value}" for name, value in getattr(mention, "attributes", {}).items())
    details = ", ".join([mention.label, *getattr(mention, "ids", ()), *attributes])
    return f"{' '.join(mention.covered(text).split())} [{details}]"
