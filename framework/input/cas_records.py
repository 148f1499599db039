"""A CAS as a record."""

from collections.abc import Collection
from functools import partial

from cassis import Cas

from spanbench.framework.input.record import Record
from spanbench.framework.model import GOLD, Deferred, Layer, Span
from spanbench.framework.tokens import JoinedTokens, Tokenized, in_order
from spanbench.framework.uima.cas import metadata_of
from spanbench.framework.uima.cas_structures import Authorship, origins_in, select, snapshot
from spanbench.framework.uima.external import CORPUS, INITIAL_VIEW, ExternalAnnotations, Structure
from spanbench.framework.uima.tabled_cas import CasTables, TabledCas
from spanbench.framework.uima.typesystem import DOCUMENT

_DKPRO_TOKEN = "de.tudarmstadt.ukp.dkpro.core.api.segmentation.type.Token"


def to_record(cas: Cas, layers: dict[str, Layer]) -> Record:
    """A record with the `layers_in` a plugin's CAS."""
    external = _external(cas, GOLD, ())
    record = _record(cas, layers, GOLD, has_tokens=any(map(_is_own_token, external.structures.values())))
    record.external = external if external.structures or external.types or external.views else None
    return record


def to_lazy_record(cas: TabledCas, layers: dict[str, Layer], layer: str, gold_types: Collection[str]) -> Record:
    """The same for a file's CAS, whose other annotations are built only if something asks for them.

    `layer` gives the mentions. The annotations of `gold_types` are hidden from engines.
    """
    has_tokens = _DKPRO_TOKEN in cas.index
    if (origins := origins_in(cas)) and has_tokens:
        has_tokens = any(
            origins.get(id(token), Authorship()).made_by in ("", CORPUS) for token in cas.of_type(_DKPRO_TOKEN)
        )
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
        record.tokens = _dkpro_tokens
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


def _is_own_token(structure: Structure) -> bool:
    """Whether this is a token of DKPro Core that came with the corpus, and that no engine made."""
    in_text = structure.indexed and structure.view == INITIAL_VIEW
    return structure.type == _DKPRO_TOKEN and in_text and structure.made_by in ("", CORPUS)


def _dkpro_tokens(document: Tokenized) -> list[Span]:
    structures = document.external.structures.values() if document.external else ()
    spans = [
        (structure.features.get("begin") or 0, structure.features.get("end") or 0)
        for structure in structures
        if _is_own_token(structure)
    ]
    return in_order(spans, document.text)
