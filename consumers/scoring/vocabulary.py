"""Notes on labels and identifiers that only one side uses: the usual cause of a score of zero."""

from dataclasses import dataclass, field

from spanbench.framework.errors import excerpt
from spanbench.framework.input.identifiers import bare_identifier
from spanbench.framework.notes import Notes

NO_COMMON_LABEL = "no label is common"


@dataclass
class Vocabulary:
    """What one layer used, among the things that were scored."""

    labels: set[str] = field(default_factory=set)
    ids: set[str] = field(default_factory=set)


def note_mismatch(gold: Vocabulary, predicted: Vocabulary, notes: Notes) -> None:
    if not predicted.labels and not predicted.ids:
        notes.add("it predicts nothing that is scored")
    elif gold.labels and predicted.labels and not gold.labels & predicted.labels:
        source, target = _likely_pair(predicted.labels, gold.labels)
        notes.add(
            f"{NO_COMMON_LABEL} to the gold ({_listed(gold.labels)}) and the predictions "
            f"({_listed(predicted.labels)}), so nothing can match. Try --map {source}={target} "
            "(`map` in a config) or --ignore-labels"
        )
    elif gold.labels:
        for side, labels in (("gold", gold.labels - predicted.labels), ("predictions", predicted.labels - gold.labels)):
            notes.count(f"labels seen only in the {side}", _listed(labels), times=len(labels))
    bare_gold = {bare_identifier(identifier): identifier for identifier in sorted(gold.ids)}
    for identifier in sorted(predicted.ids - gold.ids):
        if twin := bare_gold.get(bare_identifier(identifier)):
            notes.count(
                "identifiers that differ from a gold one only in prefix or taxon; --ignore-id-prefix makes them equal",
                f"{excerpt(identifier)} and {excerpt(twin)}",
                examples=2,
            )


def _likely_pair(predicted: set[str], gold: set[str]) -> tuple[str, str]:
    pairs = [(source, target) for source in sorted(predicted) for target in sorted(gold)]
    return next((pair for pair in pairs if pair[0].casefold() == pair[1].casefold()), pairs[0])


def _listed(labels: set[str]) -> str:
    return ", ".join(sorted(labels)[:12]) + (", …" if len(labels) > 12 else "")
