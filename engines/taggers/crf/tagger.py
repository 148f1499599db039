"""The CRF as engines: the tagger alone, and with its sentence splitter and tokenizer."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from spanbench.engines.segmentation import Sentences, Tokens
from spanbench.engines.taggers.crf.examples import mentions_of
from spanbench.engines.taggers.crf.features import sentence_features
from spanbench.engines.taggers.crf.model import SHIPPED_MODEL, Model
from spanbench.engines.taggers.crf.postprocessing import postprocess
from spanbench.framework.components import Engine
from spanbench.framework.errors import ConfigError, EngineError
from spanbench.framework.model import Document, Mention
from spanbench.framework.steps import Aggregate, Step


@dataclass(frozen=True, kw_only=True)
class CrfTagger(Engine):
    """The CRF alone, over two input layers: sentences, then tokens. Without `model` it finds genes."""

    reads: ClassVar[tuple[str, ...]] = ("sentences", "tokens")

    model: Path | None = None

    def check(self, inputs: Sequence[str]) -> None:
        if len(inputs) != 2:
            raise ConfigError(
                f"crf-tagger reads two layers, sentences and tokens, not {len(inputs)}",
                hint="Give it `in: [sentences, tokens]`, or use `crf`, which makes its own.",
            )
        if self.model is not None:
            _ = self._loaded  # A file that is no model is refused before any work.

    @cached_property
    def _loaded(self) -> Model:
        return Model.load(Path(self.model or SHIPPED_MODEL))

    def annotate(self, document: Document) -> list[Mention]:
        sentences, tokens = (sorted({(m.begin, m.end) for m in layer}) for layer in document.inputs)
        tagged: list[Mention] = []
        for begin, end in sentences:
            inside = tokens[bisect_left(tokens, (begin,)) : bisect_left(tokens, (end,))]
            if len(sentences) > len(tokens) and inside and inside[-1][1] > end:
                raise EngineError(
                    f"the token at {inside[-1][0]}-{inside[-1][1]} holds several sentences",
                    hint="In `in`, name the sentences first and the tokens second.",
                )
            tagged += mentions_of(inside, self._loaded.tag(sentence_features(document.text, inside)))
        return postprocess(document.text, tokens, tagged)


@dataclass(frozen=True, kw_only=True)
class Crf(Aggregate):
    """Find names with a linear-chain CRF: genes (label GENE), or what a `model` of your own has learnt."""

    model: Path | None = None

    @cached_property
    def _steps(self) -> Sequence[Step]:
        return (
            Step("crf-sentences", Sentences()),
            Step("crf-tokens", Tokens()),
            Step("crf-tagger", CrfTagger(model=self.model), ("crf-sentences", "crf-tokens")),
        )

    def steps(self, inputs: Sequence[str]) -> Sequence[Step]:
        return self._steps
