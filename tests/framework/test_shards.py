"""Streaming and shards give what the plain way gives: the same scores, notes and errors."""

import json
import os
import pickle
import random
import signal
import threading
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import cloudpickle
import psutil
import pytest

import spanbench
from spanbench import SpanbenchError
from spanbench.api.plugins import make_registry
from spanbench.framework.config.loading import load_pipeline
from spanbench.framework.input import files, shards, shelf
from spanbench.framework.input.streaming import Stream
from spanbench.framework.running import runner, sharding
from spanbench.framework.running.tagging import Tagging
from spanbench.framework.running.workers import pool, supervision, worker
from spanbench.readers.formats.json import plain_lines
from spanbench.readers.parsing import json_files

ONE_AT_A_TIME = threading.Lock()
TEXT = "TP53 and BRCA1: binds é p21 in cells"
PLACES = [(0, 4), (9, 14), (0, 14), (24, 27), (31, 36)]
ODD_SPANS = [
    {"start": 1},
    {"start": 4, "end": 4},
    {"start": 0, "end": 5},
    {"text": "other"},
    {"text": ""},
    {"label": " GENE"},
    {"label": "O"},
    {"label": "I-X"},
    {"label": "B-X"},
    {"score": 1},
    {"ids": [" 7157"]},
    {"ids": [7157]},
    {"negated": True},
    {"user": "a"},
    {"user": "b"},
    {"start": 0.0},
    {"end": 99},
]
ODD_LINES = [
    lambda line: line.replace('"spans"', '"entities"'),
    lambda line: line.replace('"spans"', '"other"'),
    lambda line: line.replace('"id": "', '"id": " '),
    lambda line: line.replace('{"id"', '{"year": 2000, "id"'),
    lambda line: line.replace('{"id"', '{"_input_hash": 1, "id"'),
    lambda line: line.replace('"spans": [', '"spans": [], "spans": ['),
    lambda line: line.replace('"spans": [', '"spans": [], "spans": [').replace("1:", "1\\u003a"),
    lambda line: line.replace("and BRCA1", "and\\tBRCA1"),
    lambda line: line.replace("cells", "cell\\ud800"),
    lambda line: line.replace('"id"', '"name"'),
    lambda line: line[:-5] + "\n",
    lambda line: line + "\n",
    lambda line: line[:-1] + "\r\n",
    lambda line: line * 2,
    lambda line: "",
]
OTHER_KEYS = [
    "year",
    "meta",
    "metadata",
    "pmid",
    "Year",
    "answer",
    "label",
    "start",
    "end",
    "sents",
    "words",
    "_annotator_id",
]
VALUES = [None, "", 7, 2.0, 1e30, True, "reject", {"year": 1}, {}, [], [[0, 4, "X"]]]
OPTIONS = [
    {},
    {"intervals": True, "resamples": 100},
    {"match": "strict,partial"},
    {"map": {"X": "GENE", "Y": "Z"}, "only": ["GENE"]},
    {"level": "concept"},
    {"level": "document"},
    {"min_score": 0.5},
    {"trust_offsets": True},
    {"pairing": "any"},
]


def lines(rng, size, odd_spans=(), odd_lines=(), others=()):
    for number in range(size):
        places = sorted(rng.sample(PLACES, rng.randrange(3)))
        spans = [{"start": begin, "end": end, "label": rng.choice(["GENE", "X"])} for begin, end in places]
        spans = [span | rng.choice(odd_spans) if odd_spans and rng.random() < 0.1 else span for span in spans]
        metadata = {key: rng.choice(VALUES) if rng.random() < 0.2 else "x" for key in others}
        line = json.dumps({"id": f"d{number:03}", "text": TEXT, "spans": spans, **metadata}) + "\n"
        yield rng.choice(odd_lines)(line) if odd_lines and rng.random() < 0.05 else line


class WorkersHere:
    """They do in this process what a worker's does."""

    size = 2

    def __init__(self):
        self.printed = {}

    def call(self, function, timeout):
        # The engines and caches of a worker serve one thread at a time.
        with ONE_AT_A_TIME:
            return worker._call(function, lambda index: None)

    def interrupt(self):
        pass

    close = interrupt


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr(shards, "_LEAST_BYTES", 1)
    monkeypatch.setattr(json_files, "_BLOCK_CHARACTERS", 200)


