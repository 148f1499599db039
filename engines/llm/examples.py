"""Worked examples for a prompt, from a corpus's gold."""

import json
import random
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from spanbench.framework.errors import ConfigError
from spanbench.framework.input.answers.marks import with_marks
from spanbench.framework.model import Document, Mention

# These stand in for an example that is the very text to be tagged.
_SPARES = 10
# A shorter text, such as a heading or a lone full stop, is a part of others by chance.
_SHORTEST_PART = 30


class Example(NamedTuple):
    text: str
    answer: str

    def gives_away(self, text: str) -> bool:
        """Whether the texts are equal or one holds the other, case and spacing aside."""
        shorter, longer = sorted(("".join(each.casefold().split()) for each in (self.text, text)), key=len)
        return shorter == longer or (len(shorter) >= _SHORTEST_PART and shorter in longer)


def draw_examples(
    documents: Iterable[Document], count: int, *, labels: Sequence[str], marks: str | None, most: int | None, seed: int
) -> tuple[Example, ...]:
    """`count` and some spares, of at most `most` characters. A larger count has those of a smaller one first."""
    generator, seen = random.Random(seed), set()
    drawn: dict[str, tuple[float, Example]] = {}
    for document in documents:
        seen |= {mention.label for mention in document.gold}
        asked = (m for m in document.gold if m.begin < m.end and (not labels or m.label in labels))
        mentions = sorted({Mention(m.begin, m.end, m.label, fragments=m.fragments) for m in asked})
        if mentions and document.text and len(document.text) <= (most or len(document.text)):
            answer = _marked(document.text, mentions, marks) if marks else _listed(document.text, mentions)
            if answer is not None:
                # Only `random()` is promised to give the same numbers in every version of Python.
                drawn.setdefault(document.text, (generator.random(), Example(document.text, answer)))
    if missing := [label for label in labels if label not in seen]:
        message = f"the corpus of examples has no mention labelled {', '.join(missing)}, only {', '.join(sorted(seen))}"
        raise ConfigError(message, key="labels", hint="Give that corpus a `map` to the labels of the prompt.")
    if len(drawn) < count:
        hint = "An example fits in `window` and has mentions: none discontinuous, and under `marks` none overlapping."
        raise ConfigError(f"{count} examples are asked for, and the corpus has {len(drawn)}", key="examples", hint=hint)
    return tuple(example for _, example in sorted(drawn.values())[: count + _SPARES])


def _listed(text: str, mentions: Sequence[Mention]) -> str | None:
    """None if a mention is discontinuous, since no string of the text would be its answer."""
    entities = [{"text": mention.covered(text), "label": mention.label} for mention in mentions]
    return None if any(m.fragments for m in mentions) else json.dumps({"entities": entities}, ensure_ascii=False)


def _marked(text: str, mentions: Sequence[Mention], marks: str) -> str | None:
    """None if marks cannot show these mentions."""
    pieces, at = [], 0
    for mention in mentions:
        if mention.begin < at or mention.fragments:
            return None
        pieces += [text[at : mention.begin], with_marks(marks, mention.covered(text), mention.label)]
        at = mention.end
    return "".join(pieces) + text[at:]
