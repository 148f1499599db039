"""The report in a real browser."""

import json
import re
import shutil
from dataclasses import replace

import pytest

import spanbench
from spanbench.consumers.analysis.classes import CLASS_NAMES
from spanbench.consumers.report import content
from spanbench.framework.storage.run_folder import write_results
from spanbench.framework.storage.tsv import read_tsv

HOSTILE = [
    "<script>alert(1)</script>",
    "</script><img src=x onerror=alert(2)>",
    "<!--",
    "=SUM(A1)",
    "a|b",
    "$x$",
    "50%_x",
]


def test_the_demo_sorts_filters_and_finds_an_error_in_context(opened, demo_run):
    report = opened(demo_run.folder / "report.html")
    report.choose(Matcher="strict")
    best_first = sorted((s for s in demo_run.scores if s.matcher == "strict" and not s.label), key=lambda s: -s.f1)
    wanted = [(s.system, f"{s.f1:.4f} {s.f1_low:.3f}–{s.f1_high:.3f}", str(s.tp)) for s in best_first]
    assert [(row["System"], row["F1"], row["tp"]) for row in report.rows("Scores")] == wanted
    report.table("Scores").get_by_role("button", name="F1", exact=True).press("Enter")
    report.page.keyboard.press("Enter")
    assert [row["System"] for row in report.rows("Scores")] == [s.system for s in reversed(best_first)]
    report.page.get_by_label("Per label").check()
    assert [row["Label"] for row in report.rows("Scores")] == ["all labels", "GENE"] * 3
    assert [row["System"] for row in report.rows("Ranks")] == [s.system for s in best_first]
    assert report.page.get_by_role("img", name="Precision against").evaluate(
        "i => i.decode().then(() => i.naturalWidth)"
    )

    report.tab("Documents")
    report.choose(System="dictionary", Show="missed")
    report.page.get_by_role("searchbox").fill("INTERLEUKIN-2")
    (case,) = report.rows("Cases")
    assert (case["Document"], case["System"], case["Class"]) == ("demo02", "dictionary", "missed")
    report.page.get_by_role("button", name="the release of interleukin-2 (IL-2)").press("Enter")
    assert re.fullmatch(
        r"dictionary: “interleukin-2” GENE, \d+–\d+, missed", report.page.locator(".detail").inner_text()
    )
    assert ("gold", "interleukin-2") in report.bars()
    assert {layer for layer, _ in report.bars()} == {"gold", "dictionary"}

    report.tab("Sweeps")
    report.page.get_by_role("combobox", name="Combiner", exact=True).select_option(label="overlap")
    report.choose(With_tagger="rules", Without_tagger="crf")
    rows = [
        r for r in demo_run.sweep_rows if r["combiner"] == "overlap" and r["taggers"] in ("rules", "dictionary+rules")
    ]
    assert {(r["row"], r["concept F1"]) for r in report.rows("Rows")} == {
        (str(r["row"]), f"{r['concept_f1']:.4f}") for r in rows
    }
    report.page.get_by_role("combobox", name="combiner", exact=True).select_option(label="overlap")
    assert {row["combiner"] for row in report.rows(re.compile("when a tagger joins"))} == {"overlap"}
    assert len(report.rows(re.compile("Pearson"))) == 4
    report.tab("provenance")
    manifest = json.loads((demo_run.folder / "manifest.json").read_text())
    notes = [note.removeprefix("mentions: ") for note in demo_run.notes]
    facts = [*notes, demo_run.scores[0].signature, *(one["sha256"] for one in manifest["inputs"].values())]
    assert [fact for fact in [*facts, "use: crf"] if fact not in report.text()] == []


