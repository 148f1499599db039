from dataclasses import dataclass

import pytest

import spanbench


@dataclass
class Loaded:
    documents: list
    notes: str

    @property
    def ids(self):
        return [document.id for document in self.documents]

    @property
    def texts(self):
        return [document.text for document in self.documents]

    @property
    def mentions(self):
        return [mention for document in self.documents for mention in document.gold]

    @property
    def covered(self):
        """(text, label) of each mention."""
        return [(m.covered(document.text), m.label) for document in self.documents for m in document.gold]

    @property
    def content(self):
        return [(document.id, document.text, document.gold) for document in self.documents]


@pytest.fixture
def load():
    """load(path, format=None, **parameters) reads a corpus. Without `format` it must be recognised."""

    def load_corpus(path, format=None, **parameters):
        corpus = spanbench.read(path, format=format, options=parameters)
        return Loaded(list(corpus), "\n".join(corpus.notes))

    return load_corpus


@pytest.fixture
def refusal(load):
    """refusal(path, ...) is the message with which `load` fails."""

    def message(*arguments, **parameters):
        with pytest.raises(spanbench.CorpusError) as raised:
            load(*arguments, **parameters)
        return str(raised.value)

    return message


_SAVINGS = {
    "crlf": lambda content: content.replace("\n", "\r\n"),
    "cr": lambda content: content.replace("\n", "\r"),
    "byte-order-mark": lambda content: "\ufeff" + content,
    "blank-lines": lambda content: "\n \n" + content + "\n\n",
    "no-last-line-end": lambda content: content.rstrip("\n"),
}


@pytest.fixture(params=_SAVINGS)
def resaved(request):
    """resaved(content) is the content as one editor or another saves it."""
    return _SAVINGS[request.param]
