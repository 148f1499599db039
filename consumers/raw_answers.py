"""Keeps what a language model answered, so that it can be scored again without a call."""

import json
from collections.abc import Sequence
from pathlib import Path

from spanbench.framework.components import Consumer, Context
from spanbench.framework.model import Document
from spanbench.framework.steps import Step
from spanbench.framework.storage.staging import storing

ANSWERS_FOLDER = "raw-answers"


class AnswerKeeper(Consumer):
    """Writes a file for each corpus and engine, in the form that the reader `answers` takes."""

    def __init__(self, run_folder: Path, steps: Sequence[Step]) -> None:
        self._folder, self._names = run_folder / ANSWERS_FOLDER, [step.name for step in steps]

    def consume(self, document: Document, context: Context) -> None:
        for name in self._names:
            if (cost := document.layer(name).cost) and cost.calls:
                lines = []
                for begin, end, reply, _ in cost.calls:
                    window = {} if (begin, end) == (0, len(document.text)) else {"window": f"{begin}-{end}"}
                    row = {"id": document.id, **window, "answer": reply.answer, "finish_reason": reply.finish_reason}
                    lines.append(json.dumps(row, ensure_ascii=False) + "\n")
                _append(self._folder / context.corpus / f"{name}.jsonl", lines)


def _append(path: Path, lines: Sequence[str]) -> None:
    with storing("the raw answers"):
        path.parent.mkdir(parents=True, exist_ok=True)
        # A lone surrogate is written as the escape that JSON has for it.
        with path.open("a", encoding="utf-8", errors="backslashreplace", newline="\n") as stream:
            stream.writelines(lines)
