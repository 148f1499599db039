schema: 1
description: 4,097 combinations of nine gene taggers, each followed by the normalizer. Needs the panel of gene-mentions.
include: parts/gene-taggers.yaml
corpora:
  # The training abstracts of BioCreative II GN, with derived gold. The normalizer's settings were chosen on them.
  bc2gn-train: {use: gnormplus, with: {path: gnormplus/GNormPlus_Train.PubTator, first: 281}, map: {Gene: GENE}}
consumers:
  mentions: {use: spans, with: {match: strict}}
sweeps:
  combinations:
    taggers: [crf-bc2gm, crf-genia, crf-nlm-gene, spacy-bc2gm, opennlp-bc2gm, brill-bc2gm, gilda, dictionary, rules]
    combiners: [overlap, consensus, consensus+overlap]
    engines:
      genes: {use: normalizer, in: [combined], with: {lexicon: gene_info/Homo_sapiens.gene_info.gz}}
