schema: 1
description: Three gene taggers and their 17 combinations, on twenty model-written, model-labelled abstracts.
corpora:
  sample: {use: pubtator, with: {path: sample/abstracts.pubtator}}
engines:
  crf: {use: crf}
  dictionary: {use: dictionary, with: {lexicon: sample/lexicon.tsv}}
  rules: {use: rules}
consumers:
  mentions: {use: spans}
sweeps:
  combinations:
    taggers: [crf, dictionary, rules]
    engines:
      genes: {use: normalizer, in: [combined], with: {lexicon: sample/lexicon.tsv}}
