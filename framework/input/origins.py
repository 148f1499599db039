"""Works out a document's origin from its record. Only a job that lists files and lines pays for it."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Protocol, runtime_checkable

from spanbench.framework.input.record import Record
from spanbench.framework.model import Mention, Span
from spanbench.framework.notes import Notes
from spanbench.framework.origins import Origin


@runtime_checkable
class ReadsLines(Protocol):
    """A reader for which it is more work to give each record its `text_lines`."""

    def read_with_lines(self, notes: Notes) -> Iterator[Record]: ...


def origin_of(record: Record, mentions: Sequence[Mention], label_map: Mapping[str, str], root: Path | None) -> Origin:
    """`mentions` are the record's, in code points. `root` is the path that the reader was given."""
    lines: dict[tuple[Span, ...], list[tuple[Mention, int]]] = {}
    for mention, (_, line) in zip(mentions, record.stated, strict=False):
        if line is not None:
            mapped = mention._replace(label=label_map.get(mention.label, mention.label))
            lines.setdefault(mention.spans, []).append((mapped, line))
    file = _portable(Path(record.path), root) if record.path else None
    return Origin(file, record.line, lines, record.text_lines)


def _portable(file: Path, root: Path | None) -> str:
    """A run must give the same results wherever its files lie, so an absolute path starts at the corpus's name."""
    if not file.is_absolute():
        return file.as_posix()
    above = Path(root or file).absolute().parent
    return file.relative_to(above).as_posix() if file.is_relative_to(above) else file.name
