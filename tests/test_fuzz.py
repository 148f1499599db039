"""Seeded mutation of small valid samples. Any input gives a result or our own error: no traceback, and no hang.

FUZZ_ROUNDS sets the number of mutants of each sample, and FUZZ_SEED chooses other ones. See CONTRIBUTING.md.
"""

import gzip
import io
import json
import lzma
import os
import random
import re
import shutil
import signal
import struct
import sys
import tarfile
import traceback
import zipfile
import zlib
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

import spanbench
from spanbench.api.plugins import make_registry
from spanbench.engines.lexicon import read_lexicon
from spanbench.engines.llm import chat
from spanbench.engines.taggers.crf import Crf
from spanbench.engines.wrappers import command, service, standoff
from spanbench.framework.input.aligner.alignment import Alignment
from spanbench.framework.input.answers.reading import AnswerRules, read_answer

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs interval timers")

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 6))
SEED = os.environ.get("FUZZ_SEED", "0")
SAMPLES = yaml.safe_load(Path(__file__).with_name("fuzz_samples.yaml").read_text("utf-8"))
CPU_SECONDS = 10
NUMBERS = [b"0", b"-1", b"1", b"7", b"99999", b"1e400", b"1e18", b"nan", b"0.5", b"9" * 30, b"9" * 5000, "²".encode()]
MARKS = [
    *(bytes([byte]) for byte in b"\0\xff\t\n\r \"'<>&|,;:#-*/\\[]{}=@%!?.\x0c\x1c"),
    *(text.encode() for text in ("😀", "\ufeff", "\u2028", "\u0301", "İ", "٣", "\\ud800", "\\u0000", "&#0;", "\n\n")),
    *(b"null", b"true", b"[]", b"{}", b'""', b"<!--", b"<![CDATA[", b"&a ", b"*a", b"!!int ", b"-DOCSTART-", b"B-"),
]
VALUES = [None, True, 0, 1, 2, 3, -1, 0.5, 10**30, float("inf"), "", " ", "x", "3", "\ud800", [], [[]], [None], [1], {}]


def mutated(content, chance):
    for _ in range(chance.choice([1, 1, 1, 2, 4])):
        content = (chance.random() < 0.6 and mutated_json(content, chance)) or mutated_bytes(content, chance)
    return content


def mutated_bytes(content, chance):
    pattern = chance.choice([rb"(?s).", rb"(?s).{1,12}", rb"\w+", rb"\d+", rb"\W", rb".*\n", rb'"[^"]*"', rb"<[^<>]*>"])
    begin = chance.randrange(0, len(content) + 1, 5000)
    hits = list(re.compile(pattern).finditer(content, begin, begin + 5000))
    if not hits:
        return content + chance.choice(MARKS)
    hit, mark = chance.choice(hits), chance.choice(MARKS)
    before, old, after = content[: hit.start()], hit[0], content[hit.end() :]
    if chance.random() < 0.08:
        # Long runs show the patterns that backtrack.
        unit = chance.choice([old, old, mark, b" "])
        return before + unit * (30_000 // len(unit)) + chance.choice([after, after, b""])
    new = [b"", old * 2, mark, old + mark, chance.choice(NUMBERS), chance.choice(hits)[0], chance.randbytes(1)]
    return before if chance.random() < 0.04 else before + chance.choice(new) + after


def mutated_json(content, chance):
    """Well-formed JSON with one value changed or left out, which gets past the parser to the reader."""
    try:
        root = [json.loads(content)]
    except (ValueError, RecursionError):
        return None
    places, pending = [], [root]
    for outer in pending:
        keys = list(outer) if isinstance(outer, dict) else range(len(outer))
        places += [(outer, key) for key in keys]
        pending += [outer[key] for key in keys if isinstance(outer[key], dict | list)]
    (outer, key), (other, other_key) = chance.choice(places), chance.choice(places)
    if outer is not root and chance.random() < 0.2:
        del outer[key]
    else:
        outer[key] = json.loads(json.dumps(other[other_key] if chance.random() < 0.3 else chance.choice(VALUES)))
    return json.dumps(root[0]).encode()


class Hang(BaseException):
    pass


@contextmanager
def time_limit():
    def stop(number, frame):
        raise Hang(f"no answer in {CPU_SECONDS} seconds of processor time")

    earlier = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)


