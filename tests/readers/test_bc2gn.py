import pytest

import spanbench
from spanbench.framework.errors import CorpusError

GOLD = "101\t7157\tp53\ttumour protein 53\n101\t672\tBRCA1\n102\t672\tBRCA1\n"


def genes(path, **options):
    return {document.id: document.layer("gold").ids for document in spanbench.read(path, **options)}


@pytest.mark.parametrize(
    "content",
    [
        GOLD,
        "\ufeff" + GOLD.replace("\n", "\r\n"),
        GOLD.replace("\n", "\r"),
        "101 7157\n\n 101  672 \n102 672",
        'PMID,gene,text\n101,7157,"p53, human"\n,,\n"101","672",x\n102,672,y\n',
        "Run 3\n\npmid;gene\n101;7157\n101;672\n102;672\n",
        "101\t7157.0\t0.9\n0101\t672\t0.5\n102\t00672\t0.1\n",
        "\uff11\uff10\uff11\t7157\n101\t\uff16\uff17\uff12\n102\t672\n",
        "101\t7157,672\n102\t672\n",
    ],
)
def test_a_genelist_reads_alike_however_it_is_saved(write, content):
    assert genes(write("genes.txt", content)) == {"101": ("7157", "672"), "102": ("672",)}


def test_predictions_for_unlisted_documents_are_false_positives_with_a_note(cli, write):
    outcome = cli("score", write("gold.genelist", GOLD), write("run.tsv", "101\t7157\n103\t9\n101\t7157\n"), "--json")
    assert outcome.totals == {"document": (1, 1, 2)}
    assert "run: documents that the gold does not list; all false positives: 1 (103)" in outcome.json["notes"]


def test_with_texts_every_text_is_a_document(cli, write):
    for pmid in (101, 102, 103):
        texts = write(f"corpus/docs/{pmid}.txt", f"Title {pmid}\r\n\r\nBody").parent
    gold = write("corpus/gold.genelist", GOLD)
    expected = {"101": ("7157", "672"), "102": ("672",), "103": ()}
    assert genes(gold, options={"texts": texts}) == genes(gold.parent) == expected
    assert next(iter(spanbench.read(gold.parent))).text == "Title 101\r\n\r\nBody"
    unknown = cli("score", gold.parent, write("run.tsv", "104\t9\n"))
    assert unknown.status == 2
    assert "'104' is not in the gold" in unknown.stderr


def test_a_listed_document_needs_its_text(write):
    with pytest.raises(CorpusError, match=r"gold.genelist:3: document 102 has no text"):
        genes(write("gold.genelist", GOLD), options={"texts": write("docs/101.txt", "Title").parent})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GOLD + "103\n", ":4: cannot read the line '103'"),
        ("101\tp53\t7157\n", ":1: cannot read the line"),
        (GOLD + "103\t1.2E+08\n", ":4: cannot read the line"),
        ("gene\tpmid\n7157\t101\n", ":1: the PMID is not the first column"),
        ("NaN\t7157\n" + GOLD, ":1: cannot read the line"),
        ("some prose\n", ":1: cannot read the line"),
    ],
)
def test_a_line_that_would_be_misread_is_refused(write, content, message):
    with pytest.raises(CorpusError, match=message):
        genes(write("genes.tsv", content), format="bc2gn")


def test_a_number_with_a_thousands_separator_does_not_pass_in_silence(write):
    assert spanbench.read(write("g.genelist", "101\t7,157\n")).notes == [
        "g: lines with several identifiers, split: 1 ('7,157')"
    ]
    with pytest.raises(CorpusError, match=":1: cannot read the line"):
        genes(write("g.genelist", "10,022,127\t7157\n"))


def test_minus_one_is_no_gene(write):
    documents = spanbench.read(write("genes.tsv", "101\t-1\n101\t672\n"))
    assert [document.layer("gold").ids for document in documents] == [("672",)]
    assert "means none" in documents.notes[0]


@pytest.mark.parametrize("content", ["#tax_id\tGeneID\tSymbol\n9606\t1\tA1BG\n", "101\t4\t9\n101\t12\t15\n"])
def test_other_tables_of_numbers_are_not_claimed(write, content):
    with pytest.raises(CorpusError, match="not recognised"):
        genes(write("table.tsv", content))


def test_two_genelists_in_a_folder_are_not_merged(write):
    write("corpus/run.genelist", GOLD)
    with pytest.raises(CorpusError, match="holds 2"):
        genes(write("corpus/gold.genelist", GOLD).parent)
