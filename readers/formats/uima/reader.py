"""What the readers of UIMA's formats share: choosing the annotations of a CAS that are its mentions."""

import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import ClassVar

from spanbench.framework.errors import CorpusError, suggest
from spanbench.framework.input.file_names import is_stem_for
from spanbench.framework.input.files import File, files_beside, files_in, is_folder, one_file
from spanbench.framework.input.record import Record
from spanbench.framework.input.shards import Bundle, Reading, ShardedReader, each_file, files_of
from spanbench.framework.model import GOLD
from spanbench.framework.notes import Notes
from spanbench.framework.uima.choice import AnnotationReader, TypeChoice, type_names
from spanbench.framework.uima.external import GOLD_TYPE
from spanbench.framework.uima.scored_types import ReadsTypes
from spanbench.framework.uima.tabled_cas import CasTables, TabledCas
from spanbench.framework.uima.type_table import ANNOTATION, TypeTable
from spanbench.readers.formats.uima.cas_files import unpacked
from spanbench.readers.formats.uima.checks import checked, loading
from spanbench.readers.formats.uima.sources import Sources
from spanbench.readers.parsing.corpus_files import is_documentation
from spanbench.readers.parsing.project_exports import annotators_of, work_of
from spanbench.readers.parsing.xml_files import parse_xml, root_tag

NAMED_ENTITY = "de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity"
_BACKGROUND = (".segmentation.", ".metadata.", ".lexmorph.", ".clarin.webanno.api.")


