"""Runs one step on a batch of documents, and holds the engine to its contract."""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

from spanbench.framework.checks import checked_mention, checked_relation
from spanbench.framework.components import Engine
from spanbench.framework.errors import ConfigError, EngineError, wrap_errors
from spanbench.framework.input.aligner.quotes import locate
from spanbench.framework.input.answers.remarks import UNPARSABLE, in_document, placing_remarks
from spanbench.framework.model import GOLD, Document, Layer, Mention, Quote, Relation
from spanbench.framework.notes import Notes
from spanbench.framework.steps import BaseAggregate, GoldEngine, Step, has_fast_path, in_dependency_order
from spanbench.framework.uima.external import merge_external
from spanbench.framework.uima.scored_types import ScoresTypes

T = TypeVar("T")
Watcher = Callable[[int | None], None]
"""Is told at each step of the work which document it is for: its index, or None where that cannot be known."""

# An engine that gives more mentions than this for one document is taken to be in an endless loop.
_MENTIONS_IN_ANY_TEXT = 100_000
_MENTIONS_A_CHARACTER = 10
_NOT_MENTIONS = (Quote, Relation)


class OutOfStep(EngineError):
    """A failure after which the batch's earlier answers may belong to other documents."""


def annotate(step: Step, documents: Sequence[Document], notes: Notes) -> list[Layer]:
    """The layer that `step` makes for each document, with its label rules applied."""
    return [finish_layer(step, layer, notes) for layer in run_engine(step, documents)]


def finish_layer(step: Step, layer: Layer, notes: Notes) -> Layer:
    """Pass on what the engine noted, and apply the step's label rules."""
    subject = step.noted_as or step.name
    for kind, example in layer.notes:
        notes.about(subject).count(kind, example)
    return step.labels.apply_to_layer(layer, notes.about(subject))


def run_engine(step: Step, documents: Sequence[Document]) -> list[Layer]:
    """The engine's own output for each document."""
    return list(stream_layers(step, documents, lambda index: None))


def stream_layers(step: Step, documents: Sequence[Document], watch: Watcher, within: str = "") -> Iterator[Layer]:
    """Yield each document's layer as soon as it is made. `within` is the path of the enclosing aggregates."""
    if step.training:
        hint = "In a sweep, vary nothing that it reads, and give its own parameters fewer values."
        raise ConfigError(f"engine '{step.name}' cannot be trained in this place", hint=hint)
    watch(None)
    views = [engine_view(document, step) for document in documents]
    if isinstance(step.engine, BaseAggregate) and not has_fast_path(type(step.engine)):
        yield from _stream_aggregate(step, step.engine, views, watch, within)
        return
    who = f"engine '{within}{step.name}'"
    with wrap_errors(who):
        types = step.engine.type_system()
    if types is not None:
        from spanbench.framework.uima.cas import declare_types

        for view in views:
            declare_types(view, types)
    batch, one_by_one = describe_work(who, views), _works_one_by_one(step.engine)
    fault = EngineError if one_by_one else OutOfStep
    with wrap_errors(batch):
        answers = iter(step.engine.annotate_batch(views))
    for index, view in enumerate(views):
        # An engine that takes a whole batch may be at work on any of it when it is asked for one answer.
        watch(index if one_by_one else None)
        with wrap_errors(f"{who}, on document '{view.id}',"):
            answer = next(answers, None)
            if answer is None:
                raise fault("it gave no answer", hint="Yield mentions or return a list, even an empty one.")
            if not one_by_one:
                watch(index)
            layer = _collect(answer, view, step.name, within, fault)
        yield layer
    watch(None)
    with wrap_errors(batch):
        if next(answers, None) is not None:
            raise OutOfStep("it gave more answers than there are documents")


def _works_one_by_one(engine: Engine) -> bool:
    return type(engine).annotate_batch is Engine.annotate_batch and not isinstance(engine, BaseAggregate)


def ignores_batches(step: Step) -> bool:
    """Whether a document's layer is the same whichever other documents the engine gets with it."""
    engine = step.engine
    if isinstance(engine, BaseAggregate):
        return all(map(ignores_batches, engine.steps(step.inputs)))
    return _works_one_by_one(engine) or bool(vars(type(engine)).get("_ignores_batches"))


def describe_work(who: str, documents: Sequence[Document]) -> str:
    """The subject of a sentence about a failure."""
    if not documents:
        return who
    return f"{who}, on {'the batch that starts with ' if len(documents) > 1 else ''}document '{documents[0].id}',"


def engine_view(document: Document, step: Step) -> Document:
    """All that the step's engine may see of a document."""
    sees_gold = isinstance(step.engine, GoldEngine) and document.has_layer(GOLD)
    view = document.view((*step.inputs, GOLD) if sees_gold else step.inputs)
    reveals_types = sees_gold and isinstance(step.engine, ScoresTypes) and step.engine.type_choice()
    if view.external is not None and not reveals_types:
        view.external = view.external.without_gold()
    return view


def bounded(answer: Iterable[T], text: str) -> list[T]:
    """The mentions that were found in a text, unless they come without end."""
    limit = _MENTIONS_IN_ANY_TEXT + _MENTIONS_A_CHARACTER * len(text)
    mentions = list(islice(answer, limit + 1))
    if len(mentions) > limit:
        message = f"it gave more than {limit:,} mentions for a text of {len(text):,} characters"
        raise EngineError(message, hint="Look for an endless loop.")
    return mentions


