"""NLTK's Brill tagger as a function for the engine `python`. prepare.py copies this file beside its model."""

import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from nltk.tag import BrillTagger, RegexpTagger, UnigramTagger
from nltk.tag.brill import Pos, Word
from nltk.tbl import Rule

MODEL = "model.json"
_TOKEN = re.compile(r"\w+|\S")
# For a word that training lacks: letters and then a digit, or a capital after the first letter.
_GUESSES = [(r"[^\W\d].*\d|.+[A-Z]", "B"), (r".", "O")]
_FEATURES = {"Pos": Pos, "Word": Word}


def token_spans(text: str) -> list[tuple[int, int]]:
    return [hit.span() for hit in _TOKEN.finditer(text)]


def first_guess(words: dict[str, str]) -> UnigramTagger:
    """The tagger that the rules correct: each word's commonest tag."""
    return UnigramTagger(model=words, backoff=RegexpTagger(_GUESSES))


def save(words: dict[str, str], rules: list[Rule], folder: Path) -> None:
    rows = [rule.encode_json_obj() for rule in rules]
    for row in rows:
        row["conditions"] = [(type(kind).__name__, kind.positions, value) for kind, value in row["conditions"]]
    (folder / MODEL).write_text(json.dumps({"words": words, "rules": rows}), encoding="utf-8")


@cache
def _tagger() -> BrillTagger:
    model = json.loads(Path(__file__).with_name(MODEL).read_bytes())
    for row in model["rules"]:
        row["conditions"] = [(_FEATURES[kind](positions), value) for kind, positions, value in row["conditions"]]
    return BrillTagger(first_guess(model["words"]), map(Rule.decode_json_obj, model["rules"]))


def find_genes(text: str) -> Iterator[tuple[int, int, str]]:
    """Each run of tags that starts with B, or with an I that continues nothing."""
    tokens = token_spans(text)
    tags = [tag for _, tag in _tagger().tag([text[begin:end] for begin, end in tokens])]
    for run in re.finditer("[BI]I*", "".join(tags)):
        yield tokens[run.start()][0], tokens[run.end() - 1][1], "GENE"
