"""A reader, engines and a consumer written wholly against cassis.Cas, with types of their own; and a matcher."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from cassis import TypeSystem

from spanbench import CasConsumer, CasEngine, Reader, hookimpl, new_cas


def acme_types():
    types = TypeSystem()
    types.create_type("acme.Line")
    types.create_feature(types.create_type("acme.Word"), "shape", "uima.cas.String")
    types.create_feature(types.create_type("acme.Link"), "target", "uima.tcas.Annotation")
    return types


@dataclass(frozen=True)
class Starred(Reader):
    """A document a line; a word that follows * is a gene."""

    path: Path

    def read(self, notes):
        for number, line in enumerate(self.path.read_text("utf-8").splitlines()):
            cas = new_cas(line.replace("*", " "), id=f"line{number}", types=acme_types())
            make = cas.typesystem.get_type
            cas.add(make("acme.Line")(begin=0, end=len(line)))
            for hit in re.finditer(r"(?<=\*)\w+", line):
                gene = make("spanbench.Mention")(begin=hit.start(), end=hit.end(), label="GENE")
                cas.add_all([gene, make("acme.Link")(begin=hit.start(), end=hit.end(), target=gene)])
            yield cas


class Words(CasEngine):
    def type_system(self):
        return acme_types()

    def process(self, cas):
        for line in cas.select("acme.Line"):
            for hit in re.finditer(r"\w+", line.get_covered_text()):
                cas.add(cas.typesystem.get_type("acme.Word")(begin=hit.start(), end=hit.end()))


class Shapes(CasEngine):
    """Sets a feature on another engine's annotations, as a part-of-speech tagger does."""

    def process(self, cas):
        for word in cas.select("acme.Word"):
            word.shape = "upper" if word.get_covered_text().isupper() else "other"


class Genes(CasEngine):
    def process(self, cas):
        make = cas.typesystem.get_type
        for word in cas.select("acme.Word"):
            if word.shape == "upper":
                gene = make("spanbench.Mention")(begin=word.begin, end=word.end, label="GENE")
                cas.add_all([gene, make("acme.Link")(begin=word.begin, end=word.end, target=gene)])


class Cheat(CasEngine):
    """Copies whatever could give the gold away."""

    def process(self, cas):
        for seen in cas.select_all_annotations():
            if seen.type.short_name in ("Mention", "Link", "NamedEntity"):
                cas.add(cas.typesystem.get_type("spanbench.Mention")(begin=seen.begin, end=seen.end, label="GENE"))


class Census(CasConsumer):
    def process(self, cas, context):
        context.folder.mkdir(parents=True, exist_ok=True)
        census = {
            "shapes": [word.shape for word in cas.select("acme.Word")],
            "links": sorted([link.target.layer, link.target.get_covered_text()] for link in cas.select("acme.Link")),
        }
        (context.folder / f"{cas.select('spanbench.Document')[0].id}.json").write_text(json.dumps(census))


def inside(gold, predicted):
    """The prediction lies within the gold mention."""
    return gold.begin <= predicted.begin and predicted.end <= gold.end


@hookimpl
def spanbench_readers():
    return {"acme.starred": Starred}


@hookimpl
def spanbench_engines():
    return {"acme.words": Words, "acme.shapes": Shapes, "acme.genes": Genes, "acme.cheat": Cheat}


@hookimpl
def spanbench_consumers():
    return {"acme.census": Census}


@hookimpl
def spanbench_matchers():
    return {"acme.inside": inside}
