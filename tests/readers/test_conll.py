import csv
import io

import pytest

ROWS = [["José", "B-PER"], ["Luis", "I-PER"], [",", "O"], ['"', "O"], ["#", "O"], ["#tag", "B-X"], [], ["Ada", "B-PER"]]
TEXT = 'José Luis , " # #tag\nAda'
FOUND = [("José Luis", "PER"), ("#tag", "X"), ("Ada", "PER")]


def typed(rows, separator="\t"):
    return "".join(separator.join(row) + "\n" for row in rows)


def spreadsheet(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(row or [""] * len(rows[0]) for row in rows)
    return stream.getvalue()


SAVED = {
    "tabs": typed(ROWS),
    "spaces": typed(ROWS, " "),
    "aligned": typed(ROWS, "    "),
    "padded": typed([[f" {cell} " for cell in row] for row in ROWS]),
    "trailing tabs": typed([[*row, "", ""] for row in ROWS]),
    "empty first column": typed([["", *row] for row in ROWS]),
    "header": typed([["Token", "Tag"], *ROWS]),
    "named columns": typed([["tag", "token", "score"], *([*row[::-1], "0.5"] if row else [] for row in ROWS)]),
    "title and header": typed([["My corpus, draft 2"], [], ["word", "label"], *ROWS]),
    "comments": "# a comment\n" + typed(ROWS[:7]) + "# text = Ada\n" + typed(ROWS[7:]),
    "lower case": typed([[*row[:1], *(tag[0].lower() + tag[1:] for tag in row[1:])] for row in ROWS]),
    "commas": spreadsheet(ROWS),
    "semicolons": spreadsheet(ROWS, delimiter=";"),
    "spreadsheet tabs": spreadsheet(ROWS, delimiter="\t"),
    "all quoted, tabs": spreadsheet(ROWS, delimiter="\t", quoting=csv.QUOTE_ALL),
    "all quoted, spaces": spreadsheet(ROWS, delimiter=" ", quoting=csv.QUOTE_ALL),
    "rows in one cell": spreadsheet([[" ".join(row)] for row in ROWS]),
    "row numbers": spreadsheet([["", "token", "tag"], *([str(n), *row] if row else [] for n, row in enumerate(ROWS))]),
    "sentence numbers": spreadsheet(
        [["Sentence #", "Word", "Tag"], *([str(1 + n // 6), *row] for n, row in enumerate(ROWS) if row)]
    ),
}


@pytest.mark.parametrize("way", SAVED)
def test_tables_as_people_save_them(write, load, way):
    corpus = load(write("c.txt", SAVED[way]))
    assert (corpus.texts, corpus.covered) == ([TEXT], FOUND)


def test_as_editors_save_it(write, load, resaved):
    corpus = load(write("c.conll", resaved(typed(ROWS))))
    assert (corpus.texts, corpus.covered) == ([TEXT], FOUND)


@pytest.mark.parametrize("tags", ["I-X I-X B-X O", "B-X I-X B-X O", "B-X E-X S-X O", "B-X L-X U-X O", "B I B O"])
def test_schemes(write, load, tags):
    corpus = load(write("c.conll", typed(zip("abcd", tags.split(), strict=True))))
    assert [text for text, _ in corpus.covered] == ["a b", "c"]
    assert "repaired" not in corpus.notes


def test_labels_without_a_prefix_are_io(write, load):
    assert load(write("c.conll", "a GENE\nb GENE\nc 0\nd 0\n")).covered == [("a b", "GENE")]


def test_repairs_are_counted(write, load):
    corpus = load(write("c.conll", "a B-X\nb I-Y\nc O\nd I-X\n"))
    assert corpus.covered == [("a", "X"), ("b", "Y"), ("d", "X")]
    assert "opens with I): 2" in corpus.notes


def test_documents(write, load):
    corpus = load(write("c.conll", "-DOCSTART- -X- O\n\na NN B-X\n\n###MEDLINE:77\n\nb NN O\n"))
    assert (corpus.ids, corpus.texts) == (["1", "77"], ["a", "b"])


def test_tokens_with_spaces_between_tabs(write, load):
    assert load(write("c.tsv", "New York\tB-LOC\n\xa0\tO\nis\tO\n")).texts == ["New York \xa0 is"]


def test_one_long_line_is_not_taken_for_it(write, refusal):
    assert "not recognised" in refusal(write("c.txt", "word " * 20_000))


def test_columns_can_be_named(write, load):
    path = write("c.conll", "1 Ada B-PER x\n2 left O x\n")
    assert load(path, "conll", token_column=2, tag_column=3).covered == [("Ada", "PER")]


@pytest.mark.parametrize(
    ("line", "words"),
    [("x B_PER", "cannot read the tag"), ("x", "has 1 columns"), ("x 3", "is a number"), ("x PER", "no scheme prefix")],
)
def test_refusals_name_the_line(write, refusal, line, words):
    message = refusal(write("c.conll", f"a B-X\nb O\nc O\n{line}\n"))
    assert words in message and "c.conll:4:" in message
