"""The consumer `stages`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from spanbench.consumers.scoring.spans import Spans
from spanbench.consumers.stages.variants import PipelineVariants, in_place_of
from spanbench.framework.components import Context
from spanbench.framework.config.pipeline import ConsumerStep, StepMaker
from spanbench.framework.errors import ConfigError, suggest
from spanbench.framework.notes import Notes
from spanbench.framework.oracles import GoldPart
from spanbench.framework.registry import Registry
from spanbench.framework.results import DocumentCounts, Score
from spanbench.framework.steps import Step
from spanbench.framework.tables import COUNT, Column, Row, Section, Table, by_place

_SCORE_KEYS = ("corpus", "consumer", "system", "matcher", "tp", "fp", "fn", "precision", "recall", "f1")


@dataclass(kw_only=True)
class Stages(Spans, StepMaker):
    """Score a pipeline's last layer as it is, and with each stage in turn made perfect.

    `perfect` names the stages, each with the parts of the gold that it would get right. The rest is as in `spans`.
    """

    perfect: dict[str, tuple[GoldPart, ...]]

    # For each layer that is scored: the stages that are perfect in it.
    _variants: dict[str, tuple[str, ...]] = field(default_factory=dict, init=False, repr=False)
    _oracles: dict[str, Any] = field(default_factory=dict, init=False, repr=False)

    def check(self, layers: Sequence[str], registry: Registry) -> None:
        if self.type:
            hint = "Put an `oracle` with a `type` in place of a stage, and score what follows with `spans`."
            raise ConfigError("it makes mentions perfect, and not UIMA types", key="type", hint=hint)
        if len(layers) != 1:
            raise ConfigError("it scores one layer, the last of a pipeline", hint="Name that layer under `in`.")
        if not self.perfect or not all(self.perfect.values()):
            hint = "Write it as `perfect: {tagger: [spans, labels], normalizer: identifiers}`."
            raise ConfigError("`perfect` must say what each stage would get right", key="perfect", hint=hint)
        super().check(list(dict.fromkeys([*layers, *self.perfect])), registry)
        self._oracles = {name: registry.get("engine", "oracle")(reveals=parts) for name, parts in self.perfect.items()}

    def with_steps(self, own: ConsumerStep, steps: Sequence[Step]) -> ConsumerStep:
        (last,) = own.layers
        oracles = {
            step.name: in_place_of(step, self._oracles[step.name], self.perfect[step.name])
            for step in steps
            if step.name in self.perfect
        }
        variants = PipelineVariants(steps, oracles, own.name)
        for name in self.perfect:
            if name not in oracles or name not in variants.upstream(last):
                hint = suggest(name, variants.upstream(last))
                raise ConfigError(f"'{name}' is no stage on the way to '{last}'", key="perfect", hint=hint)
            if "spans" not in self.perfect[name] and not oracles[name].inputs:
                hint = "Give it `spans` too."
                raise ConfigError(f"'{name}' reads no mentions that could be corrected", key="perfect", hint=hint)
        stages = tuple(oracles)
        # None; each alone; and then the first two, the first three and so on.
        for perfect in [(), *((stage,) for stage in stages), *(stages[:size] for size in range(2, len(stages) + 1))]:
            self._variants.setdefault(variants.layer(last, perfect), perfect)
        return replace(own, layers=tuple(self._variants), steps_run_ahead=list(variants.added.values()))

    def begin(self, context: Context) -> None:
        if not self._variants:
            raise ConfigError("`stages` cannot be inside a sweep", hint="List it under the config's own `consumers`.")
        super().begin(context)

    def end(self, context: Context) -> None:
        earlier = len(context.results.scores)
        super().end(context)
        totals = [score for score in context.results.scores[earlier:] if score.label is None]
        if totals:
            rows = self._rows(totals, context.results.document_counts[-1], context)
            context.results.add(StageSection("stages", list(rows)))

    def _rows(self, totals: Sequence[Score], counts: DocumentCounts, context: Context) -> Iterator[Row]:
        for real in (score for score in totals if score.system == context.layers[0]):
            for score in (score for score in totals if score.matcher == real.matcher):
                row = {key: getattr(score, key) for key in (*_SCORE_KEYS, "f1_low", "f1_high")}
                row["perfect"] = " + ".join(self._variants[score.system])
                row["oracle"] = context.oracles.get(score.system, "")
                low, high = self._interval_of_gain(score, real, counts)
                gain = None if score is real else score.f1 - real.f1
                yield row | {"gain": gain, "gain_low": low, "gain_high": high}

    def _interval_of_gain(self, score: Score, real: Score, counts: DocumentCounts) -> tuple[float | None, float | None]:
        if score is real or not self.resamples:
            return None, None
        from spanbench.consumers.statistics.inference import Inference

        pair = {key: counts.counts[key] for key in ((score.system, score.matcher), (real.system, real.matcher))}
        (gain,) = Inference(replace(counts, counts=pair), self.resamples, self.seed, Notes()).comparisons("bootstrap")
        return gain.ci_low, gain.ci_high


class StageSection(Section):
    def tables(self) -> Iterable[Table]:
        for rows in by_place(self.rows):
            columns = [Column("matcher"), Column("perfect", "made perfect", blank="(none)")]
            columns += [Column("oracle", "gold used"), Column("precision"), Column("recall"), Column("f1", "F1")]
            columns += [Column("gain", "gain in F1", "+.4f", whisker="gain")]
            columns += [Column(key, format=COUNT) for key in ("tp", "fp", "fn")]
            remark = "Each stage made perfect is an oracle, which writes the gold. Gains do not add up."
            if any(row["gain_low"] is not None for row in rows):
                remark += " Brackets hold 95% bootstrap intervals, which are paired for the gains."
            yield Table(
                f"{rows[0]['corpus']}, {rows[0]['consumer']}: '{rows[0]['system']}' with its stages made perfect",
                [{**row, "perfect": row["perfect"] or None} for row in rows],
                columns=columns,
                remark=remark,
                quotes_corpus=False,
            )
