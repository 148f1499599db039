"""The evaluation consumer."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from spanbench.consumers import MATCHERS
from spanbench.consumers.scoring.evaluation import Evaluation, Rules
from spanbench.consumers.scoring.pairing import Pairing
from spanbench.consumers.scoring.selection import Level, Selection
from spanbench.framework.components import Consumer, Context
from spanbench.framework.errors import ConfigError, CorpusError
from spanbench.framework.labels import LabelRules
from spanbench.framework.model import ALTERNATIVES, GOLD, Document
from spanbench.framework.registry import Registry


@dataclass(kw_only=True)
class Scoring(Consumer):
    """The parameters of every consumer that compares layers with the gold."""

    match: tuple[str, ...] = MATCHERS
    pairing: Pairing = "one-to-one"
    level: Level | None = None
    map: dict[str, str] = field(default_factory=dict)
    only: tuple[str, ...] = ()
    ignore_labels: bool = False
    ignore_id_prefix: bool = False
    alternatives: bool = True

    def check(self, layers: Sequence[str], registry: Registry) -> None:
        if not layers:
            raise ConfigError("there is no layer to score", hint="Add an engine, or name layers under `in`.")
        if not self.match:
            raise ConfigError("no matcher is named", key="match", hint=f"Choose from {', '.join(MATCHERS)}.")
        for name in self.match:
            try:
                registry.get("matcher", name)
            except ConfigError as error:
                error.key = "match"
                raise

    def rules(self, first: Document, context: Context) -> Rules:
        """The rules for a corpus. Its first document shows whether it has offsets and alternatives."""
        spanless = [
            name for name in (GOLD, *context.layers) if first.has_layer(name) and not first.layer(name).has_offsets
        ]
        level = self.level or ("document" if spanless else "mention")
        if spanless and level != "document":
            hint = "Score it with --level document (`level: document` in a config)."
            raise CorpusError(f"'{spanless[0]}' has no offsets, so it cannot be scored at {level} level", hint=hint)
        alternatives = self.alternatives and first.has_layer(ALTERNATIVES)
        if alternatives and level != "mention":
            context.notes.add(f"alternative boundaries play no part at {level} level")
            alternatives = False
        if alternatives and self.pairing != "one-to-one":
            context.notes.add("alternatives are counted as BioCreative's scorer does, whatever the pairing")
        selection = Selection(
            labels=LabelRules(map=self.map, only=self.only, ignore=self.ignore_labels),
            level=level,
            ignore_id_prefix=self.ignore_id_prefix,
            keep_duplicates=alternatives,
        )
        matchers = {name: context.registry.get("matcher", name) for name in self.match}
        return Rules(selection=selection, matchers=matchers, pairing=self.pairing, alternatives=alternatives)


@dataclass(kw_only=True)
class Spans(Scoring):
    """Score each layer against the gold: precision, recall and F, per label, micro and macro."""

    _evaluation: Evaluation | None = field(default=None, init=False, repr=False)

    def consume(self, document: Document, context: Context) -> None:
        if self._evaluation is None:
            self._evaluation = Evaluation(self.rules(document, context), context)
        self._evaluation.add(document)

    def end(self, context: Context) -> None:
        if self._evaluation is not None:
            self._evaluation.finish()
