"""Scoring stored predictions: files in, scores out."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

from spanbench.api.analyses import add_diagnostics, add_errors, add_suspects, listed_errors, staged_listing
from spanbench.api.executing import execute
from spanbench.api.plugins import PathLike, make_registry
from spanbench.api.reading import (
    ReadOptions,
    Source,
    as_reader,
    check_options,
    is_path,
    name_of,
    named_systems,
    reader_at,
)
from spanbench.api.system_folders import is_run_folder, runs_at, systems_in
from spanbench.api.tag_lists import on_tokens_of, with_tag_readers
from spanbench.consumers.analysis import SUSPECT_COLUMNS
from spanbench.consumers.scoring.selection import Level
from spanbench.consumers.scoring.spans import RESAMPLES, Spans
from spanbench.consumers.scoring.vocabulary import NoCommonLabel
from spanbench.framework.components import Reader
from spanbench.framework.config.choices import split_choices
from spanbench.framework.config.formats import recognize
from spanbench.framework.config.includes import Config
from spanbench.framework.config.loading import build_pipeline
from spanbench.framework.config.parameters import build, parameters_of
from spanbench.framework.config.yaml_nodes import Node
from spanbench.framework.errors import ConfigError
from spanbench.framework.input.corpus import Corpus
from spanbench.framework.input.predictions import Stored
from spanbench.framework.measures import Matcher, Measure
from spanbench.framework.model import ALTERNATIVES
from spanbench.framework.notes import Notes
from spanbench.framework.registry import Kind, Registry
from spanbench.framework.results import Results
from spanbench.framework.storage.manifest import digest
from spanbench.framework.storage.outputs import check_outputs
from spanbench.readers.formats.conll.reader import conlleval_columns


class MatchOptions(TypedDict, total=False):
    """How to count. These are listed for type checkers; every other parameter of the consumer `spans` is taken too."""

    match: Sequence[str | Matcher] | str | Matcher
    measure: Sequence[str | Measure] | str | Measure
    pairing: Literal["one-to-one", "any"]
    level: Level | None
    map: Mapping[str, str]
    only: Sequence[str]
    ignore_labels: bool
    ignore_id_prefix: bool
    attribute: Sequence[str] | str
    undirected: bool
    min_score: float | None
    curve: bool
    at_precision: Sequence[float] | float


class ScoreOptions(ReadOptions, MatchOptions, total=False):
    """The options of `spanbench score`. Those for `gold_` or `pred_` files win over those for both."""

    gold_format: str | None
    pred_format: str | None
    gold_options: Mapping[str, Any]
    pred_options: Mapping[str, Any]
    alternatives: PathLike | None
    skip_unknown_documents: bool
    align: bool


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
    With no predictions, `gold` is a conlleval file, whose last two columns are gold and predicted.
    """
    systems = each_system(gold, predictions, options, notes := Notes())
    intervals = intervals or bool(options.get("report") or options.get("by"))
    results = _run(gold, systems, options, _resampling(options) if intervals else {})
    results.notes += notes
    if not predictions and any(isinstance(note, NoCommonLabel) for note in results.notes):
        results.notes.append(
            "the column before the last was taken for the gold. If it holds parts of speech or chunks, "
            "as in CoNLL-2003, this file is the gold alone: give PRED, and do not map the labels"
        )
    chosen = "tag_column" in {**options.get("gold_options", {}), **options.get("pred_options", {})}
    if not predictions and chosen and all(score.f1 == 1 for score in results.scores):
        results.notes.append(
            "the two sides agree everywhere, so they may be one column: "
            "the gold is the one before the last, and the predictions the last, unless `tag_column` names another"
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
    """
    check_options(options, AnalysisOptions, scorer_options())
    if not predictions and is_path(gold) and (runs := runs_at(Path(gold))):
        gold, predictions = runs[0], tuple(runs[1:])
    statistics = {**_resampling(options), "test": test, "group": dict(group or {})}
    systems = each_system(gold, predictions, options, notes := Notes())
    if any(map(_is_run, (gold, *systems))):
        results = _compare_runs(gold, systems, options, statistics)
    elif len(named_systems(systems)) < 2:
        hint = (
            "Give the gold and two or more predictions, or run folders. For the systems in a folder, try FOLDER/*. "
            "In Python, write compare(gold, a, b), or name them: compare(gold, {'a': a, 'b': b})."
        )
        raise ConfigError("there is nothing to compare", hint=hint)
    else:
        results = _run(gold, systems, options, statistics, explain=not group)
    results.notes += notes
    return results


def _is_run(source: Source) -> bool:
    return is_path(source) and is_run_folder(Path(source))


def each_system(gold: Source, predictions: Sequence[Source], options: ScoreOptions, notes: Notes) -> list[Source]:
    """A list of paths, and a folder or archive that holds several systems, give way to them."""
    pred_options = _for_side(options, options.get("pred_format"), options.get("pred_options"))

    def reader_of(path: Path) -> Reader:
        return reader_at(path, make_registry(options.get("plugins", ())), pred_options, if_empty="jsonl")

    systems: list[Source] = []
    gold_path = Path(gold) if is_path(gold) else None
    for given in predictions:
        for source in given if isinstance(given, list | tuple) and given and all(map(is_path, given)) else [given]:
            systems += systems_in(Path(source), gold_path, reader_of, notes) if is_path(source) else [source]
    return systems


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


def scorer_options() -> set[str]:
    """The parameters of `spans` that are options of the same name. The commands set the others themselves."""
    # Between files, it is the readers that take a UIMA type and its features.
    others = {"alternatives", "files", "mapped_already", "resamples", "seed", "test", "type", "feature", "id_feature"}
    return parameters_of(Spans).keys() - others - {"group", "by"}


def scorer_for(options: Mapping[str, Any], registry: Registry, **statistics: Any) -> Spans:
    """Without `statistics`, which are further parameters, nothing is resampled."""
    given = {key: options[key] for key in sorted(scorer_options()) if options.get(key) is not None}
    kinds: dict[str, Kind] = {"match": "matcher", "measure": "measure"}
    for key in kinds.keys() & given.keys():
        chosen = given[key] if isinstance(given[key], Iterable) and not isinstance(given[key], str) else [given[key]]
        given[key] = split_choices(
            each if isinstance(each, str) else registry.offer(kinds[key], each) for each in chosen
        )
    return build(Spans, Node.of(given | {"resamples": 0} | statistics), "scoring")


def stored_corpus(gold: Source, predictions: Sequence[Source], options: ScoreOptions, registry: Registry) -> Corpus:
    """The gold, with a stored layer for each system."""
    gold_options = _for_side(options, options.get("gold_format"), options.get("gold_options"))
    pred_options = _for_side(options, options.get("pred_format"), options.get("pred_options"))
    systems = named_systems(predictions)
    if not systems:
        if not is_path(gold):
            raise ConfigError("there are no predictions to score", hint="Write score(gold, predicted).")
        _use_last_two_columns(Path(gold), registry, gold_options, pred_options)
        systems = {"predicted": gold}
    gold, systems = with_tag_readers(gold, systems, options)
    corpus_name = name_of(Path(gold)) if is_path(gold) else "gold"
    skip, align = options.get("skip_unknown_documents", False), options.get("align", False)
    reader = as_reader(gold, corpus_name, registry, gold_options)
    systems = on_tokens_of(reader, systems)
    readers = {
        name: as_reader(source, name, registry, pred_options, predictions=True) for name, source in systems.items()
    }
    stored = [Stored(name, own, skip_unknown_documents=skip, align=align) for name, own in readers.items()]
    if alternatives := options.get("alternatives"):
        plain: ReadOptions = {**gold_options, "format": None, "options": {}}
        alternatives_reader = reader_at(Path(alternatives), registry, plain, if_empty="jsonl")
        stored.append(Stored(ALTERNATIVES, alternatives_reader, skip_unknown_documents=skip))
    return Corpus(corpus_name, reader, stored=tuple(stored))


def _for_side(options: ScoreOptions, format: str | None, reader_options: Mapping[str, Any] | None) -> ReadOptions:
    return {
        "format": format or options.get("format"),
        "options": {**options.get("options", {}), **(reader_options or {})},
        "encoding": options.get("encoding", "utf-8"),
        "trust_offsets": options.get("trust_offsets", False),
    }


def _use_last_two_columns(path: Path, registry: Registry, gold: ReadOptions, predicted: ReadOptions) -> None:
    format = gold["format"] or recognize(path, registry, encoding=gold["encoding"])
    if format != "conll":
        hint = "Give PRED. Only a CoNLL file, with gold and predicted tags in its last two columns, can stand alone."
        hint += " If its records hold both, under keys such as y_true and y_pred, give it twice." * (format == "jsonl")
        raise ConfigError(f"there are no predictions to score, and this is a {format} corpus", path=path, hint=hint)
    gold["format"] = predicted["format"] = "conll"
    named = "tag_column" in {**gold["options"], **predicted["options"]}
    gold_column, predicted_column = (-2, -1) if named else conlleval_columns(path, gold["encoding"])
    gold["options"] = {"tag_column": gold_column, **gold["options"]}
    # Left to itself, the reader would follow a header to the column named `label`, which is the gold.
    predicted["options"] = {"tag_column": predicted_column, **predicted["options"]}
    columns = [side["options"]["tag_column"] for side in (gold, predicted)]
    if Node.of(columns[0]).value == Node.of(columns[1]).value:
        hint = "Name each side's column: --gold-with tag_column=N --pred-with tag_column=M."
        raise ConfigError("one column would be scored against itself", path=path, hint=hint)