@pytest.fixture
def fuzz(request, tmp_path, monkeypatch):
    """fuzz(files, use) calls `use` with one of the files mutated, again and again, and keeps what fails."""
    # Looking for installed plugins would take most of the time.
    monkeypatch.setattr("spanbench.framework.registry.Registry.load_installed", lambda registry: None)

    def run(files, use, *, encode=lambda content: content, allowed=lambda content: True):
        originals = {path: path.read_bytes() for path in sorted(files)}
        faults = {}
        for number in range(ROUNDS):
            chance = random.Random(f"{SEED} {request.node.name} {number}")
            path = chance.choice(list(originals))
            if not allowed(content := mutated(originals[path], chance)):
                continue
            path.write_bytes(encode(content))
            try:
                with time_limit(), suppress(spanbench.ConfigError, spanbench.CorpusError):
                    use(chance)
            except (Exception, Hang) as error:
                place = list(traceback.walk_tb(error.__traceback__))[-1]
                where = f"{Path(place[0].f_code.co_filename).name}:{place[1]}"
                kind = where, "".join(re.findall(r"\(\S+, line \d+\)", str(error)))
                if kind not in faults:
                    kept = shutil.copy(path, tmp_path / f"fault-{number}-{path.name}")
                    faults[kind] = f"{kept}: {where}: {type(error).__name__}: {str(error)[:300]}"
            path.write_bytes(originals[path])
        if faults:
            pytest.fail("\n".join(faults.values()), pytrace=False)

    return run


@pytest.fixture
def fuzz_commands(fuzz, cli):
    """As `fuzz`, with one of these command lines, each of which must succeed on the files as they are."""

    def run(files, *lines, **options):
        def use(chance):
            outcome = cli(*(line := chance.choice(lines)).split())
            assert outcome.status == 0 or (outcome.status in (1, 2) and outcome.stderr), (
                f"{line}: {outcome.stderr[-250:]}"
            )

        for line in lines:
            outcome = cli(*line.split())
            assert outcome.status == 0, f"{line}: {outcome.stderr}"
        fuzz(files, use, **options)

    return run


def files_of(path):
    return [item for item in (path, *path.rglob("*")) if item.is_file()]


def reader_lines(format, name, options=""):
    """The mutant as the gold and as predictions, recognised and named."""
    named = f"--format {format} {options}"
    recognised = [] if options else [f"inspect bad/{name}", f"score good/{name} bad/{name} --json"]
    return [*recognised, f"score bad/{name} good/{name} {named}", f"score good/{name} bad/{name} {named} --json"]


@pytest.mark.parametrize("name", SAMPLES["readers"])
def test_readers(fuzz_commands, write, name):
    sample = SAMPLES["readers"][name]
    for file, content in sample["files"].items():
        write(f"good/{file}", content), write(f"bad/{file}", content)
    path = sample.get("path", next(iter(sample["files"])))
    lines = sample.get("commands") or reader_lines(sample.get("format", name), path, sample.get("options", ""))
    fuzz_commands(files_of(Path("bad")), *lines)


def test_every_reader_has_a_sample():
    fuzzed = {sample.get("format", name) for name, sample in SAMPLES["readers"].items()}
    fuzzed |= {"xmi", "cas-json", "dataset", "docbin"}
    assert set(make_registry(()).names("reader")) == fuzzed


@pytest.mark.parametrize("format", ["xmi", "cas-json"])
def test_uima_readers(fuzz_commands, write, format):
    source = write("source.jsonl", SAMPLES["readers"]["jsonl"]["files"]["a.jsonl"])
    for side in ("good", "bad"):
        spanbench.convert(source, f"{side}/cas", to=format)
    fuzz_commands(files_of(Path("bad")), *reader_lines(format, "cas"))