@pytest.mark.slow
def test_the_pages_sums_are_those_of_the_error_analysis(opened, data):
    files = [data / "tmvar3/goldstandard.txt", *(data / f"tmvar3/predictions/{n}.txt" for n in ("hunflair2", "bent"))]
    maps = {"gene": "Gene", "species": "Species", "disease": "Disease"}
    results = spanbench.compare(*files, map=maps, match="strict", trust_offsets=True, resamples=200, report="r.html")
    report = opened("r.html")
    report.tab("Comparisons")
    (row,) = report.rows(re.compile("randomization test"))
    assert row["F1 of A - B"] == f"{results.comparisons[0].delta_f1:+.4f}"
    report.tab("Errors")
    rows = {row["System"]: row for row in report.rows("Classes of error")}
    for summary in results.sections["errors"]:
        counts = {
            CLASS_NAMES[kind]: f"{n['predicted' if kind == 'spurious' else 'gold']:,}"
            for kind, n in summary["classes"].items()
        }
        assert rows[summary["system"]] == {"System": summary["system"], **counts}
    (change,) = results.sections["changes"]
    report.choose(Compare="bent", Against="hunflair2")
    names = "Right only in bent", "Right only in hunflair2", "Wrong only in hunflair2", "Wrong only in bent"
    for name, key in zip(names, ("fixed", "broken", "wrong_removed", "wrong_added"), strict=True):
        assert f"{name}: {change[key]['count']:,} " in report.text()
    report.choose(System="bent")
    cells = {
        (r["Gold"], key): n for r in report.rows("Confusion of labels") for key, n in r.items() if key != "Gold" and n
    }
    assert cells == {
        (c["gold"] or "(spurious)", c["predicted"] or "(missed)"): f"{c['count']:,}" for c in summary["confusion"]
    }
    assert [row["Count"] for row in report.rows("Frequent misses")] == [str(one["count"]) for one in summary["misses"]]


def test_the_terms_table_fits_the_page_with_ties_in_every_column(opened, write):
    gold = write("gold.txt", "".join(f"term {n}\n" for n in range(0, 3000, 2)))
    ranked = write("c-value-filtered.tsv", "".join(f"term {n}\t0.5\n" for n in range(3000)))
    spanbench.score_terms(gold, ranked, top_k=1000, report="r.html")
    report = opened("r.html")
    report.tab("Terms")
    table = report.table(re.compile("against 1500 gold terms"))
    assert table.locator("small").count() == 9
    assert report.page.get_by_role("region", name="Terms").get_by_role("figure").count() == 1
    assert table.evaluate("t => t.parentNode.scrollWidth - t.parentNode.clientWidth") == 0


def test_nested_crossing_and_discontinuous_spans_stand_under_their_text(opened, write):
    write("gold/d.txt", "𝛼😀 left and right kidney 腎臓 cells")
    write("gold/d.ann", "T1\tA 3 7;18 24\tleft kidney\nT2\tA 12 24\tright kidney\nT3\tB 18 24\tkidney\nT4\tB 1 2\t😀\n")
    write("tagger.jsonl", [{"id": "d", "spans": [[12, 24, "A"], [18, 27, "B"], [0, 2, "B"], [3, 7, "A"]]}])
    spanbench.score("gold", "tagger.jsonl", report="r.html")
    report = opened("r.html")
    report.tab("Documents")
    gold = [("gold", text) for text in ("left", "kidney", "right kidney", "kidney", "😀")]
    assert sorted(report.bars()) == sorted(
        gold + [("tagger", t) for t in ("right kidney", "kidney 腎臓", "𝛼😀", "left")]
    )
    assert report.page.locator(".bar.gap").count() == 1
    assert [row["Class"] for row in report.rows("Cases")] == ["wrong start", "wrong end", "wrong end"]


def test_hostile_texts_labels_and_ids_stay_text(opened, write):
    documents = [{"id": text, "text": f"{text} x", "spans": [[0, len(text), text]]} for text in HOSTILE]
    write("<i>$title&amp;.jsonl", documents)
    write("<b>$x$.jsonl", [{"id": text, "spans": [[0, len(text) + 2, text]]} for text in HOSTILE])
    write("__proto__.jsonl", [])
    spanbench.compare("<i>$title&amp;.jsonl", "<b>$x$.jsonl", "__proto__.jsonl", match="strict", report="r.html")
    report = opened("r.html")
    assert report.page.locator("h1").inner_text() == "<i>$title&amp;"
    report.page.get_by_label("Per label").check()
    assert {row["Label"] for row in report.rows("Scores")} == {"all labels", *HOSTILE}
    assert {row["System"] for row in report.rows("Ranks")} == {"<b>$x$", "__proto__"}
    report.tab("Errors")
    assert {row["Gold"] for row in report.rows("Confusion of labels")} == {"(spurious)", *HOSTILE}
    report.tab("Documents")
    report.choose(System="<b>$x$")
    for text in HOSTILE:
        report.page.get_by_role("searchbox").fill(text)
        assert [(row["Document"], row["In context"]) for row in report.rows("Cases")] == [(text, f"{text} x")]
        assert report.bars() == [("gold", text), ("<b>$x$", f"{text} x")]
    report.tab("Comparisons")
    report.tab("provenance")
    assert (report.page.locator("script").count(), report.page.locator("img:not([src^=blob])").count()) == (2, 0)


