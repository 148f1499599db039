"""The readers of XMI and CAS JSON build no `cassis.Cas`. Here they are held against the one that cassis loads."""

import pickle
import random
import re
import warnings
from collections import defaultdict

import cassis
import pytest

import spanbench
from spanbench.framework.input import cas_records
from spanbench.framework.input.reading import DocumentIndex, read_documents
from spanbench.framework.labels import LabelRules
from spanbench.framework.notes import Notes
from spanbench.framework.uima.typesystem import type_system, type_table
from spanbench.readers.formats.uima import reader as uima_reader
from spanbench.readers.formats.uima.cas_json import CasJson
from spanbench.readers.formats.uima.xmi import Xmi

TOKEN = "de.tudarmstadt.ukp.dkpro.core.api.segmentation.type.Token"
ENTITY = uima_reader.NAMED_ENTITY
ANNOTATION, TOP = "uima.tcas.Annotation", "uima.cas.TOP"
WORDS = ["Ada", "saw", "Köln", "😀", "a𝛽b", "\r\n", "<&>"]
CHOICES = [
    {},
    {"type": "NamedEntity", "attributes": ["tags", "sizes", "links/role", "concept/cui"]},
    {"type": "NamedEntity", "feature": "tags", "id_feature": "concepts/cui"},
    {"type": "Person,Token", "attributes": ["steps/typeName()"]},
    {"type": "Link"},
    {"layer": "crf"},
]


def descriptor():
    types = cassis.TypeSystem()
    declared = {
        TOKEN: (ANNOTATION, {"order": "Integer"}),
        "x.Concept": (TOP, {"cui": "String", "type": "String"}),
        "x.Slot": (TOP, {"role": "String", "target": TOKEN}),
        ENTITY: (
            ANNOTATION,
            {"value": "String", "identifier": "String", "sure": "Boolean", "weight": "Double", "concept": "x.Concept"}
            | {"tags": "StringArray", "sizes": "IntegerArray", "bytes": "ByteArray", "names": "StringList"}
            | {"links": "FSArray x.Slot", "concepts": "FSArray x.Concept shared", "steps": "FSList"},
        ),
        "x.Person": (ENTITY, {"age": "Integer"}),
        "x.Link": (ANNOTATION, {"Dependent": ENTITY, "Governor": ENTITY, "label": "String"}),
    }
    for name, (supertype, _) in declared.items():
        types.create_type(name, supertype)
    for name, (_, features) in declared.items():
        for feature, kind in features.items():
            range_, element, shared = (*kind.split(), None, None)[:3]
            range_ = range_ if "." in range_ else f"uima.cas.{range_}"
            types.create_feature(name, feature, range_, element, multipleReferencesAllowed=bool(shared))
    return types.to_xml()


with warnings.catch_warnings(action="ignore"):
    DESCRIPTORS = (descriptor(),)
    TYPES = type_system(DESCRIPTORS)


def new(name, **features):
    return TYPES.get_type(name if "." in name else f"uima.cas.{name}")(**features)


