"""How well `--suspects` finds errors in the gold: damage 2% of tmVar 3's genes, and look for them.

    SPANBENCH_DATA=... python benchmarks/suspect_gold.py [--seeds 5]

The systems are the seven published taggers. A suspect is a hit if it overlaps a damaged place. The corpus's own errors
are not known, so a suspect that points at one counts against precision.
"""

import argparse
import random
import re
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import spanbench
from spanbench import Document, Mention
from spanbench.framework.config.locations import find_input

SHARE = 0.02
KINDS = ("dropped", "widened", "added")
_WORD = re.compile(r"\w+")


class Damage(NamedTuple):
    kind: str
    document: str
    begin: int
    end: int

    def is_under(self, suspect: dict[str, Any]) -> bool:
        return suspect["document"] == self.document and suspect["begin"] < self.end and self.begin < suspect["end"]


def damaged(documents: Sequence[Document], seed: int) -> tuple[list[Document], list[Damage]]:
    """In turn, a mention is dropped, one is widened by a word, and a word outside all mentions is marked."""
    chance = random.Random(seed)
    gold = {document.id: list(document.gold) for document in documents}
    mentions = [(document, mention) for document in documents for mention in document.gold]
    damages = []
    for number, (document, mention) in enumerate(chance.sample(mentions, round(SHARE * len(mentions)))):
        kind, words = KINDS[number % len(KINDS)], [word.span() for word in _WORD.finditer(document.text)]
        begin, end = mention.begin, mention.end
        if kind == "widened":
            before = [(first, end) for first, _ in words if first < begin][-1:]
            after = [(begin, last) for _, last in words if last > end][:1]
            begin, end = chance.choice(before + after)
        if kind == "added":
            marked = [*document.gold, *gold[document.id]]
            begin, end = chance.choice([(b, e) for b, e in words if not any(b < m.end and m.begin < e for m in marked)])
        else:
            gold[document.id].remove(mention)
        if kind != "dropped":
            gold[document.id].append(Mention(begin, end, mention.label))
        damages.append(Damage(kind, document.id, begin, end))
    return [Document(document.id, document.text, gold=gold[document.id]) for document in documents], damages


def suspects_of(documents: Sequence[Document], corpus: Path) -> list[dict[str, Any]]:
    gold = [{"id": d.id, "text": d.text, "spans": [[m.begin, m.end, m.label] for m in d.gold]} for d in documents]
    systems = sorted((corpus / "predictions").iterdir())
    results = spanbench.score(
        gold, *systems, suspects=True, match="strict", map={"gene": "Gene"}, only=["Gene"], trust_offsets=True
    )
    return list(results.sections["suspects"])


def figures(suspects: Sequence[dict[str, Any]], damages: Sequence[Damage]) -> list[float]:
    """Precision, recall, and the recall of each kind."""
    hits = sum(any(damage.is_under(suspect) for damage in damages) for suspect in suspects)
    found = [(damage.kind, any(map(damage.is_under, suspects))) for damage in damages]
    by_kind = [fmean(hit for own, hit in found if own == kind) for kind in KINDS]
    return [hits / len(suspects), fmean(hit for _, hit in found), *by_kind]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    seeds = range(parser.parse_args().seeds)
    corpus = find_input("tmvar3", Path.cwd())
    documents = list(spanbench.read(corpus / "goldstandard.txt", only=["Gene"]))
    trials = [(suspects_of(gold, corpus), damages) for gold, damages in (damaged(documents, seed) for seed in seeds)]
    size, listed = len(trials[0][1]), fmean(len(suspects) for suspects, _ in trials)
    print(f"{size} of {sum(len(document.gold) for document in documents)} mentions damaged, with {len(seeds)} seeds.")
    print(f"Suspects: {listed:.0f} on average, and {len(suspects_of(documents, corpus))} in the undamaged gold.\n")
    print("| Order | Top | Precision (range) | Recall (range) | " + " | ".join(map(str.capitalize, KINDS)) + " |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    # For comparison: by the share of the votes alone, with ties in random order.
    by_votes = [
        (sorted(random.Random(seed).sample(rows, len(rows)), key=lambda row: -row["votes"] / row["systems"]), damages)
        for seed, (rows, damages) in zip(seeds, trials, strict=True)
    ]
    for order, ranked, tops in (("sureness", trials, (20, 50, size, 200, None)), ("votes alone", by_votes, (20, size))):
        for top in tops:
            columns = list(zip(*(figures(rows[:top], damages) for rows, damages in ranked), strict=True))
            cells = [f"{fmean(own):.2f} ({min(own):.2f}-{max(own):.2f})" for own in columns[:2]]
            cells += [f"{fmean(own):.2f}" for own in columns[2:]]
            print(f"| {order} | {top or 'all'} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
