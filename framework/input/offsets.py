"""Converts a record's offsets to code points and checks them against the text."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from spanbench.framework.errors import CorpusError, excerpt
from spanbench.framework.input.agreement import Agreement, agreement
from spanbench.framework.input.causes import RELATIVE_TO_PASSAGE, passage_begins, possible_causes
from spanbench.framework.input.record import Record
from spanbench.framework.input.units import Converter, Unit, converter, shifted
from spanbench.framework.mentions import plain_layer
from spanbench.framework.model import Layer, Mention, new_mention
from spanbench.framework.notes import Notes, Routine
from spanbench.framework.relations import BROKEN, followed, unlisted_arguments

# Standard corpora hold a few slips. From this share on, the fault is systematic.
SLIP_PERCENT = 1
_LISTED_SLIPS = 20
# Fewer spans that cut a word say little about the unit of their offsets.
_TELLING_CUTS = 5
# A cause is sought for this many mentions of a document, and in this many documents.
_DIAGNOSED = 50
_CODE_POINTS = Unit.CODE_POINTS


class OffsetError(CorpusError):
    """A file can be read, but its offsets do not fit its text."""


class _Reading(NamedTuple):
    """A record's mentions under one unit. A mention is None where it does not fit the text."""

    unit: Unit
    mentions: list[Mention | None]
    verdicts: list[Agreement]

    def badness(self) -> tuple[int, int]:
        return self.verdicts.count(Agreement.WRONG), sum(self.verdicts)


class OffsetCheck:
    """Checks the records of one corpus. Call `finish` after the last, for the verdict on the whole."""

    def __init__(self, notes: Notes, *, trust_offsets: bool) -> None:
        self._notes = notes
        self._trust_offsets = trust_offsets
        self._mentions = 0
        self._slips = 0
        self._cuts = 0
        self._first_slip: CorpusError | None = None
        # For each of the first documents with slips: how many were diagnosed, and how many each cause would mend.
        self._diagnoses: list[tuple[int, Counter[str]]] = []

    def layer(self, record: Record, document: str, text: str | None) -> Layer:
        """The record's mentions and relations in code points of `text`. Its notes are yet to be counted."""
        if not (record.relations or record.broken_relations):
            return plain_layer(self.resolve(record, document, text))
        own = len(record.mentions)
        if unlisted := unlisted_arguments(record.mentions, record.relations):
            stated = record.stated or [(None, None)] * own
            stated = stated + [(None, None)] * len(unlisted)
            record = replace(record, mentions=record.mentions + unlisted, stated=stated)
        mentions = self.resolve(record, document, text)
        file = f" of {record.path.name}" if record.path else ""
        broken = tuple((BROKEN, f"document {document}{file}, {problem}") for problem in record.broken_relations)
        return Layer(mentions[:own], notes=broken, relations=followed(record.relations, record.mentions, mentions))

    def resolve(self, record: Record, document: str, text: str | None) -> tuple[Mention, ...]:
        """The record's mentions in code points of `text`."""
        self._mentions += len(record.mentions)
        if not record.stated:
            return tuple(record.mentions)
        if text is None:
            return self._without_text(record, document)
        converted = record.mentions if record.units[0] is _CODE_POINTS else _converted(record, text)
        if converted is not None and (unusual := _with_unusual_edges(converted, record.stated, text)) is not None:
            if unusual:
                first_crlf = text.find("\r\n")
                for each in unusual:
                    self._note_odd_edges(each, document, text, first_crlf)
            return tuple(converted)
        first_crlf = text.find("\r\n")
        reading = _read(record, text, record.units[0])
        if any(reading.verdicts) and not text.isascii():
            # Another unit must make more mentions agree, and not merely bring a stray span inside the text.
            others = [_read(record, text, unit) for unit in record.units[1:]]
            others = [other for other in others if other.mentions.count(None) <= reading.mentions.count(None)]
            reading = min([reading, *others], key=_Reading.badness)
            if reading.unit is not record.units[0]:
                self._notes.count(f"documents whose offsets count {reading.unit.value}, converted", document)
        mentions = []
        for index, (mention, verdict) in enumerate(zip(reading.mentions, reading.verdicts, strict=True)):
            if mention is None:
                raise _outside(record, index, document, text, reading.verdicts)
            mentions.append(mention)
            stated, line = record.stated[index]
            if stated is None:
                self._note_odd_edges(mention, document, text, first_crlf)
            elif verdict is not Agreement.EXACT:
                evidence = (
                    f"document {document} says {excerpt(stated)}, but offsets {_offsets(record, index)} "
                    f"cover {excerpt(mention.covered(text))}"
                )
                if verdict is Agreement.COSMETIC:
                    kind = "mentions whose text differs from their offsets only in case, spacing, accents or a stand-in"
                    self._notes.count(Routine(kind), evidence, examples=2)
                else:
                    self._slip(evidence, record, line)
        self._diagnose(record, text, reading.verdicts)
        return tuple(mentions)

    def merge(self, later: "OffsetCheck") -> None:
        """Continue with what the check of the next shard met."""
        self._mentions += later._mentions
        self._slips += later._slips
        self._cuts += later._cuts
        self._first_slip = self._first_slip or later._first_slip
        self._diagnoses = (self._diagnoses + later._diagnoses)[:_DIAGNOSED]

    def finish(self) -> None:
        if self._cuts >= _TELLING_CUTS and 2 * self._cuts > self._mentions:
            self._notes.add(
                f"{self._cuts} of {self._mentions} spans cut a word, so the offsets are probably misread: "
                "they may count tokens (as spaCy's `start` does, unlike `start_char`), start from 1, or include the end"
            )
        if self._first_slip is None:
            return
        causes = sum((causes for _, causes in self._diagnoses), Counter[str]())
        likely = _likely(causes, sum(slips for slips, _ in self._diagnoses))
        if 100 * self._slips < SLIP_PERCENT * self._mentions or self._trust_offsets:
            if likely:
                self._notes.add(f"on the mentions that disagree with their offsets: {likely.strip()}")
            return
        error = self._first_slip
        error.message += f"; {self._slips} of {self._mentions} mentions disagree with their offsets"
        # Where a cause shows the offsets to be wrong, trusting them would give a wrong score.
        error.hint = likely.strip() or (
            "Check that the annotations belong to this text. "
            "If the offsets are right and the stated texts are not, give --trust-offsets "
            "(`trust_offsets: true` in a config)."
        )
        raise error

    def _slip(self, evidence: str, record: Record, line: int | None) -> None:
        self._slips += 1
        if self._first_slip is None:
            self._first_slip = OffsetError(evidence, path=record.path, line=line or record.line)
        self._notes.count(
            "mentions whose text disagrees with their offsets; the offsets are used",
            f"line {line}: {evidence}" if line else evidence,
            examples=3 if self._trust_offsets else _LISTED_SLIPS,
        )

    def _diagnose(self, record: Record, text: str, verdicts: list[Agreement]) -> None:
        if Agreement.WRONG in verdicts and len(self._diagnoses) < _DIAGNOSED:
            slips = min(verdicts.count(Agreement.WRONG), _DIAGNOSED)
            self._diagnoses.append((slips, _explained(record, text, verdicts)))

    def _note_odd_edges(self, mention: Mention, document: str, text: str, first_crlf: int) -> None:
        """With no stated text to check, these are the only signs that offsets have drifted."""
        begin, end = mention.begin, mention.end
        if begin == end:
            return
        if has_edge_space(mention, text):
            kind = "spans that begin or end with white space, taken as written"
        elif cuts_word(mention, text):
            kind = "spans that cut a word, taken as written"
            self._cuts += 1
        else:
            return
        if 0 <= first_crlf <= end - 2:
            kind += " (the text has CRLF line ends; the offsets may count them as one character)"
        elif not text.isascii() and not text[max(0, end - 2000) : end].isascii():
            kind += " (the text is not ASCII; the offsets may count bytes or UTF-16 units)"
        self._notes.count(kind, f"document {document}, {begin}-{end} {excerpt(text[begin:end], 30)}")

    def _without_text(self, record: Record, document: str) -> tuple[Mention, ...]:
        for index, mention in enumerate(record.mentions):
            if any(not 0 <= begin <= end for begin, end in mention.spans):
                raise _outside(record, index, document, "", [])
        self._notes.count("documents with no text, whose offsets cannot be checked", document)
        return tuple(record.mentions)


