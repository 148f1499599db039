"""The cells of Excel workbooks, and of Parquet and Arrow files. Their libraries are the extra `tables`."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any
from urllib.parse import unquote

from spanbench.framework.errors import ConfigError, CorpusError, SpanbenchError, excerpt
from spanbench.framework.input.files import File
from spanbench.framework.limits import check_unpacked, limit, past_limit
from spanbench.readers.parsing.class_labels import features_in, named_rows
from spanbench.readers.parsing.corpus_files import is_documentation

WORKBOOKS = frozenset({".xlsx", ".xlsm"})
COLUMNAR = frozenset({".parquet", ".pq", ".arrow", ".feather"})
# Readers of text, which the start of a binary file may fit by chance.
TEXT_FORMATS = ("pubtator", "conll", "bc2gm", "bc2gn", "token-tag", "term-list")
# What `save_to_disk` and Spark write beside the data, and Excel's lock on a workbook that is open.
_BESIDE = re.compile(r"(^|/)(dataset_info\.json|dataset_dict\.json|state\.json|_SUCCESS|~\$[^/]*)$")
# A cell with something in it: its column and row, and the number of its text if that is one of the shared ones.
_FILLED_CELL = re.compile(
    rb"""<(?:\w++:)?c(?=[^<>]*?\sr\s*+=\s*+["']([A-Za-z]{1,8})(\d{1,12}))"""
    rb"""(?:(?=[^<>]*?\st=["']s["'])[^<>]*+>\s*+<(?:\w++:)?v>(\d{1,12})|[^<>]*+(?<!/)>)"""
)
_SHARED_TEXT = re.compile(rb"<(?:\w++:)?si\b")
# About what a value takes in memory, beside its text.
_VALUE_BYTES = 32
# Tables often repeat a document's text beside each of its spans. Excel's texts are short.
_FREE_WORKBOOK_BYTES = 500_000_000
_FREE_COLUMNAR_BYTES = 2_000_000_000
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_ROWS_AT_ONCE = 256
# With its line or number.
Row = tuple[int, list[Any]]


def binary_files(files: list[File], suffixes: frozenset[str]) -> list[File]:
    """The files, if all that hold data have one of these extensions."""
    own = []
    for file in files:
        if len(files) == 1 or not (is_documentation(file) or _BESIDE.search(file.name)):
            if file.suffix not in suffixes:
                return []
            own.append(file)
    splits = sorted({file.name.partition("/")[0] for file in own})
    if len(splits) > 1 and (listing := next((file for file in files if file.name == "dataset_dict.json"), None)):
        folder = listing.path.parent
        raise CorpusError(f"holds the splits {', '.join(splits)}", path=folder, hint=f"Name one: {folder / splits[0]}.")
    return own


@contextmanager
def reading_with(module: str, file: File, *, extra: str = "tables") -> Iterator[io.BytesIO]:
    """The file's bytes, for a library whose errors are of many kinds and all mean damage."""
    if find_spec(module) is None:
        hint = f"Install it with: pip install 'spanbench[{extra}]'"
        raise ConfigError(f"needs {module}, which is not installed", path=file.path, hint=hint)
    with file.open() as stream:
        content = io.BytesIO(stream.read())
    try:
        yield content
    except SpanbenchError as error:
        raise error.at(file.path) from None
    except BaseException as error:
        # A panic in Rust is no Exception.
        if isinstance(error, MemoryError) or not (isinstance(error, Exception) or "Panic" in type(error).__name__):
            raise
        hint = f"Check that it is whole, has no password, and is what {file.suffix} says."
        raise CorpusError(f"cannot be read: {excerpt(str(error), 120)}", path=file.path, hint=hint) from None


def sheets_of(file: File) -> dict[str, list[Row]]:
    """The rows of each sheet that hold anything. An empty cell is an empty string."""
    with reading_with("python_calamine", file) as content:
        from python_calamine import CalamineWorkbook

        _check_workbook(file.zip_members(), len(content.getvalue()))
        book, sheets, cells = CalamineWorkbook.from_filelike(content), {}, 0
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name)
            # Several sheets may be made from one part of the file.
            _check_cells(cells := cells + sheet.height * sheet.width)
            if sheet.height:
                sheets[name] = [(at, row) for at, row in enumerate(sheet.iter_rows(), 1) if row.count("") < len(row)]
            del sheet
        return sheets


