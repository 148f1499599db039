"""What each column of a CoNLL file holds: the token, tags, a confidence, or something that is not read."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from spanbench.framework.errors import CorpusError, excerpt, suggest
from spanbench.framework.input.tags import OUTSIDE, has_scheme
from spanbench.framework.notes import Notes
from spanbench.readers.formats.conll.layout import GOLD_NAME, HEADER_TOKEN, USUAL_NAME, Layout, holds_tags, number_in

RANGE_OR_EMPTY_NODE = re.compile(r"\d+[-.][1-9]\d*")
_HEADER_BREAK = re.compile(r"(sent(ence)?|doc(ument)?)[ _-]?(#|id|idx|index|no|nr|num|number)?")
_HEADER_SCORE = re.compile(r"score|conf(idence)?|prob(ability)?")
_HEADER_GOLD = re.compile(r"(gold|true)([ _-]?(tags?|labels?|ner))?")
_HEADER_PREDICTED = re.compile(r"pred(s|icted|ictions?)?([ _-]?(tags?|labels?|ner))?")


@dataclass(frozen=True, kw_only=True)
class Choice:
    """The columns that the user names: by their header, or counted from 1, or from -1 at the right."""

    token: int | str | None = None
    tag: int | str | None = None
    nested: int | str | None = None
    score: int | str | None = None


@dataclass(frozen=True, kw_only=True)
class Columns:
    """The indexes of the columns that are read."""

    token: int
    # Several where mentions nest, the outermost first.
    tags: tuple[int, ...]
    score: int | None = None
    # A new value in one of these ends a sentence.
    breaks: tuple[int, ...] = ()
    # The first column numbers the tokens.
    numbered: bool = False

    @property
    def is_plain(self) -> bool:
        return len(self.tags) == 1 and self.score is None and not self.breaks and not self.numbered


def choose_columns(layout: Layout, choice: Choice, notes: Notes, *, predictions: bool) -> Columns:
    if layout.columns < 2:
        return Columns(token=0, tags=(-1,))
    # In `score`, plain --with would also move the other side's column.
    flag = "--pred-with" if predictions else "--gold-with (--with, where there is no PRED)"
    named_token = _named(layout, HEADER_TOKEN)
    chosen_token = _index(layout, choice.token) if choice.token else named_token
    numbered = _is_numbered(layout) and 0 not in (chosen_token, named_token)
    token = int(numbered) if chosen_token is None else chosen_token
    if choice.tag:
        tags = [_index(layout, choice.tag)]
    elif choice.nested:
        tags = [_index(layout, choice.nested) - 1]
    else:
        tags = _tag_columns(layout, token, numbered, notes, predictions=predictions)
        if predictions:
            _mind_the_gold(layout, tags[0], notes)
    tags += [_index(layout, choice.nested)] if choice.nested else []
    if len({token, *tags}) <= len(tags) or min(tags) < 0:
        raise _too_few(layout, f"a token in column {token + 1} and other columns for the tags")
    if not any(layout.column(token)):
        raise CorpusError(f"column {token + 1} holds no token", hint=f"Give token_column=N with {flag}.")
    if len(layout.rows) > 3 and all(map(str.isdigit, layout.column(token))):
        notes.add(f"the token column holds only numbers; if another has the tokens, give token_column=N with {flag}")
    if len(layout.rows) > 20 and not any(map(has_scheme, layout.column(tags[0]))):
        notes.add(f"the tag column holds no O, B or I tag; if another has the tags, give tag_column=N with {flag}")
    score = _index(layout, choice.score) if choice.score else _score_column(layout, tags[-1])
    if score is not None:
        notes.add(f"a mention's score is the mean of its tokens' in {_name(layout, score)}")
    breaks = tuple(at for at, name in enumerate(layout.header) if _HEADER_BREAK.fullmatch(name))
    for at in sorted(set(range(numbered, layout.columns)) - {token, score, *tags, *breaks}):
        # Whoever names a column of tags knows of the others.
        if not (choice.tag and holds_tags(layout.column(at))):
            notes.count("columns that are not read", _name(layout, at), examples=12)
    return Columns(token=token, tags=tuple(tags), score=score, breaks=breaks, numbered=numbered)


def gold_and_predicted(layout: Layout) -> tuple[int, int]:
    """The two columns of a file that is scored on its own, counted from -1 at the right."""
    if layout.columns < 3:
        return -2, -1
    gold, predicted = _named(layout, _HEADER_GOLD), _named(layout, _HEADER_PREDICTED)
    if gold is None or predicted is None:
        predicted = layout.last_tags
        gold = predicted - 1
        if _is_numbered(layout) and _relation(layout, gold, predicted) in ("nested", "empty"):
            raise CorpusError(
                f"columns {gold + 1} and {predicted + 1} may hold outer and nested mentions, as in GermEval",
                hint="Give PRED. If they are gold and predicted tags, name them: "
                f"--gold-with tag_column={gold + 1} --pred-with tag_column={predicted + 1}.",
            )
    return gold - layout.columns, predicted - layout.columns


def labels_by_column(layout: Layout) -> dict[str, set[str]]:
    """The labels in each column of tags, under its header. Tags with no scheme are told by being mostly the gold's."""
    gold = next((at for at, name in enumerate(layout.header) if _is_gold(layout, at)), layout.tag_at)
    found: dict[str, set[str]] = {}
    for at, name in enumerate(layout.header):
        cells, known = layout.column(at), {"O", *layout.column(gold)}
        if any(other.fullmatch(name) for other in (HEADER_TOKEN, _HEADER_BREAK, _HEADER_SCORE)):
            continue
        if holds_tags(cells) or (
            not set(cells).isdisjoint(OUTSIDE) and 2 * sum(c in known for c in cells) > len(cells)
        ):
            found[title_of(layout, at)] = {label_of(cell) for cell in set(cells) if cell not in OUTSIDE}
    return found


