"""A plain CoNLL file is recognised without asking the other built-in readers, and with the same result."""

import random

from spanbench.api.plugins import make_registry
from spanbench.framework.config import formats
from spanbench.framework.errors import CorpusError
from spanbench.framework.input.files import Probe

TOKENS = ["Ada", "7", "120", "a/NN", "a_B", "|", "#", '"', "[", "{", "<", "<b>", "id", "text", "answer", "é"]
BETWEEN = ["NN", "_", "-X-", "tag", "B-NP", "3"]
TAGS = ["O", "O", "B-X", "I-X", "S-cell_line"]


def outcome(path, registry):
    try:
        return formats.recognize(path, registry, if_empty="jsonl")
    except CorpusError as error:
        return error.message


def test_asking_every_reader_gives_the_same_format(tmp_path, monkeypatch):
    rng, registry, spared = random.Random(0), make_registry(), 0
    for _ in range(200):
        gap, between, size = rng.choice(" \t"), rng.choice([0, 0, 1, 2]), rng.randint(1, 6)
        rows = [[rng.choice(TOKENS), *rng.choices(BETWEEN, k=between), rng.choice(TAGS)] for _ in range(size)]
        path = tmp_path / rng.choice(["a.txt", "a.tsv", "a.conll"])
        path.write_text("".join(gap.join(row) + rng.choice(["\n", "\n\n"]) for row in rows), "utf-8")
        spared += "brat" not in formats._candidates(Probe(path), registry)
        quick = outcome(path, registry)
        with monkeypatch.context() as patch:
            patch.setattr(formats, "_CONLL_SUFFIXES", set())
            assert quick == outcome(path, registry), path.read_text("utf-8")
    assert 80 < spared < 200


def test_a_plugin_is_asked_all_the_same(write):
    plugin = write(
        "own.py",
        "from spanbench import hookimpl\n"
        "from spanbench.readers.formats.conll.reader import Conll\n"
        "class Own(Conll):\n    wins_over = ('conll',)\n"
        "@hookimpl\ndef spanbench_readers():\n    return {'own': Own}\n",
    )
    assert formats.recognize(write("a.conll", "Ada B-PER\n\nleft O\n"), make_registry([plugin])) == "own"
