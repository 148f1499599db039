"""Checking a submission to a shared task, with no gold."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypedDict, Unpack

from spanbench.api.plugins import PathLike, make_registry
from spanbench.api.reading import check_options
from spanbench.api.stored_predictions import stored_corpus
from spanbench.consumers.scoring.selection import Selection
from spanbench.framework.errors import ConfigError, excerpt, suggest
from spanbench.framework.input.corpus import open_corpus
from spanbench.framework.input.files import one_file
from spanbench.framework.labels import LabelRules
from spanbench.framework.notes import Notes


class SubmissionOptions(TypedDict, total=False):
    """As in `score`, where the texts take the place of the gold."""

    gold_format: str | None
    pred_format: str | None
    gold_options: dict[str, Any]
    pred_options: dict[str, Any]
    encoding: str
    plugins: Iterable[PathLike]


@dataclass(kw_only=True)
class Validation:
    """A submission is valid if it has no `problems`."""

    documents: int = 0
    answered: int = 0
    # The number of mentions or relations of each label.
    labels: dict[str, int] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def validate(
    texts: PathLike,
    submission: PathLike,
    *,
    labels: Iterable[str] | PathLike | None = None,
    allow_missing: bool = False,
    **options: Unpack[SubmissionOptions],
) -> Validation:
    """Check that `submission` fits `texts`, answers each document, and uses only `labels`: a list, or a file of them.

    What would keep it from being scored at all, such as an unknown document, raises a `CorpusError`.
    """
    check_options(options, SubmissionOptions)
    allowed = _label_list(labels)
    reading: Any = options
    corpus = stored_corpus(texts, [submission], reading, make_registry(options.get("plugins", ())))
    name, notes, problems = corpus.stored[0].name, Notes(), Notes()
    found, used = Validation(), Counter[str]()
    for document in open_corpus(corpus, notes):
        layer = document.layer(name)
        found.documents += 1
        found.answered += layer.answered
        if not layer.answered:
            (notes if allow_missing else problems).count("documents with no answer", document.id)
        if layer.mentions and not document.has_text:
            problems.count("documents with no text to check the offsets against", document.id)
        # For its notes, on duplicates and empty spans.
        Selection(labels=LabelRules()).groups(layer, document.id, notes.about(name))
        for label in [*(mention.label for mention in layer.mentions), *(one.label for one in layer.relations)]:
            used[label] += 1
            if allowed is not None and label not in allowed:
                kind = f"the label {excerpt(label)} is not in the list. {suggest(label, allowed)} Its predictions"
                problems.count(kind, f"document {document.id}")
    if allowed is None:
        notes.add("no list of labels is given, so any label passes")
    elif unused := [label for label in allowed if label not in used]:
        notes.count("labels of the list that are never predicted", ", ".join(unused), times=len(unused))
    found.labels, found.problems, found.notes = dict(sorted(used.items())), list(problems), list(notes)
    return found


def _label_list(labels: Iterable[str] | PathLike | None) -> list[str] | None:
    """In a file, line breaks or commas part the labels."""
    if labels is None:
        return None
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        with one_file(Path(labels)).open_text() as stream:
            labels = [label for line in stream for label in line.split(",")]
    if not (listed := list(dict.fromkeys(filter(None, map(str.strip, labels))))):
        raise ConfigError("the list of labels is empty", hint="Give the task's labels, or leave the list out.")
    return listed
