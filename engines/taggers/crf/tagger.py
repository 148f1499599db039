"""The CRF as engines: the tagger alone, and with its sentence splitter and tokenizer."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import ClassVar

from spanbench.engines.segmentation import Sentences, Tokens, sentence_spans, token_spans
from spanbench.engines.taggers.crf.examples import mentions_of
from spanbench.engines.taggers.crf.features import sentence_features
from spanbench.engines.taggers.crf.learning import check_settings, learn, training_examples
from spanbench.engines.taggers.crf.model import SHIPPED_MODEL, Model, training_texts_of
from spanbench.engines.taggers.crf.postprocessing import postprocess
from spanbench.engines.taggers.crf_defaults import PASSES, RUNS
from spanbench.framework.components import Engine
from spanbench.framework.errors import ConfigError, EngineError
from spanbench.framework.model import Document, Mention, Span
from spanbench.framework.notes import Notes
from spanbench.framework.running.aggregate import Aggregate
from spanbench.framework.steps import Step
from spanbench.framework.trainable import Trainable
from spanbench.framework.training_texts import TrainingTexts

_MODEL_FILE = "model.crf"
_END = itemgetter(1)


@dataclass(frozen=True, kw_only=True)
class CrfTagger(Engine):
    """The CRF alone, over two input layers: sentences, then tokens. Without `model` it finds genes."""

    _ignores_batches = True

    reads: ClassVar[tuple[str, ...]] = ("sentences", "tokens")

    model: Path | None = None
    probabilities: bool = False

    def check(self, inputs: Sequence[str]) -> None:
        if len(inputs) != 2:
            raise ConfigError(
                f"crf-tagger reads two layers, sentences and tokens, not {len(inputs)}",
                hint="Give it `in: [sentences, tokens]`, or use `crf`, which makes its own.",
            )
        if self.model is not None:
            _ = self._loaded  # A file that is no model is refused before any work.

    def input_paths(self) -> list[Path]:
        return [Path(self.model or SHIPPED_MODEL)]

    def training_texts(self) -> TrainingTexts:
        return training_texts_of(*self.input_paths())

    @cached_property
    def _loaded(self) -> Model:
        return Model.load(*self.input_paths())

    def annotate(self, document: Document) -> list[Mention]:
        return next(self.annotate_batch([document]))

    def annotate_batch(self, documents: Sequence[Document]) -> Iterator[list[Mention]]:
        yield from self.find([(document.text, _given_sentences(document)) for document in documents])

    def find(self, texts: Sequence[tuple[str, list[list[Span]]]]) -> Iterator[list[Mention]]:
        """The names in each text, which comes with the tokens of each of its sentences."""
        tags = self._loaded.tag(sentence_features(text, tokens) for text, sentences in texts for tokens in sentences)
        for text, sentences in texts:
            tagged = [mention for tokens in sentences for mention in self._mentions(text, tokens, next(tags))]
            yield postprocess(text, chain.from_iterable(sentences), tagged)

    def _mentions(self, text: str, tokens: list[Span], tags: Sequence[str]) -> list[Mention]:
        mentions = mentions_of(tokens, tags)
        if not self.probabilities or not mentions:
            return mentions
        spans = [range(bisect_left(tokens, (m.begin,)), bisect_right(tokens, m.end, key=_END)) for m in mentions]
        scores = self._loaded.probabilities(sentence_features(text, tokens), tags, spans)
        return [mention._replace(score=score) for mention, score in zip(mentions, scores, strict=True)]


def _given_sentences(document: Document) -> list[list[Span]]:
    sentences, tokens = (sorted([(m.begin, m.end) for m in layer if m.begin < m.end]) for layer in document.inputs)
    if 0 < len(tokens) < len(sentences):
        raise EngineError(
            f"document '{document.id}' has {len(sentences)} sentences, but only {len(tokens)} tokens",
            hint="In `in`, name the sentences first and the tokens second.",
        )
    return _by_sentence(sentences, tokens)


def _by_sentence(sentences: Iterable[Span], tokens: list[Span]) -> list[list[Span]]:
    """A token belongs to the sentence in which it begins."""
    return [tokens[bisect_left(tokens, (begin,)) : bisect_left(tokens, (end,))] for begin, end in sentences]


@dataclass(frozen=True, kw_only=True)
class Crf(Aggregate, Trainable):
    """Find names with a linear-chain CRF: genes (label GENE), or what a `model` of your own has learnt.

    With `train` or `folds` it learns in the run, and takes `passes`, `runs` and `seed` as `spanbench train` does.
    With `probabilities`, each mention has its probability as its score.
    """

    _has_fast_path: ClassVar[bool] = True

    model: Path | None = None
    passes: int = PASSES
    runs: int = RUNS
    seed: int = 0
    probabilities: bool = False

    def check(self, inputs: Sequence[str]) -> None:
        for key in ("passes", "runs", "seed"):
            if getattr(self, key) != getattr(Crf, key):
                hint = "Put `train` or `folds` beside `use`, or remove it."
                raise ConfigError(f"`{key}` serves only training", key=key, hint=hint)
        super().check(inputs)

    def check_training(self, inputs: Sequence[str]) -> None:
        if self.model is not None:
            raise ConfigError("it learns its model in the run, so it takes no `model`", key="model", hint="Remove it.")
        check_settings(passes=self.passes, runs=self.runs, seed=self.seed)

    def fit(self, documents: Sequence[Document], folder: Path, notes: Notes) -> None:
        examples = training_examples(documents, notes)
        model = learn(examples, passes=self.passes, runs=self.runs, seed=self.seed, on_pass=lambda: None)
        (folder / _MODEL_FILE).write_bytes(model.to_bytes(TrainingTexts.of(document.text for document in documents)))

    def fitted(self, folder: Path) -> Engine:
        return replace(self, model=folder / _MODEL_FILE, passes=Crf.passes, runs=Crf.runs, seed=Crf.seed)

    @cached_property
    def _tagger(self) -> CrfTagger:
        return CrfTagger(model=self.model, probabilities=self.probabilities)

    def steps(self, inputs: Sequence[str]) -> Sequence[Step]:
        return (
            Step("crf-sentences", Sentences()),
            Step("crf-tokens", Tokens()),
            Step("crf-tagger", self._tagger, ("crf-sentences", "crf-tokens")),
        )

    def annotate_batch(self, documents: Sequence[Document]) -> Iterator[list[Mention]]:
        """What the steps give, without a mention for every token, which would add a fifth to the time."""
        texts = [document.text for document in documents]
        return self._tagger.find([(text, _by_sentence(sentence_spans(text), token_spans(text))) for text in texts])