@dataclass(frozen=True, kw_only=True)
class UimaReader(ShardedReader, ReadsTypes):
    """Mentions are the annotations of `type`, labelled by `feature` and identified by `id_feature`.

    Without `type` they are spanbench's own mentions of `layer`, or else DKPro's NamedEntity. With both, they are
    the annotations of that type as the layer's engine left them. Their other primitive features are attributes,
    and so are the feature paths in `attributes`.
    """

    suffix: ClassVar[str]

    type: str | tuple[str, ...] | None = None
    feature: str | None = None
    id_feature: str | None = None
    layer: str | None = None
    annotator: str | None = None
    typesystem: Path | None = None
    unfinished: bool = False
    attributes: tuple[str, ...] = ()

    @cached_property
    def _choice(self) -> TypeChoice:
        types = type_names(self.type) or (NAMED_ENTITY,)
        paths = type_names(self.attributes)
        guess = len(types) == 1
        return TypeChoice(
            types=types, feature=self.feature, id_feature=self.id_feature, attributes=paths, guess_label=guess
        )

    def is_named(self, type_name: str) -> bool:
        """Whether this type itself is to be scored."""
        return any(f".{type_name}".endswith(f".{name}") for name in (*self._choice.types, *(self.scored_types or ())))

    def is_cas(self, file: File) -> bool:
        raise NotImplementedError

    def common_types(self, files: list[File], descriptors: list[File], notes: Notes) -> tuple[str, ...]:
        """The types of all `files`, where each cannot have its own. `descriptors` are those that came with them."""
        return ()

    def tables(
        self, files: list[File], types: tuple[str, ...], descriptors: list[File], notes: Notes
    ) -> Iterator[CasTables]:
        """The CAS of each of `files`. `types` are the common ones."""
        raise NotImplementedError

    def input_paths(self) -> list[Path]:
        beside = [] if is_folder(self.path) else [file.path for file in self._descriptors(files_in(self.path))]
        return [*super().input_paths(), *beside]

    def declared_types(self, descriptors: list[File], notes: Notes, extra: tuple[str, ...] = ()) -> tuple[str, ...]:
        """The descriptors as XML, once they are known to be usable."""
        from lxml import etree

        from spanbench.framework.uima.typesystem import type_system

        # A project's export has a copy in the zip of each document.
        distinct = {_content(file): file for file in descriptors}
        sources = [etree.tostring(parse_xml(file), encoding="unicode") for file in distinct.values()]
        types = (*dict.fromkeys(sources or [dkpro_descriptor()]), *extra)
        if not descriptors:
            notes.add("there is no TypeSystem.xml, so the types of DKPro Core and spanbench are assumed")
        try:
            with warnings.catch_warnings(action="ignore"):
                type_system(types)
        except Exception as error:  # cassis raises whatever it happens to meet.
            path = descriptors[0].path if descriptors else self.path
            hint = "Export the type system again, as one file without imports."
            raise CorpusError(f"has no usable type system: {error!r}", path=path, hint=hint) from None
        return types

    def _is_scored(self, lineage: tuple[str, ...]) -> bool:
        """Whether annotations of the type with this lineage may become mentions."""
        own = () if self.type else ("spanbench.Mention", "spanbench.Fragment", "spanbench.Argument")
        return any(name in own or self.is_named(name) for name in lineage)

    def _descriptors(self, files: list[File]) -> list[File]:
        if self.typesystem:
            return [one_file(self.typesystem)]
        nearby = files if is_folder(self.path) or len(files) > 1 else files_beside(self.path, ".xml")
        return [file for file in nearby if _is_descriptor(file)]

    def _documents(self, files: list[File], notes: Notes) -> list[File]:
        chosen = []
        for file in files:
            if len(files) == 1 or self.is_cas(file):
                chosen.append(file)
            elif not is_documentation(file) and not _is_descriptor(file):
                notes.count("files of another kind, skipped", file.name)
        if files and not chosen:
            raise CorpusError("holds no file in this format", path=self.path, hint="Check the path and the format.")
        return chosen

    def annotators(self, notes: Notes) -> list[str]:
        files, _ = unpacked(self.path, self.suffix)
        return annotators_of(self._documents(files, Notes()), notes, unfinished=self.unfinished)

    def _open(self, notes: Notes, *, predictions: bool) -> tuple[Reading, dict[str, Bundle]]:
        files, is_project = unpacked(self.path, self.suffix)
        documents = self._documents(files, notes)
        if is_project or self.annotator is not None:
            documents = work_of(
                documents, self.annotator, self.path, notes, predictions=predictions, unfinished=self.unfinished
            )
        descriptors = self._descriptors(files)
        types = self.common_types(documents, descriptors, notes)
        missing = set(self._choice.types if documents else ())
        pinned = [file.pinned() or file for file in descriptors]
        return _Reading(self, types, pinned, Sources(self.layer, predictions, notes), missing), each_file(documents)

    def _record(
        self, cas: TabledCas, sources: Sources, readers: dict[TypeTable, AnnotationReader]
    ) -> tuple[Record, dict[str, str] | None]:
        """The record, and the whole names of the external types that gave its mentions, unless they are our own."""
        from spanbench.framework.input.cas_records import to_lazy_record
        from spanbench.framework.uima.cas import layers_in, metadata_of, undeclared_layers

        if cas.sofa_string is None:
            raise CorpusError("has no text in its initial view", hint="Export the view that holds the text.")
        notes = sources.notes
        for sofa in cas.sofas[1:]:
            notes.count("views other than the initial one, kept but not scored", sofa.sofaID)
        own = layers_in(cas)
        choice, table = self._choice, cas.type_table
        external = self.type or self.feature or self.id_feature or self.attributes
        chosen = None if (own or self.layer) and not external else choice.whole_names(table, cas.index)
        names = list((chosen or {}).values())
        engines, gold_types = own.keys() - {GOLD}, type_names(metadata_of(cas).get(GOLD_TYPE))
        hidden = {NAMED_ENTITY, *names, *gold_types}
        # Beside an engine's work, the annotations that were the gold are written only as mentions.
        wants_gold = self.layer == GOLD or (self.layer is None and not sources.predictions)
        if chosen is None or (names and set(names) == set(gold_types) and engines and wants_gold and GOLD in own):
            if chosen and (self.feature or self.id_feature or self.attributes):
                notes.add("its gold has the labels and identifiers that the run read, whatever feature is named")
            layer = self._layer_name(list(own), sources.predictions)
            for name in undeclared_layers(cas):
                kind = "annotations in a layer that their document does not list, perhaps misspelt; not scored"
                notes.count(kind, f"'{name}'", times=name != layer)
            record = to_lazy_record(cas, own, layer, hidden)
            # The layer that is read takes the gold's place.
            record.other_layers.pop(GOLD, None)
            return record, None
        if self.layer is not None:
            self._layer_name([*own, GOLD], sources.predictions)
        record = to_lazy_record(cas, own, GOLD, hidden)
        record.mentions, record.stated, record.ids, record.relations = [], [], [], []
        record.metadata[GOLD_TYPE] = ",".join(names or choice.types)
        if names:
            if table not in readers:
                # A file may declare only the types that it uses, and so lack those that have the feature.
                if len(names) == len(choice.types):
                    choice.check(table, names)
                readers[table] = AnnotationReader(choice, table, names, notes)
            reader = readers[table]
            layer_read = reader.layer(sources.choose(cas, reader, engines, gold_types))
            record.mentions, record.stated = list(layer_read.mentions), [(None, None)] * len(layer_read.mentions)
            record.relations = list(layer_read.relations)
        return record, chosen

    def _layer_name(self, layers: list[str], predictions: bool) -> str:
        if self.layer is not None:
            if self.layer not in layers:
                raise CorpusError(f"has no layer '{self.layer}'", hint=suggest(self.layer, layers))
            return self.layer
        # As predictions, a guess could score the gold against itself.
        if len(layers) == 1 or (GOLD in layers and not predictions):
            return GOLD if GOLD in layers else layers[0]
        option = "--pred-with" if predictions else "--gold-with"
        hint = f"Name one, as in {option} layer={layers[-1]} (`layer` in a config)."
        raise CorpusError(f"has several layers: {', '.join(layers)}", hint=hint)


