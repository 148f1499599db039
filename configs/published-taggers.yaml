schema: 1
description: The recorded output of seven published taggers on the genes of tmVar 3's 500 abstracts.
corpora:
  tmvar3: {use: pubtator, with: {path: tmvar3/goldstandard.txt}}
engines:
  # Some outputs state a changed text for their mentions, such as lower case, so the offsets are trusted.
  bent:
    use: precomputed
    with: {path: tmvar3/predictions/bent.txt, trust_offsets: true}
  bern:
    use: precomputed
    with: {path: tmvar3/predictions/bern.txt, trust_offsets: true}
  hunflair2:
    use: precomputed
    with: {path: tmvar3/predictions/hunflair2.txt, trust_offsets: true}
  pubtator:
    use: precomputed
    with: {path: tmvar3/predictions/pubtator.txt, trust_offsets: true}
  scispacy-bionlp13cg:
    use: precomputed
    with: {path: tmvar3/predictions/scispacy_bionlp13cg.txt, trust_offsets: true}
  scispacy-craft:
    use: precomputed
    with: {path: tmvar3/predictions/scispacy_craft.txt, trust_offsets: true}
  scispacy-jnlpba:
    use: precomputed
    with: {path: tmvar3/predictions/scispacy_jnlpba.txt, trust_offsets: true}
consumers:
  mentions: {use: spans, with: {map: {gene: Gene}, only: Gene}}