@pytest.mark.parametrize("name", ["spans.parquet", "documents.parquet", "documents.arrow", "documents.feather"])
def test_columnar_files(fuzz_commands, require, name):
    require(find_spec("pyarrow"), "needs pyarrow")
    import pyarrow.parquet

    span = {"doc_id": 7, "start": 0, "end": 4, "label": "Gene", "score": 0.5, "ids": ["11"]}
    features = {"ner_tags": {"_type": "List", "feature": {"_type": "ClassLabel", "names": ["O", "B-Gene"]}}}
    table = pyarrow.Table.from_pylist(
        [span if "spans" in name else {"id": "7", "tokens": ["Qel2", "binds"], "ner_tags": [1, 0]}],
        metadata={"huggingface": json.dumps({"info": {"features": features}})},
    )
    if name.endswith(".parquet"):
        pyarrow.parquet.write_table(table, name, compression="none")
    else:
        with (pyarrow.ipc.new_stream if name.endswith(".arrow") else pyarrow.ipc.new_file)(name, table.schema) as out:
            out.write_table(table)
    fuzz_commands([Path(name)], f"inspect {name}", f"score {name} {name}")


def test_a_datasets_features(fuzz, write, require):
    require(find_spec("pyarrow"), "needs pyarrow")
    import pyarrow.parquet

    spans = {"start": {"_type": "Value"}, "label": {"_type": "ClassLabel", "names": ["Gene"]}}
    path = write("features", [{"info": {"features": {"spans": {"_type": "Sequence", "feature": spans}}}}])
    table = pyarrow.Table.from_pylist([{"text": "Qel2", "spans": {"start": [0], "end": [4], "label": [0]}}])

    def use(chance):
        pyarrow.parquet.write_table(table.replace_schema_metadata({"huggingface": path.read_bytes()}), "a.parquet")
        return spanbench.inspect("a.parquet")

    assert use(None).labels == {"Gene": 1}
    fuzz([path], use)


@pytest.mark.parametrize(
    "predicted",
    [
        [{"id": "1", "spans": [{"start": 0, "end": 4, "label": "G", "score": 0.5}]}],
        [{"doc_id": "1", "start": 0, "end": 4, "label": "G", "text": "Qel2", "ids": ["7"], "sure": True}],
        [{"id": "1", "answer": [{"text": "Qel2", "label": "G"}]}],
    ],
    ids=["records", "rows", "answers"],
)
def test_python_objects(fuzz, write, predicted):
    path = write("objects", json.dumps(predicted))

    def use(chance):
        try:
            objects = json.loads(path.read_bytes())
        except (ValueError, RecursionError):
            return None
        # A string would be taken for a path.
        gold = [{"id": "1", "text": "Qel2 binds", "spans": [[0, 4, "G"]]}]
        return spanbench.score(gold, objects if isinstance(objects, list) else [objects], match="strict")

    assert use(None).get().tp == 1
    fuzz([path], use)


@pytest.mark.parametrize("part", ["a.xlsx", "xl/worksheets/sheet1.xml", "xl/workbook.xml"])
def test_workbooks(fuzz, write, require, part):
    require(find_spec("openpyxl") and find_spec("python_calamine"), "needs openpyxl and python-calamine")
    import openpyxl

    book = openpyxl.Workbook()
    for row in (["doc_id", "start", "end", "label", "text", "sure"], [7, 0, 4, "Gene", "Qel2", True]):
        book.active.append(row)
    book.save("a.xlsx")
    with zipfile.ZipFile("a.xlsx") as archive:
        parts = [write(name, archive.read(name)) and name for name in archive.namelist()]

    def use(chance):
        if part in parts:
            with zipfile.ZipFile("a.xlsx", "w") as archive:
                for name in parts:
                    archive.write(name)
        return spanbench.score("a.xlsx", "a.xlsx", match="strict")

    assert use(None).get().tp == 1
    fuzz([Path(part)], use)


@pytest.mark.slow
def test_a_docbin(fuzz, write, require):
    require(find_spec("spacy"), "needs spacy")
    from spacy import tokens, vocab

    doc = tokens.Doc(vocab.Vocab(), ["Qel2", "binds"], ents=["B-Gene", "O"])
    doc.spans["sc"], doc.user_data["id"] = [doc[:1]], "7"
    path = write("content", zlib.decompress(tokens.DocBin(docs=[doc], store_user_data=True).to_bytes()))

    def use(chance):
        return spanbench.inspect(write("a.spacy", zlib.compress(path.read_bytes())), options={"field": "ents"})

    assert use(None).mentions == 1
    fuzz([path], use)


