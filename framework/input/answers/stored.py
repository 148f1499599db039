"""Stored answers, which become mentions once the gold's text is at hand."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from spanbench.framework.errors import CorpusError, excerpt
from spanbench.framework.input.answers.remarks import Remark, in_document
from spanbench.framework.input.record import Record
from spanbench.framework.model import Document, Layer, Mention, Span, moved

if TYPE_CHECKING:
    from spanbench.framework.input.answers.reading import AnswerRules


@dataclass(kw_only=True)
class Answer(Record):
    """A record with a model's answer in place of mentions."""

    content: str
    rules: "AnswerRules"
    cut_off: bool = False

    def fingerprint(self) -> int:
        return hash(self.content)

    def layer(self, id: str, text: str) -> Layer:
        from spanbench.framework.input.answers.reading import read_answer

        layer = read_answer(self.content, text, self.rules, cut_off=self.cut_off)
        return layer._replace(notes=in_document(layer.notes, id))


@dataclass(kw_only=True)
class WindowedAnswer(Answer):
    """A record with an answer for each of several stretches of a document."""

    parts: list[tuple[Span, Answer]]

    def fingerprint(self) -> int:
        return hash(tuple((window, answer.content) for window, answer in self.parts))

    def layer(self, id: str, text: str) -> Layer:
        layers = []
        for (begin, end), answer in self.parts:
            if end > len(text):
                message = f"the window {begin}-{end} lies outside the {len(text)} characters of document {id}"
                raise CorpusError(message, path=answer.path, line=answer.line, hint="Give the gold that was tagged.")
            layers.append((answer.layer(id, text[begin:end]), begin))
        mentions = tuple(moved(mention, begin) for layer, begin in layers for mention in layer.mentions)
        answered = bool(mentions) or all(layer.answered for layer, _ in layers)
        return Layer(mentions, answered=answered, notes=tuple(note for layer, _ in layers for note in layer.notes))


def joined_windows(rows: Iterable[tuple[Answer, object]]) -> list[Answer]:
    """From answers with their windows, such as "0-120", or None. A document's windows come in order."""
    answers: list[Answer] = []
    latest: dict[str | None, WindowedAnswer] = {}
    for answer, window in rows:
        if window in (None, ""):
            answers.append(answer)
            continue
        edges = re.fullmatch(r"\s*([0-9]{1,12})\s*-\s*([0-9]{1,12})\s*", str(window))
        if not edges or int(edges[1]) >= int(edges[2]):
            hint = "Write its first character and the one after its last, as in 0-120."
            message = f"has the window {excerpt(str(window))}"
            raise CorpusError(message, path=answer.path, line=answer.line, hint=hint)
        if answer.id not in latest or int(edges[1]) < latest[answer.id].parts[-1][0][1]:
            latest[answer.id] = WindowedAnswer(
                id=answer.id, text=None, path=answer.path, line=answer.line, content="", rules=answer.rules, parts=[]
            )
            answers.append(latest[answer.id])
        latest[answer.id].parts.append(((int(edges[1]), int(edges[2])), answer))
    return answers


def sentence_layer(answers: Sequence[Answer], document: Document) -> Layer:
    """From an answer for each line of a document."""
    lines = list(re.finditer(r"(?m)^.*$", document.text))
    by_line = _by_line(answers, document.id, len(lines))
    mentions: list[Mention] = []
    notes: list[Remark] = []
    gaps: list[Span] = []
    for number, line in enumerate(lines, 1):
        if number not in by_line:
            notes.append(("sentences with no answer, whose gold is all missed", f"{document.id}:{number}"))
            gaps.append(line.span())
            continue
        layer = by_line[number].layer(f"{document.id}:{number}", line[0])
        mentions += [moved(mention, line.start()) for mention in layer.mentions]
        notes += layer.notes
        if not layer.answered:
            gaps.append(line.span())
    return Layer(tuple(mentions), notes=tuple(notes), gaps=tuple(gaps))


def _by_line(answers: Sequence[Answer], document: str, lines: int) -> dict[int, Answer]:
    """Bare numbers may count from 0 or from 1, which shows only if the first or the last sentence is there."""
    ids = [answer.id or str(number) for number, answer in enumerate(answers, 1)]
    digits = [id.removeprefix(f"{document}:") for id in ids]
    numbers = [int(id) if re.fullmatch("[0-9]{1,9}", id) else -1 for id in digits]
    shift = int(0 in numbers)
    is_sure = len(answers) == lines or digits != ids or (answers[0].id is not None and (shift or lines in numbers))
    by_line = {number + shift: answer for number, answer in zip(numbers, answers, strict=True)}
    if not is_sure or len(by_line) < len(answers) or min(numbers) < 0 or max(by_line) > lines:
        raise CorpusError(
            f"has {len(answers)} answers, whose ids do not fit the gold's one document of {lines} sentences",
            path=answers[0].path,
            hint=f"Give each answer the id of its sentence, from {document}:1 to {document}:{lines}.",
        )
    return by_line
