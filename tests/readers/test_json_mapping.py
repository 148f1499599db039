import json

import pytest

import spanbench

TEXT = "😀 Ada left Köln"
BOTH = [("Ada", "PER"), ("Köln", "LOC")]


def lines(*items):
    return "".join(json.dumps(item) + "\n" for item in items)


def spans(make):
    return [make(2, 5, "PER", "Ada"), make(11, 15, "LOC", "Köln")]


OWN = {
    "version": 3,
    "result": [
        {
            "ref": {"name": "d1", "shelf": 7},
            "Body": TEXT,
            "genre": "news",
            "hits": spans(lambda b, e, label, _: {"at": {"from": b, "to": e - 1, "page": 1}, "kind": label, "p": 0.5}),
        }
    ],
}
PATHS = {"documents": "result", "id": "ref.name", "text": "body", "spans": "hits", "begin": "at.from", "end": "at.to"}
MAPPING = {**PATHS, "label": "kind", "end_included": True}


def test_a_mapping_reads_any_json_and_names_the_rest(write, load):
    loaded = load(write("a.json", lines(OWN)), mapping=MAPPING)
    assert (loaded.ids, loaded.covered) == (["d1"], BOTH)
    assert loaded.documents[0].metadata == {"gold.meta.genre": "news"}
    for unread in ("keys of the file, not read: 1 (version)", "(ref.shelf)", "(at.page; p)"):
        assert unread in loaded.notes


def test_a_mapping_comes_from_a_file_options_or_a_config(write, cli, tmp_path):
    path, file = write("a.json", lines(OWN)), write("mine.yaml", json.dumps(MAPPING))
    gold = write("gold.jsonl", lines({"id": "d1", "text": TEXT, "spans": [[2, 5, "PER"]]}))
    dotted = [f"--pred-with=mapping.{key}={value}" for key, value in MAPPING.items()]
    for options in ([f"--pred-with=mapping={file}"], dotted):
        assert cli("score", gold, path, "--json", *options).totals["strict"] == (1, 1, 0)
    for mapping in ("mine.yaml", MAPPING):
        config = {
            "schema": 1,
            "corpora": {"c": {"use": "jsonl", "with": {"path": "a.json", "mapping": mapping}}},
            "engines": {"e": {"use": "rules"}},
            "consumers": {"s": {"use": "spans"}},
        }
        assert cli("run", write("c.yaml", json.dumps(config)), "--out", tmp_path / "run").status == 0
        assert cli("run", tmp_path / "run/config.yaml", "--out", tmp_path / "again").status == 0
        total = json.loads((tmp_path / "again/scores.json").read_text())["scores"][0]
        assert total["tp"] + total["fn"] == 2


@pytest.mark.parametrize(
    ("span", "mapping"),
    [
        ({"at": 11, "n": 4, "label": "LOC"}, {"begin": "at", "length": "n"}),
        ({"start": 12, "end": 16, "label": "LOC"}, {"offsets": "utf-16"}),
        ({"start": 14, "end": 18, "label": "LOC"}, {"offsets": "bytes", "end_included": True}),
        ([3, 4, "LOC"], {"offsets": "tokens"}),
        ([3, 3, "LOC"], {"offsets": "tokens", "end_included": True}),
        (["LOC", [11, 15]], {"label": "[0]", "begin": "[1][0]", "end": "[1][1]"}),
        ({"parts": [[11, 14]], "label": "LOC"}, {"fragments": "parts", "end_included": True}),
    ],
)
def test_units_and_ends(write, load, span, mapping):
    path = write("a.jsonl", lines({"text": TEXT, "tokens": TEXT.split(), "spans": [span]}))
    assert load(path, mapping=mapping).covered == [("Köln", "LOC")]


def test_one_path_may_give_two_parts(write, load):
    path = write("a.jsonl", lines({"text": "Ada", "spans": [{"start": 0, "end": 3, "obj": "Q7"}]}))
    assert load(path, mapping={"label": "obj", "ids": "obj"}).mentions == [spanbench.Mention(0, 3, "Q7", ("Q7",))]