@pytest.mark.parametrize("name", ["a.zip", "a.tar", "a.tar.gz", "a.tar.xz", "a.pubtator.gz", "nested.zip"])
def test_packed_files(fuzz_commands, write, name):
    member, content = "a.pubtator", SAMPLES["readers"]["pubtator"]["files"]["a.pubtator"].encode()
    if name == "nested.zip":
        spanbench.convert(write(member, content), "cas", to="cas-json")
        with zipfile.ZipFile(inner := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(zipfile.ZipInfo("7.json"), Path("cas/7.json").read_bytes(), zipfile.ZIP_DEFLATED)
        member, content = "inner.zip", inner.getvalue()
    packed = io.BytesIO()
    if name.endswith(".zip"):
        with zipfile.ZipFile(packed, "w") as archive:
            archive.writestr(zipfile.ZipInfo(member), content, 0 if name == "nested.zip" else zipfile.ZIP_DEFLATED)
    elif ".tar" in name:
        with tarfile.open(fileobj=packed, mode="w") as archive:
            (info := tarfile.TarInfo(member)).size = len(content)
            archive.addfile(info, io.BytesIO(content))
    pack = {".gz": lambda data: gzip.compress(data, mtime=0), ".xz": lzma.compress}.get(Path(name).suffix, bytes)
    fuzz_commands([write(name, pack(packed.getvalue() or content))], f"inspect {name}")


@pytest.mark.parametrize("name", SAMPLES["lexicons"])
def test_lexicons(fuzz, write, name):
    path = write("lexicon.txt", SAMPLES["lexicons"][name])
    assert list(read_lexicon(path))
    fuzz([path], lambda chance: list(read_lexicon(path, format=chance.choice([None, name]))))


def test_what_is_built_from_a_lexicon(fuzz, write):
    write("a.pubtator", SAMPLES["readers"]["pubtator"]["files"]["a.pubtator"])
    names = "names: {use: dictionary, with: {lexicon: a.tsv}}"
    genes = "genes: {use: normalizer, in: [names], with: {lexicon: a.tsv}}"
    write("c.yaml", f"corpora: {{a: {{use: pubtator, with: {{path: a.pubtator}}}}}}\nengines: {{{names}, {genes}}}")
    path = write("a.tsv", SAMPLES["lexicons"]["gene_info"])
    assert spanbench.run("c.yaml", jobs=0).scores
    fuzz([path], lambda chance: spanbench.run("c.yaml", jobs=0))


@pytest.mark.parametrize("as_json", [False, True])
@pytest.mark.parametrize("name", SAMPLES["configs"])
def test_configs(fuzz_commands, write, name, as_json):
    write("work/a.pubtator", SAMPLES["readers"]["pubtator"]["files"]["a.pubtator"])
    write("work/names.tsv", SAMPLES["lexicons"]["biocreative"])
    write("work/base.yaml", "corpora: {a: {use: pubtator, with: {path: a.pubtator}}}")
    config = SAMPLES["configs"][name]
    path = write("work/config.yaml", json.dumps(yaml.safe_load(config)) if as_json else config)
    # Nothing is run, and no mutant may name a path outside its own folder.
    fuzz_commands([path], "plan work/config.yaml", allowed=lambda content: not re.search(rb"/|~|\.\.", content))


@pytest.mark.parametrize("name", SAMPLES["outputs"])
def test_tagger_output(fuzz, write, monkeypatch, name):
    """No program is started. Here alone an `EngineError` is right, unless it wraps an exception of ours."""
    sample = dict(SAMPLES["outputs"][name])
    path = write("output.txt", sample.pop("printed"))
    engine = command.Command(run=(sys.executable,), registry=make_registry(()), **sample)

    def printed(*arguments, **options):
        return SimpleNamespace(stdout=path.read_bytes(), stderr=b"", read_all_input=True)

    # The output is the same whatever is sent, so asking again would show nothing.
    monkeypatch.setattr(command, "first_unreached", lambda segments, tag: None)

    def tag():
        return engine.annotate_batch([spanbench.Document("a", "Qel2 binds ZRP & é."), spanbench.Document("b", "No.")])

    def use(chance):
        try:
            tag()
        except spanbench.EngineError as error:
            if "the reader" in error.message.partition(" failed: ")[0] and " failed: " in error.message:
                raise

    monkeypatch.setattr(command, "run_program", printed)
    assert [(mention.begin, mention.end) for mention in tag()[0]] == [(0, 4), (11, 14)]
    fuzz([path], use)


def test_a_services_answer(fuzz, write, monkeypatch):
    """No request is made."""
    path = write(
        "answer", [{"spans": [{"start": 0, "end": 4, "label": "G", "text": "Qel2", "ids": ["1"], "score": 1}]}]
    )
    monkeypatch.setattr("spanbench.engines.wrappers.http_client.post", lambda *arguments, **options: path.read_bytes())
    engine, document = service.Service(url="http://localhost/"), spanbench.Document("a", "Qel2 binds.")

    def use(chance):
        with suppress(spanbench.EngineError):
            list(engine.annotate(document))

    assert len(list(engine.annotate(document))) == 1
    fuzz([path], use)


def test_a_chat_completion(fuzz, write):
    """No request is made."""
    choice = {"message": {"content": [{"type": "text", "text": '["Qel2"]'}]}, "finish_reason": "stop"}
    usage = {"prompt_tokens": 3, "completion_tokens": 2, "total_tokens": 6}
    path = write("answer", [{"model": "m", "choices": [choice], "usage": usage}])
    endpoint = SimpleNamespace(
        url="", post=lambda body, **options: path.read_bytes(), shown=str, hide=lambda answer, **options: answer
    )

    def use(chance):
        with suppress(spanbench.EngineError):
            reply = chat.complete(endpoint, {"model": "m", "messages": [{"content": "Qel2"}]}, None)
            return read_answer(reply.answer, "Qel2 binds", AnswerRules())

    assert len(use(None).mentions) == 1
    fuzz([path], use)


def test_alignment(fuzz, write):
    text = write("text", 'Qel2 (α-chain) & "ZRP-1" bind p53 p53, e\u0301 <i> 😀 \\n in T cells of the thymus.')
    rendering = write("rendering", "Qel2 -LRB- a - chain -RRB- &amp; `` ZRP-1 '' bind p53 , é &lt;i&gt; ? in T cells")

    def use(chance):
        ours, theirs = (path.read_bytes().decode(errors="replace") for path in (text, rendering))
        alignment = Alignment(ours, theirs)
        for word in re.finditer(r"\S+", theirs[:500]):
            span = alignment.span(*word.span())
            assert span is None or 0 <= span[0] < span[1] <= len(ours)
            assert 0 <= alignment.near(word.start()) <= len(ours)

    fuzz([text, rendering], use)


@pytest.mark.parametrize("part", ["file", "content", "names"])
def test_crf_model(fuzz, write, part):
    source = write("a.pubtator", SAMPLES["readers"]["pubtator"]["files"]["a.pubtator"])
    spanbench.train(source, out="model", passes=1, runs=1)
    first_line, _, packed = Path("model").read_bytes().partition(b"\n")
    names, _, weights = lzma.decompress(packed).partition(b"\n")
    # A mutant of the packed bytes fails its checksum, so what is inside is mutated too.
    content = {"file": Path("model").read_bytes(), "content": names + b"\n" + weights, "names": names}[part]
    rest = b"\n" + weights if part == "names" else b""

    def encode(mutant):
        return mutant if part == "file" else first_line + b"\n" + lzma.compress(mutant + rest, preset=0)

    def use(chance):
        # Models are remembered by their path.
        path = Path(shutil.copy("model", f"model-{chance.random()}"))
        list(Crf(model=path).annotate(spanbench.Document("a", "Qel2 in gout.")))
        path.unlink()

    fuzz([write("model", content)], use, encode=encode)


@pytest.mark.slow
def test_runs_that_are_compared(fuzz_commands, write):
    write("a.pubtator", SAMPLES["readers"]["pubtator"]["files"]["a.pubtator"])
    write("c.yaml", "corpora: {a: {use: pubtator, with: {path: a.pubtator}}}\nengines: {r: {use: rules}}")
    for run in ("good", "bad"):
        spanbench.run("c.yaml", out=run, jobs=0)
    files = [path for path in files_of(Path("bad")) if path.suffix not in (".html", ".svg", ".png")]
    fuzz_commands(files, "diff good bad", "compare bad good")


@pytest.mark.parametrize(
    "name", ["scores.json", "manifest.json", "annotations", pytest.param("sweep", marks=pytest.mark.slow)]
)
def test_stored_results(fuzz_commands, fuzz, cli, write, name):
    write("a.pubtator", SAMPLES["readers"]["pubtator"]["files"]["a.pubtator"])
    write("c.yaml", "corpora: {a: {use: pubtator, with: {path: a.pubtator}}}\nengines: {r: {use: rules}}")
    if name == "sweep":
        spanbench.sweep("a.pubtator", shutil.copy("a.pubtator", "b.txt"), shutil.copy("a.pubtator", "c.txt"), out="run")
        fuzz_commands([Path("run/scores.json"), Path("run/sweep.tsv")], "report run --out page.html")
        return
    spanbench.run("c.yaml", out="run", jobs=0)
    (path,) = Path("run").glob(f"{name}*")
    if name == "annotations":
        path.write_bytes(gzip.decompress(path.read_bytes()))
        fuzz([path], lambda chance: spanbench.report("run", out="page.html"), encode=gzip.compress)
        return
    fuzz_commands([path], "report run --out page.html")
    if name == "scores.json":
        write("stored.json", cli("score", "a.pubtator", "a.pubtator", "--json").stdout)
        fuzz_commands([Path("stored.json")], "score a.pubtator a.pubtator --baseline stored.json --max-drop 1")


# What the mutants have found, or a search for more of the same kind.


@pytest.mark.parametrize(
    ("content", "options"),
    [
        pytest.param(
            "a\tO\n" + " " * 60_000 + "b\tB-X\n", [], id="spaces that the title pattern tried at every length"
        ),
        pytest.param(" " * 60_000 + "a\tO\nb\tB-X\n", [], id="spaces that the relation pattern tried at every length"),
        pytest.param(
            f"<{'a' * 200_000} b=c>x</{'a' * 200_000}>",
            ["--format", "inline", "--with", "label_attribute=b"],
            id="a name that the attribute pattern tried from every letter",
        ),
    ],
)
def test_long_runs_are_read_in_time(cli, write, content, options):
    with time_limit():
        assert cli("inspect", write("a.txt", content), "--json", *options).json["documents"] == 1


def test_an_offset_beyond_an_arrow_array_is_refused(cli, write, require):
    require(find_spec("pyarrow"), "needs pyarrow")
    import pyarrow

    table = pyarrow.table({"tokens": [["Qel2", "binds"]]})
    with pyarrow.ipc.new_stream("a.arrow", table.schema) as stream:
        stream.write_table(table)
    content, offsets = Path("a.arrow").read_bytes(), struct.pack("<4i", 0, 2, 0, 4)
    assert content.count(offsets) == 1
    outcome = cli("inspect", write("a.arrow", content.replace(offsets, struct.pack("<4i", 0, 2**30, 0, 4))))
    assert outcome.status == 2 and "cannot be read" in outcome.stderr


def test_a_title_that_passes_for_a_token_and_its_tag_is_pointed_out(cli, write):
    outcome = cli("inspect", write("a.conll", "Test set\nQel2 B-GENE\nbinds O\n\nZRP B-GENE\n"))
    assert outcome.status == 2 and "If 'set' belongs to a title" in outcome.stderr


@pytest.mark.parametrize("number", [float, str])
def test_the_offsets_of_a_relations_arguments_are_read_as_those_of_spans(write, number):
    def document(edge):
        spans = [{"start": edge(0), "end": edge(3), "label": "A"}, {"start": edge(4), "end": edge(6), "label": "A"}]
        return [{"text": "Ada Bo", "spans": spans, "relations": [{"head_span": spans[0], "child_span": spans[1]}]}]

    assert spanbench.score(document(int), document(number), level="relation", match="strict").get().tp == 1


@pytest.mark.parametrize(("format", "name"), [("xmi", "TypeSystem.xml"), ("cas-json", "d1.json")])
def test_a_feature_whose_name_is_no_identifier_is_refused(cli, write, format, name):
    spanbench.convert(write("a.jsonl", SAMPLES["readers"]["jsonl"]["files"]["a.jsonl"]), "cas", to=format)
    write(f"cas/{name}", re.sub(r'(?<=[>"])layers(?=[<"])', "lay ers", Path("cas", name).read_text("utf-8")))
    outcome = cli("inspect", "cas")
    assert outcome.status == 2 and "a feature's name may hold only" in outcome.stderr.replace("\\", "")


def test_a_parquet_column_of_the_wrong_type_is_refused(cli, write, require):
    require(find_spec("pyarrow"), "needs pyarrow")
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.table({"text": ["Qel2"]}), "a.parquet")
    # In the schema, the column's type goes from text to yes or no.
    content, as_text = Path("a.parquet").read_bytes(), b"\x15\x0c%\x02\x18\x04text%\x00L\x1c\x00\x00"
    assert content.count(as_text) == 1
    outcome = cli("inspect", write("a.parquet", content.replace(as_text, b"\x15\x00" + as_text[2:])))
    assert outcome.status == 2 and "cannot be read" in outcome.stderr


