"""JSON Lines with a document on each line, or a JSON array of the same objects."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from spanbench.framework.components import for_annotator
from spanbench.framework.errors import ConfigError, CorpusError, suggest
from spanbench.framework.input.files import File, Probe
from spanbench.framework.input.record import Record
from spanbench.framework.input.shards import Bundle, NeedsWholeCorpus, Reading, ShardedReader, each_file, files_of
from spanbench.framework.input.tags import TagDecoder
from spanbench.framework.limits import limit
from spanbench.framework.notes import Notes
from spanbench.readers.formats.json import doccano, prodigy
from spanbench.readers.formats.json.keys import Keys, how_to_give
from spanbench.readers.formats.json.mapping import NONE, JsonMapping, Offsets, mapping_from
from spanbench.readers.formats.json.records import RecordReader, entries_of
from spanbench.readers.formats.json.spans import SpanReader
from spanbench.readers.formats.json.tools import TOOLS, tool_of
from spanbench.readers.formats.json.unusual_key import unusual_key
from spanbench.readers.parsing.corpus_files import corpus_files, fitting_suffixes
from spanbench.readers.parsing.json_files import is_json, json_format, json_items, key_paths, name

_SUFFIXES = {".jsonl", ".ndjson"}
_PROBED_FILES = 40
# An object on a line of its own, or on one that is longer than the start of the file that is looked at.
_FIRST_OBJECT = re.compile(r"\s*\{.*(?:\} *\n|\Z)")
_PLAIN_DEPTH = 4


@dataclass(frozen=True, kw_only=True)
class Jsonl(ShardedReader):
    """JSON Lines, or a JSON array, with `id`, `text` and `spans`; and the like from doccano, spaCy and Prodigy.

    `field`, `id_field` and `label_field` name the keys that hold the spans, the document's id and a span's label.
    `offsets` is what offsets count. `tags` says whether the spans' labels are tags of tokens, such as B-PER and O.
    `annotator` keeps one person's work. `mapping`, which may be a YAML file, gives paths to the parts of any JSON.
    `tool` names a known tool whose JSON this is, where that is not recognised, or is `none`.
    `class_names` are the tags that the class numbers 0, 1, 2 and so on stand for.
    """

    field: str | None = None
    id_field: str | None = None
    annotator: str | None = None
    label_field: str | None = None
    offsets: Offsets | None = None
    tags: bool | None = None
    mapping: Path | dict[str, Any] | None = None
    tool: str | None = None
    class_names: tuple[str, ...] = ()

    _is_doccano: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if self.tool and self.tool.lower() not in (*TOOLS, NONE):
            raise ConfigError(f"unknown tool '{self.tool}'", key="tool", hint=suggest(self.tool, [*TOOLS, NONE]))
        if self.mapping:
            mapping_from(self.mapping)

    @classmethod
    def recognizes(cls, probe: Probe) -> bool:
        if fitting_suffixes(probe, _fits):
            return True
        # By its name, also an empty or a damaged file, unless it is in another JSON format.
        return bool(probe.suffixes & _SUFFIXES) and not any(map(json_format, probe.heads))

    def annotators(self, notes: Notes) -> list[str]:
        # Nobody has this name, so everyone's work is looked at and passed over.
        reading, bundles = for_annotator(self, "")._open(Notes(), predictions=False)
        return reading.annotators(files_of(bundles), notes)

    def _open(self, notes: Notes, *, predictions: bool) -> tuple["_Reading", dict[str, Bundle]]:
        files, annotator = self._files(notes), self.annotator
        members = {file: doccano.member_of(file) for file in files}
        if by_file := annotator is not None and annotator in members.values() and len(files) > 1:
            for file in files:
                notes.count("files of other annotators, skipped", file.name, times=members[file] != annotator)
            files = [file for file in files if members[file] == annotator]
        return _Reading(self, files, notes, predictions, by_file), each_file(files)

    def _files(self, notes: Notes) -> list[File]:
        fits = _fits if fitting_suffixes(Probe(self.path, self.encoding), _fits) else is_json
        return corpus_files(self.path, self.encoding, fits, notes)

    def _keys(self, keys: Keys) -> Keys:
        if self.id_field:
            keys = replace(keys, id=(self.id_field.lower(),))
        if self.label_field:
            keys = replace(keys, label=() if self.label_field.lower() == "none" else (self.label_field.lower(),))
        return keys


@dataclass(frozen=True, kw_only=True)
class Doccano(Jsonl):
    """doccano's JSONL export, old or current. It is `jsonl`, with offsets that usually count UTF-16 units."""

    _is_doccano: ClassVar[bool] = True

    @classmethod
    def recognizes(cls, probe: Probe) -> bool:
        return False


@dataclass(frozen=True, kw_only=True)
class Spacy(Jsonl):
    """spaCy's training pairs and Doc.to_json, and Prodigy. Another name for `jsonl`, as which it is recognised."""

    @classmethod
    def recognizes(cls, probe: Probe) -> bool:
        return False


