"""CoNLL: a token and its tag on each line, and a blank line after each sentence."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path

from spanbench.framework.errors import ConfigError, CorpusError, excerpt
from spanbench.framework.input.files import File, Probe, files_in
from spanbench.framework.input.record import Record
from spanbench.framework.input.tags import OUTSIDE, TagDecoder, has_scheme
from spanbench.framework.model import UNRELATED_SENTENCES
from spanbench.framework.notes import Notes, Routine
from spanbench.readers.formats.conll.blocks import stretches
from spanbench.readers.formats.conll.columns import (
    RANGE_OR_EMPTY_NODE,
    Choice,
    Columns,
    choose_columns,
    gold_and_predicted,
    labels_by_column,
    title_of,
)
from spanbench.readers.formats.conll.draft import Draft
from spanbench.readers.formats.conll.layout import Layout, find_layout, id_in_break, is_break
from spanbench.readers.formats.webanno import is_webanno
from spanbench.readers.parsing.corpus_files import corpus_files, fitting_suffixes
from spanbench.readers.parsing.json_files import json_format
from spanbench.readers.parsing.project_exports import annotators_of, is_project_document, readable_files
from spanbench.readers.parsing.two_sided import TwoSidedReader
from spanbench.readers.parsing.xml_files import root_tag

_DOCUMENT_ID = re.compile(r"# doc_id = (.+)")
# As CoNLL-U and HIPE begin a document.
_NEW_DOCUMENT = re.compile(r"# +(?:newdoc|(?:newdoc id|(?:\w+:)?document_id) *= *(.+))")
# WebAnno TSV 2 passes for CoNLL, but not where it has several tags in a cell.
_STACKED_WEBANNO_2 = re.compile(r"\s*# (?:de\.tudarmstadt|webanno\.custom)\..*\|[BI]-", re.DOTALL)
_SEVERAL_TAGS = re.compile(r"(?:O|[BIESLU]-\S+)(?: (?:O|[BIESLU]-\S+))+")


@dataclass(frozen=True, kw_only=True)
class Conll(TwoSidedReader):
    """CoNLL columns, as in CoNLL-2003, CoNLL-U, GermEval and HIPE.

    A column is named by its header, or counted from 1, or from -1 at the right.
    Token and tag are in the columns that a header names, or else in the first after any token numbers and the last
    that holds tags. `nested_column` holds the tags of nested mentions, and `score_column` each token's confidence.
    The text is the tokens joined by spaces, a sentence a line. Engines get a file with no document breaks a sentence
    at a time, unless `one_document` says that it is a running text. `annotator` picks one from a project's export.
    """

    token_column: int | str | None = None
    tag_column: int | str | None = None
    nested_column: int | str | None = None
    score_column: int | str | None = None
    one_document: bool = False
    annotator: str | None = None
    unfinished: bool = False

    def __post_init__(self) -> None:
        for key in ("token_column", "tag_column", "nested_column", "score_column"):
            if getattr(self, key) == 0:
                raise ConfigError(f"{key} is 0", key=key, hint="Columns count from 1, or from -1 at the right.")

    @classmethod
    def recognizes(cls, probe: Probe) -> bool:
        return bool(fitting_suffixes(probe, _fits, but=".ann"))

    def annotators(self, notes: Notes) -> list[str]:
        return annotators_of(readable_files(files_in(self.path), self.path), notes, unfinished=self.unfinished)

    def read_with_lines(self, notes: Notes) -> Iterator[Record]:
        return self._records(notes, predictions=False, with_lines=True)

    def _labels_by_column(self) -> tuple[dict[str, set[str]], tuple[str, ...]]:
        """The labels under each header, and the headers of the two columns that `conlleval_columns` takes."""
        for file in corpus_files(self.path, self.encoding, _fits, Notes(), annotator=self.annotator):
            if (layout := _layout_of(file, self.encoding)).header and layout.columns > 2:
                pair = layout.last_tags - 1, layout.last_tags
                with suppress(CorpusError):  # It is raised again if these two are all that is read.
                    pair = gold_and_predicted(layout)
                return labels_by_column(layout), tuple(title_of(layout, at) for at in pair)
            break
        return {}, ()

    def _records(self, notes: Notes, *, predictions: bool, with_lines: bool = False) -> Iterator[Record]:
        files = corpus_files(
            self.path,
            self.encoding,
            _fits,
            notes,
            annotator=self.annotator,
            unfinished=self.unfinished,
            predictions=predictions,
        )
        decoder = TagDecoder()
        choice = Choice(
            token=self.token_column, tag=self.tag_column, nested=self.nested_column, score=self.score_column
        )
        for file in files:
            layout = _layout_of(file, self.encoding)
            try:
                columns = choose_columns(layout, choice, notes, predictions=predictions)
            except CorpusError as error:
                raise error.at(file.path) from None
            records = self._documents(file, layout, columns, decoder, notes, with_lines)
            first = list(islice(records, 2))
            # A lone marker at the top breaks nothing, unless it names the document.
            if len(first) == 1 and first[0].id is None and not (self.one_document or is_project_document(file)):
                first[0].metadata[UNRELATED_SENTENCES] = "yes"
            for number, record in enumerate(chain(first, records), 1):
                if record.id is None and (len(files) > 1 or is_project_document(file)):
                    record.id = file.stem if number == 1 else f"{file.stem}/{number}"
                yield record
        decoder.finish(notes)

    def _documents(
        self, file: File, layout: Layout, columns: Columns, decoder: TagDecoder, notes: Notes, with_lines: bool
    ) -> Iterator[Record]:
        tag_at = columns.tags[0]
        sampled_tags = set(layout.column(tag_at))
        notes.count(Routine("header and title lines, skipped"), times=layout.preamble)
        new_draft = partial(Draft, file, columns, decoder, notes, with_lines)
        draft = new_draft(line=1, marked=False)
        in_blocks = layout.is_plain and columns.is_plain and not with_lines
        place = dict.fromkeys(columns.breaks, "")

        def lines_left() -> Iterator[tuple[int, str]]:
            """The numbered lines, but for the plain stretches, which go straight into the current draft."""
            for first, stretch, plain in stretches(file, self.encoding, skip=layout.preamble):
                if not (plain and in_blocks and draft.add_block(stretch, layout.columns)):
                    yield from enumerate(stretch.removesuffix("\n").split("\n"), first)

        for number, line in lines_left():
            fields = layout.split(line)
            if not fields:
                draft.end_sentence()
            elif fields[0][:1] in "-#" and is_break(fields[0]):
                yield from draft.finish()
                draft = new_draft(line=number, marked=True, id=id_in_break(fields[0]))
            elif line.lstrip().startswith("#") and (
                (columns.numbered and fields[0] == "#") or _is_comment(line, fields, layout, tag_at, sampled_tags)
            ):
                if draft.marked and draft.is_empty() and (named := _DOCUMENT_ID.fullmatch(line.strip())):
                    draft.id = named[1]
                elif (new := _NEW_DOCUMENT.fullmatch(line.strip(" \t,;"))) and (new[1] is None or new[1] != draft.id):
                    yield from draft.finish()
                    draft = new_draft(line=number, marked=True, id=new[1])
                else:
                    notes.count("comment lines, skipped", f"line {number}")
            elif not len(fields) == layout.columns > 1:
                raise CorpusError(
                    f"the line {excerpt(line)} has {len(fields)} columns, where {max(layout.columns, 2)} are expected",
                    path=file.path,
                    line=number,
                    hint="Give each token its tag. If a token or a label holds a space, separate the columns by tabs. "
                    "Start a title or a remark with '# '.",
                )
            elif columns.numbered and RANGE_OR_EMPTY_NODE.fullmatch(fields[0]):
                if fields[tag_at] not in (*OUTSIDE, "_", "-"):
                    message = f"the multiword token or empty node {fields[0]} has a tag"
                    raise CorpusError(message, path=file.path, line=number, hint="Put the tags on the words alone.")
                notes.count("multiword tokens and empty nodes, skipped in favour of the words", f"line {number}")
            else:
                for at in columns.breaks:
                    if fields[at] not in ("", place[at]):
                        place[at] = fields[at]
                        draft.end_sentence()
                draft.add(fields, number)
        yield from draft.finish()


def conlleval_columns(path: Path, encoding: str) -> tuple[int, int]:
    """The `tag_column` of the gold and of the predictions, where `path` holds both."""
    for file in corpus_files(path, encoding, _fits, Notes()):
        try:
            return gold_and_predicted(_layout_of(file, encoding))
        except CorpusError as error:
            raise error.at(file.path) from None
    return -2, -1


def _layout_of(file: File, encoding: str) -> Layout:
    layout = find_layout(file.head(encoding))
    cells = layout.column(layout.tag_at) if layout.columns > 1 else []
    # "B-PER O O" would pass for one tag with the label "PER O O".
    if 2 * sum(" " in cell and _SEVERAL_TAGS.fullmatch(cell) is not None for cell in cells) > len(cells):
        hint = "Give --format dataset, and a header such as tokens,gold,bert."
        raise CorpusError("has a sentence's tags in each row, where CoNLL has one tag", path=file.path, hint=hint)
    return layout


def _fits(head: str) -> bool:
    if json_format(head) or is_webanno(head) or _STACKED_WEBANNO_2.match(head):
        return False
    # Looking for columns in the files of an XMI corpus would take longer than reading hundreds of them.
    if (root_tag(head) or "").endswith(":XMI"):
        return False
    layout = find_layout(head)
    if not 2 <= layout.columns <= 20 or layout.regularity < 0.7:
        return False
    tags = layout.column(layout.tag_at)
    schemed = sum(tag in OUTSIDE or re.match("[BIMESLU]($|[-_])|[bi]-", tag) is not None for tag in tags)
    return 2 * schemed >= len(tags)


def _is_comment(line: str, fields: list[str], layout: Layout, tag_at: int, sampled_tags: set[str]) -> bool:
    """A lone "#" and a hashtag are tokens when they have a tag."""
    if len(fields) != layout.columns:
        return not line.lstrip().startswith("#\t") and (line.lstrip().startswith("# ") or not has_scheme(fields[-1]))
    return line.lstrip().startswith("# ") and not has_scheme(fields[tag_at]) and fields[tag_at] not in sampled_tags
