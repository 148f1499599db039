"""The engine `gilda`: an example of a plugin that is a package of its own."""

import csv
import gzip
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from spanbench import CorpusError, Document, Engine, Mention, hookimpl

# The columns of gene_info that hold names, and the status by which gilda ranks each.
_STATUS = {"Symbol": "name", "Synonyms": "synonym", "description": "synonym"}


@dataclass(frozen=True, kw_only=True)
class Gilda(Engine):
    """gilda's tagger over the symbols, synonyms and descriptions of an NCBI gene_info file."""

    lexicon: Path
    label: str = "GENE"

    @cached_property
    def _grounder(self) -> Any:
        # gilda is slow to import, and as it loads it turns on logging for the whole program, unless there is a handler.
        logging.root.addHandler(silence := logging.NullHandler())
        try:
            from gilda import Grounder, Term
            from gilda.process import normalize
        finally:
            logging.root.removeHandler(silence)
        # Given no terms, a Grounder would download its own.
        return Grounder(
            Term(normalize(name), name, "EGID", id, name, status, "gene_info")
            for id, name, status in _names(self.lexicon)
            if normalize(name).strip()
        )

    def annotate(self, document: Document) -> Iterator[Mention]:
        grounder = self._grounder
        from gilda.ner import annotate

        # Given any context, gilda would download its disambiguation models.
        for found in annotate(document.text, grounder=grounder, context_text=""):
            # gilda's order among equal scores differs from one process to the next.
            best = min(found.matches, key=lambda match: (-match.score, int(match.term.id)))
            yield Mention(found.start, found.end, self.label, ids=(best.term.id,), score=best.score)


def _names(path: Path) -> Iterator[tuple[str, str, str]]:
    """Each name, with its gene's identifier and its status."""
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding="utf-8-sig") as stream:
        rows = csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE, restval="")
        if lacking := {"GeneID", *_STATUS} - set(rows.fieldnames or ()):
            hint = "Give NCBI's tab-separated gene_info file, with its header in the first line."
            raise CorpusError(f"has no column {', '.join(sorted(lacking))}", path=path, hint=hint)
        for row in rows:
            for column, status in _STATUS.items():
                for name in map(str.strip, row[column].split("|")):
                    if name not in ("", "-"):
                        yield row["GeneID"].strip(), name, status


@hookimpl
def spanbench_engines() -> dict[str, type[Engine]]:
    return {"gilda": Gilda}
