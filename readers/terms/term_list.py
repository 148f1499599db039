"""Lists of terms, such as ACTER's: gold for a whole corpus, with no offsets."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from spanbench.framework.components import Reader
from spanbench.framework.errors import ConfigError, CorpusError, suggest
from spanbench.framework.input.files import File, Probe, one_file
from spanbench.framework.input.record import Record
from spanbench.framework.model import GOLD_TERMS, Layer
from spanbench.framework.notes import Notes
from spanbench.readers.json_files import is_json
from spanbench.readers.terms.columns import is_acter_label
from spanbench.readers.terms.entries import TermFile
from spanbench.readers.terms.json_terms import load_json, read_json_terms
from spanbench.readers.terms.table import read_table
from spanbench.readers.text import Text


@dataclass(frozen=True, kw_only=True)
class TermList(Reader):
    """A list of the gold terms of a whole corpus, for the consumer `terms`. Engines run on the folder `texts`.

    `labels` keeps only the terms with these labels. `header` says whether there is one, where that is in doubt.
    """

    path: Path
    texts: Path | None = None
    labels: tuple[str, ...] = ()
    header: bool | None = None
    encoding: str = "utf-8"

    @classmethod
    def recognizes(cls, probe: Probe) -> bool:
        # Any text is a list of something, so only ACTER's is claimed. Its own CoNLL files have B, I and O.
        lines = probe.head(probe.files[0]).split("\n")[:50] if len(probe.files) == 1 else []
        rows = [row for line in lines if (row := line.replace('"', "").replace(";", "\t").replace(",", "\t").strip())]
        labelled = sum(is_acter_label(row.rpartition("\t")[2].strip()) and row.count("\t") == 1 for row in rows)
        return 2 * labelled > len(rows)

    def read(self, notes: Notes) -> Iterator[Record]:
        found = self.gold_terms(notes)
        if found.by_document:
            notes.add("the terms of all its documents are taken as one list")
        terms = tuple(entry.term for _, entries in found.documents for entry in entries)
        if not terms:
            raise CorpusError("holds no term", path=self.path, hint="Check that this is the right file.")
        if self.texts is None:
            notes.add(f"its {len(terms)} terms have no offsets; `spanbench terms` and the consumer `terms` use them")
            records = iter([Record(id=one_file(self.path).stem, text=None, annotated=False)])
        else:
            records = Text(path=self.texts, encoding=self.encoding).read(notes)
        for number, record in enumerate(records):
            if not number:
                record.other_layers[GOLD_TERMS] = Layer(ids=terms, has_offsets=False)
            yield record

    def read_predictions(self, notes: Notes) -> Iterator[Record]:
        raise ConfigError("a list of terms has no mentions", path=self.path, hint="Score it with `spanbench terms`.")

    def gold_terms(self, notes: Notes) -> TermFile:
        found = self.terms(notes)
        if any(entry.score is not None for _, entries in found.documents for entry in entries):
            notes.add("its numbers are not used: every listed term counts as gold, even one marked 0")
        return found

    def terms(self, notes: Notes) -> TermFile:
        file = one_file(self.path)
        if holds_json(file, self.encoding):
            found = read_json_terms(load_json(file, self.encoding), file)
        else:
            found = read_table(file, self.encoding, self.header, notes)
        if not self.labels:
            return found
        seen = [entry.label for _, entries in found.documents for entry in entries]
        for label in self.labels:
            if label not in seen:
                raise CorpusError(f"no term has the label '{label}'", path=self.path, hint=suggest(label, set(seen)))
        for label in seen:
            notes.count("terms left out for their label", label, times=label not in self.labels, examples=12)
        kept = [(id, [entry for entry in entries if entry.label in self.labels]) for id, entries in found.documents]
        return TermFile(kept, found.by_document)


def holds_json(file: File, encoding: str) -> bool:
    return file.suffix in (".json", ".jsonl", ".ndjson") or is_json(file.head(encoding))
