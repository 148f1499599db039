schema: 1
description: Three gene taggers on the 5,000 test sentences of BioCreative II GM, under five matchers.
corpora:
  test: {use: bc2gm, with: {path: bc2gm/test/GENE.eval}}
engines:
  crf: {use: crf}
  dictionary: {use: dictionary, with: {lexicon: gene_info/Homo_sapiens.gene_info.gz}}
  rules: {use: rules}
consumers:
  mentions: {use: spans}
