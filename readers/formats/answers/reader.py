"""The reader of a language model's stored answers."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar

from spanbench.framework.components import FileReader
from spanbench.framework.errors import CorpusError
from spanbench.framework.input.answers.reading import AnswerRules
from spanbench.framework.input.answers.stored import Answer, joined_windows
from spanbench.framework.input.files import File, Probe, files_in, is_folder
from spanbench.framework.input.record import Record
from spanbench.framework.limits import limit, past_limit
from spanbench.framework.notes import Notes
from spanbench.readers.formats.answers import rows
from spanbench.readers.formats.table.header import plain_name
from spanbench.readers.parsing.binary_tables import COLUMNAR, WORKBOOKS, binary_files
from spanbench.readers.parsing.corpus_files import by_document
from spanbench.readers.parsing.json_files import is_json, name
from spanbench.readers.parsing.python_values import json_lines

_ANSWER_SUFFIXES = {".txt", ".html", ".htm", ".xml", ".json", ".md", ".out", ""}
_ROW_SUFFIXES = {".jsonl", ".ndjson", ".csv", ".tsv"}
_DOCUMENTATION = re.compile(r"(^|/)(readme|licen[cs]e|notice|source)(\.[^/]*)?$", re.IGNORECASE)
# Marks within a line, a code fence, or JSON that holds a string.
_ANSWER = re.compile(
    r"""[^\s>] ?</[^\W\d][^\s<>]*>|@@[^\n#]{1,200}##|\w\]\(\w[\w -]{0,60}\)|```|</think>|[\[{][\s(]*["'][^\W\d]"""
)
_PROBED_FILES = 200


@dataclass(frozen=True, kw_only=True)
class Answers(FileReader):
    """A language model's answers: a folder with a file for each document, or JSON Lines or a table of ids and answers.

    An answer lists strings in JSON, or writes the text again with tags or with `marks` such as "@@{text}##".
    `labels` are those that the model was asked for. With `all_occurrences`, a listed string marks all of its own.
    """

    only_predictions: ClassVar[bool] = True
    last_resort: ClassVar[bool] = True
    wins_over: ClassVar[tuple[str, ...]] = ("jsonl", "dataset", "conll", "bc2gn", "token-tag", "text")
    # Answers often come in the order in which they were finished, and placing them is most of the work.
    _reads_whole = True

    labels: tuple[str, ...] = ()
    marks: str | None = None
    all_occurrences: bool = False
    id_field: str | None = None
    answer_field: str | None = None

    def __post_init__(self) -> None:
        self._rules()

    @classmethod
    def recognizes(cls, probe: Probe) -> bool:
        if tables := binary_files(probe.files, COLUMNAR | WORKBOOKS):
            return rows.holds_rows(json_lines(islice(rows.binary_rows(tables[0], rows.ID_KEYS), 5), probe.path).head())
        files = _without_documentation(probe.files)
        if _has_rows(files, probe.path):
            return bool(files) and rows.holds_rows(probe.head(files[0]))
        if any(file.suffix not in _ANSWER_SUFFIXES for file in files):
            return False
        if any(rows.has_offsets(probe.head(file)) for file in files[:_PROBED_FILES] if file.suffix == ".json"):
            return False
        heads = map(probe.head, files[:_PROBED_FILES])
        return ".html" in probe.suffixes or any(_ANSWER.search(head) and not _is_corpus(head) for head in heads)

    def read(self, notes: Notes) -> Iterator[Record]:
        hint = "Give them as predictions, beside a gold that has the texts."
        raise CorpusError("a model's answers have no offsets, and cannot be a corpus", path=self.path, hint=hint)

    def read_predictions(self, notes: Notes) -> Iterator[Record]:
        files = self._files()
        if _has_rows(files, self.path):
            for file in files:
                yield from joined_windows(self._rows(file, notes))
            return
        for id, file in by_document((file.stem, file) for file in files).items():
            content: object = file.text(self.encoding).removeprefix("\ufeff")
            with suppress(ValueError, RecursionError):
                if isinstance(whole := json.loads(str(content)), dict) and "choices" in whole:
                    content = whole
            yield self._record(id, content, file, None)

    def _files(self) -> list[File]:
        found = files_in(self.path)
        if tables := binary_files(found, COLUMNAR | WORKBOOKS):
            return [json_lines(rows.binary_rows(file, self._id_keys()), file.path) for file in tables]
        return _without_documentation(found)

    def _id_keys(self) -> tuple[str, ...]:
        return (plain_name(self.id_field),) if self.id_field else rows.ID_KEYS

    def _rules(self) -> AnswerRules:
        return AnswerRules(labels=self.labels, marks=self.marks, all_occurrences=self.all_occurrences)

    def _rows(self, file: File, notes: Notes) -> Iterator[tuple[Answer, object]]:
        """Each answer with its window, if it has one."""
        id_keys, named = self._id_keys(), plain_name(self.answer_field) or None
        for line, row in rows.rows_of(file, self.encoding, id_keys, [named] if named else rows.ANSWER_KEYS):
            try:
                key, id_key = rows.answer_key(row, named), next((key for key in id_keys if key in row), "")
                if (id_key or self.id_field) and row.get(id_key) in (None, ""):
                    raise CorpusError("has a row with no id", hint="Give each answer the id of its document.")
                id = name(row[id_key]) if id_key else None
            except CorpusError as error:
                raise error.at(file.path, line) from None
            for other in sorted(row.keys() - {key, id_key, "finish_reason", "window", ""}):
                notes.add(f"the key or column '{other}' is not read")
            content = {"choices": row[key]} if key == "choices" else row[key]
            yield self._record(id, content, file, line, row.get("finish_reason")), row.get("window")

    def _record(self, id: str | None, content: Any, file: File, line: int | None, finish: object = None) -> Answer:
        with suppress(LookupError, TypeError, AttributeError):
            # A whole chat completion, which a batch's output has under `body`.
            choice = content.get("body", content)["choices"][0]
            content, finish = choice["message"]["content"], choice.get("finish_reason")
        written = content if isinstance(content, str) else "" if content is None else json.dumps(content)
        if len(written) > limit("answer"):
            raise past_limit("answer", file.path, line)
        rules, cut_off = self._rules(), finish == "length"
        return Answer(id=id, text=None, path=file.path, line=line, content=written, rules=rules, cut_off=cut_off)


def _has_rows(files: list[File], path: Path) -> bool:
    """Otherwise each file is one answer."""
    return not (len(files) > 1 or is_folder(path)) or all(file.suffix in _ROW_SUFFIXES for file in files)


def _without_documentation(files: list[File]) -> list[File]:
    return [file for file in files if len(files) == 1 or not _DOCUMENTATION.search(file.name)]


def _is_corpus(head: str) -> bool:
    """Records with offsets, or with an empty list where those would be."""
    return is_json(head) and (
        rows.has_offsets(head) or re.search(r'"(?:spans|entities)"\s*:\s*\[\s*\]', head) is not None
    )
