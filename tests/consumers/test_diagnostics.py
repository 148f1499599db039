import json
import re
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import spanbench
from spanbench import Mention
from spanbench.consumers.diagnostics.features import nesting, spelling

MANUAL = (Path(__file__).parents[2] / "docs" / "diagnostics.md").read_text(encoding="utf-8")
SUITE = re.search(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)[1]
TEXT = "IL-2 and TNFα bind p53 Kinase"


def document(*spans, text=TEXT):
    return [{"id": "d", "text": text, "spans": [dict(zip(("start", "end", "label"), s, strict=True)) for s in spans]}]


def counts(rows, feature, system=None):
    return {
        row["value"]: (row["found"], row["gold"], row["correct"], row["predicted"])
        for row in rows
        if row["feature"] == feature and system in (None, row["system"])
    }


@pytest.mark.parametrize(
    ("feature", "expected"),
    [
        ("case", {"p53": "lower", "BRCA1": "upper", "New York": "capitalized", "mTOR": "mixed", "42": "uncased"}),
        ("greek", {"PKCδ": "character", "IkappaB": "name", "PKC Mu": "name", "alphabet": "no", "mutant": "no"}),
        ("length", {" ": "1 word", "a\nb": "2 words", "a b c d e": "4 or more words"}),
    ],
)
def test_spelling(feature, expected):
    assert {text: spelling(text)[feature] for text in expected} == expected


def test_nesting():
    spans = [(0, 9), (0, 4), (1, 2), (9, 12), (20, 25), (23, 28), (9, 12)]
    kinds = ["outer", "inner", "inner", "flat", "crossing", "crossing", "flat"]
    assert nesting([Mention(*span) for span in spans]) == kinds


def test_each_side_is_sliced_by_its_own_text_and_training_gets_the_label_rules(cli, write):
    gold = write("gold.jsonl", document((0, 4, "G"), (9, 13, "G"), (19, 22, "G")))
    predicted = write("a.jsonl", document((0, 2, "G"), (19, 22, "G")))
    train = write("train.conll", "p53 B-gene\nand O\nIL-2 B-other\n")
    arguments = "score", gold, predicted, "--seen-in", train, "--only", "G"
    rows = cli(*arguments, "--map", "gene=G", "--json").json["diagnostics"]
    assert counts(rows, "hyphen") == {"no": (1, 2, 1, 2), "yes": (0, 1, 0, 0)}
    assert counts(rows, "training") == {"seen": (1, 1, 1, 1), "unseen": (0, 2, 0, 1)}
    assert re.search(r"hyphen +yes +0.000 +0 +1 +- +0 +0", cli(*arguments, "--map", "gene=G").stdout)
    assert "holds no mention that could have been seen" in cli(*arguments).stderr


def test_an_exact_pair_is_preferred(write):
    gold, predicted = write("g.jsonl", document((0, 4, "G"))), write("a.jsonl", document((0, 2, "G"), (0, 4, "G")))
    rows = spanbench.score(gold, predicted, match="sloppy", diagnostics=True).sections["diagnostics"]
    assert counts(rows, "hyphen") == {"no": (0, 0, 0, 1), "yes": (1, 1, 1, 1)}


def test_it_goes_with_errors_and_the_report(cli, write):
    gold = write("g.jsonl", document((0, 4, "G")))
    output = cli("score", gold, gold, "--diagnostics", "--errors", "e.tsv", "--report", "r.html", "--json").json
    assert counts(output["diagnostics"], "digits") == {"yes": (1, 1, 1, 1)}
    assert cli("score", gold, gold, "--diagnostics", "--level", "document").status == 2


SPANS = st.lists(
    st.builds(lambda b, n, label: (b, b + n, label), st.integers(0, 20), st.integers(0, 8), st.sampled_from("AB")),
    min_size=1,
    max_size=9,
)


@pytest.mark.slow
@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(gold=SPANS, predicted=SPANS, accepted=SPANS, mode=st.sampled_from(["one-to-one", "any", "alternatives"]))
def test_slices_add_up_to_the_totals(write, gold, predicted, accepted, mode):
    options = {"alternatives": write("alt.jsonl", document(*accepted))} if mode == "alternatives" else {"pairing": mode}
    files = write("g.jsonl", document(*gold)), write("p.jsonl", document(*predicted))
    matchers = ["strict", "sloppy", "left", "right", "either"]
    results = spanbench.score(*files, match=matchers, diagnostics=True, format="jsonl", **options)
    for matcher in matchers:
        total = results.get(matcher=matcher)
        rows = [row for row in results.sections["diagnostics"] if row["matcher"] == matcher]
        for feature in ("length", "case", "digits", "greek", "hyphen", "nesting"):
            found, wanted, correct, made = map(sum, zip((0, 0, 0, 0), *counts(rows, feature).values(), strict=True))
            tp = correct if mode == "any" else found
            assert (tp, made - correct, wanted - found) == (total.tp, total.fp, total.fn)


@pytest.mark.parametrize("source", [SUITE, "\ufeff" + SUITE.replace("\n", "\r\n")])
def test_the_documented_suite(write, source):
    documents = list(spanbench.read(write("suite.yaml", source)))
    assert len(documents) == 7
    by_text = {d.text: [(m.covered(d.text), m.label) for m in d.gold] for d in documents}
    assert by_text["We measured NO and BRCA1 by PCR."] == [("NO", "CHEMICAL"), ("BRCA1", "GENE")]
    assert by_text["Nothing was found."] == []


