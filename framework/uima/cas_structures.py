"""Copies external feature structures out of a cassis CAS and back into one."""

import json
from collections.abc import Iterable, Mapping
from itertools import count
from typing import Any, NamedTuple

from cassis import Cas
from cassis.typesystem import FeatureStructure

from spanbench.framework.errors import CorpusError
from spanbench.framework.uima.external import INITIAL_VIEW, ExternalAnnotations, Structure
from spanbench.framework.uima.typesystem import MENTION, ORIGIN, OWN_TYPES, descriptors_of


class Authorship(NamedTuple):
    """Who made an annotation, who changed which of its features, and who holds it, as in `Structure`."""

    made_by: str = ""
    changed_by: Mapping[str, list[str]] = {}
    held_by: Mapping[str, Mapping[str, Any]] = {}


def restore(
    external: ExternalAnnotations, cas: Cas, mentions: Mapping[tuple[str, int, int], Any], extended: Mapping[str, Any]
) -> dict[str, Any]:
    """Add the structures to `cas`, and return them by key. References to what is absent become null.

    `extended` has the mentions that are of a subtype, by the key of the structure with their further features.
    """
    views = {INITIAL_VIEW: cas}
    for name, text in external.views.items():
        views[name] = cas.create_view(name)
        views[name].sofa_string = text
    structures = {key: each for key, each in external.structures.items() if not each.mention or key in extended}
    made = {k: extended[k] if s.mention else cas.typesystem.get_type(s.type)() for k, s in structures.items()}

    def value_of(value: Any) -> Any:
        if isinstance(value, list):
            return [value_of(item) for item in value]
        if isinstance(value, dict):
            return made.get(value["ref"]) if "ref" in value else mentions.get(tuple(value["mention"]))
        return value

    by_origin: dict[tuple[str | None, ...], list[Any]] = {}
    for key, structure in structures.items():
        for name, value in structure.features.items():
            setattr(made[key], name, value_of(value))
        if structure.mention:
            continue
        if structure.indexed:
            views[structure.view].add(made[key])
            if structure.made_by or structure.changed_by:
                history = structure.changed_by, structure.held_by
                stated = (json.dumps(each, sort_keys=True) if each else None for each in history)
                by_origin.setdefault((structure.made_by, *stated), []).append(made[key])
        elif hasattr(made[key], "sofa"):
            made[key].sofa = views[structure.view].get_sofa()
    origin, array = map(cas.typesystem.get_type, (ORIGIN, "uima.cas.FSArray"))
    for (made_by, changes, holders), listed in by_origin.items():
        cas.add(origin(madeBy=made_by, changedBy=changes, heldBy=holders, annotations=array(elements=listed)))
    return made


def origins_in(cas: Cas) -> dict[int, Authorship]:
    """The origin that the CAS states for each structure, by its `id()`."""
    origins: dict[int, Authorship] = {}
    for origin in select(cas, ORIGIN):
        try:
            changed_by = {name: list(map(str, by)) for name, by in json.loads(origin.changedBy or "{}").items() if by}
            held_by = {name: dict(other) for name, other in json.loads(getattr(origin, "heldBy", "") or "{}").items()}
        except (AttributeError, TypeError, ValueError):
            raise CorpusError(f"the changedBy or heldBy of a {ORIGIN} is not what its type describes") from None
        stated = Authorship(origin.madeBy or "", changed_by, held_by)
        origins |= dict.fromkeys(map(id, elements(origin.annotations)), stated)
    return origins


def snapshot(
    cas: Cas, *, owner: str, layer: str, known: Mapping[str, Any]
) -> tuple[ExternalAnnotations, dict[int, str]]:
    """The external structures of `cas`, and the key of each by its `id()`.

    `known` structures keep their keys; new ones get keys of `owner`. Mentions without a layer are in `layer`.
    """
    keys = {id(structure): key for key, structure in known.items()}
    fresh = (f"{owner}#{number}" for number in count())
    indexed = {
        id(structure): (structure, view.sofa.sofaID)
        for view in cas.views
        for structure in view.get_all_fs()
        if structure.type.name not in OWN_TYPES
    }
    pending = [structure for structure, _ in indexed.values()]
    queued = set(indexed)
    origins = origins_in(cas)
    mention_types = {type_.name for type_ in _with_subtypes(cas, MENTION)}

    def key_of(structure: Any) -> str:
        return keys.get(id(structure)) or keys.setdefault(id(structure), next(fresh))

    def plain(value: Any) -> Any:
        if isinstance(value, list | tuple | bytes | bytearray):
            return [plain(item) for item in value]
        if not isinstance(value, FeatureStructure):
            return value
        if value.type.name in mention_types:
            return {"mention": [value.layer or layer, value.begin, value.end]}
        if id(value) not in queued:
            queued.add(id(value))
            pending.append(value)
        return {"ref": key_of(value)}

    structures = {}
    for structure in pending:  # Grows as references are followed.
        sofa = getattr(structure, "sofa", None)
        view = indexed[id(structure)][1] if id(structure) in indexed else getattr(sofa, "sofaID", INITIAL_VIEW)
        names = [feature.name for feature in structure.type.all_features if feature.name != "sofa"]
        mention = None
        if structure.type.name in mention_types and view == INITIAL_VIEW:
            mention = [structure.layer or layer, structure.begin or 0, structure.end or 0, structure.label]
            names = [name for name in names if not cas.typesystem.get_type(MENTION).get_feature(name)]
        values = {name: getattr(structure, name) for name in names}
        origin = origins.get(id(structure), Authorship(owner))
        structures[key_of(structure)] = Structure(
            structure.type.name,
            {name: plain(value) for name, value in values.items() if value is not None},
            view,
            id(structure) in indexed,
            made_by=origin.made_by,
            changed_by=origin.changed_by,
            mention=mention,
            held_by=origin.held_by,
        )
    views = {sofa.sofaID: sofa.sofaString for sofa in cas.sofas if sofa.sofaID != INITIAL_VIEW}
    return ExternalAnnotations(descriptors_of(cas.typesystem), structures, views), keys


def elements(array: Any) -> Iterable[Any]:
    """The elements of a UIMA array, or of the plain list that plugins tend to put in its place."""
    if isinstance(array, str):
        return [array]
    return getattr(array, "elements", array) or ()


def select(cas: Cas, type_name: str) -> list[Any]:
    return list(cas.select(type_name)) if cas.typesystem.contains_type(type_name) else []


def _with_subtypes(cas: Cas, type_name: str) -> Iterable[Any]:
    return cas.typesystem.get_type(type_name).descendants if cas.typesystem.contains_type(type_name) else ()
