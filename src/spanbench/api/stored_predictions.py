"""The gold and the predictions that a command is given, as one corpus with a stored layer for each system."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from spanbench.api.plugins import PathLike, make_registry
from spanbench.api.reading import (
    ReadOptions,
    Source,
    as_reader,
    is_path,
    name_of,
    named_systems,
    reader_at,
)
from spanbench.api.scorer import MatchOptions
from spanbench.api.system_folders import systems_in
from spanbench.api.tag_lists import on_tokens_of, with_tag_readers
from spanbench.framework.components import Reader
from spanbench.framework.config.formats import recognize
from spanbench.framework.config.yaml_nodes import Node
from spanbench.framework.errors import ConfigError
from spanbench.framework.input.corpus import Corpus
from spanbench.framework.input.predictions import Stored
from spanbench.framework.model import ALTERNATIVES
from spanbench.framework.notes import Notes
from spanbench.framework.registry import Registry
from spanbench.readers.formats.conll.reader import conlleval_columns


class ScoreOptions(ReadOptions, MatchOptions, total=False):
    """The options of `spanbench score`. Those for `gold_` or `pred_` files win over those for both."""

    gold_format: str | None
    pred_format: str | None
    gold_options: Mapping[str, Any]
    pred_options: Mapping[str, Any]
    alternatives: PathLike | None
    skip_unknown_documents: bool
    align: bool


def each_system(gold: Source, predictions: Sequence[Source], options: ScoreOptions, notes: Notes) -> list[Source]:
    """A list of paths, and a folder or archive that holds several systems, give way to them."""
    pred_options = for_side(options, options.get("pred_format"), options.get("pred_options"))

    def reader_of(path: Path) -> Reader:
        return reader_at(path, make_registry(options.get("plugins", ())), pred_options, if_empty="jsonl")

    systems: list[Source] = []
    gold_path = Path(gold) if is_path(gold) else None
    for given in predictions:
        for source in given if isinstance(given, list | tuple) and given and all(map(is_path, given)) else [given]:
            systems += systems_in(Path(source), gold_path, reader_of, notes) if is_path(source) else [source]
    return systems


def stored_corpus(gold: Source, predictions: Sequence[Source], options: ScoreOptions, registry: Registry) -> Corpus:
    """The gold, with a stored layer for each system."""
    gold_options = for_side(options, options.get("gold_format"), options.get("gold_options"))
    pred_options = for_side(options, options.get("pred_format"), options.get("pred_options"))
    systems = named_systems(predictions)
    if not systems:
        if not is_path(gold):
            raise ConfigError("there are no predictions to score", hint="Write score(gold, predicted).")
        _use_last_two_columns(Path(gold), registry, gold_options, pred_options)
        systems = {"predicted": gold}
    gold, systems = with_tag_readers(gold, systems, options)
    corpus_name = name_of(Path(gold)) if is_path(gold) else "gold"
    skip, align = options.get("skip_unknown_documents", False), options.get("align", False)
    reader = as_reader(gold, corpus_name, registry, gold_options)
    systems = on_tokens_of(reader, systems)
    readers = {
        name: as_reader(source, name, registry, pred_options, predictions=True) for name, source in systems.items()
    }
    stored = [Stored(name, own, skip_unknown_documents=skip, align=align) for name, own in readers.items()]
    if alternatives := options.get("alternatives"):
        plain: ReadOptions = {**gold_options, "format": None, "options": {}}
        alternatives_reader = reader_at(Path(alternatives), registry, plain, if_empty="jsonl")
        stored.append(Stored(ALTERNATIVES, alternatives_reader, skip_unknown_documents=skip))
    return Corpus(corpus_name, reader, stored=tuple(stored))


def for_side(options: ScoreOptions, format: str | None, reader_options: Mapping[str, Any] | None) -> ReadOptions:
    return {
        "format": format or options.get("format"),
        "options": {**options.get("options", {}), **(reader_options or {})},
        "encoding": options.get("encoding", "utf-8"),
        "trust_offsets": options.get("trust_offsets", False),
    }


def _use_last_two_columns(path: Path, registry: Registry, gold: ReadOptions, predicted: ReadOptions) -> None:
    format = gold["format"] or recognize(path, registry, encoding=gold["encoding"])
    if format != "conll":
        hint = "Give PRED. Only CoNLL or JSON Lines that holds both the gold and predictions can stand alone."
        raise ConfigError(f"there are no predictions to score, and this is a {format} corpus", path=path, hint=hint)
    gold["format"] = predicted["format"] = "conll"
    named = "tag_column" in {**gold["options"], **predicted["options"]}
    gold_column, predicted_column = (-2, -1) if named else conlleval_columns(path, gold["encoding"])
    gold["options"] = {"tag_column": gold_column, **gold["options"]}
    # Left to itself, the reader would follow a header to the column named `label`, which is the gold.
    predicted["options"] = {"tag_column": predicted_column, **predicted["options"]}
    columns = [side["options"]["tag_column"] for side in (gold, predicted)]
    if Node.of(columns[0]).value == Node.of(columns[1]).value:
        hint = "Name each side's column: --gold-with tag_column=N --pred-with tag_column=M."
        raise ConfigError("one column would be scored against itself", path=path, hint=hint)
