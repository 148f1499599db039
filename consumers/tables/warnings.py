"""What weakens or undoes a verdict. Like the findings, a warning holds no word or label of the corpus."""

import re
from collections.abc import Collection, Iterator, Sequence

from spanbench.framework.display import listed
from spanbench.framework.results import Results
from spanbench.framework.tables import Row

# A report is also drawn from stored results, whose notes are plain text, so these are known by their wording.
# Nothing but numbers is taken over from a note. The first warnings say all that their notes do.
_REPLACING_NOTES = {
    r"only \d+ (document|sentence)s hold a mention": (
        "Fewer than 30 {0}s hold a mention: too few to trust an interval, or to show a small difference."
    ),
    r"one (document|sentence) is too few to resample": "One {0} is too few for an interval or a test.",
    r"there are no document breaks, so the (\d+) sentences are resampled": (
        "There are no document breaks, so the {0:,} sentences are taken as independent. "
        "If they are not, intervals and p-values are too small."
    ),
}
_FROM_NOTES = _REPLACING_NOTES | {
    r"([\d,]+) resamples are too few for a corrected p": "{0:,} resamples are too few to show any difference.",
    r"documents that the gold lacks, skipped: (\d+)": "Predicted documents that the gold lacks were left out: {0:,}.",
    r"the gold was not read from identical files": "The runs did not read their gold from identical files.",
    r"the predictions may be read from the gold's column": (
        "The gold may have been scored against itself. Give a file that holds the gold and the systems just once."
    ),
}
_NO_PREDICTIONS = re.compile(r"gold documents with no predictions, all missed: (\d+)")


def warnings_of(results: Results, scores: Sequence[Row]) -> list[str]:
    """`scores` are those of one corpus, consumer and matcher."""
    totals = [score for score in scores if score["label"] is None]
    found = [*_labels(scores, totals), *_missing_answers(results, totals), *_unfair(results, totals)]
    for _, remark in _remarks(results, totals[0]):
        found += (_filled(text, hit) for pattern, text in _FROM_NOTES.items() if (hit := re.match(pattern, remark)))
    return list(dict.fromkeys([*found, *_empty_resamples(totals)]))


def notes_beside(notes: Sequence[str], warnings: Collection[str]) -> list[str]:
    """The notes that say more than these warnings do."""

    def is_replaced(note: str) -> bool:
        hits = ((re.search(f"(?:^|: ){pattern}", note), text) for pattern, text in _REPLACING_NOTES.items())
        return any(hit and _filled(text, hit) in warnings for hit, text in hits)

    return [note for note in notes if not is_replaced(note)]


def _filled(warning: str, hit: re.Match[str]) -> str:
    return warning.format(*(int(part.replace(",", "")) if part[0].isdigit() else part for part in hit.groups()))


def _empty_resamples(totals: Sequence[Row]) -> Iterator[str]:
    """Even a system with no error scores 0 on a resample that holds no mention."""
    measured = [total for total in totals if total["tp"] and total["f1_low"] is not None]
    if names := [total["system"] for total in measured if not total["f1_low"] or total["f1_low"] < total["f1"] == 1]:
        yield (
            f"The interval of {listed(names)} reaches so low because it comes from random draws of the corpus, "
            "and a draw with no correct mention scores 0."
        )


def _labels(scores: Sequence[Row], totals: Sequence[Row]) -> Iterator[str]:
    if not any(total["tp"] + total["fn"] for total in totals):
        yield "The gold holds nothing that is scored, so every score is 0."
        return
    silent, disjoint, mismatched = [], [], []
    for total in totals:
        labels = [score for score in scores if score["system"] == total["system"] and score["label"] is not None]
        one_sided = sum(s["fp"] + s["fn"] for s in labels if not s["tp"] and not (s["fp"] and s["fn"]))
        errors = total["fp"] + total["fn"]
        if not total["tp"] + total["fp"]:
            silent.append(total["system"])
        elif not total["tp"] and one_sided == errors:
            disjoint.append(total["system"])
        elif one_sided > errors / 2:
            mismatched.append(total["system"])
    if silent:
        yield f"Nothing that is scored was predicted by {listed(silent)}."
    if disjoint:
        yield f"No label is common to the gold and {listed(disjoint, 'or')}, so nothing can match."
    if mismatched:
        yield f"Most errors of {listed(mismatched)} are in labels that only the gold or only the system uses."


def _missing_answers(results: Results, totals: Sequence[Row]) -> Iterator[str]:
    counts = {total["system"]: total["unanswered"] for total in totals}
    for subjects, remark in _remarks(results, totals[0]):
        if hit := _NO_PREDICTIONS.match(remark):
            counts |= {name: max(counts[name], int(hit[1])) for name in subjects[-1:] if name in counts}
    if missing := [f"{name} ({count:,})" for name, count in counts.items() if count]:
        yield f"Documents with no answer count as all missed, which lowers the recall of {listed(missing)}."


def _unfair(results: Results, totals: Sequence[Row]) -> Iterator[str]:
    if oracles := [total["system"] for total in totals if total["oracle"]]:
        left_out = " and are left out of the verdict" * (len(oracles) < len(totals))
        yield f"The scores of {listed(oracles)} depend on an oracle, so they are no real system's{left_out}."
    for row in results.sections.get("seen_in_training") or ():
        if row["corpus"] == totals[0]["corpus"]:
            yield (
                f"{row['system']} was trained on {row['seen']:,} of these {row['texts']:,} texts, "
                "so its scores, and those of engines that read it, are too high."
            )


def _remarks(results: Results, place: Row) -> Iterator[tuple[list[str], str]]:
    """Each way to cut a note into its subjects and its remark, unless a subject is another corpus or consumer."""
    own = {place["corpus"], place["consumer"], *(score.system for score in results.scores)}
    others = {name for score in results.scores for name in (score.corpus, score.consumer)} - own
    for note in results.notes:
        parts = note.split(": ")
        for at in range(len(parts)):
            subjects = [name for part in parts[:at] for name in part.split(", ")]
            if others.isdisjoint(subjects):
                yield subjects, ": ".join(parts[at:])