def test_an_array_may_be_a_document_named_by_its_file(write, load):
    write("c/d2.json", "[]")
    path = write("c/d1.json", json.dumps([{"start": 0, "end": 3, "label": "PER"}]))
    loaded = load(path.parent, mapping={"spans": "@", "id": "file()"})
    assert (loaded.ids, len(loaded.mentions)) == (["d1", "d2"], 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"documents": "results"}, "no list of documents at"),
        ({"id": "ref.title"}, "has no 'ref.title'"),
        ({"text": "content"}, "has no text at 'content'"),
        ({"spans": "found"}, "has no key 'found'"),
        ({"begin": "at.start"}, "sought at at.start and at.to"),
        ({"label": "sort"}, "has no 'sort'"),
        ({"label": "[kind, kind]"}, "more than one label"),
        ({"label": "length(p)"}, "length() is given the wrong kind"),
        ({"offsets": "tokens"}, "no list of tokens"),
        ({"offsets": "tokens", "tokens": "[body]"}, "tokens are 0 to 0"),
        ({"spans": "hits" + "|[@,@][]" * 30}, "the limit `steps`"),
    ],
)
def test_a_mapping_that_does_not_fit_is_refused(write, refusal, change, message):
    assert message in refusal(write("a.json", lines(OWN)), mapping=MAPPING | change)


@pytest.mark.parametrize(
    ("mapping", "message"),
    [({"start": "a"}, "unknown key"), ({"id": "a b"}, "not a path"), ({"id": "a." * 200}, "longer than 300")],
)
def test_a_faulty_mapping_is_refused(write, load, mapping, message):
    with pytest.raises(spanbench.ConfigError, match=message):
        load(write("a.json", lines(OWN)), mapping=mapping)


def _azure(b, e, label, text):
    return {"text": text, "category": label, "offset": b + 1, "length": e - b, "confidenceScore": 0.5}


def _comprehend(b, e, label, text):
    return {"BeginOffset": b, "EndOffset": e, "Score": 0.5, "Text": text, "Type": label}


def _flair(b, e, label, text):
    return {"text": text, "start_pos": b, "end_pos": e, "labels": [{"value": label, "confidence": 0.5}]}


def _presidio(b, e, label, _):
    return {"entity_type": label, "start": b, "end": e, "score": 0.5, "analysis_explanation": None}


def _bern2(b, e, label, text):
    return {"id": ["CUI-less"], "mention": text, "obj": label, "prob": float("nan"), "span": {"begin": b, "end": e}}


def _bigbio(b, e, label, text):
    return {"id": "1", "type": label, "text": [text], "offsets": [[b, e]], "normalized": []}


def _langextract(b, e, label, text):
    place = {"char_interval": {"start_pos": b, "end_pos": e}, "alignment_status": "match_exact"}
    return {"extraction_class": label, "extraction_text": text, **place}


def _denotation(b, e, label, _):
    return {"id": "T1", "span": {"begin": b, "end": e}, "obj": label}


PASSAGES = [{"text": ["😀 Ada"], "offsets": [[0, 5]]}, {"text": ["left Köln"], "offsets": [[6, 15]]}]
SPERT = [{"type": "PER", "start": 1, "end": 2}, {"type": "LOC", "start": 3, "end": 4}]
EXPORTS = [
    ("Azure", {"kind": "x", "results": {"documents": [{"id": "d1", "entities": spans(_azure)}], "errors": []}}),
    ("Azure", {"id": "d1", "entities": spans(_azure)}),
    ("BERN2", {"annotations": spans(_bern2), "text": TEXT, "timestamp": "today"}),
    ("BigBio", {"id": "0", "document_id": "d1", "passages": PASSAGES, "entities": spans(_bigbio), "relations": []}),
    ("Amazon", {"Entities": spans(_comprehend), "File": "d1.txt"}),
    ("Amazon", {"ResultList": [{"Index": 0, "Entities": spans(_comprehend)}], "ErrorList": []}),
    ("Flair", {"text": TEXT, "labels": [], "entities": spans(_flair), "relations": []}),
    ("GLiNER", [{"tokenized_text": TEXT.split(), "ner": [[1, 1, "PER"], [3, 3, "LOC"]]}]),
    ("langextract", {"extractions": spans(_langextract), "text": TEXT, "document_id": "doc_0a1b2c3d"}),
    ("Presidio", spans(_presidio)),
    ("Presidio", [spans(_presidio)]),
    ("PubAnnotation", {"sourceid": "d1", "text": TEXT, "denotations": spans(_denotation)}),
    ("PubAnnotation", {"text": TEXT, "tracks": [{"project": "p", "denotations": spans(_denotation)}]}),
    ("SpERT", [{"tokens": TEXT.split(), "entities": SPERT, "relations": [{"type": "R", "head": 0, "tail": 1}]}]),
]
GOLD = {"id": "d1", "text": TEXT, "spans": [[2, 5, "PER"], [11, 15, "LOC"]]}


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(("tool", "export"), EXPORTS, ids=[tool for tool, _ in EXPORTS])
def test_a_known_tool_is_recognised(write, cli, tool, export, indent):
    outcome = cli("score", write("g.jsonl", lines(GOLD)), write("p.json", json.dumps(export, indent=indent)), "--json")
    assert outcome.totals["strict"] == (2, 0, 0)
    assert f"read as the JSON of {tool}" in outcome.stdout


