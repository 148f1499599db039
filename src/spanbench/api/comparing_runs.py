"""Comparing the systems of run folders, from the counts that they stored. Nothing is tagged or matched again."""

from array import array
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import isclose
from pathlib import Path

import yaml

from spanbench.api.executing import summarize
from spanbench.api.reading import system_names
from spanbench.consumers.scoring.ranks import with_ranks
from spanbench.consumers.scoring.spans import Spans
from spanbench.framework.errors import ConfigError, CorpusError
from spanbench.framework.notes import Notes
from spanbench.framework.oracles import mark_results
from spanbench.framework.registry import Registry
from spanbench.framework.results import DocumentCounts, Results, Score, Signature
from spanbench.framework.storage.manifest import read_manifest
from spanbench.framework.storage.stored_counts import load_document_counts
from spanbench.framework.storage.stored_results import load_results


@dataclass(frozen=True)
class Scored:
    """What one consumer counted on one corpus. `source` names the run, or the gold beside it."""

    source: str
    table: DocumentCounts
    scores: Sequence[Score]
    # The hash of the gold's file, where it is known.
    gold_digest: str | None
    # What is put before its systems' names.
    prefix: str = ""
    # False for a gold that was scored against itself, only to check the runs by.
    takes_part: bool = True

    @property
    def settings(self) -> str:
        return str(Signature.parse(self.scores[0].signature).without("match"))

    @property
    def place(self) -> tuple[str, str]:
        return self.table.corpus, self.table.consumer

    @property
    def matchers(self) -> list[str]:
        return list(dict.fromkeys(matcher for _, matcher in self.table.counts))

    def order(self) -> list[int]:
        """The positions of the documents, by id."""
        return sorted(range(len(self.table.documents)), key=self.table.documents.__getitem__)

    def gold_sizes(self) -> list[float]:
        counts = list(self.table.of(*next(iter(self.table.counts))))
        return [counts[at].tp + counts[at].fn for at in self.order()]


def compare_runs(
    folders: Sequence[Path], scorer: Spans, matchers: Sequence[str], registry: Registry, beside: Scored | None = None
) -> Results:
    """`beside` is what was scored from files, against a gold that the runs must share. No `matchers` means all."""
    results, notes = Results(_summarize=summarize), Notes()
    sources = [[beside]] if beside else []
    for name, folder in zip(system_names(folders), folders, strict=True):
        sources.append(
            _load(folder, name, f"{name}/" if len(folders) + bool(beside and beside.takes_part) > 1 else "", notes)
        )
    refusals = []
    for first in sources[0]:
        try:
            parts = [first, *(_partner(first, others) for others in sources[1:])]
            scores, table = _joined(parts, _shared_matchers(parts, matchers, notes))
        except CorpusError as refusal:
            refusals.append(refusal)
            notes.add(f"{', '.join(first.place)} is left out: {refusal.message}")
            continue
        digests = {part.gold_digest for part in parts}
        if len(parts) > 1 and (len(digests) > 1 or None in digests):
            notes.add(f"{first.table.corpus}: the gold was not read from identical files, so check that it is the same")
        scorer.check(list(dict.fromkeys(score.system for score in scores)), registry)
        scorer.add_scores(scores, table, results, notes.about(", ".join(first.place)))
    if not results.scores:
        raise refusals[0]
    results.notes += notes
    mark_results(results, {score.system: score.oracle for score in results.scores if score.oracle})
    return results if scorer.group else with_ranks(results)


def _load(folder: Path, name: str, prefix: str, notes: Notes) -> list[Scored]:
    stored, found = load_results(folder), []
    for note in stored.notes:
        notes.about(name).add(note)
    for table in load_document_counts(folder, stored):
        if scores := [s for s in stored.scores if (s.corpus, s.consumer) == (table.corpus, table.consumer)]:
            found.append(Scored(f"the run '{name}'", table, scores, _gold_digest(folder, table.corpus), prefix))
    if not found:
        raise CorpusError("holds no scores to compare", path=folder, hint="Give a run that has the consumer `spans`.")
    return found


