"""What each system cost, beside its score."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from spanbench.framework.components import Context, Mergeable
from spanbench.framework.costs import Usage
from spanbench.framework.model import Document
from spanbench.framework.results import Results, Score
from spanbench.framework.running.by_sentence import texts_in
from spanbench.framework.steps import Step, upstream_of
from spanbench.framework.tables import Column, Row, Section, Table

COSTS = "costs"


def headline_score(results: Results, corpus: str, system: str) -> Score | None:
    """The total under the corpus's first consumer and matcher, so that all systems are measured alike."""
    totals = [score for score in results.scores if score.corpus == corpus and score.label is None]
    alike = (score for score in totals if (score.consumer, score.matcher) == (totals[0].consumer, totals[0].matcher))
    return next((score for score in alike if score.system == system), None)


@dataclass(frozen=True)
class Costs(Section):
    def tables(self) -> Iterator[Table]:
        first = self.rows[0]
        units = f"{first.get('unit', 'document')}s"
        matcher = next((row["matcher"] for row in self.rows if row["matcher"]), None)
        columns = [Column("system"), Column("model"), *([Column("f1", f"F1, {matcher}")] if matcher else [])]
        columns += [Column(key, key.replace("_", " "), ",", blank="unknown") for key in vars(Usage()) if key != "money"]
        if any(row["money"] is not None for row in self.rows):
            columns.append(Column("money", format=",.4f", blank="unknown"))
            columns.append(Column("money_per_1000_documents", f"for 1,000 {units}", ",.4f", blank="unknown"))
        caption = f"{first['corpus']}: the cost of {first['documents']:,} {units}, cached answers included"
        yield Table(caption, self.rows, columns=columns, quotes_corpus=False)


def time_tables(times: Sequence[Row]) -> list[Table]:
    """From the manifest, for the report alone."""
    columns = [Column("corpus"), Column("system"), Column("seconds_per_document", "seconds a document", ".3g")]
    remark = "A system's time includes that of the engines that it reads. A cached layer keeps the time that it took."
    if by_sentence := dict.fromkeys(row["corpus"] for row in times if "unit" in row):
        remark += f" In {', '.join(by_sentence)}, each sentence counts as a document."
    return [Table("Time", times, columns=columns, remark=remark)] if times else []


class CostMeter(Mergeable):
    """A system costs what its engine and all that this reads cost. A sweep counts its variants itself."""

    _can_stream = True

    def __init__(self, steps: Sequence[Step]) -> None:
        self._inputs = {step.name: step.read_layers for step in steps if "@" not in step.name}
        self._documents = 0
        self._has_sentences = False
        self._seconds: dict[str, float] = defaultdict(float)
        self._usage: dict[str, Usage] = defaultdict(Usage)
        self._models: dict[str, set[str]] = defaultdict(set)

    def consume(self, document: Document, context: Context) -> None:
        self._documents += (texts := texts_in(document))
        self._has_sentences |= texts > 1
        for name in self._inputs:
            if cost := document.layer(name).cost:
                self._seconds[name] += cost.seconds
                for call in cost.calls:
                    self._usage[name].count(call.reply, call.money)
                    self._models[name].add(call.reply.model)

    def _summarize(self) -> "CostMeter":
        return self

    def _merge(self, summary: "CostMeter", context: Context) -> None:
        """No engine in a shard makes calls."""
        self._documents += summary._documents
        self._has_sentences |= summary._has_sentences
        for name, seconds in summary._seconds.items():
            self._seconds[name] += seconds

    def end(self, context: Context) -> None:
        rows = []
        for system in self._inputs if self._documents else ():
            parts = sorted(upstream_of([system], self._inputs))
            row = {"corpus": context.corpus, "system": system, "documents": self._documents}
            if self._has_sentences:
                row["unit"] = "sentence"
            seconds = sum(self._seconds[name] for name in parts)
            context.results.times.append(row | {"seconds_per_document": round(seconds / self._documents, 9)})
            if (usage := Usage.total(self._usage[name] for name in parts)).calls:
                score = headline_score(context.results, context.corpus, system)
                rate = None if usage.money is None else round(1000 * usage.money / self._documents, 12)
                models = ", ".join(sorted({model for name in parts for model in self._models[name]}))
                row |= {"model": models, **vars(usage), "money_per_1000_documents": rate}
                rows.append(row | {"matcher": score and score.matcher, "f1": score and score.f1})
        if rows:
            context.results.add(Costs(COSTS, rows))
