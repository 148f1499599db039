"""Objects wherever a path goes, and the files that their libraries write. The libraries are the real ones."""

import json
import subprocess
import sys
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import numpy
import pytest

import spanbench

GOLD = [
    {"id": "a", "text": "Ada left New York", "spans": [(0, 3, "PER"), (9, 17, "LOC")], "genre": "news"},
    {"id": "b", "text": "Nobody came", "spans": [], "genre": "chat"},
    {"id": "c", "text": "Then Bo sang", "spans": [(5, 7, "PER")], "genre": "chat"},
]
PREDICTED = [
    {"id": "a", "text": "Ada left New York", "spans": [(0, 3, "PER"), (13, 17, "LOC")]},
    {"id": "b", "text": "Nobody came", "spans": [(0, 6, "PER")]},
    {"id": "c", "text": "Then Bo sang", "spans": []},
]
COUNTS = (1, 2, 2)


@pytest.fixture
def library(require):
    def imported(name):
        require(find_spec(name), f"needs {name}")
        return import_module(name)

    return imported


def counts(gold, predicted, **options):
    score = spanbench.score(gold, predicted, match="strict", **options).get()
    return score.tp, score.fp, score.fn


def refusal(*sources, **options):
    with pytest.raises(spanbench.SpanbenchError) as raised:
        spanbench.score(*sources, **options)
    return str(raised.value)


def rows(records):
    return [
        {"doc_id": record["id"], "start": begin, "end": end, "label": label, "text": record["text"][begin:end]}
        for record in records
        for begin, end, label in record["spans"]
    ]


def docs(library, records, group=None):
    spacy = library("spacy")
    vocab, made = spacy.vocab.Vocab(), []
    for record in records:
        words = record["text"].split(" ")
        doc = spacy.tokens.Doc(vocab, words, [True] * (len(words) - 1) + [False])
        spans = [doc.char_span(*span) for span in record["spans"]]
        doc.spans.__setitem__(group, spans) if group else doc.set_ents(spans)
        made.append(doc)
    return made


def dataset(library, records):
    datasets, tagged = library("datasets"), []
    for record in records:
        tags = ["O"] * len(tokens := record["text"].split(" "))
        for begin, end, label in record["spans"]:
            first, last = (record["text"].count(" ", 0, at) for at in (begin, end))
            tags[first : last + 1] = [f"B-{label}"] + [f"I-{label}"] * (last - first)
        tagged.append({"id": record["id"], "tokens": tokens, "ner_tags": tags})
    # Each side has its own numbers, so only the names can make them agree.
    names = list(dict.fromkeys(tag for row in tagged for tag in row["ner_tags"]))
    text = datasets.Value("string")
    columns = {"id": text, "tokens": [text], "ner_tags": datasets.Sequence(datasets.ClassLabel(names=names))}
    numbered = [row | {"ner_tags": list(map(names.index, row["ner_tags"]))} for row in tagged]
    return datasets.Dataset.from_list(numbered, datasets.Features(columns))


def nested(records):
    keys = ("start", "end", "label")
    return [record | {"spans": [dict(zip(keys, span, strict=True)) for span in record["spans"]]} for record in records]


def saved(path, save, **options):
    save(path, **options)
    return path


def frame(library, records):
    return library("pandas").DataFrame(rows(records))


def workbook(library, records, name):
    library("openpyxl"), library("python_calamine")
    return saved(f"{name}.xlsx", frame(library, records).to_excel)


