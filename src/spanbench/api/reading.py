"""Reading a corpus from a path, with no config."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, TypedDict, TypeGuard, Unpack

from spanbench.api.plugins import PathLike, make_registry
from spanbench.framework.components import Reader
from spanbench.framework.config.formats import nested_options, reader_for
from spanbench.framework.errors import ConfigError, suggest
from spanbench.framework.input.corpus import Corpus, OpenCorpus, open_corpus
from spanbench.framework.labels import LabelRules
from spanbench.framework.model import RESERVED_LAYERS, Document
from spanbench.framework.notes import Notes
from spanbench.framework.registry import Registry

# What stands for the flags that only choose what a command prints.
_IN_PYTHON = {
    "per_label": "The results always have each label: write results.get(system=..., matcher=..., label='PER'), "
    "or print(spanbench.table(results, per_label=True)).",
    "verbose": "Write print(results) for the findings, and print(spanbench.table(results)) for every matcher and test.",
    "gate": "Write spanbench.check_gates(results, gates='f1>=0.8').",
    "json": "Write results.to_json().",
    "table": "Write spanbench.table(results, 'latex'), or 'markdown', 'csv' or 'json'.",
}


class Frame(Protocol):
    """A data frame of any library."""

    @property
    def columns(self) -> Any: ...


# What is read: a path, a reader, or objects such as records, a Dataset or spaCy Docs.
Source = PathLike | Reader | Frame | Iterable[Any]


class ReadOptions(TypedDict, total=False):
    """How to read a path. `options` are further parameters of its reader, and `plugins` are Python files."""

    format: str | None
    options: Mapping[str, Any]
    encoding: str
    trust_offsets: bool
    map: Mapping[str, str]
    only: Sequence[str]
    ignore_labels: bool
    plugins: Iterable[PathLike]


@dataclass(frozen=True)
class Documents:
    """A checked corpus. Each iteration streams its documents again."""

    _corpus: OpenCorpus = field(repr=False)
    notes: list[str]

    def __iter__(self) -> Iterator[Document]:
        return iter(self._corpus)

    def __len__(self) -> int:
        return len(self._corpus)


def read(path: Source, **options: Unpack[ReadOptions]) -> Documents:
    """Check the corpus at `path`, or the objects in its place, and give its documents, each with its `gold`."""
    check_options(options, ReadOptions)
    notes = Notes()
    corpus = open_corpus(corpus_at(path, make_registry(options.get("plugins", ())), options), notes)
    return Documents(corpus, list(notes))


def corpus_at(source: Source, registry: Registry, options: ReadOptions) -> Corpus:
    name = name_of(Path(source)) if is_path(source) else "corpus"
    return Corpus(name, as_reader(source, name, registry, options), labels=label_rules(options))


def is_path(source: object) -> TypeGuard[PathLike]:
    return isinstance(source, str | os.PathLike)


def as_reader(
    source: Source, name: str, registry: Registry, options: ReadOptions, *, predictions: bool = False
) -> Reader:
    """`name` stands for objects in messages. Their shape tells how to read them, so `format` is for paths alone."""
    if is_path(source):
        # A system that found nothing may well leave an empty file, which any line-based reader can read.
        return reader_at(Path(source), registry, options, if_empty="jsonl" if predictions else None)
    if isinstance(source, Reader):
        return source
    from spanbench.readers.memory.objects import reader_of_objects

    parameters, trust = nested_options(options.get("options") or {}), options.get("trust_offsets", False)
    return reader_of_objects(source, name, parameters, trust_offsets=trust, predictions=predictions)


def reader_at(path: Path, registry: Registry, options: ReadOptions, *, if_empty: str | None = None) -> Reader:
    return reader_for(
        path,
        registry,
        format=options.get("format"),
        encoding=options.get("encoding", "utf-8"),
        trust_offsets=options.get("trust_offsets", False),
        options=options.get("options"),
        if_empty=if_empty,
    )


def label_rules(options: ReadOptions) -> LabelRules:
    only = options.get("only", ())
    return LabelRules(
        map=options.get("map") or {},
        only=(only,) if isinstance(only, str) else tuple(only),
        ignore=options.get("ignore_labels", False),
    )


def check_options(options: Mapping[str, object], allowed: type, more: Iterable[str] = ()) -> None:
    """Python does not check the keys of `**options`, and a misspelt one would change a score in silence."""
    known = {*allowed.__annotations__, *more}
    for key in options:
        if key not in known:
            raise TypeError(f"unexpected keyword argument {key!r}. {_IN_PYTHON.get(key) or suggest(key, known)}")


def name_of(path: Path) -> str:
    """A corpus's or system's name: its file's, without the extension."""
    path = path.absolute()
    if path.is_dir():
        return path.resolve().name
    stem = Path(path.name.removesuffix(".gz")).stem
    # BioCreative gives every gold file this name, in a folder named for the corpus.
    return path.parent.name if stem == "GENE" and path.parent.name else stem


def named_systems(predictions: Sequence[Source], *, unnamed: str = "system") -> dict[str, Source]:
    """A mapping names its own. A path is named for its file, and objects for their place among the predictions."""
    for_paths = iter(system_names([Path(source) for source in predictions if is_path(source)]))
    systems: dict[str, Source] = {}
    for number, source in enumerate(predictions, 1):
        named: Iterable[tuple[Any, Source]]
        if isinstance(source, Mapping) and _names_systems(source):
            named = source.items()
        elif is_path(source):
            named = [(next(for_paths), source)]
        else:
            named = [("predicted" if len(predictions) == 1 else f"{unnamed}{number}", source)]
        for name, system in named:
            if str(name) in (*systems, *RESERVED_LAYERS, ""):
                raise ConfigError(
                    f"a system cannot be named '{name}': it is taken", hint="Give each a name of its own."
                )
            systems[str(name)] = system
    return systems


def _names_systems(mapping: Mapping[Any, Any]) -> bool:
    """A DatasetDict and a single record are mappings too, and are refused when they are read."""
    from spanbench.readers.memory.objects import is_one_source

    return not is_one_source(mapping)


def system_names(paths: Sequence[Path]) -> list[str]:
    """A different name for each file: its stem, or as much of its path as tells it from the others."""
    taken = set(RESERVED_LAYERS)
    names = []
    for path in paths:
        others = {other.absolute() for other in paths} - {path.absolute()}
        parts = path.absolute().parts
        name = name_of(path)
        if name in taken or name in map(name_of, others):
            depths = range(1, len(parts) + 1)
            depth = next(n for n in depths if all(other.parts[-n:] != parts[-n:] for other in others))
            name = "/".join(parts[-depth:])
        unique = next(n for n in (name, *(f"{name}#{i}" for i in range(2, len(paths) + 3))) if n not in taken)
        taken.add(unique)
        names.append(unique)
    return names
