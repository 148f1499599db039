"""The kinds of note on a model's answers and on placed mentions. The scorer's table counts them by these names."""

from collections.abc import Iterable, Iterator

from spanbench.framework.errors import excerpt
from spanbench.framework.mentions import AMBIGUOUS, APPROXIMATE, INVENTED, LOOSE, Mention

UNPARSABLE = "answers that cannot be parsed, left unanswered"
CUT_OFF = "answers that are cut off, of which the whole mentions count"
REPAIRED = "answers whose JSON was repaired"
UNPAIRED = "marks that lack their other half, left out"
OTHER_LABEL = "mentions with a label outside the list, kept under it"
BY_REASON = {
    INVENTED: "invented strings, which have no place in the text and are false positives",
    APPROXIMATE: "mentions placed approximately",
    AMBIGUOUS: "mentions placed at the first of several unused occurrences",
    LOOSE: "mentions placed in spite of case, spacing or accents",
}
Remark = tuple[str, str]


def placing_remarks(mentions: Iterable[Mention], text: str) -> Iterator[Remark]:
    for mention in mentions:
        if doubt := doubt_about(mention):
            written, covered = mention.reason.removeprefix(doubt), mention.covered(text)
            yield BY_REASON[doubt], excerpt(written) + (f" at {excerpt(covered)}" if covered != written else "")


def in_document(notes: Iterable[Remark], id: str) -> tuple[Remark, ...]:
    return tuple((kind, f"document {id}: {example}" if example else f"document {id}") for kind, example in notes)


def doubt_about(mention: Mention) -> str:
    """The start of its reason, if that is the aligner's."""
    return next((doubt for doubt in BY_REASON if mention.reason.startswith(doubt)), "")
