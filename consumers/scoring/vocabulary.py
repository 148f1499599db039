"""Notes on labels and identifiers that only one side uses: the usual cause of a score of zero."""

import re
import shlex
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from spanbench.consumers.scoring.selection import Group
from spanbench.framework.errors import excerpt
from spanbench.framework.identifiers import bare_identifier
from spanbench.framework.notes import Notes


class NoCommonLabel(str):
    """The note that nothing can match, to which a command may add a cause that only it knows."""


_TAG = re.compile(r"[BIMESLU]-.+|[BI]")
_DECIMAL = re.compile(r"-?\d*[.,]\d+([eE]-?\d+)?")
_CLASS_NUMBER = re.compile(r"(LABEL_)?\d+")


@dataclass
class Vocabulary:
    """What one layer used, among the things that were scored."""

    labels: set[str]
    ids: set[str]

    @classmethod
    def of(cls, groups: Collection[Group]) -> "Vocabulary":
        return cls({group[0] for group in groups}, {id for group in groups for id in group[1]})


def note_mismatch(gold: Vocabulary, predicted: Vocabulary, notes: Notes) -> None:
    if not predicted.labels and not predicted.ids:
        notes.add("it predicts nothing that is scored")
    elif gold.labels and predicted.labels and not gold.labels & predicted.labels:
        notes.add(
            NoCommonLabel(
                f"no label is common to the gold ({_listed(gold.labels)}) and the predictions "
                f"({_listed(predicted.labels)}), so nothing can match. {_advice(gold.labels, predicted.labels)}"
            )
        )
    elif gold.labels:
        for side, labels in (("gold", gold.labels - predicted.labels), ("predictions", predicted.labels - gold.labels)):
            notes.count(f"labels seen only in the {side}", _listed(labels), times=len(labels))
    _note_prefixes(gold.ids, predicted.ids, notes)


def _advice(gold: set[str], predicted: set[str]) -> str:
    """A flag is named only where following it gives the right score."""
    for side, labels in (("predicted", predicted), ("gold", gold)):
        if all(map(_TAG.fullmatch, labels)):
            return f"The {side} labels are the tags of single tokens, which no renaming joins into mentions"
        if all(map(_DECIMAL.fullmatch, labels)):
            return f"The {side} labels look like scores: check which column or key is read as the label"
        if all(map(_CLASS_NUMBER.fullmatch, labels)):
            return f"The {side} labels are class numbers: write their names, and join any B- and I- tags into mentions"
    spellings = {label.casefold(): label for label in sorted(gold)}
    if len(spellings) == len(gold) and all(label.casefold() in spellings for label in predicted):
        maps = " ".join(f"--map {shlex.quote(f'{label}={spellings[label.casefold()]}')}" for label in sorted(predicted))
        return f"They differ only in case: give {maps} (`map` in a config)"
    return (
        "Give --map PREDICTED=GOLD (`map` in a config) for each two labels that mean the same, "
        "or --ignore-labels to score the spans whatever their labels"
    )


def _note_prefixes(gold: set[str], predicted: set[str], notes: Notes) -> None:
    bare_gold = {bare_identifier(identifier): identifier for identifier in sorted(gold)}
    twins = [(id, twin) for id in sorted(predicted - gold) if (twin := bare_gold.get(bare_identifier(id)))]
    if not twins:
        return
    databases = defaultdict(set)
    for identifier in gold | predicted:
        prefix = identifier.partition("(")[0].rpartition(":")[0]
        databases[bare_identifier(identifier)].add(re.sub(r"[\W_]", "", prefix.casefold()))
    advice = "--ignore-id-prefix makes them equal"
    if any(len(prefixes - {""}) > 1 for prefixes in databases.values()):
        # Gene 9606 is not taxon 9606.
        advice = "they are the same only if their prefixes name one database, and then --ignore-id-prefix applies"
    for identifier, twin in twins:
        kind = f"identifiers that differ from a gold one only in prefix or taxon; {advice}"
        notes.count(kind, f"{excerpt(identifier)} and {excerpt(twin)}", examples=2)


def _listed(labels: set[str]) -> str:
    return ", ".join(sorted(labels)[:12]) + (", …" if len(labels) > 12 else "")