def fill(view, draw):
    words = draw.choices(WORDS[: draw.choice([3, 7])], k=draw.randint(2, 8))
    view.sofa_string = " ".join(words)
    spans = [found.span() for found in re.finditer("[^ ]+", view.sofa_string)]
    tokens = [new(TOKEN, begin=begin, end=end, order=draw.choice([0, 0, 1, None])) for begin, end in spans]
    entities = []
    for begin, end in draw.choices(spans, k=draw.randrange(5)):
        concept = new("x.Concept", cui=draw.choice("CD"), type_="drug")
        features = {
            "value": draw.choice(["PER", " LOC ", ""]),
            "identifier": "Q1|Q2",
            "sure": draw.random() < 0.5,
            "weight": draw.choice([0.5, float("inf")]),
            "concept": concept,
            "tags": new("StringArray", elements=draw.sample(["a b", "c"], draw.randint(1, 2))),
            "sizes": new("IntegerArray", elements=[3, -1]),
            "bytes": new("ByteArray", elements=[0, 255]),
            "names": new("NonEmptyStringList", head="n", tail=new("EmptyStringList")),
            "links": new("FSArray", elements=[new("x.Slot", role="r", target=draw.choice(tokens))]),
            "concepts": new("FSArray", elements=[concept, new("x.Concept", cui="E")]),
            "steps": new("NonEmptyFSList", head=draw.choice(tokens), tail=new("EmptyFSList")),
        }
        some = {name: value for name, value in features.items() if draw.random() < 0.4}
        entities.append(new(draw.choice([ENTITY, "x.Person"]), begin=begin, end=end, **some))
    ends = [{role: draw.choice([*entities, None]) for role in ("Governor", "Dependent")} for _ in entities[1:]]
    structures = tokens + entities + [new("x.Link", begin=0, end=0, label="of", **each) for each in ends]
    if draw.random() < 0.4:
        parts = [new("spanbench.Fragment", begin=begin, end=end) for begin, end in (spans[0], spans[-1])]
        own = {"label": "X", "score": 0.5, "attributesJson": '{"negated": true}', "layer": "crf"}
        whole = new("spanbench.Mention", begin=0, end=spans[-1][1], fragments=new("FSArray", elements=parts), **own)
        relation = new("spanbench.Relation", layer="crf", label="r", head=whole, tail=draw.choice(tokens))
        made = new("spanbench.Origin", madeBy="crf", annotations=new("FSArray", elements=draw.sample(structures, 2)))
        structures += [*parts, whole, relation, made]
    draw.shuffle(structures)
    view.add_all(structures)


def made_up(seed):
    cas, draw = cassis.Cas(TYPES), random.Random(seed)
    fill(cas, draw)
    if seed % 3 == 0:
        fill(cas.create_view("other"), draw)
    return cas


class Loaded:
    """A CAS that cassis has loaded, where the reader expects a `TabledCas`."""

    def __init__(self, cas):
        self.data, self.type_table = cas, type_table(DESCRIPTORS)
        self.index = defaultdict(list)
        for structure in cas.select_all_fs():
            self.index[structure.type.name].append(structure)
        self.of_type = self.index.get

    def __getattr__(self, name):
        return getattr(self.data, name)


def outcome(path, options):
    reader, notes = (Xmi if path.suffix == ".xmi" else CasJson)(path=path, **options), Notes()
    try:
        (document,) = read_documents(reader, LabelRules(), notes, DocumentIndex())
    except spanbench.CorpusError as error:
        return error.message
    layers = {name: document.layer(name) for name in document.layers}
    tokens = document.own_tokens and document.own_tokens(document)
    return document.text, layers, dict(document.metadata), tokens, document.external[1:], list(notes)


@pytest.fixture
def saved(write):
    write("TypeSystem.xml", DESCRIPTORS[0])
    return lambda cas, suffix: write(f"d.{suffix}", cas.to_xmi() if suffix == "xmi" else cas.to_json())


