schema: 1
description: Two stored systems, their vote, an oracle and a cross-validated dictionary.
corpora:
  tiny: {use: pubtator, with: {path: gold.pubtator}, map: {Gene: GENE}, only: [GENE]}
engines:
  a: {use: precomputed, with: {path: a.jsonl}, map: {Gene: GENE}, only: [GENE]}
  b: {use: precomputed, with: {path: b.jsonl}, map: {Gene: GENE}, only: [GENE]}
  agreed:
    use: aggregate
    in: [a, b]
    on_error: skip
    timeout: 60
    engines:
      vote: {use: consensus, in: [a, b], with: {threshold: 2}}
  perfect: {use: oracle, with: {reveals: [spans, labels]}}
  learnt: {use: dictionary, folds: 3}
consumers:
  mentions: {use: spans, with: {match: [strict, sloppy, partial], measure: ["fbeta:beta=2"]}}
  mistakes: {use: errors, in: [a]}
sweeps:
  both: {taggers: [a, b], folds: 2}
