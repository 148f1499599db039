"""Times the readers on an input and on ten times as much: in many short documents, and in one long one.

    python benchmarks/scoring_readers.py [--sentences 500] [--repeats 5] [READER...]

A figure is the least CPU time of reading and checking a made-up corpus. Start-up is left out, as it would hide growth.
For `answers` it is that of reading them and placing their mentions on the texts.
"""

import argparse
import gc
import json
import sys
import tempfile
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import spanbench
from spanbench.api.plugins import make_registry
from spanbench.api.reading import corpus_at
from spanbench.framework.input.corpus import Corpus, open_corpus
from spanbench.readers.formats.answers.reader import Answers

# Each sentence has one mention, and a letter that is not ASCII.
SENTENCE = "Qel2 binds the β chain in resting cells . "
REST = SENTENCE[4:]
MOST = 12


def begins(size: int) -> range:
    return range(0, size * len(SENTENCE), len(SENTENCE))


def jsonl(id: str, size: int) -> str:
    spans = [{"start": at, "end": at + 4, "label": "Gene"} for at in begins(size)]
    return json.dumps({"id": id, "text": SENTENCE * size, "spans": spans}) + "\n"


def label_studio(id: str, size: int) -> str:
    values = [{"start": at, "end": at + 4, "text": "Qel2", "labels": ["Gene"]} for at in begins(size)]
    result = [{"type": "labels", "from_name": "label", "to_name": "text", "value": value} for value in values]
    return json.dumps({"id": id, "data": {"text": SENTENCE * size}, "annotations": [{"result": result}]})


def pubtator(id: str, size: int) -> str:
    rows = "".join(f"{id}\t{at + 2}\t{at + 6}\tQel2\tGene\t7\n" for at in begins(size))
    return f"{id}|t|T\n{id}|a|{SENTENCE * size}\n{rows}\n"


def brat(ids: list[str], size: int) -> dict[str, str]:
    rows = "".join(f"T{at + 1}\tPROFESION {at} {at + 4}\tQel2\n" for at in begins(size))
    return {f"{id}.ann": rows for id in ids} | {f"{id}.txt": SENTENCE * size for id in ids}


def wordfreak(ids: list[str], size: int) -> dict[str, str]:
    rows = "".join(f'<Annotation type="gene" span="{at}..{at + 4}"/>\n' for at in begins(size))
    content = f"<AnnotationFile>\n{rows}</AnnotationFile>"
    return {f"{id}.txt.ann": content for id in ids} | {f"{id}.txt": SENTENCE * size for id in ids}


def bc2gm(ids: list[str], size: int) -> dict[str, str]:
    step = len(SENTENCE.replace(" ", ""))
    return {
        "GENE.eval": "".join(f"S{id}|{n * step} {n * step + 3}|Qel2\n" for id in ids for n in range(size)),
        "sentences.in": "".join(f"S{id} {SENTENCE * size}\n" for id in ids),
    }


def teanga(ids: list[str], size: int) -> dict[str, str]:
    layers = {"text": {"type": "characters"}, "terms": {"type": "span", "base": "text"}}
    document = {"text": SENTENCE * size, "terms": [[at, at + 4] for at in begins(size)]}
    return {"a.json": json.dumps({"_meta": layers} | dict.fromkeys(ids, document))}


def genia(id: str, size: int) -> str:
    sentences = f'<sentence><cons sem="G#gene">Qel2</cons>{REST}</sentence>\n' * size
    return f"<article><bibliomisc>MEDLINE:{id}</bibliomisc><abstract>{sentences}</abstract></article>\n"


def ppi(id: str, size: int) -> str:
    sentence = f'<sentence text="{SENTENCE}"><entity charOffset="0-4" text="Qel2" type="Gene"/></sentence>\n'
    return f'<document id="{id}">{sentence * size}</document>\n'


def yapex(id: str, size: int) -> str:
    abstract = f"<AbstractText>{f'<Protname>Qel2</Protname>{REST}' * size}</AbstractText>"
    return f"<PubmedArticle><MedlineID>{id}</MedlineID><PMID>{id}</PMID>{abstract}</PubmedArticle>\n"


