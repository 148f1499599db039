schema: 1
description: C-value term extraction on ACTER's 190 English texts on heart failure. Needs `spanbench data get acter`.
corpora:
  terms: {use: term-list, with: {path: acter/gold/htfl_en_terms.tsv, texts: acter/texts}}
  terms-and-names: {use: term-list, with: {path: acter/gold/htfl_en_terms_nes.tsv, texts: acter/texts}}
engines:
  # Not tuned: terms are mostly short, and a single occurrence tells a method that counts nothing.
  c-value: {use: c-value, with: {max_words: 3, min_frequency: 2}}
consumers:
  all: {use: terms, with: {resamples: 0}}
  top-1000: {use: terms, with: {top_k: 1000, resamples: 0}}
