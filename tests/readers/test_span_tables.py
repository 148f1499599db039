import csv
import datetime
import io
from importlib.util import find_spec
from pathlib import Path

import pytest

import spanbench

GOLD = [
    {"id": "0110", "text": 'SEPT2 and "Zrp" bind 007', "spans": [[0, 5, "G"], [10, 15, "G"], [21, 24, "N"]]},
    {"id": "7", "text": "Qel2, alone", "spans": [[0, 4, "G"]]},
]
HEADER = ["Doc ID", "Label", "Start", "End", "Mention", "Score", "negated", "genre"]
ROWS = [
    ["0110", "G", 0, 5, "SEPT2", 0.5, True, "news"],
    ["7", "G", 0, 4, "Qel2", None, False, "chat"],
    ["0110", "G", 10, 15, '"Zrp"', 1, False, "news"],
]


def as_text(rows, delimiter=",", **dialect):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter, lineterminator="\n", **dialect).writerows(rows)
    return stream.getvalue()


def counts(gold, predicted, **options):
    score = spanbench.score(gold, predicted, match="strict", **options).get()
    return score.tp, score.fp, score.fn


@pytest.fixture
def workbook(require):
    require(find_spec("openpyxl") and find_spec("python_calamine"), "needs openpyxl and python-calamine")

    def saved(**sheets):
        import openpyxl

        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save("spans.xlsx")
        return Path("spans.xlsx")

    return saved


@pytest.fixture
def parquet(require):
    require(find_spec("pyarrow"), "needs pyarrow")

    def saved(rows):
        import pyarrow.parquet

        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), "rows.parquet")
        return Path("rows.parquet")

    return saved


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_scores_attributes_and_metadata(write, load, resaved, delimiter):
    path = write("a.csv", resaved(as_text([["Run 3"], [], HEADER, *ROWS, [""] * 8], delimiter)))
    corpus = load(path)
    assert [(m.begin, m.score, m.attributes["negated"]) for m in corpus.mentions] == [
        (0, 0.5, "True"),
        (10, 1, "False"),
        (0, None, "False"),
    ]
    assert [dict(d.metadata) for d in corpus.documents] == [{"gold.meta.genre": "news"}, {"gold.meta.genre": "chat"}]
    assert counts(GOLD, path) == (3, 0, 1)


def test_scores_as_spreadsheets_write_them(write, load):
    rows = [["7", 0, 4, "G", score] for score in ("0,5", "０．２５", "#DIV/0!", "NA", "1e-3")]
    corpus = load(write("a.csv", as_text([["doc", "start", "end", "label", "score"], *rows], ";")))
    assert [mention.score for mention in corpus.mentions] == [0.5, 0.25, None, None, 0.001]


def test_unquoted_tabs_keep_their_quotes(write):
    gold = [{"id": "d", "text": '" a "b" "', "spans": [[0, 1, "Q"], [2, 3, "Q"], [4, 7, "Q"], [8, 9, "Q"]]}]
    rows = ['d\tQ\t0\t1\t"', "d\tQ\t2\t3\ta", 'd\tQ\t8\t9\t"', 'd\tQ\t4\t7\t"b"']
    for size in (3, 4):
        path = write("a.tsv", "\n".join(["doc\tlabel\tstart\tend\ttext", *rows[:size]]))
        assert counts(gold, path) == (size, 0, 4 - size)


@pytest.mark.parametrize("delimiter", ",\t")
def test_a_column_of_whole_texts_is_kept_exactly(write, load, delimiter):
    text = ' Ada\r\nleft "us"\t' + "." * 200_000
    rows = [["text", "start", "end", "label"], [text, 1, 4, "PER"], [text, 6, 10, "V"], ["None here", "", "", ""]]
    corpus = load(write("a.csv", as_text(rows, delimiter, quoting=csv.QUOTE_NONNUMERIC)))
    assert (corpus.texts, corpus.covered) == ([text, "None here"], [("Ada", "PER"), ("left", "V")])


