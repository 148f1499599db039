"""Takes the marks out of a text that was written again with them."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from spanbench.framework.errors import ConfigError, excerpt
from spanbench.framework.mentions import Mention

# These are known without being named.
USUAL_MARKS = ("@@{text}##", "[{text}]({label})")
_PLACEHOLDER = re.compile(r"(\{text\}|…|\.\.\.|\{label\}|LABEL)")
_LABELS = ("{label}", "LABEL")
_TAG = re.compile(r"<(?P<close>/?)(?P<name>[^\W\d][\w:.-]*+)(?P<rest>(?:[\s=][^<>]*+|/)?)>")
_LABEL_ATTRIBUTES = [
    re.compile(rf"""{name}\s*=\s*\\?(?:"([^"\\]*)|'([^']*)|[“”]([^“”]*)|([^\s"']+))""", re.IGNORECASE)
    for name in ("^", r"\b(?:label|type|category|entity|tag)", r"\bclass")
]
_LAYOUT = {
    *("html", "head", "body", "meta", "style", "div", "p", "br", "pre", "ul", "ol", "li", "h1", "h2", "h3"),
    *("answer", "output", "response", "result", "text", "sentence", "document", "doc", "root", "entities", "json"),
}
# With no label, these mark mentions only where nothing else does.
_EMPHASIS = {"span", "mark", "b", "strong", "i", "em", "u", "entity"}


class Mark(NamedTuple):
    begin: int
    end: int
    opens: bool
    # What an opening and its closing mark have in common. Empty for one that marks no mention.
    name: str
    label: str = ""


class Unmarked(NamedTuple):
    rendering: str
    mentions: list[Mention]
    # The marks that lack their other half.
    unpaired: list[str]


def unmarked(answer: str, marks: Iterable[Mark], default_label: str) -> Unmarked:
    pieces, mentions, unpaired = [], [], []
    opened: dict[str, list[tuple[int, Mark]]] = {}
    at = length = 0
    for mark in marks:
        pieces.append(answer[at : mark.begin])
        length, at = length + mark.begin - at, mark.end
        if mark.name and mark.opens:
            opened.setdefault(mark.name, []).append((length, mark))
        elif opened.get(mark.name):
            begin, opening = opened[mark.name].pop()
            mentions.append(Mention(begin, length, label=opening.label or mark.label or default_label))
        elif mark.name:
            unpaired.append(answer[mark.begin : mark.end])
    unpaired += [answer[mark.begin : mark.end] for left in opened.values() for _, mark in left]
    return Unmarked("".join(pieces) + answer[at:], mentions, unpaired)


def tags(answer: str, text: str, labels: Collection[str]) -> Iterator[Mark]:
    """HTML or XML tags. One that the text has itself stays text."""
    listed = {label.casefold() for label in labels}
    own = {tag[0] for tag in _TAG.finditer(text)}
    labelled = {tag["name"].casefold() for tag in _TAG.finditer(answer) if tag[0] not in own and _label_of(tag)}
    found = [tag for tag in _TAG.finditer(answer) if tag[0] not in own or tag["name"].casefold() in labelled]
    names = {tag["name"].casefold() for tag in found}
    marking = (names - _LAYOUT - (_EMPHASIS - labelled)) | (names & listed) or names & _EMPHASIS
    for tag in found:
        name = tag["name"].casefold()
        label = _label_of(tag) or ("" if name in _EMPHASIS - listed else tag["name"])
        marks_mention = name in marking and not tag["rest"].endswith("/")
        yield Mark(tag.start(), tag.end(), not tag["close"], name if marks_mention else "", label)


def _label_of(tag: re.Match[str]) -> str:
    found = next(filter(None, (attribute.search(tag["rest"]) for attribute in _LABEL_ATTRIBUTES)), None)
    return "".join(found.groups("")).strip() if found else ""


def named_marks(answer: str, text: str, template: str) -> list[Mark]:
    """The pairs of marks that fit the template. What the text has itself, such as a link or "[1]", stays text."""
    opening, closing = patterns_of(template)
    marks: list[Mark] = []
    opened: list[Mark] = []
    # The "]" of a "[1]" closes its own bracket, and not a mention around it.
    plain_closer = {"[": r"|\]", "(": r"|\)", "{": r"|\}"}.get(_PLACEHOLDER.split(template)[0], "")
    own = {hit[0] for hit in re.finditer(closing, text)}
    for hit in re.finditer(f"(?P<closing>{closing})|(?P<opening>{opening}){plain_closer}", answer):
        label = (hit.groupdict().get("label") or "").strip()
        if hit["opening"] or (opening == closing and not opened):
            opened.append(Mark(hit.start(), hit.end(), True, "mark", label))
        elif opened:
            first = opened.pop()
            if hit["closing"] and not (hit[0] in own and answer[first.begin : hit.end()] in text):
                marks += [first, Mark(hit.start(), hit.end(), False, "mark", label)]
    # A bracket that stays open is ordinary text. A longer mark is not.
    marks += [mark for mark in opened if mark.end - mark.begin > 1 and answer[mark.begin : mark.end] not in text]
    return sorted(marks)


def with_marks(template: str, text: str, label: str) -> str:
    return _PLACEHOLDER.sub(lambda hit: label if hit[0] in _LABELS else text, template)


@lru_cache(maxsize=32)
def patterns_of(template: str) -> tuple[str, str]:
    """The regular expressions for the opening and the closing mark."""
    parts = _PLACEHOLDER.split(template)
    texts = [at for at in range(1, len(parts), 2) if parts[at] not in _LABELS]
    if len(texts) != 1 or len(parts) > 5 or not all(parts[::2]):
        hint = 'Write signs before, between and after the parts, as in "@@{text}##" or "[{text}]({label})".'
        raise ConfigError(f"the marks {excerpt(template)} cannot be used", key="marks", hint=hint)
    signs = re.escape("".join(set("".join(parts[::2])) - set(" -_")))
    patterns = [rf"(?P<label>[^\n{signs}]{{1,60}}?)" if at % 2 else re.escape(part) for at, part in enumerate(parts)]
    return "".join(patterns[: texts[0]]), "".join(patterns[texts[0] + 1 :])
