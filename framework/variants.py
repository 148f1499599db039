"""The fast path of a sweep: many variants of one layer, handled at once."""

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Self

from spanbench.framework.components import Engine
from spanbench.framework.model import Document, Mention

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Variants(NamedTuple):
    """One document's layer in many variants: `held[m, v]` says whether variant `v` holds `mentions[m]`."""

    mentions: Sequence[Mention]
    held: "NDArray[np.bool_]"


class VariantEngine(Engine):
    """An engine that can work on all variants of its first input together. Other engines run once a variant."""

    @property
    def gives_scores(self) -> bool:
        """If so, it runs once a variant wherever a measure or a matcher may read them."""
        return True

    def annotate_variants(self, document: Document, source: Variants) -> Variants:
        """For each variant, the spans, labels and identifiers that `annotate` gives on it.

        `document.inputs` are the engine's other inputs, which do not vary. Scores and reasons may be left out.
        """
        raise NotImplementedError(f"{type(self).__name__} does not define annotate_variants()")


class VariantCombiner(Engine):
    """A combiner that can work on many subsets of its inputs together. Other combiners run once a subset."""

    def on_subset(self, inputs: Sequence[str]) -> Self:
        """This combiner for some of the layers only, where its parameters name layers."""
        return self

    def shared_work(self) -> Hashable:
        """Combiners with one `combine_variants` that give the same here, other than None, are combined in one call."""
        return None

    @classmethod
    def combine_variants(cls, combinations: Sequence[tuple[Self, Sequence[str]]]) -> Callable[[Document], Variants]:
        """A function with a variant for each combiner and its input layers: exactly what `annotate` gives there.

        Unless they have the same `shared_work`, the combiners differ only in `threshold` and by `on_subset`.
        The function gets a document that holds every layer that any of them reads.
        """
        raise NotImplementedError(f"{cls.__name__} does not define combine_variants()")
