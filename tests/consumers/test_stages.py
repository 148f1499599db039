"""The oracle, the mark on all that depends on it, and a pipeline scored with its stages made perfect."""

import csv
import json

import pytest
import yaml

import spanbench
from spanbench import Document, Mention, Relation
from spanbench.engines.co_occurrence import CoOccurrence
from spanbench.engines.oracle import Oracle
from spanbench.framework.running.execution import run_engine
from spanbench.framework.steps import Step

CORPUS = """\
1|t|AAA binds BBB and CCC.
1|a|DDD is alone.
1\t0\t3\tAAA\tGENE\t1
1\t10\t13\tBBB\tGENE\t2
1\t18\t21\tCCC\tGENE\t3
1\t23\t26\tDDD\tGENE\t4
1\tBind\t1\t2
1\tBind\t1\t3
1\tBind\t1\t4

2|t|AAA binds EEE.
2|a|So do BBB and XXX.
2\t0\t3\tAAA\tGENE\t1
2\t10\t13\tEEE\tGENE\t5
2\t21\t24\tBBB\tGENE\t2
2\tBind\t1\t5
"""
# The tagger misses CCC and finds XXX. The linker gets EEE wrong, and knows its input by name.
PLUGIN = """
import re
from dataclasses import dataclass
from spanbench import Engine, Mention, hookimpl

IDS = {"AAA": "1", "BBB": "2", "CCC": "3", "DDD": "4", "EEE": "9", "XXX": "8"}

class Tagger(Engine):
    def annotate(self, document):
        return [Mention(*hit.span(), "GENE") for hit in re.finditer("AAA|BBB|DDD|EEE|XXX", document.text)]

@dataclass(frozen=True)
class Linker(Engine):
    def annotate(self, document):
        assert not document.gold and len(document.layers) == 1
        mentions = document.layers.get("tagger") or document.layers["perfect"]
        return [mention._replace(ids=(IDS[mention.covered(document.text)],)) for mention in mentions]

@hookimpl
def spanbench_engines():
    return {"tagger": Tagger, "linker": Linker}
"""
PIPELINE = {
    "tagger": {"use": "tagger"},
    "linker": {"use": "linker", "in": ["tagger"]},
    "pairs": {"use": "co-occurrence", "in": ["linker"], "with": {"label": "Bind"}},
}
PERFECT = {"tagger": ["spans", "labels"], "linker": "identifiers", "pairs": "relations"}
AFTER_ORACLE = {
    "tagger": {"use": "tagger"},
    "perfect": {"use": "oracle", "with": {"reveals": ["spans", "labels"]}},
    "linker": {"use": "linker", "in": ["perfect"]},
}


@pytest.fixture
def config(write):
    def make(engines, consumers=None, **more):
        corpus = {"use": "pubtator", "with": {"path": str(write("gold.pubtator", CORPUS))}}
        content = {"plugins": [str(write("stage_plugin.py", PLUGIN))], "corpora": {"c": corpus}, "engines": engines}
        content["consumers"] = consumers or {"m": {"use": "spans", "with": {"match": "strict", "resamples": 0}}}
        return write("config.yaml", yaml.safe_dump(content | more, sort_keys=False))

    return make


def stages(perfect=PERFECT, layers=("pairs",), **options):
    return {"s": {"use": "stages", "in": list(layers), "with": {"perfect": perfect, "level": "relation", **options}}}


def answer(engine, document, *inputs):
    return run_engine(Step("e", engine, inputs), [document])[0]


A = Mention(0, 3, "GENE", ("1",), attributes={"negated": True})
B = Mention(10, 13, "DRUG", ("2",))
LINKS = [Relation("Bind", A, B), Relation("Bind", "1", "2")]


@pytest.fixture
def document():
    return Document("1", "AAA binds BBB and CCC.", gold=[A, B, *LINKS])


def test_an_oracle_writes_the_whole_gold_by_default(document):
    layer = answer(Oracle(), document)
    assert (layer.mentions, set(layer.relations)) == ((A, B), set(LINKS))


@pytest.mark.parametrize(
    ("part", "first"),
    [
        ("spans", Mention(0, 3)),
        ("labels", Mention(0, 3, "GENE")),
        ("identifiers", Mention(0, 3, ids=("1",))),
        ("attributes", Mention(0, 3, attributes={"negated": True})),
    ],
)
def test_an_oracle_writes_no_more_than_it_reveals(document, part, first):
    layer = answer(Oracle(reveals=("spans", part)), document)
    assert (layer.mentions[0], layer.relations) == (first, ())


def test_an_oracle_corrects_its_input_and_adds_no_mention(document):
    document.add_layer("found", [Mention(0, 9, "X", ("7",)), Mention(18, 21, "X", ("3",))])
    layer = answer(Oracle(reveals=("identifiers", "relations")), document, "found")
    assert layer.mentions == (Mention(0, 9, "X", ("1",)), Mention(18, 21, "X"))
    assert layer.relations == ()


