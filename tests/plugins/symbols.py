import re
from dataclasses import dataclass

from spanbench import Engine, Mention, hookimpl


@dataclass(frozen=True)
class Symbols(Engine):
    label: str = "GENE"

    def annotate(self, document):
        for hit in re.finditer(r"\b[A-Z]{2,}\d+\b", document.text):
            yield Mention(hit.start(), hit.end(), label=self.label)


@hookimpl
def spanbench_engines():
    return {"acme.symbols": Symbols}
