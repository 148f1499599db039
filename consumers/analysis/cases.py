"""A document's cases under the scorer's own rules, so that an analysis adds up to the scores."""

from collections.abc import Iterable, Mapping, Sequence
from typing import cast

from spanbench.consumers.analysis.classes import CLASSES, Case, ErrorClass, classify
from spanbench.consumers.analysis.relation_classes import RELATION_CLASSES, classify_relations
from spanbench.consumers.scoring.counting_rules import CountingRules
from spanbench.consumers.scoring.relations import Argument, Link, RelationSelection
from spanbench.consumers.scoring.selection import bare, ordered_groups, score_order
from spanbench.framework.model import ALTERNATIVES, GOLD, Document, Mention


def classes_under(rules: CountingRules) -> list[ErrorClass]:
    """Those that can occur."""
    if rules.selection.level == "relation":
        return list(RELATION_CLASSES)
    further: dict[ErrorClass, object] = {
        "identifier": rules.selection.level == "concept",
        "attribute": rules.selection.attributes,
    }
    return [CLASSES[0], *(kind for kind, counts in further.items() if counts), *CLASSES[1:]]


def selected(document: Document, layer: str, rules: CountingRules) -> list[Mention]:
    """The distinct mentions or links that are scored, with just what is compared. The scorer notes the rest."""
    given = document._layers.get(layer)
    if given is None or not (given.mentions or given.relations):
        return []
    selection = rules.selection
    groups = ordered_groups(given.mentions) if rules.takes_mentions_as_given else None
    groups = groups or rules.groups(document, layer)
    reduced = bare if selection.level == "mention" and not selection.attributes else selection.as_compared
    return [reduced(mention) for group in groups.values() for mention in group]


def scores_of(document: Document, layer: str, rules: CountingRules) -> dict[Mention, float | None]:
    """The score of each that `selected` gives. Of duplicates, the highest."""
    groups = rules.groups(document, layer)
    mentions = sorted((mention for group in groups.values() for mention in group), key=lambda m: score_order(m.score))
    return {rules.selection.as_compared(mention): mention.score for mention in mentions}


def cases_by_layer(
    document: Document, layers: Iterable[str], rules: CountingRules, inputs: Mapping[str, Sequence[str]]
) -> dict[str, list[Case]]:
    """An engine could have linked the mentions of its `inputs` too."""
    gold = selected(document, GOLD, rules)
    if isinstance(selection := rules.selection, RelationSelection):
        in_gold = _arguments(document, [GOLD], selection)
        return {
            layer: classify_relations(
                cast(list[Link], gold),
                cast(list[Link], selected(document, layer, rules)),
                in_gold,
                _arguments(document, [layer, *inputs.get(layer, ())], selection),
            )
            for layer in layers
        }
    alternatives = selected(document, ALTERNATIVES, rules) if rules.alternatives else []
    return {layer: classify(gold, selected(document, layer, rules), alternatives) for layer in layers}


def _arguments(document: Document, layers: Iterable[str], selection: RelationSelection) -> set[Argument]:
    return {one for name in filter(document.has_layer, layers) for one in selection.arguments(document.layer(name))}
