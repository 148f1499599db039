"""The rows of the listing of errors: one for each mention or relation."""

import re
from collections.abc import Iterator, Mapping, Sequence

from spanbench.consumers.analysis.cases import scores_of
from spanbench.consumers.analysis.classes import CLASS_NAMES, Case
from spanbench.consumers.scoring.counting_rules import CountingRules
from spanbench.consumers.scoring.placings import key_of
from spanbench.consumers.scoring.relations import Argument, Link
from spanbench.framework.errors import excerpt
from spanbench.framework.input.answers.remarks import doubt_about
from spanbench.framework.model import Document, Layer, Mention
from spanbench.framework.origins import Origin

COLUMNS = (
    "system",
    "document",
    "case",
    "class",
    "side",
    "begin",
    "end",
    "label",
    "before",
    "text",
    "after",
    "unanswered",
    "note",
)
_ANSWER_FAULTS = {
    "cut_off": "an answer for this document is cut off",
    "unparsable": "an answer for this document cannot be parsed",
}
_SPACE = re.compile(r"\s")
_ARGUMENT_COLUMNS = tuple(end + part for end in ("head", "tail") for part in ("", "_begin", "_end", "_label"))


class Listing:
    """Columns for identifiers, arguments and attributes follow the others, where those are compared."""

    def __init__(self, level: str | None, attributes: bool, context: int) -> None:
        self._level, self._attributes, self._context = level, attributes, context
        further = {"concept": ("identifiers",), "relation": _ARGUMENT_COLUMNS}.get(level or "", ())
        last = "gold_file", "gold_line", "score", "class_name"
        self.columns = (*COLUMNS, *further, *["attributes"] * attributes, *last)
        self._cases = 0

    def rows(
        self,
        document: Document,
        cases: Mapping[str, Sequence[Case]],
        rules: CountingRules,
        origin: Origin,
        label_map: Mapping[str, str],
    ) -> Iterator[list[object]]:
        for system, found in cases.items():
            scores = scores_of(document, system, rules)
            layer = document.layer(system) if document.has_layer(system) else Layer()
            doubts = _Doubts(layer)
            for case in found:
                self._cases += 1
                for side, mentions in (("gold", case.gold), ("predicted", case.predicted)):
                    for mention in mentions:
                        note = doubts.about(mention) if side == "predicted" else doubts.about_answer(mention)
                        unanswered = int(layer.is_unanswered_in(mention.begin, mention.end))
                        row = [system, document.id, self._cases, case.kind, side, *_place(mention), mention.label]
                        row += [*in_context(mention, document.text, self._context), unanswered, _SPACE.sub(" ", note)]
                        line = origin.line_of(mention if side == "gold" else (*case.gold, mention)[0], label_map)
                        score = scores[mention] if side == "predicted" else None
                        further = self._further(mention, document.text)
                        yield [*row, *further, origin.file, line, score, CLASS_NAMES[case.kind]]

    def _further(self, unit: Mention | Link, text: str) -> Iterator[object]:
        parts: Sequence[Argument] = (unit.head, unit.tail) if isinstance(unit, Link) else (unit,)
        for part in parts:
            if isinstance(part, str):
                yield from (part, None, None, None)
            elif self._level == "relation":
                yield from (_SPACE.sub(" ", part.covered(text)), *_place(part), part.label)
            elif self._level == "concept":
                yield ",".join(part.ids)
        if self._attributes:
            attributes = (part.attributes.items() for part in parts if isinstance(part, Mention))
            yield " → ".join("; ".join(f"{name}={value}" for name, value in own) for own in attributes)


def in_context(mention: Mention, text: str, width: int) -> list[str]:
    """What is before it, its own text, and what is after it, each on one line."""
    begin, end = mention.begin, mention.end
    before, after = (text[max(0, begin - width) : begin], text[end : end + width]) if begin < end else ("", "")
    return [_SPACE.sub(" ", part) for part in (before, mention.covered(text), after)]


def _place(mention: Mention) -> tuple[int | None, int | None]:
    """An invented string has none, nor has a relation between concepts."""
    return (mention.begin, mention.end) if mention.begin < mention.end else (None, None)


class _Doubts:
    """What was noted as one layer's mentions were placed on the text."""

    def __init__(self, layer: Layer) -> None:
        self._reasons = {m.spans: m.reason for m in layer.mentions if m.reason and doubt_about(m)}
        keyed = [(key_of(kind), example) for kind, example in layer.notes]
        self._labels = {example.rpartition(": ")[2] for key, example in keyed if key == "unlisted_label"}
        self._layer, self._faults = layer, [key for key in _ANSWER_FAULTS if key in dict(keyed)]

    def about_answer(self, gold: Mention) -> str:
        """Where sentences are answered one by one, an answer that cannot be parsed bears on its own alone."""
        elsewhere = self._layer.gaps and not self._layer.is_unanswered_in(gold.begin, gold.end)
        return next((_ANSWER_FAULTS[key] for key in self._faults if not (elsewhere and key == "unparsable")), "")

    def about(self, mention: Mention) -> str:
        placing = "invented" if mention.is_invented else self._reasons.get(mention.spans, "")
        return "; ".join(filter(None, [placing, "label outside the list" * (excerpt(mention.label) in self._labels)]))