def has_edge_space(mention: Mention, text: str) -> bool:
    return text[mention.begin].isspace() or text[mention.end - 1].isspace()


def cuts_word(mention: Mention, text: str) -> bool:
    return _inside_word(text, mention.begin) or _inside_word(text, mention.end)


def _inside_word(text: str, offset: int) -> bool:
    pair = text[offset - 1 : offset + 1] if offset else ""
    # Scripts without letter case, such as Chinese, mostly put no space between words.
    return " " not in pair and len(pair) == 2 and all(c.isdigit() or c.lower() != c.upper() for c in pair)


def _moved(mention: Mention, convert: Converter) -> Mention | None:
    if not mention.fragments:
        span = convert(mention.begin, mention.end)
        if span is None:
            return None
        return mention if span == mention[:2] else mention._replace(begin=span[0], end=span[1])
    spans = [convert(*span) for span in mention.fragments]
    return None if None in spans else mention.with_spans(span for span in spans if span)


def _converted(record: Record, text: str) -> list[Mention] | None:
    """The mentions in code points, if all are continuous and fit the text in the first unit."""
    convert, moved = converter(record.units[0], text), []
    for mention in record.mentions:
        begin, end, label, ids, score, fragments, reason = mention
        if fragments or (span := convert(begin, end)) is None:
            return None
        shifted_mention = new_mention((*span, label, ids, score, fragments, reason))
        moved.append(shifted_mention._replace(attributes=mention.attributes) if mention.attributes else shifted_mention)
    return moved


