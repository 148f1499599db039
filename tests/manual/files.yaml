# For each page of the manual, the files that its examples name. The texts are made up.
# A mapping is a folder, or a zip if it is so named. Files in bin/ only have to be found: configs are loaded, not run.
reproducing.md: &systems
  gold.jsonl: &gold |
    {"id": "d1", "text": "Qel2 binds ZRP.", "spans": [[0, 4, "Gene"], [11, 14, "Gene"]]}
    {"id": "d2", "text": "No Qel2.", "spans": [[3, 7, "Gene"]]}
  a.jsonl: &predicted |
    {"id": "d1", "spans": [[0, 4, "Gene"], [5, 14, "Gene"]]}
    {"id": "d2", "spans": [[3, 7, "Gene"]]}
  b.jsonl: |
    {"id": "d1", "spans": [[11, 14, "Gene"]]}
    {"id": "d2", "spans": []}
large-corpora.md: *systems
thresholds.md:
  <<: *systems
  scored.jsonl: |
    {"id": "d1", "spans": [{"start": 0, "end": 4, "label": "Gene", "score": 0.97}, {"start": 5, "end": 10, "label": "Gene", "score": 0.72}, {"start": 11, "end": 14, "label": "Gene", "score": 0.618}]}
    {"id": "d2", "spans": [{"start": 0, "end": 2, "label": "Gene", "score": 0.35}, {"start": 3, "end": 7, "label": "Gene", "score": 0.88}]}
shared-tasks.md:
  <<: *systems
  texts.jsonl: |
    {"id": "d1", "text": "Qel2 binds ZRP."}
    {"id": "d2", "text": "No Qel2."}
diagnostics.md:
  train.conll: &conll "Qel2\tB-Gene\nbinds\tO\n"
corpora.md:
  bc2GNtest.genelist: "101\t7157\tp53\n102\t672\tBRCA1\n"
  system.genelist: "101\t7157\tp53\n"
  bc2GNtestdocs: {101.txt: On p53., 102.txt: On BRCA1.}
  news: {a.txt: <ENAMEX TYPE="PERSON">Ada</ENAMEX> left.}
  bio1: {a.txt: <YOUR_MENTION_TAG YOUR_CLASS_ATTRIBUTE="YOUR_PROTEIN_CLASS">Qel2</YOUR_MENTION_TAG> binds.}
  iprolink: {a.txt: <YOUR_LONG_FORM_TAG><YOUR_PROTEIN_TAG>Qel2</YOUR_PROTEIN_TAG> kinase</YOUR_LONG_FORM_TAG> binds.}
crf.md:
  corpus.PubTator: &diseases |
    1|t|Qel2 in gout
    1	8	12	gout	Disease

    2|t|ZRP in gout
    2	7	11	gout	Disease

    3|t|On asthma
    3	3	9	asthma	Disease

    4|t|No asthma here
    4	3	9	asthma	Disease

    5|t|A case of gout
    5	10	14	gout	Disease
exports.md:
  export.json: |
    [{"id": 1, "data": {"text": "Ada left"},
      "annotations": [{"result": [{"type": "labels", "value": {"start": 0, "end": 3, "text": "Ada", "labels": ["PER"]}}]}],
      "predictions": [{"result": [{"type": "labels", "value": {"start": 0, "end": 3, "text": "Ada", "labels": ["PER"]}}]}]}]
formats.md:
  gold: {d1.txt: Qel2 binds ZRP., d1.ann: "T1\tGene 0 4\tQel2\n", d2.txt: No Qel2., d2.ann: ""}
  system.jsonl: *predicted
  export.zip:
    d1.xmi: &xmi |
      <xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" xmlns:c="http:///custom.ecore"
        xmlns:ner="http:///de/tudarmstadt/ukp/dkpro/core/api/ner/type.ecore" xmi:version="2.0"><cas:NULL xmi:id="0"/>
      <c:Drug xmi:id="2" sofa="1" begin="0" end="7" kind="brand"/>
      <ner:NamedEntity xmi:id="3" sofa="1" begin="0" end="7" value="DRUG"/>
      <cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" mimeType="text" sofaString="Qelomab helps."/>
      <cas:View sofa="1" members="2 3"/></xmi:XMI>
  system.xml: |
    <collection><document><id>d1</id><passage><offset>0</offset><text>Qelomab helps.</text>
    <annotation id="1"><infon key="type">brand</infon><location offset="0" length="7"/><text>Qelomab</text></annotation>
    </passage></document></collection>
  project.zip:
    curation/d1.txt/CURATION_USER.xmi: *xmi
    annotation/d1.txt/ann.xmi: *xmi
    annotation/d1.txt/bo.xmi: *xmi
meddoprof.md:
  gold-brat: {d1.ann: "T1\tPROFESION 3 9\tmédico\nT2\tSITUACION_LABORAL 13 17\tparo\n"}
  predicted-brat: {d1.ann: "T1\tPROFESION 3 9\tmédico\n"}
  gold.tsv: &codes "filename\ttext\tspan\tcode\nd1\tmédico\t3 9\t2211\n"
  predicted.tsv: *codes
  codes.tsv: "code\tlabel\n2211\tmédico\n"
training.md:
  train.pubtator: *diseases
  test.pubtator: "8|t|Less gout\n8\t5\t9\tgout\tDisease\n\n9|t|More gout\n9\t5\t9\tgout\tDisease\n"