@pytest.fixture
def three_ways(monkeypatch, small_shards):
    """three_ways(call) holds them equal, and counts which gave the results when workers were asked for."""
    monkeypatch.setattr(sharding, "make_workers", lambda jobs, scheduler: WorkersHere())
    monkeypatch.setattr(shards, "_SHARDS_A_WORKER", 2)
    taken = Counter()

    def outcome(call, **options):
        try:
            results = call(**options)
        except SpanbenchError as error:
            return str(error)
        return results.to_json(), results.document_counts

    def counted(owner, name):
        def call(*arguments, **options):
            returned = function(*arguments, **options)
            taken[name] += returned is not None
            return returned

        function = getattr(owner, name)
        monkeypatch.setattr(owner, name, call)

    for owner, name in ((sharding, "run_in_shards"), (runner, "_run_streaming"), (plain_lines.Shape, "records")):
        counted(owner, name)

    def compare(call):
        with monkeypatch.context() as plainly:
            plainly.setattr(runner, "_obstacle_to_streaming", lambda pipeline: "a test")
            plainly.setattr(plain_lines, "shape_of", lambda keys, spans_key: None)
            plainly.setattr("spanbench.consumers.scoring.evaluation.Evaluation.add_if_plain", lambda *_: False)
            expected = outcome(call)
        assert outcome(call) == expected
        assert outcome(call, jobs=2) == expected
        return taken

    return compare


@pytest.mark.parametrize("seeds", [range(4), pytest.param(range(4, 150), marks=pytest.mark.slow)], ids=["few", "many"])
def test_json_lines_give_the_same_in_all_three_ways(three_ways, write, seeds):
    for seed in seeds:
        rng = random.Random(seed)
        odd = rng.sample(ODD_SPANS, rng.randrange(4)), rng.sample(ODD_LINES, rng.choice([0, 0, 1]))
        odd += (rng.sample(OTHER_KEYS, rng.choice([0, 1, 2])),)
        paths = [write(f"{name}.jsonl", "".join(lines(rng, 24, *odd))) for name in ("gold", "a", "b")]
        call, options = rng.choice([spanbench.score, spanbench.score, spanbench.compare]), rng.choice(OPTIONS)
        options = options if call is spanbench.score else {"resamples": 100}
        taken = three_ways(lambda **more: call(*paths, **options, **more))  # noqa: B023
    assert min(taken["run_in_shards"], taken["records"], taken["_run_streaming"]) > len(seeds) // 8


@pytest.mark.parametrize(
    "format",
    [
        "brat",
        "pubtator",
        "jsonl",
    ],
)
def test_folders_give_the_same_in_all_three_ways(three_ways, write, tmp_path, format):
    rng = random.Random(0)
    for side in ("gold", "predicted"):
        (tmp_path / side).mkdir()
        for number, line in enumerate(lines(rng, 8, [{"ids": ["7"]}, {"negated": True}])):
            if side == "gold" or number != 5:
                made = spanbench.convert(write("one.jsonl", line), tmp_path / "one", to=format).target
                for path in list(made.iterdir()) if made.is_dir() else [made]:
                    path.replace(tmp_path / side / (path.name if made.is_dir() else f"{number}.{format}"))
                if made.is_dir():
                    made.rmdir()
        write(f"{side}/picture.png", b"\x89PNG")
    assert three_ways(lambda **more: spanbench.score("gold", "predicted", **more))["run_in_shards"] == 1


@pytest.mark.parametrize(
    ("first", "last"),
    [
        ({"tags": ["B-X", "I-X"]}, {"tags": ["I-X", "O"]}),
        ({"tags": ["B-X", "I-X"]}, {"tags": ["B-X", "E-X"]}),
        ({"tags": ["B-X", "I-X"]}, {"tags": ["X", "X"]}),
        ({"tags": ["B", "E"]}, {"tags": ["M", "O"]}),
        ({"spans": [[0, 1, "X"]]}, {"entities": [[0, 1, "X"]]}),
        ({"spans": [[0, 1, "X"]]}, {"spans": [[0, 2, "X"]]}),
        ({"spans": [[0, 2, "B-X"]]}, {"spans": [[0, 2, "I-X"]]}),
        ({"spans": [], "_annotator_id": "a"}, {"spans": [], "_annotator_id": "b"}),
    ],
)
def test_what_only_the_whole_file_shows_is_seen_across_shards(three_ways, write, first, last):
    words = {"text": "ab cd", "tokens": ["ab", "cd"]}
    records = [{"id": f"{number:02}", **words, **(first if number < 20 else last)} for number in range(40)]
    records[10:30] = [
        {"id": record["id"], **words, next(iter(first)): ["O", "O"] * ("tags" in first)} for record in records[10:30]
    ]
    paths = write("gold.jsonl", records), write("predicted.jsonl", records)
    three_ways(lambda **more: spanbench.score(*paths, **more))


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\n" + text,
        lambda text: "\ufeff" + text.replace("\n", "\r"),
        lambda text: text.replace('"id"', f'"note": "{"x" * 70_000}", "id"', 2),
    ],
    ids=["blank first line", "BOM and CR", "long first line"],
)
def test_json_lines_are_divided_however_they_start(three_ways, write, change):
    rng = random.Random(0)
    gold, predicted = (change("".join(lines(rng, 24))) for _ in range(2))
    paths = write("gold.jsonl", gold), write("predicted.jsonl", predicted + "\n" * 30)
    assert three_ways(lambda **more: spanbench.score(*paths, **more))["run_in_shards"] == 1


