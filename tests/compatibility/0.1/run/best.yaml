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
  combined:
    use: overlap
    in: [a, b]
    with: {ignore_labels: false}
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
