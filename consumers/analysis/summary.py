"""Sums up cases: their classes, confused labels, frequent errors, and what changed between two systems."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

from spanbench.consumers.analysis.classes import Case, ErrorClass
from spanbench.framework.model import Document, Mention

Names = Counter[tuple[str, str]]
"""How often each (text, label) occurred."""


class _System:
    def __init__(self) -> None:
        self.gold: Counter[str] = Counter()
        self.predicted: Counter[str] = Counter()
        self.confusion: Counter[tuple[str | None, str | None]] = Counter()
        self.misses: Names = Counter()
        self.false_alarms: Names = Counter()

    def add(self, case: Case, document: Document) -> None:
        self.gold[case.kind] += len(case.gold)
        self.predicted[case.kind] += len(case.predicted)
        if case.kind != "correct" and not case.gold:
            self.confusion[None, case.predicted[0].label] += 1
            self.false_alarms[_name(case.predicted[0], document)] += 1
        elif case.kind != "correct" and not case.predicted:
            self.confusion[case.gold[0].label, None] += 1
            self.misses[_name(case.gold[0], document)] += 1
        else:
            # Counted by gold mention, so that a row of the matrix adds up to the gold.
            self.confusion.update((mention.label, (case.predicted or case.gold)[0].label) for mention in case.gold)


class ErrorSummary:
    def __init__(self, systems: Sequence[str], classes: Sequence[ErrorClass]) -> None:
        self._classes = classes
        self._systems = {name: _System() for name in systems}
        self._changes: dict[tuple[str, str], dict[str, Names]] = {
            pair: {key: Counter() for key in ("fixed", "broken", "wrong_removed", "wrong_added")}
            for pair in combinations(systems, 2)
        }

    def add(self, document: Document, cases: Mapping[str, Sequence[Case]]) -> None:
        found, wrong = {}, {}
        for name, system in self._systems.items():
            for case in cases[name]:
                system.add(case, document)
            found[name] = {mention for case in cases[name] if case.kind == "correct" for mention in case.gold}
            wrong[name] = {mention for case in cases[name] if case.kind != "correct" for mention in case.predicted}
        for (a, b), changes in self._changes.items():
            differences = found[b] - found[a], found[a] - found[b], wrong[a] - wrong[b], wrong[b] - wrong[a]
            for names, mentions in zip(changes.values(), differences, strict=True):
                for mention in mentions:
                    names[_name(mention, document)] += 1

    def merge(self, later: "ErrorSummary") -> None:
        for name, system in later._systems.items():
            for key, counts in vars(system).items():
                getattr(self._systems[name], key).update(counts)
        for pair, changes in later._changes.items():
            for key, names in changes.items():
                self._changes[pair][key].update(names)

    def systems(self, top: int) -> list[dict[str, Any]]:
        return [
            {
                "system": name,
                "classes": {
                    kind: {"gold": system.gold[kind], "predicted": system.predicted[kind]} for kind in self._classes
                },
                "confusion": [
                    {"gold": gold, "predicted": predicted, "count": count}
                    for (gold, predicted), count in sorted(system.confusion.items(), key=str)
                ],
                "misses": _most_frequent(system.misses, top),
                "false_alarms": _most_frequent(system.false_alarms, top),
            }
            for name, system in self._systems.items()
        ]

    def changes(self, top: int) -> list[dict[str, Any]]:
        return [
            {"a": a, "b": b}
            | {key: {"count": names.total(), "most": _most_frequent(names, top)} for key, names in changes.items()}
            for (a, b), changes in self._changes.items()
        ]


def _name(mention: Mention, document: Document) -> tuple[str, str]:
    return mention.covered(document.text) if document.has_text else "", mention.label


def _most_frequent(names: Names, top: int) -> list[dict[str, Any]]:
    ranked = sorted(names.items(), key=lambda item: (-item[1], item[0]))[:top]
    return [{"text": text, "label": label, "count": count} for (text, label), count in ranked]
