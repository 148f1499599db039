"""One document's layer in all the rows of a sweep. Rows that agree share one variant."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import cast

import numpy as np
from numpy.typing import NDArray

from spanbench.framework.model import Layer, Mention, Relation
from spanbench.framework.variants import Variants

Bits = NDArray[np.bool_]
Numbers = NDArray[np.int64]
Floats = NDArray[np.float64]
# The layer of an engine that failed on the document, or that reads one that did.
LOST = Layer(answered=False)


@dataclass(frozen=True, eq=False)
class LayerVariants:
    """Row `r` has the variant `index[r]`. Variants are whole layers or, on the fast path, columns of a matrix."""

    content: Variants | list[Layer]
    index: Numbers
    # The rows in which this layer, or one that it is made from, is unanswered.
    gaps: Bits
    # The column of the matrix that stands for LOST.
    lost: int | None = None

    @classmethod
    def constant(cls, layer: Layer, rows: int) -> "LayerVariants":
        return cls([layer], np.zeros(rows, np.int64), np.full(rows, layer.unanswered > 0))

    @classmethod
    def of_layers(cls, layers: Iterable[Layer], index: Numbers, gaps: Bits) -> "LayerVariants":
        """`layers` may repeat; each is kept once."""
        distinct: list[Layer] = []
        positions: dict[object, int] = {}
        renumbered = []
        for layer in layers:
            # External annotations cannot be hashed, so layers that have some stay apart.
            key = object() if layer.external is not None else (layer.mentions, layer.relations, layer is LOST)
            renumbered.append(positions.setdefault(key, len(distinct)))
            if renumbered[-1] == len(distinct):
                distinct.append(layer)
        return cls(distinct, np.array(renumbered, np.int64)[index], gaps)

    @cached_property
    def layers(self) -> list[Layer]:
        if not isinstance(self.content, Variants):
            return self.content
        mentions, held = self.content
        columns = enumerate(held.T.tolist())
        return [LOST if at == self.lost else Layer(tuple(compress(mentions, column))) for at, column in columns]

    @property
    def only(self) -> Layer | None:
        """The layer, if it is whole and the same in every row."""
        return self.content[0] if isinstance(self.content, list) and len(self.content) == 1 else None

    def mentions(self) -> Iterable[Mention]:
        """Those that some row holds, perhaps with repeats."""
        if isinstance(self.content, Variants):
            return compress(self.content.mentions, cast(Bits, self.content.held.any(axis=1)))
        return (mention for layer in self.content for mention in layer.mentions)

    def relations(self) -> Iterable[Relation]:
        """Likewise. The fast path has none."""
        layers = [] if isinstance(self.content, Variants) else self.content
        return (relation for layer in layers for relation in layer.relations)


def distinct_columns(rows: Sequence[Bits] | Bits, width: int) -> tuple[Numbers, Numbers]:
    """One column of each kind, and the kind of every column. Columns are compared as bitmasks, a word at a time."""
    rows = list({row.tobytes(): row for row in rows}.values())
    # A word holds the kind so far, and then as many more rows as fit.
    step = 62 - width.bit_length()
    first, kinds = np.zeros(1, np.int64), np.zeros(width, np.int64)
    for begin in range(0, len(rows), step):
        for row in rows[begin : begin + step]:
            kinds <<= 1
            kinds |= row
        first, kinds = _renumbered(kinds)
    return first, kinds


def joint_variants(inputs: Sequence[LayerVariants], width: int) -> tuple[Numbers, Numbers]:
    """One row for each way in which the inputs' variants occur together, and the way of every row."""
    first, kinds = np.zeros(1, np.int64), np.zeros(width, np.int64)
    for varied in inputs:
        if varied.only is None:
            first, kinds = _renumbered(kinds * (int(varied.index.max()) + 1) + varied.index)
    return first, kinds


def _renumbered(keys: Numbers) -> tuple[Numbers, Numbers]:
    if keys.max() < len(keys):  # Small keys need no sorting.
        kinds = (np.cumsum(np.bincount(keys) > 0) - 1)[keys]
    else:
        kinds = np.unique(keys, return_inverse=True)[1].astype(np.int64, copy=False)
    examples = np.empty(kinds.max() + 1, np.int64)
    examples[kinds] = np.arange(len(keys))
    return examples, kinds


def merged(parts: Iterable[tuple[slice, Variants]], width: int) -> Variants:
    """Matrices that each fill some of the columns, as one, with its mentions in the order of a layer."""
    parts = list(parts)
    mentions = sorted({mention for _, part in parts for mention in part.mentions})
    positions = {mention: at for at, mention in enumerate(mentions)}
    held = np.zeros((len(mentions), width), np.bool_)
    for columns, part in parts:
        held[[positions[mention] for mention in part.mentions], columns] = part.held
    return Variants(mentions, held)
