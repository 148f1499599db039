"""The consumer `terms`, which turns a comparison into scores, notes and a section of the results."""

import unicodedata
from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from spanbench.consumers.scoring.spans import RESAMPLES
from spanbench.consumers.terms.comparison import Extracted, TermComparison, TermRules, tie_note
from spanbench.consumers.terms.measures import NORMALIZATIONS, Normalization, precision_curve
from spanbench.consumers.terms.tables import TermSection
from spanbench.framework.components import Consumer, Context
from spanbench.framework.errors import ConfigError, CorpusError, excerpt
from spanbench.framework.model import GOLD, GOLD_TERMS, Document
from spanbench.framework.notes import Notes
from spanbench.framework.registry import Registry
from spanbench.framework.results import DocumentCounts, Score, Signature
from spanbench.framework.storage.tsv import write_tsv

MATCHER = "term"
# Raised when a rule of counting changes, so that old and new scores do not look comparable.
_RULES_VERSION = 1
_NO_INTERVALS = {
    "corpus": "a term counts once for the whole corpus, so the counts are no sum over documents to resample",
    "macro": "they are drawn for summed counts, not for a mean of ratios; the average `micro` has them",
}


@dataclass(kw_only=True)
class Terms(Consumer):
    """Score the texts of each layer's mentions as terms, ranked by score: P, R, F, MCC, average precision and P@K.

    The gold is a term list, or the texts of the gold mentions. Each layer's ranking is written as LAYER.tsv.
    """

    average: Literal["corpus", "micro", "macro"] = "corpus"
    top_k: int | None = None
    ks: tuple[int, ...] = (10, 100, 1000)
    term_lengths: tuple[int, ...] | None = None
    normalize: Normalization = "default"
    resamples: int = 1000
    seed: int = 0

    _gold: list[Sequence[str]] = field(default_factory=list, init=False, repr=False)
    _listed: list[str] = field(default_factory=list, init=False, repr=False)
    _annotated: bool = field(default=False, init=False, repr=False)
    _extracted: dict[str, list[Extracted]] = field(default_factory=dict, init=False, repr=False)
    _has_scores: dict[str, bool] = field(default_factory=dict, init=False, repr=False)
    _unanswered: dict[str, set[str]] = field(default_factory=dict, init=False, repr=False)

    def check(self, layers: Sequence[str], registry: Registry) -> None:
        if not layers:
            raise ConfigError("there is no layer to score", hint="Add an engine, such as `c-value`.")
        least = {"top_k": (0, [self.top_k or 0]), "seed": (0, [self.seed]), "ks": (1, self.ks)}
        for key, (floor, values) in (least | {"term_lengths": (1, self.term_lengths or ())}).items():
            if min(values, default=floor) < floor:
                raise ConfigError(f"{key} cannot be {min(values)}", key=key, hint=f"Use {floor} or more.")
        if self.term_lengths == ():
            raise ConfigError("term_lengths is empty", key="term_lengths", hint="Leave it out to keep all terms.")
        if self.resamples and self.resamples not in RESAMPLES:
            hint = f"Use {RESAMPLES[0]} to {RESAMPLES[-1]:,}."
            raise ConfigError(f"resamples is {self.resamples}", key="resamples", hint=hint)

    def consume(self, document: Document, context: Context) -> None:
        if not document.has_text:
            hint = "Terms are cut from the text. Give the reader its `texts`."
            raise CorpusError(f"document {document.id} of the corpus '{context.corpus}' has no text", hint=hint)
        if document.has_layer(GOLD_TERMS):
            self._listed += document.layer(GOLD_TERMS).ids
        self._annotated |= document.has_layer(GOLD)
        if not document.has_layer(GOLD) and not self._listed:
            context.notes.about(GOLD).count("documents with no gold, taken as having no terms", document.id)
        self._gold.append(gold_terms(document, context.notes.about(GOLD)))
        for name in context.layers:
            self._extracted.setdefault(name, []).append(self._terms_of(document, name, context.notes.about(name)))

    def end(self, context: Context) -> None:
        if not self._listed and not self._annotated:
            hint = "Read an annotated corpus, or a `term-list` with its `texts`."
            raise CorpusError(f"the corpus '{context.corpus}' has no gold to score against", hint=hint)
        if self._listed and self.average != "corpus":
            message = f"the average '{self.average}' needs gold for each document, and '{context.corpus}' has one list"
            raise ConfigError(message, hint="Use the average `corpus`.")
        gold = [self._listed] if self._listed else self._gold
        context.folder.mkdir(parents=True, exist_ok=True)
        for name, documents in self._extracted.items():
            compared = self.score(name, documents, gold, context, unanswered=len(self._unanswered.get(name, ())))
            rows = ((term, score, int(term in compared.gold)) for term, score in compared.ranking.items())
            write_tsv(context.folder / f"{name}.tsv", ("term", "score", "in_gold"), rows)

    def score(
        self,
        system: str,
        documents: Sequence[Extracted],
        gold: Sequence[Sequence[str]],
        context: Context,
        *,
        unanswered: int = 0,
    ) -> TermComparison:
        """Add one system to the results."""
        normalize = NORMALIZATIONS[self.normalize]
        rules = TermRules(
            average=self.average, top_k=self.top_k, ks=self.ks, term_lengths=self.term_lengths, normalize=normalize
        )
        compared = TermComparison(documents, gold, rules)
        found, ties = compared.evaluation(), compared.tie_ranges()
        if ties:
            context.notes.about(system).add(tie_note(ties))
        if not compared.gold:
            context.notes.about(GOLD).add("it holds no term to score")
        else:
            _note_mismatch(compared, context.notes.about(system))
        score = Score(
            corpus=context.corpus,
            system=system,
            matcher=MATCHER,
            label=None,
            tp=found.true_positives,
            fp=found.false_positives,
            fn=found.false_negatives,
            precision=found.precision,
            recall=found.recall,
            f1=found.f1,
            unanswered=unanswered,
            level=MATCHER,
            consumer=context.name,
            signature=self._signature(),
        )
        context.results.scores.append(self._with_intervals(score, compared, documents, context))
        # What a `Score` has no field for.
        entry = {
            "corpus": context.corpus,
            "consumer": context.name,
            "system": system,
            "gold_terms": len(compared.gold),
            "ranked_terms": len(compared.ranking),
            "tn": found.true_negatives,
            "mcc": found.mcc,
            "average_precision": found.average_precision,
            "r_precision": found.r_precision,
            "precision_at_k": {str(k): value for k, value in found.precision_at_k.items()},
            "ties": ties,
            "curve": precision_curve(list(compared.ranking), compared.gold, self.ks),
        }
        context.results.add(TermSection("terms", [entry], [score]))
        return compared

    def _terms_of(self, document: Document, name: str, notes: Notes) -> Extracted:
        layer = document.layer(name)
        if not layer.has_offsets:
            raise CorpusError(f"the layer '{name}' has identifiers and no mentions", hint="Leave it out of `in`.")
        if not layer.answered:
            self._unanswered.setdefault(name, set()).add(document.id)
            notes.count("unanswered documents, taken as having no terms", document.id)
        best: dict[str, float] = {}
        for mention in sorted(layer.mentions, key=lambda mention: (-(mention.score or 0), mention.begin, mention.end)):
            scored = mention.score is not None
            if self._has_scores.setdefault(name, scored) != scored:
                message = f"the layer '{name}' has mentions with a score and without (document {document.id})"
                raise CorpusError(message, hint="Terms are ranked by score. Give each mention one, or none.")
            if not scored:
                notes.add("its mentions have no scores, so all its terms tie")
            if mention.begin == mention.end and not mention.is_invented:
                notes.count("empty spans, not scored", document.id)
            else:
                best.setdefault(mention.covered(document.text), mention.score or 0.0)
        return Extracted(document.id, list(best.items()))

    def _with_intervals(
        self, score: Score, compared: TermComparison, documents: Sequence[Extracted], context: Context
    ) -> Score:
        if self.average != "micro":
            if self.resamples:
                context.notes.add(f"there are no intervals: {_NO_INTERVALS[self.average]}")
            return score
        table = DocumentCounts(
            corpus=context.corpus,
            consumer=context.name,
            documents=[str(document.id) for document in documents],
            counts={(score.system, MATCHER): array("i", (n for unit in compared.confusions() for n in unit[:3]))},
        )
        if unanswered := self._unanswered.get(score.system):
            table.unanswered[score.system] = {at for at, id in enumerate(table.documents) if id in unanswered}
        tables = context.results.document_counts
        if tables and (tables[-1].corpus, tables[-1].consumer) == (table.corpus, table.consumer):
            tables[-1].counts |= table.counts
            tables[-1].unanswered |= table.unanswered
        else:
            tables.append(table)
        if not self.resamples or not documents:
            return score
        from spanbench.consumers.statistics.inference import Inference

        return Inference(table, self.resamples, self.seed, context.notes).with_intervals(score)

    def _signature(self) -> str:
        parts = {
            "rules": _RULES_VERSION,
            "level": MATCHER,
            "match": MATCHER,
            "average": self.average,
            "top_k": self.top_k,
            "lengths": self.term_lengths and ",".join(map(str, sorted(set(self.term_lengths)))),
            "normalize": None if self.normalize == "default" else self.normalize,
        }
        return str(Signature({key: str(value) for key, value in parts.items() if value is not None}))


def _note_mismatch(compared: TermComparison, notes: Notes) -> None:
    if compared.ranking and compared.gold.isdisjoint(compared.ranking):
        examples = f"{next(iter(compared.ranking))!r} and the gold {min(compared.gold)!r}"
        notes.add(f"none of its terms is in the gold; it has {examples}")
    composed = {unicodedata.normalize("NFC", term) for term in compared.gold}
    for term in compared.ranking:
        if term not in compared.gold and unicodedata.normalize("NFC", term) in composed:
            kind = "terms counted as wrong that are gold terms with their accents encoded otherwise (NFC or NFD)"
            notes.count(kind, excerpt(term))


def gold_terms(document: Document, notes: Notes) -> list[str]:
    """The texts of a document's gold mentions."""
    if document.has_layer(GOLD) and not document.layer(GOLD).has_offsets:
        raise CorpusError("the gold has identifiers and no mentions", hint="Score it with the consumer `spans`.")
    terms = [mention.covered(document.text) for mention in document.gold if mention.begin < mention.end]
    notes.count("empty spans, not scored", document.id, times=len(document.gold) - len(terms))
    return terms