@pytest.mark.parametrize("sizes", [(24, 23), (24, 5), (23, 24), (5, 24)])
def test_files_of_unequal_length_give_the_same_in_all_three_ways(three_ways, write, sizes):
    paths = [write(f"{size}.jsonl", "".join(lines(random.Random(size), size))) for size in sizes]
    three_ways(lambda **more: spanbench.score(*paths, **more))


def test_a_corpus_of_one_document_is_resampled_by_sentence_beside_one_in_shards(three_ways, write, monkeypatch):
    monkeypatch.setattr(shards, "_LEAST_BYTES", 10_000)
    spanbench.convert(write("one.conll", "TP53 B-X\nbinds O\n\n" * 30), "one", to="xmi")
    write("many.jsonl", "".join(lines(random.Random(0), 200)))
    corpora = {"many": {"use": "jsonl", "with": {"path": "many.jsonl"}}, "one": {"use": "xmi", "with": {"path": "one"}}}
    consumers = {"mentions": {"use": "spans", "with": {"resamples": 100}}}
    content = {"corpora": corpora, "engines": {"words": {"use": "tokens"}}, "consumers": consumers}
    pipeline = load_pipeline(write("config.yaml", json.dumps(content)), make_registry())
    with Tagging(pipeline) as tagging:
        three_ways(lambda **more: runner.run_pipeline(pipeline, Path(), tagging=tagging, **more))


def documents(numbers):
    return [spanbench.Document(str(number), TEXT, gold=[spanbench.Mention(0, 4)]) for number in numbers]


def test_a_programs_own_reader_is_read_once_whatever_the_order():
    class Once(spanbench.Reader):
        def read(self, notes):
            return gold

    gold = iter(documents(range(200)))
    assert spanbench.score(Once(), documents(range(200)[::-1])).get(matcher="strict").tp == 200


def test_a_programs_own_matcher_sees_each_pair_once_whatever_the_order():
    def judge(gold, predicted):
        pairs.append((gold, predicted))
        return True

    pairs = []
    spanbench.score(documents(range(4)), documents([0, 1, 3, 2]), match=judge)
    assert len(pairs) == 4


@pytest.mark.parametrize(
    ("predicted", "streamed"), [(range(300)[::-1], 50), ([*range(10), *range(200, 300)], 300)], ids=["turned", "gap"]
)
def test_another_order_wastes_little_work(monkeypatch, predicted, streamed):
    seen, stream = [], Stream.documents
    monkeypatch.setattr(Stream, "documents", lambda self: (seen.append(each) or each for each in stream(self)))
    assert spanbench.score(documents(range(300)), documents(predicted)).get(matcher="strict").tp == len(predicted)
    assert len(seen) == streamed


