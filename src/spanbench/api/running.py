"""Planning and running configs."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from spanbench.api.executing import execute
from spanbench.api.plugins import PathLike, make_registry
from spanbench.consumers.sweeps.consumer import Sweeper
from spanbench.framework.config.includes import find_config
from spanbench.framework.config.loading import load_pipeline
from spanbench.framework.config.locations import shipped_configs
from spanbench.framework.config.pipeline import Pipeline
from spanbench.framework.input.corpus import open_corpus
from spanbench.framework.model import RESERVED_LAYERS
from spanbench.framework.notes import Notes
from spanbench.framework.results import Results
from spanbench.framework.running.planned_calls import PlannedCalls, plan_calls
from spanbench.framework.running.runner import Progress, open_corpora
from spanbench.framework.running.tagging import Tagging
from spanbench.framework.storage.manifest import changed_inputs


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What a run would do."""

    # The number of documents in each corpus.
    corpora: dict[str, int]
    # The layers that each engine reads, in the order in which the engines run.
    engines: dict[str, tuple[str, ...]]
    # The layers that each consumer looks at.
    consumers: dict[str, tuple[str, ...]]
    # The number of rows that each sweep gives on each corpus.
    sweeps: dict[str, int]
    notes: list[str]
    # The number of documents in each corpus that is only learnt from, and of models that each engine needs.
    training_corpora: dict[str, int] = field(default_factory=dict)
    models: dict[str, int] = field(default_factory=dict)
    # For each engine that calls a model: its `new` and `cached` requests, and the `characters` of the new ones.
    calls: dict[str, PlannedCalls] = field(default_factory=dict)


def plan(config: PathLike, *, plugins: Iterable[PathLike] = ()) -> Plan:
    """Check a config and its corpora, and count the work. No engine runs."""
    pipeline = _load(config, plugins)
    notes, scored = Notes(), [corpus.name for corpus in pipeline.corpora]
    sweeps = [
        sweep for step in pipeline.consumers if isinstance(step.consumer, Sweeper) and (sweep := step.consumer.sweep)
    ]
    corpora = open_corpora(pipeline, notes)
    return Plan(
        corpora={corpus.name: len(corpus) for corpus in corpora},
        calls=plan_calls(pipeline, corpora, notes),
        training_corpora={corpus.name: len(open_corpus(corpus, notes)) for corpus in pipeline.training_corpora},
        models={step.name: step.training.models(scored) for step in pipeline.steps if step.training},
        engines={stored.name: () for stored in pipeline.corpora[0].stored if stored.name not in RESERVED_LAYERS}
        | {step.name: step.inputs for step in pipeline.steps},
        consumers={step.name: step.layers for step in pipeline.consumers},
        sweeps={sweep.name: len(sweep) for sweep in sweeps},
        notes=[*notes, *(f"{sweep.name}: {note}" for sweep in sweeps for note in sweep.notes), *pipeline.notes],
    )


def run(
    config: PathLike,
    *,
    out: PathLike | None = None,
    plugins: Iterable[PathLike] = (),
    jobs: int = 1,
    scheduler: str | None = None,
    cache: bool = True,
    figures: bool = False,
    texts: bool = True,
    progress: Progress | None = None,
) -> Results:
    """Run a YAML file or a shipped config. The run folder is `out`; without it, no file is kept.

    The engines run in `jobs` worker processes, or on the Dask cluster at `scheduler`. With `jobs=0` they run in
    this process, where a debugger can reach them, with no time limit and no cache. Where they can, several
    workers also read and score the corpora, in shards. `figures` adds SVG and PNG files to the folder;
    `texts=False` keeps the documents' texts out of the report and of what is stored for it.
    """
    pipeline = _load(config, plugins)
    tagging = Tagging(pipeline, jobs=jobs, cache=cache, scheduler=scheduler)
    return execute(
        pipeline,
        out=out,
        texts=texts,
        figures=figures,
        tagging=tagging,
        progress=progress,
        jobs=jobs,
        scheduler=scheduler,
    )


def demo(*, out: PathLike | None = None) -> Results:
    """Run the whole job on the embedded sample, offline."""
    return run(shipped_configs()["demo"], out=out, jobs=0)


def _load(config: PathLike, plugins: Iterable[PathLike]) -> Pipeline:
    pipeline = load_pipeline(find_config(Path(config)), make_registry(plugins))
    return replace(pipeline, notes=[*pipeline.notes, *changed_inputs(pipeline)])
