"""From a model's raw answer to mentions."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from spanbench.framework.errors import CorpusError, excerpt
from spanbench.framework.input.aligner.quotes import locate
from spanbench.framework.input.aligner.rewritten import Rewritten, visible_length
from spanbench.framework.input.answers import marks, remarks
from spanbench.framework.input.answers.embedded_json import Embedded, embedded_values
from spanbench.framework.input.answers.listed import Listing, NotAList
from spanbench.framework.input.answers.remarks import Remark
from spanbench.framework.limits import limit, past_limit
from spanbench.framework.mentions import UNLABELED, Layer, Mention, Quote, Span, moved
from spanbench.framework.model import Document

_REASONING = "think|thinking|reasoning|thought|scratchpad"
# Some servers leave out the opening tag, which was part of the prompt.
_REASONING_END = re.compile(rf"</(?:{_REASONING})>|\[/THINK\]|<\|channel\|>final<\|message\|>", re.IGNORECASE)
_REASONING_BEGIN = re.compile(rf"\s*(?:<(?:{_REASONING})>|\[THINK\])", re.IGNORECASE)
_FENCED = re.compile(r"```(?:\w*[ \t]*\r?\n)?(.*?)(?:```|\Z)", re.DOTALL)
_NOTHING = re.compile(
    r"\W*(?:none|null|n/a|(?:there (?:are|were) )?no (?:\w+ ){0,2}(?:entit(?:y|ies)|mentions?)(?: \w+){0,6})\W*",
    re.IGNORECASE,
)


@dataclass(frozen=True, kw_only=True)
class AnswerRules:
    """`labels` are those that the model was asked for. `marks` is a template such as "@@{text}##".

    With `all_occurrences`, a listed string marks all its occurrences.
    """

    labels: tuple[str, ...] = ()
    marks: str | None = None
    all_occurrences: bool = False

    def __post_init__(self) -> None:
        if self.marks is not None:
            marks.patterns_of(self.marks)

    @property
    def default_label(self) -> str:
        return self.labels[0] if len(self.labels) == 1 else UNLABELED


class _Parsed(NamedTuple):
    mentions: list[Mention]
    notes: list[Remark]
    cut_off: bool = False


def read_answer(answer: object, text: str, rules: AnswerRules, *, cut_off: bool = False) -> Layer:
    """The mentions that a raw answer, or its parsed JSON, gives for a text. No answer raises an error.

    The layer holds invented strings too, has a note for each doubt, and is not `answered` if nothing can be parsed.
    `cut_off` says that the server stopped the model.
    """
    written = answer if isinstance(answer, str) else "" if answer is None else json.dumps(answer, default=str)
    final = _final(written, text)
    try:
        parsed, ends_early = (None, True) if final is None else _parse(final, text, rules)
    except CorpusError as past:
        kind = f"what the model wrote {past.message}. {past.hint}"
        return Layer(answered=False, notes=((remarks.UNPARSABLE, excerpt(written)), (kind, "")))
    cut_off |= ends_early
    ending = [(remarks.CUT_OFF, excerpt(written[-40:]))] if cut_off or (parsed and parsed.cut_off) else []
    if parsed is None:
        return Layer(answered=False, notes=((remarks.UNPARSABLE, excerpt(written)), *ending))
    # An invented string has no place by which its repeats could differ.
    mentions = sorted(dict.fromkeys(parsed.mentions), key=lambda mention: (mention.begin, mention.end, mention.label))
    notes = [*parsed.notes, *ending, *remarks.placing_remarks(mentions, text)]
    notes += [("repeated mentions in an answer, counted once", "")] * (len(parsed.mentions) - len(mentions))
    if rules.labels:
        notes += [(remarks.OTHER_LABEL, excerpt(m.label)) for m in mentions if m.label not in rules.labels]
    return Layer(tuple(mentions), notes=tuple(notes))


def mentions_in_answer(
    document: Document, answer: object, rules: AnswerRules, *, window: Span | None = None, cut_off: bool = False
) -> list[Mention]:
    """For engines: what to yield for an answer about the document, or about a window of it. The notes go to it.

    If an answer cannot be parsed and the engine yields no mention, the document is unanswered.
    """
    begin, end = window or (0, len(document.text))
    layer = read_answer(answer, document.text[begin:end], rules, cut_off=cut_off)
    for kind, example in remarks.in_document(layer.notes, document.id):
        document.note(kind, example)
    return [moved(mention, begin) for mention in layer.mentions]


def _final(answer: str, text: str) -> str | None:
    """What follows the reasoning. None if that never ends."""
    if ends := [end.end() for end in _REASONING_END.finditer(answer) if end[0] not in text]:
        return answer[ends[-1] :]
    return None if _REASONING_BEGIN.match(answer) and not _REASONING_BEGIN.match(text) else answer


def _parse(answer: str, text: str, rules: AnswerRules) -> tuple[_Parsed | None, bool]:
    """Also whether JSON in it is cut off. The surest form is tried first, since a text may look like any."""
    if len(answer) > limit("answer"):
        raise past_limit("answer")
    if answer.split() == text.split():
        return _Parsed([], []), False
    fenced = [] if "```" in text else [block for block in _FENCED.findall(answer) if block.strip()]
    for part in ["\n".join(fenced), answer] if fenced else [answer]:
        values = [
            found for found in embedded_values(part) if found.source in ("", part.strip()) or found.source not in text
        ]
        sound = [found for found in values if found.value and not found.repaired]
        if inner := _only_string(sound, text, rules):
            return inner, False
        parsed = (
            (_marked(part, text, rules, [rules.marks]) if rules.marks else None)
            or (_listed(values, text, rules) if sound else None)
            or _marked(part, text, rules, [None, *marks.USUAL_MARKS])
            or _listed(values, text, rules)
        )
        if parsed:
            return parsed, False
    cut_off = any(found.cut_off for found in values)
    return _without_mentions(fenced[-1] if fenced else answer, text), cut_off


def _only_string(values: list[Embedded], text: str, rules: AnswerRules) -> _Parsed | None:
    """A marked text in a JSON object, as in {"output": "..."}."""
    if len(values) == 1 and isinstance(entries := values[0].value, Mapping):
        for string in entries.values():
            if isinstance(string, str) and (parsed := _marked(string, text, rules, [rules.marks, *marks.USUAL_MARKS])):
                return parsed
    return None


def _listed(values: list[Embedded], text: str, rules: AnswerRules) -> _Parsed | None:
    """Objects in a row make one list. Of several lists the last counts, since models correct themselves."""
    if len(values) > 1 and all(isinstance(found.value, Mapping) and "[" not in found.source for found in values[:-1]):
        repaired, cut_off = any(found.repaired for found in values), values[-1].cut_off
        values = [Embedded([found.value for found in values], "", repaired, cut_off)]
    # An empty list beside a full one is prose: "I give [] where there is none."
    for found in reversed(sorted(values, key=lambda found: found.value not in ([], {}))):  # noqa: C413
        if found.value is None:
            return None
        listing = Listing(text, rules.labels, rules.default_label)
        try:
            quotes = listing.quotes(found.value)
        except NotAList:
            continue
        notes = [("keys in answers that are not read", excerpt(key)) for key in sorted(listing.unread)]
        notes += [("items in answers that are no mention, left out", excerpt(str(i))) for i in listing.unreadable]
        notes += [(remarks.REPAIRED, "")] * found.repaired
        if any(other.value and other.value != found.value for other in values):
            notes.append(("answers with several lists, of which the last counts", ""))
        spelled = [Quote(quote.text, _as_listed(quote.label, rules, notes)) for quote in quotes]
        return _Parsed(locate(spelled, text, all_occurrences=rules.all_occurrences), notes, found.cut_off)
    return None


def _marked(answer: str, text: str, rules: AnswerRules, templates: Iterable[str | None]) -> _Parsed | None:
    """By the first template that marks something. None stands for tags."""
    for template in templates:
        found = marks.named_marks(answer, text, template) if template else marks.tags(answer, text, rules.labels)
        rendering, marked, unpaired = marks.unmarked(answer, found, rules.default_label)
        if marked:
            break
    else:
        return None
    if sum(mention.end - mention.begin for mention in marked) > limit("nesting") * len(rendering):
        raise past_limit("nesting")
    notes = [(remarks.UNPAIRED, excerpt(mark)) for mark in unpaired]
    notes += [("marks around nothing, left out", "") for m in marked if not m.covered(rendering).strip()]
    marked = [m._replace(label=_as_listed(m.label, rules, notes)) for m in marked if m.covered(rendering).strip()]
    rewritten = Rewritten(text, rendering)
    if rewritten.differs:
        notes.append(("answers that add to the text or change it", ""))
    mentions = rewritten.place(sorted(marked))
    placed = [mention for mention in mentions if not mention.is_invented]
    # The model may have moved a phrase, which is then as good as listed.
    strays = [Quote(mention.covered(text), mention.label) for mention in mentions if mention.is_invented]
    return _Parsed(placed + locate(strays, text, taken=placed), notes, rewritten.stops_short)


def _without_mentions(answer: str, text: str) -> _Parsed | None:
    """The text again with no mark, or a plain "none"."""
    rendering, _, unpaired = marks.unmarked(answer, marks.tags(answer, text, ()), UNLABELED)
    if len(rendering) < 200 and _NOTHING.fullmatch(rendering.strip()):
        return _Parsed([], [])
    rewritten = Rewritten(text, rendering)
    if not rendering.strip() or 2 * rewritten.shared <= visible_length(text):
        return None
    notes = [(remarks.UNPAIRED, excerpt(mark)) for mark in unpaired]
    if rewritten.differs:
        kind = "answers that change the text and mark nothing; if they have marks of their own, name these in `marks`"
        notes.append((kind, excerpt(answer)))
    return _Parsed([], notes, rewritten.stops_short)


def _as_listed(label: str, rules: AnswerRules, notes: list[Remark]) -> str:
    if label not in rules.labels:
        for listed in rules.labels:
            if listed.casefold() == label.casefold():
                notes.append(("labels in another case than the list's, taken for those", excerpt(label)))
                return listed
    return label