def test_an_oracle_takes_one_span_with_and_without_a_score(document):
    document.add_layer("found", [Mention(0, 3, "X", score=0.9), Mention(0, 3, "X")])
    assert [m.ids for m in answer(Oracle(), document, "found").mentions] == [("1",), ("1",)]


def test_an_oracle_links_what_its_input_has_found(document):
    near, exact, other = Mention(0, 9, "X"), Mention(0, 3, "X"), Mention(10, 12, "X")
    document.add_layer("found", [exact, near, other])
    assert answer(Oracle(reveals=("relations",)), document, "found").relations == (Relation("Bind", exact, other),)


@pytest.mark.parametrize(
    ("options", "pairs"),
    [({}, {"12"}), ({"within": "document"}, {"12", "13", "23"}), ({"between": "mentions"}, {"12", "11", "21"})],
)
def test_co_occurrence(options, pairs):
    document = Document("1", "AAA binds BBB, not AAA. Then CCC.")
    places = {0: "1", 10: "2", 19: "1", 29: "3"}
    document.add_layer("genes", [Mention(begin, begin + 3, ids=(id,)) for begin, id in places.items()])
    relations = answer(CoOccurrence(**options), document, "genes").relations
    found = ["".join(end if isinstance(end, str) else end.ids[0] for end in link[1:3]) for link in relations]
    assert sorted(found) == sorted(pairs)


@pytest.mark.parametrize("jobs", [0, 1])
def test_each_stage_is_made_perfect_in_turn(config, jobs):
    results = spanbench.run(config(PIPELINE, stages(resamples=0)), jobs=jobs)
    rows = {row["perfect"]: row for row in results.sections["stages"]}
    assert {name: (row["tp"], row["fp"], row["fn"]) for name, row in rows.items()} == {
        "": (1, 2, 3),  # 1-2; and the wrong 1-9 and 2-8
        "tagger": (2, 2, 2),  # gains 1-3 and the wrong 2-3, loses 2-8
        "linker": (2, 0, 2),  # 1-9 becomes 1-5, and XXX is no gene
        "pairs": (2, 0, 2),  # 1-2 and 1-4 are all that is within reach
        "tagger + linker": (3, 1, 1),
        "tagger + linker + pairs": (4, 0, 0),
    }
    assert rows["linker"]["gain"] == pytest.approx(4 / 6 - 2 / 7)
    assert [rows[name]["oracle"] for name in ("", "tagger", "linker")] == ["", "spans, labels", "identifiers"]


def test_the_stages_have_a_table_and_a_figure_that_can_be_drawn_again(config, cli, tmp_path):
    outcome = cli("run", config(PIPELINE, stages()), "--jobs", 0, "--out", tmp_path / "run")
    assert "c, s: 'pairs' with its stages made perfect" in outcome.stdout
    assert cli("report", tmp_path / "run").status == 0
    figure = (tmp_path / "run/figures/stages.svg").read_text()
    assert ">linker †<" in figure
    assert ">0.667 (+0.381)<" in figure
    again = spanbench.run(tmp_path / "run/config.yaml", jobs=0)
    assert again.to_json() == (tmp_path / "run/scores.json").read_text()
    assert all(row["gain_low"] <= row["gain"] <= row["gain_high"] for row in again.sections["stages"][1:])


def test_a_cached_layer_follows_the_gold_that_an_oracle_reveals(config, write):
    path = config({"perfect": {"use": "oracle"}})
    assert spanbench.run(path).get().tp == 7
    write("gold.pubtator", CORPUS.replace("1\t23\t26\tDDD\tGENE\t4\n", ""))
    score = spanbench.run(path).get()
    assert (score.tp, score.fp) == (6, 0)


def test_all_that_depends_on_an_oracle_is_marked_in_every_output(config, cli, tmp_path):
    consumers = {"m": {"use": "spans", "with": {"match": "strict", "measure": "fbeta", "test": "randomization"}}}
    consumers |= {"lines": {"use": "jsonl"}, "cas": {"use": "xmi"}}
    out = tmp_path / "run"
    printed = cli("run", config(AFTER_ORACLE, consumers), "--jobs", 0, "--out", out, "--figures").stdout
    expected = {"tagger": "", "perfect": "spans, labels", "linker": "spans, labels"}
    answer, tables = printed.split("\n\n", 1)
    assert answer.startswith("tagger has F1") and "perfect and linker depend on an oracle" in answer
    assert tables.count("linker") == tables.count("linker †") > 1
    assert "tagger †" not in printed

    stored = json.loads((out / "scores.json").read_text())
    for rows in (stored["scores"], stored["measurements"], csv.DictReader((out / "scores.tsv").open(), delimiter="\t")):
        assert {row["system"]: row.get("oracle", "") for row in rows} == expected
    results = spanbench.run(out / "config.yaml", jobs=0)
    assert "| linker † |" in spanbench.table(results, "markdown")
    assert r"linker \dag{} &" in spanbench.table(results, "latex")
    records = list(csv.DictReader(spanbench.table(results, "csv").splitlines()))
    assert all(bool(row["oracle"]) == bool({row["system"], row["a"], row["b"]} - {"", "tagger"}) for row in records)

    assert ">linker †<" in (out / "figures/figure1.svg").read_text()
    names = {path.name for path in (out / "lines/c").iterdir()}
    assert names == {"gold.jsonl", "tagger.jsonl", "perfect.oracle.jsonl", "linker.oracle.jsonl"}
    assert [document.metadata["oracle"] for document in spanbench.read(out / "cas/c")] == ["perfect, linker"] * 2


