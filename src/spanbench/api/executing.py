"""The last step of every command that has a pipeline: run it, and write what was asked for."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from spanbench.api.plugins import PathLike
from spanbench.consumers.costs import COSTS, CostMeter
from spanbench.consumers.scoring.ranks import with_ranks
from spanbench.framework.config.pipeline import ConsumerStep, Pipeline
from spanbench.framework.results import Results, Summary
from spanbench.framework.running.runner import Progress, run_pipeline

if TYPE_CHECKING:
    from spanbench.framework.running.tagging import Tagging


def summarize(results: Results) -> Summary:
    """Its modules are loaded only for results that are shown."""
    from spanbench.consumers.tables.layout import summary_of

    return summary_of(results)


def execute(
    pipeline: Pipeline,
    *,
    out: PathLike | None = None,
    report: PathLike | None = None,
    texts: bool = True,
    figures: bool = False,
    ranks: bool = True,
    tagging: "Tagging | None" = None,
    progress: Progress | None = None,
    scratch: Path | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Results:
    """`out` is the run folder, and `report` a file for its page. With no run folder, consumers write in `scratch`.

    Without `tagging`, the engines run in this process, and the corpora are held in memory.
    `jobs` or `scheduler` give the workers for the shards.
    """

    def run(pipeline: Pipeline, folder: Path) -> Results:
        if tagging and pipeline.steps:
            meter = ConsumerStep(COSTS, CostMeter(pipeline.steps), ())
            pipeline = replace(pipeline, observers=[*pipeline.observers, meter])
        with tagging or ExitStack():
            results = run_pipeline(
                pipeline,
                folder,
                keep=tagging is None,
                progress=progress,
                tagging=tagging,
                jobs=jobs,
                scheduler=scheduler,
            )
        if tagging:
            # The workers of shards have reported on the engines themselves.
            report = tagging.report() | {key: own for key, own in results.tagging.items() if key == "engines"}
            report["remarks"] += results.tagging.get("remarks", ())
            results.tagging = report | {"times": results.times}
        results.notes += pipeline.notes
        results._summarize = summarize
        return with_ranks(results) if ranks else results

    with ExitStack() as stack:
        # The consumers that a command builds itself write nothing, so `score` needs no room for temporary files.
        if scratch is None and out is None and (pipeline.resolved or report is not None):
            scratch = Path(stack.enter_context(TemporaryDirectory(prefix="spanbench-")))
        if out is None and report is None:
            return run(pipeline, scratch or Path())
        from spanbench.api.reporting import run_and_store

        return run_and_store(pipeline, run, scratch, out=out, report=report, texts=texts, figures=figures)
