"""WebAnno TSV 3, as WebAnno and INCEpTION write it: the spans of one layer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from spanbench.framework.errors import CorpusError, excerpt, suggest
from spanbench.framework.identifiers import is_identifier
from spanbench.framework.input.files import File, Probe, files_in
from spanbench.framework.input.record import Record
from spanbench.framework.input.units import Unit, converter
from spanbench.framework.model import UNLABELED, Mention, Span
from spanbench.framework.notes import Notes
from spanbench.framework.tokens import ListedTokens
from spanbench.readers.parsing.corpus_files import corpus_files, fitting_suffixes
from spanbench.readers.parsing.passages import GapBudget, Piece
from spanbench.readers.parsing.project_exports import annotators_of, readable_files
from spanbench.readers.parsing.two_sided import TwoSidedReader

_FORMAT = re.compile(r'^[ "]*#FORMAT=WebAnno TSV 3', re.IGNORECASE | re.MULTILINE)
_LAYER = re.compile(r"#T_(SP|CH|RL)=(.+)", re.IGNORECASE)
_TEXT = re.compile(r" *#Text=(.*)", re.IGNORECASE | re.DOTALL)
_ROW = re.compile(r" *\d+-\d+(\.\d+)? *\t *(\d{1,12})-(\d{1,12}) *\t")
_STACKED = re.compile(r"(?:\\.|[^|])+")
_NUMBERED = re.compile(r"((?:\\.|[^\\])*?)(?:\[(\d+)\])?\\?")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}
# Layers that nearly every project has, and that hold no mentions.
_BACKGROUND = (".segmentation.", ".lexmorph.")
_EXPORT_AGAIN = "Export it again. A spreadsheet or an editor may have changed it."
# A spreadsheet cannot save the format whole, since it takes a token's number and offsets, such as 1-2, for dates.
_SPREADSHEET_MARKS = {
    "its cells are in quotes": re.compile(r' *"(#|\d+-\d+)'),
    "its cells are separated by commas or semicolons": re.compile(r" *\d+-[\d.]+[,;]"),
    "a token's number or offsets have become a date": re.compile(
        r"([^\t]*\t)? *(\d{1,2}[-. ]+[^\W\d]{3}|[^\W\d]{3}[-. ]+\d{1,4}|\d{1,4}([-./]\d{1,4}){2}) *\t"
    ),
}


@dataclass(frozen=True, kw_only=True)
class WebAnnoTsv(TwoSidedReader):
    """WebAnno TSV 3: a file, or a folder or zip of them, each named by its file.

    Mentions are the spans of the layer `type`, labelled by `feature` and identified by `id_feature`. Without `type`
    they are DKPro's NamedEntity, or the only layer of spans. `annotator` picks one from a project's export.
    """

    type: str | None = None
    feature: str | None = None
    id_feature: str | None = None
    annotator: str | None = None
    unfinished: bool = False

    @classmethod
    def recognizes(cls, probe: Probe) -> bool:
        return bool(fitting_suffixes(probe, is_webanno))

    def annotators(self, notes: Notes) -> list[str]:
        return annotators_of(readable_files(files_in(self.path), self.path), notes, unfinished=self.unfinished)

    def _records(self, notes: Notes, *, predictions: bool) -> Iterator[Record]:
        files = corpus_files(
            self.path,
            self.encoding,
            is_webanno,
            notes,
            annotator=self.annotator,
            unfinished=self.unfinished,
            predictions=predictions,
        )
        headers = [_header(file, self.encoding) for file in files]
        try:
            # A file declares only the layers and features that it uses, so all of them decide together.
            wanted = self._wanted([layer for header in headers for layer in header], notes)
        except CorpusError as error:
            raise error.at(self.path) from None
        gaps = GapBudget()
        for file, header in zip(files, headers, strict=True):
            yield _Document(file, header, wanted, notes).read(self.encoding, gaps)

    def _wanted(self, layers: "list[_Layer]", notes: Notes) -> "_Wanted":
        name = self._layer_name(sorted({layer.name for layer in layers if layer.holds_spans}))
        features = list(dict.fromkeys(key for layer in layers if layer.name == name for key in layer.plain_features))
        for named in (self.feature, self.id_feature):
            if named and features and named not in features:
                raise CorpusError(f"its layer {_short(name)} has no feature '{named}'", hint=suggest(named, features))
        identifier = self.id_feature or "identifier"
        others = [feature for feature in features if feature != identifier]
        label = self.feature or next((feature for feature in ("value", "label") if feature in others), None)
        if label is None and name.endswith(".NamedEntity"):
            label = "value"
        elif label is None and len(others) > 1:
            hint = "Name the one that is the label, as in --with feature=NAME (`feature` in a config)."
            raise CorpusError(f"its layer {_short(name)} has several features: {', '.join(others)}", hint=hint)
        elif label is None and others:
            label = others[0]
            notes.add(f"the label is the feature '{label}' of the layer {_short(name)}")
        for layer in layers:
            if layer.name != name:
                notes.add(f"the layer {_short(layer.name)} is not read")
            for feature in layer.features if layer.name == name else ():
                if feature and feature not in (label, identifier):
                    notes.add(f"the feature '{_short(feature)}' of the layer {_short(name)} is not read")
        return _Wanted(name, label, identifier)

    def _layer_name(self, names: list[str]) -> str:
        if self.type:
            fitting = [name for name in names if f".{name}".endswith(f".{self.type}")]
            if not fitting and names:
                raise CorpusError(f"has no layer of spans '{self.type}'", hint=suggest(self.type, map(_short, names)))
        else:
            fitting = [name for name in names if name.endswith(".NamedEntity")]
            fitting = fitting or [name for name in names if not any(part in name for part in _BACKGROUND)]
        if len(fitting) > 1:
            hint = f"Name the one to read, as in --with type={fitting[0]} (`type` in a config)."
            raise CorpusError(f"has several layers of spans: {', '.join(map(_short, fitting))}", hint=hint)
        return fitting[0] if fitting else ""


def is_webanno(head: str) -> bool:
    return _FORMAT.search(head[:500]) is not None


class _Layer(NamedTuple):
    name: str
    holds_spans: bool
    # A column each. A layer with no feature has one column, with an empty name.
    features: list[str]

    @property
    def plain_features(self) -> list[str]:
        """Without slots, which take two columns: the roles, and their targets."""
        pairs = zip(["", *self.features], self.features, strict=False)
        return [key for before, key in pairs if key and not (key.startswith("ROLE_") or before.startswith("ROLE_"))]


class _Wanted(NamedTuple):
    layer: str
    label: str | None
    identifier: str


def _header(file: File, encoding: str) -> list[_Layer]:
    head = file.head(encoding)
    if not is_webanno(head):
        hint = "In INCEpTION or WebAnno, export it as WebAnno TSV 3."
        raise CorpusError("does not begin with #FORMAT=WebAnno TSV 3", path=file.path, hint=hint)
    layers = []
    for line in head.split("\n"):
        if declared := _LAYER.fullmatch(line.strip()):
            name, *features = map(str.strip, declared[2].split("|"))
            layers.append(_Layer(name, declared[1].upper() == "SP", features or [""]))
    return layers


class _Token(NamedTuple):
    span: Span
    text: str
    line: int


class _Document:
    """One file being read. Offsets count UTF-16 units until the text is whole."""

    def __init__(self, file: File, header: list[_Layer], wanted: _Wanted, notes: Notes) -> None:
        self._file, self._wanted, self._notes = file, wanted, notes
        self._columns: dict[str, int] = {}
        self._width = 3
        for layer in header:
            if layer.name == wanted.layer:
                kept = layer.plain_features or [""]
                if kept[0] not in layer.features:
                    problem = f"its layer {_short(layer.name)} has only slots, which do not show where its spans are"
                    raise CorpusError(problem, path=file.path, hint="Export it as UIMA CAS XMI.")
                self._columns = {key: at for at, key in enumerate(layer.features, self._width) if key in kept}
            self._width += len(layer.features)
        self._sentences: list[Piece] = []
        self._text_lines: list[str] = []
        self._tokens: list[_Token] = []
        # By number, or else by place: a mention so far, its first line, and how many tokens there were at its last.
        self._mentions: dict[object, tuple[Mention, int, int]] = {}

    def read(self, encoding: str, gaps: GapBudget) -> Record:
        number = None
        try:
            lines = self._file.lines(encoding)
            for number, line in takewhile(lambda numbered: not is_webanno(numbered[1]), lines):
                self._add_line(line, number, is_above=True)
            for number, line in lines:
                self._add_line(line, number)
            if self._text_lines:
                raise CorpusError("ends with a sentence that has no tokens", hint="Check that the file is whole.")
            number = None
            return self._record(gaps.lay_out(self._sentences, _width).text)
        except CorpusError as error:
            raise error.at(self._file.path, number) from None

    def _add_line(self, line: str, number: int, *, is_above: bool = False) -> None:
        if text := _TEXT.match(line):
            # A tab in the text is escaped, so these are a spreadsheet's empty cells.
            self._text_lines.append(_unescaped(text[1].rstrip("\t")))
        elif row := _ROW.match(line):
            self._add_row(line.split("\t"), (int(row[2]), int(row[3])), number, is_part=bool(row[1]))
        elif is_above:
            self._notes.count("lines above the header, skipped", times=bool(line.strip()))
        elif not line.lstrip().startswith("#") and line.strip():
            cause = next((f": {mark}" for mark, sign in _SPREADSHEET_MARKS.items() if sign.match(line)), "")
            raise CorpusError(f"{excerpt(line)} is neither a token nor a sentence{cause}", hint=_EXPORT_AGAIN)
        elif line.strip() and not re.match(r"#(FORMAT=|T_..=|Sentence\.id=)", line.strip(), re.IGNORECASE):
            self._notes.count("comment lines, skipped", f"line {number}")

    def _add_row(self, cells: list[str], span: Span, number: int, *, is_part: bool) -> None:
        # A row ends with a tab, after which there is no cell.
        cells = cells if cells[-1].strip() else cells[:-1]
        if len(cells) < self._width or any(map(str.strip, cells[self._width :])):
            found = len("\t".join(cells).rstrip().split("\t"))
            raise CorpusError(f"has {found} columns, where the header declares {self._width}", hint=_EXPORT_AGAIN)
        if self._text_lines:
            # A sentence ends with its last token.
            self._sentences.append(Piece(span[0], "\n".join(self._text_lines).rstrip(" ")))
            self._text_lines = []
        if not is_part:
            self._tokens.append(_Token(span, cells[2], number))
        stacks = {key: _stack(cells[at]) for key, at in self._columns.items()}
        for level in range(max(map(len, stacks.values()), default=0)):
            values = {key: stack[level] for key, stack in stacks.items() if level < len(stack)}
            group = next((group for _, group in values.values() if group), None)
            self._add_span(span, {key: value for key, (value, _) in values.items()}, group or (number, level), number)

    def _add_span(self, span: Span, values: dict[str, str], key: object, line: int) -> None:
        layer, label, identifier = self._wanted
        ids = tuple(filter(is_identifier, [values.get(identifier, "")]))
        mention = Mention(*span, (values.get(label) or UNLABELED) if label else _short(layer), ids)
        if key in self._mentions:
            earlier, line, tokens = self._mentions[key]
            if earlier.label != mention.label or len(self._tokens) > tokens + 1:
                problem = f"the number [{key}] is also on line {line}, with another label or with other tokens between"
                raise CorpusError(problem, hint="Give each mention of a document a number of its own.")
            mention = earlier._replace(begin=min(earlier.begin, span[0]), end=max(earlier.end, span[1]))
        self._mentions[key] = (mention, line, len(self._tokens))

    def _record(self, text: str) -> Record:
        convert, spans = converter(Unit.UTF16, text), []
        for token in self._tokens:
            span = convert(*token.span)
            if span is None or text[span[0] : span[1]].strip() not in (token.text.strip(), _unescaped(token.text)):
                problem = f"the token {excerpt(token.text)} is not at {token.span[0]}-{token.span[1]} of the #Text"
                raise CorpusError(problem, line=token.line, hint=f"Offsets count UTF-16 units. {_EXPORT_AGAIN}")
            spans.append(span)
        if spans and (rest := text[spans[-1][1] :].strip()):
            raise CorpusError(
                f"has no tokens for its last words, {excerpt(rest)}", hint="Check that the file is whole."
            )
        record = Record(id=self._file.stem, text=text, path=self._file.path, units=(Unit.UTF16,))
        record.tokens = ListedTokens(spans)
        for mention, line, _ in self._mentions.values():
            self._notes.count(f"spans with no label, given the label {UNLABELED}", times=mention.label == UNLABELED)
            record.add(mention, line=line)
        return record


def _stack(cell: str) -> list[tuple[str, str | None]]:
    """The annotations in a cell: each one's value, and the number that joins its rows."""
    if (cell := cell.strip()) in ("_", ""):
        return []
    parts = filter(None, map(_NUMBERED.fullmatch, _STACKED.findall(cell)))
    return [("" if part[1] in ("*", "_") else _unescaped(part[1]).strip(), part[2]) for part in parts]


def _unescaped(text: str) -> str:
    def character(found: re.Match[str]) -> str:
        return chr(int(found[1][1:], 16)) if len(found[1]) > 1 else _CONTROLS.get(found[1], found[1])

    if "\\" not in text:
        return text
    # Versions before 3.2 write an emoji as two escapes.
    return _ESCAPE.sub(character, text).encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def _width(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _short(name: str) -> str:
    return name.rpartition(".")[2]
