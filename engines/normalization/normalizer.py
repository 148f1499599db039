"""The gene normalizer as an engine."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

from spanbench.engines.lexicon import LexiconFormat
from spanbench.engines.normalization.context import Context
from spanbench.engines.normalization.index import Source, open_index
from spanbench.engines.normalization.lookup import Lookup
from spanbench.engines.normalization.resolver import Choice, Resolver
from spanbench.framework.errors import ConfigError, CorpusError, excerpt
from spanbench.framework.model import Document, Mention
from spanbench.framework.variants import VariantEngine, Variants

_REMEMBERED_NAMES = 100_000


@dataclass(frozen=True, kw_only=True)
class Normalizer(VariantEngine):
    """Give gene mentions the identifiers of a lexicon, and say why. Mentions that get none are left out."""

    lexicon: tuple[Path, ...]
    format: LexiconFormat | None = None
    encoding: str = "utf-8"
    taxon: int | None = None
    regularization: bool = True
    conjunctions: bool = True
    disambiguation: bool = True
    abbreviations: bool = True
    trimming: bool = True
    loose_matching: bool = True
    parts: bool = True
    stop_words: bool = True
    families: bool = True
    long_form_veto: bool = True
    locus: bool = True
    margin: float = 0.25

    def check(self, inputs: Sequence[str]) -> None:
        if not inputs:
            raise ConfigError("the normalizer reads a layer of mentions", key="in", hint="Name a tagger under `in`.")
        if not self.lexicon:
            raise ConfigError("no lexicon is named", key="lexicon", hint="Give one file, or a list of them.")
        if self.margin < 0:
            raise ConfigError(f"margin is {self.margin}", key="margin", hint="Use 0 or more.")
        for source in self._sources:
            # Reading as far as the first name finds a wrong file without the cost of loading it.
            next(source.entries())

    def annotate(self, document: Document) -> Iterator[Mention]:
        mentions = list(dict.fromkeys(map(_bare, chain.from_iterable(document.inputs))))
        for mention, outcomes in zip(mentions, self._resolve(mentions, _context(document)), strict=True):
            choices = [outcome for outcome in outcomes if isinstance(outcome, Choice)]
            if choices:
                reason = "; ".join(dict.fromkeys(choice.reason for choice in choices))
                yield mention._replace(ids=_ids(choices), reason=reason)
            else:
                document.note(f"mentions left out because {outcomes[0]}", excerpt(mention.covered(document.text)))

    def annotate_variants(self, document: Document, source: Variants) -> Variants:
        import numpy as np

        fixed = [*chain.from_iterable(document.inputs)]
        mentions = [*map(_bare, (*source.mentions, *fixed))]
        rows: dict[Mention, int] = {}
        held = np.zeros((len(mentions), source.held.shape[1]), bool)
        for at, outcomes in enumerate(self._resolve(mentions, _context(document))):
            if ids := _ids(outcomes):
                row = rows.setdefault(mentions[at]._replace(ids=ids), len(rows))
                held[row] |= source.held[at] if at < len(source.mentions) else True
        return Variants(list(rows), held[: len(rows)])

    def _resolve(self, mentions: Sequence[Mention], context: Context) -> Iterator[Sequence[Choice | str]]:
        by_text: dict[str, Sequence[Choice | str]] = {}
        for mention in mentions:
            text = " ".join(mention.covered(context.text).split())
            if text not in by_text:
                by_text[text] = self._resolver.resolve(text, context)
            is_family = self._resolver.names_family(context.text, mention.end)
            yield ["the name is that of a family"] if is_family else by_text[text]

    @property
    def _sources(self) -> list[Source]:
        # From Python, one path may come without its list.
        paths = [self.lexicon] if isinstance(self.lexicon, str | Path) else self.lexicon
        return [Source(Path(path), self.format, self.encoding, self.taxon) for path in dict.fromkeys(paths)]

    @cached_property
    def _resolver(self) -> Resolver:
        index = open_index(self._sources)
        lookup = Lookup(
            index=index,
            regularization=self.regularization,
            conjunctions=self.conjunctions,
            trimming=self.trimming,
            loose_matching=self.loose_matching,
            parts=self.parts,
        )
        return Resolver(
            index=index,
            matches=lru_cache(_REMEMBERED_NAMES)(lookup.matches),
            abbreviations=self.abbreviations,
            disambiguation=self.disambiguation,
            locus=self.locus,
            margin=self.margin,
            stop_words=self.stop_words,
            families=self.families,
            long_form_veto=self.long_form_veto,
        )

    def __getstate__(self) -> dict[str, Any]:
        # A database connection cannot be sent to a worker, which opens its own.
        return {name: value for name, value in vars(self).items() if name != "_resolver"}


def _context(document: Document) -> Context:
    if not document.has_text:
        hint = "Use a corpus that has its texts."
        raise CorpusError(f"document '{document.id}' has no text in which to read the names", hint=hint)
    return Context(document.text)


def _bare(mention: Mention) -> Mention:
    return Mention(mention.begin, mention.end, mention.label, fragments=mention.fragments)


def _ids(outcomes: Iterable[Choice | str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(outcome.gene.id for outcome in outcomes if isinstance(outcome, Choice)))