def _check_workbook(members: list[File], packed: int) -> None:
    """The library makes each place up to a sheet's last cell, and each use of a text, and dies if memory runs out."""
    cells, corner, lengths, uses = 0, "", [], Counter[bytes]()
    for member in members:
        with member.open() as stream:
            content = stream.read()
        if member.name.lower() == "sharedstrings.xml":
            lengths = list(map(len, _SHARED_TEXT.split(content)[1:]))
        elif b"sheetData" in content and (filled := _FILLED_CELL.findall(content)):
            column = max({letters.upper() for letters, _, _ in filled}, key=_column_number)
            row = max(int(number) for _, number, _ in filled)
            uses.update(text for _, _, text in filled if text)
            if 2 * (area := row * _column_number(column)) > cells:
                corner = f"{column.decode()}{row}"
            cells += area
    texts = sum(lengths[int(text)] * times for text, times in uses.items() if int(text) < len(lengths))
    try:
        _check_cells(cells)
        check_unpacked(cells * _VALUE_BYTES + texts, packed, free=_FREE_WORKBOOK_BYTES)
    except CorpusError as error:
        error.message += f"; a sheet reaches to the cell {corner}" * (cells * _VALUE_BYTES > texts)
        raise


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _check_cells(cells: int) -> None:
    if cells > limit("cells"):
        raise past_limit("cells")


def column_names(file: File) -> list[str]:
    with reading_with("pyarrow", file) as content:
        return list(dict.fromkeys([*_opened(content.getvalue())[0].names, *_partition(file)]))


def columnar_rows(file: File) -> Iterator[dict[str, Any]]:
    with reading_with("pyarrow", file) as content:
        _check_columnar(content.getvalue())
        schema, batches = _opened(content.getvalue())
        shared = {name: value for name, value in _partition(file).items() if name not in schema.names}
        yield from named_rows((row | shared for batch in batches for row in batch.to_pylist()), features_in(schema))


def _partition(file: File) -> dict[str, str | None]:
    """A table that is split by some columns keeps their values in the names of folders, such as label=Gene."""
    folders = (folder.partition("=") for folder in file.name.split("/")[:-1] if "=" in folder)
    return {unquote(name): None if value == _NO_PARTITION else unquote(value) for name, _, value in folders}


def _opened(content: bytes) -> tuple[Any, Iterator[Any]]:
    import pyarrow as pa

    # Python's own file objects would be read from the library's threads, which may outlive the interpreter.
    source = pa.BufferReader(content)
    if content.startswith(b"ARROW1"):
        whole = pa.ipc.open_file(source)
        return whole.schema, map(whole.get_batch, range(whole.num_record_batches))
    if not content.startswith(b"PAR"):
        stream = pa.ipc.open_stream(source)
        return stream.schema, iter(stream)
    import pyarrow.parquet as pq

    parquet = pq.ParquetFile(source)
    return parquet.schema_arrow, parquet.iter_batches(_ROWS_AT_ONCE, use_threads=False)


def _check_columnar(content: bytes) -> None:
    """Goes through the file while each text that is repeated is still held once."""
    cells = size = 0
    for batch in _row_groups(content) if content.startswith(b"PAR") else _opened(content)[1]:
        # The library follows a damaged offset without a check, even to give a size.
        batch.validate(full=True)
        _check_cells(cells := cells + batch.num_rows * max(1, batch.num_columns))
        size += sum(map(_unpacked_size, batch.columns))
        check_unpacked(size, len(content), free=_FREE_COLUMNAR_BYTES)


def _row_groups(content: bytes) -> Iterator[Any]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    stated = pq.read_metadata(pa.BufferReader(content))
    groups, columns = [stated.row_group(at) for at in range(stated.num_row_groups)], range(stated.num_columns)
    _check_cells(stated.num_rows * len(columns))
    check_unpacked(size := sum(group.total_byte_size for group in groups), len(content), free=_FREE_COLUMNAR_BYTES)
    # Asking about a damaged column ends the process. A scan raises an error instead, and keeps nothing.
    pq.ParquetFile(pa.BufferReader(content)).scan_contents()
    size += _VALUE_BYTES * sum(group.column(at).num_values for group in groups for at in columns)
    check_unpacked(size, len(content), free=_FREE_COLUMNAR_BYTES)
    # Texts that are stored as differences cannot be read into a dictionary.
    coded = [at for at in columns if all(_has_dictionary(group.column(at)) for group in groups)]
    parquet = pq.ParquetFile(pa.BufferReader(content), read_dictionary=coded)
    for at in range(len(groups)):
        yield from parquet.read_row_group(at, use_threads=False).to_batches()


def _has_dictionary(chunk: Any) -> bool:
    return chunk.has_dictionary_page and not any(name.startswith("DELTA") for name in chunk.encodings)


def _unpacked_size(array: Any) -> int:
    import pyarrow as pa
    import pyarrow.compute as pc

    kind, size = array.type, len(array) * _VALUE_BYTES
    if pa.types.is_dictionary(kind) and kind.value_type in (pa.string(), pa.large_string(), pa.binary()):
        return size + (pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0)
    if pa.types.is_struct(kind):
        return size + sum(_unpacked_size(array.field(at)) for at in range(kind.num_fields))
    return size + int(_unpacked_size(array.values) if hasattr(array, "values") else array.nbytes)
