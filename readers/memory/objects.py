"""Chooses the reader for Python objects by their shape. No library is imported that did not make them."""

from collections.abc import Iterable, Iterator, Mapping, Set
from pathlib import Path
from typing import Any

from spanbench.framework.config.parameters import build
from spanbench.framework.config.yaml_nodes import Node
from spanbench.framework.errors import ConfigError, CorpusError, excerpt
from spanbench.framework.model import Document
from spanbench.readers.formats.answers.rows import holds_rows
from spanbench.readers.formats.table.header import header_of
from spanbench.readers.memory.held import Held, HeldAnswers, HeldDocuments, HeldRecords, HeldTable
from spanbench.readers.parsing.class_labels import features_in, named_rows
from spanbench.readers.parsing.python_values import json_lines, plain
from spanbench.readers.parsing.spacy_objects import doc_entries, group_entries, is_spacy

FORMAT_NAMES: dict[type, str] = {
    HeldRecords: "jsonl",
    HeldTable: "table",
    HeldAnswers: "answers",
    HeldDocuments: "documents",
}
_SHAPES = (
    "Give a path; a list of records such as [{'id': 'd1', 'text': 'Ada left', 'spans': [(0, 3, 'PER')]}]; "
    "a data frame with the columns doc_id, start, end and label; a Dataset; or a list of spaCy Docs."
)
_ITEM_HINTS = {
    "Example": "Give [example.reference for example in examples] as the gold, and each `predicted` as predictions.",
    "Span": "Give a list of Docs, or a list of spans for each Doc.",
}


def reader_of_objects(
    source: Any, name: str, options: Mapping[str, Any], *, trust_offsets: bool = False, predictions: bool = False
) -> Held:
    """`options` are the reader's parameters. The objects are gone through once, here, so a generator will do."""
    path = Path(f"<{name}>")
    try:
        kind, content, implied = _chosen(source, path, options, predictions)
    except CorpusError as error:
        raise error.at(path) from None
    given = {"path": path, "trust_offsets": trust_offsets, **implied, **options}
    reader = build(kind, Node.of(given), f"reader '{FORMAT_NAMES[kind]}'")
    object.__setattr__(reader, "content", content)
    return reader


def is_one_source(mapping: Mapping[Any, Any]) -> bool:
    """Whether a mapping is a record, a table's columns or a dataset's splits, rather than named systems."""
    is_splits = type(mapping).__module__.startswith("datasets")
    return is_splits or not mapping or bool(header_of(mapping)) or not {"text", "tokens"}.isdisjoint(mapping)


def _chosen(
    source: Any, path: Path, options: Mapping[str, Any], predictions: bool
) -> tuple[type[Held], Any, dict[str, str]]:
    """The reader, what it holds, and the parameters that the objects' type settles."""
    names, items = _frame(source) or ([], _items(source))
    if items and all(isinstance(item, Document) for item in items):
        return HeldDocuments, items, {}
    from_spacy = any(is_spacy(item, "Doc") or is_spacy(item, "SpanGroup") for item in items)
    records = [_record(item, number) for number, item in enumerate(items, 1)]
    if all(isinstance(record, dict) for record in records):
        names = names or list(dict.fromkeys(key for record in records for key in record))
        is_table = header_of(names) and not any(isinstance(value, list) for value in _span_lists(records))
        if "columns" in options or (is_table and "mapping" not in options):
            return HeldTable, (names, records), {}
    file = json_lines(records, path)
    if predictions and (options.keys() & {"marks", "answer_field"} or holds_rows(file.head())):
        return HeldAnswers, file, {}
    return HeldRecords, file, {"offsets": "characters"} if from_spacy else {}


def _span_lists(records: list[dict[str, Any]]) -> Iterator[Any]:
    """A document may have a start and an end of its own, as a sentence has."""
    return (record.get(key) for record in records for key in ("spans", "entities", "ents", "mentions", "ner_tags"))


def _frame(source: Any) -> tuple[list[str], list[Any]] | None:
    """The columns and rows of a data frame or a Dataset."""
    if isinstance(source, Mapping | list | tuple):
        return None
    if hasattr(source, "features") and hasattr(source, "with_format"):
        features = source.features and source.features.to_dict()
        return list(features or ()), list(named_rows(source.with_format(None), features))
    if not hasattr(type(source), "columns"):
        return None
    import narwhals.stable.v1 as narwhals

    # pandas keeps a column that was made the index apart from the others.
    if any(name not in (None, *source.columns) for name in getattr(getattr(source, "index", None), "names", ())):
        source = source.reset_index()
    try:
        frame = narwhals.from_native(source).lazy().collect()
    except (TypeError, ValueError) as error:
        raise CorpusError(f"cannot be read as a data frame: {excerpt(str(error), 120)}", hint=_SHAPES) from None
    names = [str(name) for name in frame.columns]
    features = features_in(source.schema) if type(source).__module__.startswith("pyarrow") else None
    return names, list(named_rows((dict(zip(names, row, strict=True)) for row in frame.iter_rows()), features))


def _items(source: Any) -> list[Any]:
    if is_spacy(source, "Doc"):
        return [source]
    if is_spacy(source, "DocBin"):
        from spacy.vocab import Vocab

        return list(source.get_docs(Vocab()))
    if isinstance(source, Mapping) and type(source).__module__.startswith("datasets"):
        raise CorpusError(f"holds the splits {', '.join(source)}", hint="Give one, as in dataset['test'].")
    if isinstance(source, Mapping | Set | bytes) or not isinstance(source, Iterable) or hasattr(source, "readline"):
        more = " For spans in a mapping by id, use score_spans." if isinstance(source, Mapping) else ""
        raise CorpusError(f"is a {type(source).__name__}, which cannot be read", hint=_SHAPES + more)
    items = list(source)
    if not items and isinstance(source, Iterator):
        hint = "A generator can be gone through only once. Keep its items, as in docs = list(nlp.pipe(texts))."
        raise CorpusError("is an iterator that gives nothing, and may be used up", hint=hint)
    return items


def _record(item: Any, number: int) -> Any:
    if is_spacy(item, "Doc"):
        return doc_entries(item)
    if is_spacy(item, "SpanGroup"):
        return group_entries(item)
    kind = type(item).__name__
    record = item if isinstance(item, dict) or kind in _ITEM_HINTS else plain(item)
    if isinstance(record, dict):
        return record
    hint = _ITEM_HINTS.get(kind, _SHAPES)
    if isinstance(item, str | Path):
        hint = f"Tags go in a list for each sentence, as in [['B-PER', 'O']]. The gold is one path. {_SHAPES}"
        if isinstance(item, Path):
            raise ConfigError("a list is given in place of a path", hint=hint)
    elif isinstance(record, list):
        if len(record) == 2 and isinstance(record[0], str) and isinstance(record[1], dict):
            return record  # spaCy's training pair.
        if all(isinstance(span, dict | list) for span in record):
            return {"spans": record}
        hint = f"Lists of tags are for score and compare; for class numbers, use score_tags. {_SHAPES}"
    raise CorpusError(f"expected a document, found the {kind} {excerpt(str(item))}", line=number, hint=hint)
