"""Lexicons: NCBI gene_info, the BioCreative list (an identifier, then names) and plain lists of names."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Literal, get_args

from spanbench.framework.errors import ConfigError, CorpusError, excerpt, suggest
from spanbench.framework.input.files import one_file

LexiconFormat = Literal["gene_info", "biocreative", "plain"]
_Line = tuple[int, str]

_PROBED_LINES = 200
_SEPARATORS = "\t;,|"
# 672, HGNC:1100, ENSG00000012048. A symbol such as BRCA1 has too few digits to pass.
_IDENTIFIER = re.compile(r"\d+|[A-Za-z]+:[\w:.-]+|[A-Za-z_]+\d{5,}(?:\.\d+)?", re.ASCII)
# A spreadsheet's #N/A or #REF! in the first cell does not make the row a comment.
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?])")
_HEADING = re.compile(
    r"(?:(?:entrez|ncbi|hgnc|official|approved|gene)[ _-]?)*(?:id|identifier|name|symbol|term|gene|entrez)s?",
    re.IGNORECASE,
)
# In NCBI's order, which a file that lost its header to `grep` still has.
_GENE_INFO_COLUMNS = (
    *("tax_id", "GeneID", "Symbol", "LocusTag", "Synonyms", "dbXrefs", "chromosome", "map_location"),
    *("description", "type_of_gene", "Symbol_from_nomenclature_authority"),
    *("Full_name_from_nomenclature_authority", "Nomenclature_status", "Other_designations"),
    *("Modification_date", "Feature_type"),
)
# Older releases lack the last columns, which hold no names.
_NEEDED_COLUMNS = 14
_GENE_TYPES = (
    *("protein-coding", "pseudo", "ncRNA", "tRNA", "rRNA", "snRNA", "scRNA", "snoRNA", "miscRNA"),
    *("transposon", "biological-region", "other", "unknown"),
)


@dataclass(frozen=True, slots=True, kw_only=True)
class LexiconRow:
    """One row of a lexicon. Only gene_info tells a symbol and descriptions apart from synonyms."""

    id: str | None = None
    symbol: str | None = None
    synonyms: tuple[str, ...] = ()
    descriptions: tuple[str, ...] = ()
    # On the cytogenetic map, such as 17q21.31.
    location: str | None = None

    def names(self, *, descriptions: bool = True) -> tuple[str, ...]:
        """Each distinct name, the official symbol first."""
        names = (self.symbol, *self.synonyms, *(self.descriptions if descriptions else ()))
        return tuple(dict.fromkeys(filter(None, names)))


def read_lexicon(
    path: Path,
    *,
    format: LexiconFormat | None = None,
    encoding: str = "utf-8",
    taxon: int | None = None,
    gene_types: Collection[str] = (),
) -> Iterator[LexiconRow]:
    """Stream the entries of a lexicon. One that yields none, or has a malformed row, is an error.

    `taxon` and `gene_types` select rows of gene_info.
    """
    if format not in (None, *get_args(LexiconFormat)):
        hint = suggest(str(format), get_args(LexiconFormat))
        raise ConfigError(f"unknown lexicon format '{format}'", key="format", hint=hint)
    for gene_type in gene_types:
        if gene_type.lower() not in map(str.lower, _GENE_TYPES):
            hint = suggest(gene_type, _GENE_TYPES)
            raise ConfigError(f"unknown gene type '{gene_type}'", key="gene_types", hint=hint)
    try:
        entries = _entries(_lines(path, encoding), format, taxon, {kind.lower() for kind in gene_types})
        first = next(entries, None)
        if first is None:
            raise CorpusError("holds no names", hint="Check that it is the right file, and whole.")
        yield first
        yield from entries
    except CorpusError as error:
        raise error.at(path) from None


def read_word_list(path: Path, *, encoding: str = "utf-8") -> list[str]:
    """Every word of a list with one a line, such as a stop list. It may be empty, and has no heading."""
    try:
        return list(_words(_lines(path, encoding)))
    except CorpusError as error:
        raise error.at(path) from None


def _lines(path: Path, encoding: str) -> Iterator[_Line]:
    """The lines that are neither empty rows nor comments. gene_info's header only looks like a comment."""
    for number, line in one_file(path).lines(encoding):
        if "\0" in line:
            hint = "Save it as UTF-8 text, or give its `encoding`, such as utf-16-le."
            raise CorpusError(f"is not {encoding} text", line=number, hint=hint)
        # Files joined with `cat` have a byte-order mark in the middle.
        line = line.removeprefix("\ufeff")
        content = line.lstrip(_SEPARATORS + ' "\xa0')
        if content and (not _COMMENT.match(content) or _is_header(line)):
            yield number, line


