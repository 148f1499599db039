"""Predictions whose text differs from the gold's: the refusal, and what `--align` does instead."""

import re

from spanbench.framework.errors import CorpusError, excerpt
from spanbench.framework.input.answers.remarks import in_document, placing_remarks
from spanbench.framework.input.record import Record
from spanbench.framework.model import Document, Layer
from spanbench.framework.notes import Notes
from spanbench.framework.relations import followed, unlisted_arguments

_SPACE = re.compile(r"\s")
_ALIGN_HINT = " To place the mentions on the gold's text, give --align (`align: true` in a config)."


def has_other_text(record: Record, document: Document, notes: Notes) -> bool:
    if record.text is None or not document.has_text or record.ids_only:
        return False
    gold, predicted = document.text.rstrip(), record.text.rstrip()
    if gold == predicted:
        return False
    if _SPACE.sub(" ", gold) != _SPACE.sub(" ", predicted):
        return True
    # Formats join title and abstract with a space or a line break; no offset moves.
    notes.count("documents whose text differs from the gold's only in the kind of white space", document.id)
    return False


def refusal(record: Record, document: Document) -> CorpusError:
    text = record.text or ""
    gold, predicted = (_SPACE.sub(" ", side.rstrip()) + "\n" for side in (document.text, text))
    at = next((at for at, (a, b) in enumerate(zip(gold, predicted, strict=False)) if a != b), 0)
    window = slice(max(0, at - 20), at + 25)
    line = document.text.count("\n", 0, at) + 1
    return CorpusError(
        f"document {document.id}: the text differs from the gold's at character {at} (sentence or line {line}): "
        f"{excerpt(text[window])} against the gold's {excerpt(document.text[window])}",
        path=record.path,
        line=record.line,
        hint=_why_texts_differ(document.text, text, at) + _ALIGN_HINT,
    )


def aligned(record: Record, layer: Layer, document: Document, notes: Notes) -> Layer:
    """The offsets of `layer` count in the record's text. The result has the notes on its mentions."""
    from spanbench.framework.input.aligner.rewritten import Rewritten, visible_length

    text = record.text or ""
    tokenized = record.metadata.get("sentences") == document.metadata.get("sentences") == "lines"
    rewritten = Rewritten(document.text, text, respelled=True, tokenized=tokenized)
    own, other = visible_length(document.text), visible_length(text)
    if 2 * rewritten.shared < min(own, other):
        raise CorpusError(
            f"document {document.id}: the text is too unlike the gold's to be aligned: "
            f"{excerpt(text)} against the gold's {excerpt(document.text)}",
            path=record.path,
            line=record.line,
            hint="The two must share half of the shorter one. Check that both sides name and order documents alike.",
        )
    share = f"{document.id}: {1 - rewritten.shared / max(own, other, 1):.1%} of the characters"
    notes.count("documents whose text differs from the gold's, aligned with it", share)
    notes.count(
        "characters of the gold, white space aside, that those texts lack or change", times=own - rewritten.shared
    )
    if rewritten.stops_short:
        notes.count("aligned texts that end before the gold's does", document.id)
    empty = [mention for mention in layer.mentions if not mention.covered(text).strip()]
    notes.count("spans that cover nothing to align, left out", f"document {document.id}", times=len(empty))
    own_mentions = [mention for mention in layer.mentions if mention.covered(text).strip()]
    relations = [r for r in layer.relations if all(mention.covered(text).strip() for mention in r.mentions)]
    kind = "relations with an argument that covers nothing to align, left out"
    notes.count(kind, f"document {document.id}", times=len(layer.relations) - len(relations))
    given = own_mentions + unlisted_arguments(own_mentions, relations)
    placed = rewritten.place(given)
    remarks = (*layer.notes, *in_document(placing_remarks(placed, document.text), document.id))
    return Layer(tuple(placed[: len(own_mentions)]), notes=remarks, relations=followed(relations, given, placed))


def _why_texts_differ(gold: str, predicted: str, at: int) -> str:
    if gold.startswith("\ufeff") != predicted.startswith("\ufeff"):
        return "One text starts with a byte-order mark, which counts as a character. Use the same text on both sides."
    if ("\r\n" in gold) != ("\r\n" in predicted):
        return "One text has CRLF line ends and the other LF. Use the same text on both sides."
    if at == min(len(gold.rstrip()), len(predicted.rstrip())):
        return "One text ends early. Check that no file is cut off, and that both break documents alike."
    return "Offsets into different texts cannot be compared. Check for lost, added or changed tokens."
