schema: 1
description: Which kinds of gene name the built-in taggers miss, on a model-written, model-labelled test suite.
corpora:
  genes: {use: suite, with: {path: suites/genes.yaml}}
engines:
  crf: {use: crf}
  rules: {use: rules}
consumers:
  # Sentences made from the same names and frames are no sample, so intervals would mislead.
  mentions: {use: spans, with: {match: [strict, sloppy], resamples: 0}}
  diagnostics: {use: diagnostics}
