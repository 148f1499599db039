schema: 1
corpora:
  lines: {use: acme.starred, with: {path: starred.txt}}
engines:
  genes: {use: acme.genes, in: [shapes]}
  shapes: {use: acme.shapes, in: [words]}
  words: {use: acme.words}
  symbols: {use: acme.symbols}
  cheat: {use: acme.cheat}
consumers:
  scores: {use: spans, in: [genes, symbols, cheat], with: {match: [strict, acme.inside]}}
  census: {use: acme.census}
  xmi: {use: xmi}