def test_a_chunking_that_is_cut_off_is_refused_in_time():
    with time_limit(), pytest.raises(spanbench.EngineError, match="cannot read the line"):
        list(standoff.chunkings([" : [" * 200_000]))


def test_a_reference_to_the_wrong_structure_is_refused(cli, write):
    spanbench.convert(write("a.jsonl", SAMPLES["readers"]["jsonl"]["files"]["a.jsonl"]), "cas", to="cas-json")
    content = json.loads(Path("cas/d1.json").read_text("utf-8"))
    structures = content["%FEATURE_STRUCTURES"]
    types = {item["%ID"]: item["%TYPE"] for item in structures}
    references = [(item, key) for item in structures for key in item if key.startswith("@")]
    assert len(references) > 4
    for item, key in references:
        right = item[key]
        for item[key] in {kind: id for id, kind in types.items() if kind != types[right]}.values():
            outcome = cli("inspect", write("cas/d1.json", json.dumps(content)))
            assert outcome.status == 2, (item, key, outcome.stderr)
        item[key] = right


@pytest.mark.parametrize(("key", "value"), [("f1", float("nan")), ("f1", "1"), ("f1", None), ("matcher", [])])
def test_a_damaged_baseline_is_refused(cli, write, key, value):
    gold = write("a.pubtator", SAMPLES["readers"]["pubtator"]["files"]["a.pubtator"])
    stored = cli("score", gold, gold, "--json").json
    stored["scores"][0][key] = value
    outcome = cli("score", gold, gold, "--baseline", write("stored.json", json.dumps(stored)))
    assert outcome.status == 2 and f"'{key}' is" in outcome.stderr


def test_a_manifest_that_is_too_deep_is_no_run(cli, write):
    write("run/manifest.json", "[" * 100_000)
    assert cli("report", "run").status == cli("demo", "--out", "run").status == 2


@pytest.mark.parametrize("cell", ["11.0", "1" * 200_000], ids=["no ratio", "too long for a table"])
def test_a_damaged_sweep_table_is_refused(cli, write, cell):
    files = [write(f"{name}.txt", SAMPLES["readers"]["pubtator"]["files"]["a.pubtator"]) for name in "abc"]
    spanbench.sweep(*files, out="run")
    write("run/sweep.tsv", Path("run/sweep.tsv").read_text("utf-8").replace("\t2\t1.0", f"\t2\t{cell}"))
    outcome = cli("report", "run", "--out", "page.html")
    assert outcome.status == 2 and "damaged" in outcome.stderr
