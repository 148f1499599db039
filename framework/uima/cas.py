"""Documents to and from `cassis.Cas`."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from cassis import Cas, TypeSystem

from spanbench.framework.errors import CorpusError
from spanbench.framework.input.record import Record
from spanbench.framework.model import GOLD, UNLABELED, Document, Layer, Mention
from spanbench.framework.uima.cas_structures import restore, snapshot
from spanbench.framework.uima.foreign import Foreign, Structure, merge_foreign
from spanbench.framework.uima.typesystem import CONCEPT, DOCUMENT, FRAGMENT, MENTION, descriptors_of, type_system


class _Given(NamedTuple):
    """What a CAS held when it was handed out, to tell what an engine added."""

    mentions: list[Any]
    structures: dict[str, Any]
    foreign: Foreign | None


_given: WeakKeyDictionary[Cas, _Given] = WeakKeyDictionary()


def new_cas(text: str, *, id: str | None = None, types: TypeSystem | None = None) -> Cas:
    """A CAS for a reader to fill, with spanbench's types and `types`."""
    cas = Cas(type_system(descriptors_of(types) if types else ()), sofa_string=text)
    cas.add(cas.typesystem.get_type(DOCUMENT)(id=id))
    return cas


def declare_types(document: Document, types: TypeSystem) -> None:
    document.foreign = merge_foreign([document.foreign, Foreign(descriptors_of(types), {}, {})])


def to_cas(document: Document) -> Cas:
    layers = {name: document.layer(name) for name in document.layers}
    foreign = merge_foreign([document.foreign, *(layer.foreign for layer in layers.values())])
    cas = Cas(type_system(foreign.types if foreign else ()), sofa_string=document.text)
    make = cas.typesystem.get_type
    metadata = json.dumps(dict(document.metadata)) if document.metadata else None
    cas.add(make(DOCUMENT)(id=document.id, layers=_strings(cas, list(layers)), metadata=metadata))
    added = []
    for name, layer in layers.items():
        added += [_add_mention(cas, mention, name) for mention in layer.mentions]
        cas.add_all(make(CONCEPT)(layer=name, id=identifier) for identifier in layer.ids)
    by_place = {(mention.layer, mention.begin, mention.end): mention for mention in added}
    _given[cas] = _Given(added, restore(foreign, cas, by_place) if foreign else {}, foreign)
    return cas


def harvest(document: Document, *, layer: str, owner: str) -> tuple[list[Mention], Foreign | None]:
    """The mentions and the foreign structures that an engine added to its document's CAS, or changed."""
    cas = document.cas
    if cas.sofa_string != document.text:
        raise ValueError("it changed the document's text")
    given = _given[cas]
    old = {id(mention) for mention in given.mentions}
    new = [mention for mention in cas.select(MENTION) if id(mention) not in old]
    for mention in new:
        mention.layer = layer
    found, _ = snapshot(cas, owner=owner, layer=layer, known=given.structures)
    before = given.foreign.structures if given.foreign else {}
    revised = {key: _revised(structure, before.get(key)) for key, structure in found.structures.items()}
    pending = [key for key, structure in revised.items() if before.get(key) != structure]
    kept = set(pending)
    for key in pending:  # What they refer to goes along, for engines that do not read its layer.
        targets = {target["ref"] for target in found.structures[key].references() if "ref" in target} - kept
        kept |= targets
        pending += sorted(targets)
    structures = {key: structure for key, structure in revised.items() if key in kept}
    foreign = found._replace(structures=structures) if structures or found.types or found.views else None
    return [to_mention(mention) for mention in new], foreign


def _revised(now: Structure, before: Structure | None) -> Structure:
    if before is None:
        return now
    now = now._replace(revision=before.revision)
    return now if now == before else now._replace(revision=before.revision + 1)


