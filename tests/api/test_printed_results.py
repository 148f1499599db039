"""What a newcomer reads first: `print(results)`, hints, and the wording of notes and pages."""

import json
import pickle
from pathlib import Path

import pytest
from lxml import html

import spanbench

WHOLE, SHORT, NONE = ["B-PER", "I-PER"], ["O", "B-PER"], ["O", "O"]


def conll(write, name, sentences):
    return write(f"{name}.conll", "".join(f"Ada {first}\nLovelace {last}\n\n" for first, last in sentences))


def test_print_and_a_notebook_give_what_the_terminal_does(write, cli):
    files = [conll(write, name, tags * 40) for name, tags in {"gold": [WHOLE], "a": [WHOLE], "b": [SHORT]}.items()]
    results, terminal = spanbench.compare(*files), cli("compare", *files)
    notes = [line for line in terminal.stderr.splitlines() if line.startswith("note: ")]
    assert notes and str(results) == "\n".join([terminal.stdout, *notes])
    assert str(pickle.loads(pickle.dumps(results))) == str(results)
    page = html.fromstring(results._repr_html_())
    assert page[0].text_content() == terminal.stdout.splitlines()[0]
    assert any(note.startswith("spans: ") for note in results.notes) and "note: spans" not in page.text_content()


@pytest.mark.parametrize(("option", "hint"), [("per_label", "label='PER'"), ("json", "to_json"), ("table", "'latex'")])
def test_a_flag_for_printing_says_what_to_write_in_python(option, hint):
    with pytest.raises(TypeError, match=hint):
        spanbench.compare([WHOLE], [WHOLE], [SHORT], **{option: True})


@pytest.mark.parametrize(
    ("a", "b", "ending"),
    [
        ([WHOLE] * 40, [SHORT] * 40, "Under sloppy, no system is clearly best."),
        ([WHOLE] * 21 + [SHORT] * 19, [NONE] * 20 + [WHOLE] * 20, None),
        ([WHOLE] * 40, [NONE] * 40, ")."),
    ],
)
def test_the_verdict_says_where_other_matchers_differ(a, b, ending):
    results = spanbench.compare([WHOLE] * 40, {"a": a, "b": b}, match="strict,sloppy", resamples=999)
    verdict = str(results).splitlines()[0]
    assert verdict.endswith(ending or "Under sloppy, a is clearly best.")
    assert ("shows no clear difference" in verdict) == (ending is None)


def test_a_hopeless_comparison_is_named_with_its_matcher():
    results = spanbench.compare([WHOLE] * 2, {"old": [SHORT, WHOLE], "new": [WHOLE] * 2})
    assert "0.05: 2 (old and new under strict; old and new under left)" in str(results)


def test_the_listing_ends_with_the_class_in_words():
    row = spanbench.score_tags([WHOLE], [SHORT], errors=True).error_rows[0]
    assert (row["class"], list(row.items())[-1]) == ("left", ("class_name", "wrong start"))


def test_a_report_counts_sentences_and_says_that_it_plots_runs(write):
    runs = [conll(write, name, [WHOLE, SHORT, NONE]) for name in ("a1", "a2", "b1", "b2")]
    spanbench.compare(conll(write, "gold", [WHOLE] * 3), runs, group={"a": "a*", "b": "b*"}, report="r.html")
    data = json.loads(html.fromstring(Path("r.html").read_bytes()).get_element_by_id("data").text)
    assert data["sentences"] == 3
    assert "single runs" in data["figures"][0]["caption"]


def test_sentences_of_tags_are_not_called_one_document():
    assert "\nmemory: 3 gold mentions\n" in str(spanbench.score_tags([WHOLE] * 3, [SHORT] * 3))
