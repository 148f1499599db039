"""Attributes and relations as JSON states them, in a file or in a service's answer."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from spanbench.framework.attributes import checked_attributes
from spanbench.framework.errors import excerpt
from spanbench.framework.input.record import Record
from spanbench.framework.model import UNLABELED, AttributeValue, Mention, Relation
from spanbench.framework.notes import Notes
from spanbench.framework.relations import missing_argument

# In order of preference: Prodigy has spans under the first pair, and then a token's number under `head`.
_ARGUMENT_KEYS = (("head_span", "child_span"), ("from_id", "to_id"), ("head", "tail"), ("arg1", "arg2"))
_SHAPE = '{"label": "Binds", "head": 0, "tail": 1}'


def attributes_in(given: Mapping[str, Any], notes: Notes) -> dict[str, AttributeValue]:
    attributes: dict[str, AttributeValue] = {}
    for name, value in given.items():
        try:
            attributes |= checked_attributes({name: value})
        except ValueError:
            notes.count("attributes that are not text, a number, true or false, skipped", excerpt(str(name)))
    return attributes


def add_relations(
    record: Record, items: Sequence[Any], spans: Sequence[Any], mentions: Sequence[Mention | None], notes: Notes
) -> None:
    """`mentions` has what was made of each of the `spans`, or None where it was skipped."""
    arguments = _Arguments(spans, mentions)
    for number, item in enumerate(items, 1):
        entries = _folded(item)
        keys = next((pair for pair in _ARGUMENT_KEYS if all(entries.get(key) is not None for key in pair)), None)
        try:
            if keys is None:
                raise ValueError(f"{excerpt(str(item))} is not of the form {_SHAPE}")
            head, tail = (arguments.find(entries.pop(key), by_id=key.endswith("_id")) for key in keys)
            if head is not None and tail is not None and isinstance(head, str) != isinstance(tail, str):
                raise ValueError("it links a mention and a concept")
        except ValueError as error:
            record.broken_relations.append(f"relation {number}: {error}")
            continue
        if head is None or tail is None:
            notes.count("relations of spans that are skipped, skipped with them")
            continue
        label = next((entries.pop(key) for key in ("label", "type", "relation") if entries.get(key) is not None), "")
        notes.count(f"relations with no label, given the label {UNLABELED}", times=not _name(label))
        has_score = type(entries.get("score")) in (int, float) and abs(entries["score"]) < 1e300
        score = float(entries.pop("score")) if has_score else None
        record.relations.append(Relation(_name(label) or UNLABELED, head, tail, score))
        for key in sorted(entries.keys() - {"id"}):
            notes.count("keys of relations that are not read", key, examples=12)


class _Arguments:
    """Spans are named by their `id` where they have one, and else by their position from 0."""

    def __init__(self, spans: Sequence[Any], mentions: Sequence[Mention | None]) -> None:
        self._mentions = [mention for mention in mentions if mention]
        ids = [_folded(span).get("id") for span in spans]
        self._has_ids = any(id is not None for id in ids)
        self._named: dict[str, set[Mention | None]] = {}
        for id, mention in zip(ids if self._has_ids else range(len(spans)), mentions, strict=True):
            if id is not None:
                self._named.setdefault(_name(id), set()).add(mention)
        self._concepts = {id for mention in self._mentions for id in mention.ids}

    def find(self, given: Any, *, by_id: bool) -> Mention | str | None:
        """Raises `ValueError` for an argument that leads to no one mention or concept."""
        if isinstance(given, dict | list):
            return self._written_out(given)
        name = _name(given)
        is_name = by_id or not isinstance(given, str) or (self._has_ids and name in self._named)
        if name and not is_name and (not self._has_ids or name in self._concepts):
            return name
        if name not in self._named:
            counting = "" if self._has_ids else "; spans with no `id` count from 0"
            raise ValueError(missing_argument(name, self._named) + counting)
        if len(self._named[name]) > 1:
            raise ValueError(f"several spans have the id {excerpt(name)}")
        return next(iter(self._named[name]))

    def _written_out(self, span: dict[str, Any] | list[Any]) -> Mention:
        own = _folded(span) if isinstance(span, dict) else dict(zip(("start", "end", "label"), span, strict=False))
        edges, label = [_name(own.get("start", own.get("begin"))), _name(own.get("end"))], _name(own.get("label") or "")
        begin, end = (int(edge) if edge.isdecimal() and len(edge) < 20 else -1 for edge in edges)
        if not 0 <= begin <= end:
            raise ValueError(f"the argument {excerpt(str(span))} has no usable start and end")
        listed = (m for m in self._mentions if (m.begin, m.end) == (begin, end) and label in ("", m.label))
        return next(listed, Mention(begin, end, label or UNLABELED))


def _folded(item: Any) -> dict[str, Any]:
    return {str(key).strip().lower(): value for key, value in item.items()} if isinstance(item, dict) else {}


def _name(value: Any) -> str:
    """Also where a table turned 7 into 7.0."""
    return str(
        int(value) if isinstance(value, float) and math.isfinite(value) and value.is_integer() else value
    ).strip()
