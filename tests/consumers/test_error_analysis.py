import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import spanbench
from spanbench import Mention
from spanbench.consumers.analysis.classes import classify

layers = st.lists(
    st.builds(
        lambda b, n, label: Mention(b, b + n, label), st.integers(0, 20), st.integers(1, 8), st.sampled_from("AB")
    ),
    max_size=9,
    unique=True,
)


@pytest.mark.parametrize(
    ("gold", "predicted", "kinds"),
    [
        ([(2, 8)], [(2, 8)], ["correct"]),
        ([(2, 8)], [(4, 8)], ["left"]),
        ([(2, 8)], [(2, 9)], ["right"]),
        ([(2, 8)], [(3, 7)], ["both"]),
        ([(2, 8, "A")], [(2, 8, "B")], ["label"]),
        ([(2, 8, "A")], [(2, 5, "B")], ["label"]),
        ([(2, 8)], [(2, 4), (5, 8)], ["split"]),
        ([(2, 4), (5, 8)], [(2, 8)], ["merged"]),
        ([(2, 4)], [(4, 8)], ["missed", "spurious"]),
        ([(2, 8)], [(2, 8), (2, 4)], ["spurious", "correct"]),
        ([(2, 8)], [(2, 7), (2, 4)], ["spurious", "right"]),
        ([(2, 8), (2, 4)], [(2, 4)], ["correct", "missed"]),
    ],
)
def test_classes_on_paper(gold, predicted, kinds):
    cases = classify([Mention(*span) for span in gold], [Mention(*span) for span in predicted])
    assert sorted(case.kind for case in cases) == sorted(kinds)


@given(layers, layers, layers)
def test_each_mention_is_in_exactly_one_class_whatever_the_order(gold, predicted, alternatives):
    cases = classify(gold, predicted, alternatives)
    assert sorted(mention for case in cases for mention in case.gold) == sorted(gold)
    assert sorted(mention for case in cases for mention in case.predicted) == sorted(predicted)
    assert cases == classify(gold[::-1], predicted[::-1], alternatives[::-1])


@pytest.fixture
def files(write):
    text = "=SUM(A1) binds\nTP53 in HeLa cells"

    def file(name, *spans):
        return write(f"{name}.jsonl", [{"id": "d", "text": text, "spans": spans}])

    return (
        file("gold", [0, 8, "Gene"], [15, 19, "Gene"], [23, 27, "Cell"]),
        file("a", [0, 8, "Gene"], [9, 14, "Gene"], [23, 27, "Gene"]),
        file("b", [15, 19, "Gene"], [23, 27, "Cell"]),
    )


def test_the_listing_has_context_and_keeps_text_as_text(cli, files, tmp_path):
    for name in ("errors.csv", "errors.jsonl"):
        assert "missed    TP53 (1)" in cli("score", *files[:2], "--errors", name).stdout
    rows = list(csv.DictReader((tmp_path / "errors.csv").read_text().splitlines()))
    assert [row["class"] for row in rows] == ["correct", "correct", "spurious", "missed", "label", "label"]
    assert (rows[3]["before"], rows[3]["text"], rows[3]["after"]) == ("'=SUM(A1) binds ", "TP53", " in HeLa cells")
    assert json.loads((tmp_path / "errors.jsonl").read_text().splitlines()[0])["text"] == "=SUM(A1)"


def test_the_listing_is_not_passed_off_as_a_workbook(cli, files, tmp_path):
    outcome = cli("score", *files[:2], "--errors", "errors.xlsx")
    assert outcome.status == 2 and ".csv" in outcome.stderr and not (tmp_path / "errors.xlsx").exists()


def test_the_listing_never_replaces_an_input(cli, files):
    before = files[1].read_text()
    assert cli("score", *files[:2], "--errors", files[1]).status == 2
    assert files[1].read_text() == before


def test_compare_says_what_changed(cli, files):
    output = cli("compare", *files, "--json").json
    assert {(cell["gold"], cell["predicted"]): cell["count"] for cell in output["errors"][0]["confusion"]} == {
        ("Gene", "Gene"): 1,
        ("Cell", "Gene"): 1,
        ("Gene", None): 1,
        (None, "Gene"): 1,
    }
    change = output["changes"][0]
    assert [name["text"] for name in change["fixed"]["most"]] == ["HeLa", "TP53"]
    assert [change[key]["count"] for key in ("broken", "wrong_removed", "wrong_added")] == [1, 2, 0]
    printed = " ".join(cli("compare", *files, "--verbose").stdout.split())
    assert f"2 gold mentions right only in {change['b']} HeLa (1), TP53 (1)" in printed
    assert f"2 predictions wrong only in {change['a']}" in printed


def test_files_without_offsets_are_compared_but_not_analysed(cli, write):
    files = [
        write(f"{name}.genelist", f"1\t{gene}\tname\n2\t9\tname\n") for name, gene in zip("gab", "556", strict=True)
    ]
    assert "errors" not in cli("compare", *files, "--format", "bc2gn", "--json").json
    assert "no mentions to analyse" in cli("score", *files, "--format", "bc2gn", "--errors", "e.tsv").stderr
    write(
        "run.yaml",
        "corpora: {c: {use: bc2gn, with: {path: g.genelist}}}\n"
        "engines: {a: {use: precomputed, with: {path: a.genelist, format: bc2gn}}}\n"
        "consumers: {ids: {use: spans}, why: {use: errors, with: {listing: false}}}\n",
    )
    outcome = cli("run", "run.yaml", "--jobs", "0", "--json")
    assert "errors" not in outcome.json and "no summary of errors" in outcome.stderr


def test_the_consumer_writes_into_the_run_folder(write, files, tmp_path):
    config = """
corpora: {c: {use: jsonl, with: {path: gold.jsonl}}}
engines: {a: {use: precomputed, with: {path: a.jsonl}}}
consumers: {why: {use: errors, with: {ignore_labels: true}}}
"""
    classes = spanbench.run(write("run.yaml", config), out="out").sections["errors"][0]["classes"]
    assert classes["correct"] == {"gold": 2, "predicted": 2}
    assert len((tmp_path / "out/why/c/errors.tsv").read_text().splitlines()) == 7


@pytest.mark.parametrize("alternatives", [None, "ALTGENE.eval"])
def test_the_classes_add_up_to_the_strict_score(data, alternatives):
    folder = data / "bc2gm"
    results = spanbench.score(
        folder / "test/GENE.eval",
        folder / "predictions/banner.eval",
        match="strict",
        errors="errors.tsv",
        alternatives=alternatives and folder / "test" / alternatives,
    )
    classes, score = results.sections["errors"][0]["classes"], results.get()
    correct = classes.pop("correct")
    wrong = [sum(counts[side] for counts in classes.values()) for side in ("predicted", "gold")]
    assert [correct["gold"], *wrong] == [score.tp, score.fp, score.fn]


def test_the_confusion_of_labels_says_that_it_ignores_boundaries(write, cli):
    gold = write("gold.conll", "Ada B-PER\nKing I-PER\nin O\nRome B-LOC\n")
    predicted = write("predicted.conll", "Ada B-PER\nKing O\nin O\nRome B-LOC\n")
    assert "the diagonal also holds mentions with wrong" in cli("score", gold, predicted, "--errors", "e.tsv").stdout
