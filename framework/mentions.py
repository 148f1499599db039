"""Mentions, relations and layers: the plain data that a document holds, and that its CAS is built from."""

import operator
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from spanbench.framework.costs import Cost
    from spanbench.framework.uima.external import ExternalAnnotations

UNLABELED = "_"

Span = tuple[int, int]
AttributeValue = str | int | float | bool

# How the aligner starts a mention's `reason`. The string that was written follows.
INVENTED = "not in the text: "
APPROXIMATE = "approximate place of: "
AMBIGUOUS = "one of several places of: "
LOOSE = "other case, spacing or accents than: "


_new_tuple: Any = tuple.__new__


class _MentionFields(NamedTuple):
    begin: int
    end: int
    label: str = UNLABELED
    ids: tuple[str, ...] = ()
    score: float | None = None
    fragments: tuple[Span, ...] = ()
    reason: str = ""


class Mention(_MentionFields):
    """A stretch of text with a label. Offsets count Unicode code points; `end` is excluded.

    `ids` are database identifiers; a composite mention has several. `fragments` is empty unless the
    mention is discontinuous, and then `begin` and `end` are its outer edges. `reason` is free text in
    which an engine may explain itself. `attributes` maps names to text, numbers or yes/no, as in
    `{"negated": True}`. It has a name and no position: a mention unpacks to seven fields.
    """

    __slots__ = ()

    attributes: Mapping[str, AttributeValue] = MappingProxyType({})

    def __new__(
        cls,
        begin: int,
        end: int,
        label: str = UNLABELED,
        ids: tuple[str, ...] = (),
        score: float | None = None,
        fragments: tuple[Span, ...] = (),
        reason: str = "",
        attributes: Mapping[str, AttributeValue] | None = None,
    ) -> "Mention":
        fields = (begin, end, label, ids, score, fragments, reason)
        if not attributes:
            return _new_tuple(cls, fields)  # type: ignore[no-any-return]
        mention: Mention = _new_tuple(_AttributedMention, fields)
        vars(mention)["attributes"] = MappingProxyType(dict(attributes))
        return mention

    def _replace(self, /, **changes: Any) -> "Mention":
        """This mention with other values for some fields, or with other `attributes`."""
        attributes = changes.pop("attributes", self.attributes)
        fields: tuple[Any, ...] = tuple(map(changes.pop, self._fields, self))
        if changes:
            raise ValueError(f"Got unexpected field names: {list(changes)!r}")
        if attributes:
            return Mention(*fields, attributes)  # type: ignore[call-arg]
        return _new_tuple(Mention if self.attributes else type(self), fields)  # type: ignore[no-any-return]

    __replace__ = _replace

    @property
    def spans(self) -> tuple[Span, ...]:
        """The fragments, or the one span of a continuous mention."""
        return self.fragments or ((self.begin, self.end),)

    @property
    def is_invented(self) -> bool:
        """Whether this is a predicted string that has no place in the text. It covers nothing, and is always wrong."""
        return self.begin == self.end and self.reason.startswith(INVENTED)

    def covered(self, text: str) -> str:
        """The mention's text, with a space between fragments; or the string that was invented."""
        if self.is_invented:
            return self.reason.removeprefix(INVENTED)
        return " ".join(text[begin:end] for begin, end in self.spans)

    def with_spans(self, spans: Iterable[Span]) -> "Mention":
        """This mention over other fragments, given in any order."""
        ordered = tuple(sorted(set(spans)))
        return self._replace(
            begin=ordered[0][0],
            end=max(end for _, end in ordered),
            fragments=ordered if len(ordered) > 1 else (),
        )


class Quote(NamedTuple):
    """A mention without offsets, for an engine to yield. It takes the first unused occurrence of its text."""

    text: str
    label: str = UNLABELED


def invented(quote: Quote) -> Mention:
    """An empty span, so that it is cached, relabelled and moved like any mention, and yet overlaps none."""
    return Mention(0, 0, label=quote.label, reason=INVENTED + quote.text)


def _comparison(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], Any]:
    return lambda one, other: compare(_identity(one), _identity(other)) if isinstance(other, tuple) else NotImplemented


def _identity(mention: tuple[Any, ...]) -> tuple[Any, ...]:
    # Text sorts apart from numbers, with which it cannot be compared.
    attributes = getattr(mention, "attributes", {}).items()
    return tuple(mention), tuple(sorted((name, isinstance(value, str), value) for name, value in attributes))


