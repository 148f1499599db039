"""Makes one document's layers for all the rows of a sweep, each distinct piece of work once."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from types import MethodType
from typing import cast

import numpy as np

from spanbench.consumers.sweeps.layer_variants import LOST, LayerVariants, distinct_columns, joint_variants, merged
from spanbench.consumers.sweeps.sweep import COMBINED, Combination, Setting, Sweep
from spanbench.framework.checks import checked_mention
from spanbench.framework.components import Engine
from spanbench.framework.errors import wrap_errors
from spanbench.framework.input.answers.remarks import UNPARSABLE
from spanbench.framework.model import GOLD, Document, Layer
from spanbench.framework.notes import Notes
from spanbench.framework.running.by_sentence import RunStep, has_unrelated_sentences, run_by_sentence
from spanbench.framework.running.execution import engine_view, finish_layer, run_engine
from spanbench.framework.steps import Step
from spanbench.framework.variants import VariantCombiner, VariantEngine, Variants

# Combinations are taken in blocks, so that the matrix of a long document stays small.
_BLOCK = 16_384
_BATCH = 500


def has_fast_path(engine: Engine | None, hook: str) -> bool:
    """False for a subclass that changes how to annotate, and merely inherits the hook."""
    if not isinstance(engine, VariantCombiner | VariantEngine):
        return False
    for kind in type(engine).__mro__:
        if hook in vars(kind):
            return kind not in (VariantCombiner, VariantEngine)
        if "annotate" in vars(kind) or "annotate_batch" in vars(kind):
            break
    return False


def _shared_work(row: Combination) -> object:
    combiner = cast(VariantCombiner, row.engine)
    work = combiner.shared_work()
    return row.combiner if work is None else (cast(MethodType, combiner.combine_variants).__func__, work)


class Block:
    """Neighbouring combinations, all on the fast path or all on the plain one."""

    def __init__(self, begin: int, combinations: Sequence[Combination], *, fast: bool) -> None:
        self.begin, self.combinations = begin, combinations
        taggers = dict.fromkeys(name for row in combinations for name in row.taggers)
        self.members = {name: np.array([name in row.taggers for row in combinations]) for name in taggers}
        self.parts = []
        at = 0
        for _, group in groupby(combinations if fast else (), key=_shared_work):
            rows = [(cast(VariantCombiner, row.engine), row.taggers) for row in group]
            read = tuple(dict.fromkeys(name for _, names in rows for name in names))
            step = Step(COMBINED, rows[0][0], read)
            self.parts.append((slice(at, at + len(rows)), step, type(rows[0][0]).combine_variants(rows)))
            at += len(rows)

    def __len__(self) -> int:
        return len(self.combinations)


def blocks_of(sweep: Sweep) -> Iterator[Block]:
    begin = 0
    runs = groupby(sweep.combinations, key=lambda row: sweep.fast and has_fast_path(row.engine, "combine_variants"))
    for fast, group in runs:
        rows = list(group)
        for at in range(0, len(rows), _BLOCK):
            yield Block(begin + at, rows[at : at + _BLOCK], fast=fast)
        begin += len(rows)


class LayerMaker:
    """The layers of one document in one block. A layer is made again only if its engine or an input changed."""

    def __init__(
        self, sweep: Sweep, block: Block, document: Document, run: RunStep, *, with_scores: Container[str]
    ) -> None:
        """`run` runs all engines but combiners. `with_scores` are the layers whose scores a scorer may read."""
        self._run_step, self._with_scores = run, with_scores
        self._sweep, self._block, self._document = sweep, block, document
        # Each engine with each kind of note that it made.
        self.noted: set[tuple[str, str]] = set()
        self._given: dict[str, LayerVariants] = {}
        self._latest: dict[str, tuple[Step | None, list[LayerVariants], LayerVariants]] = {}

    def get(self, name: str, setting: Setting) -> LayerVariants:
        step = setting.steps.get(name)
        if name == COMBINED and self._sweep.taggers:
            names: Iterable[str] = self._block.members
        elif step is None or name in setting.run_ahead:
            return self._from_pipeline(setting.run_ahead.get(name, name))
        else:
            names = step.inputs
        named = {layer: self.get(layer, setting) for layer in names}
        latest = self._latest.get(name)
        if latest is None or latest[0] is not step or latest[1] != list(named.values()):
            made = self._combined(named) if step is None else self._made(step, named, setting)
            latest = self._latest[name] = step, list(named.values()), made
        return latest[2]

    def _from_pipeline(self, name: str) -> LayerVariants:
        if name not in self._given:
            layer = self._document.layer(name) if self._document.has_layer(name) else Layer()
            # As in a pipeline, a failure spreads downstream, and a gap in stored or parsed answers does not.
            unparsable = any(kind.endswith(UNPARSABLE) for kind, _ in layer.notes)
            failed = not (layer.answered or unparsable or name in self._sweep.stored)
            self._given[name] = LayerVariants.constant(LOST if failed else layer, len(self._block))
        return self._given[name]

    def _combined(self, taggers: Mapping[str, LayerVariants]) -> LayerVariants:
        block = self._block
        layers = {name: varied.layers[0] for name, varied in taggers.items()}
        document = self._holding(layers)
        gaps, lost = np.zeros(len(block), np.bool_), np.zeros(len(block), np.bool_)
        for name, members in block.members.items():
            gaps |= members & taggers[name].gaps
            lost |= members & (layers[name] is LOST)
        if not block.parts:
            steps = (Step(COMBINED, cast(Engine, row.engine), row.taggers) for row in block.combinations)
            made = (LOST if no else self._run(step, [document])[0] for step, no in zip(steps, lost, strict=True))
            return LayerVariants.of_layers(made, np.arange(len(block)), gaps)
        parts = []
        for columns, step, combine in block.parts:
            view = engine_view(document, step)
            with wrap_errors(f"engine '{COMBINED}', on document '{document.id}',"):
                parts.append((columns, combine(view)))
            self._note(COMBINED, view._notes)
        mentions, held = merged(parts, len(block))
        held &= ~lost
        first, index = distinct_columns([lost, *held], len(block))
        held = held.take(first, axis=1)
        used = np.flatnonzero(held.any(axis=1))
        variants = Variants([mentions[at] for at in used.tolist()], held[used])
        return LayerVariants(variants, index, gaps, int(index[lost.argmax()]) if lost.any() else None)

    def _made(self, step: Step, named: Mapping[str, LayerVariants], setting: Setting) -> LayerVariants:
        inputs, rows = list(named.values()), len(self._block)
        gaps = np.zeros(rows, np.bool_)
        for varied in inputs:
            gaps |= varied.gaps
        if (
            inputs
            and isinstance(inputs[0].content, Variants)
            and all(other.only is not None and other.only is not LOST for other in inputs[1:])
            and has_fast_path(step.engine, "annotate_variants")
            and not has_unrelated_sentences(self._document)
            and self._is_only_counted(step, setting)
        ):
            source = inputs[0]
            return LayerVariants(self._run_on_variants(step, inputs[0].content, named), source.index, gaps, source.lost)
        first, index = joint_variants(inputs, rows)
        made = []
        for begin in range(0, len(first), _BATCH):
            cases = [
                {name: varied.layers[varied.index[row]] for name, varied in named.items()}
                for row in first[begin : begin + _BATCH]
            ]
            whole = [all(layer is not LOST for layer in case.values()) for case in cases]
            answers = iter(self._run(step, [self._holding(case) for case, ok in zip(cases, whole, strict=True) if ok]))
            made += [next(answers) if ok else LOST for ok in whole]
        return LayerVariants.of_layers(made, index, gaps)

    def _is_only_counted(self, made: Step, setting: Setting) -> bool:
        """Variants may lack scores and reasons, so nothing that could use those may read them."""
        if made.name in self._with_scores and cast(VariantEngine, made.engine).gives_scores:
            return False
        return not any(made.name in step.inputs for step in setting.steps.values()) and all(
            step.name in self._sweep.scoring for step in self._sweep.consumers if made.name in step.layers
        )

    def _run_on_variants(self, step: Step, source: Variants, named: Mapping[str, LayerVariants]) -> Variants:
        others = step.inputs[1:]
        document = self._holding({name: named[name].layers[0] for name in others})
        view = engine_view(document, Step(step.name, step.engine, others))
        with wrap_errors(f"engine '{step.name}', on document '{view.id}',"):
            mentions, held = cast(VariantEngine, step.engine).annotate_variants(view, source)
            if held.shape != (len(mentions), source.held.shape[1]):
                raise ValueError(f"its matrix has the shape {held.shape}, for {len(mentions)} mentions")
            mentions = [checked_mention(mention, len(view.text) if view.has_text else None) for mention in mentions]
        self._note(step.name, view._notes)
        kept = [at for at, mention in enumerate(mentions) if step.labels.dropped(mention) is None]
        held = held[kept].astype(np.bool_, copy=False)
        if (lost := named[step.inputs[0]].lost) is not None:
            held[:, lost] = False
        return Variants(step.labels.apply(mentions, Notes()), held)

    def _run(self, step: Step, documents: Sequence[Document]) -> list[Layer]:
        # There is a combiner for each of up to 100,000 rows: too many to send to workers one by one.
        run = run_engine if step.name == COMBINED and self._sweep.taggers else self._run_step
        layers = run_by_sentence(step, documents, run) if documents else []
        for layer in layers:
            self._note(step.name, layer.notes)
        return [finish_layer(step, layer, Notes()) for layer in layers] if step.labels else layers

    def _holding(self, layers: Mapping[str, Layer]) -> Document:
        # For an oracle. No other engine's view shows it.
        document = self._document.view(filter(self._document.has_layer, [GOLD]))
        for name, layer in layers.items():
            document.add_layer(name, layer)
        return document

    def _note(self, engine: str, notes: Iterable[tuple[str, str]]) -> None:
        self.noted.update((engine, kind) for kind, _ in notes)
