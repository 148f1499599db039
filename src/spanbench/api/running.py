"""Planning and running configs."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from spanbench.api.plugins import PathLike, make_registry
from spanbench.framework.config import load_pipeline
from spanbench.framework.config_files import find_config
from spanbench.framework.locations import shipped_configs
from spanbench.framework.manifest import make_manifest
from spanbench.framework.model import RESERVED_LAYERS
from spanbench.framework.notes import Notes
from spanbench.framework.pipeline import Pipeline
from spanbench.framework.results import Results
from spanbench.framework.run_folder import staged_run_folder, write_results
from spanbench.framework.runner import Progress, open_corpora, run_pipeline


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What a run would do."""

    # The number of documents in each corpus.
    corpora: dict[str, int]
    # The layers that each engine reads, in the order in which the engines run.
    engines: dict[str, tuple[str, ...]]
    # The layers that each consumer looks at.
    consumers: dict[str, tuple[str, ...]]
    notes: list[str]


def plan(config: PathLike, *, plugins: Iterable[PathLike] = ()) -> Plan:
    """Check a config and its corpora, and count the work. No engine runs."""
    pipeline = _load(config, plugins)
    notes = Notes()
    return Plan(
        corpora={corpus.name: len(corpus) for corpus in open_corpora(pipeline, notes)},
        engines={stored.name: () for stored in pipeline.corpora[0].stored if stored.name not in RESERVED_LAYERS}
        | {step.name: step.inputs for step in pipeline.steps},
        consumers={sink.name: sink.layers for sink in pipeline.sinks},
        notes=list(notes),
    )


def run(
    config: PathLike,
    *,
    out: PathLike | None = None,
    plugins: Iterable[PathLike] = (),
    progress: Progress | None = None,
) -> Results:
    """Run a YAML file or a shipped config. The run folder is `out`; without it, no file is kept."""
    pipeline = _load(config, plugins)
    if out is None:
        with TemporaryDirectory(prefix="spanbench-") as folder:
            return run_pipeline(pipeline, Path(folder), progress=progress)
    with staged_run_folder(Path(out), make_manifest(pipeline)) as staging:
        results = run_pipeline(pipeline, staging, progress=progress)
        write_results(staging, results, pipeline.resolved)
    results.folder = Path(out)
    return results


def demo(*, out: PathLike | None = None) -> Results:
    """Run the whole job on the embedded sample, offline."""
    return run(shipped_configs()["demo"], out=out)


def _load(config: PathLike, plugins: Iterable[PathLike]) -> Pipeline:
    return load_pipeline(find_config(Path(config)), make_registry(plugins))
