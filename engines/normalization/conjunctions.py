"""Conjunction resolution: the single names in "IL-2, -4 and -6", "BRCA1/2" or "alpha- and beta-catenin"."""

import re

_JOINT = re.compile(r"\s*,?\s+(?:and/or|and|or)\s+|\s*,\s+|(?<=\d),(?=-?\d)|\s*/\s*")
_GREEK = "alpha|beta|gamma|delta|epsilon|zeta|theta|kappa|[α-ω]"
# What tells the members of a family apart.
_MARK = rf"(?:\d{{1,2}}[A-Za-z]?|[IVX]{{1,4}}|(?:{_GREEK})\s?\d?|[A-Za-z]\d?)"
_MARK_FIRST = re.compile(rf"-?\s?({_MARK})((?:[\s-].*)?)")
_ONLY_MARK = re.compile(rf"({_MARK})-?")
_ENDINGS = (
    (re.compile(r"\d+[A-Za-z]?"), re.compile(r"(.*\D)\d+[A-Za-z]?")),
    (re.compile(r"[IVX]+"), re.compile(r"(.*[^IVX])[IVX]+")),
    (re.compile(rf"(?:{_GREEK})\s?\d?"), re.compile(rf"(.+?)(?:{_GREEK})\s?\d?")),
    (re.compile(r"[A-Za-z]\d"), re.compile(r"(.+)[A-Za-z]\d")),
    (re.compile(r"[A-Za-z]"), re.compile(r"(.*[^a-z]|.*[a-z](?=[A-Z]))[A-Za-z]")),
)
_RANGE = re.compile(r"(.*[^\W\d][ -]?)(\d{1,2})(?:-|–| to -?| through -?)(?:\1)?(\d{1,2})")
_NOT_CONTINUED = r"(?![\w%]|\.\d)"
_CONTINUATION = re.compile(
    rf"(?:(?:(?:,|,? and|,? or) -|/-?){_MARK}{_NOT_CONTINUED})+"
    rf"|(?<=\d)(?:, ?\d\d?)*,? (?:and|or) \d\d?{_NOT_CONTINUED}(?!-)"
)
_RANGE_END = re.compile(rf" (?:to|through) [A-Za-z]*-?\d\d?{_NOT_CONTINUED}")
_PLURAL = re.compile(r"(?<=\w\w)s(?=[ -]+$)")
_LONGEST_RANGE = 12


def conjuncts(text: str) -> list[str]:
    """The names that `text` coordinates, written out, or nothing if it is one name."""
    if (span := _RANGE.fullmatch(text)) and 1 < int(span[3]) - int(span[2]) <= _LONGEST_RANGE:
        return [f"{_PLURAL.sub('', span[1])}{number}" for number in range(int(span[2]), int(span[3]) + 1)]
    parts = [part for part in _JOINT.split(text) if part]
    if len(parts) < 2:
        return []
    last = _MARK_FIRST.fullmatch(parts[-1])
    shared_end = last[2] if last else ""
    if shared_end and all(map(_ONLY_MARK.fullmatch, parts[:-1])):
        return [part.rstrip("-") + shared_end for part in parts[:-1]] + parts[-1:]
    names = parts[:1]
    for part in parts[1:]:
        mark = _MARK_FIRST.fullmatch(part)
        if mark and (split := _split_ending(names[-1].rstrip("-"), mark[1])):
            stem, ending = split
            names[-1:] = [stem + ending + mark[2], stem + mark[1] + mark[2]]
            if mark[2]:
                # "Type I, II and III collagen": the earlier names end alike.
                names[:-2] = [name + mark[2] if name.startswith(stem) else name for name in names[:-2]]
        else:
            names.append(part)
    return names


def coordination_end(text: str, begin: int, end: int) -> int:
    """Where a coordination ends of which a tagger marked only the first name, as with "IL-2" in "IL-2, -4 and -6"."""
    if not text[begin:end][-1:].isalnum():
        return end
    if hit := _CONTINUATION.match(text, end):
        return hit.end()
    hit = _RANGE_END.match(text, end)
    return hit.end() if hit and _RANGE.fullmatch(text, begin, hit.end()) else end


def _split_ending(name: str, mark: str) -> tuple[str, str] | None:
    """`name` as a stem, and an ending of the same kind as `mark`."""
    for kind, ending in _ENDINGS:
        if kind.fullmatch(mark) and (found := ending.fullmatch(name)):
            return _PLURAL.sub("", found[1]), name[found.end(1) :]
    return None
