"""What a measure counts in every row of a sweep, summed by fold."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from spanbench.consumers.scoring.counting_rules import CountingRules
from spanbench.consumers.scoring.evaluation import Evaluation
from spanbench.consumers.scoring.measuring import MeasureTally, compute
from spanbench.consumers.statistics.measure_inference import compute_rows
from spanbench.consumers.sweeps.layer_variants import Floats, Numbers
from spanbench.framework.components import Context
from spanbench.framework.measures import MatchMeasure, Measure
from spanbench.framework.model import RESERVED_LAYERS, Document, Layer
from spanbench.framework.notes import Notes


def count_variants(
    rules: CountingRules, document: Document, variants: Sequence[Layer], context: Context, *, by_sentence: bool
) -> dict[tuple[str, str | None], list[MeasureTally]]:
    """A tally for each variant, by measure and matcher. The scorer itself counts, so that its values come out."""
    systems = document.copy(without=document.layers.keys() - RESERVED_LAYERS)
    for at, layer in enumerate(variants):
        systems.add_layer(str(at), layer)
    if not any(isinstance(measure, MatchMeasure) for measure in rules.measures.values()):
        rules = replace(rules, matchers={})
    quiet = replace(context, layers=tuple(map(str, range(len(variants)))), notes=Notes())
    evaluation = Evaluation(rules, quiet, measures_only=True)
    evaluation.add(systems, by_sentence=by_sentence)
    tallies = defaultdict(list)
    for tally in evaluation.measure_tallies:
        tallies[tally.name, tally.matcher].append(tally)
    return tallies


class MeasureSums:
    def __init__(self, name: str, measure: Measure, *, folds: int, rows: int) -> None:
        self.name, self.measure, self._rows = name, measure, rows
        self._by_fold: list[dict[Hashable, Floats]] = [defaultdict(lambda: np.zeros(rows)) for _ in range(folds)]
        self._constant: set[Hashable] | None = None

    def add(self, tallies: Sequence[MeasureTally], index: Numbers, fold: int, rows: slice) -> None:
        """Each of `rows` has the tally that `index` gives it."""
        totals = [tally.totals() for tally in tallies]
        for key in dict.fromkeys(key for own in totals for key in own):
            self._by_fold[fold][key][rows] += np.array([own[key] for own in totals], np.float64)[index]
        constant = set.intersection(*(tally.constant_keys() for tally in tallies))
        self._constant = constant if self._constant is None else self._constant & constant

    def values(self, *, without: int | None = None) -> dict[str, Floats]:
        """Of each row, on all folds or on all but one."""
        folds = [sums for fold, sums in enumerate(self._by_fold) if fold != without]
        columns = {key: at for at, key in enumerate(dict.fromkeys(key for sums in folds for key in sums))}
        totals = np.zeros((len(columns), self._rows))
        for sums in folds:
            for key, counts in sums.items():
                totals[columns[key]] += counts
        with np.errstate(divide="ignore", invalid="ignore"):
            return compute_rows(self.name, self.measure, list(columns), self._constant or (), totals.T)

    def pooled(self, chosen: Sequence[int]) -> dict[str, float]:
        """The values if each fold takes its counts from the row that was chosen for it."""
        totals: Counter[Hashable] = Counter()
        for sums, row in zip(self._by_fold, chosen, strict=False):
            totals.update({key: counts[row] for key, counts in sums.items()})
        return compute(self.name, self.measure, totals, self._constant or ())