def conll(id: str, size: int) -> str:
    return "-DOCSTART-\tO\n\n" + ("Qel2\tB-Gene\n" + "".join(f"{word}\tO\n" for word in REST.split()) + "\n") * size


def token_tag(id: str, size: int) -> str:
    return f"@@{id} " + ("Qel2/NEWGENE " + "".join(f"{word}/NN " for word in REST.split())) * size + "\n"


def table(id: str, size: int) -> str:
    return "".join(f"{id},{at},{at + 4},Gene\n" for at in begins(size))


def webanno(ids: list[str], size: int) -> dict[str, str]:
    sentences = "".join(
        f"\n#Text=Qel2 binds\n{n + 1}-1\t{11 * n}-{11 * n + 4}\tQel2\tGene\t\n"
        f"{n + 1}-2\t{11 * n + 5}-{11 * n + 10}\tbinds\t_\t\n"
        for n in range(size)
    )
    return {f"{id}.tsv": f"#FORMAT=WebAnno TSV 3.3\n#T_SP=a.NamedEntity|value\n\n{sentences}" for id in ids}


def suite(ids: list[str], size: int) -> dict[str, str]:
    names = "".join(f"  - {{text: Qel{number}}}\n" for number in range(len(ids) * size))
    return {"a.yaml": f'label: Gene\nnames:\n{names}frames:\n  - {{text: "{{name}}{REST}"}}\n'}


def answer(id: str, size: int) -> str:
    return json.dumps({"id": id, "answer": f"<Gene>Qel2</Gene>{REST}" * size}) + "\n"


def as_parquet(records: list[dict[str, Any]], path: Path) -> None:
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), path)


def as_docbin(records: list[dict[str, Any]], path: Path) -> None:
    from spacy import tokens, vocab

    words, docs = vocab.Vocab(), []
    for record in records:
        split = record["text"].split()
        docs.append(tokens.Doc(words, split, ents=["B-Gene" if word == "Qel2" else "O" for word in split]))
    tokens.DocBin(docs=docs).to_disk(path)


Maker = Callable[[list[str], int], dict[str, str]]
"""From the documents' ids and the sentences in each, the content of each file. The first file is the one to name."""


def one_file(name: str, document: Callable[[str, int], str], frame: str = "%s", between: str = "") -> Maker:
    return lambda ids, size: {name: frame % between.join(document(id, size) for id in ids)}


def file_each(suffix: str, sentence: str, frame: str = "%s") -> Maker:
    return lambda ids, size: {f"{id}{suffix}": frame % (sentence * size) for id in ids}


# These are written by `convert`, from JSON lines.
CONVERTED = {"bioc": "a.xml", "cas-json": "cas", "xmi": "xmi"}
# These are written from JSON lines by a library, which may not be installed.
BINARY = {"dataset": ("pyarrow", "a.parquet", as_parquet), "docbin": ("spacy", "a.spacy", as_docbin)}
FOLDERS = ("brat", "inline", "meddoprof", "texas", "text", "webanno-tsv", "wordfreak")
OPTIONS = {"meddoprof": {"subtask": "ner"}}
MAKERS: dict[str, Maker] = {
    **dict.fromkeys([*CONVERTED, *BINARY, "doccano", "jsonl", "spacy"], one_file("a.jsonl", jsonl)),
    **dict.fromkeys(["gnormplus", "pubtator"], one_file("a.txt", pubtator)),
    **dict.fromkeys(["brat", "meddoprof"], brat),
    "answers": one_file("a.jsonl", answer),
    "bc2gm": bc2gm,
    "bc2gn": one_file("a.genelist", lambda id, size: "".join(f"{id}\t{n + 1}\tQel2\n" for n in range(size))),
    "conll": one_file("a.conll", conll),
    "conll-untagged": one_file(
        "a.txt", lambda id, size: "-DOCSTART-\n\n" + (SENTENCE.replace(" ", "\n") + "\n") * size
    ),
    "genia": one_file("a.xml", genia, "<set>%s</set>"),
    "inline": file_each(".txt", f"<START:gene> Qel2 <END>{REST}"),
    "label-studio": one_file("a.json", label_studio, "[%s]", ",\n"),
    "ppi-xml": one_file("a.xml", ppi, "<corpus>%s</corpus>"),
    "suite": suite,
    "table": one_file("a.csv", table, "doc_id,start,end,label\n%s"),
    "teanga": teanga,
    "term-list": one_file("a.txt", lambda id, size: "".join(f"chain {id} of kind {n}\n" for n in range(size))),
    "texas": file_each(
        ".txt", f"<prot> Qel2 </prot>{REST}", "<ArticleTitle>T</ArticleTitle><AbstractText>%s</AbstractText>"
    ),
    "text": file_each(".txt", SENTENCE),
    "token-tag": one_file("a.txt", token_tag),
    "webanno-tsv": webanno,
    "wordfreak": wordfreak,
    "yapex": one_file("a.txt", yapex),
}


