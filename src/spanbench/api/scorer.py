"""The options that say how to count, and the scorer that they make."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict

from spanbench.consumers.scoring.selection import Level
from spanbench.consumers.scoring.spans import Spans
from spanbench.framework.config.choices import split_choices
from spanbench.framework.config.parameters import build, parameters_of
from spanbench.framework.config.yaml_nodes import Node
from spanbench.framework.measures import Matcher, Measure
from spanbench.framework.registry import Kind, Registry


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
