"""Counts every variant of a layer against the gold. The rules are those of the consumer `spans`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from spanbench.consumers.scoring import matchers
from spanbench.consumers.scoring.evaluation import Groups, Rules
from spanbench.consumers.scoring.pairing import have_match
from spanbench.consumers.scoring.selection import Group
from spanbench.consumers.sweeps.varied import Bits, Numbers, Varied, distinct_columns
from spanbench.framework.model import ALTERNATIVES, GOLD, Document, Layer, Mention
from spanbench.framework.notes import Notes
from spanbench.framework.sweeps.variants import Variants

# These only match mentions whose outer edges overlap, so counts add up over clusters. A plugin's need not.
_LOCAL = (matchers.strict, matchers.sloppy, matchers.left, matchers.right, matchers.either)
# In a cluster up to this size, a variant's bitmask is small enough to index a table.
_TABLE_BITS = 10

Candidates = list[tuple[Mention, Bits]]


class Counting:
    """The gold of one document. Counts come as three rows: tp, fp and fn."""

    def __init__(self, rules: Rules, document: Document) -> None:
        self._rules, self._id, self._unheard = rules, document.id, Notes()
        gold = document.layer(GOLD) if document.has_layer(GOLD) else Layer()
        self._by_document = rules.selection.level == "document"
        self._gold_ids = self._identifiers(gold) if self._by_document else set()
        self._gold = {} if self._by_document else self._groups(gold)
        self._alternatives = self._groups(document.layer(ALTERNATIVES)) if rules.alternatives else {}

    def of(self, varied: Varied, matcher: str) -> Numbers:
        """A column for each row of the sweep."""
        content = varied.content
        if isinstance(content, Variants) and self._by_document:
            counts = self._of_identifiers(content)
        elif isinstance(content, Variants) and self._rules.matchers[matcher] in _LOCAL:
            counts = self._of_mentions(content, matcher)
        else:
            counts = np.array([self._of_layer(layer, matcher) for layer in varied.layers], np.int64).T
        return counts.take(varied.index, axis=1)

    def _of_layer(self, layer: Layer, matcher: str) -> Sequence[int]:
        if self._by_document:
            ids = self._identifiers(layer)
            return len(ids & self._gold_ids), len(ids - self._gold_ids), len(self._gold_ids - ids)
        return self._total(matcher, self._gold, self._groups(layer), self._alternatives)

    def _of_identifiers(self, variants: Variants) -> Numbers:
        rows: dict[str, Bits] = {}
        for mention, row in zip(*variants, strict=True):
            for identifier in self._identifiers(Layer((mention,))):
                rows[identifier] = rows[identifier] | row if identifier in rows else row
        counts = np.zeros((3, variants.held.shape[1]), np.int64)
        for identifier, row in rows.items():
            counts[0 if identifier in self._gold_ids else 1] += row
        counts[2] = len(self._gold_ids) - counts[0]
        return counts

    def _of_mentions(self, variants: Variants, matcher: str) -> Numbers:
        width = variants.held.shape[1]
        counts = np.zeros((3, width), np.int64)
        by_group = self._candidates(variants)
        for group in self._gold.keys() | by_group.keys():
            gold, alternatives = self._gold.get(group, ()), self._alternatives.get(group, ())
            candidates = by_group.get(group, [])
            predicted = [mention for mention, _ in candidates]
            hits = have_match(self._rules.matchers[matcher], predicted, [*gold, *alternatives], swapped=True)
            contenders = []
            for candidate, hit in zip(candidates, hits, strict=True):
                if hit:
                    contenders.append(candidate)
                else:
                    counts[1] += candidate[1]
            for cluster in _clusters(gold, alternatives, contenders):
                counts += self._of_cluster(matcher, group, *cluster, width=width)
        return counts

    def _of_cluster(
        self, matcher: str, group: Group, gold: list[Mention], others: list[Mention], rivals: Candidates, *, width: int
    ) -> Numbers:
        """A cluster has few distinct selections of its predictions, and the scorer counts each of them once."""
        if not rivals:
            return np.array([[0], [0], [len(gold)]], np.int64)
        if len(rivals) <= _TABLE_BITS:
            kinds = rivals[0][1].astype(np.int64)
            for bit, (_, row) in enumerate(rivals[1:], 1):
                kinds |= row.astype(np.int64) << bit
            selections = {
                mask: [mention for bit, (mention, _) in enumerate(rivals) if mask >> bit & 1]
                for mask in np.flatnonzero(np.bincount(kinds)).tolist()
            }
        else:
            first, kinds = distinct_columns([row for _, row in rivals], width)
            selections = {kind: [mention for mention, row in rivals if row[at]] for kind, at in enumerate(first)}
        table = np.zeros((3, max(selections) + 1), np.int64)
        for kind, predicted in selections.items():
            table[:, kind] = self._total(matcher, {group: gold}, {group: predicted}, {group: others})
        return table.take(kinds, axis=1)

    def _candidates(self, variants: Variants) -> dict[Group, Candidates]:
        """What the scorer would select, with mentions that it takes for duplicates joined in one row."""
        apart = self._rules.selection.keep_duplicates
        rows: dict[tuple[Group, Mention, int], Bits] = {}
        for at, (mention, row) in enumerate(zip(*variants, strict=True)):
            for group, (selected,) in self._groups(Layer((mention,))).items():
                key = group, selected, at if apart else 0
                rows[key] = rows[key] | row if key in rows else row
        by_group = defaultdict(list)
        for (group, mention, _), row in rows.items():
            by_group[group].append((mention, row))
        return by_group

    def _total(self, matcher: str, gold: Groups, predicted: Groups, alternatives: Groups) -> Sequence[int]:
        counts = [counts for _, counts in self._rules.count(matcher, gold, predicted, alternatives)]
        return counts[0] if len(counts) == 1 else [sum(column) for column in zip((0, 0, 0), *counts, strict=True)]

    def _groups(self, layer: Layer) -> Groups:
        return self._rules.selection.groups(layer, self._id, self._unheard)

    def _identifiers(self, layer: Layer) -> set[str]:
        return self._rules.selection.identifiers(layer, self._unheard)


def _clusters(
    gold: Sequence[Mention], alternatives: Sequence[Mention], candidates: Candidates
) -> Iterator[tuple[list[Mention], list[Mention], Candidates]]:
    """Split where no mention reaches across."""
    sides = gold, alternatives, [mention for mention, _ in candidates]
    clusters: list[tuple[list[int], ...]] = []
    reach = -1
    placed = [(m.begin, m.end, side, at) for side, mentions in enumerate(sides) for at, m in enumerate(mentions)]
    for begin, end, side, at in sorted(placed):
        if begin >= reach:
            clusters.append(([], [], []))
        clusters[-1][side].append(at)
        reach = max(reach, end)
    for golds, others, rivals in clusters:
        yield [gold[at] for at in golds], [alternatives[at] for at in others], [candidates[at] for at in rivals]