def test_the_rows_of_a_sweep_that_depend_on_an_oracle_are_marked(config, cli, tmp_path):
    engines = {"tagger": {"use": "tagger"}, "rules": {"use": "rules"}, "perfect": AFTER_ORACLE["perfect"]}
    sweep = {"taggers": list(engines), "combiners": ["overlap"]}
    outcome = cli("run", config(engines, sweeps={"s": sweep}), "--jobs", 0, "--out", tmp_path / "run")
    rows = list(csv.DictReader((tmp_path / "run/sweep.tsv").open(), delimiter="\t"))
    assert len(rows) == 7
    assert all(row["oracle"] == ("spans, labels" if "perfect" in row["taggers"] else "") for row in rows)
    assert "That row depends on an oracle" in outcome.stdout


def test_an_oracle_after_a_swept_engine_still_gets_the_gold(config):
    engines = {"tagger": {"use": "tagger"}, "rules": {"use": "rules"}}
    engines["both"] = {"use": "consensus", "in": ["tagger", "rules", "again"]}
    engines |= {"again": {"use": "tagger"}, "linked": {"use": "oracle", "in": ["both"]}}
    rows = spanbench.run(config(engines, sweeps={"s": {"grid": {"both.threshold": [3, 2]}}}), jobs=0).sweep_rows
    assert rows[1]["concept_tp"] == 6
    assert all("identifiers" in row["oracle"] for row in rows)


@pytest.mark.parametrize(
    ("engines", "consumers", "message"),
    [
        ({"o": {"use": "oracle", "with": {"reveals": "labels"}}}, None, "it has no mentions to correct"),
        ({"o": {"use": "oracle", "with": {"reveals": "ids"}}}, None, "cannot be 'ids'"),
        (PIPELINE | {"o": {"use": "oracle", "in": "tagger", "with": {"reveals": "spans"}}}, None, "ignore its input"),
        ({"a": {"use": "aggregate", "engines": {"o": {"use": "oracle"}}}}, None, "cannot be inside an aggregate"),
        (PIPELINE, stages({"taggr": "spans"}), "'taggr' is no stage on the way to 'pairs'"),
        (PIPELINE, stages({"tagger": "labels"}), "'tagger' reads no mentions"),
        (PIPELINE, stages({"tagger": []}), "must say what each stage would get right"),
        (PIPELINE, stages(layers=PIPELINE), "it scores one layer"),
    ],
)
def test_a_mistake_is_named(config, cli, engines, consumers, message):
    outcome = cli("plan", config(engines, consumers))
    assert outcome.status == 2
    assert message in outcome.stderr


def test_an_oracle_needs_gold(write, cli):
    write("texts/1.txt", "AAA binds BBB.")
    path = write("config.yaml", "corpora: {c: {use: text, with: {path: texts}}}\nengines: {o: {use: oracle}}")
    assert "has no gold mentions for an oracle" in cli("run", path, "--jobs", 0).stderr


@pytest.mark.slow
def test_the_manual_has_the_figures_of_the_shipped_experiment(data, request):
    rows = spanbench.run("biored-stages").sections["stages"]
    manual = (request.config.rootpath / "docs/stages.md").read_text("utf-8")
    assert len(rows) == 6
    for row in rows:
        gain = "" if row["gain"] is None else " {gain:+.3f} ({gain_low:+.3f} to {gain_high:+.3f})"
        line = "| {tp} | {fp} | {fn} | {precision:.3f} | {recall:.3f} | {f1:.3f} |" + gain + " |"
        assert f"| {row['perfect'] or '(none)'} {line.format_map(row)}" in manual

    # The gold, counted from the file's own lines.
    lines = [line.split("\t") for line in (data / "biored-test/Test.PubTator").read_text("utf-8").splitlines()]
    genes = {(c[0], id) for c in lines if len(c) == 6 and c[4] == "GeneOrGeneProduct" for id in c[5].split(",")}
    gold = {(c[0], frozenset(c[2:4])) for c in lines if len(c) == 5 and {(c[0], c[2]), (c[0], c[3])} <= genes}
    assert {row["tp"] + row["fn"] for row in rows} == {len(gold)}
