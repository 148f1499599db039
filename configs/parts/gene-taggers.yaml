# Nine gene taggers, named by engine and training data. All write the label GENE.
# `python examples/panel/prepare.py` makes what lies under panel/, and gilda is examples/gilda-plugin.
schema: 1
engines:
  crf-bc2gm: {use: crf}
  crf-genia: {use: crf, with: {model: panel/crf-genia/model.crf}}
  crf-nlm-gene: {use: crf, with: {model: panel/crf-nlm-gene/model.crf}}
  spacy-bc2gm: {use: spacy, with: {model: panel/spacy-bc2gm}}
  opennlp-bc2gm:
    use: command
    with:
      run: [java, -Dfile.encoding=UTF-8, -cp, opennlp-tools.jar, opennlp.tools.cmdline.CLI, TokenNameFinder, model.bin]
      folder: panel/opennlp-bc2gm
      input: sentences
      tokenize: true
      blank_lines: true  # OpenNLP remembers names until an empty line, which must not carry to the next document.
      output: inline
      skip: ["Execution time: "]
  brill-bc2gm:
    use: python
    with:
      function: panel/brill-bc2gm/brill_tagger.py:find_genes
      files: panel/brill-bc2gm/model.json
  gilda: {use: gilda, with: {lexicon: gene_info/Homo_sapiens.gene_info.gz}}
  dictionary: {use: dictionary, with: {lexicon: gene_info/Homo_sapiens.gene_info.gz}}
  rules: {use: rules}
