"""Scoring stored predictions: files in, scores out."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Unpack, cast

from spanbench.api.analyses import add_diagnostics, add_errors, add_suspects, listed_errors, staged_listing
from spanbench.api.executing import execute
from spanbench.api.plugins import PathLike, make_registry
from spanbench.api.reading import (
    Source,
    check_options,
    is_path,
    named_systems,
)
from spanbench.api.scorer import scorer_for, scorer_options
from spanbench.api.side_by_side import Sides, check_format, note_one_column, sides_in
from spanbench.api.stored_predictions import ScoreOptions, each_system, stored_corpus
from spanbench.api.system_folders import is_run_folder, runs_at
from spanbench.consumers.analysis import SUSPECT_COLUMNS
from spanbench.consumers.scoring.spans import RESAMPLES
from spanbench.consumers.scoring.vocabulary import NoCommonLabel
from spanbench.framework.config.includes import Config
from spanbench.framework.config.loading import build_pipeline
from spanbench.framework.errors import ConfigError
from spanbench.framework.model import ALTERNATIVES
from spanbench.framework.notes import Notes
from spanbench.framework.results import Results
from spanbench.framework.storage.manifest import digest
from spanbench.framework.storage.outputs import check_outputs


class AnalysisOptions(ScoreOptions, total=False):
    """`errors` is a file for the class and context of every mention, or True to keep them in the results."""

    resamples: int
    seed: int
    # Keys of the gold's metadata, whose values are also scored apart.
    by: Sequence[str] | str
    errors: PathLike | bool | None
    # A file for the places where most systems agree against the gold, or True to have them in the results alone.
    suspects: PathLike | bool | None
    # A file for the HTML report, and whether that may hold the documents' texts.
    report: PathLike | None
    texts: bool
    # Scores by kind of mention. A training corpus in `seen_in` turns them on too.
    diagnostics: bool
    seen_in: PathLike | None
    seen_format: str | None
    seen_options: Mapping[str, Any]
    # Worker processes, or the address of a Dask scheduler, to read and score shards of the files.
    jobs: int
    scheduler: str | None


def score(gold: Source, *predictions: Source, intervals: bool = False, **options: Unpack[AnalysisOptions]) -> Results:
    """Score each of `predictions` against `gold`, in any mix of formats.

    Each is a path, or objects: lists of tags, records, a data frame, a Dataset or spaCy Docs. A mapping gives systems
    their names, and a list of paths stands for its items.
    With no predictions, `gold` holds them too: in a column or key for each system beside one named like `gold`, or
    else in the last of two columns, as for conlleval.
    """
    sides = _sides(gold, predictions, options, notes := Notes())
    intervals = intervals or bool(options.get("report") or options.get("by"))
    statistics = _resampling(options) if intervals else {}
    results = _run(sides.gold, sides.systems, cast(AnalysisOptions, options | sides.options), statistics)
    results.notes = [*sides.without_false_notes(results.notes), *notes]
    if not sides.systems and any(isinstance(note, NoCommonLabel) for note in results.notes):
        results.notes.append(
            "the column before the last was taken for the gold. If it holds parts of speech or chunks, "
            "as in CoNLL-2003, this file is the gold alone: give PRED, and do not map the labels"
        )
    chosen = "tag_column" in {**options.get("gold_options", {}), **options.get("pred_options", {})}
    if not predictions and chosen and all(score.f1 == 1 for score in results.scores):
        results.notes.append(
            "the two sides agree everywhere, so they may be one column: "
            "the gold is the one so headed, or else the one before the last, unless `tag_column` names another"
        )
    return results


def compare(
    gold: Source,
    *predictions: Source,
    test: Literal["randomization", "bootstrap"] = "randomization",
    group: Mapping[str, str] | None = None,
    **options: Unpack[AnalysisOptions],
) -> Results:
    """Score two or more systems, with intervals, test each pair, and rank them.

    `group` maps a model's name to a glob for the names of its runs; the groups are then compared, and not the runs.
    A run folder stands for its systems. Where all are run folders, the gold may be left out.
    With no predictions, `gold` holds the systems too, as for `score`.
    """
    check_options(options, AnalysisOptions, scorer_options())
    if not predictions and is_path(gold) and (runs := runs_at(Path(gold))):
        gold, predictions = runs[0], tuple(runs[1:])
    statistics = {**_resampling(options), "test": test, "group": dict(group or {})}
    sides = _sides(gold, predictions, options, notes := Notes())
    gold, systems, options = sides.gold, sides.systems, cast(AnalysisOptions, options | sides.options)
    if any(map(_is_run, (gold, *systems))):
        results = _compare_runs(gold, systems, options, statistics)
    elif len(named_systems(systems)) < 2:
        if not predictions and is_path(gold) and not Path(gold).is_dir():
            check_format(Path(gold), options)
        hint = (
            "Give the gold and two or more predictions, or run folders, or one file with a column named gold and one "
            "for each system. For the systems in a folder, try FOLDER/*. "
            "In Python, write compare(gold, a, b), or name them: compare(gold, {'a': a, 'b': b})."
        )
        raise ConfigError("there is nothing to compare", hint=hint)
    else:
        results = _run(gold, systems, options, statistics, explain=not group)
    results.notes = [*sides.without_false_notes(results.notes), *notes]
    return results


def _sides(gold: Source, predictions: Sequence[Source], options: AnalysisOptions, notes: Notes) -> Sides:
    if not predictions and not _is_run(gold):
        return sides_in(gold, options, notes)
    systems = each_system(gold, predictions, options, notes)
    note_one_column(gold, systems, options, notes)
    return Sides(gold, systems, {})


def _is_run(source: Source) -> bool:
    return is_path(source) and is_run_folder(Path(source))


def _compare_runs(
    gold: Source, systems: Sequence[Source], options: AnalysisOptions, statistics: Mapping[str, Any]
) -> Results:
    from spanbench.api.comparing_runs import Scored, compare_runs

    folders = [Path(source) for source in (gold, *systems) if is_path(source) and _is_run(source)]
    files = [source for source in systems if not _is_run(source)]
    if _is_run(gold) and files:
        raise ConfigError("predictions beside a run folder need the gold", hint="Name the gold first.")
    # With a gold, the options say how to read and count the files, and the runs must have been counted alike.
    usable = {"match", "resamples", "seed", "plugins", "texts", "encoding", "jobs"}
    usable |= set() if _is_run(gold) else ScoreOptions.__annotations__.keys() - {"measure"}
    # A minimum score of 0 is given too.
    given = [key for key, value in options.items() if (value or type(value) in (int, float)) and value != "one-to-one"]
    if unusable := [key for key in given if key not in usable]:
        hint = "Leave it out, or compare files of predictions."
        raise ConfigError(
            f"run folders are compared by their stored counts, so `{unusable[0]}` cannot apply", hint=hint
        )
    registry, beside, notes = make_registry(options.get("plugins", ())), None, []
    scorer = scorer_for(options, registry, **statistics)
    if not _is_run(gold):
        # With no files, the gold is scored against itself, to learn its documents and their numbers of mentions.
        fresh = _run(gold, files or [gold], options, {"resamples": RESAMPLES[0]})
        gold_digest = digest(Path(gold)) if is_path(gold) else None
        beside = Scored("the gold", fresh.document_counts[0], fresh.scores, gold_digest, takes_part=bool(files))
        notes = fresh.notes if files else []
    results = compare_runs(folders, scorer, scorer.match if options.get("match") else (), registry, beside)
    results.notes[:0] = notes
    return results


def _resampling(options: AnalysisOptions) -> dict[str, Any]:
    return {"resamples": options.get("resamples", 10_000), "seed": options.get("seed", 0)}


def _run(
    gold: Source,
    predictions: Sequence[Source],
    options: AnalysisOptions,
    statistics: Mapping[str, Any],
    *,
    explain: bool = False,
) -> Results:
    """With `explain`, the errors are summed up even where no listing is asked for."""
    check_options(options, AnalysisOptions, scorer_options())
    registry, statistics = make_registry(options.get("plugins", ())), {**statistics, "by": options.get("by") or ()}
    corpus, scorer = stored_corpus(gold, predictions, options, registry), scorer_for(options, registry, **statistics)
    systems = [stored.name for stored in corpus.stored if stored.name != ALTERNATIVES]
    config = Config(corpus.name, {corpus.name: corpus}, consumers={"spans": scorer}, layers=systems)
    listing, report = options.get("errors"), options.get("report")
    add_diagnostics(config, scorer, options, registry)
    if explain or listing:
        add_errors(config, scorer, listing=listing)
    if suspects := options.get("suspects"):
        add_suspects(config, scorer)
    pipeline = build_pipeline(config, registry)
    file, suspects_file = (None if isinstance(given, bool) else given for given in (listing, suspects))
    check_outputs([file, suspects_file, report], pipeline.input_paths())
    with listed_errors(file) as scratch, staged_listing(suspects_file, "suspects") as write:
        results = execute(
            pipeline,
            report=report,
            texts=options.get("texts", True),
            ranks=not scorer.group,
            scratch=scratch,
            jobs=options.get("jobs", 1),
            scheduler=options.get("scheduler"),
        )
        write(SUSPECT_COLUMNS, results.sections.get("suspects", ()))
    return results
