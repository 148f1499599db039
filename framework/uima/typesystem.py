"""spanbench's UIMA types, merged with those of corpora and plugins. Merged systems are shared, being slow to make."""

from functools import lru_cache
from importlib.resources import files
from typing import Any
from weakref import WeakKeyDictionary

from cassis import TypeSystem, load_typesystem, merge_typesystems

from spanbench.framework.errors import excerpt
from spanbench.framework.uima.type_table import ANNOTATION, STRING, TOP, Feature, TypeTable

MENTION = "spanbench.Mention"
FRAGMENT = "spanbench.Fragment"
CONCEPT = "spanbench.Concept"
DOCUMENT = "spanbench.Document"
ORIGIN = "spanbench.Origin"
RELATION = "spanbench.Relation"
ARGUMENT = "spanbench.Argument"
# It is copied out of a CAS like an external type, for the wrapper that put it there.
INPUT = "spanbench.Input"
OWN_TYPES = (MENTION, FRAGMENT, CONCEPT, DOCUMENT, ORIGIN, RELATION, ARGUMENT)

_descriptors: WeakKeyDictionary[TypeSystem, tuple[int, tuple[str, ...]]] = WeakKeyDictionary()


@lru_cache(maxsize=64)
def type_system(descriptors: tuple[str, ...] = ()) -> TypeSystem:
    """Our types, together with those of these XML descriptors."""
    own = load_typesystem(files("spanbench.framework.uima").joinpath("TypeSystem.xml").read_text("utf-8"))
    merged = merge_typesystems(own, *map(_load, descriptors)) if descriptors else own
    _descriptors[merged] = _size(merged), descriptors
    return merged


def descriptors_of(types: TypeSystem) -> tuple[str, ...]:
    """Descriptors from which `type_system` rebuilds these types."""
    size = _size(types)
    # A component may add types as it goes, so what was remembered holds only while the size does.
    if types not in _descriptors or _descriptors[types][0] != size:
        _descriptors[types] = size, (types.to_xml(),)
    return _descriptors[types][1]


@lru_cache(maxsize=64)
def type_table(descriptors: tuple[str, ...]) -> TypeTable:
    types = list(type_system(descriptors).get_types(built_in=True))
    features = {
        type_.name: {
            declared_name(feature): feature_of(feature)
            for feature in type_.all_features
            if feature.name != "sofa" and not (feature.name in ("begin", "end") and ANNOTATION in lineage(type_))
        }
        for type_ in types
    }
    return TypeTable({type_.name: lineage(type_) for type_ in types}, features)


def declared_name(feature: Any) -> str:
    return str(feature.name[:-1] if feature.name in ("type_", "self_") else feature.name)


def lineage(type_: Any) -> tuple[str, ...]:
    return (type_.name, *lineage(type_.supertype)) if type_ is not None else ()


def feature_of(feature: Any) -> Feature:
    name = feature.rangeType.name
    if name in ("uima.cas.FSArray", "uima.cas.FSList"):
        return Feature(feature.elementType.name if feature.elementType else TOP, many=True)
    if name.startswith("uima.cas.") and name.endswith(("Array", "List")):
        return Feature(name.removesuffix("Array").removesuffix("List"), many=True)
    return Feature(STRING if STRING in lineage(feature.rangeType) else name)


def _load(descriptor: str) -> TypeSystem:
    types = load_typesystem(descriptor)
    for feature in (feature for type_ in types.get_types() for feature in type_.features):
        # cassis writes these names into Python source, which it runs.
        if not feature.name.isidentifier():
            raise ValueError(f"a feature's name may hold only letters, digits and _, unlike {excerpt(feature.name)}")
        # CAS JSON gives a StringArray an element type and XML does not, and cassis would take them for two types.
        if types.is_primitive_array(feature.rangeType):
            feature.elementType = None
    return types


def _size(types: TypeSystem) -> int:
    return sum(1 + len(list(type_.features)) for type_ in types.get_types())
