"""Puts each gold and predicted relation of a document in exactly one class, by what was at fault."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Iterable
from typing import Any, cast

from spanbench.consumers.analysis.classes import Case, ErrorClass
from spanbench.consumers.scoring.matchers import sloppy
from spanbench.consumers.scoring.overlaps import check_pairs
from spanbench.consumers.scoring.relations import Argument, Link
from spanbench.framework.model import Mention

RELATION_CLASSES: tuple[ErrorClass, ...] = ("correct", "direction", "label", "argument", "link")
_Key = Callable[[Link], Hashable]
# What must be equal for a gold and a predicted link, from the closest explanation to the loosest.
_EXPLANATIONS: tuple[tuple[ErrorClass, _Key], ...] = (
    ("correct", lambda link: link),
    ("direction", lambda link: (link.label, frozenset((link.head, link.tail)))),
    ("label", lambda link: (link.head, link.tail)),
    ("label", lambda link: frozenset((link.head, link.tail))),
)


def classify_relations(
    gold: Iterable[Link], predicted: Iterable[Link], in_gold: Container[Argument], in_system: Container[Argument]
) -> list[Case]:
    """The cases of one document, in text order. `in_gold` and `in_system` are what each side could have linked."""
    cases: list[Any] = []
    open_gold, open_predicted = sorted(gold, key=_order), sorted(predicted, key=_order)

    def pair_off(kind: ErrorClass, key: _Key, fits: Callable[[Link, Link], bool] = lambda *_: True) -> None:
        waiting = defaultdict(list)
        for link in open_predicted:
            waiting[key(link)].append(link)
        pairs = {}
        for link in open_gold:
            if partner := next((other for other in waiting[key(link)] if fits(link, other)), None):
                waiting[key(link)].remove(partner)
                pairs[link] = partner
        taken = set(pairs.values())
        open_gold[:] = [link for link in open_gold if link not in pairs]
        open_predicted[:] = [link for link in open_predicted if link not in taken]
        cases.extend((kind, (link,), (partner,)) for link, partner in pairs.items())

    gold_keys, predicted_keys = (
        {key(link) for link in side for _, key in _EXPLANATIONS} for side in (open_gold, open_predicted)
    )
    for kind, key in _EXPLANATIONS:
        pair_off(kind, key)
    faults = {link: _fault(link, predicted_keys, in_system) for link in open_gold}
    faults |= {link: _fault(link, gold_keys, in_gold) for link in open_predicted}
    links = Counter(link.label for link in open_predicted)
    check_pairs(sum(links[link.label] for link in open_gold), cast(list[Mention], open_gold))
    pair_off(
        "argument", lambda link: link.label, lambda *links: _overlap(*links) and "argument" in map(faults.get, links)
    )
    cases += [(faults[link], (link,), ()) for link in open_gold]
    cases += [(faults[link], (), (link,)) for link in open_predicted]
    return sorted(map(Case._make, cases), key=lambda case: case.begin)


def _fault(link: Link, other_keys: Container[Hashable], other_arguments: Container[Argument]) -> ErrorClass:
    """Of a link with no partner. One that the other side has may have been taken by a closer one."""
    has_both = link.head in other_arguments and link.tail in other_arguments
    return next((kind for kind, key in _EXPLANATIONS if key(link) in other_keys), "link" if has_both else "argument")


def _order(link: Link) -> tuple[object, ...]:
    return link.begin, link.end, link.label, isinstance(link.head, str), link.head, link.tail


def _overlap(gold: Any, predicted: Any) -> bool:
    """Whether both arguments are at the right place. Without a direction, they may be in either order."""
    if isinstance(gold.head, str) or isinstance(predicted.head, str):
        return False
    orders = (predicted.head, predicted.tail), (predicted.tail, predicted.head)
    return any(sloppy(gold.head, head) and sloppy(gold.tail, tail) for head, tail in orders)