class _AttributedMention(Mention):
    """What `Mention` builds when it is given attributes, so that mentions without any stay bare tuples."""

    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)

    def __hash__(self) -> int:
        return hash((tuple(self), frozenset(self.attributes.items())))

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a mention cannot be changed; use _replace({name}=...)")

    def __reduce__(self) -> tuple[Any, ...]:
        return Mention, (*self, dict(self.attributes))

    def __repr__(self) -> str:
        return f"{repr(Mention(*self))[:-1]}, attributes={dict(self.attributes)!r})"

    def _asdict(self) -> dict[str, Any]:
        return super()._asdict() | {"attributes": dict(self.attributes)}


def have_attributes(mentions: Iterable[Mention]) -> bool:
    """Whether any has. This is several times quicker than asking each."""
    return _AttributedMention in map(type, mentions)


_Fields = tuple[int, int, str, tuple[str, ...], float | None, tuple[Span, ...], str]
new_mention: Callable[[_Fields], Mention] = partial(tuple.__new__, Mention)
"""A mention from all its fields, in half the time that calling `Mention` takes."""


def plain_mentions(spans: Iterable[tuple[int, int, str]]) -> list[Mention]:
    """A mention for each (begin, end, label)."""
    return [new_mention((begin, end, label, (), None, (), "")) for begin, end, label in spans]


def moved(mention: Mention, by: int) -> Mention:
    """The mention with `by` added to all its offsets."""
    return mention.with_spans((begin + by, end + by) for begin, end in mention.spans) if by else mention


class Relation(NamedTuple):
    """A labelled link from `head` to `tail`: two mentions, or the identifiers of two concepts.

    Mentions are held by value. They need not be in the relation's own layer: an engine may link those of its inputs.
    """

    label: str
    head: Mention | str
    tail: Mention | str
    score: float | None = None

    @property
    def mentions(self) -> tuple[Mention, ...]:
        """The arguments that are mentions: both, or none in a relation between concepts."""
        return tuple(argument for argument in (self.head, self.tail) if isinstance(argument, Mention))

    def with_mentions(self, change: Callable[[Mention], Mention]) -> "Relation":
        """This relation with `change` applied to each argument that is a mention."""
        head, tail = (change(end) if isinstance(end, Mention) else end for end in (self.head, self.tail))
        return Relation(self.label, head, tail, self.score)


class Layer(NamedTuple):
    """Everything that one source adds to one document. Plain data, so it can be stored and sent."""

    mentions: tuple[Mention, ...] = ()
    # Identifiers that belong to the whole document, as in a genelist.
    ids: tuple[str, ...] = ()
    # What an engine added to the CAS under types of its own.
    external: "ExternalAnnotations | None" = None
    # False where the source gave nothing for this document, as opposed to finding nothing in it.
    answered: bool = True
    # False where the source's format has identifiers only.
    has_offsets: bool = True
    # What the engine had to report, as (kind, example). Kept here so that a cached layer still reports it.
    notes: tuple[tuple[str, str], ...] = ()
    relations: tuple[Relation, ...] = ()
    # What it took to make, where a run's engine made it. No part of what the layer says.
    cost: "Cost | None" = None
    # In a document of unrelated sentences, which are answered one by one: those for which the source gave nothing.
    gaps: tuple[Span, ...] = ()

    @property
    def unanswered(self) -> int:
        """How many answers are lacking: the document's, or those of its sentences."""
        return len(self.gaps) or int(not self.answered)

    def is_unanswered_in(self, begin: int, end: int) -> bool:
        """Whether an answer is lacking for some of this stretch of the text."""
        last = bisect_left(self.gaps, (max(end, begin + 1),)) - 1
        return not self.answered or (last >= 0 and begin <= self.gaps[last][1])

    @property
    def foreign(self) -> "ExternalAnnotations | None":
        """Release 0.1's name for `external`."""
        return self.external


_LAYER_DEFAULTS = Layer()[1:]


def plain_layer(mentions: tuple[Mention, ...]) -> Layer:
    """`Layer(mentions)`, in half the time."""
    return _new_tuple(Layer, (mentions,) + _LAYER_DEFAULTS)  # type: ignore[no-any-return]  # noqa: RUF005


def layer_of(annotations: Iterable[Mention | Relation]) -> Layer:
    """A layer of mentions and relations, given in any order."""
    given: tuple[Any, ...] = tuple(annotations)
    if Relation not in map(type, given):
        return Layer(given)
    mentions = tuple(item for item in given if not isinstance(item, Relation))
    return Layer(mentions, relations=tuple(item for item in given if isinstance(item, Relation)))
