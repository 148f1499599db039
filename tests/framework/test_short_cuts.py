"""Each short cut for plain input gives what the general way gives, notes and errors included."""

import io
import random
import re
from pathlib import Path

import pytest

from spanbench.consumers.scoring import selection
from spanbench.framework.errors import CorpusError
from spanbench.framework.input import offsets
from spanbench.framework.input.files import File
from spanbench.framework.input.record import Record
from spanbench.framework.input.tags import TagDecoder
from spanbench.framework.input.units import Unit
from spanbench.framework.labels import LabelRules
from spanbench.framework.limits import Unpacking
from spanbench.framework.model import Layer, Mention
from spanbench.framework.notes import Notes
from spanbench.readers.corpora import bc2gm
from spanbench.readers.formats import brat
from spanbench.readers.formats.json import spans as json_spans
from spanbench.readers.formats.json.keys import Keys
from spanbench.readers.formats.pubtator import reader as pubtator

TEXT = "Qel2 binds β-Zrp,\r\nin cells."


def in_memory(content):
    return File(Path("a"), "a", lambda: io.BytesIO(content.encode()), Unpacking(Path(__file__)))


def random_mention(rng):
    begin = rng.randrange(len(TEXT))
    mention = Mention(
        begin, begin + rng.randrange(6), rng.choice("XY"), rng.choice([(), ("7",)]), rng.choice([None, 0])
    )
    return mention.with_spans([mention[:2], (20, 22)]) if rng.random() < 0.1 else mention


def check_offsets(rng, notes):
    units = rng.choice([(Unit.CODE_POINTS, Unit.BYTES), (Unit.UTF16,), (Unit.BYTES,), (Unit.NON_SPACE,)])
    record = Record(id="d", text=TEXT, units=units)
    for _ in range(rng.randrange(4)):
        mention = random_mention(rng)
        covered = mention.covered(TEXT)
        record.add(mention, text=rng.choice([None, None, covered, covered, covered.upper(), "other"]))
    check = offsets.OffsetCheck(notes, trust_offsets=False)
    mentions = check.resolve(record, "d", TEXT)
    check.finish()
    return mentions


def read_json(rng, notes):
    begin, end = rng.choices([0, 2, 4, 7, 9, -1, 2.0, "3", True, None, 2**53 + 1], k=2)
    values = [begin, end, rng.choice(["X", "X", " X ", "", " ", 7, None])]
    keys = rng.choice(["start end label", "begin end label", "start begin label", "Start end label", "start end text"])
    span = rng.choice([values, dict(zip(keys.split(), values, strict=True))])
    if isinstance(span, dict) and rng.random() < 0.5:
        span[rng.choice(["text", "text", "score"])] = rng.choice(["Qel2", "", None, 1])
    record = Record(id="d", text=TEXT)
    reader = json_spans.SpanReader(Keys(), TagDecoder(), notes, annotator=None, tags=None, predictions=False)
    reader.fill(record, [span], [])
    return record


def read_brat(rng, notes):
    record, lines = Record(id="d", text=TEXT), []
    for number in (1, 2):
        label, offsets = (
            rng.choice(["X", "X", "a-1", "7", "Type 2", '"X"']),
            rng.choice(["0 4", "0 4", "4 0", "0 1;3 5"]),
        )
        stated = rng.choice(["Qel2", "Qel2", '"Qe"', '"Qel2"', "Q  2", "Qel ", "Q\t l", "Qe\nl", "Qel\xa0", ""])
        lines += f"T{number}\t{label} {offsets}\t{stated}".split("\n")
    lines = enumerate([*lines, "N1\tReference T2 GeneID:7"], 1)
    brat.read_annotations(record, File(Path("d.ann"), "d.ann", None), "utf-8", notes, lines=lines)
    return record


def read_bc2gm(rng, notes):
    id, offsets = rng.choice(["S1", "S1", "S1", " S1", '"S1"']), rng.choice(["0 3", "0 3", "0 4", "3 0", "0  3"])
    stated = rng.choice(["Qel2", "Qe l2", '"Qe"', '"Qel2"', "Qel2|", "Qel2|0.9", " Qel2", "Qel2 ", "Qe\xa0l", ""])
    return bc2gm.Bc2gm(path=Path("a"))._mentions(in_memory(f"{id}|{offsets}|{stated}"), notes)


def read_pubtator(rng, notes):
    lines = []
    for _ in range(3):
        id = rng.choice(["1", "1", "1", "2", '"1"', " 1"])
        text = rng.choice(["Qel2", "Qel2", '"Qe"', '"Qel2"', " Qel", "Qel\xa0", "Q|t|", ""])
        rest = rng.choice(["", "", "\t", "\t7,8", "\t7.0", "\t7.0 ", '\t"7"', "\t-1", "\t7\tmore"])
        mention = f"{id}\t{rng.choice(['0', '0', '0.0', '-1'])}\t4\t{text}\t{rng.choice(['X', 'X', ' X', ''])}{rest}"
        lines += [f"{id}|t|{TEXT[:10]}", mention] if rng.random() < 0.5 else [mention]
    file, reader = in_memory("\n".join(lines)), pubtator.PubTator(path=Path("a"))
    return reader._mentions_apart(file, notes), list(reader._documents(file, file.lines("utf-8"), notes))


def select(rng, notes):
    mentions = sorted((random_mention(rng) for _ in range(rng.randrange(5))), key=lambda mention: mention.begin)
    mentions += mentions[-1:] * (rng.random() < 0.2)
    labels = LabelRules(only=rng.choice([(), ("X",)]), ignore=rng.random() < 0.3)
    return list(selection.Selection(labels=labels).groups(Layer(tuple(mentions)), "d", notes).items())


def outcomes(job):
    rng, found = random.Random(0), []
    for _ in range(2000):
        notes = Notes()
        try:
            found.append((job(rng, notes), list(notes)))
        except CorpusError as error:
            found.append((str(error), list(notes)))
    return found


@pytest.mark.slow
@pytest.mark.parametrize(
    ("job", "module", "name"),
    [
        (check_offsets, offsets, "_with_unusual_edges"),
        (read_json, json_spans, "_plain_spans"),
        (read_bc2gm, bc2gm, "_plain_row"),
        (select, selection, "ordered_groups"),
    ],
)
def test_a_short_cut_changes_nothing(monkeypatch, job, module, name):
    short_cut, taken = getattr(module, name), []

    def watched(*arguments):
        taken.append(short_cut(*arguments))
        return taken[-1]

    monkeypatch.setattr(module, name, watched)
    quick = outcomes(job)
    monkeypatch.setattr(module, name, lambda *arguments: None)
    assert quick == outcomes(job)
    assert 50 < sum(each is not None for each in taken) < len(taken) - 50


@pytest.mark.slow
@pytest.mark.parametrize(("job", "module"), [(read_brat, brat), (read_pubtator, pubtator)])
def test_a_plain_line_reads_as_any_other(monkeypatch, job, module):
    quick = outcomes(job)
    monkeypatch.setattr(module, "_PLAIN_MENTION", re.compile("(?!)"))
    assert quick == outcomes(job)
