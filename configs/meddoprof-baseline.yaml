schema: 1
description: A look-up baseline for MEDDOPROF's subtask ner. Put brat folders at meddoprof/train and meddoprof/test.
corpora:
  test: {use: meddoprof, with: {path: meddoprof/test, subtask: ner, texts: true}}
engines:
  dictionary:
    use: dictionary
    with: {corpus: meddoprof/train, corpus_format: brat, builtin_stop_list: false}
    only: [PROFESION, SITUACION_LABORAL, ACTIVIDAD]
consumers:
  official: {use: meddoprof, with: {subtask: ner}}
