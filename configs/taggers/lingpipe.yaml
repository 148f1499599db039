# LingPipe 4.1, which you supply. NOT RUN AGAINST THE PROGRAM: tested only on a stand-in and on recorded output.
# Put or link a folder with its jar and the model at taggers/lingpipe under SPANBENCH_DATA, or copy this file and
# change `folder`. The driver is run from source, which needs a JDK, 11 or later.
schema: 1
engines:
  lingpipe:
    use: command
    with:
      run: [java, -cp, ./*, "spanbench:taggers/LingPipeDriver.java", ne-en-bio-genetag.HmmChunker]
      folder: taggers/lingpipe
      input: sentences
      output: lingpipe
