"""Reads plain stretches of a CoNLL file many sentences at a time, which is far quicker than line by line.

Nothing is refused or noted here: whatever is not plain is handed back, to be read line by line.
"""

import re
from collections.abc import Iterator
from itertools import accumulate, islice

from spanbench.framework.errors import CorpusError
from spanbench.framework.input.files import File
from spanbench.framework.input.tags import TagDecoder, TagError
from spanbench.framework.model import Mention, new_mention

_CHUNK = 200_000
# What may be a document marker, a comment or a quoted cell. Apart, each is found by its first character: quickly.
_ODD = [re.compile(pattern) for pattern in ("-[Dd][Oo][Cc]", "#[# ]", '".*"')]
_SPACE = re.compile(" ")
_BLANK_LINES = re.compile("\n\n+")
# A tag; the label, if it is B or I; the rows that carry that mention on with I; and the end of the last row.
_TAGS = re.compile(r"\t([BI]-([^ \t\n\r]+)|[^ \t\n\r]+)((?:\n[^ \t\n\r]+\tI-\2(?=\n))*)(\n\n?)")
_SEPARATORS = {"\n": " ", "\n\n": "\r"}
_CONTENT = bytes(set(range(256)) - set(b"\t\n\r"))
_ENDS_ALIKE = bytes.maketrans(b"\r", b"\n")
_GAPS_ALIKE = bytes.maketrans(b"\t\r", b"\n\n")


def stretches(file: File, encoding: str, *, skip: int) -> Iterator[tuple[int, str, bool]]:
    """The file after `skip` lines, in whole lines: the first one's number, the text, and whether it may be plain."""
    number = skip + 1
    try:
        for chunk in _chunks(file, encoding, skip):
            for stretch, plain in _cut_at_odd_sentences(chunk):
                yield number, stretch, plain
                number += stretch.count("\n")
    except CorpusError:
        # A chunk reads far ahead, and a fault in an earlier line is to be reported first.
        for at, line in islice(file.lines(encoding), number - 1, None):
            yield at, line + "\n", False


def read_block(
    block: str, decoder: TagDecoder, *, columns: int, token_at: int, tag_at: int, offset: int
) -> tuple[str, list[Mention]] | None:
    """The text of whole sentences and its mentions, counted from `offset`. None unless every row is in order."""
    rows = block.lstrip("\n").replace(" ", "\t")
    if (columns, token_at) != (2, 0):
        rows = _two_columns(rows, columns, token_at, tag_at)
    parts = _split_at_tags(rows) or _split_at_tags(_BLANK_LINES.sub("\n\n", rows))
    if not parts:
        return None
    pieces, tags, labels, later_rows, row_ends = (parts[at::5] for at in range(5))
    # The text runs in threes: up to the end of a tagged token, the tokens that carry it on, and what follows them.
    thirds = [""] * (3 * len(tags) + 1)
    thirds[0::3], thirds[2::3] = pieces, map(_SEPARATORS.__getitem__, row_ends)
    thirds[1::3] = [rest and rest.replace("\tI-" + label, "") for rest, label in zip(later_rows, labels, strict=True)]
    text = "".join(thirds).replace("\n", " ").replace("\r", "\n")
    spaced = text.replace("\n", " ")
    # The last sentence must be whole, and no token empty.
    if not text.endswith("\n") or spaced.startswith(" ") or "  " in spaced:
        return None
    ends = list(accumulate(map(len, thirds)))
    find = spaced.rfind
    begins = [find(" ", 0, end) + 1 for end in ends[0::3]]
    # Tokens reach to where the next begins, so that the two touch. A sentence's last must touch none: its end
    # is made negative.
    afters = [end + 1 if text[end] == " " else ~end for end in ends[1::3]]
    try:
        spans = decoder.decode_tagged(zip(begins, afters, tags, strict=False))
    except TagError:
        return None
    mentions = [
        new_mention((offset + begin, offset + (after - 1 if after > 0 else ~after), label, (), None, (), ""))
        for begin, after, label in spans
    ]
    return text[:-1], mentions


def _split_at_tags(rows: str) -> list[str] | None:
    """None unless every row has two cells. Most tokens are outside, and need no step of their own.

    Between the tags, a token ends in a space, or in "\\r" if it ends a sentence. Reading has left no other "\\r".
    """
    parts = _TAGS.split("\r".join(rows.replace("\tO\n", " ").split(" \n")))
    between = "".join(parts[::5])
    return None if "\t" in between or "\n" in between else parts


def _chunks(file: File, encoding: str, skip: int) -> Iterator[str]:
    with file.open_text(encoding) as stream:
        for _ in range(skip):
            stream.readline()
        while chunk := stream.read(_CHUNK):
            lines = [chunk, stream.readline()]
            for line in islice(stream, 1000):
                lines.append(line)
                if line == "\n":
                    break
            yield "".join(lines)


def _cut_at_odd_sentences(chunk: str) -> Iterator[tuple[str, bool]]:
    patterns = [*_ODD, _SPACE] if "\t" in chunk else _ODD
    done = 0
    for at in sorted(found.start() for pattern in patterns for found in pattern.finditer(chunk)):
        if at < done:
            continue
        if (before := chunk.rfind("\n\n", done, at)) >= 0:
            yield chunk[done : before + 2], True
            done = before + 2
        after = chunk.find("\n\n", at)
        end = after + 2 if after >= 0 else len(chunk)
        yield chunk[done:end], False
        done = end
    if (last := chunk.rfind("\n\n", done)) >= 0:
        yield chunk[done : last + 2], True
        done = last + 2
    if done < len(chunk):
        yield chunk[done:], False


def _is_regular(rows: str, columns: int) -> bool:
    """Whether each row has this many cells, and none is empty."""
    encoded = rows.encode(errors="replace")
    gaps = encoded.translate(_ENDS_ALIKE, _CONTENT)
    if gaps != (b"\t" * (columns - 1) + b"\n") * (len(gaps) // columns):
        return False
    return rows[0] not in "\t\n\r" and b"\n\n" not in encoded.translate(_GAPS_ALIKE)


def _two_columns(rows: str, columns: int, token_at: int, tag_at: int) -> str:
    """Empty unless the rows are regular."""
    rows = _BLANK_LINES.sub("\r", rows)
    if not rows.endswith("\r") or not _is_regular(rows, columns):
        return ""
    cells = rows.replace("\n", "\t\n\t").replace("\r", "\t\r\t").split("\t")[:-1]
    width = columns + 1
    kept = ["\t"] * (4 * (len(cells) // width))
    kept[0::4], kept[2::4], kept[3::4] = cells[token_at::width], cells[tag_at::width], cells[columns::width]
    return "".join(kept).replace("\r", "\n\n")
