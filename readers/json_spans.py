"""One JSON object as a record, in the shapes that doccano, spaCy, Prodigy and spanbench write."""

from collections.abc import Mapping
from typing import Any

from spanbench.framework.errors import CorpusError, excerpt
from spanbench.framework.identifiers import split_identifiers
from spanbench.framework.model import UNLABELED, Mention
from spanbench.framework.notes import Notes
from spanbench.framework.record import Record
from spanbench.framework.tags import TagDecoder

_ID_KEYS = ("id", "doc_id", "document_id", "pmid")
_SPAN_KEYS = ("spans", "entities", "ents", "mentions", "label", "labels", "annotations")
_TAG_KEYS = ("ner_tags", "tags", "ner", "labels")
_BEGIN_KEYS = ("start", "begin", "start_offset", "start_char")
_END_KEYS = ("end", "end_offset", "end_char")
_LABEL_KEYS = ("label", "type", "entity_group", "entity", "tag")
_SPAN_HINT = 'A span is {"start": 0, "end": 3, "label": "PER"}, or [0, 3, "PER"].'


def record_of(item: Any, field: str | None, decoder: TagDecoder, notes: Notes) -> Record:
    """`field` is the key that holds the spans, where the object has several that could."""
    if isinstance(item, list) and len(item) == 2 and isinstance(item[0], str) and isinstance(item[1], dict):
        item = {"text": item[0], **item[1]}  # spaCy's training pairs.
    if not isinstance(item, dict):
        hint = 'Write one object a line, such as {"id": "d1", "text": "...", "spans": []}.'
        raise CorpusError(f"expected a JSON object, found {excerpt(str(item))}", hint=hint)
    keys = _folded(item)
    id = _first(keys, _ID_KEYS)
    text = keys.get("text", keys["data"] if isinstance(keys.get("data"), str) else None)
    if text is not None and not isinstance(text, str):
        raise CorpusError(f"'text' must be a string, but is {excerpt(str(text))}")
    record = Record(id=None if id is None else _name(id), text=text)
    tag_key = next((key for key in ([field.lower()] if field else _TAG_KEYS) if _is_tag_list(keys.get(key))), None)
    if tag_key and isinstance(keys.get("tokens"), list):
        _add_tagged_tokens(record, keys["tokens"], keys[tag_key], decoder)
        return record
    present = [key for key in ([field.lower()] if field else _SPAN_KEYS) if key in keys]
    filled = [key for key in present if keys[key] and (field or isinstance(keys[key], list | dict))]
    if len(filled) > 1:
        hint = f"Name the one to read with --with field={filled[0]} (`field` in a config)."
        raise CorpusError(f"has spans under both '{filled[0]}' and '{filled[1]}'", hint=hint)
    record.annotated = bool(filled) or any(not keys[key] for key in present)
    for span in _spans(keys[filled[0]], filled[0]) if filled else ():
        _add_span(record, span, notes)
    if isinstance(keys.get("document_ids"), list):
        record.ids = [_name(identifier) for identifier in keys["document_ids"]]
    return record


def offset(value: Any) -> int:
    """A whole number, also where a table turned it into 3.0 or "3"."""
    try:
        if not isinstance(value, bool) and float(value) == int(float(value)):
            return int(float(value))
    except (TypeError, ValueError, OverflowError):
        pass
    raise CorpusError(f"the offset {excerpt(str(value))} is not a whole number", hint=_SPAN_HINT)


def _folded(item: Mapping[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in item.items()}


def _first(keys: Mapping[str, Any], names: tuple[str, ...]) -> Any:
    return next((keys[name] for name in names if keys.get(name) is not None), None)


def _name(value: Any) -> str:
    if isinstance(value, list | dict):
        raise CorpusError(f"an id or label must be a string or number, but is {excerpt(str(value))}")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _spans(value: Any, key: str) -> list[Any]:
    if isinstance(value, dict) and len(value) == 1:
        value = next(iter(value.values()))  # One of spaCy's named span groups.
    if not isinstance(value, list):
        raise CorpusError(f"'{key}' must be a list of spans, but is {excerpt(str(value))}", hint=_SPAN_HINT)
    return value


def _add_span(record: Record, span: Any, notes: Notes) -> None:
    if isinstance(span, list) and len(span) in (2, 3):
        span = dict(zip(("start", "end", "label"), span, strict=False))
    keys = _folded(span) if isinstance(span, dict) else {}
    begin, end = _first(keys, _BEGIN_KEYS), _first(keys, _END_KEYS)
    if begin is None or end is None:
        raise CorpusError(f"cannot read the span {excerpt(str(span))}", hint=_SPAN_HINT)
    label = _first(keys, _LABEL_KEYS)
    if label is None:
        notes.count(f"spans with no label, given the label {UNLABELED}")
    if "user" in keys:
        notes.add("its spans name their annotators, and those of all annotators are read as one layer")
    score, stated = keys.get("score"), keys.get("text")
    if score is not None and (not isinstance(score, int | float) or not abs(score) < 1e308):
        raise CorpusError(f"the score {excerpt(str(score))} is not a finite number")
    mention = Mention(
        offset(begin),
        offset(end),
        UNLABELED if label is None else _name(label) or UNLABELED,
        _identifiers(_first(keys, ("ids", "kb_id", "identifier"))),
        None if score is None else float(score),
        reason=str(keys.get("reason") or ""),
    )
    if fragments := keys.get("fragments"):
        if not isinstance(fragments, list) or not all(isinstance(pair, list) and len(pair) == 2 for pair in fragments):
            raise CorpusError(f"'fragments' must be pairs such as [[0, 4], [9, 12]], but is {excerpt(str(fragments))}")
        mention = mention.with_spans((offset(left), offset(right)) for left, right in fragments)
    record.add(mention, text=stated if isinstance(stated, str) and stated else None)


def _identifiers(value: Any) -> tuple[str, ...]:
    if isinstance(value, list):
        return tuple(map(_name, value))
    return () if value is None else split_identifiers(_name(value))


def _is_tag_list(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(tag, str | int) for tag in value)


def _add_tagged_tokens(record: Record, tokens: list[Any], tags: list[Any], decoder: TagDecoder) -> None:
    if len(tokens) != len(tags):
        raise CorpusError(f"has {len(tokens)} tokens and {len(tags)} tags", hint="Give each token one tag.")
    words = [str(token) for token in tokens]
    if record.text is None:
        record.text = " ".join(words)
    spans, position = [], 0
    for word in words:
        begin = record.text.find(word, position)
        if begin < 0 or record.text[position:begin].strip():
            hint = "The tokens must be the text, cut up. Leave the text out to have it made from them."
            raise CorpusError(f"the token {excerpt(word)} is not next in the text", hint=hint)
        position = begin + len(word)
        spans.append((begin, position))
    record.mentions = [Mention(spans[first][0], spans[end - 1][1], label) for first, end, label in decoder.decode(tags)]