def title_of(layout: Layout, at: int) -> str:
    """A column's header, or its number where that would not tell it from the others."""
    is_clear = layout.header[at] and layout.header.count(layout.header[at]) == 1
    return layout.titles[at] if is_clear else str(at % layout.columns + 1)


def label_of(tag: str) -> str:
    return tag[2:] if has_scheme(tag) else tag


def _is_gold(layout: Layout, at: int) -> bool:
    """A name such as `reference` or `target` may head other things than tags."""
    name = layout.header[at]
    return bool(_HEADER_GOLD.fullmatch(name) or (GOLD_NAME.fullmatch(name) and "O" in layout.column(at)))


def _mind_the_gold(layout: Layout, at: int, notes: Notes) -> None:
    if layout.header and (_is_gold(layout, at) or USUAL_NAME.fullmatch(layout.header[at])):
        labels, own = labels_by_column(layout), title_of(layout, at)
        others = [name for name in labels if name != own and labels[name] & labels.get(own, set())]
        if others and (_is_gold(layout, at) or not any(map(GOLD_NAME.fullmatch, others))):
            notes.add(
                f"the predictions may be read from the gold's column: '{own}' is read, and not {', '.join(others)}. "
                f"Give the file alone, as in `spanbench score FILE`, or add --pred-with tag_column={others[0]}"
            )


def _tag_columns(layout: Layout, token: int, numbered: bool, notes: Notes, *, predictions: bool) -> list[int]:
    if (own := _named(layout, _HEADER_PREDICTED if predictions else _HEADER_GOLD)) is not None:
        return [own]
    if layout.named_tags is not None:
        return [layout.named_tags]
    if not predictions and (golds := [at for at in range(len(layout.header)) if _is_gold(layout, at)]):
        return golds[:1]
    last = first = layout.last_tags
    while first - 1 > token and holds_tags(cells := layout.column(first - 1)) and not _holds_chunks(cells):
        first -= 1
    relations = {_relation(layout, *pair) for pair in pairwise(range(first, last + 1))}
    nests = bool(relations) and relations <= {"nested", "empty"}
    # Predictions with nothing in the last column may be the gold beside a system that found nothing.
    if numbered and nests and not (predictions and relations == {"empty"}):
        notes.add(f"columns {first + 1} to {last + 1} are read as outer and nested mentions, and all count")
        return list(range(first, last + 1))
    in_doubt = bool(relations - {"alike"}) if numbered else nests and not predictions
    if in_doubt and (_tagged(layout, first) or (numbered and not layout.is_whole)):
        raise CorpusError(
            f"columns {first + 1} to {last + 1} hold tags: outer and nested mentions, or gold and predicted ones",
            hint=f"For nested mentions give tag_column={first + 1} and nested_column={first + 2}; otherwise name this "
            "file's own column with tag_column=N. Give them with --gold-with, --pred-with or, for both, --with.",
        )
    if not predictions and last - 1 > token and _tagged(layout, last) & _tagged(layout, last - 1):
        notes.add(
            "the last two columns hold the same tags, and the last is read as the gold. In a conlleval file the gold "
            f"is the one before: give --gold-with tag_column={last - 1 - layout.columns}, or no PRED"
        )
    return [last]


