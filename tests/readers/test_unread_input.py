"""What is not read is named, what may change the meaning is refused, and no hint leads to a wrong number."""

import re
from pathlib import Path

import pytest

import spanbench
from spanbench.framework.identifiers import bare_identifier, split_identifiers

BIOC = """<collection><document><id>1</id><passage><infon key="section">t</infon><offset>0</offset><text>gout</text>
<annotation><infon key="type">D</infon><infon key="MESH">D1</infon><infon key="OMIM">7</infon>
<location offset="0" length="4"/></annotation></passage></document></collection>"""
PPI = """<corpus><document id="d"><sentence text="ab">
<entity charOffset="0-2" given="False"/></sentence></document></corpus>"""
TEANGA = {
    "_meta": {
        "text": {"type": "characters"},
        "terms": {"type": "span", "base": "text"},
        "kinds": {"type": "seq", "base": "terms"},
    },
    "d": {"text": "ab", "terms": [[0, 2]], "kinds": ["x"]},
}
VARIANT = "tmVar:p|SUB|V|600|E;HGVS:p.V600E;VariantGroup:{};CorrespondingSpecies:9606"


@pytest.mark.parametrize(
    ("name", "content", "format", "said"),
    [
        ("c.xml", BIOC, "bioc", "passages that are not read: 1 ('section')"),
        ("c.xml", PPI, "ppi-xml", "not read: 1 ('given')"),
        ("c.txt", '<gene negated="yes">p53</gene>', "inline", "not read: 1 ('negated')"),
        ("c.txt", "p53/GENE gout/DISEASE is/TAG\n", "token-tag", "taken as outside: 1 (DISEASE)"),
        ("c.csv", "doc,start,end,label,remark\nd,0,2,X,hm\n", "pubtator", "kept as attributes: 1 (remark)"),
        ("c.genelist", "1\t7\t0.3\n", "bc2gn", "after the identifier, which are not read: 1"),
        ("c.json", '[{"term": "lung", "remark": "hm"}]', "term-list", "not read: 1 ('remark')"),
        ("c.json", [TEANGA], "teanga", "layers that are not read: 1 ('kinds')"),
        ("c.txt", f"1|t|V600E\n1\t0\t5\tV600E\tM\t{VARIANT.format(0)}\n", "pubtator", "VariantGroup"),
    ],
)
def test_what_is_not_read_is_named(write, load, name, content, format, said):
    assert said in load(write(name, content), format).notes


def test_an_attribute_that_may_be_the_label(write, load, refusal):
    path = write("c.txt", '<ENAMEX TYPE="PERSON">Orla</ENAMEX>')
    assert "label_attribute=type" in refusal(path, "inline")
    assert load(path, "inline", label_attribute="type").covered == [("Orla", "PERSON")]


def test_a_column_that_tells_which_rows_count(write, load, refusal):
    table = "doc,start,end,text,label,annotator\nd,0,2,ab,X,kim\nd,3,5,cd,X,{}\n"
    assert "'annotator' varies" in refusal(write("c.csv", table.format("lee")), "pubtator")
    assert [mention.ids for mention in load(write("c.csv", table.format("kim")), "pubtator").mentions] == [(), ()]


@pytest.mark.parametrize(("yes", "no"), [("yes", "no"), ("", "no"), ("keep", "drop"), ("", "x")])
def test_a_gold_term_table_with_answers(write, cli, yes, no):
    gold, found = write("g.csv", f"term,verdict\nlung,{yes}\nliver,{yes}\nthe,{no}\n"), write("p.txt", "lung\nthe\n")
    refused, choice = cli("terms", gold, found), f'labels=["{yes}"]'
    assert refused.status == 2 and choice in refused.stderr
    assert list(cli("terms", gold, found, "--gold-with", choice, "--json").totals.values()) == [(1, 1, 1)]


def test_bionlp_files(write, load):
    write("c/d.txt", "Qel2 binds")
    write("c/d.a1", "T1\tProtein 0 4\tQel2\nN1\tTaxon Annotation:T1 Referent:NCBI:7\n")
    write("c/d.a2", "T2\tBinding 5 10\tbinds\nE1\tBinding:T2 Theme:T1\n")
    write("c/d.csv", "")
    corpus = load(Path("c"))
    assert corpus.mentions == [spanbench.Mention(0, 4, "Protein", ("NCBI:7",))]
    assert "(d.a2)" in corpus.notes and "(d.csv)" in corpus.notes


