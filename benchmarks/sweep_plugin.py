"""For sweep.py: a corpus of another size, and further taggers."""

import random
from dataclasses import dataclass
from pathlib import Path

from spanbench import Document, Engine, Notes, Reader, hookimpl
from spanbench.framework.config.loading import load_pipeline
from spanbench.framework.input.corpus import open_corpus
from spanbench.framework.registry import Registry


@dataclass(frozen=True)
class Resized(Reader):
    """Every `step`th document of a config's first corpus, `times` over."""

    config: Path
    registry: Registry
    step: int = 1
    times: int = 1

    def read(self, notes):
        corpus = open_corpus(load_pipeline(self.config, self.registry).corpora[0], Notes(), keep=True)
        for turn in range(self.times):
            for source in list(corpus)[:: self.step]:
                document = Document(f"{source.id}.{turn}" if turn else source.id, source.text)
                for name in source.layers:
                    document.add_layer(name, source.layer(name))
                yield document


@dataclass(frozen=True)
class Distorted(Engine):
    """Its input, with one mention in seven lost, and one in seven a few characters too long."""

    seed: int

    def annotate(self, document):
        generator = random.Random(f"{self.seed} {document.text}")
        for mention in document.inputs[0]:
            if fate := generator.randrange(7):
                longer = min(len(document.text), mention.end + generator.randint(1, 8))
                yield mention._replace(end=longer, fragments=()) if fate == 1 else mention


@hookimpl
def spanbench_readers():
    return {"resized": Resized}


@hookimpl
def spanbench_engines():
    return {"distorted": Distorted}
