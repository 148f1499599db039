"""A CAS as a record."""

from collections.abc import Collection
from functools import partial

from cassis import Cas

from spanbench.framework.input.record import Record
from spanbench.framework.model import GOLD, Deferred, Layer
from spanbench.framework.tokens import DKPRO_TOKEN, JoinedTokens, dkpro_tokens, is_own_token
from spanbench.framework.uima.cas import metadata_of
from spanbench.framework.uima.cas_structures import Origin, origins_in, select, snapshot
from spanbench.framework.uima.external import CORPUS, ExternalAnnotations
from spanbench.framework.uima.tabled_cas import CasTables, TabledCas
from spanbench.framework.uima.typesystem import DOCUMENT


def to_record(cas: Cas, layers: dict[str, Layer]) -> Record:
    """A record with the `layers_in` a plugin's CAS."""
    external = _external(cas, GOLD, ())
    record = _record(cas, layers, GOLD, has_tokens=any(map(is_own_token, external.structures.values())))
    record.external = external if external.structures or external.types or external.views else None
    return record


def to_lazy_record(cas: TabledCas, layers: dict[str, Layer], layer: str, gold_types: Collection[str]) -> Record:
    """The same for a file's CAS, whose other annotations are built only if something asks for them.

    `layer` gives the mentions. The annotations of `gold_types` are hidden from engines.
    """
    has_tokens = DKPRO_TOKEN in cas.index
    if (origins := origins_in(cas)) and has_tokens:
        has_tokens = any(origins.get(id(token), Origin()).made_by in ("", CORPUS) for token in cas.of_type(DKPRO_TOKEN))
    record = _record(cas, layers, layer, has_tokens=has_tokens)
    record.external = Deferred(partial(_external_of_tables, cas.data, layer, gold_types))
    return record


def _record(cas: Cas, layers: dict[str, Layer], layer: str, *, has_tokens: bool) -> Record:
    layers = dict(layers)
    chosen = layers.pop(layer, Layer())
    info = next(iter(select(cas, DOCUMENT)), None)
    record = Record(id=info.id if info else None, text=cas.sofa_string, ids=list(chosen.ids), other_layers=layers)
    record.metadata = metadata_of(cas)
    record.relations = list(chosen.relations)
    record.mentions, record.stated = list(chosen.mentions), [(None, None)] * len(chosen.mentions)
    if has_tokens:
        record.tokens = dkpro_tokens
    elif record.metadata.get("sentences") == "lines":
        record.tokens = JoinedTokens()  # It was written from CoNLL.
    return record


def _external_of_tables(data: CasTables, layer: str, gold_types: Collection[str]) -> ExternalAnnotations:
    return _external(TabledCas(data), layer, gold_types)


def _external(cas: Cas, layer: str, gold_types: Collection[str]) -> ExternalAnnotations:
    external, keys = snapshot(cas, owner="", layer=GOLD, known={})
    if layer != GOLD:
        # The layer that is read takes the gold's place, and what referred to the gold then leads nowhere.
        external = external.renamed(GOLD, "").renamed(layer, GOLD)
    gold = (id(structure) for name in gold_types for structure in select(cas, name))
    return external.with_gold(keys[each] for each in gold if each in keys)