@pytest.mark.parametrize(
    ("field", "ids"),
    [
        ("NIL", ()),
        ("p|SUB|V|600|E;RS#:11", ("p|SUB|V|600|E;RS#:11",)),
        ("RS#:11;RS#:12", ("RS#:11", "RS#:12")),
        ("http://x.org/Paris,_Texas;http://x.org/b", ("http://x.org/Paris,_Texas", "http://x.org/b")),
    ],
)
def test_identifiers_are_split_only_between_identifiers(field, ids):
    assert split_identifiers(field) == ids


def test_a_variant_is_neither_its_group_nor_its_species():
    (first,), (second,) = (split_identifiers(VARIANT.format(group)) for group in (0, 1))
    assert first == second and bare_identifier(first) != bare_identifier(first.replace("600", "12"))


def test_brat_identifiers_suit_its_parser_and_come_back(write, load):
    ids = ["3577", "MESH:D01", "NCBI Gene:7", "a%20b", "spanbench:x", ":", "Annotation:T1"]
    source = write("in.jsonl", [{"id": "d", "text": "ab", "spans": [{"start": 0, "end": 2, "label": "X", "ids": ids}]}])
    spanbench.convert(source, "out", to="brat")
    references = [line.split("\t")[1] for line in Path("out/d.ann").read_text().splitlines()[1:]]
    assert all(re.fullmatch(r"Reference T1 \S+:\S+", reference) for reference in references)
    assert "Reference T1 MESH:D01" in references and load(Path("out")).mentions[0].ids == tuple(ids)
    write("out/d.ann", "T1\tX 0 2\tab\nN1\tReference T1 NCBI Gene:7\tab\nN2\tReference T1 a%20b\tab\n")
    assert load(Path("out")).mentions[0].ids == ("NCBI Gene:7", "a%20b")


@pytest.mark.parametrize("name", ['"a"', '"a"b', 'a"', '""', '"a""b"'])
def test_pubtator_keeps_quotes(write, load, name):
    span = {"start": 0, "end": 2, "label": name, "ids": [name]}
    source = write("in.jsonl", [{"id": name, "text": 'ab "c"', "spans": [span]}])
    spanbench.convert(source, "out.pubtator", to="pubtator")
    assert load(Path("out.pubtator")).content == load(source).content


def advice(gold, predicted):
    sides = ([[(n, n + 1, label) for n, label in enumerate(labels)]] for labels in (gold, predicted))
    return " ".join(spanbench.score_spans(*sides).notes)


@pytest.mark.parametrize("label", ["B-LOC", "0.90", "LABEL_1"])
def test_no_flag_is_offered_for_tags_or_numbers(label):
    said = advice(["LOC"], [label])
    assert "no label is common" in said and "--" not in said


def test_maps_are_offered_for_all_labels_or_for_none():
    assert "--map loc=LOC --map per=PER" in advice(["LOC", "PER"], ["loc", "per"])
    assert "--map PREDICTED=GOLD" in advice(["LOC", "PER"], ["GPE", "per"])


def test_identifiers_of_two_databases_are_not_said_to_be_equal(write):
    def notes(gold, predicted):
        paths = [write(f"{n}.txt", f"1|t|ab\n1\t0\t2\tab\tX\t{id}\n") for n, id in enumerate((gold, predicted))]
        return " ".join(spanbench.score(*paths, level="document").notes)

    assert "makes them equal" in notes("NCBI Gene:9606", "9606")
    assert "only if their prefixes name one database" in notes("NCBIGene:9606", "NCBITaxon:9606")


def test_offsets_that_are_known_to_be_wrong_are_not_to_be_trusted(write, refusal):
    message = refusal(write("c.txt", "1|t|Qel2 binds\n1\t0\t3\tQel2\tGene\n"))
    assert "Likely cause" in message and "--trust-offsets" not in message


def test_skipping_is_offered_only_if_something_would_be_left(write, cli):
    gold = write("g.jsonl", [{"id": "a", "text": "ab", "spans": []}])
    for ids, offered in (["a.txt"], False), (["a", "b"], True):
        predicted = write("p.jsonl", [{"id": id, "spans": []} for id in ids])
        assert ("--skip-unknown-documents" in cli("score", gold, predicted).stderr) == offered
