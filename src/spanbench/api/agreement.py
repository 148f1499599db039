"""Agreement between annotators: their files in, the section `agreement` out."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from spanbench.api.analyses import staged_listing
from spanbench.api.annotators import ABOUT_OTHERS, annotators_in, joint_corpus
from spanbench.api.executing import execute
from spanbench.api.plugins import PathLike, make_registry
from spanbench.api.reading import ReadOptions, Source, check_options, is_path, name_of
from spanbench.consumers.agreement.consumer import Agreement
from spanbench.consumers.agreement.tables import side_by_side
from spanbench.consumers.scoring.selection import Level
from spanbench.framework.config.includes import Config
from spanbench.framework.config.loading import build_pipeline
from spanbench.framework.config.parameters import build, parameters_of
from spanbench.framework.config.yaml_nodes import Node
from spanbench.framework.errors import ConfigError, CorpusError, suggest
from spanbench.framework.measures import Matcher
from spanbench.framework.notes import Notes
from spanbench.framework.results import Results
from spanbench.framework.storage.outputs import check_outputs


class AgreeOptions(ReadOptions, total=False):
    """The options of `spanbench agree`."""

    match: str | Matcher | Sequence[str] | None
    level: Level | None
    attribute: Sequence[str] | str
    undirected: bool
    ignore_id_prefix: bool
    align: bool
    # Those to compare, if not all.
    annotator: Sequence[str]
    skip_empty: bool
    # Files to write.
    disagreements: PathLike | None
    report: PathLike | None
    texts: bool


def agree(*annotators: Source, **options: Unpack[AgreeOptions]) -> Results:
    """Measure how far annotators agree. The answer is in `sections["agreement"]`.

    Each of `annotators` is a path or objects, as for `score`; a mapping gives them names. One alone holds them all.
    """
    check_options(options, AgreeOptions)
    registry, notes = make_registry(options.get("plugins", ())), Notes()
    readers = annotators_in(annotators, registry, options, notes)
    for name in (chosen := options.get("annotator") or readers):
        if name not in readers:
            raise ConfigError(f"there is no annotator '{name}'", hint=suggest(name, readers))
    if len(readers := {name: readers[name] for name in chosen}) < 2:
        raise ConfigError("agreement needs two annotators or more", hint="Name another.")
    name = name_of(Path(annotators[0])) if len(annotators) == 1 and is_path(annotators[0]) else "annotations"
    corpus = joint_corpus(name, readers, align=options.get("align", False))
    given = {key: value for key, value in options.items() if key in parameters_of(Agreement) and value is not None}
    if callable(matcher := given.get("match")):
        given["match"] = registry.offer("matcher", matcher)
    consumer = build(Agreement, Node.of(given), "agreement")
    layers = [stored.name for stored in corpus.stored]
    pipeline = build_pipeline(Config(name, {name: corpus}, consumers={"agreement": consumer}, layers=layers), registry)
    listing, report = options.get("disagreements"), options.get("report")
    inputs = [path for reader in readers.values() for path in reader.input_paths()]
    check_outputs([listing, report], [*inputs, *registry.plugin_files])
    with staged_listing(listing, "disagreements") as write:
        try:
            results = execute(pipeline, report=report, texts=options.get("texts", True), ranks=False)
        except CorpusError as error:
            if "the gold" in error.message:
                error.hint = f"{error.hint} Here the gold is the first annotator who has the document."
            raise
        table = side_by_side(results.sections["agreement"])
        write([column.key for column in table.columns], table.rows)
    one_export = all(getattr(reader, "annotator", None) == name for name, reader in readers.items())
    results.notes = [*notes, *(note for note in results.notes if not (one_export and ABOUT_OTHERS.search(note)))]
    return results
