"""What keeps relations with their arguments."""

import difflib
from collections.abc import Iterable, Sequence

from spanbench.framework.errors import CorpusError, excerpt
from spanbench.framework.mentions import Layer, Mention, Relation

# A note for those who score mentions, and an error for those who score relations.
BROKEN = "relations that cannot be read, left out"


def unlisted_arguments(mentions: Iterable[Mention], relations: Iterable[Relation]) -> list[Mention]:
    """The mentions that are arguments of `relations`, and are not among `mentions`."""
    arguments = dict.fromkeys(mention for relation in relations for mention in relation.mentions)
    listed = set(mentions) if arguments else ()
    return [mention for mention in arguments if mention not in listed]


def followed(
    relations: Iterable[Relation], before: Sequence[Mention], after: Sequence[Mention]
) -> tuple[Relation, ...]:
    """The relations, with each argument in `before` replaced by its counterpart in `after`."""
    counterpart = dict(zip(before, after, strict=True))
    return tuple(relation.with_mentions(counterpart.__getitem__) for relation in relations)


def missing_argument(name: str, names: Iterable[str]) -> str:
    """What to say of an argument's `name` that is none of the mentions' `names`."""
    nearest = difflib.get_close_matches(name, list(names), n=1, cutoff=0)
    guess = f"the nearest is {excerpt(nearest[0])}" if nearest else "no mention has a name"
    return f"the argument {excerpt(name)} names no mention ({guess})"


def refuse_broken_relations(layer: Layer) -> None:
    """A score over the relations that could be read would pass for one over all of them."""
    for kind, example in layer.notes:
        if kind.endswith(BROKEN):
            raise CorpusError(example, hint="Mend or remove this relation.")


def unscored(item: Mention | Relation) -> Mention | Relation:
    """Without its score or those of its arguments, whose last digits can differ with the size of a batch."""
    if isinstance(item, Relation):
        item = item.with_mentions(lambda mention: mention._replace(score=None))
    return item._replace(score=None)