def test_declared_features_are_scored_and_hidden_from_engines(cli, write):
    write("suite.yaml", SUITE)
    plugin = """
import re
from dataclasses import dataclass
from spanbench import Engine, Mention, hookimpl

@dataclass(frozen=True)
class Nosy(Engine):
    def annotate(self, document):
        assert not document.metadata and "symbol" not in document.cas.to_xmi()
        return [Mention(*hit.span(), "GENE") for hit in re.finditer("BRCA1|PCR|Nothing", document.text)]

@hookimpl
def spanbench_engines():
    return {"nosy": Nosy}
"""
    config = {
        "schema": 1,
        "corpora": {"suite": {"use": "suite", "with": {"path": "suite.yaml"}}},
        "engines": {"nosy": {"use": "nosy"}},
        "consumers": {"slices": {"use": "diagnostics"}},
    }
    arguments = write("run.yaml", json.dumps(config)), "--plugin", write("nosy.py", plugin), "--jobs", 0
    rows = cli("run", *arguments, "--json").json["diagnostics"]
    assert counts(rows, "slot") == {"name": (3, 9, 3, 3), "decoy": (0, 0, 0, 3), "(none)": (0, 0, 0, 1)}
    assert counts(rows, "name.kind")["English word"] == (0, 3, 0, 0)
    assert counts(rows, "frame.position") == {"first": (1, 3, 1, 1), "list": (2, 6, 2, 5), "(none)": (0, 0, 0, 1)}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('names: [a]\nframes: ["{gene} x"]', "s.yaml:3: the frame '{gene} x' has an unknown slot"),
        ('names: [a]\nframes: ["{name x"]', "s.yaml:3: the frame has a lone brace"),
        ('names: [a]\nframes: ["{decoy} x"]', "s.yaml:3: there is nothing to put in {decoy}"),
        ('names: [a, a]\nframes: ["{name}"]', "s.yaml:2: the name 'a' is listed twice"),
        ('names: [a]\nframes: ["{name} x", a x]', "the sentence 'a x' is made twice"),
        ("names: [a]", "has no frames"),
        (
            f"names: {[f'G{n}' for n in range(400)]}\nframes: {[f'{{name}} {n}' for n in range(300)]}",
            "120,000 sentences",
        ),
    ],
    ids=range(7),
)
def test_a_faulty_suite(cli, write, source, message):
    outcome = cli("inspect", write("s.yaml", f"label: G\n{source}\n"))
    assert outcome.status == 2
    assert message in outcome.stderr


@pytest.mark.slow
def test_the_gene_suite_gives_the_documented_figures(cli):
    rows = cli("run", "gene-suite", "--jobs", 0, "--json").json["diagnostics"]
    slices = [
        ("slot", "name"),
        *(("name.kind", kind) for kind in ("symbol with digits", "letters only", "Greek character", "Greek name")),
        *(("name.kind", kind) for kind in ("several words", "English word")),
        *(("frame.position", place) for place in ("parentheses", "list")),
    ]
    measured = [[counts(rows, feature, system)[value][0] for system in ("crf", "rules")] for feature, value in slices]
    measured.append([counts(rows, "slot", system)["decoy"][3] for system in ("crf", "rules")])
    assert measured == [list(map(int, row)) for row in re.findall(r"\| (\d+) \| (\d+) \|", MANUAL)]


def test_the_training_corpus_is_read_with_the_readers_options(cli, write):
    gold = write("gold.conll", "Odo B-PER O\nsaw O O\nRome O B-LOC\n")
    train = write("train.conll", "Odo B-PER O\nleft O O\nOslo O B-LOC\n")

    def seen(*options):
        outcome = cli("compare", gold, gold, gold, "--seen-in", train, "--resamples", "100", "--json", *options)
        return {row["value"] for row in outcome.json["diagnostics"] if row["feature"] == "training"}

    assert seen("--with", "tag_column=2", "--report", "r.html") == {"seen"}
    assert seen("--with", "tag_column=2", "--seen-with", "tag_column=3") == {"unseen"}


def test_a_name_is_seen_in_a_tokenized_training_corpus(write):
    gold = write("gold.jsonl", document((0, 4, "G"), (19, 22, "G")))
    training = write("train.conll", "IL\tB-G\n-\tI-G\n2\tI-G\nbinds\tO\np53\tO\n")
    rows = spanbench.score(gold, gold, match="strict", seen_in=training).sections["diagnostics"]
    assert counts(rows, "training") == {"seen": (1, 1, 1, 1), "unseen": (1, 1, 1, 1)}


def test_what_was_seen_is_of_the_uima_type_that_is_scored(write, tmp_path):
    from cassis import Cas, load_dkpro_core_typesystem

    types, api = load_dkpro_core_typesystem(), "de.tudarmstadt.ukp.dkpro.core.api"
    for name, text in (("train", "Qel2 binds ZRP"), ("test", "Qel2 binds ABC")):
        cas = Cas(types, sofa_string=text)
        cas.add(types.get_type(f"{api}.ner.type.NamedEntity")(begin=0, end=4, value="Gene"))
        cas.add_all(types.get_type(f"{api}.syntax.type.chunk.Chunk")(begin=b, end=e) for b, e in ((5, 10), (11, 14)))
        cas.to_xmi(tmp_path / f"{name}.xmi")
    config = {
        "corpora": {"c": {"use": "xmi", "with": {"path": "test.xmi"}}},
        "engines": {"a": {"use": "oracle", "with": {"type": "Chunk"}}},
        "consumers": {"kinds": {"use": "diagnostics", "with": {"type": "Chunk", "seen_in": "train.xmi"}}},
    }
    rows = spanbench.run(write("run.yaml", json.dumps(config))).sections["diagnostics"]
    assert {row["value"]: row["gold"] for row in rows if row["feature"] == "training"} == {"seen": 1, "unseen": 1}