KINDS = {
    "records": lambda library, records, name: records,
    "generator": lambda library, records, name: (record for record in records),
    "rows": lambda library, records, name: rows(records),
    "pandas": lambda library, records, name: frame(library, records),
    "pandas by index": lambda library, records, name: frame(library, records).set_index("doc_id"),
    "pandas of documents": lambda library, records, name: library("pandas").DataFrame(records),
    "polars": lambda library, records, name: library("polars").DataFrame(rows(records)),
    "lazy polars": lambda library, records, name: library("polars").LazyFrame(rows(records)),
    "polars of documents": lambda library, records, name: library("polars").DataFrame(nested(records)),
    "pyarrow": lambda library, records, name: library("pyarrow").Table.from_pylist(rows(records)),
    "dataset": lambda library, records, name: dataset(library, records),
    "dataset as numpy": lambda library, records, name: dataset(library, records).with_format("numpy"),
    "iterable dataset": lambda library, records, name: dataset(library, records).to_iterable_dataset(),
    "dataset of spans": lambda library, records, name: library("datasets").Dataset.from_list(rows(records)),
    "docs": lambda library, records, name: docs(library, records),
    "docs with a group": lambda library, records, name: docs(library, records, "sc"),
    "read": lambda library, records, name: spanbench.read(records),
    "csv": lambda library, records, name: saved(f"{name}.csv", frame(library, records).to_csv),
    "tsv": lambda library, records, name: saved(f"{name}.tsv", frame(library, records).to_csv, sep="\t", index=False),
    "excel": workbook,
    "parquet": lambda library, records, name: (
        library("pyarrow") and saved(f"{name}.parquet", frame(library, records).to_parquet)
    ),
    "to_parquet": lambda library, records, name: saved(f"{name}.parquet", dataset(library, records).to_parquet),
    "save_to_disk": lambda library, records, name: saved(name, dataset(library, records).save_to_disk),
    "docbin": lambda library, records, name: saved(
        f"{name}.spacy", library("spacy").tokens.DocBin(docs=docs(library, records)).to_disk
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_on_either_side(library, kind):
    make = KINDS[kind]
    assert counts(make(library, GOLD, "gold"), make(library, PREDICTED, "system")) == COUNTS
    assert counts(GOLD, make(library, PREDICTED, "one")) == counts(make(library, GOLD, "two"), PREDICTED) == COUNTS


def sentences(path):
    """Decoded here, so that no reader of ours has a part in the expected counts."""
    records = []
    for block in path.read_text("utf-8").replace("\t\n", "\n").strip().split("\n\n"):
        text, spans, previous = "", [], "O"
        for word, *_, tag in map(str.split, block.splitlines()):
            begin, text = len(text), f"{text}{word} "
            if tag[0] == "I" and tag[2:] == previous[2:]:
                spans[-1] = (spans[-1][0], len(text) - 1, tag[2:])
            elif tag != "O":
                spans.append((begin, len(text) - 1, tag[2:]))
            previous = tag
        records.append({"id": f"s{len(records)}", "text": text[:-1], "spans": spans})
    return records


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_wnut_as_each_kind(library, data, kind):
    gold, system = (sentences(data / "wnut17" / name) for name in ("emerging.test.annotated", "submissions/uh_ritual"))
    make = KINDS[kind]
    assert counts(make(library, gold, "gold"), make(library, system, "system")) == (355, 262, 724)
    assert counts(gold, make(library, system, "one")) == counts(make(library, gold, "two"), system) == (355, 262, 724)


def test_every_function_takes_objects():
    systems = {"small": iter(PREDICTED), "large": rows(GOLD)}
    results = spanbench.compare(iter(GOLD), systems, match="strict", resamples=100, report="r.html", errors="e.tsv")
    assert [(c.a, c.b, round(c.delta_f1, 3)) for c in results.comparisons] == [("small", "large", -0.667)]
    assert "Nobody" in Path("e.tsv").read_text() and Path("r.html").exists()
    assert (spanbench.inspect(rows(GOLD)).format, spanbench.inspect(GOLD).mentions) == ("table", 3)
    assert spanbench.convert(GOLD, "gold.jsonl", to="jsonl").documents == 3
    assert {score.system for score in spanbench.score("gold.jsonl", PREDICTED, GOLD).scores} == {"system1", "system2"}
    assert [d.metadata["gold.meta.genre"] for d in spanbench.read(GOLD)] == ["news", "chat", "chat"]
    spanbench.train(GOLD, out="model.crf", passes=2, runs=1)
    assert Path("model.crf").exists()


def test_a_sweep_of_objects_equals_that_of_files(write):
    files = [write(f"{name}.jsonl", records) for name, records in {"gold": GOLD, "a": PREDICTED, "b": GOLD}.items()]
    results = spanbench.sweep(GOLD, {"a": iter(PREDICTED), "b": rows(GOLD)}, out="run")
    assert results.sweep_rows and results.sweep_rows == spanbench.sweep(*files).sweep_rows
    assert any("cannot be run again" in note for note in results.notes)


def test_values_as_libraries_hand_them_out():
    @dataclass
    class Entity:
        start: object
        end: int
        label: str

    predicted = [
        {"id": numpy.str_("a"), "entities": [Entity(numpy.int64(0), 3, "PER"), spanbench.Mention(13, 17, "LOC")]},
        {"id": "b", "entities": numpy.array([{"start": 0.0, "end": 6, "label": "PER", "score": numpy.float32("nan")}])},
        {"id": "c", "entities": float("nan")},
    ]
    assert counts(GOLD, predicted) == counts(GOLD, [record["spans"] for record in PREDICTED]) == COUNTS
    assert counts(GOLD, [{"id": "a", "answer": json.dumps([{"text": "Ada", "label": "PER"}])}]) == (1, 0, 2)


def test_a_frame_with_gaps_and_numbered_ids(library):
    gold = [record | {"id": str(number)} for number, record in enumerate(GOLD, 7)]
    table = library("pandas").DataFrame(
        {"doc_id": [7.0, 8.0, 9.0], "start": [0, 0, None], "end": [3, 6, None], "label": ["PER", "PER", None]}
    )
    assert counts(gold, table) == counts(gold, table.convert_dtypes()) == (1, 1, 2)
    assert "<predicted>:2: the offset is missing" in refusal(gold, table.assign(end=[3, None, None]))
    assert "may have lost digits" in refusal(gold, table.assign(doc_id=[7.1, 8.0, 9.0]))


@pytest.mark.parametrize(
    ("predicted", "said"),
    [
        (7, "a list of records such as"),
        (iter([]), "may be used up"),
        ([["B-PER", "O"]], "the gold has no tokens"),
        ([[1, 0]], "use score_tags"),
        (PREDICTED[0], "is a dict"),
        ({"a": [(0, 3, "PER")]}, "expected a document"),
        ({"gold": PREDICTED}, "it is taken"),
        ([{"start": 0, "end": 3, "label": "PER"}], "no column that tells each span's document"),
    ],
)
def test_a_wrong_shape_gets_our_own_error(predicted, said):
    assert said in refusal(GOLD, predicted)


def test_one_generator_cannot_serve_twice():
    once = iter(GOLD)
    assert "<predicted>: is an iterator that gives nothing" in refusal(once, once)


def test_spacy_groups_spans_and_ids(library):
    both = docs(library, PREDICTED, "sc")
    for doc, gold in zip(both, GOLD, strict=True):
        doc.set_ents([doc.char_span(*span) for span in gold["spans"]])
        doc.user_data["._.", "doc_id", None, None] = gold["id"]
    both[0].spans["sc"].attrs["scores"] = numpy.array([0.75, 0.25])
    assert "both 'ents' and 'spans.sc'" in refusal(GOLD, both)
    assert counts(GOLD, both[::-1], pred_options={"field": "spans.sc"}) == COUNTS
    assert counts(GOLD, [doc.spans["sc"] for doc in both]) == COUNTS
    assert counts(GOLD, [doc.ents for doc in both]) == (3, 0, 0)
    first = next(iter(spanbench.read(both, options={"field": "spans.sc"})))
    assert [mention.score for mention in first.gold] == [0.75, 0.25]
    blank = library("spacy").blank("en")
    assert "no predictions" in refusal(GOLD, [blank(record["text"]) for record in GOLD])


def test_class_numbers_need_their_names(library):
    gold = dataset(library, GOLD)
    names = gold.features["ner_tags"].feature.names
    gold.to_json("gold.jsonl")
    assert "class number with no name" in refusal("gold.jsonl", PREDICTED)
    assert counts("gold.jsonl", PREDICTED, gold_options={"class_names": names}) == COUNTS
    beside = gold.map(lambda row: {"predictions": [names.index("O")] * len(row["tokens"])})
    assert "both 'ner_tags' and 'predictions'" in refusal(gold, beside)
    assert counts(gold, beside, pred_options={"field": "predictions", "class_names": names}) == (0, 0, 3)
    assert "hidden label" in refusal(gold.map(lambda row: {"ner_tags": [-1] * len(row["tokens"])}), gold)
    assert counts(gold.select([2]), [GOLD[2]]) == (1, 0, 0)


def test_splits_are_no_systems_and_no_corpus(library):
    splits = library("datasets").DatasetDict(train=dataset(library, GOLD), test=dataset(library, GOLD))
    splits.save_to_disk("all")
    assert "holds the splits" in refusal(GOLD, splits) and "holds the splits" in refusal("all", GOLD)
    assert counts("all/test", PREDICTED) == COUNTS


def test_a_datasets_spans_with_class_labels(library):
    datasets = library("datasets")
    number, names = datasets.Value("int32"), ["LOC", "PER"]
    spans = datasets.Sequence({"start": number, "end": number, "label": datasets.ClassLabel(names=names)})
    features = datasets.Features({"text": datasets.Value("string"), "spans": spans})
    row = {"text": GOLD[0]["text"], "spans": {"start": [0, 9], "end": [3, 17], "label": [1, 0]}}
    assert counts(datasets.Dataset.from_list([row], features), PREDICTED[:1]) == (1, 1, 1)


def test_records_import_no_library_of_objects():
    code = f"import sys, spanbench; spanbench.score({GOLD}, {rows(PREDICTED)}); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"pandas", "polars", "pyarrow", "datasets", "spacy", "narwhals"}.isdisjoint(modules)