def _entries(
    lines: Iterator[_Line], format: LexiconFormat | None, taxon: int | None, gene_types: set[str]
) -> Iterator[LexiconRow]:
    head = list(islice(lines, _PROBED_LINES))
    if not head:
        return iter(())
    texts = [text for _, text in head]
    separator = _separator(texts)
    chosen = format or _recognize(texts, separator)
    if chosen == "gene_info":
        # Short rows above the table are its title.
        rows = (sum(map(bool, _cells(line, separator))) > 2 for line in head)
        start = next((index for index, is_row in enumerate(rows) if is_row), 0)
        return _gene_info(chain(head[start:], lines), separator, taxon, gene_types)
    if taxon is not None or gene_types:
        key = "gene_types" if gene_types else "taxon"
        raise ConfigError(f"`{key}` needs gene_info, not a {chosen} list", key=key, hint="Remove it.")
    if chosen == "biocreative":
        return _biocreative(chain(head, lines), separator, any_identifier=format is not None)
    return _plain(chain(head, lines))


def _separator(texts: Sequence[str]) -> str:
    """The separator that most often ends the first cell. Names hold commas, but never tabs."""
    if 2 * sum("\t" in text.strip() for text in texts) >= len(texts):
        return "\t"
    firsts = [hit.group() for text in texts if (hit := re.search(f"[{_SEPARATORS}]", text))]
    return max(_SEPARATORS, key=firsts.count)