def _relation(layout: Layout, first: int, second: int) -> Literal["alike", "nested", "empty", "other"]:
    """How a column of tags stands to the one before it. Gold and predicted tags are alike."""
    rows = [(row[first], row[second]) for row in layout.rows if row[first] not in OUTSIDE or row[second] not in OUTSIDE]
    inner = [(outer, tag) for outer, tag in rows if tag not in OUTSIDE]
    if not inner:
        return "empty"
    equal = sum(outer == tag for outer, tag in inner)
    inside = sum(outer not in OUTSIDE for outer, _ in inner)
    if 2 * equal < len(inner) and inside >= 0.95 * len(inner):
        return "nested"
    return "alike" if 3 * equal >= len(rows) else "other"


def _tagged(layout: Layout, at: int) -> set[str]:
    return {tag for tag in set(layout.column(at)) if has_scheme(tag) and tag not in OUTSIDE}


def _holds_chunks(cells: list[str]) -> bool:
    """Names lie inside noun phrases, as in CoNLL-2003, without being nested mentions."""
    return not {"B-NP", "I-NP"}.isdisjoint(cells)


def _is_numbered(layout: Layout) -> bool:
    """Whether the first column counts the tokens. CoNLL-U's ranges (1-2) and empty nodes (1.1) may lie between."""
    if layout.columns < 3:
        return False
    cells = [cell for cell in layout.column(0) if not RANGE_OR_EMPTY_NODE.fullmatch(cell)]
    numbers = [number for cell in cells if (number := number_in(cell)) is not None]
    steps = sum(after == before + 1 for before, after in pairwise(numbers))
    restarts = sum(after <= min(before, 1) for before, after in pairwise(numbers))
    return steps > 0 and steps >= restarts and steps + restarts >= 0.75 * (len(cells) - 1)


def _score_column(layout: Layout, tags: int) -> int | None:
    if (named := _named(layout, _HEADER_SCORE)) is not None:
        return named
    if layout.header or tags + 1 == layout.columns:
        return None
    cells = layout.column(tags + 1)
    numbers = [number for cell in cells if (number := number_in(cell)) is not None]
    in_range = 2 * len(numbers) > len(cells) and all(0 <= number <= 1 for number in numbers)
    return tags + 1 if in_range and not all(map(str.isdigit, cells)) else None


def _named(layout: Layout, name: re.Pattern[str]) -> int | None:
    return next((at for at, cell in enumerate(layout.header) if name.fullmatch(cell)), None)


def _name(layout: Layout, at: int) -> str:
    return f"column {at + 1}" + (f", {excerpt(layout.header[at])}" if layout.header and layout.header[at] else "")


def _index(layout: Layout, column: int | str) -> int:
    if isinstance(column, str):
        if (count := layout.header.count(column.lower())) == 1:
            return layout.header.index(column.lower())
        if not re.fullmatch(r"[-+]?[1-9][0-9]{0,8}", column):
            hint = suggest(column, layout.titles) if layout.header and not count else "Give the column's number."
            raise CorpusError(f"has {count or 'no'} columns headed {excerpt(column)}", hint=hint)
        column = int(column)
    if abs(column) > layout.columns:
        raise _too_few(layout, f"column {column}")
    return column - 1 if column > 0 else layout.columns + column


def _too_few(layout: Layout, wanted: str) -> CorpusError:
    hint = "A file scored on its own needs a token, a gold and a predicted tag; otherwise also give PRED."
    return CorpusError(f"has {layout.columns} columns: too few for {wanted}", hint=hint)
