"""Adds diagnostics to the scoring of stored predictions."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from spanbench.consumers.scoring.parameters import Scoring
from spanbench.framework.config.pipeline import Pipeline, Sink
from spanbench.framework.errors import ConfigError


def with_diagnostics(pipeline: Pipeline, options: Mapping[str, Any]) -> Pipeline:
    """The pipeline of `score`, with the consumer `diagnostics` under the scorer's rules if the options ask for it."""
    seen_in = options.get("seen_in")
    if (options.get("seen_format") or options.get("seen_options")) and not seen_in:
        raise ConfigError("--seen-format or --seen-with is given with no training corpus", hint="Add --seen-in TRAIN.")
    if not seen_in and not options.get("diagnostics"):
        return pipeline
    from spanbench.consumers.diagnostics.consumer import Diagnostics

    sink = pipeline.sinks[0]
    scorer = sink.consumer
    assert isinstance(scorer, Scoring)
    consumer = Diagnostics(
        map=scorer.map,
        only=scorer.only,
        ignore_labels=scorer.ignore_labels,
        match=scorer.match if options.get("match") else ("strict",),
        pairing=scorer.pairing,
        level=scorer.level,
        seen_in=Path(seen_in) if seen_in else None,
        seen_format=options.get("seen_format"),
        # Read without --with, the training corpus could give the mentions of another column or layer.
        seen_options=dict(options.get("seen_options") or options.get("options") or {}),
        encoding=options.get("encoding", "utf-8"),
        trust_offsets=options.get("trust_offsets", False),
        registry=pipeline.registry,
    )
    return replace(pipeline, sinks=[*pipeline.sinks, Sink("diagnostics", consumer, sink.layers)])
