"""The defaults of training. They lie outside the CRF's package, which --help would otherwise have to import."""

# Chosen on a held-out fifth of BC2GM train.
PASSES = 10
RUNS = 5
