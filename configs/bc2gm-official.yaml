schema: 1
description: The CRF on the test set of BioCreative II GM, counted as the official scorer does.
corpora:
  test:
    use: bc2gm
    with: {path: bc2gm/test/GENE.eval}
    alternatives: bc2gm/test/ALTGENE.eval
engines:
  crf: {use: crf}
consumers:
  mentions: {use: spans, with: {match: [strict]}}
