"""A contract check that plugin authors run from pytest."""

import pickle
from collections.abc import Iterable, Mapping, Sequence

from spanbench.framework.components import Engine
from spanbench.framework.errors import SpanbenchError, excerpt
from spanbench.framework.model import Document, Mention
from spanbench.framework.notes import Notes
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


def check_engine(
    engine: Engine, texts: Iterable[str] = (), *, inputs: Mapping[str, Engine] | None = None
) -> list[list[Mention]]:
    """Raise `AssertionError` unless the engine keeps its contract. Returns its mentions for each of `texts`.

    Give `texts` in which the engine finds something, unless it finds genes: with no mention there is nothing
    to check. `inputs` are engines that make the layers that it reads, by name.
    """
    __tracebackhide__ = True
    given = [texts] if isinstance(texts, str) else list(texts)
    samples = [*given, *_TEXTS]
    steps = [Step(name, source) for name, source in (inputs or {}).items()]
    steps.append(Step(type(engine).__name__, engine, tuple(inputs or engine.reads)))
    try:
        # Workers get a copy of the engine as it is made, before it has loaded anything.
        pickle.dumps(engine)
    except Exception as error:
        raise AssertionError(f"the engine cannot be sent to a worker ({error}); load models lazily") from error
    try:
        in_dependency_order(steps)  # It refuses an engine that asks for the gold, or for a layer that is not given.
        engine.check(steps[-1].inputs)
        found = _tag(steps, samples)
        if not any(found):
            raise AssertionError("the engine found nothing, so nothing was checked; give texts that hold mentions")
        _compare(samples, found, _tag(steps, samples), "on a second run; seed it, and sort what comes out of sets")
        alone = [_tag(steps, [text])[0] for text in reversed(samples)][::-1]
        _compare(samples, found, alone, "alone than in a batch; keep no state from one document to the next")
        _check_unit(steps, [text for text, mentions in zip(samples, found, strict=True) if mentions])
    except SpanbenchError as error:
        raise AssertionError(str(error)) from error
    return found[: len(given)]


def _tag(steps: Sequence[Step], texts: Sequence[str]) -> list[list[Mention]]:
    documents = [Document(excerpt(text, 30), text) for text in texts]
    for step in steps:
        for document, layer in zip(documents, annotate(step, documents, Notes()), strict=True):
            document.add_layer(step.name, layer)
    return [list(document.layers[steps[-1].name]) for document in documents]


def _compare(texts: Sequence[str], first: list[list[Mention]], second: list[list[Mention]], when: str) -> None:
    for text, one, other in zip(texts, first, second, strict=True):
        # A model's confidence can differ in its last digits with the size of a batch.
        if [mention._replace(score=None) for mention in one] != [mention._replace(score=None) for mention in other]:
            raise AssertionError(f"the engine answers differently {when}. On {excerpt(text)}: {one} against {other}")


def _check_unit(steps: Sequence[Step], texts: Sequence[str]) -> None:
    """Offsets in bytes or UTF-16 units stay in range in a long text, but move when wide characters go before."""
    padding = " and so on" * 3
    plain, wide = (_tag(steps, [prefix + text + padding for text in texts]) for prefix in (_PLAIN_PREFIX, _WIDE_PREFIX))
    for encoding, width, unit in (("utf-8", 1, "UTF-8 bytes"), ("utf-16-le", 2, "UTF-16 units")):
        shift = len(_WIDE_PREFIX.encode(encoding)) // width - len(_WIDE_PREFIX)
        for text, before, after in zip(texts, plain, wide, strict=True):
            expected = {mention[:2] for mention in before if mention.begin >= len(_PLAIN_PREFIX)}
            actual = {mention[:2] for mention in after}
            if expected and not expected & actual and {(b + shift, e + shift) for b, e in expected} <= actual:
                raise AssertionError(f"the engine's offsets count {unit}, not characters, on {excerpt(text)}")
