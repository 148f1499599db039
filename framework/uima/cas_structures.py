"""Copies foreign feature structures out of a cassis CAS and back into one."""

from collections.abc import Mapping
from itertools import count
from typing import Any

from cassis import Cas
from cassis.typesystem import FeatureStructure

from spanbench.framework.uima.foreign import INITIAL_VIEW, Foreign, Structure
from spanbench.framework.uima.typesystem import MENTION, OWN_TYPES, descriptors_of


def restore(foreign: Foreign, cas: Cas, mentions: Mapping[tuple[str, int, int], Any]) -> dict[str, Any]:
    """Add the structures to `cas`, and return them by key. References to what is absent become null."""
    views = {INITIAL_VIEW: cas}
    for name, text in foreign.views.items():
        views[name] = cas.create_view(name)
        views[name].sofa_string = text
    made = {key: cas.typesystem.get_type(structure.type)() for key, structure in foreign.structures.items()}

    def value_of(value: Any) -> Any:
        if isinstance(value, list):
            return [value_of(item) for item in value]
        if isinstance(value, dict):
            return made.get(value["ref"]) if "ref" in value else mentions.get(tuple(value["mention"]))
        return value

    for key, structure in foreign.structures.items():
        for name, value in structure.features.items():
            setattr(made[key], name, value_of(value))
        if structure.indexed:
            views[structure.view].add(made[key])
        elif hasattr(made[key], "sofa"):
            made[key].sofa = views[structure.view].get_sofa()
    return made


def snapshot(cas: Cas, *, owner: str, layer: str, known: Mapping[str, Any]) -> tuple[Foreign, dict[int, str]]:
    """The foreign structures of `cas`, and the key of each by its `id()`.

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

    def key_of(structure: Any) -> str:
        return keys.get(id(structure)) or keys.setdefault(id(structure), next(fresh))

    def plain(value: Any) -> Any:
        if isinstance(value, list | tuple | bytes | bytearray):
            return [plain(item) for item in value]
        if not isinstance(value, FeatureStructure):
            return value
        if value.type.name == MENTION:
            return {"mention": [value.layer or layer, value.begin, value.end]}
        if id(value) not in queued:
            queued.add(id(value))
            pending.append(value)
        return {"ref": key_of(value)}

    structures = {}
    for structure in pending:  # Grows as references are followed.
        names = [feature.name for feature in structure.type.all_features if feature.name != "sofa"]
        values = {name: getattr(structure, name) for name in names}
        sofa = getattr(structure, "sofa", None)
        view = indexed[id(structure)][1] if id(structure) in indexed else getattr(sofa, "sofaID", INITIAL_VIEW)
        structures[key_of(structure)] = Structure(
            structure.type.name,
            {name: plain(value) for name, value in values.items() if value is not None},
            view,
            id(structure) in indexed,
        )
    views = {sofa.sofaID: sofa.sofaString for sofa in cas.sofas if sofa.sofaID != INITIAL_VIEW}
    return Foreign(descriptors_of(cas.typesystem), structures, views), keys