@pytest.mark.parametrize("suffix", ["xmi", "json"])
def test_all_is_read_as_from_the_cas_of_cassis(saved, monkeypatch, suffix):
    seen = set()
    for seed in range(30):
        cas, options = made_up(seed), CHOICES[seed // 3 % len(CHOICES)]
        path = saved(cas, suffix)
        direct = outcome(path, options)
        if suffix == "json" and len(cas.views) == 1:
            loaded = cassis.load_cas_from_json(path.read_text(), TYPES, merge_typesystem=False)
        else:  # cassis cannot load JSON with a second view.
            loaded = cassis.load_cas_from_xmi(cas.to_xmi(), TYPES)
        with monkeypatch.context() as patch:
            patch.setattr(uima_reader, "checked", lambda *_, loaded=loaded: Loaded(loaded))
            patch.setattr(cas_records, "TabledCas", lambda cas: cas)
            assert outcome(path, options) == direct, seed
        if isinstance(direct, str):
            seen.add("refusal")
            continue
        gold = direct[1]["gold"]
        parts = {
            name: any(getattr(each, name) for each in gold.mentions) for name in ("attributes", "fragments", "ids")
        }
        parts |= {"relations": gold.relations, "emoji": gold.mentions and "😀" in direct[0], "notes": direct[-1]}
        seen.update(name for name, present in parts.items() if present)
    assert seen == {"attributes", "fragments", "ids", "relations", "emoji", "notes", "refusal"}


def damaged(content, draw):
    """With another value or name for one feature, or without it."""
    xml = content.startswith("<")
    pattern = (
        r' (?!xmlns|version|encoding|xmi:version)([\w:]+)="([^"]*)"' if xml else r'"([%@#]?\w+)": ([^\[{,}]+)(?=,)'
    )
    start = 0 if xml else content.index("%FEATURE_STRUCTURES")
    found = draw.choice(list(re.compile(pattern).finditer(content, start)))
    name, value = found.groups()
    odd = draw.choice(["1", "2", "-1", "999", "1.5", *(["x", ""] if xml else ['"x"', "null", "[1]"])])
    name, value = draw.choice([(name, odd), (name, odd), ("colour", value), (None, None)])
    stated = "" if name is None else f' {name}="{value}"' if xml else f'"{name}": {value},'
    return content[: found.start()] + stated + content[found.end() + (not xml) :]


@pytest.mark.parametrize("suffix", ["xmi", "json"])
def test_what_cassis_refuses_or_warns_of_does_not_pass_in_silence(write, saved, suffix):
    faults = 0
    for seed in (1, 2, 4, 5) if suffix == "json" else range(4):
        cas, draw = made_up(seed), random.Random(seed)
        path, options = saved(cas, suffix), {"type": "NamedEntity"}
        content, notes = path.read_text(), outcome(path, options)[-1]
        for _ in range(40):
            write(path.name, changed := damaged(content, draw))
            try:
                with warnings.catch_warnings(action="error"):
                    if suffix == "xmi":
                        cassis.load_cas_from_xmi(changed, TYPES)
                    else:
                        cassis.load_cas_from_json(changed, TYPES, merge_typesystem=False)
            except Exception as error:
                faults += 1
                found = outcome(path, options)
                assert isinstance(found, str) or found[-1] != notes, repr(error)
    assert faults > 50


@pytest.mark.parametrize("suffix", ["xmi", "json"])
def test_scoring_builds_neither_a_cas_nor_a_token(write, saved, monkeypatch, suffix):
    cas = cassis.Cas(TYPES, sofa_string="Ada saw")
    cas.add_all([new(TOKEN, begin=0, end=3), new(ENTITY, begin=0, end=3, value="PER")])
    path = saved(cas, suffix)
    (document,) = spanbench.read(path)
    sent = pickle.dumps(document)
    assert [token.get_covered_text() for token in pickle.loads(sent).cas.select(TOKEN)] == ["Ada"]
    built, make = [], type(TYPES.get_type(TOKEN)).__call__
    monkeypatch.setattr(cassis.Cas, "__init__", None)
    monkeypatch.setattr(cassis.typesystem.Type, "__call__", lambda type_: built.append(type_.name) or make(type_))
    assert spanbench.score(path, path).scores[0].tp == 1
    assert set(built) == {ENTITY}


def test_an_argument_in_no_index_counts_code_points_too(saved, load):
    cas = cassis.Cas(TYPES, sofa_string="😀 Ada saw")
    ada = new(ENTITY, begin=2, end=5, value="PER", sofa=cas.get_sofa())
    cas.add(new("x.Link", begin=6, end=9, label="is", Governor=ada, Dependent=ada))
    corpus = load(saved(cas, "xmi"), type="Link")
    assert corpus.documents[0].gold_relations[0].head[:2] == (2, 5) and "no view's index" in corpus.notes
