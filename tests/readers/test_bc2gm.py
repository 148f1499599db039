import pytest

SENTENCES = "S1 Qel2 binds Zörp 1,2 now\nS2 Nothing\nS3 A|b\n"
GOLD = "S1|0 3|Qel2\nS1|9 15|Zörp 1,2\nS3|0 2|A|b\n"


@pytest.fixture
def gold(write):
    write("gm/test.in", SENTENCES)
    return write("gm/GENE.eval", GOLD)


def test_offsets_skip_white_space_and_include_the_end(gold, load):
    corpus = load(gold)
    assert corpus.ids == ["S1", "S2", "S3"]
    assert corpus.covered == [("Qel2", "GENE"), ("Zörp 1,2", "GENE"), ("A|b", "GENE")]


def test_as_editors_save_it(gold, write, load, resaved):
    write("saved/test.in", resaved(SENTENCES))
    assert load(write("saved/GENE.eval", resaved(GOLD)).parent).content == load(gold).content


SAVED = {
    "tabs": "S1\t0 3\tQel2\nS1\t9 15\tZörp 1,2\nS3\t0 2\tA|b\n",
    "four columns": "S1\t0\t3\tQel2\t\nS1\t9\t15\tZörp 1,2\t\nS3\t0\t2\tA|b\t\n",
    "bars throughout": "S1|0|3|Qel2\nS1|9|15|Zörp 1,2\nS3|0|2|A|b\n",
    "commas": 'id,offsets,text\nS1,0 3,Qel2\n,,\nS1,9 15,"Zörp 1,2"\nS3,0 2,A|b\n',
    "all quoted": '"S1";"0 3";"Qel2"\n"S1";"9 15";"Zörp 1,2"\n"S3";"0 2";"A|b"\n',
    "quoted between bars": '"S1"|"0 3"|"Qel2"\nS1|9 15|"Zörp 1,2"\nS3|0 2|"A|b"\n',
    "rows in one cell": 'S1|0 3|Qel2\n"S1|9 15|Zörp 1,2"\nS3|0 2|A|b\n',
    "padded": " S1 | 0  3 | Qel2 \nS1|9 15|Zörp 1,2\t\nS3|0 2|A|b\n",
    "title and comment": "Run 2\nS1|0 3|Qel2\n# second pass\nS1|9 15|Zörp 1,2\nS3|0 2|A|b\n",
    "confidences": "S1|0 3|Qel2|0.9\nS1|9 15|Zörp 1,2|0.8\nS3|0 2|A|b|0.7\n",
    "tabs and confidences": "S1\t0 3\tQel2\t0.9\nS1\t9 15\tZörp 1,2\t0.8\nS3\t0 2\tA|b\t0.7\n",
    "no text": "S1|0 3\nS1|9 15|\nS3|0 2\n",
}


@pytest.mark.parametrize("way", SAVED)
def test_predictions_as_people_save_them(gold, write, cli, way):
    outcome = cli("score", gold, write("system.txt", SAVED[way]), "--json")
    assert outcome.totals["strict"] == (3, 0, 0)
    assert "disagree" not in str(outcome.json["notes"])


def test_a_table_of_bare_offsets_is_read_only_when_named(gold, write, cli):
    predicted = write("system.tsv", "S1\t0\t3\nS3\t0\t2\n")
    assert cli("score", gold, predicted).status == 2
    assert cli("score", gold, predicted, "--format", "bc2gm", "--json").totals["strict"] == (2, 0, 1)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("S1|0 4|Qel2", "exclusive"),
        ("S1|11 14|Zörp", "count white space"),
        ("S1|0-3|Qel2", "cannot read the line"),
        ("S9|0 3|Qel2", "not in the gold"),
    ],
)
def test_refusals(gold, write, cli, line, words):
    outcome = cli("score", gold, write("system.eval", line + "\n"), "--format", "bc2gm")
    assert outcome.status == 2 and words in outcome.stderr and "system.eval:1:" in outcome.stderr


def test_gold_needs_its_sentences(write, refusal):
    assert "needs one .in file" in refusal(write("GENE.eval", GOLD))
