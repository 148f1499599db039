"""What a file of terms holds, whether it is a table or JSON."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple


class Entry(NamedTuple):
    term: str
    # Higher is better. None where only the order ranks.
    score: float | None = None
    label: str = ""
    # Its cells as written, by column, apart from the term, the document and the rank.
    cells: Mapping[str, str] = {}


@dataclass(frozen=True)
class TermFile:
    """Each document's id and entries. A list for the whole corpus is one document, and not `by_document`."""

    # An id is None where documents are known only by their position.
    documents: list[tuple[str | None, list[Entry]]]
    by_document: bool

    @property
    def entries(self) -> list[Entry]:
        """Those of all documents."""
        return [entry for _, entries in self.documents for entry in entries]
