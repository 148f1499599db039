"""Definitions of the form "long form (SF)", found as in Schwartz and Hearst (2003)."""

import re

_BRACKETED = re.compile(r"(?<=\s)[(\[]([^\s()\[\],;][^()\[\],;]{1,11})(?:[)\]]|[,;] )")
_CLAUSE_END = re.compile(r"[.;:] |[()\[\]] | [(\[]")
_REACH = 200


def definitions(text: str) -> list[tuple[str, str]]:
    """Each short form with its long form, in order."""
    found = []
    for hit in _BRACKETED.finditer(text):
        short = hit[1].strip()
        if short.count(" ") > 1 or short.isdigit() or (short.islower() and short.isalpha() and len(short) > 4):
            continue
        words = _CLAUSE_END.split(text[max(0, hit.start() - _REACH) : hit.start()].rstrip())[-1].split()
        long = _long_form(short, " ".join(words[-min(len(short) + 5, 2 * len(short)) :]))
        if len(long) > len(short) and short not in long.split():
            found.append((short, long))
    return found


def _long_form(short: str, before: str) -> str:
    """The shortest end of `before` that has the letters of `short` in order, the first at the start of a word."""
    letters = [char.lower() for char in short if char.isalpha()]
    at = len(before)
    for remaining, letter in reversed(list(enumerate(letters))):
        at -= 1
        while at >= 0 and (before[at].lower() != letter or (not remaining and at and before[at - 1].isalnum())):
            at -= 1
        if at < 0:
            return ""
    return before[before.rfind(" ", 0, at) + 1 :] if len(letters) > 1 else ""
