schema: 1
description: Row 3 of the sweep 'both'. It was chosen on the corpus 'tiny', so its
  score there is optimistic.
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
  combined:
    use: overlap
    in: [a, b]
    with:
      ignore_labels: false
      attribute: []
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
