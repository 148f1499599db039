"""Layers as JSON, the form in which they are hashed, cached and sent back by workers."""

import json
from typing import Any

from spanbench.framework.costs import Cost
from spanbench.framework.model import Layer, Mention, Relation, plain_mentions
from spanbench.framework.uima.external import ExternalAnnotations, Structure

_UNSET = Mention(0, 0)[3:]


def _plain_number(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise TypeError(f"a {type(value).__name__} cannot be part of a document or a layer")
    return value.tolist()  # From NumPy, in an external annotation.


_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False, default=_plain_number).encode


def to_json(value: object) -> bytes:
    return _encode(value).encode()


def layer_to_json(layer: Layer, seconds: float | None = None) -> bytes:
    """`seconds` come back as the layer's cost."""
    return to_json([*stored_layer(layer), seconds])


def stored_layer(layer: Layer) -> list[object]:
    """Most layers hold only spans with labels. These are stored without the other fields, in half the time."""
    mentions: list[Any]
    if any(mention[3:] != _UNSET or mention.attributes for mention in layer.mentions):
        mentions = [_stored(mention) for mention in layer.mentions]
    else:
        mentions = [mention[:3] for mention in layer.mentions]
    relations = [(label, _stored(head), _stored(tail), score) for label, head, tail, score in layer.relations]
    return [mentions, layer.ids, layer.external, layer.answered, layer.has_offsets, layer.notes, *relations]


def _stored(argument: Mention | str) -> object:
    return argument if isinstance(argument, str) or not argument.attributes else (*argument, dict(argument.attributes))


def _mention(stored: list[Any]) -> Mention:
    begin, end, label, ids, score, fragments, *rest = stored
    return Mention(begin, end, label, tuple(ids), score, tuple(map(tuple, fragments)) if fragments else (), *rest)


def _relation(stored: list[Any]) -> Relation:
    label, head, tail, score = stored
    return (
        Relation(label, head, tail, score)
        if isinstance(head, str)
        else Relation(label, _mention(head), _mention(tail), score)
    )


def layer_from_json(content: bytes) -> Layer:
    mentions, ids, external, answered, has_offsets, notes, *stored, seconds = json.loads(content.decode())
    if external is not None:
        types, structures, views, gold = external
        external = ExternalAnnotations(
            tuple(types), {key: Structure(*each) for key, each in structures.items()}, views, tuple(gold)
        )
    mentions = plain_mentions(mentions) if mentions and len(mentions[0]) == 3 else map(_mention, mentions)
    notes = tuple(map(tuple, notes))
    relations, cost = tuple(map(_relation, stored)), None if seconds is None else Cost(seconds)
    return Layer(tuple(mentions), tuple(ids), external, answered, has_offsets, notes, relations, cost)
