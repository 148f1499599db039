"""Counts every variant of a layer against the gold. The rules are those of the consumer `spans`."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import compress

import numpy as np

from spanbench.consumers.scoring.counting_rules import COVERAGE_LEVELS, CountingRules, DocumentMatches
from spanbench.consumers.scoring.overlaps import Mentions
from spanbench.consumers.scoring.pairing import best_credits, clusters, needs_overlap
from spanbench.consumers.scoring.selection import Group, Groups, bare
from spanbench.consumers.sweeps.layer_variants import Bits, Floats, LayerVariants, distinct_columns
from spanbench.framework.model import ALTERNATIVES, GOLD, Document, Layer, Mention
from spanbench.framework.notes import Notes
from spanbench.framework.results import Counts
from spanbench.framework.variants import Variants

Candidates = list[tuple[Mention, Bits]]
# How the counts change in the variants that hold a prediction, and which those are.
Change = tuple[Counts, Bits]
_FOUND, _WRONG = Counts(1, 0, -1), Counts(0, 1, 0)


class Counting:
    """The gold of one document. Counts come as three rows: tp, fp and fn."""

    def __init__(self, rules: CountingRules, document: Document) -> None:
        self._rules, self._document, self._unheard = rules, document, Notes()
        self._gold = self._units(document.layer(GOLD) if document.has_layer(GOLD) else Layer())
        self._alternatives = self._units(document.layer(ALTERNATIVES)) if rules.alternatives else {}

    def of(self, varied: LayerVariants, matcher: str) -> Floats:
        """A column for each row of the sweep."""
        content, level, function = varied.content, self._rules.selection.level, self._rules.matchers[matcher]
        # Only then do counts add up over clusters, whichever of some duplicates a variant holds.
        by_cluster = needs_overlap(function) and getattr(function, "spans_only", False) and level not in COVERAGE_LEVELS
        if isinstance(content, Variants) and level == "document":
            counts = self._of_identifiers(content)
        elif isinstance(content, Variants) and by_cluster:
            counts = self._of_mentions(content, matcher)
        else:
            sides = ((self._gold, self._units(layer), self._alternatives) for layer in varied.layers)
            counts = np.array([DocumentMatches(self._rules, matcher, *own).total() for own in sides], np.float64).T
        return counts.take(varied.index, axis=1)

    def _of_identifiers(self, variants: Variants) -> Floats:
        rows = self._candidates(variants).items()
        changes = [(_FOUND if group in self._gold else _WRONG, row) for group, ((_, row),) in rows]
        return _summed(changes, gold=len(self._gold), width=variants.held.shape[1])

    def _of_mentions(self, variants: Variants, matcher: str) -> Floats:
        width = variants.held.shape[1]
        changes: list[Change] = []
        contested = np.zeros((3, width))
        for group, candidates in self._candidates(variants).items():
            gold, alternatives = self._gold.get(group, ()), self._alternatives.get(group, ())
            predicted = [mention for mention, _ in candidates]
            hits = best_credits(self._rules.matchers[matcher], predicted, [*gold, *alternatives], swapped=True)
            changes += [(_WRONG, row) for (_, row), hit in zip(candidates, hits, strict=True) if not hit]
            contenders = list(compress(candidates, hits))
            for golds, others, places in clusters(gold, alternatives, list(compress(predicted, hits))):
                change = partial(self._change, matcher, [gold[at] for at in golds], [alternatives[at] for at in others])
                rivals = [contenders[at] for at in places]
                if len(rivals) > 1:
                    # A cluster has few distinct selections of its predictions, and the scorer counts each once.
                    examples, kinds = distinct_columns([row for _, row in rivals], width)
                    table = np.array([change([mention for mention, row in rivals if row[at]]) for at in examples])
                    contested += table.T.take(kinds, axis=1)
                else:
                    changes += [(change([mention]), row) for mention, row in rivals]
        return contested + _summed(changes, gold=sum(map(len, self._gold.values())), width=width)

    def _change(self, matcher: str, gold: Mentions, alternatives: Mentions, predicted: Mentions) -> Counts:
        """From the counts with nothing predicted."""
        tp, fp, fn = self._rules.count(matcher, gold, predicted, alternatives)
        return Counts(tp, fp, fn - len(gold))

    def _candidates(self, variants: Variants) -> dict[Group, Candidates]:
        """What the scorer would select, with mentions that it takes for duplicates joined in one row."""
        selection = self._rules.selection
        rows: dict[Group, dict[tuple[Mention, int], Bits]] = defaultdict(dict)
        for at, (mention, row) in enumerate(zip(*variants, strict=True)):
            for group, (selected,) in selection.groups(Layer((mention,)), "", self._unheard).items():
                own, key = rows[group], (bare(selected), at if selection.keep_duplicates else 0)
                own[key] = own[key] | row if key in own else row
        return {group: [(mention, row) for (mention, _), row in own.items()] for group, own in rows.items()}

    def _units(self, layer: Layer) -> Groups:
        groups = self._rules.selection.groups(layer, self._document.id, self._unheard)
        return self._rules.units(self._document, {GOLD: groups})[GOLD]


def _summed(changes: Sequence[Change], *, gold: int, width: int) -> Floats:
    steps = np.array([step for step, _ in changes], np.float64).reshape(len(changes), 3)
    counts: Floats = steps.T @ np.array([row for _, row in changes], np.bool_).reshape(len(changes), width)
    counts[2] += gold
    return counts
