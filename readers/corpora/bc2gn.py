"""BioCreative II gene normalization: a genelist, which gives the genes of each abstract and no offsets."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from spanbench.framework.components import FileReader
from spanbench.framework.errors import CorpusError, excerpt
from spanbench.framework.identifiers import is_identifier, split_identifiers
from spanbench.framework.input.files import File, Probe, files_in
from spanbench.framework.input.record import Record
from spanbench.framework.notes import Notes
from spanbench.readers.formats.table.header import header_in
from spanbench.readers.parsing.corpus_files import by_document, is_documentation

_NAME = re.compile(r"(?=\D*\d)[\w.:()-]+")
# The official scorer compares whole numbers; a data frame with a gap in a column writes 7157.0.
_WHOLE_NUMBER = re.compile(r"\d+(\.0+)?")
_PMID = re.compile(r"(PMID:?|PMC)?\d+(\.0+)?", re.IGNORECASE)
_GENE = re.compile(r"([A-Za-z_ ]+:)?-?\d+(\.0+)?(\(tax: ?\d+\))?", re.IGNORECASE)
_SAMPLED_LINES = 30
_LINE_HINT = "A line is a PMID, a tab and the number of a gene. Further columns are not read."


@dataclass(frozen=True, kw_only=True)
class Bc2gn(FileReader):
    """BioCreative II GN. `path` is the genelist; `texts` is the folder of abstracts, each named PMID.txt."""

    _reads_whole = True

    texts: Path | None = None

    @classmethod
    def recognizes(cls, probe: Probe) -> bool:
        return ".genelist" in probe.suffixes or (len(probe.files) == 1 and _fits(probe.head(probe.files[0])))

    def read(self, notes: Notes) -> Iterator[Record]:
        genelist, beside = self._files()
        listed = self._records(genelist, notes)
        if self.texts is None and not beside:
            yield from listed.values()
            return
        for id, file in _by_pmid(files_in(self.texts) if self.texts else beside, notes).items():
            record = listed.pop(id, None) or Record(id=id, text=None, path=file.path, ids_only=True)
            yield replace(record, text=file.text(self.encoding), sparse=False)
        for id, record in listed.items():
            raise CorpusError(
                f"document {id} has no text: there is no {id}.txt in {self.texts or self.path}",
                path=genelist.path,
                line=record.line,
                hint="Check that the genelist and the abstracts belong together.",
            )

    def read_predictions(self, notes: Notes) -> Iterator[Record]:
        return iter(self._records(self._files()[0], notes).values())

    def _files(self) -> tuple[File, list[File]]:
        """The genelist, and the texts that share a folder or archive with it."""
        files = files_in(self.path)
        genelists = files if len(files) == 1 else [file for file in files if file.suffix == ".genelist"]
        if len(genelists) != 1:
            names = "".join(f", {file.name}" for file in genelists[:3])
            hint = "Name the genelist itself, and the folder of abstracts with --with texts=FOLDER."
            raise CorpusError(f"needs one .genelist file and holds {len(genelists)}{names}", path=self.path, hint=hint)
        return genelists[0], [file for file in files if file not in genelists and _is_text(file)]

    def _records(self, file: File, notes: Notes) -> dict[str, Record]:
        records: dict[str, Record] = {}
        above: list[tuple[int, str]] = []
        for number, line in file.lines(self.encoding):
            cells = _cells(line)
            if not any(cells):
                continue
            if line.lstrip().startswith("#"):
                notes.count("comment lines, skipped", f"line {number}")
            elif _is_row(cells):
                id = _plain(cells[0])
                if id not in records:
                    records[id] = Record(id=id, text=None, path=file.path, line=number, ids_only=True, sparse=True)
                genes = [_plain(gene) for gene in split_identifiers(cells[1]) if is_identifier(gene)]
                records[id].ids += genes
                notes.count("lines with columns after the identifier, which are not read", times=any(cells[2:]))
                notes.count("lines with several identifiers, split", excerpt(cells[1]), times=len(genes) > 1)
                if not genes:
                    notes.count("lines whose identifier means none, such as -1; not scored", f"line {number}")
            elif records or _PMID.fullmatch(cells[0]) or _has_gene_column(line):
                raise _unreadable(file, number, line)
            elif "pmid" in map(str.lower, cells[1:]) and len(cells[0]) < 20 and re.search("[\t,;]", line):
                raise CorpusError("the PMID is not the first column", path=file.path, line=number, hint=_LINE_HINT)
            else:
                above.append((number, line))
        for number, line in above:
            # A header alone is what a system that found nothing writes.
            if not records and not any(cell.lower() == "pmid" for cell in _cells(above[-1][1])):
                raise _unreadable(file, number, line)
            notes.count("lines above the first gene, skipped", f"line {number}")
        return records


def _cells(line: str) -> list[str]:
    # Only two columns are read, and neither can hold a separator.
    separator = "\t" if "\t" in line.strip() else r"\s*[,;|]\s*|\s+"
    return [cell.strip().strip('"').strip() for cell in re.split(separator, line.strip())]


def _has_gene_column(line: str) -> bool:
    """Tells a first row with a damaged PMID from a title, such as "Run 3"."""
    cells = re.split("[\t,;]", line)
    return len(cells) > 1 and _GENE.fullmatch(cells[1].strip(' "')) is not None


def _is_row(cells: list[str]) -> bool:
    if len(cells) < 2 or not _NAME.fullmatch(cells[0]) or not cells[1]:
        return False
    return all(map(_GENE.fullmatch, split_identifiers(cells[1])))


def _plain(name: str) -> str:
    name = unicodedata.normalize("NFKC", name)
    return (name.partition(".")[0].lstrip("0") or "0") if _WHOLE_NUMBER.fullmatch(name) else name


def _is_text(file: File) -> bool:
    return file.suffix == ".txt" and not is_documentation(file)


def _by_pmid(files: list[File], notes: Notes) -> dict[str, File]:
    for file in files:
        if not _is_text(file) and not is_documentation(file):
            notes.count("files of another kind, skipped", file.name)
    return by_document((_plain(PurePosixPath(file.stem).name), file) for file in files if _is_text(file))


def _fits(head: str) -> bool:
    # No row starts with a brace, and splitting one long line of JSON into cells is slow.
    if head.startswith("{") and "\n" not in head.rstrip():
        return False
    lines = [line for line in head.split("\n", _SAMPLED_LINES)[:_SAMPLED_LINES] if any(_cells(line))]
    # NCBI's gene_info and gene2pubmed also start with two numbers, of which the first is a species.
    if not lines or "tax_id" in lines[0]:
        return False
    if header_in(head):  # A table of mentions, perhaps with numbered rows.
        return False
    rows = [_cells(line) for line in lines if not line.lstrip().startswith("#")]
    first = next((index for index, cells in enumerate(rows[:4]) if _is_pair(cells)), None)
    return first is not None and sum(map(_is_pair, rows)) >= 0.7 * (len(rows) - first)


def _is_pair(cells: list[str]) -> bool:
    if not _is_row(cells) or not _PMID.fullmatch(cells[0]) or cells[1] == "0":
        return False
    # With a third whole number, these are more likely the offsets of a mention.
    return not (len(cells) > 2 and (cells[2].isdigit() or _are_decimal_offsets(cells)))


def _are_decimal_offsets(cells: list[str]) -> bool:
    """As `4.0` and `8.0` before a text and a label are. A gene's number before a confidence of `1.0` is not."""
    if len(cells) < 5 or not all(map(_WHOLE_NUMBER.fullmatch, cells[1:3])):
        return False
    return float(cells[1]) < float(cells[2])


def _unreadable(file: File, number: int, line: str) -> CorpusError:
    return CorpusError(f"cannot read the line {excerpt(line)}", path=file.path, line=number, hint=_LINE_HINT)
