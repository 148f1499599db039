"""One function for each kind of tagger. Each learns from documents, and fills an empty folder.

The settings are the libraries' usual ones, with few passes to keep training short. None was chosen by a score.
"""

import json
import random
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from corpora import LABEL

import spanbench
from spanbench import Document, EngineError
from spanbench.engines.segmentation import token_spans

SEED = 0
Span = tuple[int, int]

_SPACY_PASSES = 2
_SPACY_BATCH = 16
_OPENNLP_SETTINGS = "Algorithm=PERCEPTRON\nIterations=100\nCutoff=0\n"
# Finding a rule takes a pass over the corpus for each candidate, and the later ones mend only a few tags.
_BRILL_RULES = 50


def train_crf(documents: Sequence[Document], folder: Path) -> None:
    corpus = folder / "corpus.jsonl"
    with corpus.open("w", encoding="utf-8") as stream:
        for number, document in enumerate(documents):
            spans = [{"start": begin, "end": end, "label": LABEL} for begin, end in _outermost(document)]
            stream.write(json.dumps({"id": str(number), "text": document.text, "spans": spans}) + "\n")
    spanbench.train(corpus, out=folder / "model.crf", runs=1, seed=SEED)
    corpus.unlink()


def train_spacy(documents: Sequence[Document], folder: Path) -> None:
    import spacy
    from spacy.training import Example

    spacy.util.fix_random_seed(SEED)
    nlp = spacy.blank("en")
    nlp.add_pipe("ner").add_label(LABEL)
    examples = []
    for document in documents:
        gold = nlp.make_doc(document.text)
        spans = (gold.char_span(*span, label=LABEL, alignment_mode="expand") for span in _outermost(document))
        gold.ents = spacy.util.filter_spans(filter(None, spans))
        examples.append(Example(nlp.make_doc(document.text), gold))
    optimizer = nlp.initialize(lambda: examples)
    shuffler = random.Random(SEED)
    for _ in range(_SPACY_PASSES):
        shuffler.shuffle(examples)
        for batch in spacy.util.minibatch(examples, _SPACY_BATCH):
            nlp.update(batch, sgd=optimizer, drop=0.1)
    nlp.to_disk(folder)


def train_opennlp(documents: Sequence[Document], folder: Path, *, jar: Path) -> None:
    """The jar goes beside the model, so that the config need not know where this system keeps it."""
    shutil.copyfile(jar, folder / "opennlp-tools.jar")
    corpus, settings = folder / "corpus.txt", folder / "settings.txt"
    # An empty line ends a document: OpenNLP then forgets the names that it has seen.
    corpus.write_text("".join(f"{' '.join(_marked_up(document))}\n\n" for document in documents), encoding="utf-8")
    settings.write_text(_OPENNLP_SETTINGS)
    command = ["java", "-cp", "opennlp-tools.jar", "opennlp.tools.cmdline.CLI", "TokenNameFinderTrainer"]
    command += ["-lang", "en", "-encoding", "UTF-8", "-params", settings.name, "-data", corpus.name]
    finished = subprocess.run([*command, "-model", "model.bin"], cwd=folder, capture_output=True, errors="replace")
    if finished.returncode or not (folder / "model.bin").is_file():
        raise EngineError(f"OpenNLP could not be trained: {finished.stderr[-1000:]}", hint="Check Java and the jar.")
    corpus.unlink()


def train_brill(documents: Sequence[Document], folder: Path) -> None:
    import brill_tagger
    from nltk import ConditionalFreqDist
    from nltk.tag import BrillTaggerTrainer
    from nltk.tag.brill import brill24

    sentences = [_tagged(document, brill_tagger.token_spans(document.text)) for document in documents]
    counts = ConditionalFreqDist(pair for sentence in sentences for pair in sentence)
    words = {word: tags.max() for word, tags in counts.items()}
    trainer = BrillTaggerTrainer(brill_tagger.first_guess(words), brill24(), deterministic=True)
    brill_tagger.save(words, trainer.train(sentences, max_rules=_BRILL_RULES).rules(), folder)
    shutil.copyfile(brill_tagger.__file__, folder / "brill_tagger.py")


def _outermost(document: Document) -> list[Span]:
    """None of these taggers can overlap its mentions, so of those that do, the longest is learnt."""
    kept: list[Span] = []
    for _, begin, end in sorted((m.begin - m.end, m.begin, m.end) for m in document.gold if m.begin < m.end):
        if all(end <= other_begin or other_end <= begin for other_begin, other_end in kept):
            kept.append((begin, end))
    return sorted(kept)


def _tagged(document: Document, tokens: Sequence[Span]) -> list[tuple[str, str]]:
    """Each token with B, I or O. A mention takes the whole tokens that it touches."""
    tags = ["O"] * len(tokens)
    for begin, end in _outermost(document):
        inside = [at for at, (left, right) in enumerate(tokens) if left < end and begin < right]
        for at in inside:
            tags[at] = "B" if at == inside[0] else "I"
    return [(document.text[begin:end], tag) for (begin, end), tag in zip(tokens, tags, strict=True)]


def _marked_up(document: Document) -> Iterator[str]:
    """OpenNLP's format, over the tokens that `tokenize: true` will send it."""
    tagged = _tagged(document, token_spans(document.text))
    for (word, tag), (_, following) in zip(tagged, [*tagged[1:], ("", "O")], strict=False):
        if tag == "B":
            yield f"<START:{LABEL}>"
        yield word
        if tag != "O" and following != "I":
            yield "<END>"