def test_on_windows_a_scheduler_starts_no_workers(stored_run, monkeypatch):
    monkeypatch.setattr(pool, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(sharding, "make_workers", lambda *_: pytest.fail("workers need fcntl"))
    assert spanbench.score("gold.jsonl", "gold.jsonl", scheduler="unused").get(matcher="strict").f1 == 1


@pytest.mark.slow
def test_ctrl_c_does_not_reach_a_worker_that_is_starting(capfd):
    starting = supervision.Worker(threading.Event())
    starting._start()
    try:
        os.kill(starting._process.pid, signal.SIGINT)
        # Once it works, nothing is blocked for the programs that it starts.
        blocked = cloudpickle.dumps(lambda tick: signal.pthread_sigmask(signal.SIG_BLOCK, ()))
        assert pickle.loads(starting.call(blocked, 60)) == set()
    finally:
        starting.stop()
    assert not capfd.readouterr().err


@pytest.fixture
def stored_run(write):
    """A config whose layers are all stored."""
    rng = random.Random(0)
    for name in ("gold", "a", "b"):
        write(f"{name}.jsonl", "".join(lines(rng, 600, ODD_SPANS[:3])))
    engines = {name: {"use": "precomputed", "with": {"path": f"{name}.jsonl"}} for name in "ab"}
    corpora = {name: {"use": "jsonl", "with": {"path": "gold.jsonl"}} for name in ("one", "two")}
    consumers = {"mentions": {"use": "spans", "with": {"resamples": 100, "test": "bootstrap"}}}
    return write("stored.yaml", json.dumps({"corpora": corpora, "engines": engines, "consumers": consumers}))


def stored_bytes(folder):
    return [(folder / name).read_bytes() for name in ("scores.json", "documents.tsv", "annotations.jsonl.gz")]


def after_the_first_shard(monkeypatch, action):
    """Returns the list of the shards that have come back."""
    merged, merge = [], Stream.merge

    def watched(stream, later):
        merged.append(len(later))
        if len(merged) == 1:
            action()
        merge(stream, later)

    monkeypatch.setattr(Stream, "merge", watched)
    return merged


def own_workers():
    return [child for child in psutil.Process().children() if "popen_loky" in " ".join(child.cmdline())]


@pytest.mark.slow
def test_two_workers_give_the_same_bytes_though_one_is_killed(stored_run, small_shards, monkeypatch):
    alone = spanbench.run(stored_run, out="alone")
    merged = after_the_first_shard(monkeypatch, lambda: own_workers()[0].kill())
    shared = spanbench.run(stored_run, out="shared", jobs=2)
    assert (sum(merged), shared.tagging["remarks"], own_workers()) == (1200, [], [])
    assert stored_bytes(shared.folder) == stored_bytes(alone.folder)


@pytest.mark.slow
def test_a_cluster_reads_the_files_itself_though_a_worker_is_killed(dask, write, small_shards, monkeypatch):
    rng = random.Random(0)
    for side in ("gold", "predicted"):
        for number, line in enumerate(lines(rng, 200, ODD_SPANS[:3])):
            write(f"{side}/{number:03}.jsonl", line)
    expected = spanbench.score("gold", "predicted", intervals=True).to_json()
    doomed, _ = (dask.add_workers("--nthreads", "1", "--no-nanny") for _ in range(2))
    merged = after_the_first_shard(monkeypatch, lambda: dask.stop(doomed))
    opened, open_file = set(), files._OnDisk.__call__
    monkeypatch.setattr(files._OnDisk, "__call__", lambda opener: opened.add(opener.path.name) or open_file(opener))
    results = spanbench.score("gold", "predicted", intervals=True, scheduler=dask.address)
    assert (results.to_json(), sum(merged), results.tagging) == (expected, 200, {})
    # The client looks at the start of the first few, to recognise the format.
    assert len(opened) <= 40


def test_a_worker_refuses_a_file_that_is_not_the_clients(write):
    (file,) = files.files_in(path := write("gold.jsonl", "{}"))
    sent = pickle.loads(pickle.dumps(file.pinned()))
    assert sent.text() == "{}"
    os.utime(path, (0, 0))
    with pytest.raises(SpanbenchError, match="another file for a worker"):
        sent.text()


def test_jobs_that_cannot_be_used_are_said_to_be_idle(stored_run, cli):
    arguments = "score", "gold.jsonl", "a.jsonl", "--measure", "fbeta:beta=2", "--json"
    outcome = cli(*arguments, "--jobs", 2)
    assert (
        "one process did all the reading and scoring: measures and curves cannot be added up from shards"
        in outcome.stderr
    )
    assert outcome.stdout == cli(*arguments).stdout


def test_a_run_that_gives_up_streaming_stores_each_document_once(stored_run, tmp_path, monkeypatch):
    monkeypatch.setattr("spanbench.consumers.report.recording._BUFFERED_CHARACTERS", 1000)
    in_order = spanbench.run(stored_run, out="in-order")
    *most, one, other = (tmp_path / "a.jsonl").read_text().splitlines(keepends=True)
    (tmp_path / "a.jsonl").write_text("".join([*most, other, one]))
    assert stored_bytes(spanbench.run(stored_run, out="swapped").folder)[1:] == stored_bytes(in_order.folder)[1:]


@pytest.mark.parametrize("metadata", [{}, {"unpicklable": lambda: None}], ids=["on disk", "in memory"])
def test_a_large_corpus_is_parsed_once(monkeypatch, metadata):
    class Counting(spanbench.Reader):
        def read(self, notes):
            passes.append(self)
            return (
                spanbench.Document(str(n), TEXT, gold=[spanbench.Mention(0, n % 9)], metadata=metadata)
                for n in range(50)
            )

    passes = []
    monkeypatch.setattr(shelf, "_MEMORY_BYTES", 5000)
    monkeypatch.setattr(shelf, "_BATCH_BYTES", 5000)
    corpus = spanbench.read(Counting())
    for one, other, number in zip(corpus, corpus, range(50), strict=True):
        assert (one.id, one.gold[0].end) == (other.id, other.gold[0].end) == (str(number), number % 9)
    assert len(passes) == 1
    assert any(isinstance(batch, int) for batch in corpus._corpus._gold._batches) == (not metadata)


def test_lines_with_metadata_read_alike_in_blocks_and_one_by_one(write, monkeypatch, small_shards):
    def outcome(path):
        try:
            corpus = spanbench.read(path, trust_offsets=True)
        except SpanbenchError as error:
            return str(error)
        return [(each.id, each.text, each.gold, list(each.metadata.items())) for each in corpus], corpus.notes

    for seed, key in enumerate(OTHER_KEYS * 2):
        rng = random.Random(seed)
        path = write("gold.jsonl", "".join(lines(rng, 40, ODD_SPANS[:12], others=[key, rng.choice(OTHER_KEYS[:4])])))
        in_blocks = outcome(path)
        with monkeypatch.context() as patch:
            patch.setattr(plain_lines, "shape_of", lambda keys, spans_key: None)
            assert in_blocks == outcome(path)


ENGINES = {
    "a": {"use": "unruly"},
    "crf": {"use": "crf"},
    "b": {"use": "copy", "in": ["a"], "only": ["X"]},
    "perfect": {"use": "oracle"},
}


@pytest.mark.slow
def test_engines_run_on_shards_give_the_same_bytes(experiment, small_shards, monkeypatch):
    experiment.corpus(["plain"] * 1200 + ["chatter"])
    config = experiment.config(**ENGINES)
    merged = after_the_first_shard(monkeypatch, lambda: own_workers()[0].kill())
    first = spanbench.run(config, out="first", jobs=2)
    assert (sum(merged), len(set(experiment.logged("load")))) == (1201, len(experiment.logged("load")))
    assert "hello from C" in first.tagging["remarks"][0]
    cached, alone = spanbench.run(config, out="cached", jobs=2), spanbench.run(config, out="alone", cache=False)
    assert (sum(merged), cached.tagging["engines"]["a"]["cached"], len(cached.times)) == (2402, 1201, 4)
    assert stored_bytes(first.folder) == stored_bytes(cached.folder) == stored_bytes(alone.folder)
    experiment.wait_until_all_ended()


@pytest.mark.slow
@pytest.mark.parametrize("word", ["raise", "hang", "segfault", "misconfigured"])
def test_an_engines_failure_in_a_shard_is_reported_as_without_shards(experiment, small_shards, cli, word):
    experiment.corpus(["plain"] * 40 + [word])
    config = experiment.config(a={"use": "unruly", "timeout": 2})
    shared, alone = cli("run", config, "--jobs", 2), cli("run", config)
    assert (shared.status, shared.stderr) == (alone.status, alone.stderr)
    assert shared.status
    experiment.wait_until_all_ended()


@pytest.mark.slow
def test_shards_never_mix_a_stale_cache_with_new_answers(experiment, small_shards, monkeypatch):
    experiment.corpus(["plain"] * 200)
    source = experiment.plugin.read_text()
    experiment.plugin.write_text(source.replace("Mention(0, 4, self", "Mention(0, int(os.environ['END']), self"))
    config = experiment.config(a={"use": "unruly"})
    for end, right in (("4", 200), ("3", 0)):
        monkeypatch.setenv("END", end)
        results = spanbench.run(config, jobs=2)
        assert results.get().tp == right
    assert any("disagrees with the cache" in remark for remark in results.tagging["remarks"])


@pytest.mark.parametrize(
    "engine",
    [
        {"use": "batched"},
        {"use": "unruly", "on_error": "skip"},
        {"use": "unruly", "spot_check": False},
        {"use": "c-value"},
    ],
    ids=["sees its batch", "may fail", "is paid for", "needs the corpus"],
)
def test_some_engines_are_never_run_on_shards(experiment, engine):
    pipeline = load_pipeline(experiment.config(a=engine), make_registry())
    with pytest.raises(shards.NeedsWholeCorpus, match="engine 'a'"):
        sharding.run_in_shards(pipeline, experiment.folder, None, jobs=2, scheduler=None, cache=False)
