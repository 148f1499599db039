"""The files that the scoring benchmarks read: real tags, with seeded errors as predictions."""

import json
import random
import re
from itertools import accumulate, cycle
from pathlib import Path
from typing import NamedTuple

from spanbench.framework.config.locations import find_input

SOURCES = ("bc2gm-conll/train.tsv", "bc2gm-conll/devel.tsv", "bc2gm-conll/test.tsv", "jnlpba/Genia4EReval2.iob2")


class Sentence(NamedTuple):
    tokens: list[str]
    gold: list[str]
    predicted: list[str]


def tagged_sentences(tokens: int) -> list[Sentence]:
    """The sentences of BC2GM and JNLPBA, repeated until they hold this many tokens."""
    blocks = []
    for source in SOURCES:
        text = find_input(source, Path.cwd()).read_text("utf-8")
        blocks += [block for block in re.split(r"\n\s*\n", text.strip()) if not block.startswith("###MEDLINE")]
    rng, sentences, blocks_in_turn = random.Random(0), [], cycle(blocks)
    while tokens > 0:
        rows = [line.split("\t") for line in next(blocks_in_turn).split("\n")]
        gold = [row[1] for row in rows]
        sentences.append(Sentence([row[0] for row in rows], gold, with_errors(gold, rng)))
        tokens -= len(rows)
    return sentences


def one_label_sentences(tokens: int) -> list[Sentence]:
    """BC2GM's test set as often as fits (nine times in 1.3 million tokens), with 15% of its tags turned into O."""
    text = find_input("bc2gm-conll/test.tsv", Path.cwd()).read_text("utf-8")
    blocks = text.strip().split("\n\n") * max(1, tokens // text.count("\t"))
    rng, sentences = random.Random(0), []
    for block in blocks[: tokens // 20]:
        words, gold = map(list, zip(*(line.split("\t") for line in block.split("\n")), strict=True))
        sentences.append(Sentence(words, gold, ["O" if rng.random() < 0.15 else tag for tag in gold]))
    return sentences


def spans_of(tags: list[str]) -> list[tuple[int, int, str]]:
    """The mentions of valid IOB2 tags, counted in tokens."""
    runs = re.finditer("BI*", "".join(tag[0] for tag in tags))
    return [(run.start(), run.end(), tags[run.start()][2:]) for run in runs]


def with_errors(gold: list[str], rng: random.Random) -> list[str]:
    """Valid IOB2 tags in which a quarter of the mentions are missed, cut or relabelled, and some are made up."""
    tags = ["O"] * len(gold)
    for begin, end, label in spans_of(gold):
        error = rng.choice(["miss", "miss", "left", "right", "label", *["none"] * 15])
        begin, end = begin + (error == "left"), end - (error == "right")
        label = ("protein" if label != "protein" else "DNA") if error == "label" else label
        if error != "miss" and begin < end:
            tags[begin:end] = [f"B-{label}"] + [f"I-{label}"] * (end - begin - 1)
    if rng.random() < 0.2 and tags[at := rng.randrange(len(tags))] == "O":
        tags[at] = "B-GENE"
    return tags


def write_conll(folder: Path, sentences: list[Sentence], *, document: int = 0) -> tuple[Path, Path]:
    """A gold and a predicted file, with a document break every `document` sentences, or with none."""
    folder.mkdir()
    for side in ("gold", "predicted"):
        with (folder / f"{side}.conll").open("w", encoding="utf-8") as file:
            for number, sentence in enumerate(sentences):
                if document and number % document == 0:
                    file.write("-DOCSTART-\tO\n\n")
                rows = zip(sentence.tokens, getattr(sentence, side), strict=True)
                file.write("".join(f"{token}\t{tag}\n" for token, tag in rows) + "\n")
    return folder / "gold.conll", folder / "predicted.conll"


def write_jsonl(folder: Path, documents: int, *, metadata: bool = False) -> tuple[Path, Path]:
    """A gold and a predicted file in one order. Each document is a sentence, with its text on both sides."""
    folder.mkdir()
    sentences = tagged_sentences(min(1_300_000, 30 * documents))
    for side in ("gold", "predicted"):
        records = [_record(sentence.tokens, getattr(sentence, side)) for sentence in sentences]
        with (folder / f"{side}.jsonl").open("w", encoding="utf-8") as file:
            for number, record in zip(range(documents), cycle(records)):
                print(json.dumps({"id": f"d{number}", **record} | ({"year": 2000} if metadata else {})), file=file)
    return folder / "gold.jsonl", folder / "predicted.jsonl"


def _record(tokens: list[str], tags: list[str]) -> dict[str, object]:
    begins = list(accumulate((len(token) + 1 for token in tokens), initial=0))
    spans = [
        {"start": begins[first], "end": begins[after] - 1, "label": label} for first, after, label in spans_of(tags)
    ]
    return {"text": " ".join(tokens), "spans": spans}
