import pytest
from cassis import Cas, TypeSystem

import spanbench
from spanbench.framework.running.execution import engine_view
from spanbench.framework.steps import Step


@pytest.mark.parametrize(
    ("link", "visible"),
    [
        ("gene to its parts", ["Sentence", "Token", "Token", "Token"]),
        ("gene to a token", ["Sentence", "Token", "Token", "Token"]),
        ("gene to its sentence", ["Sentence", "Token", "Token", "Token"]),
        ("token to gene", ["Sentence"]),
    ],
)
def test_neither_parts_nor_gaps_show_an_engine_the_gold(write, link, visible):
    types = TypeSystem()
    make = {name: types.create_type(f"acme.{name}") for name in ("Gene", "Part", "Sentence", "Token")}
    for name in ("Gene", "Token"):
        types.create_feature(make[name], "links", "uima.cas.FSArray")
    cas = Cas(types, sofa_string="The TP53 gene")
    gene, sentence = make["Gene"](begin=4, end=8), make["Sentence"](begin=0, end=13)
    tokens = [make["Token"](begin=begin, end=end) for begin, end in ((0, 3), (4, 8), (9, 13))]
    parts = [make["Part"](begin=4, end=6), make["Part"](begin=7, end=8)] if link == "gene to its parts" else []
    source, targets = {
        "gene to its parts": (gene, parts),
        "gene to a token": (gene, [tokens[1]]),
        "gene to its sentence": (gene, [sentence]),
        "token to gene": (tokens[1], [gene]),
    }[link]
    source.links = types.get_type("uima.cas.FSArray")(elements=targets)
    cas.add_all([gene, sentence, *tokens, *parts])
    write("TypeSystem.xml", types.to_xml())
    (document,) = spanbench.read(write("d.xmi", cas.to_xmi()), options={"type": "Gene"})
    seen = engine_view(document, Step("spy", spanbench.Engine(), ())).cas.select_all_annotations()
    assert sorted(item.type.short_name for item in seen if item.type.name.startswith("acme.")) == visible
