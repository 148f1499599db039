"""Gene normalization: from mentions to the identifiers of a lexicon."""