def test_an_error_is_found_deep_in_a_file_that_is_one_document(opened, write):
    sentences = [f"G{n} B-GENE {'O' if n == 2900 else 'B-GENE'}\nbinds O O\n\n" for n in range(3000)]
    spanbench.score(write("all.conll", "".join(sentences)), match="strict", resamples=100, report="r.html")
    report = opened("r.html")
    report.tab("Documents")
    assert [row["Gold"] for row in report.rows("Cases")] == ["G2900"]
    assert ("predicted", "G2900") in report.bars()
    assert report.page.locator(".line").count() == 30


@pytest.mark.slow
def test_5000_documents_and_4097_combinations_are_paged(opened, write):
    write("gold.jsonl", [{"id": f"d{n}", "text": "a b", "spans": [[0, 1, "G"]]} for n in range(5000)])
    spanbench.score("gold.jsonl", write("none.jsonl", [{"id": "d0", "spans": []}]), resamples=100, report="r.html")
    report = opened("r.html")
    report.tab("provenance")
    report.table("Unanswered documents").get_by_role("link", name="4,999").click()
    assert report.rows("Cases")[0]["Unanswered by"] == "none"
    report.page.get_by_role("spinbutton", name="Page").fill("500")
    report.page.keyboard.press("Enter")
    assert [row["Document"] for row in report.rows("Cases")] == [f"d{n}" for n in range(4991, 5000)]

    write("small.jsonl", [{"id": "d", "text": "x" * 9, "spans": [[n, n + 1, "G"] for n in range(5)]}])
    taggers = [write(f"t{n}.jsonl", [{"id": "d", "spans": [[n, n + 1, "G"]]}]) for n in range(9)]
    spanbench.sweep("small.jsonl", *taggers, report="sweep.html")
    report = opened("sweep.html")
    report.tab("Sweeps")
    rows = report.rows("Rows")
    assert (len(rows), rows[0]["taggers"], rows[0]["mention F1"]) == (25, "t0 + t1 + t2 + t3 + t4", "1.0000")
    assert "of 4,097 rows" in report.text()


@pytest.fixture
def config(write):
    write("one.jsonl", [{"id": "d", "text": "BRCA1 binds TP53", "spans": [[0, 5, "gene"], [6, 11, "verb"]]}])
    write("two.jsonl", [{"id": "e", "text": "MDM2", "spans": [[0, 4, "gene"]]}])
    corpora = "corpora:\n  one: {use: jsonl, with: {path: one.jsonl}}\n  two: {use: jsonl, with: {path: two.jsonl}}\n"
    return lambda consumers: write("run.yaml", f"{corpora}engines:\n  r: {{use: rules}}\nconsumers: {consumers}\n")


def test_each_consumer_sees_the_documents_under_its_own_label_rules(opened, config):
    consumers = "{raw: {use: spans}, mapped: {use: spans, with: {map: {gene: GENE}, only: GENE}}}"
    spanbench.run(config(consumers), out="out", jobs=0)
    report = opened("out/report.html")
    report.tab("Documents")
    assert [row["Class"] for row in report.rows("Cases")] == ["label", "missed", "spurious"]
    report.choose(Corpus="one (mapped)")
    report.page.get_by_text("1 case.").wait_for()
    assert [row["Class"] for row in report.rows("Cases")] == ["spurious"]
    report.choose(Corpus="two (mapped)")
    report.page.get_by_text("0 cases.").wait_for()


def test_a_run_with_no_scores_shows_its_layers(opened, config):
    spanbench.run(config("{files: {use: jsonl}}"), out="out", jobs=0)
    report = opened("out/report.html")
    report.rows("Cases")
    assert report.page.get_by_role("navigation").inner_text().split("\n") == ["Documents", "Notes and provenance"]
    assert report.bars() == [("gold", "BRCA1"), ("gold", "binds"), ("r", "BRCA1"), ("r", "TP53")]