def write_corpus(folder: Path, reader: str, documents: int, size: int) -> Path:
    files = MAKERS[reader]([str(number) for number in range(1, documents + 1)], size)
    folder.mkdir()
    for name, content in files.items():
        (folder / name).write_text(content, "utf-8")
    path = folder if reader in FOLDERS else folder / next(iter(files))
    if reader in BINARY:
        _, name, save = BINARY[reader]
        save(list(map(json.loads, files["a.jsonl"].splitlines())), folder / name)
        return folder / name
    return spanbench.convert(path, folder / CONVERTED[reader], to=reader).target if reader in CONVERTED else path


def layers_of(corpus: Corpus, size: int) -> list[spanbench.Layer]:
    if isinstance(corpus.reader, Answers):
        return [each.layer("", SENTENCE * size) for each in corpus.reader.read_predictions(spanbench.Notes())]
    opened = open_corpus(corpus, spanbench.Notes(), keep=True)
    return [document.layer(name) for document in opened for name in document.layers]


def seconds_to_read(paths: list[Path], sizes: list[int], reader: str, repeats: int) -> list[float]:
    options = {"format": reader, "options": OPTIONS.get(reader, {})}
    corpora = [corpus_at(path, make_registry(), options) for path in paths]
    least, held = [float("inf")] * len(paths), []
    for _ in range(repeats):
        for at, corpus in enumerate(corpora):
            gc.collect()
            started = time.process_time()
            layers = layers_of(corpus, sizes[at])
            least[at] = min(least[at], time.process_time() - started)
            held.append(sum(len(layer.mentions) + len(layer.ids) for layer in layers))
            del layers
    if reader not in ("conll-untagged", "text") and not 0 < 10 * held[0] == held[1]:
        sys.exit(f"{reader} found {held[0]} and {held[1]} annotations, which is not ten times as many")
    return least


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("readers", nargs="*", metavar="READER")
    parser.add_argument("--sentences", type=int, default=500, help="in the smaller input")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    gc.set_threshold(100_000)  # As the command line does.
    sizes = [arguments.sentences, 10 * arguments.sentences]
    shapes = [[(size // 10, 10) for size in sizes], [(1, size) for size in sizes]]
    print(f"{sizes[0]:,} and {sizes[1]:,} sentences; least CPU time of {arguments.repeats}\n")
    print(f"| Reader | Many documents, ms | Growth | One document, ms | Growth | At most {MOST} |")
    print("|---|--:|--:|--:|--:|---|")
    for reader in arguments.readers or make_registry().names("reader"):
        if reader not in MAKERS or (reader in BINARY and not find_spec(BINARY[reader][0])):
            print(f"| {reader} | | | | | not measured |")
            continue
        cells, growths = [], []
        for shape in shapes:
            with tempfile.TemporaryDirectory() as scratch:
                paths = [write_corpus(Path(scratch, str(at)), reader, *each) for at, each in enumerate(shape)]
                small, large = seconds_to_read(paths, [size for _, size in shape], reader, arguments.repeats)
            growths.append(large / small)
            cells += [f"{1000 * small:.1f} to {1000 * large:.1f}", f"{large / small:.1f}"]
        print(f"| {reader} | {' | '.join(cells)} | {'met' if max(growths) <= MOST else 'missed'} |", flush=True)


if __name__ == "__main__":
    main()
