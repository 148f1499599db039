"""The built-in collection readers."""

from spanbench.framework.hooks import hookimpl

_READERS = {
    "bc2gm": "spanbench.readers.bc2gm:Bc2gm",
    "bc2gn": "spanbench.readers.bc2gn:Bc2gn",
    "bioc": "spanbench.readers.bioc:Bioc",
    "brat": "spanbench.readers.brat:Brat",
    "cas-json": "spanbench.readers.cas_json:CasJson",
    "conll": "spanbench.readers.conll:Conll",
    "doccano": "spanbench.readers.jsonl:Doccano",
    "genia": "spanbench.readers.genia:Genia",
    "gnormplus": "spanbench.readers.gnormplus:GNormPlus",
    "inline": "spanbench.readers.inline:Inline",
    "jsonl": "spanbench.readers.jsonl:Jsonl",
    "label-studio": "spanbench.readers.label_studio:LabelStudio",
    "meddoprof": "spanbench.readers.meddoprof.reader:Meddoprof",
    "ppi-xml": "spanbench.readers.ppi_xml:PpiXml",
    "pubtator": "spanbench.readers.pubtator:PubTator",
    "spacy": "spanbench.readers.jsonl:Spacy",
    "suite": "spanbench.readers.suite:Suite",
    "teanga": "spanbench.readers.terms.teanga:Teanga",
    "term-list": "spanbench.readers.terms.term_list:TermList",
    "texas": "spanbench.readers.inline:Texas",
    "text": "spanbench.readers.text:Text",
    "token-tag": "spanbench.readers.token_tag:TokenTag",
    "wordfreak": "spanbench.readers.wordfreak:WordFreak",
    "xmi": "spanbench.readers.xmi:Xmi",
    "yapex": "spanbench.readers.inline:Yapex",
}


@hookimpl
def spanbench_readers() -> dict[str, str]:
    return _READERS
