"""Stores each document's text, mentions and classes as a run goes by, for the report to be drawn from."""

import gzip
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, cast

from spanbench.consumers.agreement.consumer import Agreement
from spanbench.consumers.analysis.cases import cases_by_layer, classes_under, selected
from spanbench.consumers.analysis.classes import classify
from spanbench.consumers.analysis.errors import Errors
from spanbench.consumers.report.without_texts import without_quotes
from spanbench.consumers.scoring.counting_rules import CountingRules
from spanbench.consumers.scoring.parameters import Scoring, Selecting, spanless_layer
from spanbench.consumers.scoring.relations import Link
from spanbench.consumers.scoring.selection import Selection
from spanbench.framework.components import Context, Mergeable
from spanbench.framework.config.pipeline import Pipeline
from spanbench.framework.labels import LabelRules
from spanbench.framework.model import ALTERNATIVES, GOLD, GOLD_TERMS, RESERVED_LAYERS, Document, Mention
from spanbench.framework.notes import Notes
from spanbench.framework.storage.staging import storing
from spanbench.framework.uima.scored_types import typed_view

ANNOTATIONS_FILE = "annotations.jsonl.gz"
ANNOTATIONS_SCHEMA = 1
# Higher levels take several times as long, and every run pays for it.
COMPRESSION = 3
_BUFFERED_CHARACTERS = 1 << 20

to_line = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


@dataclass(frozen=True)
class _View:
    """The documents as some consumers see them. With no consumer, the layers are shown but not judged."""

    kind: Literal["classes", "relations", "identifiers", "layers"]
    systems: tuple[str, ...]
    rules: CountingRules
    consumers: list[str] = field(default_factory=list, compare=False)

    def description(self) -> dict[str, Any]:
        described: dict[str, Any] = {"kind": self.kind, "consumers": self.consumers, "systems": self.systems}
        return described | ({"classes": classes_under(self.rules)} if self.kind in ("classes", "relations") else {})

    def of(self, document: Document, inputs: Mapping[str, Sequence[str]]) -> dict[str, Any]:
        if self.rules.types:
            document = typed_view(document, self.systems, self.rules.types, Notes(), relations=self.kind == "relations")
        if self.kind == "relations":
            return _relations(document, self.systems, self.rules, inputs)
        if self.kind == "classes":
            return _classes(document, self.systems, self.rules)
        gold, *systems = (self._content(document, name) for name in (GOLD, *self.systems))
        return {"gold": gold, "systems": systems}

    def _content(self, document: Document, name: str) -> Sequence[object]:
        if self.kind == "layers":
            return [_stored(mention) for mention in sorted(selected(document, name, self.rules))]
        return sorted(id for group in self.rules.groups(document, name) for id in group[1])


def _classes(document: Document, systems: Sequence[str], rules: CountingRules) -> dict[str, Any]:
    """Gold mentions are stored once, and named by position. The commonest case, an exact hit, is that number alone."""
    gold = sorted(selected(document, GOLD, rules))
    answers = [tuple(selected(document, name, rules)) for name in systems]
    if answers.count(tuple(gold)) == len(answers):
        return {"gold": list(map(_stored, gold)), "systems": [list(range(len(gold)))] * len(answers)}
    alternatives = selected(document, ALTERNATIVES, rules) if rules.alternatives else []
    position = {mention: at for at, mention in enumerate(gold)}

    def cases(predicted: tuple[Mention, ...]) -> list[object]:
        hits = [position[mention] for mention in predicted if mention in position]
        if len(hits) == len(gold) == len(predicted):
            return [*hits]
        if alternatives:
            hits, open_gold, open_predicted = [], gold, list(predicted)
        else:  # Exact hits bear on no other case, and every run pays for classifying them.
            open_gold, open_predicted = list(position.keys() - predicted), [m for m in predicted if m not in position]
        others = [
            position[wanted[0]]
            if wanted == given
            else (kind, [position[mention] for mention in wanted], [_stored(mention) for mention in given])
            for kind, wanted, given in classify(open_gold, open_predicted, alternatives)
        ]
        return [*hits, *others]

    # Systems often give the same answer.
    known = {answer: cases(answer) for answer in set(answers)}
    return {"gold": list(map(_stored, gold)), "systems": [known[answer] for answer in answers]}


def _relations(
    document: Document, systems: Sequence[str], rules: CountingRules, inputs: Mapping[str, Sequence[str]]
) -> dict[str, Any]:
    """In the form of `_classes`."""
    position = {link: at for at, link in enumerate(selected(document, GOLD, rules))}
    cases = [
        [
            position[wanted[0]]
            if kind == "correct"
            else (kind, [position[link] for link in wanted], list(map(_stored_link, given)))
            for kind, wanted, given in own
        ]
        for own in cases_by_layer(document, systems, rules, inputs).values()
    ]
    return {"gold": list(map(_stored_link, position)), "systems": cases}


