"""Puts each gold and predicted mention of a document in exactly one class."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import pairwise, product
from operator import attrgetter
from typing import Literal, NamedTuple, get_args

from spanbench.consumers.analysis.closest import closest_pairs
from spanbench.consumers.scoring import matchers
from spanbench.consumers.scoring.pairing import best_credits
from spanbench.framework.model import Mention

SpanClass = Literal["correct", "left", "right", "both", "label", "split", "merged", "missed", "spurious"]
ErrorClass = Literal[SpanClass, "identifier", "attribute", "direction", "argument", "link"]
CLASSES: tuple[ErrorClass, ...] = get_args(SpanClass)
# For people. Among the matchers, `left` means that the start is right.
CLASS_NAMES: dict[str, str] = {kind: kind for kind in get_args(ErrorClass)}
CLASS_NAMES |= {"left": "wrong start", "right": "wrong end", "both": "both wrong"}
_SPANS, _LABEL = attrgetter("begin", "end", "fragments"), attrgetter("label")


class Case(NamedTuple):
    """Mentions that belong together. `left`, `right` and `both` name the boundary that is wrong."""

    kind: ErrorClass
    gold: tuple[Mention, ...]
    predicted: tuple[Mention, ...]

    @property
    def begin(self) -> int:
        return min(mention.begin for mention in self.gold + self.predicted)

    @property
    def end(self) -> int:
        return max(mention.end for mention in self.gold + self.predicted)


def classify(gold: Sequence[Mention], predicted: Sequence[Mention], alternatives: Sequence[Mention] = ()) -> list[Case]:
    """The cases of one document, in text order. The mentions must be as `as_compared` gives them, and not empty.

    Explanations are tried from the closest to the loosest, and a mention takes the first that fits.
    """
    invented = {mention for mention in predicted if mention.is_invented}
    correct = set(gold) & set(predicted)
    cases = [Case("correct", (mention,), (mention,)) for mention in correct]
    open_gold, open_predicted = set(gold) - correct, set(predicted) - correct - invented
    if alternatives:
        cases += _by_alternatives(open_gold, open_predicted, set(predicted) & set(alternatives))

    def take(kind: ErrorClass, gold: Sequence[Mention], predicted: Sequence[Mention]) -> None:
        if open_gold.issuperset(gold) and open_predicted.issuperset(predicted):
            open_gold.difference_update(gold)
            open_predicted.difference_update(predicted)
            cases.append(Case(kind, tuple(gold), tuple(predicted)))

    for sides in _alike(open_gold, open_predicted, _SPANS):
        for one, other in sorted(product(*sides), key=lambda pair: (*_differences(*pair), pair)):
            kind: ErrorClass = "attribute" if one.ids == other.ids else "identifier"
            take(kind if one.label == other.label else "label", [one], [other])
    for ours, theirs in _alike(open_gold, open_predicted, _LABEL):
        for whole, parts in _divided(ours, theirs):
            take("split", [whole], parts)
        for whole, parts in _divided(theirs, ours):
            take("merged", parts, [whole])
        for one, other in closest_pairs(open_gold.intersection(ours), open_predicted.intersection(theirs)):
            take(_wrong_boundary(one, other), [one], [other])
    if open_gold and open_predicted:
        for one, other in closest_pairs(open_gold, open_predicted):
            take("label", [one], [other])
    cases += [Case("missed", (mention,), ()) for mention in open_gold]
    cases += [Case("spurious", (), (mention,)) for mention in open_predicted | invented]
    return sorted(cases, key=lambda case: (case.begin, case))


def _by_alternatives(gold: set[Mention], predicted: set[Mention], accepted: set[Mention]) -> list[Case]:
    """Take out what BioCreative's scorer accepts. One prediction may find several, so each stands alone."""
    found = []
    for label in {mention.label for mention in accepted}:
        candidates = [mention for mention in gold if mention.label == label]
        hits = best_credits(matchers.sloppy, candidates, [mention for mention in accepted if mention.label == label])
        found += [mention for mention, hit in zip(candidates, hits, strict=True) if hit]
    cases = [Case("correct", (mention,), ()) for mention in found]
    cases += [Case("correct", (), (mention,)) for mention in accepted & predicted]
    gold.difference_update(found)
    predicted -= accepted
    return cases


def _alike(
    gold: set[Mention], predicted: set[Mention], key: Callable[[Mention], Hashable]
) -> list[tuple[list[Mention], list[Mention]]]:
    """For each key that both sides have, their mentions."""
    if not (shared := set(map(key, gold)).intersection(map(key, predicted))):
        return []
    found: dict[Hashable, tuple[list[Mention], list[Mention]]] = {value: ([], []) for value in shared}
    for side, mentions in enumerate((gold, predicted)):
        for mention in mentions:
            if (value := key(mention)) in shared:
                found[value][side].append(mention)
    return list(found.values())


def _differences(one: Mention, other: Mention) -> tuple[bool, bool]:
    return one.label != other.label, one.ids != other.ids


def _divided(wholes: Sequence[Mention], candidates: Sequence[Mention]) -> Iterator[tuple[Mention, list[Mention]]]:
    """Each whole that the other side covers by several, which lie side by side and overlap no other whole."""
    if len(candidates) < 2:
        return
    spans = sorted((begin, end, at) for at, whole in enumerate(wholes) for begin, end in whole.spans if begin < end)
    # Among the first so many spans, the two wholes that reach furthest: enough to tell one partner from several.
    furthest: list[list[tuple[int, int]]] = [[]]
    for _, end, at in spans:
        first, *rest = sorted([*furthest[-1], (end, at)], reverse=True)
        furthest.append([first, *(other for other in rest if other[1] != first[1])][:2])
    divided: dict[int, list[Mention]] = defaultdict(list)
    for part in sorted(candidates):
        partners = {
            at
            for begin, end in part.spans
            for reach, at in furthest[bisect_left(spans, (end,))]
            if begin < min(end, reach)
        }
        if len(partners) == 1:
            divided[partners.pop()].append(part)
    for at, parts in divided.items():
        if len(parts) > 1 and all(one.end <= following.begin for one, following in pairwise(parts)):
            yield wholes[at], parts


def _wrong_boundary(gold: Mention, predicted: Mention) -> ErrorClass:
    same_begin, same_end = gold.begin == predicted.begin, gold.end == predicted.end
    # With both outer edges right, the fault lies in the fragments between them.
    return "both" if same_begin == same_end else "right" if same_begin else "left"
