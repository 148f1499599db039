import pytest

TEXT = "😀 Ada saw Köln"
NAMESPACES = (
    'xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" xmlns:custom="http:///webanno/custom.ecore" '
    'xmlns:ner="http:///de/tudarmstadt/ukp/dkpro/core/api/ner/type.ecore"'
)
ADA = 'ner:NamedEntity begin="3" end="6" value="PER" identifier="Q7259"'
KOELN = 'ner:NamedEntity begin="11" end="15" value="LOC"'
DRUG = 'custom:Drug begin="3" end="6" kind="brand" code="A1|A2" sure="true"'


def declaration(name, **features):
    listed = "".join(
        f"<featureDescription><name>{key}</name><rangeTypeName>uima.cas.{kind}</rangeTypeName></featureDescription>"
        for key, kind in features.items()
    )
    supertype = "<supertypeName>uima.tcas.Annotation</supertypeName>"
    return f"<typeDescription><name>{name}</name>{supertype}<features>{listed}</features></typeDescription>"


TYPES = (
    '<typeSystemDescription xmlns="http://uima.apache.org/resourceSpecifier"><types>'
    + declaration("de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity", value="String", identifier="String")
    + declaration("webanno.custom.Drug", kind="String", code="String", sure="Boolean")
    + declaration("webanno.custom.Typed", type="String", sure="Boolean")
    + declaration("webanno.custom.Tagged", tags="StringArray")
    + declaration("webanno.custom.Gene")
    + "</types></typeSystemDescription>"
)


def xmi(*annotations, text=TEXT, version="1.0", unindexed=0):
    elements = []
    for id, annotation in enumerate(annotations, 2):
        start, _, children = annotation.partition(">")
        elements.append(f'<{start} xmi:id="{id}" sofa="1">{children}</{start.split()[0]}>\n')
    members = " ".join(str(id) for id in range(2, 2 + len(annotations) - unindexed))
    return (
        f'<?xml version="{version}" encoding="UTF-8"?>\n<xmi:XMI {NAMESPACES}>\n<cas:NULL xmi:id="0"/>\n'
        f'{"".join(elements)}<cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" sofaString="{text}"/>\n'
        f'<cas:View sofa="1" members="{members}"/>\n</xmi:XMI>\n'
    )


@pytest.fixture
def export(write):
    def make(content):
        write("export/TypeSystem.xml", TYPES)
        return write("export/d1.xmi", content)

    return make


def test_named_entities_after_an_emoji(export, load, resaved):
    corpus = load(export(resaved(xmi(ADA, KOELN))))
    assert (corpus.ids, corpus.covered) == (["d1"], [("Ada", "PER"), ("Köln", "LOC")])
    assert corpus.mentions[0].ids == ("Q7259",)


def test_any_type_and_feature(export, load, refusal):
    path = export(xmi(DRUG))
    assert "--with type=webanno.custom.Drug" in refusal(path)
    assert "Did you mean 'webanno.custom.Drug'" in refusal(path, type="webanno.custom.Drugs")
    assert "could be any of kind, code" in refusal(path, type="Drug")
    assert "has no feature 'kinds'" in refusal(path, type="Drug", feature="kinds")
    assert load(path, type="Drug", feature="sure").covered == [("Ada", "True")]
    assert load(path, type="Drug", id_feature="code").mentions[0][2:4] == ("brand", ("A1", "A2"))


@pytest.mark.parametrize(
    ("name", "rest", "labels"),
    [("Typed", ' type="X"', ["X"]), ("Gene", "", ["Gene"]), ("Tagged", "><tags>X</tags><tags>Y</tags>", ["X", "Y"])],
)
def test_where_the_label_comes_from(export, load, name, rest, labels):
    corpus = load(export(xmi(f'custom:{name} begin="3" end="6"{rest}')), type=name)
    assert corpus.covered == [("Ada", label) for label in labels]


