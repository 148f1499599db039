schema: 1
description: What each step of the gene normalizer adds, on the 281 training abstracts of BioCreative II GN.
corpora:
  # Derived gold. The settings were chosen on these abstracts, and the learned filter, trained on them, stays off.
  train: {use: gnormplus, with: {path: gnormplus/GNormPlus_Train.PubTator, first: 281}, map: {Gene: GENE}}
engines:
  crf: {use: crf}
  genes:
    use: normalizer
    in: [crf]
    with:
      lexicon: [bc2gn/entrezGeneLexicon.list, gene_info/Homo_sapiens.gene_info.gz]
  paper:
    use: normalizer
    in: [crf]
    with:
      lexicon: [bc2gn/entrezGeneLexicon.list, gene_info/Homo_sapiens.gene_info.gz]
      abbreviations: false
      trimming: false
      loose_matching: false
      parts: false
      stop_words: false
      families: false
      long_form_veto: false
      locus: false
consumers:
  documents: {use: spans, in: [genes, paper], with: {level: document}}
sweeps:
  each-step:
    one_at_a_time:
      genes.regularization: [false]
      genes.conjunctions: [false]
      genes.disambiguation: [false]
      genes.abbreviations: [false]
      genes.trimming: [false]
      genes.loose_matching: [false]
      genes.parts: [false]
      genes.stop_words: [false]
      genes.families: [false]
      genes.long_form_veto: [false]
      genes.locus: [false]
      genes.margin: [0]
      genes.lexicon: [[bc2gn/entrezGeneLexicon.list], [gene_info/Homo_sapiens.gene_info.gz]]
  paper-steps:
    grid:
      paper.regularization: [false, true]
      paper.conjunctions: [false, true]
      paper.disambiguation: [false, true]
