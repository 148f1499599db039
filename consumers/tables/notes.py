"""Notes as people see them. Stored notes keep every subject."""

from collections.abc import Iterable, Sequence

from spanbench.framework.notes import Routine
from spanbench.framework.results import Score

# A run's name, a corpus's and a consumer's.
_MOST_SUBJECTS = 3


def readable_notes(notes: Iterable[str], scores: Sequence[Score]) -> list[str]:
    """At the start of a note, a scoring consumer's name would pass for a system's. The only one needs no name."""
    scorers = {score.consumer for score in scores}
    names = scorers - {name for score in scores for name in (score.system, score.corpus)}
    subjects = {name: f"consumer {name}" * (len(scorers) > 1) for name in names}
    if len(scorers) == 1:
        subjects |= {f"{score.corpus}, {score.consumer}": score.corpus for score in scores}
    readable = []
    for note in notes:
        *heads, remark = note.split(": ", _MOST_SUBJECTS)
        readable.append(": ".join([*filter(None, (subjects.get(head, head) for head in heads)), remark]))
    return readable


def summed_up(notes: Sequence[str]) -> list[str]:
    """Those that may change a number, and then one line for the others."""
    routine = [note for note in notes if isinstance(note, Routine)]
    if len(routine) > 1:
        kinds = "; ".join(dict.fromkeys(note.kind or note for note in routine))
        routine = [Routine(f"{len(routine)} routine notes: {kinds}")]
    return [*(note for note in notes if not isinstance(note, Routine)), *routine]
