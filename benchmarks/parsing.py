"""Times `score` on XMI, CAS JSON and BioC beside the bare parse of the same files.

    python benchmarks/parsing.py [--spans 100000] [--repeats 1] [FORMAT...]

Each format is timed as one document and as many of ordinary length, with the same spans in all. A figure is the
CPU time of a whole process. The UIMA files are laid out as INCEpTION exports them, with every token and sentence.
The text is made up, and has a mention in 16 tokens, as a real export of 535 tokens with 34 named entities has.
"""

import argparse
import json
import random
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from cassis import load_dkpro_core_typesystem
from timing import SPANBENCH, medians, print_targets, print_timings

MOST = 4
WORDS_A_MENTION = 16
MENTIONS_A_DOCUMENT = 34
LABELS = ("PER", "LOC", "ORG", "MISC")
WORDS = ("the", "of", "river", "council", "said", "in", "northern", "Köln", "was", "government", "and", "market")
API = "de.tudarmstadt.ukp.dkpro.core.api"
PACKAGES = {"DocumentMetaData": "metadata", "Sentence": "segmentation", "Token": "segmentation", "NamedEntity": "ner"}
FEATURES = {
    "DocumentMetaData": {"language": "String", "documentTitle": "String", "documentId": "String"},
    "Sentence": {"id": "String"},
    "Token": {"id": "String", "order": "Integer"},
    "NamedEntity": {"value": "String", "identifier": "String"},
}
PARSE = """
import sys
from pathlib import Path
{}
for file in (file for folder in sys.argv[1:] for file in Path(folder).iterdir()):
    parse(file.read_bytes())
"""
LXML = PARSE.format(
    "from lxml import etree\nparse = lambda data: etree.fromstring(data, etree.XMLParser(huge_tree=True))"
)
JSON = PARSE.format("from json import loads as parse")


class Made(NamedTuple):
    id: str
    text: str
    tokens: list[tuple[int, int]]
    mentions: list[tuple[int, int, str]]


def made_up(id: str, size: int) -> Made:
    """A sentence for each of `size` mentions."""
    draw = random.Random(id)
    words = draw.choices(WORDS, k=size * WORDS_A_MENTION)
    tokens, at = [], 0
    for word in words:
        tokens.append((at, at + len(word)))
        at += len(word) + 1
    firsts = (start + draw.randrange(WORDS_A_MENTION - 1) for start in range(0, len(words), WORDS_A_MENTION))
    mentions = [(tokens[first][0], tokens[first + draw.randrange(2)][1], draw.choice(LABELS)) for first in firsts]
    return Made(id, " ".join(words), tokens, mentions)


def predicted(gold: Made) -> Made:
    """Every tenth mention has the wrong label."""
    mentions = [
        (b, e, label if n % 10 else LABELS[LABELS.index(label) - 1]) for n, (b, e, label) in enumerate(gold.mentions)
    ]
    return gold._replace(mentions=mentions)


def annotations(made: Made) -> Iterator[tuple[str, int, int, dict[str, Any]]]:
    name = f"{made.id}.txt"
    yield (
        "DocumentMetaData",
        0,
        len(made.text),
        {"language": "x-unspecified", "documentTitle": name, "documentId": name},
    )
    for first in range(0, len(made.tokens), WORDS_A_MENTION):
        yield "Sentence", made.tokens[first][0], made.tokens[first + WORDS_A_MENTION - 1][1], {}
    yield from (("Token", begin, end, {"order": 0}) for begin, end in made.tokens)
    yield from (("NamedEntity", begin, end, {"value": label}) for begin, end, label in made.mentions)


def xmi(documents: list[Made]) -> Iterator[tuple[str, str]]:
    types = load_dkpro_core_typesystem()
    metadata = types.create_type(f"{API}.metadata.type.DocumentMetaData")
    for feature in FEATURES["DocumentMetaData"]:
        types.create_feature(metadata, feature, "uima.cas.String")
    yield "TypeSystem.xml", types.to_xml()
    spaces = " ".join(
        f'xmlns:{p}="http:///{API.replace(".", "/")}/{p}/type.ecore"' for p in sorted({*PACKAGES.values()})
    )
    for made in documents:
        elements = [
            f'    <{PACKAGES[name]}:{name} xmi:id="{id}" sofa="1" begin="{begin}" end="{end}"'
            + "".join(f' {key}="{value}"' for key, value in features.items())
            + "/>\n"
            for id, (name, begin, end, features) in enumerate(annotations(made), 2)
        ]
        members = " ".join(map(str, range(2, 2 + len(elements))))
        content = (
            '<?xml version="1.0" encoding="UTF-8"?><xmi:XMI xmlns:xmi="http://www.omg.org/XMI" '
            f'xmlns:cas="http:///uima/cas.ecore" {spaces} xmi:version="2.0">\n    <cas:NULL xmi:id="0"/>\n'
            f'{"".join(elements)}    <cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" mimeType="text" '
            f'sofaString="{made.text}"/>\n    <cas:View sofa="1" members="{members}"/>\n</xmi:XMI>\n'
        )
        yield f"{made.id}.xmi", content


