"""The contracts of readers, engines and consumers.

A component is a dataclass. Its fields are its YAML parameters, and its docstring is its help.
"""

import copy
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from spanbench.framework.errors import ConfigError
from spanbench.framework.model import Document, Layer, Mention, Quote, Relation
from spanbench.framework.notes import Notes
from spanbench.framework.results import Results
from spanbench.framework.training_texts import TrainingTexts

if TYPE_CHECKING:
    from cassis import Cas, TypeSystem

    from spanbench.framework.input.files import Probe
    from spanbench.framework.input.record import Record
    from spanbench.framework.registry import Registry


class Component:
    """What all kinds of component share."""

    # Change it when the same parameters start to give other output.
    version: ClassVar[str] = "1"

    def input_paths(self) -> list[Path]:
        """The files and folders that the output depends on: by default, the `Path` parameters."""
        return list(_paths_in(self))


def is_built_in(component: Component) -> bool:
    return type(component).__module__.startswith("spanbench.")


def _paths_in(value: object) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif is_dataclass(value) and not isinstance(value, type):
        yield from _paths_in([getattr(value, each.name) for each in fields(value) if each.init])
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _paths_in(item)


class Reader(Component):
    """A collection reader: streams the documents of a corpus, with their gold."""

    _registered_as = "reader"

    # True for a format that almost anything fits. It is recognised only where no other is.
    last_resort: ClassVar[bool] = False
    # The formats that give way to this one where a path fits both.
    wins_over: ClassVar[tuple[str, ...]] = ()
    # True for a format that cannot be a corpus. It is recognised only where predictions are expected.
    only_predictions: ClassVar[bool] = False
    # True for a format that is not streamed, since to start again would be to do most of the work twice.
    _reads_whole: ClassVar[bool] = False

    def read(self, notes: Notes) -> "Iterable[Document | Cas | Record]":
        """Yield the documents in a fixed order, and count in `notes` whatever is skipped or repaired.

        A run may call this more than once.
        """
        raise NotImplementedError(f"{type(self).__name__} does not define read()")

    def read_predictions(self, notes: Notes) -> "Iterable[Document | Cas | Record]":
        """Read the same format as a system's output, which may have no text of its own."""
        return self.read(notes)

    def annotators(self, notes: Notes) -> Sequence[str]:
        """The people whose work an export holds, for `agree`. The parameter `annotator` picks each by this name."""
        return ()

    @classmethod
    def recognizes(cls, probe: "Probe") -> bool:
        """Whether the probed file or folder is in this format."""
        return False

    @classmethod
    def _recognizes_unclaimed(cls, probe: "Probe") -> bool:
        """Asked only where no reader recognises the path."""
        return False


_AnyReader = TypeVar("_AnyReader", bound=Reader)


def for_annotator(reader: _AnyReader, name: str) -> _AnyReader:
    """The reader with its `annotator` set. Unlike `dataclasses.replace`, this keeps objects that it holds."""
    object.__setattr__(chosen := copy.copy(reader), "annotator", name)
    return chosen


@dataclass(frozen=True, kw_only=True)
class FileReader(Reader):
    """A reader of one file, folder or archive."""

    path: Path
    encoding: str = "utf-8"
    trust_offsets: bool = False


class Engine(Component):
    """An analysis engine: adds one layer to each document.

    It sees the text and its declared input layers, never the gold. Load models lazily, with
    `functools.cached_property`, so that planning a run stays cheap.
    """

    _registered_as = "engine"

    # The input layers, where the config gives no `in`.
    reads: ClassVar[tuple[str, ...]] = ()
    # Whether a few cached documents are tagged again, to see that they still hold. Say False if the engine is paid
    # for or random. With None they are, unless it is one of spanbench's own, whose dependencies are all known.
    spot_check: ClassVar[bool | None] = None

    def check(self, inputs: Sequence[str]) -> None:
        """Raise `ConfigError` if the parameters or the input layers make no sense. Runs before any work."""

    def cache_key(self) -> str | None:
        """Whatever else the output depends on, such as a service's version. With None, it is never cached.

        The cache already heeds the parameters, `input_paths()`, the engine's source and what this imports.
        """
        return ""

    def training_texts(self) -> TrainingTexts:
        """The texts that its model has learnt from, if it comes with one. A run warns when it is scored on them."""
        return TrainingTexts()

    def type_system(self) -> "TypeSystem | None":
        """The UIMA types of its own that the engine adds to `document.cas`."""
        return None

    def annotate(self, document: Document) -> Iterable[Mention | Quote | Relation]:
        """Yield the mentions and relations of the new layer. A `Quote` is placed on the text."""
        raise NotImplementedError(f"{type(self).__name__} does not define annotate()")

    def annotate_batch(self, documents: Sequence[Document]) -> Iterable[Iterable[Mention | Quote | Relation]]:
        """Yield the mentions of each document in turn. Override it where a start is costly.

        Each answer is kept as it is yielded. To fail on one document, yield an iterator that raises.
        """
        return (self.annotate(document) for document in documents)


