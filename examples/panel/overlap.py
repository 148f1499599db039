"""Count the panel's training sentences that occur in the corpora of gene-mentions and gene-normalization."""

import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import click
import yaml
from corpora import TRAINING

import spanbench
from spanbench import Document
from spanbench.engines.segmentation import sentence_spans
from spanbench.framework.config.locations import find_input, shipped_configs

# A shorter sentence, such as "Case report." or a copyright line, recurs by chance.
SHORTEST = 40
_CONFIGS = ("gene-mentions", "gene-normalization")


def squeezed(text: str) -> str:
    """Letters and digits alone, in lower case, so that tokenisation and quotes make no difference."""
    return re.sub(r"[\W_]", "", text.casefold())


class Sentences:
    """Training sentences. They are sought anywhere in a text, since the two sides may break sentences differently."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._by_start: dict[str, set[tuple[str, str]]] = {}
        for document in documents:
            for begin, end in sentence_spans(document.text):
                if len(sentence := squeezed(document.text[begin:end])) >= SHORTEST:
                    self._by_start.setdefault(sentence[:SHORTEST], set()).add((sentence, document.id))

    def found_in(self, document: Document) -> Iterator[tuple[str, str]]:
        """Each sentence that occurs, with the id of the training document that it is from."""
        text = squeezed(document.text)
        for at in range(len(text) - SHORTEST + 1):
            for sentence, source in sorted(self._by_start.get(text[at : at + SHORTEST], ())):
                if text.startswith(sentence, at):
                    yield sentence, source


def scored_corpora() -> Iterator[tuple[str, list[Document]]]:
    for config in _CONFIGS:
        for name, entry in yaml.safe_load(shipped_configs()[config].read_bytes())["corpora"].items():
            options = dict(entry["with"])
            path = find_input(options.pop("path"), Path(__file__).parent)
            yield name, list(spanbench.read(path, format=entry["use"], options=options))


@click.command(help=__doc__)
@click.option("--list", "listing", is_flag=True, help="Name the two documents of each shared sentence, not the counts.")
def main(listing: bool) -> None:
    try:
        training = {name: Sentences(source.documents()) for name, source in TRAINING.items()}
        scored = dict(scored_corpora())
    except spanbench.SpanbenchError as error:
        click.echo(f"error: {error}", err=True)
        sys.exit(error.exit_status)
    columns = ["training_document", "scored_document"] if listing else ["sentences", "scored_documents"]
    click.echo("\t".join(["training", "scored", *columns]))
    for training_name, sentences in training.items():
        for name, documents in scored.items():
            shared = [(*hit, at) for at, document in enumerate(documents) for hit in sentences.found_in(document)]
            if listing:
                rows = [(source, documents[at].id) for _, source, at in shared]
            else:
                rows = [(len({sentence for sentence, _, _ in shared}), len({at for _, _, at in shared}))]
            for row in rows:
                click.echo("\t".join(map(str, [training_name, name, *row])))


if __name__ == "__main__":
    main()
