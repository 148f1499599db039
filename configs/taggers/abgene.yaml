# AbGene, which you supply. NOT RUN AGAINST THE PROGRAM: tested only on a stand-in that prints its documented output.
# Put or link its folder at taggers/abgene under SPANBENCH_DATA, or copy this file and change `folder`.
schema: 1
engines:
  abgene:
    use: command
    with:
      run: [sh, "spanbench:taggers/abgene.sh", "{input}"]
      folder: taggers/abgene
      env: {LD_LIBRARY_PATH: .}
      files: [taggers/abgene]    # Its programs and word lists.
      input: sentences
      output: token-tag
      options: {separator: /, pattern: GENE$}