def test_a_gold_table_has_no_row_for_a_document_without_spans(write):
    gold, predicted = "doc,start,end,label\n07,0,4,G\n9,0,1,G\n", "doc,start,end,label\n{},0,4,G\n9,0,1,G\n"
    assert counts(write("g.csv", gold), write("p.csv", predicted.format("8"))) == (1, 1, 1)
    with pytest.raises(spanbench.CorpusError, match="'7' is not in the gold, which has '07'"):
        counts("g.csv", write("p.csv", predicted.format("7")))
    with pytest.raises(spanbench.CorpusError, match="None of them is here"):
        counts("g.csv", write("p.csv", "doc,start,end,label\nx,0,4,G\n"))
    with pytest.raises(spanbench.CorpusError, match="'8' is not in the gold"):
        counts(write("g.csv", gold + "5,NA,NA,NA\n"), write("p.csv", predicted.format("8")))


def test_ids_lose_a_point_zero_only_if_all_have_it(write, load):
    table = "doc,start,end,label\n7.0,0.0,4.0,NA\n{},0,4,G\n"
    assert load(write("a.csv", table.format("8.0"))).ids == ["7", "8"]
    corpus = load(write("a.csv", table.format("7.1")))
    assert (corpus.ids, corpus.mentions[0].label) == (["7.0", "7.1"], "NA")


def test_characters_win_over_tokens_and_columns_can_be_named(write, cli):
    assert counts(GOLD, write("a.csv", "id,start,end,start_char,end_char,label\n0110,2,3,10,15,G\n")) == (1, 0, 3)
    files = write("g.jsonl", GOLD), write("p.csv", "Note,From,To,Kind\n7,0,4,G\n")
    named = [f"--pred-with=columns.{pair}" for pair in ("id=Note", "begin=From", "end=To", "label=Kind")]
    assert cli("score", *files, *named, "--json").totals["strict"] == (1, 0, 3)


def test_the_sixth_column_after_pubtators_five_holds_identifiers(write, load):
    table = "pmid,start,end,text,type,{}\n7,0,4,Qel2,G,{}\n"
    assert load(write("a.csv", table.format("mesh", "D1|D2"))).mentions[0].ids == ("D1", "D2")
    assert load(write("a.csv", table.format("negated", "True"))).mentions[0].ids == ()


def test_pubtators_texts_beside_a_header_of_another_order(write, load):
    path = write("a.txt", "pmid\tstart\tend\ttype\ttext\n7|t|Qel2, alone\n7\t0\t4\tG\tQel2\n")
    assert load(path).covered == [("Qel2", "G")]


@pytest.mark.parametrize(
    "table",
    [
        "pmid\tstart\tend\ttext\ttype\tid\n7\t0\t4\tQel2\tG\t11\n7\tCID\t11\t12\n",
        "article\tstart\tend\tname\tclass\n7\t0\t4\tQel2\tG\n",
        "pmid,start,end,text,type\n7\t0\t4\tQel2\tG\n",
        "doc,label,start,end\n# a, b, c, d, e\n7,G,0,4\n#7,G,6,11\n",
        "doc;label;start;end\n7;G;0;4\ndoc;label;start;end\n",
        "doc,label,start,end\n7,G,0,4,sure\n",
        "doc,label,start,end,x,x\n7,G,0,4,1,2\n",
        "doc,label,start,end,score\n7,G,0,4,high\n",
        "doc,label,start,end\n7,G,0,4\nTotal,,0,4\n",
        "```csv\ndoc,label,start,end\n7,G,0,4\n```\n",
    ],
)
@pytest.mark.parametrize("format", [None, "pubtator"])
def test_tables_that_were_typed_or_joined_by_hand(write, table, format):
    assert counts(GOLD, write("a.tsv", table), pred_format=format) == (1, 0, 3)


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ("doc,start,end,label\n7,,4,G\n", "a.csv:2: the offset is missing"),
        ("doc,start,end,label\n7,,,G\n", "a.csv:2: the offset is missing"),
        ("doc,start,end,label\n7,0,4,G\n,5,6,G\n", "a.csv:3: has a row with no document"),
        ("doc,start,end,text,label\n7,0,11,Qel2, alone,G\n", "more cells than its header"),
        ("doc,start,end,label\n-,(chars),(chars),-\n7,0,4,G\n", "a row of units"),
        ("doc,start,end,kind\n7,0,4,G\n", "columns.label=NAME"),
        ("doc,start,end,label,label\n7,0,4,G,N\n", "two columns named 'label'"),
        ("doc,start,end,label,model\n7,0,4,G,a\n7,0,4,G,b\n", "'model' varies"),
        ("doc,start,end,label,doc_text\n7,0,4,G,Qel2 a\n7,0,4,G,Qel2 b\n", "another text than on line 2"),
    ],
)
def test_refusals(write, refusal, table, said):
    assert said in refusal(write("a.csv", table))


