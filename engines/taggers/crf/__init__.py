"""A trainable linear-chain tagger, shipped with a model for gene names."""

from spanbench.engines.taggers.crf.tagger import Crf, CrfTagger

__all__ = ["Crf", "CrfTagger"]
