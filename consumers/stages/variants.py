"""Copies of a pipeline in which oracles stand in for some of its stages."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from spanbench.framework.labels import LabelRules
from spanbench.framework.steps import GoldEngine, Step, upstream_of


class PipelineVariants:
    """`added` gathers the steps that they need. A layer that no oracle reaches is the pipeline's own."""

    def __init__(self, steps: Sequence[Step], oracles: Mapping[str, Step], owner: str) -> None:
        self._steps, self._oracles, self._owner = {step.name: step for step in steps}, oracles, owner
        self.added: dict[str, Step] = {}

    def layer(self, name: str, perfect: Sequence[str]) -> str:
        """The name under which the pipeline has this layer, with these stages made perfect."""
        reached = self.upstream(name, perfect)
        effective = [stage for stage in perfect if stage in reached]
        if not effective:
            return name
        own_name = f"{name}@{self._owner}.{'+'.join(effective)}"
        if own_name not in self.added:
            step = self._step(name, perfect)
            sources = tuple(self.layer(source, perfect) for source in step.inputs)
            self.added[own_name] = replace(step, name=own_name, sources=sources)
        return own_name

    def upstream(self, name: str, perfect: Sequence[str] = ()) -> set[str]:
        """The layer, and all that it is made from."""
        return upstream_of([name], {each: self._step(each, perfect).inputs for each in self._steps})

    def _step(self, name: str, perfect: Sequence[str]) -> Step:
        return self._oracles[name] if name in perfect else self._steps[name]


def in_place_of(stage: Step, oracle: GoldEngine, parts: Sequence[str]) -> Step:
    """The oracle reads what the stage does, unless it finds the mentions itself. The gold's labels need no map."""
    labels = stage.labels
    if "labels" in parts:
        labels = LabelRules(only=labels.only)
    elif "spans" in parts:
        labels = LabelRules()
    return Step(stage.name, oracle, () if "spans" in parts else stage.inputs, labels=labels)