sweeps.md:
  gold.txt: "7|t|Qel2 in gout\n7|a|A case of ZRP.\n7\t0\t4\tQel2\tGene\n7\t8\t12\tgout\tDisease\n"
taggers.md:
  Homo_sapiens.gene_info.gz: "#tax_id\tGeneID\tSymbol\tSynonyms\ttype_of_gene\n9606\t11\tQEL2\tZRP\tprotein-coding\n"
terms.md:
  gold.tsv: "heart failure\tSpecific_Term\ngout\tCommon_Term\n"
  ranked.csv: "term,score\nheart failure,0.9\noften,0.2\n"
  texts: {a.txt: Heart failure and gout. Heart failure is common.}
uima.md:
  bin: {java: ""}
  uimaj-core.jar: ""
  classes: {Annotators.class: ""}
  types.xml: ""
  notes:
    TypeSystem.xml: |
      <typeSystemDescription xmlns="http://uima.apache.org/resourceSpecifier"><types>
      <typeDescription><name>clinic.Sentence</name><supertypeName>uima.tcas.Annotation</supertypeName></typeDescription>
      <typeDescription><name>clinic.Token</name><supertypeName>uima.tcas.Annotation</supertypeName></typeDescription>
      <typeDescription><name>clinic.Finding</name><supertypeName>uima.tcas.Annotation</supertypeName><features>
      <featureDescription><name>negated</name><rangeTypeName>uima.cas.Boolean</rangeTypeName></featureDescription>
      </features></typeDescription></types></typeSystemDescription>
    a.xmi: |
      <xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" xmlns:c="http:///clinic.ecore">
      <c:Sentence xmi:id="2" sofa="1" begin="0" end="8"/><c:Token xmi:id="3" sofa="1" begin="0" end="2"/>
      <c:Token xmi:id="4" sofa="1" begin="3" end="8"/><c:Finding xmi:id="5" sofa="1" begin="3" end="8" negated="true"/>
      <cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" sofaString="No fever"/><cas:View sofa="1" members="2 3 4 5"/>
      </xmi:XMI>
wrappers.md:
  bin: {java: "", perl: "", PROGRAM: ""}
  opennlp-tools.jar: ""
  gene.bin: ""
  GNormPlus.pl: ""
  setup.txt: ""
  banner.sh: ""
  config.xml: ""
  taggers/abner: {abner.jar: ""}
  test.tsv: "Qel2\tB-protein\nbinds\tO\n"
  tweets.conll: *conll
  novel.conll: *conll
  ITS_FOLDER: {README: ""}
  banner-test.pubtator: "7\t0\t4\tQel2\tGene\n"
  banner-dev.jsonl: '{"id": "7", "spans": [[0, 4, "Gene"]]}'
relations.md:
  gold:
    note.txt: &note Aspirin eased the chest pain. No fever, so ibuprofen was stopped for nausea.
    note.ann: |
      T1	Drug 0 7	Aspirin
      T2	Sign 18 28	chest pain
      T3	Sign 33 38	fever
      T4	Drug 43 52	ibuprofen
      T5	Sign 69 75	nausea
      A1	negated T3
      R1	treats Arg1:T1 Arg2:T2
      R2	treats Arg1:T4 Arg2:T3
      R3	causes Arg1:T4 Arg2:T5
  system:
    note.txt: *note
    note.ann: |
      T1	Drug 0 7	Aspirin
      T2	Sign 24 28	pain
      T3	Sign 33 38	fever
      T4	Drug 43 52	ibuprofen
      T5	Sign 69 75	nausea
      A1	negated T3
      A2	negated T5
      R1	treats Arg1:T1 Arg2:T2
      R2	treats Arg1:T4 Arg2:T3
      R3	treats Arg1:T4 Arg2:T5
      R4	treats Arg1:T1 Arg2:T3
language-models.md:
  dev.jsonl: |
    {"id": "d1", "text": "Ann saw Rome.", "spans": [[0, 3, "PER"], [8, 12, "LOC"]]}
  pool.jsonl: |
    {"id": "p1", "text": "Bob left.", "spans": [[0, 3, "PER"]]}
    {"id": "p2", "text": "In Oslo.", "spans": [[3, 7, "LOC"]]}
agreement.md:
  annotators:
    ann: &first_annotator
      d1.txt: Ada Byron met Bob in Paris.
      d1.ann: "T1\tPER 0 9\tAda Byron\nT2\tPER 14 17\tBob\nT3\tLOC 21 26\tParis\n"
      d2.txt: Bob left Oslo.
      d2.ann: "T1\tPER 0 3\tBob\nT2\tLOC 9 13\tOslo\n"
    ben:
      <<: *first_annotator
      d1.ann: "T1\tPER 0 3\tAda\nT2\tPER 14 17\tBob\nT3\tLOC 21 26\tParis\n"
    cy:
      <<: *first_annotator
      d2.ann: "T1\tPER 0 3\tBob\n"
  gold.conll: "Ada B-PER\nmet O\nBob B-PER\n\nThen B-PER\nBob O\nleft O\n"
  a.conll: &without_slips "Ada B-PER\nmet O\nBob B-PER\n\nThen O\nBob B-PER\nleft O\n"
  b.conll: *without_slips
  c.conll: "Ada O\nmet O\nBob B-PER\n\nThen O\nBob B-PER\nleft O\n"