def _collect(
    answer: Iterable[Mention | Quote | Relation], view: Document, name: str, within: str, fault: type[EngineError]
) -> Layer:
    mentions = bounded(answer, view.text)
    external = None
    if view._cas is not None:
        from spanbench.framework.uima.harvest import harvest

        added, external = harvest(view, layer=name, owner=within + name)
        mentions += added
        view.release_cas()
    size = len(view.text) if view.has_text else None
    relations: tuple[Relation, ...] = ()
    try:
        checked = [checked_mention(mention, size) for mention in mentions if not isinstance(mention, _NOT_MENTIONS)]
        if len(checked) < len(mentions):
            relations = tuple(checked_relation(item, size) for item in mentions if isinstance(item, Relation))
            if quotes := [quote for quote in mentions if isinstance(quote, Quote)]:
                checked += _located(quotes, checked, view)
    except ValueError as error:
        raise fault(str(error)) from error
    if view.inputs and any(mention.begin == mention.end for mention in checked):
        checked = _still_invented(checked, view)
    checked.sort(key=operator.attrgetter("begin", "end", "label"))
    answered = bool(checked or relations) or all(kind != UNPARSABLE for kind, _ in view._notes)
    return Layer(tuple(checked), external=external, answered=answered, notes=tuple(view._notes), relations=relations)


def _still_invented(mentions: list[Mention], view: Document) -> list[Mention]:
    """An engine that passes an invented string on under another reason would turn it into an unscored empty span."""
    kept = {(mention.begin, mention.label, mention.reason) for mention in mentions if mention.is_invented}
    given = ((own.begin, own.label, own.reason) for layer in view.inputs for own in layer if own.is_invented)
    lost = [key for key in dict.fromkeys(given) if key not in kept]
    restored = list(mentions)
    # Those that kept their label choose first.
    for same_label in (True, False):
        for at, mention in enumerate(restored):
            if mention.begin == mention.end and not mention.is_invented:
                fitting = (key for key in lost if key[0] == mention.begin and same_label == (key[1] == mention.label))
                if key := next(fitting, None):
                    lost.remove(key)
                    restored[at] = mention._replace(reason=key[2])
    return restored


def _located(quotes: Sequence[Quote], taken: Sequence[Mention], view: Document) -> list[Mention]:
    for quote in quotes:
        if not (isinstance(quote.text, str) and isinstance(quote.label, str) and quote.text.strip()):
            raise ValueError(f"{quote!r} needs a text and a label that are strings, and a text that is not blank")
    if not view.has_text:
        raise ValueError("it gave a Quote for a document that has no text")
    mentions = [checked_mention(mention, None) for mention in dict.fromkeys(locate(quotes, view.text, taken=taken))]
    view._notes += in_document(placing_remarks(mentions, view.text), view.id)
    return mentions


def _stream_aggregate(
    step: Step, engine: BaseAggregate, views: Sequence[Document], watch: Watcher, within: str
) -> Iterator[Layer]:
    with wrap_errors(f"engine '{within}{step.name}'"):
        members = engine.steps(step.inputs)
        ordered = in_dependency_order(members, step.inputs)
        output = members[-1].name
    inside = f"{within}{step.name}/"
    # After the last member that needs the whole batch, each document goes through all the others before the next.
    split = max((at + 1 for at, member in enumerate(ordered) if not _works_one_by_one(member.engine)), default=0)
    for member in ordered[:split]:
        for view, layer in zip(views, list(stream_layers(member, views, watch, inside)), strict=True):
            view.add_layer(member.name, _inner_layer(member, layer))
    for index, view in enumerate(views):
        for member in ordered[split:]:
            watch(index)
            (layer,) = stream_layers(member, [view], lambda index: None, inside)
            view.add_layer(member.name, _inner_layer(member, layer))
        # A member that used the CAS passed on what it read, less what it removed.
        users = (each for each in ordered if view.layer(each.name).external)
        read = {name for each in users if not isinstance(each.engine, BaseAggregate) for name in each.inputs} - {output}
        external = merge_external(view.layer(member.name).external for member in ordered if member.name not in read)
        noted = tuple(note for member in ordered for note in view.layer(member.name).notes)
        yield view.layer(output)._replace(external=external and external.renamed(output, step.name), notes=noted)


def _inner_layer(member: Step, layer: Layer) -> Layer:
    """A member's layer with its label rules applied. Its notes stay with it, under its name."""
    filtered = _ListedNotes()
    layer = member.labels.apply_to_layer(layer, filtered)
    noted = (*layer.notes, *filtered.listed)
    return layer._replace(notes=tuple((f"{member.name}: {kind}", example) for kind, example in noted))


class _ListedNotes(Notes):
    """Keeps each occurrence, as a layer does."""

    def __init__(self) -> None:
        super().__init__()
        self.listed: list[tuple[str, str]] = []

    def count(self, kind: str, example: str = "", *, times: int = 1, examples: int = 3) -> None:
        self.listed += [(kind, example)] * times
