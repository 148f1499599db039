import json

import pytest

import spanbench


def note(offset, length, text, label="Gene", more=(), **infons):
    locations = [{"offset": at, "length": size} for at, size in [(offset, length), *more]]
    return {"infons": {"type": label, **infons}, "text": text, "locations": locations}


def passage(offset, text, *annotations, **rest):
    return {"offset": offset, "text": text, "annotations": list(annotations), **rest}


def as_json(documents):
    return json.dumps({"source": "", "date": "", "key": "", "documents": documents}, indent=1) + "\n"


def as_xml(documents):
    def element(tag, item):
        inner = "".join(f'<infon key="{key}">{value}</infon>' for key, value in item.get("infons", {}).items())
        inner += "".join(f"<{key}>{item[key]}</{key}>" for key in ("id", "offset", "text") if item.get(key) is not None)
        inner += "".join(
            '<location offset="{offset}" length="{length}"/>'.format(**at) for at in item.get("locations", [])
        )
        for child in ("passage", "sentence", "annotation", "relation"):
            inner += "".join(element(child, each) for each in item.get(f"{child}s", []))
        return f"\n<{tag}>{inner}</{tag}>"

    body = "".join(element("document", document) for document in documents)
    return f'<?xml version="1.0"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n<collection>{body}</collection>\n'


@pytest.fixture(params=["xml", "json"])
def bioc(request, write):
    """bioc(*passages) writes a document d1, as XML or as JSON."""

    def make(*passages, name="corpus", save=str, **rest):
        content = (as_xml if request.param == "xml" else as_json)([{"id": "d1", "passages": list(passages), **rest}])
        return write(f"{name}.{request.param}", save(content))

    return make


def test_passages_and_sentences_lie_at_their_offsets(bioc, load):
    sentences = [passage(8, "Qel2 rose.", note(8, 4, "Qel2")), passage(20, "So did Zrp.", note(27, 3, "Zrp"))]
    corpus = load(bioc(passage(2, "Title"), passage(8, None, sentences=sentences)))
    assert corpus.texts == ["  Title Qel2 rose.  So did Zrp."]
    assert corpus.covered == [("Qel2", "Gene"), ("Zrp", "Gene")]


def test_text_given_for_a_passage_and_its_sentence_is_placed_once(bioc, load):
    corpus = load(bioc(passage(0, "Qel2 rose.", sentences=[passage(0, "Qel2 rose.", note(0, 4, "Qel2"))])))
    assert (corpus.texts, corpus.covered) == (["Qel2 rose."], [("Qel2", "Gene")])


@pytest.mark.parametrize(
    ("abstract_at", "gene_at", "in_bytes"),
    [(9, 11, False), (11, 14, True), (9, 14, True)],
    ids=["characters", "bytes", "passages in characters and mentions in bytes"],
)
def test_units(bioc, load, abstract_at, gene_at, in_bytes):
    corpus = load(bioc(passage(0, "Fièvre à"), passage(abstract_at, "β Qel2 rose", note(gene_at, 4, "Qel2"))))
    assert (corpus.texts, corpus.covered) == (["Fièvre à β Qel2 rose"], [("Qel2", "Gene")])
    assert ("UTF-8 bytes" in corpus.notes) == in_bytes


@pytest.mark.parametrize(("title", "at"), [("Fièvre", 7), ("Fièvre", 8), ("Fièvre à", 9), ("Fièvre à", 11)])
def test_without_mentions_the_passage_offsets_show_their_unit(bioc, load, title, at):
    assert load(bioc(passage(0, title), passage(at, "Qel2"))).texts == [f"{title} Qel2"]


def test_empty_predictions_fit_a_gold_whose_gaps_look_like_bytes(bioc, cli):
    gold = bioc(passage(0, "Fièvre"), passage(8, "Qel2 rose", note(8, 4, "Qel2")))
    predicted = bioc(passage(0, "Fièvre"), passage(8, "Qel2 rose"), name="system")
    assert cli("score", gold, predicted, "--json").totals["strict"] == (0, 0, 1)


def test_discontinuous_mention(bioc, load):
    (mention,) = load(bioc(passage(0, "hip and knee pain", note(13, 4, "hip [...] pain", more=[(0, 3)])))).mentions
    assert (mention.begin, mention.end, mention.fragments) == (0, 17, ((0, 3), (13, 17)))


