"""The results in one of Label Studio's annotations or predictions, as mentions and relations."""

import re
from collections.abc import Iterator
from itertools import product
from typing import Any

from spanbench.framework.attributes import value_from_text
from spanbench.framework.errors import CorpusError, excerpt
from spanbench.framework.input.record import Record
from spanbench.framework.model import UNLABELED, Mention, Relation
from spanbench.framework.notes import Notes
from spanbench.framework.relations import missing_argument
from spanbench.readers.formats.json.keys import filled, note_unread
from spanbench.readers.parsing.json_files import folded, name, score, string, whole_number

_READ_IN_RESULTS = {"id", "type", "from_name", "to_name", "value", "score"}
_READ_IN_VALUES = {"start", "end", "text", "labels", "taxonomy", "score"}
_ADDRESS = re.compile(r"(/data/|/storage-data/|[a-z][a-z0-9-]*://).+")


def controls_of(results: list[dict[str, Any]]) -> Iterator[tuple[str, bool]]:
    """For each span, its `from_name`, and whether that made the span rather than classified another's."""
    spans = [(result, _value(result)) for result in results if isinstance(result.get("value") or {}, dict)]
    labelled = {_place(value) for result, value in spans if _has_labels(result, value)}
    for result, value in spans:
        if _is_span(result, value):
            yield _control(result), _has_labels(result, value) or _place(value) not in labelled


def add_results(record: Record, results: list[dict[str, Any]], controls: set[str], notes: Notes) -> None:
    targets = set()
    # The positions in the record of each region's mentions. A region of another set of labels has none.
    regions: dict[str, list[int]] = {}
    choices, relations = [], []
    for result in results:
        value = _value(result)
        if "startoffset" in value or "hypertextlabels" in value or "paragraphlabels" in value:
            raise CorpusError("its spans lie in HTML or in paragraphs", hint="Only labels on a <Text> can be read.")
        if not _is_span(result, value):
            if "from_id" in result:
                relations.append(result)
            elif isinstance(value.get("choices"), list) and "start" in value:
                choices.append((result, value))
            else:
                notes.count("results other than labelled spans, skipped", str(result.get("type") or _control(result)))
        elif _control(result) not in controls:
            notes.count("results from another set of labels, skipped", _control(result))
            regions.setdefault(_region(result, value), [])
        else:
            targets.add(str(result.get("to_name")))
            first = len(record.mentions)
            _add_mentions(record, value, score(result.get("score", value.get("score"))), notes)
            regions.setdefault(_region(result, value), []).extend(range(first, len(record.mentions)))
            note_unread((key for key in filled(result) if key not in _READ_IN_RESULTS), "spans", notes)
            note_unread((key for key in filled(value) if key not in _READ_IN_VALUES), "spans", notes)
    if len(targets) > 1:
        hint = "Offsets into different texts cannot be mixed. Export one text for each task."
        raise CorpusError(f"has spans in several texts: {', '.join(sorted(targets))}", hint=hint)
    for result, value in choices:
        # Several choices are one value, whatever the order in which they were ticked.
        chosen = ",".join(sorted(map(str, value["choices"])))
        own = regions.get(_region(result, value), [])
        notes.count("choices for a region that is not read, skipped", _control(result), times=not own)
        for at in own if chosen else ():
            attributes = {**record.mentions[at].attributes, _control(result) or "choices": value_from_text(chosen)}
            record.mentions[at] = record.mentions[at]._replace(attributes=attributes)
    for number, result in enumerate(relations, 1):
        _add_relation(record, result, regions, number, notes)


def _region(result: dict[str, Any], value: dict[str, Any]) -> str:
    """The results about one region share its id. JSON-MIN has none."""
    return _place(value) if result.get("id") is None else str(result["id"])


def _add_relation(
    record: Record, result: dict[str, Any], regions: dict[str, list[int]], number: int, notes: Notes
) -> None:
    ends = [str(result.get(key)) for key in ("from_id", "to_id")]
    if missing := [end for end in ends if end not in regions]:
        record.broken_relations.append(f"relation {number}: {missing_argument(missing[0], regions)}")
        return
    pairs = [(record.mentions[one], record.mentions[other]) for one, other in product(*map(regions.__getitem__, ends))]
    notes.count("relations of spans that are skipped, skipped with them", times=not pairs)
    # Under `left`, the editor draws the arrowhead at the `from_id` end: see its RelationsOverlay.jsx.
    direction, backwards = result.get("direction"), [(tail, head) for head, tail in pairs]
    notes.count("relations that point both ways, read as one for each way", times=direction == "bi")
    pairs = backwards if direction == "left" else pairs + backwards if direction == "bi" else pairs
    labels = result["labels"] if isinstance(result.get("labels"), list) else []
    notes.count(f"relations with no label, given the label {UNLABELED}", times=not labels)
    notes.count("relations with several labels, read as a relation for each", times=len(labels) > 1)
    record.relations += [Relation(str(label), *pair) for label in labels or [UNLABELED] for pair in pairs]


def check_not_an_address(record: Record) -> None:
    """A text may well be an address, but then its spans lie in it."""
    text = record.text or ""
    if not _ADDRESS.fullmatch(text):
        return
    is_upload = text.startswith("/") and not record.agreeing(text)
    if is_upload or (" " not in text and any(mention.end > len(text) for mention in record.mentions)):
        raise CorpusError(
            f'its text is the address of a file, {excerpt(text)}, as in a project with valueType="url"',
            hint="The export lacks the text. Put each file's content, unchanged, in place of its address.",
        )


def _value(result: dict[str, Any]) -> dict[str, Any]:
    return folded(result.get("value") or {}, "'value'")


def _control(result: dict[str, Any]) -> str:
    return str(result.get("from_name") or "").strip()


def _place(value: dict[str, Any]) -> str:
    return f"{value.get('start')}-{value.get('end')}"


def _has_labels(result: dict[str, Any], value: dict[str, Any]) -> bool:
    return "labels" in value or str(result.get("type")).lower() == "labels"


def _is_span(result: dict[str, Any], value: dict[str, Any]) -> bool:
    # Without offsets, a taxonomy classifies the whole task.
    return _has_labels(result, value) or ("taxonomy" in value and "start" in value)


def _labels(value: dict[str, Any]) -> list[str]:
    key = "labels" if value.get("labels") or "taxonomy" not in value else "taxonomy"
    labels = value.get(key) or []
    if not isinstance(labels, list):
        raise CorpusError(f"'{key}' must be a list, but is {excerpt(str(labels))}")
    # A choice in a taxonomy is the path to it. Its last step alone may occur in several branches.
    return [
        "/".join(map(name, label)) if key == "taxonomy" and isinstance(label, list) else name(label) for label in labels
    ]


def _add_mentions(record: Record, value: dict[str, Any], confidence: float | None, notes: Notes) -> None:
    labels = _labels(value)
    notes.count(f"spans with no label, given the label {UNLABELED}", times=not labels)
    notes.count("spans with several labels, read as a mention for each", times=len(labels) > 1)
    begin, end = whole_number(value.get("start")), whole_number(value.get("end"))
    stated = string(value, "text") or None
    if stated and "\\n" in stated and stated not in (record.text or ""):
        # Label Studio writes a line break in a mention's text as a backslash and an n.
        stated = stated.replace("\\n", "\n")
    for label in labels or [UNLABELED]:
        record.add(Mention(begin, end, label or UNLABELED, score=confidence), text=stated)
