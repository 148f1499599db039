import pytest

import spanbench
from spanbench.framework.errors import ConfigError, CorpusError


def content(documents):
    return [(d.id, d.text, [(m.covered(d.text), m.label) for m in d.gold]) for d in documents]


def test_genetag_has_a_document_a_line_and_newgene1_parts_neighbours(write):
    source = "\ufeff@@7 Qel/NEWGENE //NEWGENE 2/NEWGENE ZRP/NEWGENE1 binds/VBZ \r\n\r\n@@8 No/DT and/or/CC\r\n"
    assert content(spanbench.read(write("corpus", source))) == [
        ("7", "Qel / 2 ZRP binds", [("Qel / 2", "GENE"), ("ZRP", "GENE")]),
        ("8", "No and/or", []),
    ]


@pytest.mark.parametrize(
    ("source", "options", "mentions"),
    [
        ("a/GENE b/MULTIGENE c/NN\nd/GENE e/GENERAL", {"pattern": "GENE$"}, [("a b", "GENE"), ("d", "GENE")]),
        ("a/GENE b/MULTIGENE c/NN\nd/NN e/NN", {"pattern": ".*GENE", "label": "g"}, [("a b", "g")]),
        ("a/PER b/LOC c/NN\nd/NN e/NN", {"pattern": "PER|LOC"}, [("a", "PER"), ("b", "LOC")]),
        ("a|B-DNA  b|B-DNA  c|I-DNA  \nd|O  e|O  ", {}, [("a", "DNA"), ("b c", "DNA")]),
        ("a/PERSON b/PERSON c/O\nd/O e/O", {}, [("a b", "PERSON")]),
        ("a_B b_I c_O\nd_O e_O", {"separator": "_", "label": "g"}, [("a b", "g")]),
    ],
)
def test_tags_become_mentions(write, source, options, mentions):
    documents = spanbench.read(write("out.txt", source), format="token-tag", options=options)
    assert content(documents) == [("1", "a b c\nd e", mentions)]


def test_a_repaired_transition_is_noted(write):
    notes = spanbench.read(write("out.txt", "a/B-X b/O c/I-X\n")).notes
    assert notes == ["out: invalid tag transitions, repaired as conlleval does (a mention opens with I): 1"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("a/GENE b/NN\nc d/NN", ":2: 'c' is no tagged token"),
        ("@@1 a/GENE\nb/NN", ":2: only some lines have an id"),
        ("a/O b/O\nc/B_X d/O", ":2: cannot read the tag 'B_X'"),
        ("a/DT b/NN", "not clear which of its tags mark mentions: DT, NN"),
    ],
)
def test_what_would_be_misread_is_refused(write, source, message):
    with pytest.raises(CorpusError, match=message):
        spanbench.read(write("out.txt", source), format="token-tag")


@pytest.mark.parametrize("options", [{"pattern": "("}, {"separator": " "}])
def test_senseless_parameters_are_refused(write, options):
    with pytest.raises(ConfigError):
        spanbench.read(write("out.txt", "a/O"), format="token-tag", options=options)
