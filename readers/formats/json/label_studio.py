"""Label Studio's JSON exports: the full one, old or current, and JSON-MIN."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from spanbench.framework.errors import CorpusError, suggest
from spanbench.framework.input.files import Probe
from spanbench.framework.input.record import Record
from spanbench.framework.input.units import Unit
from spanbench.framework.notes import Notes
from spanbench.readers.formats.json.keys import filled, how_to_give, metadata_from, note_unread
from spanbench.readers.formats.json.label_studio_results import add_results, check_not_an_address, controls_of
from spanbench.readers.parsing.corpus_files import corpus_files, fitting_suffixes
from spanbench.readers.parsing.json_files import folded, json_format, json_items, name, objects, string
from spanbench.readers.parsing.two_sided import TwoSidedReader

# Early versions counted as JavaScript does. The mentions' texts tell which unit a file has.
_UNITS = (Unit.CODE_POINTS, Unit.UTF16)
_OF_MIN_ROWS = {"id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time"}
_READ_IN_TASKS = {"id", "data", "meta", "annotations", "completions", "predictions"}
_READ_IN_ANSWERS = {"id", "result", "completed_by", "model_version", "was_cancelled", "skipped"}


class _Answer(NamedTuple):
    """What one annotator or model gave for a task."""

    # An annotator may be named by number or by address, and a model is named by its version.
    authors: tuple[str, ...]
    # None where the file only refers to them.
    results: list[dict[str, Any]] | None
    cancelled: bool
    unread: tuple[str, ...] = ()


class _Task(NamedTuple):
    id: str | None
    data: dict[str, Any]
    answers: dict[str, list[_Answer]]
    meta: Any
    unread: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class LabelStudio(TwoSidedReader):
    """Label Studio JSON. `source` is `annotations` or `predictions`; `annotator` picks a person or a model version.

    `text_field` and `id_field` name the keys of a task's data that hold its text and its id.
    `from_name` names the set of labels to read, or several with commas between them.
    """

    source: Literal["annotations", "predictions"] | None = None
    annotator: str | None = None
    text_field: str | None = None
    id_field: str | None = None
    from_name: str | None = None

    _reads_whole = True

    @classmethod
    def recognizes(cls, probe: Probe) -> bool:
        return bool(fitting_suffixes(probe, _fits))

    def annotators(self, notes: Notes) -> list[str]:
        answers = [a for task, _ in self._tasks(Notes()) for a in task.answers[self.source or "annotations"]]
        # By address where the export has it anywhere, and otherwise by number.
        addresses = {answer.authors[0]: answer.authors[-1] for answer in answers if len(answer.authors) > 1}
        done = [answer.authors for answer in answers if not answer.cancelled]
        notes.count("annotations that name no annotator, left out", times=done.count(()))
        bare = {authors[0] for authors in done if len(authors) == 1}
        return sorted({first if first in bare else addresses[first] for first, *_ in filter(None, done)})

    def _records(self, notes: Notes, *, predictions: bool) -> Iterator[Record]:
        tasks = self._tasks(notes)
        source = self._source([task for task, _ in tasks], notes, predictions)
        authors = {author for task, _ in tasks for answer in task.answers[source] for author in answer.authors}
        if self.annotator is not None and self.annotator not in authors:
            hint = suggest(self.annotator, authors)
            raise CorpusError(f"has no {source} by '{self.annotator}'", path=self.path, hint=hint)
        chosen: list[tuple[_Task, Record, _Answer]] = []
        for task, record in tasks:
            with _located(task, record):
                answer = self._answer(task, source, notes, predictions)
            if answer is None:
                # Nobody has said that such a task holds no mention, so it is no gold.
                notes.count(f"tasks with no {source} to read, left out", task.id or "")
            else:
                chosen.append((task, record, answer))
        controls = self._controls((answer for _, _, answer in chosen), predictions)
        for task, record, answer in chosen:
            with _located(task, record):
                self._fill(record, task, answer, controls, notes)
            yield record
        chosen_authors = {author for _, _, answer in chosen for author in answer.authors[:1]}
        if len(chosen_authors) > 1:
            notes.add(f"the {source} come from several authors, one for each task: {', '.join(sorted(chosen_authors))}")

    def _tasks(self, notes: Notes) -> list[tuple[_Task, Record]]:
        tasks: list[tuple[_Task, Record]] = []
        for file in corpus_files(self.path, self.encoding, _fits, notes):
            rows: dict[str | None, _Task] = {}
            for line, item in json_items(file, self.encoding):
                try:
                    keys = folded(item, "a task")
                    is_row = not isinstance(keys.get("data"), dict)
                    task = _from_min_row(keys) if is_row else _from_task(keys)
                except CorpusError as error:
                    raise error.at(file.path, line) from None
                # JSON-MIN repeats a task for each of its annotations.
                if is_row and task.id is not None and rows.setdefault(task.id, task) is not task:
                    rows[task.id].answers["annotations"] += task.answers["annotations"]
                else:
                    tasks.append((task, Record(id=task.id, text=None, path=file.path, line=line, units=_UNITS)))
        return tasks

    def _source(self, tasks: list[_Task], notes: Notes, predictions: bool) -> str:
        counts = {key: sum(len(task.answers[key]) for task in tasks) for key in ("annotations", "predictions")}
        source = self.source or ("predictions" if predictions and counts["predictions"] else "annotations")
        other = "predictions" if source == "annotations" else "annotations"
        if self.source is None and source == "predictions" and counts[other]:
            # A guess could score the gold against itself.
            hint = "Give --pred-with source=predictions for a model's work, or source=annotations for a person's."
            raise CorpusError("has both annotations and predictions", path=self.path, hint=hint)
        if counts[other] and not counts[source]:
            hint = f"To read the {other}, give {how_to_give(f'source={other}', predictions=predictions)}."
            if not predictions and other == "predictions":
                hint = f"A model's predictions are no gold: export the tasks once they are annotated. {hint}"
            raise CorpusError(f"has no {source}, only {other}", path=self.path, hint=hint)
        notes.count(f"{other} beside the {source}, not read", times=counts[other])
        return source

    def _answer(self, task: _Task, source: str, notes: Notes, predictions: bool) -> _Answer | None:
        given = task.answers[source]
        own = [answer for answer in given if self.annotator is None or self.annotator in answer.authors]
        kept = [answer for answer in own if not answer.cancelled]
        notes.count(f"{source} by others, skipped", times=len(given) - len(own))
        notes.count("cancelled annotations, skipped", task.id or "", times=len(own) - len(kept))
        if len(kept) > 1:
            authors = sorted({answer.authors[0] for answer in kept if answer.authors})
            hint = "Keep one of them in Label Studio, and export again."
            if len(authors) > 1:
                hint = f"Choose one, with {how_to_give('annotator=NAME', predictions=predictions)}."
            raise CorpusError(f"has {len(kept)} {source}, by {', '.join(authors) or 'unnamed authors'}", hint=hint)
        return kept[0] if kept else None

    def _controls(self, answers: Iterable[_Answer], predictions: bool) -> set[str]:
        """The sets of labels to read. Two, such as names and parts of speech, may be different layers."""
        found: dict[str, bool] = {}
        for answer in answers:
            for control, makes_spans in controls_of(answer.results or []):
                found[control] = found.get(control, False) or makes_spans
        if self.from_name is not None:
            wanted = {control.strip() for control in self.from_name.split(",")}
            for control in sorted(wanted - found.keys()):
                raise CorpusError(f"has no spans from '{control}'", path=self.path, hint=suggest(control, found))
            return wanted
        own = {control for control, makes_spans in found.items() if makes_spans}
        if len(named := sorted(own - {""})) > 1:
            option = how_to_give("from_name=NAME", predictions=predictions)
            hint = f"Choose one with {option}. To read several as one layer, put commas between their names."
            raise CorpusError(f"has {len(named)} sets of labels: {', '.join(named)}", path=self.path, hint=hint)
        return own

    def _fill(self, record: Record, task: _Task, answer: _Answer, controls: set[str], notes: Notes) -> None:
        if answer.results is None:
            hint = "Export a snapshot that includes the predictions' details."
            raise CorpusError("lists its predictions by number only", hint=hint)
        data = dict(task.data)
        if self.id_field:
            record.id = name(data[_key(data, self.id_field)])
        record.text = string(data, text_key := self._text_key(data))
        add_results(record, answer.results, controls, notes)
        check_not_an_address(record)
        rest = {key: value for key, value in data.items() if key not in (text_key, (self.id_field or "").lower())}
        if task.meta:
            rest["metadata" if "meta" in rest else "meta"] = task.meta
        record.metadata = metadata_from(rest, notes)
        note_unread([*task.unread, *answer.unread], "tasks and their answers", notes)

    def _text_key(self, data: Mapping[str, Any]) -> str:
        if self.text_field:
            return _key(data, self.text_field)
        strings = [
            key for key, value in data.items() if isinstance(value, str) and key != (self.id_field or "").lower()
        ]
        if "text" not in strings and len(strings) > 1:
            hint = "Name the one that was annotated, with --with text_field=KEY (`text_field` in a config)."
            raise CorpusError(f"its text could be any of {', '.join(strings)}", hint=hint)
        return "text" if "text" in strings or not strings else strings[0]


@contextmanager
def _located(task: _Task, record: Record) -> Iterator[None]:
    try:
        yield
    except CorpusError as error:
        error.message = f"task {task.id}: {error.message}" if task.id else error.message
        raise error.at(record.path, record.line) from None


def _unread(keys: Mapping[str, Any], read: set[str]) -> tuple[str, ...]:
    return tuple(key for key in filled(keys) if key not in read)


def _fits(head: str) -> bool:
    return json_format(head) == "label-studio"


def _key(data: Mapping[str, Any], wanted: str) -> str:
    if data.get(wanted.lower()) is None:
        raise CorpusError(f"its data has no '{wanted}'", hint=suggest(wanted, data))
    return wanted.lower()


def _id(keys: Mapping[str, Any]) -> str | None:
    return None if keys.get("id") is None else name(keys["id"])


def _from_task(keys: dict[str, Any]) -> _Task:
    annotations = [
        _Answer(
            _authors(item.get("completed_by")),
            objects(item, "result"),
            bool(item.get("was_cancelled") or item.get("skipped")),
            _unread(item, _READ_IN_ANSWERS),
        )
        for item in objects(keys, "annotations") + objects(keys, "completions")
    ]
    listed = keys.get("predictions")
    if isinstance(listed, list) and all(isinstance(item, int) for item in listed):
        # Unless asked for more, an export lists only the numbers of the predictions.
        predictions = [_Answer((), None, False) for _ in listed]
    else:
        predictions = [
            _Answer(
                _authors(item.get("model_version")), objects(item, "result"), False, _unread(item, _READ_IN_ANSWERS)
            )
            for item in objects(keys, "predictions")
        ]
    answers = {"annotations": annotations, "predictions": predictions}
    return _Task(_id(keys), folded(keys["data"], "'data'"), answers, keys.get("meta"), _unread(keys, _READ_IN_TASKS))


def _from_min_row(keys: dict[str, Any]) -> _Task:
    if keys.keys() & {"annotations", "completions", "predictions"}:
        raise CorpusError("has a task with no object under 'data'", hint="Export the tasks with their data.")
    lists = {key: value for key, value in keys.items() if isinstance(value, list)}
    results = [
        {"from_name": key, "value": item}
        for key, items in lists.items()
        for item in items
        if isinstance(item, dict) and "start" in item
    ]
    answered = bool(results) or keys.get("annotation_id") not in (None, "")
    annotations = [_Answer(_authors(keys.get("annotator")), results, False)] if answered else []
    not_data = _OF_MIN_ROWS | {str(result["from_name"]) for result in results}
    data = {key: value for key, value in keys.items() if key not in not_data}
    unread = tuple(key for key in ("created_at", "updated_at", "lead_time") if keys.get(key))
    return _Task(_id(keys), data, {"annotations": annotations, "predictions": []}, None, unread)


def _authors(value: Any) -> tuple[str, ...]:
    values = [value.get("id"), value.get("email")] if isinstance(value, dict) else [value]
    return tuple(name(item) for item in values if item not in (None, ""))
