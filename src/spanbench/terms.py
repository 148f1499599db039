"""Term evaluation with the names and signatures of `termxtract.evaluation`, so that only the import changes."""

import os
import warnings
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from spanbench.consumers.terms.comparison import AVERAGES, Extracted, TermComparison, TermRules, tie_note
from spanbench.consumers.terms.measures import (
    Evaluation,
    average_precision,
    matthews_corrcoef,
    normalize_term,
    precision_at,
)

__all__ = [
    "AVERAGES",
    "Evaluation",
    "Gold",
    "TieWarning",
    "average_precision",
    "evaluate",
    "matthews_corrcoef",
    "normalize_term",
    "precision_at",
]


class _TeangaCorpus(Protocol):
    @property
    def meta(self) -> Mapping[str, Any]: ...
    @property
    def docs(self) -> Iterable[Any]: ...


class _Results(Protocol):
    @property
    def terms(self) -> Sequence[Mapping[str, Any]]: ...


Gold: TypeAlias = _TeangaCorpus | Path | Iterable[str] | Iterable[Iterable[str]] | Mapping[str, Iterable[str]]


class TieWarning(UserWarning):
    """The order of terms with equal scores decides a result. `ranges` has each such measure's lowest and highest."""

    ranges: Mapping[str, tuple[float, float]]


def evaluate(
    results: _Results | Sequence[Mapping[str, Any]],
    gold: Gold,
    average: str = "corpus",
    top_k: int | None = None,
    ks: Iterable[int] = (10, 100, 1000),
    term_lengths: Collection[int] | None = None,
    gold_layer: str = "terms",
    normalize: Callable[[str], str] = normalize_term,
) -> Evaluation:
    """Score `results`, which is `[{"doc_id": ..., "terms": [{"term": ..., "score": ...}]}]` or has that as `.terms`.

    `gold` is the terms of the whole corpus, a list or mapping of each document's, or a Teanga corpus or its `Path`.
    Warns with `TieWarning` where another order of equally scored terms would give another result.
    """
    if average not in AVERAGES:
        raise ValueError(f"average is {average!r}; use one of {', '.join(AVERAGES)}")
    if top_k is not None and top_k < 0:
        raise ValueError(f"top_k is {top_k}; use 0 or more, or None to keep all terms")
    entries: Any = getattr(results, "terms", results)
    documents = [Extracted(one["doc_id"], [(item["term"], item["score"]) for item in one["terms"]]) for one in entries]
    for document in documents:
        for term, score in document.terms:
            if isinstance(score, str):
                raise TypeError(f"the score of {term!r} is the string {score!r}, which sorts as text; use float()")
    if term_lengths is not None:
        term_lengths = frozenset(term_lengths)  # An iterator would be used up by the first terms.
    collections = _collections(_teanga_terms(gold, gold_layer), documents, average)
    rules = TermRules(average=average, top_k=top_k, ks=tuple(ks), term_lengths=term_lengths, normalize=normalize)
    compared = TermComparison(documents, collections, rules)
    if ranges := compared.tie_ranges():
        warning = TieWarning(tie_note(ranges))
        warning.ranges = ranges
        warnings.warn(warning, stacklevel=2)
    return compared.evaluation()


def _teanga_terms(gold: Any, layer: str) -> Any:
    """Each document's terms if `gold` is a Teanga corpus in any form, and otherwise `gold`."""
    if isinstance(gold, os.PathLike) or (isinstance(gold, Mapping) and isinstance(gold.get("_meta"), Mapping)):
        from spanbench.readers.terms.teanga import TeangaCorpus

        corpus = TeangaCorpus(gold) if isinstance(gold, Mapping) else TeangaCorpus.load(Path(gold))
        _check_declared(layer, corpus.layers)
        for id in corpus.documents:
            _check_present(corpus.has_layer(id, layer), id, layer)
        records = (corpus.record(id, layer) for id in corpus.documents)
        return {record.id: [mention.covered(record.text or "") for mention in record.mentions] for record in records}
    if hasattr(gold, "meta") and hasattr(gold, "docs"):
        _check_declared(layer, gold.meta)
        terms = {}
        for document in gold.docs:
            _check_present(layer in document, document.id, layer)
            terms[document.id] = list(document[layer].text)
        return terms
    return gold


def _check_declared(layer: str, layers: Collection[str]) -> None:
    if layer not in layers:
        raise ValueError(f"the Teanga corpus has no layer {layer!r}; give gold_layer one of {', '.join(layers)}")


def _check_present(present: bool, id: str, layer: str) -> None:
    if not present:
        raise KeyError(f"document {id!r} of the Teanga corpus lacks the layer {layer!r}")


def _collections(gold: Any, documents: Sequence[Extracted], average: str) -> list[Iterable[str]]:
    """The gold of each document, or one collection for the whole corpus."""
    if isinstance(gold, str):
        raise TypeError("gold is a string; give a collection of terms, or a pathlib.Path for a Teanga file")
    if hasattr(gold, "columns"):
        raise TypeError("gold is a data frame, whose items are the names of its columns; give the column of terms")
    if isinstance(gold, Mapping):
        if missing := [document.id for document in documents if document.id not in gold]:
            raise ValueError(f"the gold lacks {len(missing)} documents of the results, such as {missing[:5]}")
        collections = [gold[document.id] for document in documents]
    else:
        collections = list(gold)
        if all(isinstance(item, str) for item in collections):
            if average != "corpus":
                raise ValueError(f"average={average!r} needs gold for each document, and this is one collection")
            return [collections]
        if len(collections) != len(documents):
            raise ValueError(f"the gold has {len(collections)} documents and the results have {len(documents)}")
    for document, terms in zip(documents, collections, strict=True):
        if isinstance(terms, str):
            raise TypeError(f"the gold of document {document.id!r} is a string; put {terms!r} in a list")
    return collections