def cas_json(documents: list[Made]) -> Iterator[tuple[str, str]]:
    whole = {name: f"{API}.{package}.type.{name}" for name, package in PACKAGES.items()}
    types = {
        whole[name]: {"%NAME": whole[name], "%SUPER_TYPE": "uima.tcas.Annotation"}
        | {feature: {"%NAME": feature, "%RANGE": f"uima.cas.{kind}"} for feature, kind in features.items()}
        for name, features in FEATURES.items()
    }
    for made in documents:
        listed = [
            {"%ID": id, "%TYPE": whole[name], "@sofa": 1, "begin": begin, "end": end, **features}
            for id, (name, begin, end, features) in enumerate(annotations(made), 2)
        ]
        views = {"_InitialView": {"%SOFA": 1, "%MEMBERS": [each["%ID"] for each in listed]}}
        sofa = {"%ID": 1, "%TYPE": "uima.cas.Sofa", "sofaNum": 1, "sofaID": "_InitialView", "sofaString": made.text}
        content = {"%TYPES": types, "%FEATURE_STRUCTURES": [*listed, sofa], "%VIEWS": views}
        # A line for each key, as INCEpTION has it. With `indent`, writing would take longer than all that is timed.
        yield f"{made.id}.json", json.dumps(content, ensure_ascii=False, separators=(",\n    ", " : "))


def bioc_xml(documents: list[Made]) -> Iterator[tuple[str, str]]:
    parts = ['<?xml version="1.0" encoding="UTF-8"?><collection><source/><date/><key/>']
    for made in documents:
        parts.append(f"<document><id>{made.id}</id><passage><offset>0</offset><text>{made.text}</text>")
        parts += (
            f'<annotation id="{id}"><infon key="identifier">D{id % 997}</infon><infon key="type">{label}</infon>'
            f'<location offset="{begin}" length="{end - begin}"/><text>{made.text[begin:end]}</text></annotation>'
            for id, (begin, end, label) in enumerate(made.mentions)
        )
        parts.append("</passage></document>")
    yield "collection.xml", "".join(parts) + "</collection>"


def bioc_json(documents: list[Made]) -> Iterator[tuple[str, str]]:
    def passage(made: Made) -> dict[str, Any]:
        listed = [
            {
                "id": str(id),
                "infons": {"identifier": f"D{id % 997}", "type": label},
                "text": made.text[begin:end],
                "locations": [{"offset": begin, "length": end - begin}],
            }
            for id, (begin, end, label) in enumerate(made.mentions)
        ]
        return {"offset": 0, "infons": {}, "text": made.text, "annotations": listed, "relations": []}

    listed = [{"id": made.id, "infons": {}, "passages": [passage(made)], "relations": []} for made in documents]
    yield "collection.json", json.dumps({"source": "", "date": "", "key": "", "documents": listed}, ensure_ascii=False)


FORMATS: dict[str, tuple[Callable[[list[Made]], Iterator[tuple[str, str]]], str]] = {
    "xmi": (xmi, LXML),
    "cas-json": (cas_json, JSON),
    "bioc-xml": (bioc_xml, LXML),
    "bioc-json": (bioc_json, JSON),
}


def write(format: str, documents: list[Made], folder: Path) -> list[Path]:
    """The folders of the gold and of the predictions."""
    for side, own in (("gold", documents), ("system", list(map(predicted, documents)))):
        (folder / side).mkdir()
        for name, content in FORMATS[format][0](own):
            (folder / side / name).write_text(content, "utf-8")
    return [folder / "gold", folder / "system"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("formats", nargs="*", default=list(FORMATS), metavar="FORMAT", help=", ".join(FORMATS))
    parser.add_argument("--spans", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=1)
    arguments = parser.parse_args()
    many = [made_up(f"d{n}", MENTIONS_A_DOCUMENT) for n in range(max(1, arguments.spans // MENTIONS_A_DOCUMENT))]
    corpora = {"one document": [made_up("d", arguments.spans)], f"{len(many):,} documents": many}
    timings, targets = {}, []
    for format in arguments.formats:
        for shape, documents in corpora.items():
            job = f"{format}, {shape}"
            with tempfile.TemporaryDirectory() as folder:
                sides = write(format, documents, Path(folder))
                commands = {
                    f"{job}: parse": [sys.executable, "-c", FORMATS[format][1], *sides],
                    f"{job}: `score`": [*SPANBENCH, "score", *sides, "--json"],
                }
                timings |= (found := medians(commands, arguments.repeats))
            parse, score = found.values()
            total = next(
                r for r in json.loads(score.output)["scores"] if (r["matcher"], r["label"]) == ("strict", None)
            )
            wrong = sum(len(made.mentions[::10]) for made in documents)
            right = sum(len(made.mentions) for made in documents) - wrong
            if (total["tp"], total["fp"], total["fn"]) != (right, wrong, wrong):
                sys.exit(f"{job}: {total}, where {right} are right and {wrong} wrong")
            targets.append((f"{job}: `score` over the parse", score.cpu_seconds / parse.cpu_seconds, "at most", MOST))
    print_timings(timings)
    print_targets(targets)


if __name__ == "__main__":
    main()
