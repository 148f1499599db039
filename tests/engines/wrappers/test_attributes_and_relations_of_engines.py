"""Attributes and relations on their way from an engine, through wrappers, aggregates and the cache, to the score."""

import json
from dataclasses import dataclass

import numpy as np
import pytest

from spanbench import Aggregate, Document, Engine, EngineError, Mention, Relation, Step
from spanbench.engines.combiners.voting import Union
from spanbench.framework.labels import LabelRules
from spanbench.framework.model import UNRELATED_SENTENCES, Layer
from spanbench.framework.running.by_sentence import run_by_sentence
from spanbench.framework.running.cache.fingerprints import Fingerprint
from spanbench.framework.running.cache.layer_json import layer_from_json, layer_to_json
from spanbench.framework.running.execution import run_engine

TEXT = "α MDM2 binds TP53."
MDM2, TP53 = Mention(2, 6, "G", attributes={"negated": True}), Mention(13, 17, "G")
BINDS = Relation("Binds", MDM2, TP53, 0.5)
# Offsets in bytes.
ANSWER = {
    "spans": [
        {"start": 3, "end": 7, "label": "G", "attributes": {"negated": True}},
        {"start": 14, "end": 18, "label": "G"},
    ],
    "relations": [{"label": "Binds", "head": 0, "tail": 1, "score": 0.5}],
}
PLUGIN = """
from spanbench import Engine, Relation, hookimpl

class Pairs(Engine):
    def annotate(self, document):
        yield Relation("Binds" if document.inputs[0][0].attributes else "Lost", *document.inputs[0])

@hookimpl
def spanbench_engines():
    return {"pairs": Pairs}
"""


@dataclass(frozen=True)
class Gives(Engine):
    items: tuple = ()

    def annotate(self, document):
        return self.items


def layer_by(engine):
    (layer,) = run_engine(Step("e", engine), [Document("d", TEXT)])
    return layer


def test_an_engine_yields_relations_in_plain_values():
    head = Mention(np.int64(2), 6, "G", attributes={"negated": np.True_, "unset": None})
    layer = layer_by(Gives((Relation("Binds", head, TP53, np.float32(0.5)), TP53)))
    assert layer == Layer((TP53,), relations=(BINDS,))
    assert layer.relations[0].head.attributes["negated"] is True


@pytest.mark.parametrize(
    ("item", "words"),
    [
        (Relation("R", MDM2, Mention(13, 99)), "outside the text"),
        (Relation("R", MDM2, "7157"), "two mentions or two identifiers"),
        (Relation(MDM2, TP53, "R"), r"Relation\(label, head, tail\)"),
        (Relation("R", "1", "2", float("nan")), "finite"),
        (Mention(0, 1, attributes={"cues": ["no"]}), "'cues'"),
    ],
)
def test_what_is_malformed_is_refused(item, words):
    with pytest.raises(EngineError, match=words):
        layer_by(Gives((item,)))


def test_the_cache_keeps_them_and_tells_them_apart():
    layers = [Layer((MDM2._replace(attributes={}),)), Layer((MDM2,))]
    layers += [
        Layer(relations=(link,)) for link in (BINDS, BINDS._replace(head=Mention(2, 6, "G")), Relation("R", "1", "2"))
    ]
    assert [layer_from_json(layer_to_json(layer)) for layer in layers] == layers
    fingerprint, keys = Fingerprint(digest=b"x", cacheable=True, spot_check=None, files={}), set()
    for layer in layers:
        document = Document("d", TEXT)
        document.add_layer("input", layer)
        keys.add(fingerprint.key(document))
    assert len(keys) == len(layers)


def test_an_aggregate_applies_its_members_label_rules():
    class Both(Aggregate):
        def steps(self, inputs):
            items = (MDM2, BINDS, Relation("Other", "1", "2"))
            return [Step("inner", Gives(items), labels=LabelRules(map={"Binds": "B"}, only=("G",)))]

    layer = layer_by(Both())
    assert layer.relations == (BINDS._replace(label="B"),)
    assert layer.notes == (("inner: relations left out by the label filter", "Other"),)
    assert list(Both().annotate(Document("d", TEXT))) == [MDM2, *layer.relations]


def test_relations_go_to_their_sentence_and_back():
    class Reverse(Engine):
        def annotate(self, document):
            for label, head, tail, _ in document.input_relations[0]:
                yield Relation(document.text + label, tail, head)

    a, b, c, d = (Mention(at, at + 1) for at in (2, 4, 6, 8))
    document = Document("d", "x\na b\nc\nd", metadata={UNRELATED_SENTENCES: "yes"})
    document.add_layer("links", [Relation("!", a, b), Relation("?", c, d)])
    (layer,) = run_by_sentence(Step("e", Reverse(), ("links",)), [document])
    assert layer.relations == (Relation("a b!", b, a), Relation("c\nd?", d, c))


def test_a_combiner_notes_what_it_leaves_out():
    document = Document("d", TEXT)
    document.add_layer("a", [MDM2, BINDS])
    (layer,) = run_engine(Step("e", Union(), ("a",)), [document])
    assert (layer.mentions, layer.relations) == ((Mention(2, 6, "G"),), ())
    assert [kind.split()[:3] for kind, _ in layer.notes] == [
        ["layers", "whose", "relations"],
        ["attributes", "that", "are"],
    ]


def test_a_function(write, engine):
    source = f"""
from spanbench import Mention, Relation
def tag(text):
    head = Mention(3, 7, "G", attributes={{"negated": True}})
    return [*{ANSWER["spans"]}, Relation("Binds", head, Mention(14, 18, "G"), 0.5)]
def concepts(text):
    return [Relation("R", "a", "b")]
"""
    write("mine.py", source)
    assert layer_by(engine("python", function="mine.py:tag", offsets="bytes")) == Layer(
        (MDM2, TP53), relations=(BINDS,)
    )
    assert layer_by(engine("python", function="mine.py:concepts")).relations == (Relation("R", "a", "b"),)


@pytest.mark.parametrize("text", [TEXT, "α MDM2 binds TP53 ."])
def test_a_program(program, text):
    source = f"for line in sys.stdin: print(json.dumps(json.loads(line) | {ANSWER | {'text': text}}))"
    layer = layer_by(program(source, input="jsonl", output="jsonl", offsets="bytes"))
    assert (layer.mentions, layer.relations) == ((MDM2, TP53), (BINDS,))


@pytest.mark.slow
def test_stored_mentions_feed_a_relation_engine_in_a_run(write, cli, tmp_path):
    write("gold.jsonl", [{"id": "d", "text": TEXT, **ANSWER}])
    reader = {"path": "gold.jsonl", "offsets": "bytes"}
    stored = {"use": "precomputed", "with": {"path": "gold.jsonl", "options": {"offsets": "bytes"}}}
    config = {
        "schema": 1,
        "corpora": {"c": {"use": "jsonl", "with": reader}},
        "engines": {"stored": stored, "pairs": {"use": "pairs", "in": ["stored"]}},
        "consumers": {"links": {"use": "spans", "with": {"level": "relation", "match": ["strict"]}}},
    }
    arguments = "run", write("run.yaml", json.dumps(config)), "--plugin", write("pairs.py", PLUGIN), "--out"
    for name in ("fresh", "cached"):
        assert cli(*arguments, tmp_path / name).status == 0
        scores = json.loads((tmp_path / name / "scores.json").read_text())["scores"]
        assert {(s["system"], s["tp"], s["fp"]) for s in scores if s["label"] is None} == {
            ("stored", 1, 0),
            ("pairs", 1, 0),
        }
