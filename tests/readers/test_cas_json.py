import json

import pytest

TEXT = "😀 Ada saw Köln"
ENTITY = "de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity"


def declared(name, feature):
    return {name: {"%NAME": name, "%SUPER_TYPE": "uima.tcas.Annotation", feature: {"%RANGE": "uima.cas.String"}}}


def entity(begin=3, end=6, **features):
    return {"%TYPE": ENTITY, "begin": begin, "end": end, "value": "PER", **features}


TYPES = declared(ENTITY, "value")


def cas(*annotations, types=TYPES, **rest):
    sofa = {"%ID": 1, "%TYPE": "uima.cas.Sofa", "sofaNum": 1, "sofaID": "_InitialView", "sofaString": TEXT}
    structures = [{"%ID": id, "@sofa": 1, **annotation} for id, annotation in enumerate(annotations, 2)]
    views = {"_InitialView": {"%SOFA": 1, "%MEMBERS": list(range(2, 2 + len(structures)))}}
    return json.dumps({"%TYPES": types, "%FEATURE_STRUCTURES": [*structures, sofa], "%VIEWS": views, **rest}, indent=1)


def test_named_entities_after_an_emoji(write, load, resaved):
    corpus = load(write("d1.json", resaved(cas(entity()))))
    assert (corpus.ids, corpus.covered, corpus.notes) == (["d1"], [("Ada", "PER")], "")


@pytest.mark.parametrize(("encoding", "begin"), [("UTF-16", 3), ("UTF-32", 2), ("UTF-8", 5)])
def test_the_header_names_the_unit(write, load, encoding, begin):
    content = cas(entity(begin, begin + 3), **{"%HEADER": {"offset-encoding": encoding}})
    assert load(write("d1.json", content)).covered == [("Ada", "PER")]


def test_a_begin_of_zero_may_be_left_out(write, load):
    assert load(write("d1.json", cas({"%TYPE": ENTITY, "end": 2, "value": "X"}))).covered == [("😀", "X")]


def test_an_empty_array_has_no_elements(write, load):
    types = {ENTITY: TYPES[ENTITY] | {"links": {"%RANGE": "uima.tcas.Annotation[]"}}}
    content = json.loads(cas(entity(**{"@links": 9}), types=types))
    content["%FEATURE_STRUCTURES"].append({"%ID": 9, "%TYPE": "uima.cas.FSArray"})
    (document,) = load(write("d1.json", json.dumps(content))).documents
    assert [each.links.elements for each in document.cas.select(ENTITY)] == [[]]


def test_a_type_that_only_some_files_declare(write, load):
    drug = {"%TYPE": "custom.Drug", "begin": 3, "end": 6, "kind": "brand"}
    write("export/d1.json", cas())
    corpus = load(write("export/d2.json", cas(drug, types=declared("custom.Drug", "kind"))).parent, type="Drug")
    assert (corpus.ids, corpus.covered) == (["d1", "d2"], [("Ada", "brand")])


def test_without_types_those_of_dkpro_are_assumed(write, load):
    assert load(write("d1.json", cas(entity(), types=None))).covered == [("Ada", "PER")]


def test_a_damaged_file_among_good_ones_is_not_skipped(write, refusal):
    write("export/d1.json", cas(entity()))
    assert "d2.json" in refusal(write("export/d2.json", "{\n").parent)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (cas(entity(0, 1)), "cuts a character"),
        (cas(entity(3, 99)), "outside the text"),
        (cas(entity("3", 6)), "not a whole number"),
        (cas(entity(value=["PER"])), "not a uima.cas.String"),
        (cas(entity(colour="red")), "not a usable CAS"),
        (cas(entity(**{"%ID": 1})), "same %ID"),
        (cas(entity())[:-9], "not valid JSON"),
        ('{"_context": {}, "_views": {}}', "legacy JSON"),
    ],
    ids=range(8),
)
def test_refusals_name_the_file(write, refusal, content, words):
    message = refusal(write("d1.json", content))
    assert words in message and "d1.json" in message


def test_a_mention_in_a_misspelt_layer_is_noted(cli, write):
    source = write("gold.jsonl", [{"id": "d", "text": "p53 EGF", "spans": [[0, 3, "Gene"], [4, 7, "Gene"]]}])
    assert cli("convert", source, "cas", "--to", "cas-json").status == 0
    assert cli("score", "cas", source, "--json").json["notes"] == []
    written = (source.parent / "cas/d.json").read_text()
    write("cas/d.json", written.replace('"layer": "gold"', '"layer": "glod"', 1))
    result = cli("score", "cas", source, "--json")
    assert result.totals["strict"] == (1, 1, 0)
    assert any(note.endswith("perhaps misspelt; not scored: 1 ('glod')") for note in result.json["notes"])
