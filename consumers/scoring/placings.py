"""Counts what was doubtful where mentions had to be placed on the text, as a model's must be."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from spanbench.framework.components import Context
from spanbench.framework.input.answers import remarks
from spanbench.framework.mentions import AMBIGUOUS, APPROXIMATE, INVENTED
from spanbench.framework.model import Document
from spanbench.framework.results import Score
from spanbench.framework.tables import Column, Row, Section, Table

# Each key of a row, with the kind of note that it counts.
KINDS = {
    "invented": remarks.BY_REASON[INVENTED],
    "approximate": remarks.BY_REASON[APPROXIMATE],
    "ambiguous": remarks.BY_REASON[AMBIGUOUS],
    "unlisted_label": remarks.OTHER_LABEL,
    "unparsable": remarks.UNPARSABLE,
    "cut_off": remarks.CUT_OFF,
}
# The report lists this many of a kind for each system.
MOST_LISTED = 200


def key_of(kind: str) -> str | None:
    """An aggregate puts its member's name before a note's kind."""
    return next((key for key, own in KINDS.items() if kind.endswith(own)), None)


@dataclass(frozen=True)
class PlacingSection(Section):
    cases: Sequence[Row] = ()

    def tables(self) -> Iterable[Table]:
        keys = "corpus", "system", *KINDS, "label_not_in_gold"
        columns = [Column(key, key.replace("_", " ")) for key in keys]
        remark = "Invented strings are false positives. Unparsable and cut off count answers, and the others mentions."
        yield Table("Placing on the text", self.rows, columns=columns, remark=remark, quotes_corpus=False)
        remark = f"Up to {MOST_LISTED} of a kind for each system."
        yield Table("Doubtful placings and answers", self.cases, remark=remark, outputs=["report"])


class Placings:
    def __init__(self) -> None:
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._cases: list[Row] = []

    def __bool__(self) -> bool:
        return bool(self._cases)

    def add(self, document: Document, context: Context) -> None:
        for system in filter(document.has_layer, context.layers):
            for kind, example in document.layer(system).notes:
                if key := key_of(kind):
                    self._counts[system][key] += 1
                    if self._counts[system][key] <= MOST_LISTED:
                        case = {"system": system, "kind": key.replace("_", " "), "case": example}
                        self._cases.append({"corpus": context.corpus} | case)

    def finish(self, scores: Sequence[Score], context: Context) -> None:
        # The same under every matcher.
        strays = {(s.system, s.label): round(s.fp) for s in scores if s.label is not None and not s.tp + s.fn}
        place = {"corpus": context.corpus, "consumer": context.name}
        rows = [
            place
            | {"system": system}
            | {key: self._counts[system][key] for key in KINDS}
            | {"label_not_in_gold": sum(count for (own, _), count in strays.items() if own == system)}
            for system in context.layers
            if system in self._counts
        ]
        if rows:
            context.results.add(PlacingSection("placings", rows, self._cases))
