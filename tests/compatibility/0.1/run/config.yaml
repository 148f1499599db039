schema: 1
description: Two stored systems and their vote.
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
          threshold: 2
          weights: {}
    on_error: skip
    timeout: 60.0
consumers:
  mentions:
    use: spans
    with:
      map: {}
      only: []
      ignore_labels: false
      alternatives: true
      match: [strict, sloppy]
      pairing: one-to-one
      level: null
      ignore_id_prefix: false
      resamples: 1000
      seed: 0
      test: null
    in: [a, b, agreed]
  mistakes:
    use: errors
    with:
      map: {}
      only: []
      ignore_labels: false
      alternatives: true
      listing: true
      context: 40
      top: 10
    in: [a]
sweeps:
  both:
    taggers: [a, b]
    sizes: [1, 2]
    combiners:
      overlap:
        use: overlap
        with: {ignore_labels: false}
      consensus:
        use: consensus
        with:
          ignore_labels: false
          weights: {}
      consensus+overlap:
        use: consensus+overlap
        with:
          ignore_labels: false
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
          match: [strict]
          pairing: one-to-one
          level: null
          ignore_id_prefix: false
          resamples: 1000
          seed: 0
          test: null
        in: [combined]
    folds: 2
    seed: 0
    limit: 100000
    fast: true
