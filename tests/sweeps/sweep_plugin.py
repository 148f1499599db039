"""Components that know nothing of the fast path, and a corpus that is hard to count."""

import random
from collections import Counter
from dataclasses import dataclass

from spanbench import Consumer, Document, Engine, Mention, Reader, hookimpl
from spanbench.engines.combiners.voting import Union
from spanbench.framework.variants import VariantEngine, Variants

TEXT = "abc de fgh ij " * 4


def pool_of(seed, document):
    """Nested, discontinuous and empty mentions, with two labels and several spellings of identifiers."""
    rng = random.Random(f"{seed} {document}")
    pool = []
    for _ in range(rng.choice([0, 6, 25, 25])):
        begin = rng.randrange(rng.choice([6, 40]))
        mention = Mention(begin, begin + rng.choice([0, 1, 2, 3, 3, 5, 9]), rng.choice("AAAB"))
        if mention.end - begin > 4 and rng.random() < 0.5:
            mention = mention.with_spans([(begin, begin + 1), (mention.end - 2, mention.end)])
        pool.append(mention)
    return pool


def drawn(seed, document, who, size=12):
    rng, pool = random.Random(f"{seed} {document} {who}"), pool_of(seed, document)
    ids = [(), ("1",), ("2",), ("DB:2",), ("1", "3"), ("-1",), (str(rng.randrange(9)),)]
    return [m._replace(ids=rng.choice(ids), score=rng.random()) for m in rng.choices(pool, k=size if pool else 0)]


@dataclass(frozen=True)
class RandomCorpus(Reader):
    seed: int = 0
    size: int = 4
    with_alternatives: bool = False

    def read(self, notes):
        for number in range(self.size):
            document = Document(str(number), TEXT, gold=drawn(self.seed, number, "gold"))
            if self.with_alternatives:
                document.add_layer("alternatives", drawn(self.seed, number, "alternatives", 5))
            yield document


@dataclass(frozen=True)
class RandomTagger(Engine):
    who: str
    seed: int = 0
    size: int = 12
    fails_on: str = ""

    def annotate(self, document):
        if document.id == self.fails_on:
            raise RuntimeError("no luck")
        return drawn(self.seed, document.id, self.who, self.size)


@dataclass(frozen=True)
class Majority(Engine):
    def check(self, inputs):
        from spanbench import ConfigError

        if len(inputs) < 2:
            raise ConfigError("it needs two layers")

    def annotate(self, document):
        votes = Counter(key for layer in document.inputs for key in {m[:3] for m in layer})
        return [Mention(*key) for key, count in sorted(votes.items()) if 2 * count > len(document.inputs)]


@dataclass(frozen=True, kw_only=True)
class ShortUnion(Union):
    """Inherits a fast path that no longer gives what it gives."""

    def annotate(self, document):
        return [m for m in super().annotate(document) if m.end - m.begin < 4]


@dataclass(frozen=True)
class Linker(Engine):
    """Its identifiers depend on the whole input layer."""

    modulus: int = 5

    def annotate(self, document):
        assert not document.gold and not document.has_layer("alternatives")
        mentions = [m for layer in document.inputs for m in layer]
        return [m._replace(ids=(str((m.begin + len(mentions)) % self.modulus),)) for m in mentions]


@dataclass(frozen=True)
class FastLinker(VariantEngine):
    """Its variants have no scores, as the contract allows."""

    modulus: int = 5

    def linked(self, mention):
        return mention._replace(ids=(str(mention.end % self.modulus),), score=None)

    def annotate(self, document):
        return [self.linked(m)._replace(score=m.begin % 2) for layer in document.inputs for m in layer]

    def annotate_variants(self, document, source):
        import numpy as np

        assert not document.gold and not document.has_layer("alternatives")
        fixed = [m for layer in document.inputs for m in layer]
        always = np.ones((len(fixed), source.held.shape[1]), bool)
        return Variants([self.linked(m) for m in (*source.mentions, *fixed)], np.vstack([source.held, always]))


class Confident(Engine):
    def annotate(self, document):
        return [m for m in document.inputs[0] if m.score]


class MentionCount(Consumer):
    def begin(self, context):
        self.count = 0

    def consume(self, document, context):
        self.count += len(document.layers[context.layers[0]])

    def end(self, context):
        context.results.sections["mentions"] = self.count


def near(gold, predicted):
    return 0 <= predicted.begin - gold.end <= 2


near.spans_only = True


@hookimpl
def spanbench_readers():
    return {"random": RandomCorpus}


@hookimpl
def spanbench_engines():
    return {
        "random": RandomTagger,
        "majority": Majority,
        "short-union": ShortUnion,
        "linker": Linker,
        "fast-linker": FastLinker,
        "confident": Confident,
    }


@hookimpl
def spanbench_consumers():
    return {"mention-count": MentionCount}


@hookimpl
def spanbench_matchers():
    return {
        "near": near,
        "sure": lambda gold, predicted: gold.spans == predicted.spans and bool(predicted.score),
    }
