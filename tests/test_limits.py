"""Input past a limit is refused quickly, in little memory, with the limit's name and the way to raise it."""

import gzip
import io
import json
import os
import re
import subprocess
import sys
import tarfile
import zipfile
import zlib
from importlib.util import find_spec
from pathlib import Path

import pytest

import spanbench
from spanbench.framework.limits import LIMITS

resource = pytest.importorskip("resource")

MEGABYTE = 1_000_000
CONLL = "Qel2\tB-GENE\nbinds\tO\n\n"
TEANGA = "_meta: {text: {type: characters}, terms: {type: span, base: text}}\n"
CORPUS = "corpora: {a: {use: pubtator, with: {path: 'spanbench:sample/abstracts.pubtator'}}}\n"


def capped(*arguments, limits="", megabytes=400, memory="RLIMIT_DATA"):
    """The command in a process that has so much memory, and ten seconds of processor time."""

    def cap():
        resource.setrlimit(getattr(resource, memory), (megabytes * MEGABYTE,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    environment = os.environ | {"SPANBENCH_LIMITS": limits, "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-m", "spanbench", *map(str, arguments)]
    return subprocess.run(command, preexec_fn=cap, env=environment, capture_output=True, text=True, timeout=120)


def quick_first(names, quick):
    """Each of these starts a process, so the default run takes only the first few."""
    return [pytest.param(name, marks=[pytest.mark.slow] * (at >= quick)) for at, name in enumerate(names)]


def assert_refused(status, stderr, name):
    assert status == 2, stderr
    assert f"the limit `{name}`" in stderr and f"SPANBENCH_LIMITS={name}=" in stderr


def sparse(name, size):
    """A file of zeros, which takes no room on disk."""
    with open(name, "wb") as stream:
        stream.truncate(size)
    return name


def gzip_bomb(megabytes):
    return gzip.compress(b"a" * MEGABYTE) * megabytes


def zipped(name, content, method=zipfile.ZIP_DEFLATED, stated_size=None):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        archive.writestr(name, content)
        archive.filelist[0].file_size = stated_size or len(content)
    return packed.getvalue()


def tar_bomb(megabytes):
    (member := tarfile.TarInfo("a.txt")).size = megabytes * MEGABYTE
    return gzip.compress(member.tobuf()) + gzip_bomb(megabytes) + gzip.compress(bytes(2048))


def tar_of_links():
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        (member := tarfile.TarInfo("a.txt")).size = 5 * MEGABYTE
        archive.addfile(member, io.BytesIO(bytes(member.size)))
        for number in range(500):
            link = tarfile.TarInfo(f"{number}.txt")
            link.type, link.linkname = tarfile.LNKTYPE, "a.txt"
            archive.addfile(link)
    return packed.getvalue()


BOMBS = {
    "a.jsonl.gz": lambda: gzip_bomb(2000),
    "a.tar.gz": lambda: tar_bomb(2000),
    "links.tar.gz": tar_of_links,
    "a.zip": lambda: zipped("a.jsonl", b" " * 30 * MEGABYTE),
    "gzip-inside.zip": lambda: zipped("a.jsonl.gz", gzip_bomb(2000)),
    "zip-inside.zip": lambda: zipped("a.zip", zipped("a.json", b" " * 30 * MEGABYTE)),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", quick_first(BOMBS, 2))
def test_a_bomb_is_refused(write, name):
    format = "cas-json" if name == "zip-inside.zip" else "jsonl"
    done = capped("inspect", write(name, BOMBS[name]()), "--format", format)
    assert_refused(done.returncode, done.stderr, "expansion")


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_zip_member_is_held_to_its_stated_size(cli, write, method):
    assert cli("inspect", write("a.zip", zipped("a.conll", CONLL * 5000, method)), "--json").json["mentions"] == 5000
    outcome = cli("inspect", write("b.zip", zipped("a.conll", CONLL * 5000, method, stated_size=100)))
    assert outcome.status == 2 and "unpacks to more than its stated 100 bytes" in outcome.stderr


def test_a_huge_text_is_refused_unread():
    done = capped("inspect", sparse("a.txt", 3000 * MEGABYTE), "--format", "text")
    assert_refused(done.returncode, done.stderr, "document")


@pytest.mark.parametrize("format", quick_first(["conll", "jsonl", "pubtator"], 1))
def test_an_endless_line_is_refused(format):
    done = capped("inspect", sparse("a.txt", 3000 * MEGABYTE), "--format", format, limits="line=2e7")
    assert_refused(done.returncode, done.stderr, "line")


@pytest.mark.slow
def test_memory_that_runs_out_first_is_a_clear_error():
    done = capped("inspect", sparse("a.txt", 400 * MEGABYTE), "--format", "text", megabytes=200)
    assert (done.returncode, done.stderr.splitlines()[0]) == (2, "error: a.txt: does not fit into memory")


def laughs(indent=""):
    levels = (f"{indent}a{n}: &a{n} [{', '.join([f'*a{n - 1}' if n else 'x'] * 10)}]\n" for n in range(10))
    return "".join(levels)


@pytest.mark.parametrize("command", quick_first(["inspect", "plan"], 1))
def test_aliases_are_not_spelt_out_without_end(write, command):
    done = capped(command, write("a.yaml", laughs() if command == "plan" else TEANGA + "d:\n" + laughs("  ")))
    assert_refused(done.returncode, done.stderr, "aliases")


def aggregates(depth):
    return CORPUS + "engines: " + "{e: {use: aggregate, engines: " * depth + "{e: {use: rules}}" + "}}" * depth


NESTED = {
    "jsonl": lambda n: '{"text": "a", "spans": [], "more": ' + "[" * n + "]" * n + "}",
    "genia": lambda n: (
        ("<set><article><title><sentence>" + '<cons sem="G#a">' * n + "a" + "</cons>" * n)
        + "</sentence></title></article></set>"
    ),
    "bioc": lambda n: (
        "<collection><document><id>1</id>" + "<passage>" * n + "</passage>" * n + "</document></collection>"
    ),
    "inline": lambda n: "<START:a> " * n + "a" + " <END>" * n,
    "teanga": lambda n: TEANGA + "d: {text: a, terms: [], _more: " + "[" * n + "]" * n + "}",
    "config": lambda n: aggregates(n // 2),
}


def nested(write, name, depth):
    """The command line that reads an input of this depth."""
    path = write("a.yaml" if name in ("config", "teanga") else "a.txt", NESTED[name](depth))
    return ("plan", path) if name == "config" else ("inspect", path, "--format", name)


@pytest.mark.parametrize("name", NESTED)
def test_nesting_is_limited_until_the_limit_is_raised(cli, write, monkeypatch, name):
    outcome = cli(*nested(write, name, 120))
    assert_refused(outcome.status, outcome.stderr, "nesting")
    monkeypatch.setenv("SPANBENCH_LIMITS", "nesting=150")
    outcome = cli(*nested(write, name, 120))
    assert outcome.status == 0, outcome.stderr


@pytest.mark.slow
@pytest.mark.parametrize("name", quick_first(NESTED, 2))
def test_nesting_past_any_parser_ends_no_process(write, name):
    done = capped(*nested(write, name, 50_000))
    assert done.returncode == 2 and "the limit `nesting`" in done.stderr and "SPANBENCH_LIMITS" in done.stderr


def test_the_deepest_aggregate_allowed_runs(write):
    flat, deep = (spanbench.run(write("c.yaml", aggregates(depth)), jobs=0).get(matcher="strict") for depth in (0, 48))
    assert deep.tp == flat.tp > 0


def test_a_chain_of_includes_is_nesting(cli, write):
    for number in range(120):
        write(f"{number}.yaml", f"include: {number + 1}.yaml")
    outcome = cli("plan", "0.yaml")
    assert_refused(outcome.status, outcome.stderr, "nesting")


@pytest.mark.parametrize(
    ("name", "file", "content"),
    [
        ("document", "a.conll", CONLL * 20_000),
        ("line", "a.jsonl", json.dumps({"text": "a" * 200_000, "spans": []})),
        ("unpacked", "a.conll.gz", gzip.compress(CONLL.encode() * 10_000)),
        ("unpacked", "a.zip", zipped("a.conll", CONLL * 10_000)),
        ("gaps", "a.json", json.dumps({"id": "1", "passages": [{"offset": 200_000, "text": "a"}]})),
    ],
    ids=["document", "line", "gzip", "zip", "gaps"],
)
def test_a_limit_can_be_lowered_and_raised(cli, write, monkeypatch, name, file, content):
    monkeypatch.setenv("SPANBENCH_LIMITS", f"{name}=150000")
    outcome = cli("inspect", write(file, content))
    assert_refused(outcome.status, outcome.stderr, name)
    # What the hint says to do is enough, also for a file that is read more than once.
    monkeypatch.setenv(*re.search(r"(SPANBENCH_LIMITS)=(\S+)", outcome.stderr).groups())
    assert cli("inspect", file, "--json").json["documents"] == 1


@pytest.mark.parametrize("line_end", ["\n", "\r", "\r\n"])
def test_short_lines_in_a_long_file_pass(cli, write, monkeypatch, line_end):
    monkeypatch.setenv("SPANBENCH_LIMITS", " Line = 100, nesting=1e2")
    assert cli("inspect", write("a.conll", CONLL.replace("\n", line_end) * 8000), "--json").json["mentions"] == 8000


@pytest.mark.slow
def test_a_minified_document_of_100_megabytes_passes(write):
    path = write("a.json", [{"text": "Qel2 binds " * 10 * MEGABYTE, "spans": [[0, 4, "GENE"]]}])
    assert [len(document.text) for document in spanbench.read(path)] == [110 * MEGABYTE]


def workbook(rows, shared=""):
    """A table of one span, with these rows of XML below it."""
    import openpyxl

    book = openpyxl.Workbook()
    for row in (["doc_id", "start", "end", "label"], [7, 0, 4, "G"]):
        book.active.append(row)
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as new:
        parts = {"xl/sharedStrings.xml": f"<sst>{'<si><t/></si>' * 5}</sst>".encode()}
        for name, content in (parts | {name: old.read(name) for name in old.namelist()}).items():
            more = content.decode().replace("</sheetData>", f"{rows}</sheetData>")
            new.writestr(name, more.replace("</sst>", f"<si><t>{shared}</t></si></sst>"))
    return packed.getvalue()


def columnar(kind, rows=1, text="a", items=0):
    """Each row has the same text, which is stored once, and a list of missing values."""
    import pyarrow as pa
    import pyarrow.parquet

    texts = pa.DictionaryArray.from_arrays(pa.repeat(0, rows), [text])
    lists = pa.ListArray.from_arrays([0] + [items] * rows, pa.Array.from_buffers(pa.null(), items, [None]))
    table, packed = pa.table({"text": texts, "more": lists} if items else {"text": texts}), io.BytesIO()
    if kind == "parquet":
        pyarrow.parquet.write_table(table, packed, store_schema=False)
    else:
        with pa.ipc.new_stream(packed, table.schema) as stream:
            stream.write_table(table)
    return packed.getvalue()


def docbin(word, times):
    from spacy import tokens, vocab

    words = vocab.Vocab()
    return tokens.DocBin(docs=[tokens.Doc(words, [words.strings.add(word)] * times)]).to_bytes()


def repeating_rows():
    return "".join(f'<row r="{n}"><c r="A{n}" t="s"><v>5</v></c></row>' for n in range(3, 20_000))


def exploding(**paths):
    return {"a.json": [{"text": "a", "spans": [[0, 1, "A"]] * 2000}], "m.yaml": json.dumps(paths)}


def answered(answer):
    return {"a.jsonl": [{"id": 1, "answer": answer}], "g.jsonl": [{"id": 1, "text": "Qel2", "spans": [[0, 4, "G"]]}]}


def project(manifest, name="ann.conll", work=CONLL):
    return {"a.zip": {"exportedproject.json": manifest, f"annotation/d/{name}": work}}


WEBANNO = "#FORMAT=WebAnno TSV 3.3\n#T_SP=a.B|value\n\n#Text=a\n1-1\t{}-{}\ta\t{}\n"
SMALL_BUT_HUGE = {
    "far cell": ("cells", lambda: {"a.xlsx": workbook('<row><c r="XFD1048576"><v>1</v></c></row>')}),
    "less far cell": ("expansion", lambda: {"a.xlsx": workbook('<row><c r="XFD3000"><v>1</v></c></row>')}),
    "packed sheet": ("expansion", lambda: {"a.xlsx": workbook(" " * 30 * MEGABYTE)}),
    "shared text": ("expansion", lambda: {"a.xlsx": workbook(repeating_rows(), shared="a" * 500_000)}),
    "parquet rows": ("cells", lambda: {"a.parquet": columnar("parquet", rows=50_000_001)}),
    "parquet text": ("expansion", lambda: {"a.parquet": columnar("parquet", rows=10_000, text="a" * 500_000)}),
    "parquet list": ("expansion", lambda: {"a.parquet": columnar("parquet", items=70_000_000)}),
    "arrow text": ("unpacked", lambda: {"a.arrow": columnar("arrow", rows=100_000, text="a" * MEGABYTE)}),
    "saved list": ("unpacked", lambda: {"a/data.arrow": columnar("arrow", items=2 * 10**9), "a/state.json": "{}"}),
    "packed docbin": ("expansion", lambda: {"a.spacy": zlib.compress(bytes(100 * MEGABYTE))}),
    "docbin word": ("expansion", lambda: {"a.spacy": docbin("a" * MEGABYTE, 5000)}),
    "doubled list": ("steps", lambda: exploding(spans="spans" + "|[@,@][]" * 30)),
    "doubled tree": ("steps", lambda: exploding(id="text" + "|[@,@]" * 45)),
    "joined text": ("steps", lambda: exploding(text="[text]" + "|[@,@][]" * 14 + "|join(join('',@),@)")),
    "doubled in each span": ("steps", lambda: exploding(label="[2]" + "|[@,@][]" * 12 + "|[0]")),
    "long answer": ("answer", lambda: answered("Qel2 " * 5 * MEGABYTE)),
    "far sentence": ("gaps", lambda: {"a.tsv": WEBANNO.format(10**11, 10**11 + 1, "_")}),
    "packed project": ("expansion", lambda: project("{}", "ann.zip", zipped("a.xmi", " " * 30 * MEGABYTE))),
}


@pytest.fixture
def read_capped(write, require):
    """Reads the first of some files, in an address space of 2 GB."""
    require(all(map(find_spec, ["openpyxl", "python_calamine", "pyarrow", "spacy"])), "needs `tables` and `spacy`")

    def read(files):
        for name, content in files.items():
            write(name, content)
        first = Path(next(iter(files))).parts[0]
        command = ["score", "g.jsonl", first] if "g.jsonl" in files else ["inspect", first]
        mapping = ["--with", "mapping=m.yaml"] * ("m.yaml" in files)
        return capped(*command, *mapping, "--json", megabytes=2000, memory="RLIMIT_AS")

    return read


@pytest.mark.slow
@pytest.mark.parametrize("name", SMALL_BUT_HUGE)
def test_a_small_file_that_stands_for_too_much_is_refused(read_capped, name):
    limit, files = SMALL_BUT_HUGE[name]
    done = read_capped(files())
    assert_refused(done.returncode, done.stderr, limit)


@pytest.mark.slow
def test_a_deep_manifest_is_refused(read_capped):
    done = read_capped(project("[" * 100_000))
    assert done.returncode == 2 and "does not say which documents are finished" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    "answer",
    ['["a",' * 100_000 + '"a"' + "]" * 100_000, '{"a":' * 100_000, "<G>a " * 100_000 + "</G>" * 100_000],
    ids=["lists", "objects", "tags"],
)
def test_a_deep_answer_leaves_its_document_unanswered(read_capped, answer):
    done = read_capped(answered(answer))
    assert done.returncode == 0 and "cannot be parsed" in done.stdout, done.stderr
    assert "<G>" not in answer or "SPANBENCH_LIMITS=nesting=" in done.stdout


def sheet_of_spans(rows):
    cells = '<row r="{0}"><c r="A{0}"><v>7</v></c><c r="B{0}"><v>0</v></c><c r="C{0}"><v>{0}</v></c></row>'
    return workbook("".join(map(cells.format, range(3, rows + 2))))


LARGE = {
    "sheet": (50_000, lambda: {"a.xlsx": sheet_of_spans(50_000)}),
    "far cell with only a style": (1, lambda: {"a.xlsx": workbook('<row><c r="XFD1048576" s="0"/></row>')}),
    "parquet that repeats a text": (0, lambda: {"a.parquet": columnar("parquet", rows=2000, text="a " * 15_000)}),
    "docbin": (0, lambda: {"a.spacy": docbin("Qel2", 100_000)}),
    "mapping": (
        40_000,
        lambda: {
            "a.json": [{"text": "a", "hits": [[0, 1, ["A"]]] * 40_000}],
            "m.yaml": "{spans: 'hits[*].[[0], [1], [2][0]]', begin: '[0]', end: '[1]', label: '[2]'}",
        },
    ),
    "webanno": (50_000, lambda: {"a.tsv": WEBANNO.format(0, 1, "|".join("A" * 50_000))}),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", LARGE)
def test_large_input_passes(read_capped, name):
    mentions, files = LARGE[name]
    done = read_capped(files())
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["mentions"] == mentions


@pytest.mark.slow
def test_an_answer_as_long_as_a_book_passes(read_capped):
    spans = [[at, at + 4, "G"] for at in range(0, 500_000, 50)]
    gold = [{"id": 1, "text": f"Qel2 {'binds it ' * 5}" * 10_000, "spans": spans}]
    done = read_capped(answered(f"<G>Qel2</G> {'binds it ' * 5}" * 10_000) | {"g.jsonl": gold})
    assert json.loads(done.stdout)["scores"][0]["tp"] == 10_000


@pytest.mark.parametrize(
    ("setting", "message"), [("lines=5", "Did you mean 'line'"), ("line=1,000", "separators"), ("line=inf", "line=inf")]
)
def test_a_wrong_setting_is_refused(cli, write, monkeypatch, setting, message):
    monkeypatch.setenv("SPANBENCH_LIMITS", setting)
    outcome = cli("inspect", write("a.conll", CONLL))
    assert outcome.status == 2 and message in outcome.stderr


def test_the_manual_gives_each_default():
    manual = (Path(__file__).parents[1] / "docs" / "limits.md").read_text("utf-8")
    assert [name for name, entry in LIMITS.items() if f"| `{name}` | {entry.default:,} |" not in manual] == []