def test_an_array_holds_whole_identifiers(export, load):
    path = export(xmi('custom:Tagged begin="3" end="6"><tags>1,2-diol</tags><tags>-1</tags><tags>Y</tags>'))
    assert load(path, type="Tagged", id_feature="tags").mentions[0].ids == ("1,2-diol", "Y")


def test_what_is_not_scored_is_counted(export, load):
    cut = 'custom:Gene begin="0" end="1"'
    corpus = load(export(xmi(ADA, cut, 'custom:Unknown begin="3" end="6"', KOELN, unindexed=1)))
    assert corpus.covered == [("Ada", "PER")]
    for kind in ("not scored: 1 (Gene)", "not declared", "no view's index", "do not fit the text"):
        assert kind in corpus.notes


def test_without_a_type_system(write, load, refusal):
    path = write("d1.xmi", xmi(DRUG))
    assert "--with type=webanno.custom.Drug" in refusal(path)
    corpus = load(path, type="Drug", feature="kind")
    assert corpus.covered == [("Ada", "brand")] and "guessed" in corpus.notes


def test_xml_1_1_keeps_control_characters(export, load):
    corpus = load(export(xmi(ADA, text="😀&#12;Ada&#13;&#10;", version="1.1")))
    assert (corpus.texts, corpus.covered) == (["😀\fAda\r\n"], [("Ada", "PER")])


def test_a_zipped_document_and_a_folder_of_them(write, load):
    first = write("zips/a.zip", {"d1.xmi": xmi(ADA), "TypeSystem.xml": TYPES})
    write("zips/b.zip", {"d2.xmi": xmi(KOELN), "TypeSystem.xml": TYPES})
    assert load(first).covered == [("Ada", "PER")]
    assert load(first.parent).ids == ["d1", "d2"]


def project(**work):
    members = {"exportedproject.json": "{}", "source/d1.txt": TEXT, "annotation_ser/d1.txt/ann.ser": b"\xac\xed\0"}
    for user, annotations in work.items():
        folder = "curation" if user == "CURATION_USER" else "annotation"
        members[f"{folder}/d1.txt/{user}.zip"] = {f"{user}.xmi": xmi(*annotations), "TypeSystem.xml": TYPES}
    return members


def test_a_project_gives_its_curated_documents(write, load, cli):
    path = write("project.zip", project(INITIAL_CAS=[], ann=[ADA], CURATION_USER=[ADA, KOELN]))
    corpus = load(path)
    assert (corpus.ids, len(corpus.mentions)) == (["d1"], 2)
    assert "only CURATION_USER is read" in corpus.notes
    assert "several annotators" in cli("score", path, path).stderr
    assert cli("score", path, path, "--pred-with", "annotator=ann", "--json").totals["strict"] == (1, 0, 1)


def test_annotators_of_a_project_are_never_merged(write, load, refusal):
    path = write("project.zip", project(ann=[ADA], bob=[KOELN]))
    assert "several annotators: ann, bob" in refusal(path)
    assert "Did you mean 'bob'" in refusal(path, annotator="bop")
    assert load(path, annotator="bob").covered == [("Köln", "LOC")]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (xmi('ner:NamedEntity begin="0" end="1"'), "cuts a character"),
        (xmi('ner:NamedEntity begin="3" end="99"'), "outside the text"),
        (xmi('ner:NamedEntity begin="6" end="3"'), "ends before it begins"),
        (xmi('ner:NamedEntity begin="x" end="3"'), "not a usable CAS"),
        (xmi(ADA, KOELN).replace('xmi:id="3"', 'xmi:id="2"'), "same xmi:id"),
        (xmi(ADA)[:-20], "not well-formed"),
        ("<html/>", "not XMI"),
    ],
    ids=range(7),
)
def test_refusals_name_the_file(export, refusal, content, words):
    message = refusal(export(content), "xmi")
    assert words in message and "d1.xmi" in message


def test_a_layer_that_is_not_there(export, refusal):
    assert "has no layer 'crf'" in refusal(export(xmi(ADA)), layer="crf")
