schema: 1
description: Two stored systems, their vote, an oracle and a cross-validated dictionary.
corpora:
  tiny:
    use: pubtator
    with: {path: gold.pubtator, encoding: utf-8, trust_offsets: false}
    map: {Gene: GENE}
    only: [GENE]
engines:
  a:
    use: precomputed
    with:
      path: a.jsonl
      format: null
      options: {}
      encoding: utf-8
      trust_offsets: false
      skip_unknown_documents: false
      align: false
      min_score: null
    map: {Gene: GENE}
    only: [GENE]
  b:
    use: precomputed
    with:
      path: b.jsonl
      format: null
      options: {}
      encoding: utf-8
      trust_offsets: false
      skip_unknown_documents: false
      align: false
      min_score: null
    map: {Gene: GENE}
    only: [GENE]
  agreed:
    use: aggregate
    in: [a, b]
    engines:
      vote:
        use: consensus
        in: [a, b]
        with:
          ignore_labels: false
          attribute: []
          threshold: 2
          weights: {}
    on_error: skip
    timeout: 60.0
  perfect:
    use: oracle
    with:
      reveals: [spans, labels]
      type: []
    on_error: fail
    timeout: 600.0
  learnt:
    use: dictionary
    with:
      lexicon: null
      corpus: null
      corpus_format: null
      format: null
      encoding: utf-8
      taxon: null
      gene_types: []
      descriptions: true
      label: GENE
      case: ignore
      word_boundaries: true
      matches: longest
      min_length: 3
      stop_list: null
      builtin_stop_list: true
    on_error: fail
    timeout: 600.0
    folds: 3
consumers:
  mentions:
    use: spans
    with:
      map: {}
      only: []
      ignore_labels: false
      alternatives: true
      level: null
      ignore_id_prefix: false
      attribute: []
      undirected: false
      min_score: null
      type: []
      feature: null
      id_feature: null
      match: [strict, sloppy, partial]
      pairing: one-to-one
      mapped_already: false
      files: {}
      measure: ['fbeta:beta=2']
      resamples: 1000
      seed: 0
      test: null
      group: {}
      by: []
      curve: false
      at_precision: []
    in: [a, b, agreed, perfect, learnt]
  mistakes:
    use: errors
    with:
      map: {}
      only: []
      ignore_labels: false
      alternatives: true
      level: null
      ignore_id_prefix: false
      attribute: []
      undirected: false
      min_score: null
      type: []
      feature: null
      id_feature: null
      listing: true
      context: 40
      top: 10
      format: tsv
    in: [a]
sweeps:
  both:
    taggers: [a, b]
    sizes: [1, 2]
    combiners:
      overlap:
        use: overlap
        with:
          ignore_labels: false
          attribute: []
      consensus:
        use: consensus
        with:
          ignore_labels: false
          attribute: []
          weights: {}
      consensus+overlap:
        use: consensus+overlap
        with:
          ignore_labels: false
          attribute: []
          weights: {}
    engines: {}
    consumers:
      mention:
        use: spans
        with:
          map: {}
          only: []
          ignore_labels: false
          alternatives: true
          level: null
          ignore_id_prefix: false
          attribute: []
          undirected: false
          min_score: null
          type: []
          feature: null
          id_feature: null
          match: [strict]
          pairing: one-to-one
          mapped_already: false
          files: {}
          measure: []
          resamples: 1000
          seed: 0
          test: null
          group: {}
          by: []
          curve: false
          at_precision: []
        in: [combined]
    folds: 2
    seed: 0
    limit: 100000
    fast: true
    rank_by: f1