def _gold_digest(folder: Path, corpus: str) -> str | None:
    # A corpus need not have a path.
    with suppress(OSError, KeyError, TypeError, yaml.YAMLError):
        path = yaml.safe_load((folder / "config.yaml").read_bytes())["corpora"][corpus]["with"]["path"]
        return str((read_manifest(folder) or {})["inputs"][path]["sha256"])
    return None


def _partner(first: Scored, candidates: Sequence[Scored]) -> Scored:
    """What another run counted on the same documents, under the same rules. Names decide only between several."""
    both = f"{first.source} and {candidates[0].source}"
    fitting = [other for other in candidates if sorted(other.table.documents) == sorted(first.table.documents)]
    if not fitting:
        sizes = (f"{len(each.table.documents)} {each.table.unit}s" for each in (first, candidates[0]))
        message = f"{both} were not scored on the same documents ({' and '.join(sizes)})"
        raise CorpusError(message, hint="Run them on one corpus.")
    if not (alike := [other for other in fitting if other.settings == first.settings]):
        message = f"{both} were scored under different rules: {first.settings} and {fitting[0].settings}"
        raise CorpusError(message, hint="Score them with the same options.")
    # Under the other pairings, tp + fn is not the size of the gold.
    if Signature.parse(first.settings).get("pairing", "one-to-one") == "one-to-one":
        alike = [other for other in alike if all(map(isclose, other.gold_sizes(), first.gold_sizes()))]
    if not alike:
        message = f"{both} have different gold: the number of its mentions differs in some document"
        raise CorpusError(message, hint="Run them on one version of the corpus, with the same label filters.")
    alike = [other for other in alike if other.table.corpus == first.table.corpus] or alike
    alike = [other for other in alike if other.table.consumer == first.table.consumer] or alike
    if len(alike) > 1:
        message = f"{alike[0].source} has several scores that fit: {'; '.join(', '.join(o.place) for o in alike)}"
        raise CorpusError(message, hint="Compare run folders alone, whose corpora and consumers have the same names.")
    return alike[0]


def _shared_matchers(parts: Sequence[Scored], wanted: Sequence[str], notes: Notes) -> list[str]:
    every = list(dict.fromkeys(matcher for part in parts for matcher in part.matchers))
    shared = [matcher for matcher in every if all(matcher in part.matchers for part in parts)]
    if not shared or not set(wanted) <= set(shared):
        stored = "; ".join(f"{part.source} has {', '.join(part.matchers)}" for part in parts)
        raise CorpusError(f"a matcher is lacking: {stored}", hint="Choose one that all have, with --match.")
    for matcher in every if not wanted else ():
        if matcher not in shared:
            notes.count("matchers that are left out, since some run lacks them", matcher)
    return list(wanted or shared)


def _joined(parts: Sequence[Scored], matchers: Sequence[str]) -> tuple[list[Score], DocumentCounts]:
    """All systems, under the names and in the order of documents that the first part has."""
    first = parts[0].table
    table, scores = replace(first, counts={}, unanswered={}), []
    for part in (part for part in parts if part.takes_part):
        positions = [own for _, own in sorted(zip(parts[0].order(), part.order(), strict=True))]
        for score in (score for score in part.scores if score.matcher in matchers):
            name = part.prefix + score.system
            scores.append(replace(score, system=name, corpus=first.corpus, consumer=first.consumer))
            if score.label is None:
                if (name, score.matcher) in table.counts:
                    raise ConfigError(f"two systems are named '{name}'", hint="Rename a file or a run folder.")
                counts = list(part.table.of(score.system, score.matcher))
                table.counts[name, score.matcher] = array("d", (count for at in positions for count in counts[at]))
                unanswered = part.table.unanswered.get(score.system, ())
                table.unanswered[name] = {at for at, own in enumerate(positions) if own in unanswered}
    if len({score.system for score in scores}) < 2:
        raise CorpusError("there is one system, and nothing to compare it with", hint="Add a run, or predictions.")
    return scores, table
