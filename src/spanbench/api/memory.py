"""Scoring spans and tag lists that are held in memory."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set, Sized
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Unpack

from spanbench.api.analyses import add_errors
from spanbench.api.class_numbers import IGNORED, Labels, as_array, as_tags, tags_by_number
from spanbench.api.executing import execute
from spanbench.api.plugins import PathLike, make_registry
from spanbench.api.reading import check_options
from spanbench.api.scorer import MatchOptions, scorer_for, scorer_options
from spanbench.api.tag_lists import TagLists
from spanbench.consumers import MATCHERS
from spanbench.framework.checks import checked_mention
from spanbench.framework.components import Reader
from spanbench.framework.config.includes import Config
from spanbench.framework.config.loading import build_pipeline
from spanbench.framework.errors import ConfigError, CorpusError
from spanbench.framework.garbage import collection_paused
from spanbench.framework.input.corpus import Corpus
from spanbench.framework.input.record import Record
from spanbench.framework.input.tag_arrays import ArrayDecoder, TagArray, tag_array
from spanbench.framework.input.tags import TagError
from spanbench.framework.model import GOLD, Layer, Mention, plain_mentions
from spanbench.framework.notes import Notes
from spanbench.framework.results import Results
from spanbench.framework.tokens import Tokens, each_position

SpanLike = Mention | tuple[int, int] | tuple[int, int, str]
SpansByDocument = Sequence[Iterable[SpanLike]] | Mapping[str, Iterable[SpanLike]]
# Lists of lists, arrays or tensors.
TagsBySentence = Collection[Any]
PREDICTED = "predicted"
_SPANS_HINT = "Give a list of (begin, end, label) for each document, as in [[(0, 3, 'PER')]]."
_TAGS_HINT = "Give a list of tags for each sentence, as in [['B-PER', 'O']]."


class MemoryOptions(MatchOptions, total=False):
    plugins: Iterable[PathLike]
    # Keep the class of every mention, in `Results.error_rows`.
    errors: bool


def score_spans(gold: SpansByDocument, predicted: SpansByDocument, **options: Unpack[MemoryOptions]) -> Results:
    """Score spans, each a `Mention` or `(begin, end, label)`.

    Give a list of spans for each document: in two lists of equal length, or in two mappings by id.
    """
    check_options(options, MemoryOptions, scorer_options())
    for side, documents in ((GOLD, gold), (PREDICTED, predicted)):
        if not isinstance(documents, Mapping):
            _check_list(documents, f"the {side} side", _SPANS_HINT)
    if isinstance(gold, Mapping) != isinstance(predicted, Mapping):
        raise CorpusError("one side is a mapping and the other is not", hint="Give two lists or two mappings.")
    if not isinstance(gold, Mapping):
        _check_lengths(len(gold), len(predicted), "documents")
    gold_layers, predicted_layers = _layers(gold, GOLD), _layers(predicted, PREDICTED)
    for id in predicted_layers.keys() - gold_layers.keys():
        raise CorpusError(f"the predicted document {id!r} is not in the gold", hint="Documents pair by id.")
    return _score(gold_layers, predicted_layers, Notes(), options)


def score_tags(
    gold: TagsBySentence, predicted: TagsBySentence, *, labels: Labels | None = None, **options: Unpack[MemoryOptions]
) -> Results:
    """Score tags (IO, IOB1, IOB2, BIOES or BILOU), given as a list for each sentence. A span counts tokens.

    With `labels`, which names the classes, a side may hold class numbers, and the predictions logits, in lists, arrays
    or tensors. A position whose gold is -100 is left out.
    """
    check_options(options, MemoryOptions, scorer_options())
    names = {} if labels is None else tags_by_number(labels)
    sides = as_array(gold), as_array(predicted)
    tokens = check_sentences(*sides)
    if options.get("level") == "character":
        raise ConfigError("tags have no characters to count", hint="Use level='token'.")
    notes = Notes()
    try:
        arrays = list(map(tag_array, sides))
    except TypeError:
        sides = as_tags(*sides, names)
        arrays = list(map(tag_array, sides))
        notes.count(f"positions whose gold is {IGNORED}, left out", times=tokens - sum(map(len, sides[0])))
    # One long document is scored far sooner than many short ones.
    if len(gold) and _breaks_play_no_part(options):
        # Only sentence by sentence does an unreadable tag get its place.
        with suppress(TagError), collection_paused():
            return _score(
                _decoded_as_one(arrays[0], GOLD, notes),
                _decoded_as_one(arrays[1], PREDICTED, notes),
                notes,
                options,
                each_position,
            )
    return _score(_decoded(sides[0], GOLD, notes), _decoded(sides[1], PREDICTED, notes), notes, options, each_position)


def check_sentences(gold: Any, predicted: Any) -> int:
    """Both sides must be lists of sentences of the same lengths. Returns the number of tokens."""
    for side, sentences in ((GOLD, gold), (PREDICTED, predicted)):
        _check_list(sentences, f"the {side} side", _TAGS_HINT)
        # One of each type stands for the rest.
        for sentence in dict(zip(map(type, sentences), sentences, strict=True)).values():
            _check_list(sentence, "a sentence", _TAGS_HINT)
    _check_lengths(len(gold), len(predicted), "sentences")
    lengths = list(map(len, gold)), list(map(len, predicted))
    if lengths[0] != lengths[1]:
        for number, pair in enumerate(zip(*lengths, strict=True), 1):
            _check_lengths(*pair, f"tags in sentence {number}")
    return sum(lengths[0])


@dataclass(frozen=True)
class _Held(Reader):
    gold: Mapping[str, Layer]
    predicted: Mapping[str, Layer]
    tokens: Tokens | None

    def read(self, notes: Notes) -> Iterator[Record]:
        for id, layer in self.gold.items():
            predicted = {PREDICTED: self.predicted.get(id, Layer(answered=False))}
            # Sentences are numbered anyway, and a record with no id is spared the search for its repeats.
            named = None if self.tokens else id
            yield Record(id=named, text=None, mentions=list(layer.mentions), other_layers=predicted, tokens=self.tokens)


def _score(
    gold: Mapping[str, Layer],
    predicted: Mapping[str, Layer],
    notes: Notes,
    options: MemoryOptions,
    tokens: Tokens | None = None,
) -> Results:
    if not gold:
        raise CorpusError("the gold holds no document", hint="Give a list of spans or tags for each document.")
    registry = make_registry(options.get("plugins", ()))
    corpus = Corpus("memory", _Held(gold, predicted, tokens))
    scorer = scorer_for(options, registry)
    config = Config("memory", {"memory": corpus}, consumers={"spans": scorer}, layers=[PREDICTED])
    if not isinstance(errors := options.get("errors"), bool | None):
        raise ConfigError(f"errors is {errors!r}", hint="Give errors=True, and save results.to_pandas('errors').")
    if errors:
        add_errors(config, scorer, listing=True)
    results = execute(build_pipeline(config, registry))
    results.notes[:0] = notes
    return results


def _check_list(value: object, what: str, hint: str) -> None:
    """Strings, mappings and sets can be iterated too, and their letters or keys would be scored."""
    if isinstance(value, str | bytes | Mapping | Set) or not isinstance(value, Sized) or getattr(value, "ndim", 1) == 0:
        raise CorpusError(f"{what} is a {type(value).__name__}, not a list", hint=hint)


def _check_lengths(gold: int, predicted: int, what: str) -> None:
    if gold != predicted:
        raise CorpusError(f"there are {gold} gold and {predicted} predicted {what}", hint="They pair by position.")


def _layers(documents: SpansByDocument, side: str) -> dict[str, Layer]:
    items: Iterable[tuple[Any, Any]] = documents.items() if isinstance(documents, Mapping) else enumerate(documents, 1)
    layers = {}
    for id, spans in items:
        if str(id) in layers:
            raise CorpusError(f"two {side} documents have the id {id}", hint="Ids are compared as text.")
        if isinstance(spans, Mapping):
            raise CorpusError(f"{side} document {id} is a mapping, not a list", hint=_SPANS_HINT)
        try:
            mentions = map(_mention, spans)
            layers[str(id)] = Layer(tuple(checked_mention(mention, None) for mention in mentions))
        except (TypeError, ValueError) as error:
            raise CorpusError(f"{side} document {id}: {error}", hint=_SPANS_HINT) from None
    return layers


def _mention(span: Any) -> Mention:
    if isinstance(span, Mention):
        return span
    # A dictionary would be taken apart into its keys, and a span of spaCy's into its tokens.
    if isinstance(span, Mapping) or hasattr(span, "start_char") or not isinstance(span, Iterable):
        raise ValueError(
            f"a {type(span).__name__} is no (begin, end, label); `score` takes records and spaCy's objects"
        )
    return Mention(*span)


def _breaks_play_no_part(options: MemoryOptions) -> bool:
    """Measures count by document, a plugin's matcher may reach across sentences, and errors and notes
    on what is left out come in the sentences' order."""
    if any(map(options.get, ("only", "measure", "errors"))) or options.get("level") not in (None, "mention"):
        return False
    names = options.get("match") or ()
    if isinstance(names, str):
        names = names.replace(",", " ").split()
    return isinstance(names, list | tuple) and all(name in MATCHERS for name in names)


def _decoded_as_one(array: TagArray, side: str, notes: Notes) -> dict[str, Layer]:
    decoder = ArrayDecoder()
    mentions = plain_mentions(decoder.decode_array(array))
    decoder.finish(notes.about(side))
    return {"1": Layer(tuple(mentions))}


def _decoded(sentences: Sequence[Sequence[str]], side: str, notes: Notes) -> dict[str, Layer]:
    records = TagLists(side, sentences).read(notes.about(side))
    return {str(record.id): Layer(tuple(record.mentions)) for record in records}
