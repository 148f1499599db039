schema: 1
description: Nine gene taggers on five corpora under five matchers. Needs `python examples/panel/prepare.py`.
include: parts/gene-taggers.yaml
corpora:
  # One class, for genes and their products.
  bc2gm: {use: bc2gm, with: {path: bc2gm/test/GENE.eval}}
  # No class is for genes: a gene is DNA, and its products are RNA and protein. Cell types and lines are left out.
  jnlpba:
    use: conll
    with: {path: jnlpba/Genia4EReval2.iob2}
    map: {protein: GENE, DNA: GENE, RNA: GENE}
    only: GENE
  # Families and domains have classes of their own, which set them apart from genes.
  gnormplus: {use: pubtator, with: {path: gnormplus/GNormPlus_Test.PubTator}, map: {Gene: GENE}, only: GENE}
  # The other classes are the parts of a sequence variation.
  osiris: {use: wordfreak, with: {path: osiris/OSIRIScorpusv02.tar}, map: {ge: GENE}, only: GENE}
  # One class. Both of its files are test data here.
  aimed: {use: ppi-xml, with: {path: aimed-ppi}, map: {protein: GENE}, only: GENE}
consumers:
  mentions: {use: spans}
