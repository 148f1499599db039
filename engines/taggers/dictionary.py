"""The dictionary tagger: looks up the names of a lexicon."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import get_args

from spanbench.engines.lexicon import LexiconFormat, read_lexicon, read_word_list
from spanbench.engines.taggers.corpus_names import corpus_names, documents_of
from spanbench.engines.taggers.gene_words import is_stop_word
from spanbench.engines.taggers.name_finder import Case, Matches, Name, NameFinder, fold_case, plain_spelling
from spanbench.framework.components import Engine, Reader, refuse_inputs
from spanbench.framework.config.formats import reader_for
from spanbench.framework.errors import ConfigError, CorpusError, suggest
from spanbench.framework.garbage import collection_paused
from spanbench.framework.model import Document, Mention
from spanbench.framework.notes import Notes
from spanbench.framework.registry import Registry
from spanbench.framework.trainable import Trainable
from spanbench.framework.training_texts import TrainingTexts

_NAMES = "names.json"


@dataclass(frozen=True, kw_only=True)
class Dictionary(Trainable):
    """Tag the names of a lexicon: NCBI gene_info, a BioCreative list or a plain list.

    With `corpus` instead of `lexicon`, or with `train` or `folds`, the names and their labels are a corpus's mentions.
    """

    lexicon: Path | None = None
    corpus: Path | None = None
    corpus_format: str | None = None
    format: LexiconFormat | None = None
    encoding: str = "utf-8"
    taxon: int | None = None
    gene_types: tuple[str, ...] = ()
    descriptions: bool = True
    label: str = "GENE"
    case: Case = "ignore"
    word_boundaries: bool = True
    matches: Matches = "longest"
    min_length: int = 3
    stop_list: Path | None = None
    builtin_stop_list: bool = True
    registry: Registry = field(default_factory=lambda: Registry([]), repr=False, compare=False)

    def check(self, inputs: Sequence[str]) -> None:
        refuse_inputs(inputs)
        if (self.lexicon is None) == (self.corpus is None):
            raise ConfigError(
                "it needs the parameter 'lexicon', or else 'corpus'",
                hint="Give one of them under `with`, or `train` beside `use`.",
            )
        for key in ("format", "taxon", "gene_types") if self.corpus else ("corpus_format",):
            if getattr(self, key):
                raise ConfigError(f"`{key}` does not apply to a {'corpus' if self.corpus else 'lexicon'}", key=key)
        self._check_matching()
        # Reading as far as the first name finds a wrong file without the cost of loading it.
        next(self._names())

    def check_training(self, inputs: Sequence[str]) -> None:
        refuse_inputs(inputs)
        for key in ("lexicon", "corpus", "corpus_format", "format", "taxon", "gene_types"):
            if getattr(self, key):
                raise ConfigError(f"it learns its names in the run, so it takes no `{key}`", key=key, hint="Remove it.")
        self._check_matching()

    def fit(self, documents: Sequence[Document], folder: Path, notes: Notes) -> None:
        names = [name for name in corpus_names(documents) if len(name.text) >= self.min_length]
        if not names:
            hint = "Check the corpus and its `only`, or lower `min_length`."
            raise CorpusError(f"there is no mention of {self.min_length} or more characters to learn", hint=hint)
        for document in documents:
            split = sum(bool(mention.fragments) for mention in document.gold)
            notes.count("discontinuous mentions, not learnt", document.id, times=split)
        (folder / _NAMES).write_text(json.dumps(names), encoding="utf-8")

    def fitted(self, folder: Path) -> Engine:
        return _Learnt(names=folder / _NAMES, **{each.name: getattr(self, each.name) for each in fields(Dictionary)})

    def training_texts(self) -> TrainingTexts:
        documents = documents_of(self._reader(self.corpus)) if self.corpus else ()
        return TrainingTexts.of(document.text for document in documents)

    def _check_matching(self) -> None:
        if self.min_length < 1:
            raise ConfigError(f"min_length is {self.min_length}", key="min_length", hint="Use 1 or more.")
        for key, value, valid in ("case", self.case, Case), ("matches", self.matches, Matches):
            if value not in get_args(valid):
                raise ConfigError(f"{key} is '{value}'", key=key, hint=suggest(value, get_args(valid)))
        _ = self._own_stop_words

    def annotate(self, document: Document) -> Iterable[Mention]:
        return self._finder.find(document.text)

    @cached_property
    def _finder(self) -> NameFinder:
        with collection_paused():
            return NameFinder(
                self._names(),
                case=self.case,
                word_boundaries=self.word_boundaries,
                matches=self.matches,
                is_stop_word=self._is_stop_word,
            )

    def input_paths(self) -> list[Path]:
        # A corpus's reader may also open files beside the one that is named.
        return [*super().input_paths(), *(self._reader(self.corpus).input_paths() if self.corpus else ())]

    def _reader(self, corpus: Path) -> Reader:
        return reader_for(corpus, self.registry, format=self.corpus_format, encoding=self.encoding)

    def _names(self) -> Iterator[Name]:
        found = False
        for name in corpus_names(documents_of(self._reader(self.corpus))) if self.corpus else self._lexicon_names():
            if len(name.text) >= self.min_length:
                found = True
                yield name
        if not found:
            raise ConfigError(
                f"no name in {(self.corpus or self.lexicon or Path()).name} has {self.min_length} or more characters",
                key="min_length",
                hint="Lower `min_length`, or check that the corpus has texts."
                if self.corpus
                else "Lower `min_length`.",
            )

    def _lexicon_names(self) -> Iterator[Name]:
        if self.lexicon is None:
            return
        for entry in read_lexicon(
            self.lexicon, format=self.format, encoding=self.encoding, taxon=self.taxon, gene_types=self.gene_types
        ):
            for name in entry.names(descriptions=self.descriptions):
                yield Name(name, self.label, entry.id)

    @cached_property
    def _own_stop_words(self) -> frozenset[str]:
        if self.stop_list is None:
            return frozenset()
        return frozenset(
            fold_case(plain_spelling(word)) for word in read_word_list(self.stop_list, encoding=self.encoding)
        )

    def _is_stop_word(self, text: str) -> bool:
        return fold_case(text) in self._own_stop_words or (self.builtin_stop_list and is_stop_word(text))


@dataclass(frozen=True, kw_only=True)
class _Learnt(Dictionary):
    names: Path

    def check(self, inputs: Sequence[str]) -> None:
        self.check_training(inputs)

    def _names(self) -> Iterator[Name]:
        return (Name(*name) for name in json.loads(self.names.read_bytes()))