def refuse_inputs(inputs: Sequence[str]) -> None:
    """For the `check` of an engine that would ignore its input layers."""
    if inputs:
        raise ConfigError("it reads no layers, only the text", hint="Remove its `in`.")


class CasEngine(Engine):
    """An engine written against `cassis.Cas`. The `spanbench.Mention` annotations it adds are its layer."""

    # True for an engine that amends or filters mentions: its layer is all that it leaves in the CAS.
    keeps_inputs: ClassVar[bool] = False

    def process(self, cas: "Cas") -> None:
        raise NotImplementedError(f"{type(self).__name__} does not define process()")

    def annotate(self, document: Document) -> Iterable[Mention]:
        self.process(cas := document.cas)
        for name in ("spanbench.Mention", "spanbench.Relation") if self.keeps_inputs else ():
            for annotation in cas.select(name):
                annotation.layer = None  # What names no layer is the engine's own.
        return ()


@dataclass(frozen=True, kw_only=True)
class Context:
    """What a consumer is told about the corpus that it is about to see, and where its output goes."""

    # The consumer's and the corpus's names in the config.
    name: str
    corpus: str
    # The layers to look at: the consumer's `in`, or those of all engines.
    layers: tuple[str, ...]
    # The consumer's own folder for this corpus, inside the run folder. It is removed if it stays empty.
    folder: Path
    notes: Notes
    results: Results
    registry: "Registry"
    # The layers that each engine reads.
    inputs: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # Whether the gold has relations, and all of them are between concepts.
    gold_links_concepts: bool = False
    # For each layer that is or depends on an oracle's: the parts of the gold that have reached it.
    oracles: Mapping[str, str] = field(default_factory=dict)
    # For sweeps: runs a step on some documents, with the run's cache and workers.
    _run_step: "Callable[[Any, Sequence[Document]], list[Layer]] | None" = field(default=None, repr=False)


class Consumer(Component):
    """A CAS consumer: sees each finished document, with the gold. Each corpus gets a new instance."""

    _registered_as = "consumer"

    @property
    def needs_origins(self) -> bool:
        """Whether each document is to have its `origin`, which takes longer to read."""
        return False

    @property
    def _can_stream(self) -> bool:
        """Whether it may see documents before the corpus is read through, and so be dropped for a new instance."""
        return False

    def check(self, layers: Sequence[str], registry: "Registry") -> None:
        """Raise `ConfigError` if the parameters make no sense. Runs before any work."""

    def begin(self, context: Context) -> None:
        """Called before the first document."""

    def consume(self, document: Document, context: Context) -> None:
        raise NotImplementedError(f"{type(self).__name__} does not define consume()")

    def end(self, context: Context) -> None:
        """Called after the last document."""


class Mergeable(Consumer):
    """A consumer whose instances may each see one shard in a worker, and are then added up in the corpus's order."""

    def _calls_plugins(self, registry: "Registry") -> bool:
        """Their calls may cost or leave a trace, so they get no work that may be thrown away."""
        return False

    def _unmergeable(self, registry: "Registry") -> str | None:
        """What its parameters ask for that needs all documents in one process, if anything."""
        return None

    def _begin_shard(self, context: Context) -> None:
        """In place of `begin`. A shard's instance writes nothing, and gets no `end`."""
        self.begin(context)

    def _summarize(self) -> Any:
        """What it has counted, in a form that can be pickled."""
        raise NotImplementedError

    def _merge(self, summary: Any, context: Context) -> None:
        """In place of `consume`, for the documents of the next shard."""
        raise NotImplementedError


class CasConsumer(Consumer):
    """A consumer written against `cassis.Cas`."""

    def process(self, cas: "Cas", context: Context) -> None:
        raise NotImplementedError(f"{type(self).__name__} does not define process()")

    def consume(self, document: Document, context: Context) -> None:
        self.process(document.cas, context)