def _stored_link(unit: Mention) -> dict[str, object]:
    link = cast(Link, unit)
    head, tail = (end if isinstance(end, str) else _stored(end) for end in (link.head, link.tail))
    return {"label": link.label, "head": head, "tail": tail}


def _stored(mention: Mention) -> tuple[object, ...]:
    plain = mention.begin, mention.end, mention.label
    if mention.reason and mention.is_invented:
        return *plain, None, mention.covered("")
    spans = (*plain, mention.fragments) if mention.fragments else plain
    if mention.ids or mention.attributes:
        return *spans, {"ids": mention.ids, "attributes": dict(mention.attributes)}
    return spans


class Recorder(Mergeable):
    """Writes a line that describes the corpus, and then one for each document. It holds no file open in between."""

    _can_stream = True

    def __init__(self, path: Path, pipeline: Pipeline, texts: bool) -> None:
        self._path, self._texts, self._first_corpus = path, texts, pipeline.corpora[0].name
        judging = [step for step in pipeline.consumers if isinstance(step.consumer, Scoring | Errors)]
        # Among annotators there is no gold to judge by.
        self._consumers = [step for step in judging if not isinstance(step.consumer, Agreement)]
        self._views: list[_View] = []
        self._lines: list[str] = []
        self._buffered = 0
        self._in_shard = self._has_heading = False

    def begin(self, context: Context) -> None:
        if context.corpus == self._first_corpus:
            self._path.unlink(missing_ok=True)  # A run that gave up streaming may have begun it.

    def consume(self, document: Document, context: Context) -> None:
        if not self._views:
            self._views = self._distinct_views(document, context)
            views = [view.description() for view in self._views]
            heading = {"schema": ANNOTATIONS_SCHEMA, "corpus": context.corpus, "texts": self._texts, "views": views}
            self._add(to_line(heading) + "\n")
        line: dict[str, Any] = {"id": document.id, "text": document.text if self._texts and document.has_text else None}
        if unanswered := [name for name, layer in document._layers.items() if not layer.answered]:
            line["unanswered"] = unanswered
        views = [view.of(document, context.inputs) for view in self._views]
        line["views"] = views if self._texts else without_quotes(views, {})
        self._add(to_line(line) + "\n")

    def _begin_shard(self, context: Context) -> None:
        self._in_shard = True

    def _summarize(self) -> list[str]:
        return self._lines

    def _merge(self, summary: list[str], context: Context) -> None:
        # Each shard starts with the line that describes the corpus.
        for line in summary[self._has_heading :]:
            self._add(line)
        self._has_heading |= bool(summary)

    def end(self, context: Context) -> None:
        self._flush()

    def _distinct_views(self, first: Document, context: Context) -> list[_View]:
        views: list[_View] = []
        for name, view in self._consumers_views(first, context):
            if view not in views:
                views.append(view)
            views[views.index(view)].consumers.append(name)
        layers = tuple(name for name in first.layers if name not in (*RESERVED_LAYERS, GOLD_TERMS))
        as_given = CountingRules(selection=Selection(labels=LabelRules()))
        return views or [_View("layers", layers, as_given)]

    def _consumers_views(self, first: Document, context: Context) -> Iterator[tuple[str, _View]]:
        for step in self._consumers:
            # The consumer itself has said whatever there is to note.
            own, consumer = replace(context, name=step.name, layers=step.layers, notes=Notes()), step.consumer
            assert isinstance(consumer, Selecting)
            if isinstance(consumer, Scoring) and (rules := consumer.rules(first, own)).selection.level == "document":
                yield step.name, _View("identifiers", step.layers, rules)
            elif consumer.level == "relation":
                yield step.name, _View("relations", step.layers, consumer.error_rules(first, own))
            elif not spanless_layer(first, own):
                yield step.name, _View("classes", step.layers, consumer.error_rules(first, own))

    def _add(self, line: str) -> None:
        self._lines.append(line)
        self._buffered += len(line)
        if self._buffered > _BUFFERED_CHARACTERS and not self._in_shard:
            self._flush()

    def _flush(self) -> None:
        with storing("the documents for the report"), self._path.open("ab") as stream:
            stream.write(gzip.compress("".join(self._lines).encode("ascii"), COMPRESSION, mtime=0))
        self._lines, self._buffered = [], 0
