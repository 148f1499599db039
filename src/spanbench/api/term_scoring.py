"""Scoring a file of ranked terms against the gold."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from spanbench.api.executing import summarize
from spanbench.api.plugins import PathLike, make_registry
from spanbench.api.reading import name_of
from spanbench.consumers.terms.comparison import Extracted
from spanbench.consumers.terms.consumer import Terms, gold_terms
from spanbench.consumers.terms.measures import NORMALIZATIONS
from spanbench.framework.components import Context, Reader
from spanbench.framework.config.formats import reader_for, recognize
from spanbench.framework.config.includes import Config
from spanbench.framework.config.loading import build_pipeline
from spanbench.framework.config.parameters import build
from spanbench.framework.config.yaml_nodes import Node
from spanbench.framework.errors import ConfigError, CorpusError, excerpt
from spanbench.framework.input.corpus import Corpus, open_corpus
from spanbench.framework.input.files import is_folder, one_file
from spanbench.framework.input.predictions import Stored, pair_records
from spanbench.framework.input.reading import DocumentIndex
from spanbench.framework.input.record import Record
from spanbench.framework.model import GOLD
from spanbench.framework.notes import Notes
from spanbench.framework.registry import Registry
from spanbench.framework.results import Results
from spanbench.readers.terms.entries import Entry, TermFile
from spanbench.readers.terms.json_terms import load_json
from spanbench.readers.terms.numbers import is_number
from spanbench.readers.terms.term_list import TermList, holds_json

_LIST = "term-list"
_YAML = (".yaml", ".yml")


class _Paired(NamedTuple):
    documents: list[Extracted]
    gold: list[list[str]]
    unanswered: int = 0


def score_terms(
    gold: PathLike,
    predicted: PathLike,
    *,
    gold_format: str | None = None,
    gold_layer: str | None = None,
    gold_options: Mapping[str, Any] | None = None,
    pred_options: Mapping[str, Any] | None = None,
    encoding: str = "utf-8",
    only_predicted_documents: bool = False,
    skip_unknown_documents: bool = False,
    report: PathLike | None = None,
    **parameters: Any,
) -> Results:
    """Score the ranked terms in a table or in JSON. `parameters` are those of the consumer `terms`.

    `report` is a file for the HTML report.
    """
    gold, predicted, registry = Path(gold), Path(predicted), make_registry()
    given = {"resamples": 0} | {key: value for key, value in parameters.items() if value is not None}
    scorer: Terms = build(Terms, Node.of(given), "scoring")
    corpus, system, notes, results = name_of(gold), name_of(predicted), Notes(), Results(_summarize=summarize)
    format = gold_format or _gold_format(gold, registry, encoding)
    if gold_layer is not None and format != "teanga":
        raise ConfigError("only a Teanga corpus has layers", path=gold, hint="Leave out --gold-layer.")
    if format not in (_LIST, "teanga"):
        notes.about(GOLD).add(f"it is read as {format}, and its terms are the texts of its mentions")
    options = {**(gold_options or {}), **({} if gold_layer is None else {"layer": gold_layer})}
    reader = reader_for(gold, registry, format=format, encoding=encoding, options=options)
    ranked = reader_for(predicted, registry, format=_LIST, encoding=encoding, options=pred_options)
    assert isinstance(ranked, TermList)
    config = Config(corpus, {corpus: Corpus(corpus, reader, stored=(Stored(system, ranked),))}, layers=[system])
    pipeline = build_pipeline(replace(config, consumers={"terms": scorer}), registry)
    wanted = _read_gold(reader, gold, notes)
    found = ranked.terms(notes.about(system))
    if format == _LIST:  # A term is expected to recur in a text, but not in a list.
        _note_repeats(wanted, scorer, notes.about(GOLD))
    _note_repeats(found, scorer, notes.about(system))
    _note_order(found, scorer, notes.about(system))
    for path, side in ((gold, wanted), (predicted, found)):
        if scorer.average != "corpus" and not side.by_document and side.entries:
            hint = "Use --average corpus, or give each term its doc_id."
            raise CorpusError(f"has one list, and '{scorer.average}' needs each document's", path=path, hint=hint)
    paired = _pair(wanted, found, ranked, notes.about(system), only_predicted_documents, skip_unknown_documents)
    context = Context(
        name="terms", corpus=corpus, layers=(system,), folder=Path(), notes=notes, results=results, registry=registry
    )
    scorer.score(system, paired.documents, paired.gold, context, unanswered=paired.unanswered)
    results.notes = list(notes)
    if report is not None:
        from spanbench.api.reporting import run_and_store

        # A ranking has no documents to send through the pipeline, which here tells the report of inputs and components.
        with TemporaryDirectory(prefix="spanbench-") as scratch:
            run_and_store(pipeline, lambda *_: results, Path(scratch), out=None, report=report)
    return results


def _gold_format(path: Path, registry: Registry, encoding: str) -> str:
    """A file is a list of terms, unless it is recognised as a corpus."""
    if is_folder(path):
        return recognize(path, registry, encoding=encoding)
    file = one_file(path)
    if holds_json(file, encoding):
        content = load_json(file, encoding)
        if isinstance(content, dict) and "_meta" in content:
            return "teanga"
        first = content[0] if isinstance(content, list) and content else content
        if not isinstance(first, dict) or first.keys() & {"term", "terms"}:
            return _LIST
    # Terms with numbers, such as 1 and 0, look like CoNLL's tokens with tags. The first line may be a header.
    rows = [cells for line in file.head(encoding).split("\n")[1:-1] if (cells := line.split())]
    if rows and all(len(cells) == 2 and is_number(cells[1]) for cells in rows):
        return _LIST
    return recognize(path, registry, encoding=encoding, otherwise="teanga" if file.suffix in _YAML else _LIST)


def _read_gold(reader: Reader, path: Path, notes: Notes) -> TermFile:
    if isinstance(reader, TermList):
        found = reader.terms(notes.about(GOLD), gold=True)
    else:
        documents: list[tuple[str | None, list[Entry]]] = []
        for document in open_corpus(Corpus(GOLD, reader), notes):
            if not document.has_text:
                raise CorpusError(f"document {document.id} has no text to cut terms from", path=path)
            documents.append((document.id, [Entry(term) for term in gold_terms(document, notes.about(GOLD))]))
        found = TermFile(documents, by_document=True)
    if not found.entries:
        raise CorpusError("holds no gold term", path=path, hint="Check that this is the right file.")
    return found


def _note_repeats(side: TermFile, scorer: Terms, notes: Notes) -> None:
    for _, entries in side.documents:
        seen = set()
        for term in map(NORMALIZATIONS[scorer.normalize], (entry.term for entry in entries)):
            notes.count("terms that repeat an earlier one, counted once", excerpt(term), times=term in seen)
            seen.add(term)


def _note_order(found: TermFile, scorer: Terms, notes: Notes) -> None:
    lists = [[entry.score for entry in entries if entry.score is not None] for _, entries in found.documents]
    steps = [after - before for scores in lists for before, after in pairwise(scores)]
    if not any(lists) and found.entries:
        notes.add("there are no scores, so terms rank in the order in which they are listed")
    elif max(steps, default=0) > 0:
        if min(steps) >= 0:
            notes.add("the scores rise down the list; higher ones are taken as better")
        if scorer.average != "corpus" and scorer.top_k is not None:
            notes.add("its documents' terms are not sorted by score; top_k keeps the first listed, not the best")


def _extracted(id: str | None, entries: Sequence[Entry]) -> Extracted:
    return Extracted(id, [(e.term, -at if e.score is None else e.score) for at, e in enumerate(entries)])


def _pair(
    wanted: TermFile, found: TermFile, reader: TermList, notes: Notes, only_predicted: bool, skip: bool
) -> _Paired:
    gold = [[entry.term for entry in entries] for _, entries in wanted.documents]
    documents = [_extracted(*document) for document in found.documents]
    if wanted.by_document and not found.by_document and not documents[0].terms:
        return _Paired([Extracted(id, []) for id, _ in wanted.documents], gold, len(gold))
    if not (wanted.by_document and found.by_document):
        return _Paired(documents, gold)
    index = DocumentIndex(numbered=any(id is None for id, _ in wanted.documents))
    for number, (id, _) in enumerate(wanted.documents, 1):
        index.add(str(number) if index.numbered else str(id), 0)
    # The terms tell whether two records of one id are the same, and `metadata` leads back to the list.
    records = [
        Record(id=id, text=None, path=reader.path, ids=list(map(str, entries)), metadata={"at": str(at)})
        for at, (id, entries) in enumerate(found.documents)
    ]
    paired = pair_records(records, index, notes, skip_unknown=skip)
    # In the predictions' order, by which tied terms rank.
    pairs = sorted((int(record.metadata["at"]), position) for position, record in paired.items())
    documents, answered = [documents[at] for at, _ in pairs], [gold[position] for _, position in pairs]
    missing = [listing for listing in index.listings if listing.position not in paired]
    for listing in missing:
        notes.count(f"gold documents with no predictions, {'left out' if only_predicted else 'all missed'}", listing.id)
        if not only_predicted:
            documents.append(Extracted(listing.id, []))
            answered.append(gold[listing.position])
    return _Paired(documents, answered, 0 if only_predicted else len(missing))
