"""CoNLL without its tags, as a shared task gives out its test set."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from spanbench.framework.components import FileReader
from spanbench.framework.input.files import one_file
from spanbench.framework.input.record import Record
from spanbench.framework.model import UNRELATED_SENTENCES
from spanbench.framework.notes import Notes
from spanbench.readers.formats.conll.layout import id_in_break, is_break


@dataclass(frozen=True, kw_only=True)
class UntaggedConll(FileReader):
    """A file with a token on each line, a blank line after each sentence, and no gold. It is read only if named."""

    def read(self, notes: Notes) -> Iterator[Record]:
        documents: list[tuple[str | None, list[str]]] = [(None, [])]
        for number, line in one_file(self.path).lines(self.encoding):
            # As in a file with tags, a no-break space is a token, or part of one.
            token, *others = line.strip(" \t").split("\t" if "\t" in line else " ")
            if is_break(token):
                documents.append((id_in_break(token), []))
            else:
                notes.count(
                    "lines with further columns, of which the first is read", f"line {number}", times=any(others)
                )
                documents[-1][1].append(token)
        documents = [(id, tokens) for id, tokens in documents if id or any(tokens)]
        for id, tokens in documents:
            text = "\n".join(" ".join(sentence) for is_token, sentence in groupby(tokens, bool) if is_token)
            metadata = {"sentences": "lines"} | ({UNRELATED_SENTENCES: "yes"} if len(documents) == 1 and not id else {})
            yield Record(id=id, text=text, path=self.path, annotated=False, metadata=metadata)