def _with_unusual_edges(
    mentions: list[Mention], stated_texts: list[tuple[str | None, int | None]], text: str
) -> list[Mention] | None:
    """Those that state no text, and may have drifted. None unless all are continuous and agree to the letter."""
    size, unusual = len(text), []
    for index, mention in enumerate(mentions):
        begin, end, stated = mention[0], mention[1], stated_texts[index][0]
        if mention[5] or not 0 <= begin <= end <= size:
            return None
        if stated is not None:
            if stated != text[begin:end]:
                return None
        # Most spans have white space on both sides, or a stop after them, which is the quickest thing to tell.
        elif begin < end and (
            (begin and text[begin - 1] not in " \n(")
            or text[end : end + 1] not in " \n).,"
            or text[begin].isspace()
            or text[end - 1].isspace()
        ):
            unusual.append(mention)
    return unusual


def _read(record: Record, text: str, unit: Unit) -> _Reading:
    convert = converter(unit, text)
    mentions = [_moved(mention, convert) for mention in record.mentions]
    verdicts = [_verdict(mention, stated, text) for mention, (stated, _) in zip(mentions, record.stated, strict=True)]
    return _Reading(unit, mentions, verdicts)


def _verdict(mention: Mention | None, stated: str | None, text: str) -> Agreement:
    if mention is None:
        return Agreement.WRONG
    return Agreement.EXACT if stated is None else agreement(stated, text, mention.spans)


def _likely(causes: Counter[str], slips: int) -> str:
    """The cause that explains the most slips, if these are at least half."""
    cause, explained = next(iter(causes.most_common(1)), ("", 0))
    return f"Likely cause: {cause}. " if cause and 2 * explained >= slips else ""


def _explained(record: Record, text: str, verdicts: list[Agreement]) -> Counter[str]:
    """For each cause, how many of the record's slips it would mend. Of equal ones, the first is the likelier."""
    slips = [index for index, verdict in enumerate(verdicts) if verdict is Agreement.WRONG][:_DIAGNOSED]
    if Unit.NON_SPACE in record.units:
        return Counter(_non_space_explanations(record, text, slips))
    sound = [index for index, verdict in enumerate(verdicts) if verdict is Agreement.EXACT][:_DIAGNOSED]
    stated = [index for index in slips if record.stated[index][0] is not None]
    causes = list(possible_causes(text, record.passages, stated=bool(stated)))
    causes.sort(key=lambda cause: not all(_fits(record, index, text, cause.convert) for index in sound))
    explained = Counter(why for why, convert in causes for index in slips if _fits(record, index, text, convert))
    begins = passage_begins(text, record.passages)
    explained.update(RELATIVE_TO_PASSAGE for index in stated if _fits_a_passage(record, index, text, begins))
    return explained


def _fits_a_passage(record: Record, index: int, text: str, begins: Sequence[int]) -> bool:
    first, offset = (record.stated[index][0] or "")[:1], record.mentions[index].begin
    hopeful = (begin for begin in begins if text.startswith(first, begin + offset))
    return any(_fits(record, index, text, shifted(text, begin, begin)) for begin in hopeful)


def _non_space_explanations(record: Record, text: str, indexes: list[int]) -> list[str]:
    skipping, plain = converter(Unit.NON_SPACE, text), converter(Unit.CODE_POINTS, text)
    causes: dict[str, Converter] = {
        "the end offsets are exclusive, but this format's are inclusive. Subtract 1 from each": (
            lambda begin, end: skipping(begin, end - 1)
        ),
        "the offsets count white space, which this format's do not": (
            lambda begin, end: plain(begin, end - text[end - 1 : end].isspace()) if text else None
        ),
    }
    return [why for why, convert in causes.items() for index in indexes if _fits(record, index, text, convert)]


def _fits(record: Record, index: int, text: str, convert: Converter) -> bool:
    moved = _moved(record.mentions[index], convert)
    verdict = _verdict(moved, record.stated[index][0], text)
    if moved and verdict is Agreement.COSMETIC and moved.begin < moved.end:
        # Taking in the space beside a mention would make a shift of the whole span look like one of its end.
        return not has_edge_space(moved, text)
    return verdict is not Agreement.WRONG


def _offsets(record: Record, index: int) -> str:
    """A mention's offsets as its file has them; BioCreative's include the end."""
    inclusive = Unit.NON_SPACE in record.units
    return ";".join(f"{begin}-{end - inclusive}" for begin, end in record.mentions[index].spans)


def _outside(record: Record, index: int, document: str, text: str, verdicts: list[Agreement]) -> OffsetError:
    mention = record.mentions[index]
    if any(not 0 <= begin <= end for begin, end in mention.spans):
        problem, hint = "is negative or ends before it begins", "Give begin and end, not begin and length."
    else:
        problem = f"lies outside the text, which has {len(text)} characters"
        likely = _likely(_explained(record, text, verdicts), min(verdicts.count(Agreement.WRONG), _DIAGNOSED))
        hint = likely.strip() or "Check that the annotations belong to this text."
    return OffsetError(
        f"document {document}: the span {_offsets(record, index)} {problem}",
        path=record.path,
        line=record.stated[index][1] or record.line,
        hint=hint,
    )