class _PlainBlock(NamedTuple):
    records: list[Record]


class _Reading(Reading):
    def __init__(self, reader: Jsonl, files: list[File], notes: Notes, predictions: bool, by_file: bool) -> None:
        """`by_file` says that the files are named for the annotator."""
        self._reader = reader
        self._notes = notes
        self._predictions = predictions
        self._decoder = TagDecoder()
        # Those who did whole files or lines, as opposed to single spans.
        self._authors: set[str] = {reader.annotator or ""} if by_file else set()
        self._tool = self._choose_tool(files)
        self.by_line = len(files) == 1 and _FIRST_OBJECT.match(files[0].head(reader.encoding)) is not None
        # Whether some line was read whose meaning depends on those of other shards.
        self._is_entangled = False
        self._last_keys: tuple[str, ...] = ()
        self._declared = declared = mapping_from(reader.mapping) if reader.mapping else JsonMapping()
        mapping = declared.over(TOOLS[self._tool].mapping) if self._tool else declared
        keys = mapping.keys()
        if self._tool and not declared.id:
            # A tool may give no id, and a script may add one.
            keys = replace(keys, id=tuple(dict.fromkeys(keys.id + Keys.id)))
        keys = reader._keys(keys)
        is_described = self._tool or reader.mapping or reader.field
        if not is_described and (key := unusual_key(files, reader.encoding, predictions=predictions)):
            notes.add(f"has no usual key for spans or tags, so those under '{key}' are read")
            keys = replace(keys, spans=(*keys.spans, key), tags=(*keys.tags, key))
        self._mapped = None
        if self._tool or reader.mapping:
            from spanbench.readers.formats.json.mapped import MappedJson

            self._mapped = MappedJson(mapping, notes, field=reader.field)
        self._spans = SpanReader(
            keys, self._decoder, notes, annotator=reader.annotator, tags=reader.tags, predictions=predictions
        )
        self._maker = RecordReader(
            keys,
            self._spans,
            self._decoder,
            notes,
            field=declared.spans or reader.field,
            offsets=(reader.offsets,) if reader.offsets else mapping.offsets,
            needs_id=bool(reader.id_field or declared.paths(("id",))),
            class_names=reader.class_names,
            predictions=predictions,
            mapped_span=self._mapped.span if self._mapped else None,
        )

    def records(self, bundles: Mapping[str, Bundle]) -> Iterator[Record]:
        annotated = False
        # Objects with no key for spans wait until it is known whether the corpus is plain text.
        waiting: list[Record] = []
        for record in self._merged(files_of(bundles)):
            if record.annotated and not waiting:
                annotated = True
                yield record
                continue
            waiting.append(record)
            self._is_entangled = True
            if annotated := annotated or record.annotated:
                yield from (_as_annotated(record, self._notes) for record in waiting)
                waiting = []
        if waiting:
            try:
                self._maker.check_plain_text(has_text=any(record.text is not None for record in waiting))
            except CorpusError as error:
                raise error.at(self._reader.path) from None
        yield from waiting

    def merge(self, later: "_Reading") -> None:
        if later._is_entangled or self._mapped:
            raise NeedsWholeCorpus("mapped JSON, Prodigy's passes and lines with no key for spans are read as a whole")
        self._authors |= later._authors
        self._spans.annotators |= later._spans.annotators
        self._spans.labels |= later._spans.labels
        self._maker.merge(later._maker, same_file=self.by_line)
        self._decoder.merge(later._decoder)

    def finish(self) -> None:
        try:
            self._check_annotators()
            self._maker.finish()
        except CorpusError as error:
            raise error.at(self._reader.path) from None
        if self._mapped:
            self._mapped.finish(self._declared)
        self._spans.finish()
        self._decoder.finish(self._notes)

    def annotators(self, files: list[File], notes: Notes) -> list[str]:
        """Those whom lines or spans name, or else doccano's members, each of whom has a file."""
        marked = {file: sum(len(record.mentions) for record in self._merged([file])) for file in files}
        if len(named := self._spans.annotators | self._authors) > 1 or len({f.path.parent for f in files}) > 1:
            return sorted(named)
        members = {name: file for file in files if (name := doccano.member_of(file))}
        if named or len(members) < 2:
            return sorted(named)
        for name, file in members.items():
            notes.count("members who marked nothing, left out", name, times=not marked[file])
        return [name for name, file in members.items() if marked[file]]

    def _choose_tool(self, files: list[File]) -> str | None:
        reader = self._reader
        if reader.tool:
            return None if reader.tool.lower() == NONE else reader.tool.lower()
        # A file with no spans may show no sign.
        for head in (file.head(reader.encoding) for file in files[:_PROBED_FILES]):
            if tool := tool_of(head):
                own = str(TOOLS[tool].mapping.spans).lower()
                # Where a script added a tool's output to the gold's records, the gold is what was there before.
                others = key_paths(head) & set(Keys.spans) - {own, "label", "labels"}
                if reader.field.lower() != own if reader.field else others and not self._predictions:
                    return None
                self._notes.add(f"read as the JSON of {TOOLS[tool].title}")
                return tool
        return None

    def _check_format(self, file: File) -> None:
        if self._reader.mapping or self._reader.tool:
            return
        head = file.head(self._reader.encoding)
        if (format := json_format(head)) not in (None, "jsonl"):
            raise CorpusError(f"is in the format {format}", path=file.path, hint=f"Give --format {format}.")
        if self._tool and (tool := tool_of(head)) not in (None, self._tool):
            raise CorpusError(f"is from {tool}, among files from {self._tool}", path=file.path, hint="Keep them apart.")

    def _merged(self, files: list[File]) -> Iterator[Record]:
        members = doccano.MemberCheck(files, predictions=self._predictions)
        # From the first line with an `_input_hash` on, any later line may add to an earlier one.
        held: list[tuple[Record, str | None]] = []
        for file in files:
            self._check_format(file)
            self._maker.used_key = None
            for line, item in self._items(file):
                if isinstance(item, _PlainBlock):
                    if held:
                        held += ((record, None) for record in item.records)
                    else:
                        yield from item.records
                    continue
                try:
                    entries = entries_of(item)
                    self._last_keys = tuple(entries)
                    if not self._is_wanted(entries, line):
                        continue
                    input_hash = None if entries.get("_input_hash") is None else name(entries["_input_hash"])
                    record = self._maker.record(entries)
                    record.path, record.line = file.path, line
                    self._mind_doccano(record, item, file, members)
                except CorpusError as error:
                    raise error.at(file.path, line) from None
                if held or input_hash:
                    held.append((record, input_hash))
                else:
                    yield record
        self._is_entangled |= bool(held)
        yield from prodigy.merge_passes(held, self._notes)

    def _items(self, file: File) -> Iterator[tuple[int, Any]]:
        reader = self._reader
        if self._mapped:
            return self._mapped.items(file, reader.encoding)
        options = reader.field, reader.id_field, reader.label_field, reader.offsets, reader.tags, reader._is_doccano
        shortcut = None if any(options) else partial(self._plain_block, file)
        return json_items(file, reader.encoding, shortcut=shortcut)

    def _plain_block(self, file: File, lines: list[str], first: int) -> _PlainBlock | None:
        """Only with the keys of the line before, and with labels that the general way has met and accepted."""
        if self._maker.used_key is None or limit("nesting") < _PLAIN_DEPTH:
            return None
        from spanbench.readers.formats.json.plain_lines import shape_of

        if (shape := shape_of(self._last_keys, self._maker.used_key)) is None:
            return None
        records = shape.records(lines, first, file.path, self._spans.labels - {"O"}, self._notes)
        return None if records is None else _PlainBlock(records)

    def _is_wanted(self, entries: dict[str, Any], line: int) -> bool:
        if prodigy.is_rejected(entries):
            self._notes.count("documents that were rejected or ignored in Prodigy, skipped", f"line {line}")
            return False
        if entries.get("_annotator_id") is not None:
            self._authors.add(author := name(entries["_annotator_id"]))
            if self._reader.annotator not in (None, author):
                self._notes.count("lines of other annotators, skipped")
                return False
        return True

    def _mind_doccano(self, record: Record, item: Any, file: File, members: doccano.MemberCheck) -> None:
        if self._mapped or not isinstance(item, dict):
            return
        surely = self._reader._is_doccano or not doccano.SIGNS.isdisjoint(item)
        # Its current exports have one of these keys. The old ones were not split by member.
        is_alike = "label" in item or "relations" in item
        if is_alike:
            members.add(record, file)
        # Offsets that were worked out from tokens count characters, and a stated text is checked by itself.
        if (surely or is_alike) and self._reader.offsets is None and {text for text, _ in record.stated} == {None}:
            doccano.choose_unit(record, self._notes, surely_doccano=surely, predictions=self._predictions)

    def _check_annotators(self) -> None:
        wanted, found = self._reader.annotator, self._spans.annotators | self._authors
        if wanted is not None and wanted not in found:
            hint = suggest(wanted, found) if found else "An annotator is a `user`, an `_annotator_id` or a file's name."
            raise CorpusError(f"has no span by the annotator '{wanted}'", hint=hint)
        if wanted is None and len(found) > 1:
            self._notes.add(
                f"the spans of {len(found)} annotators ({', '.join(sorted(found))}) are read as one layer; "
                f"to read one's alone, give {how_to_give('annotator=NAME', predictions=self._predictions)}"
            )


def _fits(head: str) -> bool:
    format = json_format(head)
    return format == "jsonl" or (format is None and tool_of(head) is not None)


def _as_annotated(record: Record, notes: Notes) -> Record:
    if not record.annotated:
        notes.count("documents with no key for spans, taken as having no mentions", f"line {record.line}")
        record.annotated = True
    return record
