"""Engines that must see every text of a corpus before they can answer for one."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from spanbench.framework.components import Engine
from spanbench.framework.costs import Cost
from spanbench.framework.errors import ConfigError
from spanbench.framework.input.corpus import OpenCorpus
from spanbench.framework.model import Document, Mention
from spanbench.framework.notes import Notes
from spanbench.framework.running.execution import annotate, engine_view
from spanbench.framework.steps import LIST_IT_OUTSIDE, Step

if TYPE_CHECKING:
    from cassis import TypeSystem


class CorpusEngine(Engine):
    """An engine that gets all of a corpus's texts at once, and no layer.

    It runs in the main process, before the other engines. Its layer is never cached, since what it says of one
    document depends on all the others.
    """

    def check(self, inputs: Sequence[str]) -> None:
        if inputs:
            raise ConfigError("an engine for a whole corpus reads no other layer", hint="Remove its `in`.")

    def annotate_corpus(self, documents: Sequence[Document]) -> Iterable[Iterable[Mention]]:
        """Yield the mentions of each document in turn."""
        raise NotImplementedError(f"{type(self).__name__} does not define annotate_corpus()")

    def annotate(self, document: Document) -> Iterable[Mention]:
        # Given part of a corpus, it would answer with other scores and no sign of it.
        raise ConfigError(
            f"{type(self).__name__} needs the whole corpus, so it cannot run on a part, as inside an aggregate",
            hint=LIST_IT_OUTSIDE,
        )


@dataclass(frozen=True)
class _InOneBatch(Engine):
    """Lets a corpus engine be held to the contract of all engines."""

    engine: CorpusEngine

    def type_system(self) -> "TypeSystem | None":
        return self.engine.type_system()

    def annotate_batch(self, documents: Sequence[Document]) -> Iterable[Iterable[Mention]]:
        return self.engine.annotate_corpus(documents)


def add_corpus_layers(steps: Iterable[Step], corpus: OpenCorpus, notes: Notes) -> None:
    """Run those of the steps that need the whole corpus."""
    for step in steps:
        if isinstance(step.engine, CorpusEngine):
            whole = replace(step, engine=_InOneBatch(step.engine), inputs=())
            views, began = [engine_view(document, whole) for document in corpus], time.perf_counter()
            layers = annotate(whole, views, notes)
            share = Cost((time.perf_counter() - began) / max(1, len(layers)))
            corpus.add_layers(step.name, [layer._replace(cost=share) for layer in layers])