def to_record(cas: Cas, layers: dict[str, Layer], *, layer: str = GOLD, gold: Sequence[Any] = ()) -> Record:
    """A record with the `layers_in` a CAS, of which `layer` gives the mentions.

    `gold` are foreign annotations to hide from engines.
    """
    layers = dict(layers)
    chosen = layers.pop(layer, Layer())
    info = next(iter(_select(cas, DOCUMENT)), None)
    record = Record(id=info.id if info else None, text=cas.sofa_string, ids=list(chosen.ids), other_layers=layers)
    record.metadata = metadata_of(cas)
    for mention in chosen.mentions:
        record.add(mention)
    foreign, keys = snapshot(cas, owner="", layer=GOLD, known={})
    if foreign.structures or foreign.types or foreign.views:
        record.foreign = foreign.with_gold(keys[id(structure)] for structure in gold if id(structure) in keys)
    return record


def metadata_of(cas: Cas) -> dict[str, str]:
    info = next(iter(_select(cas, DOCUMENT)), None)
    try:
        return {key: str(value) for key, value in json.loads(info.metadata).items()} if info and info.metadata else {}
    except (ValueError, AttributeError):
        raise CorpusError(f"the metadata of its {DOCUMENT} is not a JSON object") from None


def layers_in(cas: Cas) -> dict[str, Layer]:
    """The layers of spanbench's own types. A mention that names no layer is gold."""
    mentions: dict[str, list[Mention]] = {
        name: [] for info in _select(cas, DOCUMENT) for name in _elements(info.layers)
    }
    ids: dict[str, list[str]] = {}
    for annotation in _select(cas, MENTION):
        mentions.setdefault(annotation.layer or GOLD, []).append(to_mention(annotation))
    for concept in _select(cas, CONCEPT):
        mentions.setdefault(concept.layer or GOLD, [])
        ids.setdefault(concept.layer or GOLD, []).append(concept.id)
    return {
        name: Layer(tuple(sorted(found, key=lambda mention: mention[:3])), tuple(sorted(ids.get(name, ()))))
        for name, found in mentions.items()
    }


def undeclared_layers(cas: Cas) -> list[str]:
    """The layer of each mention and identifier that is not among those which the CAS lists as its own."""
    declared = {name for info in _select(cas, DOCUMENT) for name in _elements(info.layers)}
    named = (item.layer or GOLD for kind in (MENTION, CONCEPT) for item in _select(cas, kind))
    return [name for name in named if name not in declared] if declared else []


def to_mention(annotation: Any) -> Mention:
    ids = tuple(_elements(annotation.ids))
    label, reason = annotation.label or UNLABELED, annotation.reason or ""
    mention = Mention(annotation.begin or 0, annotation.end or 0, label, ids, annotation.score, (), reason)
    fragments = [(fragment.begin, fragment.end) for fragment in _elements(annotation.fragments)]
    return mention.with_spans(fragments) if fragments else mention


def _add_mention(cas: Cas, mention: Mention, layer: str) -> Any:
    make = cas.typesystem.get_type
    annotation = make(MENTION)(
        begin=mention.begin,
        end=mention.end,
        layer=layer,
        label=mention.label,
        ids=_strings(cas, mention.ids),
        score=mention.score,
        reason=mention.reason or None,
    )
    if mention.fragments:
        fragments = [make(FRAGMENT)(begin=begin, end=end) for begin, end in mention.fragments]
        # cassis converts the UTF-16 offsets only of annotations that are in the index.
        cas.add_all(fragments)
        annotation.fragments = make("uima.cas.FSArray")(elements=fragments)
    cas.add(annotation)
    return annotation


def _strings(cas: Cas, values: Sequence[str]) -> Any:
    return cas.typesystem.get_type("uima.cas.StringArray")(elements=list(values)) if values else None


def _elements(array: Any) -> Iterable[Any]:
    """The elements of a UIMA array, or of the plain list that plugins tend to put in its place."""
    if isinstance(array, str):
        return [array]
    return getattr(array, "elements", array) or ()


def _select(cas: Cas, type_name: str) -> list[Any]:
    return list(cas.select(type_name)) if cas.typesystem.contains_type(type_name) else []
