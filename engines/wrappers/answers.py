"""Checks a tagger's answers, as a file's records are checked, and hands their mentions to the segments."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from spanbench.engines.wrappers.segments import DocumentNotes, Segment, whole
from spanbench.framework.errors import CorpusError, EngineError
from spanbench.framework.identifiers import is_identifier, single_identifier
from spanbench.framework.input.answers.reading import AnswerRules, mentions_in_answer
from spanbench.framework.input.offsets import OffsetCheck
from spanbench.framework.input.record import Record
from spanbench.framework.input.units import UNITS_BY_NAME
from spanbench.framework.model import Document, Mention, Relation, Span
from spanbench.framework.notes import Notes

Offsets = Literal["characters", "utf-16", "bytes"]
_OFFSET_KEY = re.compile("start|begin|offset")


@dataclass(frozen=True, kw_only=True)
class AnswerParameters:
    """The parameters of an engine that may be given a language model's answer."""

    labels: tuple[str, ...] = ()
    marks: str | None = None
    all_occurrences: bool = False

    def answer_rules(self) -> AnswerRules:
        return AnswerRules(labels=self.labels, marks=self.marks, all_occurrences=self.all_occurrences)

    def placed(self, document: Document, answer: object, window: Span | None = None) -> list[Mention]:
        return mentions_in_answer(document, answer, self.answer_rules(), window=window)


def is_model_answer(answer: object) -> bool:
    """A string, or lists and mappings of strings with no offsets among them."""
    return isinstance(answer, str) or (isinstance(answer, list | Mapping) and answer != [] and _has_no_offsets(answer))


def _has_no_offsets(value: object) -> bool:
    """Any number but a score may be an offset under a name that is not known, and is not to be passed over."""
    if isinstance(value, Mapping):
        entries = [(str(key).lower(), own) for key, own in value.items() if key not in ("score", "confidence")]
        named = any(_OFFSET_KEY.search(key) and str(own).isdecimal() for key, own in entries)
        return not named and all(_has_no_offsets(own) for _, own in entries)
    if isinstance(value, list | tuple) and not isinstance(value, Relation):
        rows = [item for item in value if isinstance(item, list | tuple) and len(item) > 1]
        return not any(f"{row[0]}{row[1]}".isdecimal() for row in rows) and all(map(_has_no_offsets, value))
    return isinstance(value, str | None)


def accept_answers(
    answers: Iterable[tuple[Segment, Record]],
    notes: DocumentNotes,
    *,
    offsets: Offsets | None,
    trust_offsets: bool,
    inclusive_end: bool = False,
) -> None:
    """`offsets` overrides the unit that the record's format has."""
    check = OffsetCheck(notes, trust_offsets=trust_offsets)
    with engine_at_fault():
        for segment, record in answers:
            notes.document = segment.document
            if not record.annotated:
                hint = "It must give a list of spans, even an empty one."
                raise EngineError(f"its answer for document '{segment.document.id}' has no spans", hint=hint)
            if record.ids:
                notes.count(
                    "answers with identifiers that have no mention, left out", f"document {segment.document.id}"
                )
            if offsets:
                record.units = (UNITS_BY_NAME[offsets],)
            if inclusive_end:
                record.mentions = list(map(_with_end_excluded, record.mentions))
                record.relations = [relation.with_mentions(_with_end_excluded) for relation in record.relations]
            text = segment.text if record.text is None else record.text
            layer = check.layer(record, segment.document.id, text)
            for kind, example in layer.notes:
                notes.count(kind, example)
            segment.accept(layer, text)
        check.finish()


def _with_end_excluded(mention: Mention) -> Mention:
    return mention.with_spans((begin, end + 1) for begin, end in mention.spans)


def accept_answer(
    document: Document, record: Record, *, offsets: Offsets, trust_offsets: bool
) -> list[Mention | Relation]:
    """What is in the answer for one whole document."""
    segment = whole(document)
    accept_answers([(segment, record)], DocumentNotes(document), offsets=offsets, trust_offsets=trust_offsets)
    return segment.annotations


def identifiers_in(value: object, notes: Notes) -> tuple[str, ...]:
    """The identifiers of one mention, as in JSON Lines: a list of them, or a string that is one."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return tuple(filter(is_identifier, map(str, value)))
    return single_identifier(str(value).strip(), notes)


@contextmanager
def engine_at_fault() -> Iterator[None]:
    """What would be bad input in a user's file is a failure in an engine's output."""
    try:
        yield
    except CorpusError as error:
        hint = error.hint
        if hint and "Likely cause" in hint:
            hint += " The engine's `offsets` names the unit: characters, bytes or utf-16."
        raise EngineError(f"its output cannot be used: {error.message}", hint=hint) from None