def test_what_excel_makes_of_cells(workbook):
    rows = [["0110", "G", 0, 5, datetime.date(2002, 9, 1)], [7.0, "G", "0", 4.0, "Qel2"], ["0110", "N", 21, 24, 7]]
    path = workbook(Notes=[["Read me"]], Spans=[["Run 3"], [], HEADER[:5], *rows])
    results = spanbench.score(GOLD, path, match="strict")
    assert (results.get().tp, results.get().fp) == (3, 0)
    assert "not checked: 2" in str(results.notes) and "sheets that are not read: 1 (Notes)" in str(results.notes)
    with pytest.raises(spanbench.CorpusError, match="'110' is not in the gold, which has '0110'"):
        counts(GOLD, workbook(Spans=[HEADER[:4], [110, "G", 0, 5]]))
    with pytest.raises(spanbench.CorpusError, match="xlsx:2: the document id 2002-09-01 is stored as a date"):
        counts(GOLD, workbook(Spans=[HEADER[:4], [datetime.date(2002, 9, 1), "G", 0, 5]]))


def test_one_of_several_sheets_is_chosen(workbook, refusal):
    path = workbook(A=[HEADER, *ROWS], B=[HEADER, ROWS[0]])
    assert "several sheets: A, B" in refusal(path)
    assert counts(GOLD, path, pred_options={"sheet": "B"}) == (1, 0, 3)


def test_answers_in_a_workbook_and_in_parquet(workbook, parquet):
    answer = "<G>Qel2</G>, alone"
    assert counts(GOLD, workbook(A=[["Run 3"], ["ID", "Answer"], [7, answer]])) == (1, 0, 3)
    assert counts(GOLD, parquet([{"id": 7, "answer": answer}])) == (1, 0, 3)


@pytest.mark.parametrize("columns", [["Label"], ["Doc ID", "Label"]])
def test_parquet_that_is_split_into_folders_by_columns(parquet, columns):
    import pyarrow.parquet

    table = pyarrow.parquet.read_table(parquet([dict(zip(HEADER, row, strict=True)) for row in ROWS]))
    pyarrow.parquet.write_to_dataset(table, "split", partition_cols=columns)
    assert counts(GOLD, "split") == (3, 0, 1)


def test_texts_that_parquet_holds_as_bytes(parquet):
    assert counts(GOLD, parquet([{"doc": b"7", "start": 0, "end": 4, "label": b"G", "text": b"Qel2"}])) == (1, 0, 3)


def test_a_stray_quote_above_a_table_of_answers(write):
    with pytest.raises(spanbench.CorpusError, match="a quote above its header"):
        counts(GOLD, write("a.csv", '"Run 3\nid,answer\n7,none\n'))


def test_answers_that_find_nothing_are_no_genelist(write):
    assert counts(GOLD, write("a.csv", "id,answer\n7,none\n")) == (0, 0, 4)


def test_a_long_answer_in_a_table(write):
    assert counts(GOLD, write("a.csv", as_text([["id", "answer"], [7, "Hm. " * 40_000 + '{"G": ["Qel2"]}']]))) == (
        1,
        0,
        3,
    )


def test_limits(workbook, parquet, refusal, monkeypatch):
    assert "the limit `cells`" in refusal(workbook(A=[HEADER, *[[]] * 5000, {"XFD": 1}]))
    path = parquet([dict(zip(HEADER, row, strict=True)) for row in ROWS])
    monkeypatch.setenv("SPANBENCH_LIMITS", "cells=23")
    assert "the limit `cells`" in refusal(path)
    monkeypatch.setenv("SPANBENCH_LIMITS", "cells=24")
    assert counts(GOLD, path) == (3, 0, 1)


@pytest.mark.parametrize(("name", "extra"), [("a.xlsx", "tables"), ("a.parquet", "tables"), ("a.spacy", "spacy")])
def test_a_missing_library_is_named(write, cli, monkeypatch, name, extra):
    monkeypatch.setattr("spanbench.readers.parsing.binary_tables.find_spec", lambda module: None)
    outcome = cli("inspect", write(name, b"PK\x03\x04"))
    assert outcome.status == 2 and f"spanbench[{extra}]" in outcome.stderr
