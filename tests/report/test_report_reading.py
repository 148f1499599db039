"""Finding one's way in the report, on a screen, a phone and paper."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pytest

import spanbench
from spanbench.consumers.tables.findings import findings_of

pytestmark = pytest.mark.slow

FILLER = "and so the text goes on\n" * 70
TEXT = "GR binds aggrecan and BRCA1/2 in 100 mice with GRB2"
GR, AGGRECAN, BRCA1, TWO, MICE, GRB2 = (
    [0, 2, "G"], [9, 17, "G"], [22, 27, "G"], [28, 29, "G"], [37, 41, "S"], [47, 51, "G"]
)  # fmt: skip
BINDS, WITH, HUNDRED = [3, 8, "G"], [42, 46, "G"], [33, 36, "G"]
# The eager one has more of the gold right than the careful one, and the lower F1.
ANSWERS = {
    "eager": [GR, AGGRECAN, BRCA1, TWO, BINDS, WITH, HUNDRED, [18, 21, "G"], [30, 32, "G"]],
    "careful": [BRCA1, TWO, MICE],
    "merging": [[22, 29, "G"], [37, 41, "G"], BINDS],
}
IDS = ["7", "1100", *map(str, range(90, 118))]


def jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compared")
    gold = [{"id": id, "text": TEXT, "spans": [GR, AGGRECAN, BRCA1, TWO, MICE, GRB2]} for id in IDS]
    gold[-1]["text"] += f" 😀\n{FILLER}a Needle here"
    files = [jsonl(folder / f"{name}.jsonl", [{"id": id, "spans": own} for id in IDS]) for name, own in ANSWERS.items()]
    options = {"match": "strict", "resamples": 200, "seed": 41, "diagnostics": True}
    spanbench.compare(jsonl(folder / "gold.jsonl", gold), *files, report=folder / "r.html", **options)
    return folder / "r.html"


def listed(report):
    report.table("Cases").wait_for()
    return report.page.get_by_text(re.compile(r"^[\d,]+ cases?\.")).inner_text().split()[0]


def open_document(report):
    return report.page.locator("#document h2").inner_text().removeprefix("Document ")


def test_the_page_opens_with_the_findings_and_their_warnings(opened, compared, write):
    files = [compared.parent / f"{name}.jsonl" for name in ("gold", "eager", "careful")]
    files.append(write("partial.jsonl", [{"id": "7", "spans": [GR]}]))
    (finding,) = findings_of(spanbench.compare(*files, match="strict", resamples=200, report="r.html", texts=False))
    report = opened("r.html")
    first = report.page.locator("main .card").first
    assert first.locator(".verdict").inner_text() == finding.verdict
    assert finding.verdict.startswith("careful has the highest F1") and "partial (29)" in finding.warnings[0]
    assert first.locator(".verdict ~ .warning").all_inner_texts() == finding.warnings
    losses = [(row["System"], row["Most frequent error"]) for row in report.rows("Findings")]
    assert losses == [("careful", "missed (90)"), ("eager", "spurious (150)"), ("partial", "missed (179)")]
    assert [row["System"] for row in report.rows("Scores")] == ["careful", "eager", "partial"]


def test_a_run_of_the_first_release_draws_every_tab(opened):
    spanbench.report(Path(__file__).parents[1] / "compatibility/0.1/run", out="r.html")
    report = opened("r.html")
    assert "F1" in report.page.locator(".verdict").first.inner_text()
    for name in report.page.get_by_role("navigation").get_by_role("link").all_inner_texts():
        report.tab(name)


def test_a_count_leads_to_just_its_cases(opened, compared):
    report = opened(compared, "#errors?errors.system=merging")
    for table, row, link, count, gold in [
        ("Frequent misses", "GR G", "GR", "30", {"GR G"}),
        ("Classes of error", "merging", "60", "60", {"BRCA1 G", "2 G"}),
        ("Confusion of labels", "S 30", "30", "30", {"mice S"}),
        ("Confusion of labels", "G 60", "90", "90", {"GR G", "aggrecan G", "GRB2 G"}),
        ("Frequent false alarms", "binds", "binds", "30", {""}),
    ]:
        report.table(table).get_by_role("row", name=row).get_by_role("link", name=link, exact=True).click()
        assert (listed(report), {case["Gold"] for case in report.rows("Cases")}) == (count, gold)
        report.page.evaluate("history.back()")


def test_fixed_and_broken_counts_false_alarms_and_shows_both_systems(opened, compared):
    report = opened(compared, "#errors")
    report.table("Right only in eager").wait_for()
    assert "eager has 30 more of the gold right than careful, and makes 150 more wrong predictions." in report.text()
    headings = report.page.locator("h3").all_inner_texts()
    assert [" ".join(heading.split()[:5]) for heading in headings] == [
        "Right only in eager: 60", "Right only in careful: 30", "Wrong only in careful: 0", "Wrong only in eager: 150"
    ]  # fmt: skip
    report.page.locator("h3").get_by_role("link", name="150").click()
    assert listed(report) == "150"
    assert {layer for layer, _ in report.bars()} == {"gold", "eager", "careful"}
    report.tab("Comparisons")
    first = report.rows(re.compile("randomization"))[0]
    assert (first["A"], first["B"]) == ("eager", "careful")


def test_the_address_holds_filters_search_order_page_and_document(opened, compared):
    report = opened(compared)
    report.page.get_by_label("Per label").check()
    report.tab("Documents")
    report.choose(System="careful", Show="missed")
    report.page.get_by_role("searchbox").press_sequentially("gr")
    report.table("Cases").get_by_role("button", name="Gold").click()
    report.page.get_by_role("button", name="Next").first.click()
    before = report.text()
    report.table("Cases").locator("button.context").last.click()
    after = report.text()
    assert "11–20 of 90" in after and after != before
    copy = opened(compared, "#" + urlsplit(report.page.evaluate("location.href")).fragment)
    report.page.reload()
    for each in (copy, report):
        each.table("Cases").wait_for()
        assert each.page.locator("#document h2").inner_text() in after
        assert each.rows("Cases") == copy.rows("Cases") and "11–20 of 90" in each.text()
        assert each.page.get_by_role("searchbox").input_value() == "gr"
    report.page.evaluate("history.back()")
    report.page.wait_for_function("text => document.body.innerText === text", arg=before)
    copy.tab("Scores")
    assert copy.page.get_by_label("Per label").is_checked()


def test_a_typed_id_opens_that_document_and_another_system_keeps_it(opened, compared):
    report = opened(compared, "#documents?cases.system=eager")
    report.page.get_by_role("searchbox").fill("100")
    assert (open_document(report), report.rows("Cases")[0]["Document"]) == ("100", "100")
    report.page.get_by_role("searchbox").fill("")
    report.table("Cases").locator("button.context").last.click()
    report.choose(System="careful")
    assert (open_document(report), {layer for layer, _ in report.bars()}) == ("1100", {"gold", "careful"})


def test_a_searched_word_is_highlighted_and_turned_to(opened, compared):
    report = opened(compared, "#documents?cases.show=documents")
    report.page.get_by_role("searchbox").fill("needle")
    report.page.keyboard.press("Enter")
    assert report.table("Cases").locator("mark").inner_text() == "Needle"
    hit = report.page.locator("#document mark")
    assert hit.inner_text() == "Needle"
    assert hit.evaluate("hit => hit.getBoundingClientRect().bottom < innerHeight")


def test_a_new_tab_or_page_begins_at_its_top(opened, compared):
    report = opened(compared, "#tables-diagnostics")
    report.page.evaluate("scrollTo(0, 600)")
    report.tab("Errors")
    assert report.page.evaluate("scrollY") == 0
    report = opened(compared, "#documents?document.id=117")
    report.page.locator("#document").get_by_role("button", name="Next").click()
    assert report.page.locator(".line").first.evaluate("line => line.getBoundingClientRect().top") > 0


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scripts")
    texts = {"arabic": "زار محمد شركة New York Times في القاهرة", "hebrew": "דוד גר בירושלים עם רות"}
    names = {"arabic": ["محمد", "York", "القاهرة"], "hebrew": ["דוד", "רות"]}
    gold = [
        {"id": id, "text": text, "spans": [[text.index(n), text.index(n) + len(n), "NAME"] for n in names[id]]}
        for id, text in texts.items()
    ]
    for record in gold:
        (folder / f"{record['id']}.txt").write_text(record["text"])
        lines = (f"T{n}\tNAME {b} {e}\t{record['text'][b:e]}\n" for n, (b, e, _) in enumerate(record["spans"], 1))
        (folder / f"{record['id']}.ann").write_text("".join(lines))
    (folder / "gap.txt").write_text("left and right kidney a b")
    (folder / "gap.ann").write_text("T1\tORGAN 0 4;15 21\tleft kidney\nT2\tLETTER 22 23\ta\nT3\tLETTER 24 25\tb\n")
    other = tmp_path_factory.mktemp("page")
    none = jsonl(other / "none.jsonl", [{"id": id, "spans": []} for id in [*texts, "gap"]])
    spanbench.score(folder, none, match="strict", resamples=100, report=other / "r.html")
    return other / "r.html"


def test_arabic_and_hebrew_read_from_the_right(opened, scripts):
    from_the_right = """all => all.map(p => [p.textContent.trim(), p.getBoundingClientRect()]).filter(([text]) => text)
        .sort((a, b) => b[1].right - a[1].right).map(([text]) => text)"""
    report = opened(scripts, "#documents?cases.search=hebrew")
    report.table("Cases").wait_for()
    assert report.page.locator(".piece").evaluate_all(from_the_right) == ["דוד", "גר בירושלים עם", "רות"]
    assert report.page.locator("button.context").first.evaluate("b => getComputedStyle(b).direction") == "rtl"
    report.page.get_by_role("searchbox").fill("arabic")
    order = report.page.locator(".piece").evaluate_all(from_the_right)
    assert [order[0], order[1], order[-1]] == ["زار", "محمد", "القاهرة"]
    assert {text for layer, text in report.bars() if layer == "gold"} == {"محمد", "York", "القاهرة"}


def test_a_gap_is_not_highlighted_and_no_caption_is_cut_or_covered(opened, scripts):
    report = opened(scripts, "#documents?cases.search=gap")
    report.table("Cases").wait_for()
    assert report.page.locator("button.context").first.locator("mark").all_inner_texts() == ["left", "kidney"]
    captions = report.page.locator(".caption.missed")
    assert sorted(captions.all_inner_texts()) == ["×missed LETTER", "×missed LETTER", "×missed ORGAN"]
    assert captions.evaluate_all("all => all.every(c => c.scrollWidth <= c.clientWidth)")
    a, b = [one.bounding_box() for one in captions.filter(has_text="LETTER").all()]
    assert abs(a["y"] - b["y"]) >= a["height"]


CUT_OFF = """root => [...document.querySelectorAll(`${root} :is(td, th, h2, p, pre, img, .caption, .text)`)]
    .filter(one => one.getBoundingClientRect().right > document.documentElement.clientWidth + 1)
    .map(one => one.textContent)"""


@pytest.fixture(scope="module")
def terms(tmp_path_factory):
    folder = tmp_path_factory.mktemp("terms")
    (folder / "gold.txt").write_text("".join(f"term {n}\n" for n in range(0, 3000, 2)))
    (folder / "c-value-filtered.tsv").write_text("".join(f"term {n}\t0.5\n" for n in range(3000)))
    spanbench.score_terms(folder / "gold.txt", folder / "c-value-filtered.tsv", top_k=1000, report=folder / "r.html")
    return folder / "r.html"


def test_nothing_is_cut_off_on_a_phone_or_on_paper(opened, compared, terms, demo_run, browser_program):
    for path in (compared, terms, demo_run.folder / "report.html"):
        page = opened(path).page
        page.set_viewport_size({"width": 390, "height": 800})
        page.evaluate("Promise.all(views.map(view => view.load()))")
        page.locator("table.stacked").first.wait_for()
        for id in page.evaluate("shownSections().map(section => section.id)"):
            page.evaluate("id => { location.hash = id; followAddress(); }", id)
            assert page.evaluate(CUT_OFF, "main") == [], id
        # Firefox cannot be made to lay out a screen as it would paper.
        if browser_program == "chromium":
            page.set_viewport_size({"width": 703, "height": 1000})  # A4, less the margins.
            page.emulate_media(media="print")
            page.evaluate("dispatchEvent(new Event('beforeprint'))")
            assert page.locator("#printout").is_visible()
            assert page.evaluate(CUT_OFF, "#printout") == []


def test_a_printout_has_every_tab_and_every_page_of_a_table(opened, compared, require, tmp_path):
    require(shutil.which("pdftotext"), "needs pdftotext on PATH: apt-get install poppler-utils")
    report = opened(compared, "#documents?document.id=117")
    before = report.rows("Cases")
    report.page.pdf(path=tmp_path / "r.pdf", format="A4")
    printed = subprocess.run(["pdftotext", "-layout", tmp_path / "r.pdf", "-"], capture_output=True, text=True).stdout
    assert re.search(r"strict +eager +careful .*-0\.1333.*≤0\.01", printed)
    for words in ("careful is", "What the kinds mean", "Classes of error", "Document 117", "a Needle here", "Versions"):
        assert words in printed
    assert report.rows("Cases") == before


def test_the_command_on_the_page_repeats_it(opened, cli, compared, write):
    write("a b.jsonl", (compared.parent / "eager.jsonl").read_text())
    arguments = ["score", compared.parent / "gold.jsonl", "a b.jsonl", "--seed", "41", "--resamples", "100"]
    first = cli(*arguments, "--report", "r.html")
    report = opened("r.html", "#provenance")
    program, *typed = shlex.split(report.page.locator("#command").inner_text())
    assert (program, cli(*typed).stdout) == ("spanbench", first.stdout)
    text = opened(compared, "#provenance").text()
    assert "seed of “spans” is 41" in text and "resamples: 200" in text and "spanbench score" not in text


def test_comparisons_name_the_better_system_and_filter_by_either(opened, compared):
    report = opened(compared, "#tables-comparisons")
    report.choose(System="careful")
    rows = report.rows(re.compile("randomization"))
    assert [(row["A"], row["B"]) for row in rows] == [("eager", "careful"), ("careful", "merging")]
    assert {row["at p < 0.05"] for row in rows} == {"careful is higher"}


def test_diagnostics_explain_their_kinds_and_shade_the_weakest_deepest(opened, compared):
    report = opened(compared, "#tables-diagnostics")
    meanings = {row["feature"]: row["meaning"] for row in report.rows("What the kinds mean")}
    assert "BRCA1" in meanings["case"] and all(meanings.values())
    depth = "all => all.map(c => [Number(c.textContent), Number(c.style.background.match(/([\\d.]+)\\)/)[1])])"
    shades = dict(report.page.locator(".heat").filter(has_not_text="-").evaluate_all(depth))
    assert shades[0] > shades[0.5] > shades[1]


SWEEP = """
corpora: {c: {use: jsonl, with: {path: gold.jsonl}}}
engines:
  p: {use: rules}
