"""Notes: the count of everything that was dropped, repaired or found odd."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field


class Routine(str):
    """A remark or kind that leaves no score in doubt. The terminal sums these up, and shows the others in full."""

    # Of a whole note: its remark, without subject, count and examples.
    kind = ""


@dataclass
class _Entry:
    # The remark or kind, if it is routine.
    routine: str = ""
    count: int = 0
    examples: list[str] = field(default_factory=list)
    most_examples: int = 0

    def add_example(self, example: str) -> None:
        # One more than is shown is kept, to know whether the list is complete.
        if example not in self.examples and "…" not in self.examples:
            self.examples.append(example if len(self.examples) < self.most_examples else "…")


class Notes:
    """Collects remarks about the input. Those of one kind are counted together, with a few examples.

    Notes are stored with the scores, so they must not hold times or absolute paths.
    """

    def __init__(self) -> None:
        self._subject = ""
        self._entries: dict[str, _Entry] = {}

    def about(self, subject: str) -> "Notes":
        """A view that files its notes here, under a file's, corpus's or system's name."""
        view = Notes()
        view._subject = f"{self._subject}{subject}: "
        view._entries = self._entries
        return view

    def add(self, remark: str) -> None:
        """Make a remark, once however often it is added. If it is of a subclass of `str`, so is the note."""
        self._entries.setdefault(type(remark)(self._subject + remark), _Entry(_routine_kind(remark)))

    def count(self, kind: str, example: str = "", *, times: int = 1, examples: int = 3) -> None:
        """Count an occurrence of `kind`, a plural phrase such as "empty spans, not scored"."""
        if not times:
            return
        key = self._subject + kind
        entry = self._entries.get(key) or self._entries.setdefault(key, _Entry(_routine_kind(kind)))
        entry.count += times
        if example:
            entry.most_examples = examples
            entry.add_example(example)

    def _extend(self, later: "Notes") -> None:
        """Take over notes that were kept apart, as if they had been made here, after these."""
        for key, other in later._entries.items():
            entry = self._entries.setdefault(key, _Entry(other.routine))
            entry.count += other.count
            for example in other.examples:
                entry.most_examples = other.most_examples
                entry.add_example(example)

    @contextmanager
    def _set_aside(self) -> Iterator[None]:
        """Within this block there are none."""
        entries = dict(self._entries)
        self._entries.clear()
        try:
            yield
        finally:
            self._entries.update(entries)

    def __iter__(self) -> Iterator[str]:
        for kind, entry in self._entries.items():
            count = f": {entry.count}" if entry.count else ""
            examples = f" ({'; '.join(entry.examples)})" if entry.examples else ""
            note = kind + count + examples if entry.count else kind
            if entry.routine:
                note = Routine(note)
                note.kind = entry.routine
            yield note


def _routine_kind(remark: str) -> str:
    return remark.kind or str(remark) if isinstance(remark, Routine) else ""
