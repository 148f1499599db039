"""The gene normalizer as an engine."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, compress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spanbench.engines.lexicon import LexiconFormat
from spanbench.engines.normalization.conjunctions import coordination_end
from spanbench.engines.normalization.context import TextContext
from spanbench.engines.normalization.index import Source, open_index
from spanbench.engines.normalization.learned_filter import WEIGHTS, Found, gene_features, shipped_filter
from spanbench.engines.normalization.lookup import Lookup
from spanbench.engines.normalization.resolver import FAMILY, Choice, Resolver
from spanbench.framework.errors import ConfigError, CorpusError, excerpt
from spanbench.framework.model import Document, Mention
from spanbench.framework.variants import VariantEngine, Variants

if TYPE_CHECKING:
    from numpy.typing import NDArray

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
    margin: float = 1.0
    learned_filter: bool = False

    def check(self, inputs: Sequence[str]) -> None:
        if not inputs:
            raise ConfigError("the normalizer reads a layer of mentions", key="in", hint="Name a tagger under `in`.")
        if not self.lexicon:
            raise ConfigError("no lexicon is named", key="lexicon", hint="Give one file, or a list of them.")
        if self.margin < 0:
            raise ConfigError(f"margin is {self.margin}", key="margin", hint="Use 0 or more.")
        if self.learned_filter and len(self._sources) != 2:
            raise ConfigError(
                "the learned filter weighs whether two lexicons agree, so it needs two",
                key="learned_filter",
                hint="Name the BioCreative list and gene_info under `lexicon`, or turn the filter off.",
            )
        for source in self._sources:
            # Reading as far as the first name finds a wrong file without the cost of loading it.
            next(source.entries())

    def input_paths(self) -> list[Path]:
        return [source.path for source in self._sources] + [WEIGHTS] * self.learned_filter

    def annotate(self, document: Document) -> Iterator[Mention]:
        if document.input_relations[0]:
            document.note("documents whose relations stay in the input layer, and are not passed on", document.id)
        context = _context(document)
        found = self._found_in(document, context)
        kept = shipped_filter().kept(found, context, self._resolver.index) if self.learned_filter else None
        for mention, choices, _, refusal in found:
            chosen = [choice for choice in choices if kept is None or choice.gene.id in kept]
            if chosen:
                score = min(kept[choice.gene.id] for choice in chosen) if kept else None
                reason = "; ".join(dict.fromkeys(choice.reason for choice in chosen))
                yield mention._replace(ids=_ids(chosen), score=score, reason=mention.reason or reason)
            else:
                why = "the learned filter rejects the gene" if choices else refusal
                example = f"{excerpt(mention.covered(document.text))}: {why}"
                document.note("mentions that got no identifier, left out", example)

    @property
    def gives_scores(self) -> bool:
        return self.learned_filter

    def annotate_variants(self, document: Document, source: Variants) -> Variants:
        import numpy as np

        context = _context(document)
        found = self._find(source.mentions, chain.from_iterable(document.inputs), context)
        # The other inputs are in every variant.
        held = np.ones((len(found), source.held.shape[1]), bool)
        held[: len(source.mentions)] = source.held
        identified = [row for row, one in enumerate(found) if one.choices]
        found, held = [found[row] for row in identified], held[identified]
        written: dict[Mention, NDArray[np.bool_]] = defaultdict(lambda: np.zeros(held.shape[1], bool))
        if not self.learned_filter:
            for one, variants in zip(found, held, strict=True):
                written[one.mention._replace(ids=_ids(one.choices))] |= variants
        elif found:
            # The filter weighs mentions together, so it runs once for each distinct set of them.
            sets, set_of_variant = np.unique(held, axis=1, return_inverse=True)
            for number, members in enumerate(sets.T):
                present = _distinct(compress(found, members))
                kept = shipped_filter().kept(present, context, self._resolver.index)
                variants = set_of_variant.ravel() == number
                for one in present:
                    if ids := _ids(choice for choice in one.choices if choice.gene.id in kept):
                        written[one.mention._replace(ids=ids)] |= variants
        return Variants(list(written), np.array(list(written.values()), bool).reshape(len(written), held.shape[1]))

    def filter_features(self, document: Document) -> dict[str, dict[str, float]]:
        """What the learned filter sees of each gene found in a document. It is trained on these."""
        context = _context(document)
        return gene_features(self._found_in(document, context), context, self._resolver.index)

    def _found_in(self, document: Document, context: TextContext) -> list[Found]:
        first, *others = document.inputs
        return _distinct(self._find(first, chain.from_iterable(others), context))

    def _find(self, first: Sequence[Mention], others: Iterable[Mention], context: TextContext) -> list[Found]:
        """The genes of each mention. They depend on the text and not on other mentions, so not on the variant."""
        by_text: dict[str, list[Choice | str]] = {}
        found = []
        for number, given in enumerate(chain(first, others)):
            mention = self._widened(given, context.text)
            text = " ".join(mention.covered(context.text).split())
            if text not in by_text:
                by_text[text] = self._resolver.resolve(text, context)
            outcomes = [FAMILY] if self._resolver.names_family(context.text, mention.end) else by_text[text]
            choices = [outcome for outcome in outcomes if isinstance(outcome, Choice)]
            found.append(Found(mention, choices, number < len(first), "" if choices else str(outcomes[0])))
        return found

    def _widened(self, mention: Mention, text: str) -> Mention:
        """The mention without what the normalizer fills in, over the whole of a coordination that it begins."""
        if mention.is_invented:
            return mention._replace(ids=(), score=None)  # It stays a false positive, if its string names a gene.
        begin, end = mention.begin, mention.end
        if self.conjunctions and not mention.fragments:
            further = coordination_end(text, begin, end)
            if further > end and len(self._resolver.matches(" ".join(text[begin:further].split()))) > 1:
                end = further
        return mention._replace(end=end, ids=(), score=None, reason="")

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


def _context(document: Document) -> TextContext:
    if not document.has_text:
        hint = "Use a corpus that has its texts."
        raise CorpusError(f"document '{document.id}' has no text in which to read the names", hint=hint)
    for name in document.layers:
        if not document.layer(name).has_offsets:
            hint = "The normalizer works on mentions. Give predictions in a format with offsets."
            raise ConfigError(f"'{name}' has identifiers and no offsets, so it cannot be normalized", hint=hint)
    return TextContext(document.text)


def _distinct(found: Iterable[Found]) -> list[Found]:
    """Each mention once, as it came first: so from the first layer, if that holds it."""
    distinct: dict[Mention, Found] = {}
    for one in found:
        distinct.setdefault(one.mention, one)
    return list(distinct.values())


def _ids(choices: Iterable[Choice]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(choice.gene.id for choice in choices))
