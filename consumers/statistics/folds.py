"""The folds in which a choice is cross-validated: a sweep's best row, or a best threshold."""

import random
from collections.abc import Iterator


def shuffled_folds(folds: int, seed: int) -> Iterator[int]:
    """The fold of each document in turn. The first round is in order, so a small corpus fills the first folds."""
    generator = random.Random(seed)
    yield from range(folds)
    while True:
        # Only `random()` is promised to give the same numbers in every version of Python.
        yield from sorted(range(folds), key=lambda _: generator.random())