def test_without_texts_the_classes_remain(opened, config):
    spanbench.run(config("{s: {use: spans}}"), out="out", jobs=0, texts=False)
    report = opened("out/report.html")
    report.tab("Errors")
    assert report.rows("Classes of error")[0]["missed"] == "1"
    report.table("Classes of error").get_by_role("row").last.get_by_role("link").last.click()
    assert [(row["Class"], row["In context"]) for row in report.rows("Cases")] == [("spurious", "12–16")]
    assert "The texts were left out" in report.text()


def test_files_without_offsets_show_identifiers(opened, write):
    write("gold.genelist", "d1\t672\tBRCA1\nd1\t7157\tTP53\n")
    spanbench.score("gold.genelist", write("p.genelist", "d1\t672\tBRCA1\nd1\t4193\tMDM2\n"), report="r.html")
    report = opened("r.html")
    report.tab("Errors")
    assert report.rows("Classes of error") == [{"System": "p", "correct": "1", "missed": "1", "spurious": "1"}]
    report.tab("Documents")
    assert [(row["Class"], row["Identifier"]) for row in report.rows("Cases")] == [
        ("missed", "7157"),
        ("spurious", "4193"),
    ]


def test_a_page_that_holds_part_of_a_corpus_says_so(opened, demo_run, monkeypatch):
    monkeypatch.setattr(content, "MOST_BYTES_A_CORPUS", 3000)
    spanbench.report(demo_run.folder, out="r.html")
    report = opened("r.html")
    for name in ("Errors", "Documents"):
        report.tab(name)
        assert re.search(r"only the first \d of the 20 documents", report.text())


def test_numbers_round_as_on_the_command_line(opened, demo_run):
    values = [n / 64 for n in range(-64, 65)] + [n / 20_000 for n in range(1, 400, 2)]
    values += [float(row["f1"]) for row in read_tsv(demo_run.folder / "scores.tsv")]
    page = opened(demo_run.folder / "report.html").page
    assert page.evaluate("values => values.map(value => fixed(value))", values) == [f"{value:.4f}" for value in values]


def test_diagnostics_are_shown_with_a_blank_for_a_share_of_nothing(opened, write):
    write(
        "gold.jsonl", [{"id": "d", "text": "p53 and Ras and MDM2", "spans": [[0, 3, "G"], [8, 11, "G"], [16, 20, "G"]]}]
    )
    results = spanbench.score(
        "gold.jsonl", write("a.jsonl", [{"id": "d", "spans": [[0, 3, "G"]]}]), diagnostics=True, report="r.html"
    )
    report = opened("r.html")
    report.tab(re.compile("^Diagnostics"))
    name = re.compile("by kind of mention")
    assert len(report.rows(name)) == len(results.sections["diagnostics"])
    report.choose(Feature="digits")
    shown = {(row["gold"], row["precision"], row["recall"]) for row in report.rows(name)}
    assert shown == {("2", "1.000", "0.500"), ("1", "-", "0.000")}


def test_any_section_has_a_tab_that_sorts_and_filters(opened, demo_run, tmp_path):
    rows = [{"kind": "ab"[n % 2], "text": text, "n": 5 * n} for n, text in enumerate(HOSTILE)]
    rows[0] |= {"n_low": 0, "n_high": 2, "n_best": True}
    results = replace(demo_run, sections={}, tables={}, scores=[replace(demo_run.scores[0], tp=1234.5, fp=1 / 3)])
    results.add(spanbench.Section("documents", rows))
    folder = shutil.copytree(demo_run.folder, tmp_path / "run")
    write_results(folder, results, {})
    spanbench.report(folder, out="r.html")
    report = opened("r.html")
    assert [(row["tp"], row["fp"]) for row in report.rows("Scores")] == [("1,234.5", "0.33")]
    report.page.get_by_role("link", name="Documents").first.click()
    assert [row["text"] for row in report.rows("documents")] == HOSTILE
    assert report.table("documents").locator("b").all_inner_texts() == ["0"]
    report.table("documents").get_by_role("button", name="n", exact=True).click()
    report.choose(kind="a")
    assert [row["n"] for row in report.rows("documents")] == ["30", "20", "10", "0 0 to 2"]
    report.page.get_by_role("searchbox").fill("<SCRIPT")
    assert [row["text"] for row in report.rows("documents")] == HOSTILE[:1]
