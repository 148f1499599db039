"""Sweeping over stored predictions: a config is written for them, and run."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

from spanbench.api.executing import execute
from spanbench.api.plugins import PathLike, make_registry
from spanbench.api.reading import Source, check_options
from spanbench.api.scorer import scorer_for, scorer_options
from spanbench.api.stored_predictions import ScoreOptions, each_system, stored_corpus
from spanbench.consumers.scoring.spans import Spans
from spanbench.consumers.sweeps.sweep import COMBINED, CONCEPT, MENTION
from spanbench.framework.components import FileReader, Reader
from spanbench.framework.config.includes import Config, merge_config
from spanbench.framework.config.loading import build_pipeline
from spanbench.framework.config.parameters import parameters_of, resolved_parameters
from spanbench.framework.config.yaml_nodes import Node
from spanbench.framework.errors import ConfigError
from spanbench.framework.input.corpus import Corpus, open_corpus
from spanbench.framework.labels import LabelRules
from spanbench.framework.model import ALTERNATIVES, GOLD, RESERVED_LAYERS
from spanbench.framework.notes import Notes
from spanbench.framework.registry import Registry
from spanbench.framework.results import Results
from spanbench.framework.running.runner import Progress

# The scorer's parameters that the combiners need too, with the advice for a combiner that lacks one.
_VOTING_HINTS = {
    "ignore_labels": "Give all labels one name with --map instead.",
    "attribute": "Leave out --attribute, or this combiner.",
}


def sweep(
    gold: Source,
    *predictions: Source,
    out: PathLike | None = None,
    combiners: Sequence[str] = (),
    thresholds: Sequence[float] = (),
    sizes: Sequence[int] = (),
    folds: int | None = None,
    seed: int | None = None,
    limit: int | None = None,
    rank_by: str = "f1",
    fast: bool = True,
    report: PathLike | None = None,
    figures: bool = False,
    texts: bool = True,
    progress: Progress | None = None,
    **options: Unpack[ScoreOptions],
) -> Results:
    """Score every combination of `predictions` against `gold`. The run folder is `out`; without it, no file is kept.

    The keywords are those of a sweep in a config, and of `score`. The rows are in `sweep_rows`, the analysis in
    `sections["sweeps"]`, and each system's own scores in `scores`. `report` is a file for the HTML report, which a
    run folder holds in any case.
    """
    check_options(options, ScoreOptions, scorer_options())
    if not predictions:
        raise ConfigError("there are no predictions to combine", hint="Give the gold, and then each system's file.")
    given = {"combiners": combiners, "thresholds": thresholds, "sizes": sizes}
    keys: dict[str, Any] = {key: value for key, value in given.items() if value}
    keys |= {key: value for key, value in {"folds": folds, "seed": seed, "limit": limit}.items() if value is not None}
    registry = make_registry(options.get("plugins", ()))
    corpus = stored_corpus(gold, each_system(gold, predictions, options, notes := Notes()), options, registry)
    scorer = scorer_for({**options, "match": options.get("match") or "strict"}, registry)
    if scorer.level == "relation":
        hint = "Use `compare`, or a config whose sweep has a relation engine after the combiner."
        raise ConfigError("the combiners vote on mentions, and cannot combine relations", hint=hint)
    scorer.check([stored.name for stored in corpus.stored], registry)
    config = _config(corpus, scorer, keys | {"fast": fast, "rank_by": rank_by}, registry)
    config.notes += notes
    if out is not None and "InMemory" in registry.names("reader"):
        config.notes.append("objects in memory were scored, so the stored config cannot be run again")
    pipeline = build_pipeline(config, registry)
    return execute(pipeline, out=out, report=report, texts=texts, figures=figures, ranks=False, progress=progress)


def _config(corpus: Corpus, scorer: Spans, keys: dict[str, Any], registry: Registry) -> Config:
    """Written as YAML would be, since it is stored. Labels are mapped and filtered on reading, before the votes."""
    rules = {"map": scorer.map, "only": scorer.only}
    use, parameters = _described(corpus.reader, registry)
    gold: dict[str, Any] = {"use": use, "with": parameters, **rules}
    notes = Notes()
    if scorer.map:
        gold["map"] = _maps_for_gold(corpus, scorer.map, notes)
    engines: dict[str, Any] = {}
    for layer in corpus.stored:
        use, parameters = _described(layer.reader, registry)
        if layer.name == ALTERNATIVES:
            gold[ALTERNATIVES] = parameters["path"]
            gold |= {"skip_unknown_documents": True} if layer.skip_unknown_documents else {}
            continue
        general: dict[str, Any] = {
            key: parameters.pop(key) for key in ("path", "encoding", "trust_offsets") if key in parameters
        }
        general |= {"format": use, "skip_unknown_documents": layer.skip_unknown_documents}
        general |= {"align": True} if layer.align else {}
        general |= {} if scorer.min_score is None else {"min_score": scorer.min_score}
        general["options"] = {
            key: value for key, value in resolved_parameters(layer.reader).items() if key in parameters
        }
        name = _usable(layer.name, taken=[*engines, COMBINED, *RESERVED_LAYERS])
        engines[name] = {"use": "precomputed", "with": general, **rules}
    scoring: dict[str, Any] = resolved_parameters(scorer) | {"mapped_already": True}
    consumers = {MENTION: {"use": "spans", "with": scoring}}
    if scoring["level"] in ("concept", "document"):
        consumers = {CONCEPT: consumers[MENTION], MENTION: {"use": "spans", "with": scoring | {"level": None}}}
        keys["best"] = CONCEPT
    config: dict[str, Any] = {
        "corpora": {_usable(corpus.name, taken=()): gold},
        "engines": engines,
        "consumers": {"systems": {"use": "spans", "with": scoring | {"resamples": 1000}}},
        "sweeps": {"combinations": {"taggers": list(engines), "consumers": consumers, **keys}},
    }
    if voting := {key: scoring[key] for key in _VOTING_HINTS if scoring[key]}:
        listed = build_pipeline(merge_config(Node.of(config), corpus.name), registry).resolved["sweeps"]["combinations"]
        combiners = {name: _voting_as_scored(name, voting, registry) for name in listed["combiners"]}
        config["sweeps"]["combinations"]["combiners"] = combiners
    return replace(merge_config(Node.of(config), corpus.name), notes=list(notes))


def _maps_for_gold(corpus: Corpus, maps: dict[str, str], notes: Notes) -> dict[str, str]:
    """A corpus notes a map that meets none of its labels, but here a map may be meant for the predictions alone."""
    in_gold: set[str] = set()
    seen: set[str] = set()
    for document in open_corpus(corpus, Notes(), keep=True):
        for name, mentions in document.layers.items():
            (in_gold if name in (GOLD, ALTERNATIVES) else seen).update(mention.label for mention in mentions)
    LabelRules(map=maps).note_unused(seen | in_gold, notes)
    return {source: target for source, target in maps.items() if source in in_gold}


def _described(reader: Reader, registry: Registry) -> tuple[str, dict[str, Any]]:
    """A reader's name and parameters."""
    for name in registry.names("reader"):
        try:
            if registry.get("reader", name) is type(reader):
                return name, {key: getattr(reader, key) for key in parameters_of(type(reader))}
        except ConfigError:
            continue  # Another plugin's fault.

    # A config can name a reader, but cannot hold one that is given in memory.
    @dataclass(frozen=True, kw_only=True)
    class InMemory(FileReader):
        def read(self, notes: Notes) -> Iterable[Any]:
            return reader.read(notes)

        def read_predictions(self, notes: Notes) -> Iterable[Any]:
            return reader.read_predictions(notes)

        def input_paths(self) -> list[Path]:
            return reader.input_paths()

    trust = getattr(reader, "trust_offsets", False)
    return registry.offer("reader", InMemory), {"path": getattr(reader, "path", Path("memory")), "trust_offsets": trust}


def _voting_as_scored(combiner: str, voting: dict[str, Any], registry: Registry) -> dict[str, Any]:
    for key in sorted(voting.keys() - parameters_of(registry.get("engine", combiner)).keys()):
        raise ConfigError(f"the combiner '{combiner}' has no parameter '{key}'", hint=_VOTING_HINTS[key])
    return {"use": combiner, "with": voting}


def _usable(name: str, taken: Sequence[str]) -> str:
    """A file's name as a config can spell it."""
    name = re.sub(r"[^\w.-]|^[.-]", "_", name[-90:]) or "_"
    return next(free for free in (name, *(f"{name}-{n}" for n in range(2, len(taken) + 3))) if free not in taken)
