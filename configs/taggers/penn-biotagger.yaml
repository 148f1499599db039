# Penn BioTagger, which you supply. NOT RUN AGAINST THE PROGRAM: tested only on a stand-in that prints its documented
# output. Put or link a folder with all its jars, and the gene model as gene.crf.gz, at taggers/penn-biotagger under
# SPANBENCH_DATA, or copy this file and change `folder`. The driver is run from source, which needs a JDK, 11 or later.
schema: 1
engines:
  penn-biotagger:
    use: command
    with:
      # The result goes to a file, since the tagger prints chatter on stdout.
      run: [java, -Xmx1800m, -cp, ./*, "spanbench:taggers/BioTaggerDriver.java", gene.crf.gz, "{output}"]
      folder: taggers/penn-biotagger
      input: sentences
      output: inline