def test_an_empty_array_keeps_its_place(write, load):
    loaded = load(write("p.jsonl", lines([], spans(_presidio), [])))
    assert [len(document.gold) for document in loaded.documents] == [0, 2, 0]


def test_a_job_of_comprehend_pairs_by_line(write, cli):
    gold = write("g.jsonl", lines({"text": TEXT, "spans": GOLD["spans"]}, {"text": "No.", "spans": []}))
    job = lines({"Entities": [], "File": "a", "Line": 1}, {"Entities": spans(_comprehend), "File": "a", "Line": 0})
    assert cli("score", gold, write("output", job), "--json").totals["strict"] == (2, 0, 0)


def test_fragments_and_identifiers(write, load):
    entity = {"type": "X", "text": ["Ada", "Köln"], "offsets": [[2, 5], [11, 15]], "normalized": [{"db_id": "7"}]}
    bag = {"span": [{"begin": 2, "end": 5}, {"begin": 11, "end": 15}], "obj": "X"}
    (one,) = load(write("a.json", lines({"document_id": "d", "passages": PASSAGES, "entities": [entity]}))).mentions
    (other,) = load(write("b.json", lines({"text": TEXT, "denotations": [bag]}))).mentions
    assert one.fragments == other.fragments == ((2, 5), (11, 15))
    assert one.ids == ("7",)


@pytest.mark.parametrize(
    ("export", "message"),
    [
        ({"denotations": [_denotation(2, 5, "_FRAGMENT", "")]}, "bagging"),
        ({"tracks": [{"denotations": spans(_denotation)}] * 2}, "several projects"),
        ({"entities": [{"start_pos": 2, "end_pos": 5, "labels": [{"value": "A"}, {"value": "B"}]}]}, "labels[0].value"),
    ],
)
def test_what_would_change_the_meaning_is_refused(write, refusal, export, message):
    assert message in refusal(write("a.json", lines({"text": TEXT, **export})))


def test_a_mapping_changes_part_of_a_tools(write, load):
    export = {"text": TEXT, "entities": [_azure(2, 5, "Person", "Ada") | {"subcategory": "Poet"}]}
    assert load(write("a.json", lines(export)), mapping={"label": "subcategory"}).covered == [("Ada", "Poet")]


@pytest.mark.parametrize(
    ("record", "field"),
    [
        (GOLD | {"extractions": spans(_langextract)[:1]}, "extractions"),
        ({"text": TEXT, "entities": spans(_flair), "output": spans(_flair)[:1]}, "output"),
        ({"tokenized_text": TEXT.split(), "ner": [[1, 1, "PER"], [3, 3, "LOC"]], "output": [[1, 1, "PER"]]}, "output"),
    ],
)
def test_a_copy_of_the_gold_is_not_scored(write, cli, record, field):
    path = write("a.jsonl", lines(record))
    assert "has spans under both" in cli("score", path, path).stderr
    assert cli("score", path, path, "--json", f"--pred-with=mapping.spans={field}").totals["strict"] == (1, 0, 1)


def test_a_path_that_finds_nothing_is_noted(write, load):
    assert "`score` finds nothing at" in load(write("a.json", lines(OWN)), mapping=MAPPING | {"score": "q"}).notes


def test_an_extraction_with_no_place_is_a_false_positive(write, cli):
    exact, fuzzy = spans(_langextract)
    fuzzy |= {"extraction_text": "Cologne", "alignment_status": "match_fuzzy"}
    lost = {"extraction_class": "PER", "extraction_text": "Bo", "char_interval": None, "alignment_status": None}
    predicted = write("p.jsonl", lines({"text": TEXT, "extractions": [exact, fuzzy, lost]}))
    outcome = cli("score", write("g.jsonl", lines(GOLD)), predicted, "--json")
    assert outcome.totals["strict"] == (2, 1, 0)
    assert "placed on other words" in outcome.stdout


def test_padding_is_no_part_of_a_token(write, load):
    path = write("a.json", lines({"tokenized_text": [" Ada ", "left"], "ner": [[0, 0, "PER"]]}))
    assert load(path).covered == [("Ada", "PER")]
