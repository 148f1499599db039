schema: 1
description: Gene normalization from raw text on the 262 test abstracts of BioCreative II GN.
corpora:
  test: {use: bc2gn, with: {path: bc2gn/bc2GNtest.genelist, texts: bc2gn/bc2GNtestdocs}}
engines:
  crf: {use: crf}
  dictionary: {use: dictionary, with: {lexicon: bc2gn/entrezGeneLexicon.list}}
  rules: {use: rules}
  genes:
    use: normalizer
    in: [crf, dictionary, rules]    # the filter trusts the first layer most
    with:
      lexicon: [bc2gn/entrezGeneLexicon.list, gene_info/Homo_sapiens.gene_info.gz]
      learned_filter: true
consumers:
  documents: {use: spans, in: [genes], with: {level: document}}
