"""A contract check that plugin authors run from pytest."""

import pickle
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from spanbench.framework.components import Engine
from spanbench.framework.errors import SpanbenchError, excerpt
from spanbench.framework.model import Document, Mention, Span
from spanbench.framework.notes import Notes
from spanbench.framework.relations import unscored
from spanbench.framework.running.execution import annotate
from spanbench.framework.steps import Step, in_dependency_order

__all__ = ["check_engine"]

_TEXTS = (
    "BRCA1 and TP53 bind the insulin receptor in human cells. IL-2 does not.",
    "",
    " \n",
    "Fièvre, β-catenin, İ, ß and 基因.\r\n\r\n🧬 TNF-α (TNF) binds EGFR.",
)
# Two sentences of the same length in characters, but not in bytes or UTF-16 units.
_PLAIN_PREFIX = "we saw it in a cafe ... today . "
_WIDE_PREFIX = "we saw it in a café 🧬🧬🧬 today . "


class _Answer(NamedTuple):
    """What an engine gave for one text."""

    mentions: list[Mention]
    # Its mentions and relations, and the UIMA structures that it made or changed. A model's confidence can differ
    # in its last digits with the size of a batch, so scores and fractions are left out.
    content: list[object]
    spans: set[Span]


def check_engine(
    engine: Engine, texts: Iterable[str] = (), *, inputs: Mapping[str, Engine] | Sequence[Engine] | None = None
) -> list[list[Mention]]:
    """Raise `AssertionError` unless the engine keeps its contract. Returns its mentions for each of `texts`.

    Give `texts` in which the engine finds something, unless it finds genes: with no annotation there is nothing
    to check. `inputs` are engines that make the layers that it reads: by name, where each may read others through
    its `reads`; or as a list, in which each reads those before it.
    """
    __tracebackhide__ = True
    given = [texts] if isinstance(texts, str) else list(texts)
    samples = [*given, *_TEXTS]
    steps = _input_steps(inputs or {})
    steps.append(Step(type(engine).__name__, engine, tuple(step.name for step in steps) or engine.reads))
    try:
        # Workers get a copy of the engine as it is made, before it has loaded anything.
        pickle.dumps(engine)
    except Exception as error:
        raise AssertionError(f"the engine cannot be sent to a worker ({error}); load models lazily") from error
    try:
        # It refuses an engine that asks for the gold, or for a layer that is not given.
        steps = in_dependency_order(steps)
        engine.check(steps[-1].inputs)
        found = _tag(steps, samples)
        if not any(answer.content for answer in found):
            raise AssertionError("the engine found nothing, so nothing was checked; give texts that hold mentions")
        _compare(samples, found, _tag(steps, samples), "on a second run; seed it, and sort what comes out of sets")
        alone = [_tag(steps, [text])[0] for text in reversed(samples)][::-1]
        _compare(samples, found, alone, "alone than in a batch; keep no state from one document to the next")
        _check_unit(steps, [text for text, answer in zip(samples, found, strict=True) if answer.spans])
    except SpanbenchError as error:
        raise AssertionError(str(error)) from error
    return [answer.mentions for answer in found[: len(given)]]


def _input_steps(inputs: Mapping[str, Engine] | Sequence[Engine]) -> list[Step]:
    if isinstance(inputs, Mapping):
        return [Step(name, each, tuple(filter(inputs.__contains__, each.reads))) for name, each in inputs.items()]
    names = [f"{type(each).__name__}.{number}" for number, each in enumerate(inputs, 1)]
    return [Step(names[at], each, tuple(names[:at])) for at, each in enumerate(inputs)]


def _tag(steps: Sequence[Step], texts: Sequence[str]) -> list[_Answer]:
    documents = [Document(excerpt(text, 30), text) for text in texts]
    for step in steps:
        for document, layer in zip(documents, annotate(step, documents, Notes()), strict=True):
            document.add_layer(step.name, layer)
    return [_answer(document, steps[-1].name) for document in documents]


def _answer(document: Document, name: str) -> _Answer:
    layer = document.layer(name)
    content: list[object] = [*map(unscored, layer.mentions), *map(unscored, layer.relations)]
    spans = {(mention.begin, mention.end) for mention in layer.mentions}
    for structure in layer.external.structures.values() if layer.external else ():
        engines = [structure.made_by, *(history[-1] for history in structure.changed_by.values())]
        if name in (engine.partition("/")[0] for engine in engines):
            features = {key: value for key, value in structure.features.items() if not isinstance(value, float)}
            content.append((structure.type, features))
            spans.update([(features.get("begin", 0), features["end"])] if "end" in features else [])
    return _Answer(list(layer.mentions), content, spans)


def _compare(texts: Sequence[str], first: list[_Answer], second: list[_Answer], when: str) -> None:
    for text, (_, one, _), (_, other, _) in zip(texts, first, second, strict=True):
        if one != other:
            raise AssertionError(f"the engine answers differently {when}. On {excerpt(text)}: {one} against {other}")


def _check_unit(steps: Sequence[Step], texts: Sequence[str]) -> None:
    """Offsets in bytes or UTF-16 units stay in range in a long text, but move when wide characters go before."""
    padding = " and so on" * 3
    plain, wide = (_tag(steps, [prefix + text + padding for text in texts]) for prefix in (_PLAIN_PREFIX, _WIDE_PREFIX))
    for encoding, width, unit in (("utf-8", 1, "UTF-8 bytes"), ("utf-16-le", 2, "UTF-16 units")):
        shift = len(_WIDE_PREFIX.encode(encoding)) // width - len(_WIDE_PREFIX)
        for text, before, after in zip(texts, plain, wide, strict=True):
            expected = {span for span in before.spans if span[0] >= len(_PLAIN_PREFIX)}
            actual = after.spans
            if expected and not expected & actual and {(b + shift, e + shift) for b, e in expected} <= actual:
                raise AssertionError(f"the engine's offsets count {unit}, not characters, on {excerpt(text)}")
