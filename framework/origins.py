"""Where in its file a gold mention stands."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter

from spanbench.framework.mentions import Mention, Span


@dataclass(frozen=True)
class Origin:
    file: str | None = None
    # Where the document starts.
    line: int | None = None
    # By their spans: the mentions whose lines the file gives.
    mention_lines: Mapping[tuple[Span, ...], Sequence[tuple[Mention, int]]] | None = None
    text_lines: Sequence[tuple[int, int]] = ()

    def line_of(self, mention: Mention, label_map: Mapping[str, str]) -> int | None:
        """The line of this mention if the gold has it, or else of the text at its begin, or else of the document."""
        # A relation passes for a mention here, and has the line of its first argument.
        fields: Sequence[object] = mention
        mention = min((end for end in fields if isinstance(end, Mention)), default=mention)
        stated = [
            (label_map.get(own.label, own.label) != mention.label, line)
            for own, line in (self.mention_lines or {}).get(mention.spans, ())
        ]
        if stated:
            return min(stated)[1]
        at = bisect_right(self.text_lines, mention.begin, key=itemgetter(0)) if mention.begin < mention.end else 0
        return self.text_lines[at - 1][1] if at else self.line