def _cells(line: _Line, separator: str) -> list[str]:
    number, text = line
    if '"' not in text:
        return [*map(str.strip, text.split(separator))]
    if separator == "\t":
        # Tab-separated lexicons have stray quotes, at which a CSV parser would join cells.
        return [_unquoted(cell) for cell in text.split(separator)]
    if text.count('"') % 2 or len(text) > csv.field_size_limit():
        raise CorpusError("a quote is not closed", line=number, hint="Keep each entry on one line.")
    return [cell.strip() for cell in next(csv.reader([text], delimiter=separator, skipinitialspace=True))]


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    return cell[1:-1].replace('""', '"').strip() if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def _column_key(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _is_header(text: str) -> bool:
    """Whether a line is gene_info's header, perhaps with fewer columns or in another order."""
    if "symbol" not in text.lower():
        return False
    known = _header_keys(text) & set(map(_column_key, _GENE_INFO_COLUMNS))
    # With just these two, the file may as well be a BioCreative list under a header.
    return {"geneid", "symbol"} < known


def _header_keys(text: str) -> set[str]:
    return {_column_key(cell) for cell in re.split(f"[{_SEPARATORS}]", text)} - {""}


def _is_gene_row(cells: Sequence[str]) -> bool:
    return len(cells) > 2 and cells[0].isdigit() and cells[1].isdigit()


def _recognize(texts: Sequence[str], separator: str) -> LexiconFormat:
    for header in filter(_is_header, texts):
        if others := _header_keys(header) - set(map(_column_key, _GENE_INFO_COLUMNS)):
            raise CorpusError(
                f"looks like gene_info, but has other columns too: {', '.join(sorted(others))}",
                hint="Set `format` to gene_info to read NCBI's columns alone.",
            )
        return "gene_info"
    # A separator between quotes ends no cell. A stray quote is for the chosen format to judge.
    unquoted = (re.sub('"[^"]*"', lambda hit: hit.group().replace(separator, " "), text) for text in texts)
    rows = [[cell for part in text.split(separator) if (cell := _unquoted(part))] for text in unquoted]
    table = [row for row in rows if len(row) > 1]
    if table and (separator == "\t" or 2 * len(table) >= len(rows)):
        if all(_is_gene_row(row) and len(row) >= _NEEDED_COLUMNS for row in table):
            return "gene_info"
        # A number in the second cell is an offset, a count, or the rest of "1,25-dihydroxyvitamin D".
        fitting = [row for row in table if _IDENTIFIER.fullmatch(row[0]) and not re.match(r"\d+\b", row[1])]
        if 2 * len(fitting) >= len(table):
            return "biocreative"
        doubt = separator.join(table[0])
    elif 2 * sum(bool(re.match(r"\s*(?:\d+(?:\s|$)|[<{])", text)) for text in texts) > len(texts):
        doubt = texts[0]
    else:
        return "plain"
    raise CorpusError(
        f"cannot tell the lexicon's format from lines such as {excerpt(doubt)}",
        hint="Set `format` to plain if each whole line is a name, or to biocreative if it is an "
        "identifier and then names, separated by tabs.",
    )


def _gene_info(lines: Iterable[_Line], separator: str, taxon: int | None, gene_types: set[str]) -> Iterator[LexiconRow]:
    columns = [_column_key(name) for name in _GENE_INFO_COLUMNS[:_NEEDED_COLUMNS]]
    widest = len(_GENE_INFO_COLUMNS)
    seen: set[str] = set()
    kept = False
    for line in lines:
        cells = _cells(line, separator)
        if not cells[0].isdigit() and _is_header(line[1]):
            columns = [_column_key(cell) for cell in cells]
            while not columns[-1]:
                columns.pop()
            widest = len(columns)
            _check_filters(columns, taxon, gene_types)
            continue
        row = {column: cell for column, cell in zip(columns, cells, strict=False) if cell not in ("", "-")}
        if len(cells) < len(columns) or any(cells[widest:]) or not row.get("geneid", "").isdigit():
            raise CorpusError(
                f"{excerpt(line[1])} is not a row of gene_info",
                line=line[0],
                hint=f"A row has {widest} columns, and a number as its GeneID.",
            )
        if taxon is not None and row.get("taxid") != str(taxon):
            seen.add(f"taxon {row.get('taxid')}")
        elif gene_types and row.get("typeofgene", "").lower() not in gene_types:
            seen.add(f"type {row.get('typeofgene')}")
        elif row.get("symbol") != "NEWENTRY":  # NCBI's placeholder for genes that it lacks
            kept = True
            yield _gene(row)
    if seen and not kept:
        hint = f"Its rows have {', '.join(sorted(seen)[:10])}."
        raise CorpusError("no gene fits `taxon` and `gene_types`", hint=hint)


def _check_filters(columns: Sequence[str], taxon: int | None, gene_types: set[str]) -> None:
    for key, given, column in (
        ("taxon", taxon is not None, "tax_id"),
        ("gene_types", gene_types, "type_of_gene"),
    ):
        if given and _column_key(column) not in columns:
            raise CorpusError(f"has no column {column}, which `{key}` needs", hint=f"Remove `{key}`.")


def _gene(row: dict[str, str]) -> LexiconRow:
    def names(*columns: str) -> tuple[str, ...]:
        found = dict.fromkeys(map(str.strip, "|".join([row.get(column, "") for column in columns]).split("|")))
        found.pop(row.get("symbol", ""), None)
        return tuple(filter(None, found))

    return LexiconRow(
        id=row["geneid"],
        symbol=row.get("symbol"),
        synonyms=names("synonyms", "symbolfromnomenclatureauthority"),
        descriptions=names("description", "fullnamefromnomenclatureauthority", "otherdesignations"),
        location=row.get("maplocation"),
    )


def _biocreative(lines: Iterable[_Line], separator: str, *, any_identifier: bool) -> Iterator[LexiconRow]:
    started = False
    for line in lines:
        identifier, *cells = _cells(line, separator)
        names = tuple(dict.fromkeys(filter(None, cells)))
        if not _IDENTIFIER.fullmatch(identifier):
            is_title = not started and not names and not re.match(r"\d+\s", identifier)
            if is_title or _HEADING.fullmatch(identifier):
                continue
            if not identifier or (names and not any_identifier):
                raise CorpusError(
                    f"{excerpt(line[1])} does not start with an identifier",
                    line=line[0],
                    hint="Give it one, or put # before a title or header. "
                    "With `format: biocreative`, any text counts as an identifier.",
                )
        if not names:
            hint = "A row is an identifier and then names, separated by tabs."
            raise CorpusError(f"no name follows {excerpt(identifier)}", line=line[0], hint=hint)
        started = True
        yield LexiconRow(id=identifier, synonyms=names)


def _plain(lines: Iterable[_Line]) -> Iterator[LexiconRow]:
    for index, name in enumerate(_words(lines)):
        if index or not _HEADING.fullmatch(name):
            yield LexiconRow(synonyms=(name,))


def _words(lines: Iterable[_Line]) -> Iterator[str]:
    for number, text in lines:
        # A spreadsheet writes the separators of empty columns too.
        word = _unquoted(text.strip(_SEPARATORS + " "))
        if "\t" in word:
            hint = "A plain list has one name a line. Remove the other columns."
            raise CorpusError(f"{excerpt(word)} holds a tab", line=number, hint=hint)
        if word:
            yield word