@dataclass
class _Reading(Reading):
    reader: UimaReader
    types: tuple[str, ...]
    descriptors: list[File]
    sources: Sources
    # The chosen types that no document so far has, and the annotations of other types.
    missing: set[str]
    unread: Counter[str] = field(default_factory=Counter)

    def records(self, bundles: Mapping[str, Bundle]) -> Iterator[Record]:
        reader, sources, notes, documents = self.reader, self.sources, self.sources.notes, files_of(bundles)
        tables = reader.tables(documents, self.types, self.descriptors, notes)
        readers: dict[TypeTable, AnnotationReader] = {}
        for file, data in zip(documents, tables, strict=True):
            with loading(file):
                cas = checked(data, file, reader._is_scored, notes)
            try:
                record, chosen = reader._record(cas, sources, readers)
            except CorpusError as error:
                raise error.at(file.path) from None
            except (AttributeError, KeyError, TypeError, ValueError) as error:
                # A reference or an array may lead to a structure of any type.
                message = f"is not a usable CAS: a value does not fit its type ({error})"
                raise CorpusError(message, path=file.path, hint="Export it again.") from error
            if record.id is None or not is_stem_for(file.stem, record.id):
                record.id = file.stem
            record.path = file.path
            # A type that is named may go unused; a guessed one must be in use where others are.
            self.missing -= set(self.missing if chosen is None else chosen if reader.type or record.mentions else ())
            self.unread.update(_unread_types(cas, [*(chosen or {}).values(), *(reader.scored_types or ())]))
            yield record

    def merge(self, later: "_Reading") -> None:
        self.sources.merge(later.sources)
        self.missing &= later.missing
        self.unread.update(later.unread)

    def finish(self) -> None:
        reader, sources, notes = self.reader, self.sources, self.sources.notes
        if self.missing and reader.type:
            name = min(self.missing)
            raise CorpusError(f"has no annotation type '{name}'", path=reader.path, hint=suggest(name, self.unread))
        if self.missing and self.unread and reader.scored_types is None:
            hint = f"Name the type to read, as in --with type={self.unread.most_common(1)[0][0]} (`type` in a config)."
            types = ", ".join(sorted(self.unread))
            raise CorpusError(f"has no NamedEntity; its types are {types}", path=reader.path, hint=hint)
        try:
            sources.finish(", ".join(type_names(reader.type)) or "NamedEntity")
        except CorpusError as error:
            raise error.at(reader.path) from None
        for name, times in sorted(self.unread.items()):
            notes.count("annotations of other types, kept but not scored", name.rpartition(".")[2], times=times)


@cache
def dkpro_descriptor() -> str:
    from cassis import load_dkpro_core_typesystem

    return str(load_dkpro_core_typesystem().to_xml())


def _content(file: File) -> bytes:
    with file.open() as stream:
        return stream.read()


def _is_descriptor(file: File) -> bool:
    return file.suffix == ".xml" and (root_tag(file.head()) or "").endswith("typeSystemDescription")


def _unread_types(cas: TabledCas, chosen: Sequence[str]) -> dict[str, int]:
    lineage, endings = cas.type_table.lineage, tuple(f".{name}" for name in chosen)
    return {name: len(ids) for name, ids in cas.index.items() if _is_unread(lineage[name], endings)}


@lru_cache(maxsize=1024)
def _is_unread(lineage: tuple[str, ...], endings: tuple[str, ...]) -> bool:
    background = lineage[0].startswith(("uima.", "spanbench.")) or any(part in lineage[0] for part in _BACKGROUND)
    return ANNOTATION in lineage and not background and not any(f".{each}".endswith(endings) for each in lineage)
