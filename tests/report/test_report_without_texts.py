"""Under --no-texts, no word of the corpus is anywhere in the page."""

import base64
import gzip
import re
from pathlib import Path

import pytest

import spanbench

TEXT = "Zebediah Quillfeather swallowed xylometazoline overnight"
WORDS = re.compile("|".join(word[1:5] for word in TEXT.split() if word != "overnight"), re.IGNORECASE)
PLUGIN = """
from dataclasses import dataclass
from spanbench import Consumer, Engine, Mention, hookimpl

@dataclass(frozen=True)
class Talkative(Engine):
    example: str = ""

    def annotate(self, document):
        print(document.text)
        if document.id == "d1":
            raise ValueError(document.text)
        yield Mention(0, 7, "NAME", ids=(document.text[:8],))

@dataclass
class Quoting(Consumer):
    def consume(self, document, context):
        context.notes.add(document.text)
        context.notes.count(document.text)
        context.results.sections["quotes"] = [{"text": document.text}]

@hookimpl
def spanbench_engines():
    return {"talkative": Talkative}

@hookimpl
def spanbench_consumers():
    return {"quoting": Quoting}
"""
CONFIG = """
plugins: [plugin.py]
corpora: {c: {use: jsonl, with: {path: gold.jsonl}}}
engines: {a: {use: talkative, with: {example: Zebediah}, on_error: skip}}
consumers:
  mentions: {use: spans}
  concepts: {use: spans, with: {level: document}}
  errors: {use: errors}
  kinds: {use: diagnostics}
  terms: {use: terms}
  quotes: {use: quoting}
"""


def words_in(page):
    html = Path(page).read_text("utf-8")
    packed = re.findall(r'"packed":"(.*?)"', html)
    assert packed
    # Base64 spells any short word by chance.
    unpacked = "".join(gzip.decompress(base64.b64decode(corpus)).decode() for corpus in packed)
    return set(WORDS.findall(re.sub(r'"packed":".*?"|sha256-[^\']*', "", html) + unpacked))


@pytest.fixture(autouse=True)
def files(write):
    spans = [{"start": 0, "end": 21, "label": "NAME", "ids": ["Quillfeather"]}, [22, 36, "DRUG"]]
    write("gold.jsonl", [{"id": f"d{n}", "text": TEXT, "spans": spans} for n in range(3)])
    for name in "ab":
        write(f"{name}.jsonl", [{"id": f"d{n}", "spans": [[0, 9, "NAME"], [32, 40, "DRUG"]]} for n in range(3)])
    write("plugin.py", PLUGIN)
    write("run.yaml", CONFIG)


@pytest.mark.parametrize("command", ["score --diagnostics", "score --level document", "compare", "sweep"])
def test_a_scoring(cli, command):
    arguments = [*command.split(), "gold.jsonl", "a.jsonl", "b.jsonl", "--report", "r.html"]
    assert cli(*arguments).status == 0
    assert words_in("r.html")
    assert cli(*arguments, "--no-texts").status == 0
    assert not words_in("r.html")


def test_a_run_and_each_later_drawing_of_it():
    results = spanbench.run("run.yaml", out="bare", texts=False)
    assert WORDS.search(results.tagging["engines"]["a"]["errors"][0])
    assert not words_in("bare/report.html")
    assert not WORDS.search(Path("bare/manifest.json").read_text())
    assert f"may quote the texts: {len(results.notes)}" in Path("bare/report.html").read_text("utf-8")
    spanbench.report("bare", out="again.html")
    assert not words_in("again.html")


def test_a_copy_of_a_run_that_has_the_texts():
    spanbench.run("run.yaml", out="full")
    assert words_in("full/report.html")
    spanbench.report("full", out="copy.html", texts=False)
    assert not words_in("copy.html")


@pytest.mark.parametrize(
    ("path", "options"),
    [
        ("brat", {"attribute": "lemma"}),
        ("brat", {"attribute": "lemma", "level": "relation"}),
        ("c.pubtator", {"level": "concept"}),
        ("c.pubtator", {"level": "relation"}),
    ],
)
def test_identifiers_attributes_and_relations(write, path, options):
    write("brat/d.txt", TEXT)
    mentions = "T1\tNAME 0 8\tZebediah\nT2\tNAME 9 21\tQuillfeather\n"
    write("brat/d.ann", mentions + "A1\tlemma T1 Zebediah\nR1\tbefore Arg1:T1 Arg2:T2\n")
    write("c.pubtator", f"1|t|{TEXT}\n1|a|.\n1\t0\t8\tZebediah\tNAME\tZebediah\n1\ttakes\tZebediah\txylometazoline\n")
    for texts in (True, False):
        assert spanbench.score(path, path, match="strict", report="r.html", texts=texts, **options).get().f1 == 1
        assert bool(words_in("r.html")) == texts


def test_groups_still_stand_for_their_runs(cli):
    arguments = ["compare", "gold.jsonl", "a.jsonl", "b.jsonl", "--group", "model=[ab]", "--report", "r.html"]
    groups = []
    for more in ([], ["--no-texts"]):
        assert cli(*arguments, *more).status == 0
        groups.append(re.search(r'"groups":(.*?),"notes"', Path("r.html").read_text("utf-8"))[1])
    assert groups[0] == groups[1] and '"system":"model"' in groups[1]
    assert not words_in("r.html")


def test_a_scoring_that_workers_cannot_share(cli):
    outcome = cli(
        *["score", "gold.jsonl", "a.jsonl", "--measure", "fbeta", "--jobs", "2", "--report", "r.html", "--no-texts"]
    )
    assert (outcome.status, "one process did all" in outcome.stderr) == (0, True)
    assert not words_in("r.html")
