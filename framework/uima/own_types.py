"""Mentions and relations to and from the annotations of a `cassis.Cas`."""

import json
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from cassis import Cas
from cassis.typesystem import FeatureStructure

from spanbench.framework.errors import CorpusError
from spanbench.framework.mentions import UNLABELED, Mention, Relation
from spanbench.framework.notes import Notes
from spanbench.framework.uima.cas_structures import Authorship, elements
from spanbench.framework.uima.choice import AnnotationReader, TypeChoice
from spanbench.framework.uima.items import stored_name
from spanbench.framework.uima.type_table import DEFAULTS
from spanbench.framework.uima.typesystem import (
    ARGUMENT,
    FRAGMENT,
    MENTION,
    RELATION,
    declared_name,
    descriptors_of,
    feature_of,
    lineage,
    type_table,
)


def add_mention(cas: Cas, mention: Mention, layer: str, type_name: str) -> Any:
    """Attributes that are features of the type are left to the caller."""
    type_ = cas.typesystem.get_type(type_name)
    features = _subtype_features(type_)
    attributes = {name: value for name, value in mention.attributes.items() if name not in features}
    annotation = type_(
        layer=layer,
        label=mention.label,
        ids=strings(cas, mention.ids),
        score=mention.score,
        reason=mention.reason or None,
        attributesJson=json.dumps(attributes) if attributes else None,
    )
    return _placed(cas, annotation, mention)


def add_argument(cas: Cas, mention: Mention) -> Any:
    fields = {name: getattr(mention, name) for name in ("label", "ids", "score", "reason")}
    stated = json.dumps(fields | {"attributes": dict(mention.attributes)})
    return _placed(cas, cas.typesystem.get_type(ARGUMENT)(mentionJson=stated), mention)


def _placed(cas: Cas, annotation: Any, mention: Mention) -> Any:
    annotation.begin, annotation.end = mention.begin, mention.end
    if mention.fragments:
        make = cas.typesystem.get_type
        fragments = [make(FRAGMENT)(begin=begin, end=end) for begin, end in mention.fragments]
        # cassis converts the UTF-16 offsets only of annotations that are in the index.
        cas.add_all(fragments)
        annotation.fragments = make("uima.cas.FSArray")(elements=fragments)
    cas.add(annotation)
    return annotation


def strings(cas: Cas, values: Sequence[str]) -> Any:
    return cas.typesystem.get_type("uima.cas.StringArray")(elements=list(values)) if values else None


def to_mention(annotation: Any) -> Mention:
    """From a spanbench.Mention, one of a subtype, or a spanbench.Argument."""
    begin, end = annotation.begin or 0, annotation.end or 0
    if annotation.type.name == ARGUMENT:
        fields = _json_object(annotation, "mentionJson")
        fields["ids"] = tuple(fields.get("ids", ()))
        mention = Mention(begin, end, **fields)
    else:
        label, ids, reason = annotation.label or UNLABELED, tuple(elements(annotation.ids)), annotation.reason or ""
        mention = Mention(begin, end, label, ids, annotation.score, (), reason, _attributes(annotation))
    fragments = [(fragment.begin, fragment.end) for fragment in elements(annotation.fragments)]
    return mention.with_spans(fragments) if fragments else mention


def _attributes(annotation: Any) -> dict[str, Any]:
    attributes = _json_object(annotation, "attributesJson")
    if not all(isinstance(value, str | int | float) for value in attributes.values()):
        raise CorpusError(f"the attributesJson of a {MENTION} may hold only text, numbers and yes/no values")
    for name, default in _subtype_features(annotation.type).items():
        value = getattr(annotation, stored_name(name))
        if (value := default if value is None else value) is not None:
            attributes[name] = value
    return attributes


def _subtype_features(type_: Any) -> dict[str, Any]:
    """The primitive features that a subtype of spanbench.Mention adds, with their defaults."""
    if type_.name == MENTION:
        return {}
    added = {declared_name(feature): feature_of(feature) for feature in type_.features}
    own = {name: DEFAULTS[kind.range] for name, kind in added.items() if kind.is_primitive and not kind.many}
    return _subtype_features(type_.supertype) | own


def _json_object(annotation: Any, feature: str) -> dict[str, Any]:
    # A plugin's reader may use the type system of release 0.1, which lacks the feature.
    stated = getattr(annotation, feature, None)
    try:
        return dict(json.loads(stated).items()) if stated else {}
    except (AttributeError, TypeError, ValueError):
        raise CorpusError(f"the {feature} of a {annotation.type.name} is not a JSON object") from None


def to_relation(relation: Any, cas: Cas) -> Relation:
    if relation.head is not None and relation.tail is not None:
        head, tail = _argument(relation.head, cas), _argument(relation.tail, cas)
        return Relation(relation.label or UNLABELED, head, tail, relation.score)
    if relation.headId and relation.tailId:
        return Relation(relation.label or UNLABELED, relation.headId, relation.tailId, relation.score)
    hint = "Give it `head` and `tail`, or `headId` and `tailId`."
    raise CorpusError(f"a {RELATION} with the label '{relation.label or UNLABELED}' lacks an argument", hint=hint)


def _argument(annotation: Any, cas: Cas) -> Mention:
    item = CasItem(annotation)
    if item.mention:
        return item.mention
    return AnnotationReader(TypeChoice(), type_table(descriptors_of(cas.typesystem)), (), Notes()).mentions(item)[0]


@dataclass(slots=True)
class CasItem:
    """A structure of a CAS. With `origins`, it has the values that it had in `layer`."""

    structure: Any
    origins: Mapping[int, Authorship] | None = None
    layer: str = ""
    type: str = field(init=False)

    def __post_init__(self) -> None:
        self.type = self.structure.type.name

    @property
    def identity(self) -> Hashable:
        return id(self.structure)

    @property
    def mention(self) -> Mention | None:
        # Asking for a feature first is quicker than walking up the types.
        is_own = hasattr(self.structure, "fragments") and {MENTION, ARGUMENT} & set(lineage(self.structure.type))
        return to_mention(self.structure) if is_own else None

    def get(self, feature: str) -> Any:
        name, origin = stored_name(feature), self.origins and self.origins.get(id(self.structure))
        if origin and name in (other := origin.held_by.get(self.layer, {})):
            if other[name] == {}:
                later = origin.changed_by.get(name, ["another engine"])[-1]
                raise CorpusError(
                    f"lacks the feature '{feature}' as '{self.layer}' left it, since '{later}' changed it",
                    hint=f"Read it from the corpus, or from files written without '{later}' under `in`.",
                )
            return other[name]
        value = getattr(self.structure, name, None)
        return value if value is None or type(value) in (str, int) else self._wrapped(value)

    def _wrapped(self, value: Any) -> Any:
        if isinstance(value, list | tuple | bytes | bytearray):
            return [self._wrapped(each) for each in value]
        return CasItem(value, self.origins, self.layer) if isinstance(value, FeatureStructure) else value
