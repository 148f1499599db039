import pytest

import spanbench
from spanbench.framework.errors import CorpusError

TEXT = "😀 Qel2 binds\r\nZRP."
ANNOTATIONS = """<?xml version="1.0" encoding="UTF-8"?><AnnotationFile version="2.4">
<Annotation type="file" span="0..999">
<Annotation type="sentence" span="0..19">
<Annotation type="ge" span="3..7" comment="sure"/>
<Annotation type="ge" span="15..18"/>
</Annotation></Annotation></AnnotationFile>"""


@pytest.fixture
def corpus(write):
    write("corpus/a.txt", TEXT)
    write("corpus/README.txt", "About")
    return write("corpus/a.txt.ann", ANNOTATIONS).parent


@pytest.mark.parametrize("inner", [".", "a.txt.ann"])
def test_offsets_count_utf16_units_of_the_exact_text(corpus, inner):
    documents = spanbench.read(corpus / inner)
    (document,) = documents
    assert (document.id, document.text) == ("a", TEXT)
    assert [(mention.covered(TEXT), mention.label) for mention in document.gold] == [("Qel2", "ge"), ("ZRP", "ge")]
    assert [note.partition(": ")[2] for note in documents.notes] == [
        "annotations that mark the layout of the text, skipped: 1 (sentence)",
        "comments on mentions, not read: 1",
    ]


def test_predictions_need_no_text_and_a_text_needs_no_annotations(cli, corpus, write):
    write("corpus/b.txt", "Nothing")
    outcome = cli("score", corpus, write("run/a.txt.ann", ANNOTATIONS.replace("15..18", "15..17")).parent, "--json")
    assert outcome.totals["strict"] == (1, 1, 1)
    assert "corpus: texts with no .ann file, taken as having no mentions: 1 (b)" in outcome.json["notes"]


@pytest.mark.parametrize(("span", "message"), [("15-18", "cannot read the span"), ("15..80", "outside the text")])
def test_a_bad_span_is_refused_at_its_line(corpus, write, span, message):
    write("corpus/a.txt.ann", ANNOTATIONS.replace("15..18", span))
    with pytest.raises(CorpusError, match=f"a.txt.ann:5: .*{message}"):
        spanbench.read(corpus)