consumers:
  exact: {use: spans, with: {match: strict, resamples: 0}}
  loose: {use: spans, with: {match: sloppy, resamples: 0}}
sweeps:
  cuts:
    taggers: [p]
    engines: {genes: {use: normalizer, in: [combined], with: {lexicon: "spanbench:sample/lexicon.tsv"}}}
    grid: {genes.margin: [0.1, 0.2, 0.05]}
"""


def test_a_sweeps_frontier_follows_the_filters(opened, demo_run):
    report = opened(demo_run.folder / "report.html", "#sweeps?rows.frontier=yes")
    (sweep,) = demo_run.sections["sweeps"]
    assert {row["row"] for row in report.rows("Rows")} == {str(one["row"]) for one in sweep["frontier"]["concept"]}
    report.choose(Without_tagger="dictionary")
    points = {(r["concept_precision"], r["concept_recall"]) for r in demo_run.sweep_rows if "dict" not in r["taggers"]}
    unbeaten = [p for p in points if not any(q != p and q[0] >= p[0] and q[1] >= p[1] for q in points)]
    shown = [(row["concept precision"], row["concept recall"]) for row in report.rows("Rows")]
    assert sorted(shown) == sorted((f"{p:.4f}", f"{r:.4f}") for p, r in unbeaten) != []
    report = opened(demo_run.folder / "report.html", "#sweeps")
    report.page.get_by_label("Least concept recall").fill("0.9")
    wanted = {str(row["row"]) for row in demo_run.sweep_rows if row["concept_recall"] >= 0.9}
    assert {row["row"] for row in report.rows("Rows")} == wanted
    assert 0 < len(wanted) < len(demo_run.sweep_rows)


def test_a_sweep_has_a_least_precision_and_a_frontier_of_what_is_left(opened, compared):
    files = [compared.parent / f"{name}.jsonl" for name in ("gold", *ANSWERS)]
    rows = spanbench.sweep(*files, report="r.html").sweep_rows
    report = opened("r.html", "#sweeps")
    report.page.get_by_label("Least mention precision").fill("0.6")
    precise = {str(row["row"]) for row in rows if row["mention_precision"] >= 0.6}
    assert {row["row"] for row in report.rows("Rows")} == precise
    assert 0 < len(precise) < len(rows)
    report.page.get_by_label("Least mention precision").fill("")
    report.page.get_by_label("Frontier only").check()
    report.choose(Without_tagger="careful", With_tagger="merging")
    best = max(row["mention_recall"] for row in rows if row["taggers"] in ("merging", "eager+merging"))
    assert f"{best:.4f}" in [row["mention recall"] for row in report.rows("Rows")]


def figure_texts(report):
    return [list(ElementTree.fromstring(svg)) for svg in report.page.evaluate("data.figures.map(one => one.svg)")]


def test_decimals_sort_by_value_and_two_consumers_figures_have_two_titles(opened, write):
    write("gold.jsonl", [{"id": "d", "text": TEXT, "spans": [{"start": 0, "end": 2, "label": "GENE", "ids": ["1"]}]}])
    spanbench.run(write("run.yaml", SWEEP), out="run", jobs=0)
    report = opened("run/report.html")
    titles = report.page.locator(".figure h2").all_inner_texts()
    assert ["exact" in title for title in titles] == [True, False]
    assert ["c: loose" in {one.text for one in marks} for marks in figure_texts(report)[:2]] == [False, True]
    report.tab("Sweeps")
    report.table("Rows").get_by_role("button", name="genes.margin").click()
    assert [row["genes.margin"] for row in report.rows("Rows")] == ["0.05", "0.1", "0.2"]


def test_figure_1_has_no_second_axis_and_keeps_long_names_whole(opened, compared):
    names = [f"biomedical-roberta-large-finetuned-on-genes-{n}-with-a-crf-head-and-long-warmup-final" for n in "xy"]
    systems = {name: compared.parent / f"{own}.jsonl" for name, own in zip(names, ANSWERS, strict=False)}
    spanbench.score(compared.parent / "gold.jsonl", systems, match="strict", resamples=100, report="r.html")
    (marks,) = figure_texts(opened("r.html"))
    texts = [mark for mark in marks if mark.tag.endswith("text")]
    assert all(name in "".join(mark.text for mark in texts) for name in names)
    contours = [float(mark.get("x")) for mark in texts if mark.text.startswith("F = ")]
    assert len(set(contours)) == len(contours) > 2 and max(contours) < 38 + 270


def test_typing_sorts_nothing_anew_and_reads_no_mention_twice(opened, compared):
    report = opened(compared, "#documents?cases.sort=up:Gold&cases.search=g")
    report.table("Cases").wait_for()
    report.page.evaluate("""() => {
        window.calls = {sorted: 0, covered: 0};
        const sort = sortedBy, covered = StoredDocument.prototype.covered;
        sortedBy = (...given) => (calls.sorted++, sort(...given));
        StoredDocument.prototype.covered = function (one) { calls.covered++; return covered.call(this, one); };
    }""")
    report.page.get_by_role("searchbox").fill("gr")
    calls = report.page.evaluate("calls")
    assert calls["sorted"] == 0 and calls["covered"] < int(listed(report))


def test_groups_stand_for_their_runs_among_the_scores(opened, compared):
    files = [compared.parent / f"{name}.jsonl" for name in ("gold", *ANSWERS)]
    results = spanbench.compare(*files, group={"pair": "[em]*"}, match="strict", resamples=200, report="r.html")
    report = opened("r.html")
    rows = report.rows("Scores")
    assert [(row["System"], row["Runs"]) for row in rows] == [("careful", "1"), ("pair", "2")]
    (pair,) = (group for group in results.sections["groups"] if group["group"] == "pair")
    assert rows[1]["F1"].startswith(f"{pair['f1_mean']:.4f}")
    assert [row["System"] for row in report.rows("Findings")] == ["careful", "pair"]
    report.choose(System="pair")
    report.page.get_by_label("Single runs").check()
    assert [row["System"] for row in report.rows("Scores")] == ["eager", "merging"]


def test_equally_frequent_errors_come_in_the_terminals_order(opened):
    gold = [{"text": "b a B A", "spans": [[at, at + 1, "G"] for at in (0, 2, 4, 6)]}]
    results = spanbench.score(gold, [{"spans": []}], report="r.html", errors=True)
    listed = [miss["text"] for miss in results.sections["errors"][0]["misses"]]
    assert [row["Text"] for row in opened("r.html", "#errors").rows("Frequent misses")] == listed == [*"ABab"]


def test_a_page_with_no_analysis_names_no_most_frequent_error(opened, compared):
    spanbench.score(compared.parent / "gold.jsonl", compared.parent / "careful.jsonl", report="r.html", resamples=100)
    assert opened("r.html").rows("Findings") == [
        {"System": "careful", "F1": "0.6667", "False positives": "0", "False negatives": "90"}
    ]
