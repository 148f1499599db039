import pytest

import spanbench
from spanbench.framework.errors import CorpusError

CORPUS = """<?xml version="1.0"?>
<!DOCTYPE set SYSTEM "gpml.dtd">
<set><article><articleinfo><bibliomisc>MEDLINE:77</bibliomisc></articleinfo>
<title>
<sentence>😀 <cons sem="G#DNA"><cons sem="G#protein">Qel&amp;2</cons> <!-- c -->gene</cons>.</sentence>
</title> <abstract>
<sentence><cons sem="(AND G#cell G#cell)"><cons>B</cons> and <cons>T</cons> <cons>cells</cons></cons> grow.</sentence>
</abstract></article></set>"""


def mentions(documents):
    return [(mention.covered(document.text), mention.label) for document in documents for mention in document.gold]


def test_terms_nest_and_a_coordination_is_one_mention(write):
    documents = spanbench.read(write("g.xml", CORPUS))
    assert [(document.id, document.text) for document in documents] == [("77", "😀 Qel&2 gene.\nB and T cells grow.")]
    assert mentions(documents) == [("Qel&2 gene", "DNA"), ("Qel&2", "protein"), ("B and T cells", "cell")]
    assert documents.notes == [
        "g: cons elements with no sem (pieces of a longer term), skipped: 3",
        "g: cons elements that are coordinations, each read as one mention with the class of its parts: 1",
    ]


def test_coordinations_can_be_left_out(write):
    documents = spanbench.read(write("g.xml", CORPUS), options={"coordination": "skip"})
    assert [label for _, label in mentions(documents)] == ["DNA", "protein"]
    assert "g: cons elements that are coordinations, skipped: 1" in documents.notes


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_coordination_of_two_classes_is_refused_at_its_line(write, line_end):
    content = CORPUS.replace("G#cell)", "G#virus)").replace("\n", line_end)
    with pytest.raises(CorpusError, match=r"g.xml:7: the coordination .* has 2 classes"):
        spanbench.read(write("g.xml", content))


def test_what_lies_outside_the_sentences_is_noted(write):
    notes = spanbench.read(write("g.xml", CORPUS.replace("</title>", 'Lost <cons sem="G#x">too</cons></title>'))).notes
    assert "g: cons elements outside any sentence, skipped: 1 (77)" in notes
    assert "g: stretches of text outside any sentence, skipped: 1 ('Lost')" in notes


def test_a_cut_off_file_is_refused(write):
    with pytest.raises(CorpusError, match="not well-formed"):
        spanbench.read(write("g.xml", CORPUS.removesuffix("</set>")))


def test_a_crlf_is_one_character_wherever_the_file_is_cut_into_chunks(write):
    for padding in ("", "x"):
        content = CORPUS.replace("grow.", padding + "\r\n" * 70_000 + "end")
        (document,) = spanbench.read(write("g.xml", content))
        assert document.text.count("\n") == 70_001
