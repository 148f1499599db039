# ABNER 1.5, which you supply. NOT RUN AGAINST THE PROGRAM: tested only on a stand-in that prints its documented output.
# Put or link the folder with abner.jar at taggers/abner under SPANBENCH_DATA, or copy this file and change `folder`.
# The last argument is the model: NLPBA or BIOCREATIVE. The driver is run from source, which needs a JDK, 11 or later.
schema: 1
engines:
  abner:
    use: command
    with:
      run: [java, -cp, abner.jar, "spanbench:taggers/AbnerDriver.java", NLPBA]
      folder: taggers/abner
      input: sentences
      output: conll
