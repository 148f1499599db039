"""The GNormPlus corpus as a gold standard for human gene normalization."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from spanbench.framework.components import FileReader
from spanbench.framework.errors import ConfigError, CorpusError
from spanbench.framework.identifiers import bare_identifier
from spanbench.framework.input.record import Record
from spanbench.framework.notes import Notes
from spanbench.readers.formats.pubtator.reader import PubTator

_GENE = "gene"
_OTHER_SPECIES = re.compile(r"\(tax:\s*(?!9606\))\d+\)", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class GNormPlus(FileReader):
    """GNormPlus's PubTator files as BioCreative II GN gold: Gene mentions, with their human identifiers alone.

    `first` keeps so many documents. BioCreative's training abstracts are the first 281 of the training file.
    """

    first: int | None = None

    def __post_init__(self) -> None:
        if self.first is not None and self.first < 1:
            raise ConfigError(f"`first` is {self.first}", key="first", hint="Give 1 or more, or leave it out.")

    def read(self, notes: Notes) -> Iterator[Record]:
        notes.add("this gold is derived from GNormPlus's annotations; it is not BioCreative's official gene list")
        records = PubTator(path=self.path, encoding=self.encoding).read(notes)
        count = 0
        for record in islice(records, self.first):
            count += 1
            yield _human_genes(record, notes)
        if self.first is not None and count < self.first:
            hint = "Check that it is the right file, and whole."
            raise CorpusError(f"holds {count} documents, and `first` is {self.first}", path=self.path, hint=hint)
        notes.count(f"documents after the first {self.first}, left out", times=sum(1 for _ in records))


def _human_genes(record: Record, notes: Notes) -> Record:
    """Another species' gene is still a mention, which a tagger should find, but it has no identifier."""
    rows = list(zip(record.mentions, record.stated, strict=True))
    record.mentions, record.stated = [], []
    for mention, (text, line) in rows:
        if mention.label.lower() != _GENE:
            notes.count("mentions of other types than Gene, left out", mention.label)
            continue
        human = [id for id in mention.ids if not _OTHER_SPECIES.search(id)]
        notes.count("identifiers of other species than human, dropped", times=len(mention.ids) - len(human))
        record.add(mention._replace(ids=tuple(dict.fromkeys(map(bare_identifier, human)))), text=text, line=line)
    return record
