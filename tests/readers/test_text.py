import pytest

import spanbench
from spanbench.framework.errors import CorpusError


def test_each_file_is_a_document_with_its_exact_text_and_no_gold(write):
    write("texts/README.md", "About")
    write("texts/more/b.txt", "")
    documents = spanbench.read(write("texts/a.txt", "\ufeffOne\r\n").parent)
    assert [(d.id, d.text, d.has_layer("gold")) for d in documents] == [
        ("a", "\ufeffOne\r\n", False),
        ("more/b", "", False),
    ]


def test_another_format_wins_over_plain_text(write):
    (document,) = spanbench.read(write("texts/a.txt", "Qel2\tB-GENE\nbinds\tO\n").parent)
    assert len(document.gold) == 1


def test_a_lone_file_and_marked_up_texts_must_be_named_as_text(write):
    for path in (write("a.txt", "Prose."), write("texts/a.txt", "<gene>Qel2</gene>").parent):
        with pytest.raises(CorpusError, match="not recognised"):
            spanbench.read(path)
        assert [document.id for document in spanbench.read(path, format="text")] == ["a"]


def test_plain_text_is_not_scored_on_either_side(cli, write):
    texts = write("texts/a.txt", "Qel2").parent
    tagged = write("a.jsonl", [{"id": "a", "text": "Qel2", "spans": [{"start": 0, "end": 4, "label": "G"}]}])
    for outcome, cause in ((cli("score", texts, tagged), "no gold"), (cli("score", tagged, texts), "plain text")):
        assert outcome.status == 2
        assert cause in outcome.stderr
