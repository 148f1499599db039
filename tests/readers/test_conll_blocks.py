"""Reading many sentences at a time gives what reading line by line gives: records, notes and errors."""

import random

import pytest

from spanbench.framework.errors import CorpusError
from spanbench.framework.notes import Notes
from spanbench.readers.formats.conll import blocks as conll_blocks
from spanbench.readers.formats.conll import draft
from spanbench.readers.formats.conll import reader as conll

TOKENS = ["a", "IL-2", "O", "β", "𝛼x", "\u00a0", "-", "#", '"', "x\x0cy", "\u2028", "B-X"]
TAG_SETS = [
    ["O", "O", "B-X", "I-X", "B-Y", "I-Y"],
    ["O", "o", "0", "B-X", "I-X", "E-X", "S-X", "U-Y", "L-Y"],
    ["O", "I-X", "I-Y"],
    ["O", "B", "I"],
    ["O", "O", "X", "Y"],
]
ODD_LINES = [
    *["", "", " ", "\t", "# a remark", "# doc_id = d", "#tag", "###MEDLINE:7", "-DOCSTART-", "-docstart-{}O", '""'],
    *['"a,b"{}O', '"a{}O"', "a b{}O", " a{}O", "a{}O ", "a{}{}O", "{}O", "a{}", "a", "a{}B_X", "a{}7", "a{}X", "#{}O"],
    *["\u00a0# b{}Z", "a{}b{}O", "a\nb{}c{}O", "a\tO", "a O"],
    *["a{}b{}O\n", "a{}b{}O\n\nc", "a{}O{}O", "a{}B-X\n{}I-X", "a{}B-X\nb{}I-XY", "a{}B-X\nb{}I-X{}O", "a{}B-\nb{}I-"],
]


def random_file(rng):
    gap, columns, tags = rng.choice("\t "), rng.choice([2, 2, 3, 4]), rng.choice(TAG_SETS)
    odd = rng.choice([0, 0.01, 0.05])
    lines = [gap.join(["token", *["pos"] * (columns - 2), "tag"])] if rng.random() < 0.1 else []
    for _ in range(rng.randrange(1, 15)):
        for _ in range(rng.randrange(1, 7)):
            lines.append(gap.join([rng.choice(TOKENS), *rng.choices(tags, k=columns - 1)]))
            if rng.random() < odd:
                lines.append(rng.choice(ODD_LINES).replace("{}", gap))
        lines += rng.choice([[""]] * 8 + [["", ""], ["", f"-DOCSTART-{gap}O", ""]])
    text = rng.choice(["\n", "\n", "\r\n", "\r"]).join(lines) + rng.choice(["", "\n"])
    options = {"tag_column": -2} if columns > 2 and rng.random() < 0.5 else {}
    return (rng.choice(["", "\ufeff"]) + text).encode() + (b"\xff" if rng.random() < 0.03 else b""), options


def outcome(reader):
    notes, records = Notes(), []
    try:
        records.extend(reader.read(notes))
    except CorpusError as error:
        return records, list(notes), str(error)
    return records, list(notes), None


def line_by_line(file, encoding, *, skip):
    return ((number, line + "\n", False) for number, line in file.lines(encoding) if number > skip)


@pytest.mark.slow
@pytest.mark.parametrize("chunk", [20, 200_000])
def test_blocks_and_lines_agree(tmp_path, monkeypatch, chunk):
    rng, path, blocks, errors = random.Random(chunk), tmp_path / "a.conll", [], 0

    def watched(*arguments, **options):
        blocks.append(conll_blocks.read_block(*arguments, **options))
        return blocks[-1]

    monkeypatch.setattr(conll_blocks, "_CHUNK", chunk)
    monkeypatch.setattr(draft, "read_block", watched)
    for _ in range(600):
        content, options = random_file(rng)
        path.write_bytes(content)
        quick = outcome(conll.Conll(path=path, **options))
        with monkeypatch.context() as patch:
            patch.setattr(conll, "stretches", line_by_line)
            assert quick == outcome(conll.Conll(path=path, **options)), content
        errors += quick[2] is not None
    assert errors > 30
    assert 30 < blocks.count(None) < len(blocks) / 2


@pytest.mark.slow
@pytest.mark.parametrize("fault", [b"", b"a\tB_X\n"])
def test_an_undecodable_byte_far_into_a_chunk_is_reported_alike(tmp_path, monkeypatch, fault):
    path = tmp_path / "a.conll"
    path.write_bytes(b"a\tB-X\n\n" * 40_000 + fault + b"\nb\tO\n" * 20_000 + b"\xff\tO\n")
    quick = outcome(conll.Conll(path=path))
    monkeypatch.setattr(conll, "stretches", line_by_line)
    assert quick == outcome(conll.Conll(path=path))
    assert ("B_X" if fault else "cannot be decoded") in quick[2]
