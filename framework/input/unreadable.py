"""Names a file that no reader takes, and says how to get one that a reader does.

These signs are tried only after recognition or decoding has failed, so they never compete with a format.
"""

import re
from pathlib import Path
from typing import NamedTuple

from spanbench.framework.errors import CorpusError

SIGN_BYTES = 4096


class Sign(NamedTuple):
    what: str
    # A pattern for the start of the file, each byte taken as a character.
    start: str
    advice: str
    # A pattern that the end of the file's name must fit too.
    name: str = ""


def _xml(root: str) -> str:
    return rf"\s*(?:<[?!][^>]*>\s*)*<(?:\w+:)?(?:{root})[\s>/]"


_AS_JSONL = 'write a line for each document, such as {"id": "d1", "text": "Ada left", "spans": [[0, 3, "PER"]]}.'
_NO_SPANS = "It holds no spans that can be read. Give the file that your annotation tool or tagger wrote."
_AS_TABLE = (
    "It is read, with no --format, if a sheet has a header such as doc_id, start, end, label. "
    "Name other columns as in --with columns.begin=From --with columns.end=To. Save tokens with tags as CSV."
)
_UNPACK = "Unpack it first. Only gzip, zip and tar are read as they are."
_FROM_INCEPTION = "Export the documents from INCEpTION or WebAnno again, as UIMA CAS XMI or WebAnno TSV 3."
_MODEL = "Run the model on the gold's texts, and score what it writes; see docs/wrappers.md."

# The first that fits is taken, so the general ones come last.
BINARY = (
    Sign("UTF-32 text", r"\xff\xfe\0\0|\0\0\xfe\xff", "Give --encoding utf-32."),
    Sign('UTF-16 text, as Excel\'s "Unicode Text" is', r"\xff\xfe|\xfe\xff", "Give --encoding utf-16."),
    Sign("a PDF", r"%PDF-", _NO_SPANS),
    Sign("an image", r"\x89PNG|\xff\xd8\xff|GIF8[79]a", _NO_SPANS),
    Sign("a word processor's document", r"PK\x03\x04|\xd0\xcf\x11\xe0", _NO_SPANS, r"\.(docx?|odt|pages)"),
    Sign("a Numbers spreadsheet", r"PK\x03\x04", "Export it as CSV.", r"\.numbers"),
    Sign("a model's weights", r"", _MODEL, r"\.(safetensors|onnx|gguf|ckpt|crfsuite)|pytorch_model\.bin"),
    Sign("saved by PyTorch", r"PK\x03\x04.{26}[^/]*/data\.pkl", f"If it is no model, load it, and {_AS_JSONL}"),
    Sign("a Python pickle, which could run code", r"\x80[\x02-\x05]", f"If you trust it, load it, and {_AS_JSONL}"),
    Sign("a NumPy array", r"\x93NUMPY", "Load it, and give the tags to `spanbench.score_tags`."),
    Sign("an HDF5 file", r"\x89HDF", f"Load it, and {_AS_JSONL}"),
    Sign("an SQLite database", r"SQLite format 3\0", "Export from the tool that keeps it, as `prodigy db-out` does."),
    Sign("a serialized Java object, such as a CAS", r"\xac\xed\0\x05", _FROM_INCEPTION),
    Sign("a binary UIMA CAS", r"(?:UIMA|AMIU)[\0-\x08]", "Have UIMA write it as XMI."),
    Sign("a 7z or RAR archive", r"7z\xbc\xaf|Rar!\x1a", _UNPACK),
    Sign("packed with bzip2, xz or Zstandard", r"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd", _UNPACK),
    Sign("packed with gzip", r"\x1f\x8b", "Add .gz to its name, or .tar.gz if it holds several files."),
    Sign("a workbook of another kind than .xlsx", r"PK\x03\x04|\xd0\xcf", "Save it as .xlsx or CSV.", r"\.(xlsb?|ods)"),
    Sign("a workbook with a password", r"\xd0\xcf\x11\xe0", "Save it without one.", r"\.xls[xm]"),
    Sign("a workbook", r"PK\x03\x04", _AS_TABLE, r"\.xls[xm]"),
    Sign("Parquet", r"PAR1", "End its name in .parquet, and leave out --format."),
    Sign("an Arrow file", r"ARROW1|\xff\xff\xff\xff", "End its name in .arrow, and leave out --format."),
    Sign("spaCy's DocBin", r"x\x9c", "Leave out --format.", r"\.spacy"),
    Sign("packed with zlib, as spaCy's DocBin is", r"x\x9c", "If it is one, end its name in .spacy."),
    Sign("a zip inside an archive, with no XMI or CAS JSON in it", r"PK\x03\x04", "Unpack both.", r"\.zip"),
    Sign("a zip archive", r"PK\x03\x04", "Add .zip to its name."),
)
TEXT = (
    Sign("a Git LFS pointer, not the data", r"version https://git-lfs", "Fetch the data with `git lfs pull`."),
    Sign("rich text (RTF)", r"\{\\rtf", "Save it as plain text."),
    Sign("WebAnno TSV 2", r"\s*# (?:de\.tudarmstadt|webanno\.custom)\.", _FROM_INCEPTION),
    Sign("a GATE document", _xml("GateDocument"), "Save it from GATE as inline XML, and give --format inline."),
    Sign("TCF", _xml("D-Spin"), "Import it into INCEpTION, and export it as UIMA CAS XMI."),
    Sign("TEI", _xml("TEI|teiCorpus"), "If its elements mark the mentions, give --format inline; see docs/corpora.md."),
    Sign("a UIMA type system, with no document", _xml("typeSystemDescription"), "Give the folder with the XMI files."),
    Sign("a web page", rf"(?i:\s*<!doctype html|{_xml('html')})", "If it was a download, fetch the raw file instead."),
    Sign("XML of an unknown kind", r"\s*<\?xml", f"If elements mark mentions, give --format inline; or {_AS_JSONL}"),
    Sign("RDF, such as NIF", r"\s*@prefix ", "Import NIF into INCEpTION, and export it as UIMA CAS XMI."),
    Sign("a Jupyter notebook", r"\s*\{", f"In the notebook, call `spanbench.score`, or {_AS_JSONL}", r"\.ipynb"),
    Sign(
        "spaCy 2's training data",
        r'\s*\[\s*\{\s*"id":[^{]*"paragraphs"',
        "Turn it into a .spacy file with `python -m spacy convert`.",
    ),
    Sign("Markdown, with its data in a code fence", r"\s*```", "Remove the lines of backticks."),
    Sign("JSON with a comment, which JSON does not allow", r"\s*(?://|#)[^\n]*\n[\s\[]*\{", "Remove the comment."),
    Sign("printed Python, not JSON", r"\s*[\[(]*\s*(?:\{\s*'|\(\s*['\"])", "Write it with `json.dumps`, not `print`."),
    Sign(
        "JSON in an unknown layout",
        r'[\s\[]*\{\s*"',
        "Say where its parts are, with --gold-with or --pred-with mapping=FILE; see docs/exports.md.",
    ),
)


def refusal_by_sign(path: Path, start: bytes, *, binary_only: bool = False) -> CorpusError | None:
    """The error that names what a file is, if its start shows that."""
    text = start.removeprefix(b"\xef\xbb\xbf").decode("latin-1")
    for sign in BINARY if binary_only else BINARY + TEXT:
        if re.match(sign.start, text, re.DOTALL) and re.search(f"(?:{sign.name})$", path.name.lower()):
            return CorpusError(f"is {sign.what}", path=path, hint=sign.advice)
    return None
