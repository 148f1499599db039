"""The corpora that the panel learns from, with their genes under the one label GENE."""

from dataclasses import dataclass
from pathlib import Path

import spanbench
from spanbench.framework.config.locations import find_input

LABEL = "GENE"
# GENIA has no class for genes. These are the classes that JNLPBA merges into protein, DNA and RNA.
_KINDS = ("molecule", "family_or_group", "domain_or_region", "substructure", "N/A")
_GENIA_CLASSES = (
    *(f"{substance}_{kind}" for substance in ("protein", "DNA", "RNA") for kind in _KINDS),
    *("protein_complex", "protein_subunit"),
)


@dataclass(frozen=True, kw_only=True)
class Source:
    """A corpus in the data folder. `genes` are its labels that count as GENE."""

    path: str
    format: str
    genes: tuple[str, ...]

    def find(self) -> Path:
        return find_input(self.path, Path(__file__).parent)

    def documents(self) -> list[spanbench.Document]:
        labels = dict.fromkeys(self.genes, LABEL)
        return list(spanbench.read(self.find(), format=self.format, map=labels, only=[LABEL]))


TRAINING = {
    "bc2gm-train": Source(path="bc2gm/train/GENE.eval", format="bc2gm", genes=("GENE",)),
    "genia": Source(path="genia-term/GENIAcorpus3.02.tgz", format="genia", genes=_GENIA_CLASSES),
    "nlm-gene-train": Source(path="nlm-gene/NLMgene_Train.PubTator", format="pubtator", genes=("Gene",)),
}
