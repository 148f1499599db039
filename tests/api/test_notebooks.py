"""What a notebook shows: short reprs, HTML in which users' text stays text, and data frames."""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from lxml import html

import spanbench
from spanbench import ConfigError, Document, Mention

MARKUP = "<img src=x onerror='a'>&amp;\"</table>"
TAGS = {
    "div",
    "p",
    "b",
    "small",
    "br",
    "details",
    "summary",
    "mark",
    "sub",
    "table",
    "thead",
    "tbody",
    "tr",
    "th",
    "td",
}


def parsed(value):
    page = html.fromstring(value._repr_html_().encode().decode())
    assert {element.tag for element in page.iter()} <= TAGS
    return page


def rows_of(table):
    return [[cell.text_content() for cell in row] for row in table.iter("tr")]


@pytest.fixture
def files():
    for name, end in (("gold", 3), ("a", 3), ("b<i>", 2)):
        spans = [{"start": 0, "end": end, "label": MARKUP}, {"start": 8, "end": 11, "label": "PER"}]
        records = [{"id": str(number), "text": f"Ada met Bob {MARKUP}", "spans": spans} for number in range(30)]
        Path(f"{name}.jsonl").write_text("\n".join(map(json.dumps, records)))
    return "gold.jsonl", "a.jsonl", "b<i>.jsonl"


def test_reprs_are_short(files):
    results = spanbench.score_tags([["B-PER", "O", "B-LOC"]], [["B-PER", "O", "O"]])
    assert repr(results) == "<Results memory, strict: predicted F1 0.6667; scores: 15, notes: 1>"
    assert repr(results.get(matcher="left", label="LOC")).endswith(
        "LOC: precision 0.0000, recall 0.0000, F1 0.0000; tp 0, fp 0, fn 1>"
    )
    assert len(repr(spanbench.components())) < 80
    assert repr(spanbench.Results()) == "<Results scores: 0>"
    assert len(repr(spanbench.compare(*files))) < 200
    assert repr(spanbench.compare(*files).comparisons[0]).startswith("<Comparison a - b<i>, strict: F1 +0.5000 (")


def test_results_and_comparisons_are_tables(files):
    results = spanbench.compare(*files, match="strict", measure="fbeta")
    results.notes.append(MARKUP)
    page = parsed(results)
    scores, comparisons, *_ = map(rows_of, page.findall("table"))
    assert scores[2][:5] == ["b<i>", "strict", "0.5000", "0.5000", "0.5000"]
    assert comparisons[1][:5] == ["strict", "a", "b<i>", "a is higher", "+0.5000"]
    assert rows_of(parsed(results.comparisons[0])) == comparisons
    assert "gold, spans: measures" in page.text_content()
    assert ["b<i>", "strict", MARKUP, "0.0000"] in [row[:4] for row in rows_of(page.find("details"))]
    assert page[-1].text_content() == f"note: {MARKUP}"


def test_a_document_shows_nested_crossing_and_discontinuous_mentions():
    gold = [
        Mention(0, 4, "A"),
        Mention(2, 6, MARKUP),
        Mention(2, 3, "A"),
        Mention(7, 10, "D", fragments=((7, 8), (9, 10))),
    ]
    document = Document(MARKUP, f"abcdef g h\n{MARKUP}\ud800", gold=[*gold, Mention(1, 1, "EMPTY")])
    document.add_layer("tagger", [])
    page = parsed(document)
    marks = [(mark.text, [label.text.strip() for label in mark]) for mark in page.iter("mark")]
    assert marks == [("ab", []), ("c", ["A"]), ("d", ["A"]), ("ef", [MARKUP]), ("g", ["D"]), ("h", ["D"])]
    assert page.findall("div")[1].text_content() == f"abcdef g h\n{MARKUP}\\ud800"
    assert rows_of(page)[4] == ["7", "10", "D", "g h"]


def test_long_output_is_cut_and_says_so():
    document = Document("long", "word " * 9000, gold=[Mention(at, at + 4) for at in range(0, 45000, 5)])
    text = parsed(document).text_content()
    assert "The first 5,000 of 45,000 characters" in text
    assert "The first 100 of 9,000 rows" in text


def test_data_frames(files, require):
    require(find_spec("pandas"), "needs pandas")
    results = spanbench.compare(*files, match="strict", measure="fbeta")
    scores = results.to_pandas()
    assert scores[scores.label.isna()].set_index("system").f1.to_dict() == {"a": 1, "b<i>": 0.5}
    assert list(results.to_pandas("comparisons").delta_f1) == [0.5]
    assert list(results.to_pandas("measurements").value) == [1, 1, 1, 0.5, 0, 1]
    with pytest.raises(ConfigError, match="errors=True"):
        results.to_pandas("errors")
    with pytest.raises(ConfigError, match="Did you mean 'scores'"):
        results.to_pandas("score")


def test_the_errors_of_tags_are_placed_in_their_sentences():
    gold, predicted = [["B-A"], ["O", "B-A", "I-A"]], [["B-A"], ["O", "B-A", "O"]]
    rows = spanbench.score_tags(gold, predicted, errors=True).error_rows
    assert [(row["document"], row["class"], row["side"], row["begin"], row["end"]) for row in rows] == [
        ("1", "correct", "gold", 0, 1),
        ("1", "correct", "predicted", 0, 1),
        ("2", "right", "gold", 1, 3),
        ("2", "right", "predicted", 1, 2),
    ]
    with pytest.raises(ConfigError, match="errors=True"):
        spanbench.score_tags(gold, predicted, errors="errors.tsv")


def test_the_frame_of_errors_holds_what_the_file_does(files, require):
    require(find_spec("pandas"), "needs pandas")
    listed = spanbench.score(*files, errors="errors.json")
    kept = spanbench.score(*files, errors=True)
    rows = [{"schema": 1} | row for row in kept.to_pandas("errors").to_dict("records")]
    assert len(rows) == 240
    assert rows == json.loads(Path("errors.json").read_text())
    assert kept.to_json() == listed.to_json()


def test_pandas_is_imported_only_for_a_frame():
    program = """
import sys, spanbench
results = spanbench.score_tags([[0, 1]], [[0, 1]], labels=["O", "B"])
results._repr_html_(), results.metrics()
assert not {"pandas", "torch"} & set(sys.modules)
sys.modules["pandas"] = None
results.to_pandas()
"""
    assert (
        "pip install pandas" in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    )
