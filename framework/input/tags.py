"""Token tags (IO, IOB1, IOB2, BIOES, BMES, BILOU) and the spans that they encode."""

import re
from collections.abc import Iterable

from spanbench.framework.errors import CorpusError, excerpt
from spanbench.framework.input.shards import NeedsWholeCorpus
from spanbench.framework.model import UNLABELED
from spanbench.framework.notes import Notes

OUTSIDE = ("O", "o", "0")
# L and U are BILOU's names for E and S, and M is BMES's for I.
_ROLES = {"B": "B", "I": "I", "E": "E", "S": "S", "L": "E", "U": "S", "M": "I"}
_PREFIXED = re.compile(r"([BIESLU]|M(?=-))(?:-(.+))?", re.IGNORECASE | re.ASCII)
_MISWRITTEN = re.compile(r"[BIESLU][-_]|[BIESLU]_.*|[BIESLU][:–].+|.+[-_][BI]|[\W_]*", re.IGNORECASE)
# LABEL_1 is what Transformers calls a class that has no name.
_CLASS_NUMBER = re.compile(r"(LABEL_|-)?\d+(\.0)?")
_DECIMAL = re.compile(r"-?\d*[.,]\d+([eE]-?\d+)?")
_TAG_HINT = "Write tags as B-PER, I-PER and O (IOB, BIOES, BMES or BILOU), or as plain labels with O for outside."


def has_scheme(tag: str) -> bool:
    """Whether `tag` is an outside tag or starts with a scheme letter."""
    return tag in OUTSIDE or _PREFIXED.fullmatch(tag) is not None


class TagError(CorpusError):
    """An unreadable tag, at `index` in its sentence."""

    index = 0


class TagDecoder:
    """Decodes the sentences of one file. An invalid transition is repaired as conlleval does, and counted.

    What is invalid depends on the scheme, which only the whole file shows: call `finish` at the end.
    """

    def __init__(self) -> None:
        self._parsed: dict[str, tuple[str, str]] = dict.fromkeys(OUTSIDE, ("O", ""))
        self._first_with_prefix = ""
        self._first_without_prefix = ""
        self._events = dict.fromkeys(("B", "B between", "I", "E", "S", "closed", "unclosed"), 0)

    def decode(self, tags: Iterable[str]) -> list[tuple[int, int, str]]:
        """The (first token, token after the last, label) of each mention in a sentence."""
        return self.decode_tagged([(index, index + 1, tag) for index, tag in enumerate(tags) if tag != "O"])

    def decode_tagged(self, tokens: Iterable[tuple[int, int, str]]) -> list[tuple[int, int, str]]:
        """The mentions among tokens given as (begin, end, tag). Whatever lies between two of them is outside."""
        spans: list[tuple[int, int, str]] = []
        parsed, events = self._parsed, self._events
        # `open_label` is None while no mention is open; `reach` is the end of the last token in a mention.
        first, reach, open_label = 0, -1, None
        unclosed = 0
        for begin, end, tag in tokens:
            role, label = parsed.get(tag) or self._parse(tag, begin)
            if role == "O":
                continue
            if begin != reach or label != open_label or role not in "IE":
                if open_label is not None:
                    spans.append((first, reach, open_label))
                    unclosed += 1
                follows_its_kind = begin == reach and spans[-1][2] == label
                events["B between" if follows_its_kind and role == "B" else role] += 1
                first, open_label = begin, label
            reach = end
            if role in "ES":
                spans.append((first, end, label))
                events["closed"] += 1
                open_label = None
        if open_label is not None:
            spans.append((first, reach, open_label))
            unclosed += 1
        events["unclosed"] += unclosed
        return spans

    def merge(self, later: "TagDecoder") -> None:
        """Continue with what was decoded in the next shard."""
        if later._first_without_prefix:
            # After a tag with a prefix, these would be refused, or M would be the middle of a mention.
            raise NeedsWholeCorpus("tags with no prefix are read as a whole")
        for event, count in later._events.items():
            self._events[event] += count

    def finish(self, notes: Notes) -> None:
        events = self._events
        repaired = "invalid tag transitions, repaired as conlleval does"
        if self._first_without_prefix:
            notes.add("the tags have no B- or I- prefix, so neighbouring tokens with one label are one mention")
        elif events["closed"]:
            notes.count(f"{repaired} (a mention opens with I or E)", times=events["I"] + events["E"])
            notes.count(f"{repaired} (a mention is not closed by E or S)", times=events["unclosed"])
        elif events["B"]:
            notes.count(f"{repaired} (a mention opens with I)", times=events["I"])
        elif events["I"]:
            notes.add(f"the tags are read as {'IOB1' if events['B between'] else 'IO or IOB1'}: I opens a mention")

    def _parse(self, tag: str, index: int) -> tuple[str, str]:
        if not isinstance(tag, str):
            raise _tag_error(f"the tag {tag!r} is not a string", index, "Turn class numbers into tags first.")
        if tag != tag.strip():
            raise _tag_error(f"the tag {excerpt(tag)} has white space around it", index, "Strip the tags.")
        prefixed = _PREFIXED.fullmatch(tag)
        if tag in ("M", "m") and self._first_with_prefix:
            # The middle of a mention comes after its beginning. Before any, M is a plain label.
            parsed = "I", UNLABELED
        elif prefixed and not (tag[0] in "Mm" and self._first_without_prefix):
            self._first_with_prefix = self._first_with_prefix or tag
            parsed = _ROLES[prefixed[1].upper()], prefixed[2] or UNLABELED
        elif _MISWRITTEN.fullmatch(tag):
            raise _tag_error(f"cannot read the tag {excerpt(tag)}", index, _TAG_HINT)
        elif _CLASS_NUMBER.fullmatch(tag):
            # Read as labels, the numbers for B-PER and I-PER would split every mention in two.
            raise _tag_error(f"the tag {excerpt(tag)} is a number", index, "Turn class numbers into tags first.")
        elif _DECIMAL.fullmatch(tag):
            raise _tag_error(f"the tag {excerpt(tag)} is a number", index, "Check that these are tags, not scores.")
        else:
            self._first_without_prefix = self._first_without_prefix or tag
            parsed = "I", tag
        if self._first_with_prefix and self._first_without_prefix:
            odd, usual = excerpt(self._first_without_prefix), excerpt(self._first_with_prefix)
            is_above = tag == self._first_with_prefix
            hint = f"If {odd} belongs to a title above the tokens, start that line with '# '. " * is_above + _TAG_HINT
            raise _tag_error(f"cannot read the tag {odd}: it has no scheme prefix, unlike {usual}", index, hint)
        self._parsed[tag] = parsed
        return parsed


def _tag_error(message: str, index: int, hint: str) -> TagError:
    error = TagError(message, hint=hint)
    error.index = index
    return error