@pytest.mark.parametrize(
    ("infons", "ids"),
    [
        ({"identifier": "11,12"}, ("11", "12")),
        ({"MESH": "D1|D2"}, ("D1", "D2")),
        ({"NCBI Gene": "11;12"}, ("11", "12")),
        ({"Identifier": "-1"}, ()),
        ({"cui": "c|SUB|A|7|G"}, ("c|SUB|A|7|G",)),
    ],
)
def test_identifiers(bioc, load, infons, ids):
    assert load(bioc(passage(0, "Qel2", note(0, 4, "Qel2", **infons)))).mentions[0].ids == ids


def test_other_infons_can_be_named(bioc, load, refusal):
    path = bioc(passage(0, "Qel2", note(0, 4, "Qel2", kind="Protein", uniprot="P1")))
    assert "id_infon=NAME" in load(path).notes
    assert load(path, label_infon="kind", id_infon="UniProt").mentions[0][2:4] == ("Protein", ("P1",))
    assert "Did you mean 'uniprot'" in refusal(path, id_infon="unipro")


def test_what_is_no_mention_is_counted(bioc, load):
    whole = {"infons": {"identifier": "D7"}, "locations": []}
    part = note(0, 3, "Qel", CompositeRole="IndividualMention")
    corpus = load(bioc(passage(0, "Qel2", whole, part, relations=[{}]), relations=[{}, {}]))
    assert (corpus.mentions, corpus.documents[0].layer("gold").ids) == ([], ("D7",))
    assert all(kind in corpus.notes for kind in ("two concepts, skipped: 3", "no location", "IndividualMention"))


@pytest.mark.parametrize(
    ("passages", "words"),
    [
        ([passage(10**12, "x")], "far beyond"),
        ([passage(n * 900_000, "x") for n in range(3)], "far beyond"),
        ([passage(0, "Title"), passage(0, "Abstract")], "cannot overlap"),
        ([passage(-5, "x")], "begins at -5"),
        ([passage("one", "x")], "not a whole number"),
        ([passage(None, "x")], "offset is missing"),
        ([passage(0, "Qel2", note(2, 9, "Qel2"))], "outside the text"),
        ([passage(0, "A title"), passage(8, "so Qel2", note(3, 4, "Qel2"))], "relative to a passage"),
    ],
)
def test_refusals(bioc, refusal, passages, words):
    message = refusal(bioc(*passages))
    assert words in message and "document d1" in message


def test_many_modest_gaps_cannot_fill_the_memory(write, refusal):
    documents = [{"id": str(number), "passages": [passage(999_999, "x")]} for number in range(5000)]
    assert "far beyond" in refusal(write("gaps.json", as_json(documents)))


def test_predictions_need_no_text(bioc, cli):
    gold = bioc(passage(0, "β Qel2", note(2, 4, "Qel2")))
    assert cli("score", gold, bioc(passage(0, "", note(3, 4, "Qel2")), name="p"), "--json").totals["strict"] == (
        1,
        0,
        0,
    )


@pytest.mark.parametrize("shape", ["collections", "lines", "pubtator3"])
def test_shapes_of_json(write, load, shape):
    documents = [
        {"id": number, "passages": [passage(0, "Qel2", note(0, 4, "Qel2", identifier=7))]} for number in (1, 2)
    ]
    content = {
        "collections": json.dumps([{"documents": [document]} for document in documents]),
        "lines": documents,
        "pubtator3": json.dumps({"PubTator3": documents}),
    }[shape]
    corpus = load(write("corpus.jsonl", content))
    assert (corpus.ids, [mention.ids for mention in corpus.mentions]) == (["1", "2"], [("7",), ("7",)])


def test_as_people_save_it(bioc, load, resaved):
    passages = passage(0, "Tïtle"), passage(6, "Qel2", note(6, 4, "Qel2"))
    assert load(bioc(*passages, name="saved", save=resaved)).content == load(bioc(*passages)).content


def test_cut_off_file(bioc, refusal):
    assert "whole" in refusal(bioc(passage(0, "Qel2", note(0, 4, "Qel2")), save=lambda content: content[:-20]))


def test_entities_from_other_files_are_not_read(write, refusal):
    other = write("other.txt", "private")
    document = "<document><id>1</id><passage><offset>0</offset><text>&x;</text></passage></document>"
    path = write(
        "c.xml", f'<!DOCTYPE collection [<!ENTITY x SYSTEM "{other.as_uri()}">]><collection>{document}</collection>'
    )
    assert "never read" in refusal(path)


def test_an_infon_with_no_name_holds_no_identifier(bioc):
    path = bioc(passage(0, "Qel2 binds", note(0, 4, "Qel2", **{"": "remark"})))
    assert any("infons with no key" in each for each in spanbench.score(path, path).notes)
    [document] = spanbench.read(path)
    assert [(mention.label, mention.ids) for mention in document.gold] == [("Gene", ())]
