"""A spaCy pipeline as an engine."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from spanbench.engines.wrappers.arguments import config_folder, found
from spanbench.engines.wrappers.extras import installed_source, require_extra
from spanbench.engines.wrappers.quiet import quiet_unless_failing
from spanbench.engines.wrappers.windows import joined, windows
from spanbench.framework.components import Engine, refuse_inputs
from spanbench.framework.config.locations import Written, find_input
from spanbench.framework.errors import ConfigError, EngineError, suggest
from spanbench.framework.model import UNLABELED, Document, Mention

_SMALLEST_WINDOW = 100
# spaCy's default of 1,000 texts at a time takes gigabytes when they are long.
_TEXTS_AT_ONCE = 32


@dataclass(frozen=True, kw_only=True)
class Spacy(Engine):
    """A spaCy pipeline: `model` is its folder, or the name of its installed package. Needs the extra `spacy`.

    The mentions are `doc.ents`, or the span group named by `spans`. A document of more than `window` characters
    is tagged in overlapping windows. `attributes` names extensions of spans, such as `negex`, to keep as attributes.
    """

    spot_check = True

    model: Written
    spans: str | None = None
    window: int = 20_000
    attributes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        beside = config_folder(self.model)
        name = str(self.model)
        model = found(name, beside) or (name if name.isidentifier() else find_input(name, beside))
        object.__setattr__(self, "model", model)

    def input_paths(self) -> list[Path]:
        model: object = self.model
        return [model] if isinstance(model, Path) else installed_source(self.model)

    def check(self, inputs: Sequence[str]) -> None:
        refuse_inputs(inputs)
        require_extra("spacy", "spacy")
        if self.window < _SMALLEST_WINDOW:
            raise ConfigError(f"`window` must be at least {_SMALLEST_WINDOW} characters", key="window")
        if not any((path / "meta.json").is_file() for path in self.input_paths()):
            hint = "Give the folder that holds its meta.json, or install its package as its makers describe."
            raise ConfigError(f"there is no spaCy pipeline '{self.model}'", key="model", hint=hint)

    @cached_property
    @quiet_unless_failing()
    def _nlp(self) -> Any:
        import spacy

        nlp = spacy.load(self.model)
        nlp.max_length = max(nlp.max_length, self.window)
        return nlp

    def annotate(self, document: Document) -> Iterable[Mention]:
        return next(self.annotate_batch([document]))

    def annotate_batch(self, documents: Sequence[Document]) -> Iterator[list[Mention]]:
        cuts = [windows(document.text, self.window) for document in documents]
        texts = (document.text[b:e] for document, spans in zip(documents, cuts, strict=True) for b, e in spans)
        docs = self._nlp.pipe(texts, batch_size=_TEXTS_AT_ONCE)
        for document, spans in zip(documents, cuts, strict=True):
            found_in = [self._mentions(next(docs), document, begin, end) for begin, end in spans]
            yield joined(spans, found_in, document)

    def _mentions(self, doc: Any, document: Document, window_begin: int, window_end: int) -> list[Mention]:
        text = document.text[window_begin:window_end]
        if not text.strip():
            return []
        if doc.text != text:
            raise EngineError("the pipeline's tokenizer changes the text, so its offsets do not fit the document")
        if self.spans is not None and self.spans not in doc.spans:
            raise EngineError(f"the pipeline makes no span group '{self.spans}'", hint=suggest(self.spans, doc.spans))
        if self.spans is None and not doc.has_annotation("ENT_IOB") and not self._sets_entities:
            groups = f" Name one of its span groups in `spans`: {', '.join(doc.spans)}." if doc.spans else ""
            raise EngineError("the pipeline has no component that finds entities", hint=f"Check `model`.{groups}")
        spans = doc.ents if self.spans is None else doc.spans[self.spans]
        return [
            Mention(
                window_begin + span.start_char,
                window_begin + span.end_char,
                label=span.label_ or UNLABELED,
                ids=tuple(id for id in [span.kb_id_ or span.id_] if id not in ("", "NIL")),
                score=score,
                attributes={name: _extension(span, name) for name in self.attributes},
            )
            for span, score in zip(spans, _scores(spans, document), strict=True)
        ]

    @cached_property
    def _sets_entities(self) -> bool:
        """Whether some component may. One that declares nothing, as most custom ones do, gets the benefit."""
        metas = [self._nlp.get_pipe_meta(name) for name in self._nlp.pipe_names]
        rulers = [pipe for _, pipe in self._nlp.pipeline if getattr(pipe, "annotate_ents", False)]
        return bool(rulers) or any("doc.ents" in meta.assigns or not meta.assigns for meta in metas)


def _extension(span: Any, name: str) -> Any:
    if not span.has_extension(name):
        known = filter(span.has_extension, dir(span._))
        raise EngineError(f"spans have no extension '{name}'", hint=suggest(name, known))
    return span._.get(name)


def _scores(spans: Any, document: Document) -> Sequence[float | None]:
    """A span categorizer lists its scores beside the group, where a later component may leave them out of step."""
    scores = getattr(spans, "attrs", {}).get("scores")
    if scores is None:
        return [None] * len(spans)
    if len(scores) != len(spans):
        document.note("span groups whose scores are left out, as there is not one for each span", document.id)
        return [None] * len(spans)
    return [float(score) for score in scores]
