# Small valid inputs, which test_fuzz.py mutates. The texts are made up.
readers:
  answers:
    commands: [score bad/g.jsonl bad/a.jsonl, score bad/g.jsonl bad/a.csv --level token]
    files:
      g.jsonl: '{"id": "1", "text": "Qel2 binds ZRP é.", "spans": [[0, 4, "Gene"]]}'
      a.jsonl: '{"id": "1", "answer": "Here: [{\"text\": \"Qel2\", \"label\": \"Gene\"}, {\"text\": \"Xa\""}'
      a.csv: "id,answer\n1,\"<Gene>Qel2</Gene> bound <span class=\"\"Gene\"\">zrp</span>.\"\n"
  answer-files:
    format: answers
    commands:
      - score good/g.jsonl bad/a --pred-format answers --errors errors.csv
      - score good/g.jsonl bad/a --pred-format answers --pred-with marks=@@{text}## --pred-with all_occurrences=true
    files:
      g.jsonl: '[{"id": "1", "text": "Qel2 kinase", "spans": []}, {"id": "2", "text": "ZRP [1]", "spans": []}, {"id": "3", "text": "é gout", "spans": []}]'
      a/1.txt: "<think>Hm.</think>```json\n{'Gene': ['Qel2 kinnase'], 'entities': [['Gene', 'qel2']]}\n```"
      a/2.md: "[@@ZRP## [1]](Gene)"
      a/3.json: '{"choices": [{"message": {"content": "{\"Disease\": [\"gout\"]}"}, "finish_reason": "length"}]}'
  answer-windows:
    format: answers
    commands: [score good/g.conll bad/a.json --pred-format answers, score good/g.conll bad/b.json --pred-format answers]
    files:
      g.conll: "Qel2 B-G\nbinds O\n\nZRP B-G\n"
      a.json: '[{"id": "1", "window": "0-10", "answer": ["Qel2"]}, {"id": "1", "window": "11-14", "answer": {"G": ["ZRP"]}}]'
      b.json: '[{"custom_id": "1:1", "response": {"body": {"choices": [{"message": {"content": "<G>Qel2</G> binds"}}]}}}, {"id": "1:2", "answer": "none"}]'
  other-text:
    format: jsonl
    commands: [score good/g.json bad/p.json --align, score bad/g.json good/p.json --align --level token]
    files:
      g.json: '{"text": "Qel2 (α-chain) binds ZRP in T cells.", "spans": [[0, 4, "G"]]}'
      p.json: '{"text": "qel2 -LRB- a-chain -RRB- bound ZPR in T cells", "spans": [[0, 4, "G"], [31, 34, "G"]], "relations": [{"label": "B", "head": 0, "tail": 1}]}'
  pubtator:
    files:
      a.pubtator: "7|t|Qel2 in gout\n7|a|A é case of ZRP.\n7\t0\t4\tQel2\tGene\t11,12\n7\t25\t28\tZRP\tGene\t-1\n7\tCID\t11\t12\n\n8|t|No.\n8|a|\n"
  pubtator-mentions:
    format: pubtator
    files: {a.csv: "id,begin,end,text,label\n7,0,4,\"Qel2\",Gene\n7,8,12,gout,Disease\n"}
  mention-table:
    format: pubtator
    files: {a.csv: "label,start,end,doc_id,score\nGene,0,4,7,0.5\n\"Disease\",8,12,7,1\n"}
  table:
    files: {a.csv: "Run 3\ndoc_id;text;label;start;end;score;negated\n7;\"Qel2 in\ngout\";Gene;0;4;0,5;yes\n8;No.;;;;;\n"}
  sentence-rows:
    format: dataset
    files: {a.csv: ",id,tokens,ner_tags\n0,a,\"['Ada', 'a\\\\b']\",['B-PER' 'O']\n1,b,\"[\"\"York\"\"]\",[np.str_('B-LOC')]\n"}
  sentence-rows-with-spaces:
    format: dataset
    commands: [score bad/a.tsv, compare bad/a.tsv --resamples 100]
    files: {a.tsv: "id\tsentence\tgold\tbert\tcrf\n0\tsee Ada\tO B-PER\tO B-PER\tO O\n1\tin New York\tO B-LOC I-LOC\tO O B-LOC\tO O O\n"}
  table-with-tabs:
    format: table
    files: {a.tsv: "pmid\tstart\tend\ttext\ttype\tmesh\n7\t0\t3\t\"a\"\tGene\tD1|D2\n# note\n8\t8\t12\tgout\tDisease\t\n"}
  gnormplus:
    options: --encoding utf-8
    files: {a.txt: "7|t|Qel2 in gout\n7|a|ZRP.\n7\t0\t4\tQel2\tGene\t11(Tax:9606)\n7\t13\t16\tZRP\tGene\t12;13\n"}
  brat:
    path: c
    files:
      c/a.txt: "😀 Qel2 and ZRP bind.\n"
      c/a.ann: "T1\tGene 2 6\tQel2\nT2\tGene 11 14;15 19\tZRP bind\nN1\tReference T1 Entrez:11\tQel2\nR1\tBinds Arg1:T1 Arg2:T2\n#1\tAnnotatorNotes T1\tsure\n"
  conll:
    files: {a.conll: "-DOCSTART- -X- O\n# doc_id = d1\n\nQel2 NN B-GENE\n# NN I-GENE\nbinds VB O\n\nZRP NN B-DNA\n\n###MEDLINE:7\n\nNo DT O\n"}
  brat-links:
    format: brat
    commands: [score bad good --level relation, score good bad --attribute Negated, convert bad out --to xmi --overwrite]
    files:
      a.txt: "Qel2 binds ZRP."
      a.ann: "T1\tGene 0 4\tQel2\nT2\tGene 11 14\tZRP\nA1\tNegated T1\nA2\tSure T2 0.5\nR1\tBinds Arg2:T1 Arg1:T2\nE1\tBind:T1 Theme:T2\nN1\tRef Annotation:T1 Referent:7\n"
  conll-nested:
    format: conll
    files: {a.tsv: "# newdoc id = d1\n1\tPort\tB-LOC\tB-PER\n2\tAlder\tI-LOC\tO\n\n1-2\tim\t_\t_\n1\tin\tO\tO\n"}
  conll-confidence:
    format: conll
    files: {a.tsv: "token\ttag\tconfidence\nQel2\tB-GENE\t0.9\ntwo\tM-GENE\t0.5\nx\tE-GENE\t1\nbinds\tO\t1.0\n"}
  conll-table:
    format: conll
    files: {a.csv: "sentence,token,tag\n1,Qel2,S-GENE\n1,\",\",O\n2,ZRP,B-DNA\n2,one,E-DNA\n"}
  conlleval:
    format: conll
    commands: [score bad/a.txt, score bad/a.txt --json]
    files: {a.txt: "Qel2\tB-GENE\tB-GENE\nbinds\tO\tI-GENE\n\nZRP\tB-DNA\tO\n"}
  bc2gm:
    path: GENE.eval
    files: {GENE.eval: "S1|0 3|Qel2\nS1|9 12|ZRP 1\n", a.in: "S1 Qel2 binds ZRP 1.\nS2 No.\n"}
  bc2gn:
    files: {a.genelist: "101\t7157\tp53\ttumour protein 53\n101\t672\tBRCA1\n102\t672\tBRCA1\n"}
  jsonl:
    files:
      a.jsonl: |
        {"id": "d1", "text": "😀 Ada left Köln", "document_ids": ["7"], "spans": [{"start": 2, "end": 5, "label": "PER", "text": "Ada", "ids": ["1"], "score": 0.5}, {"start": 6, "end": 15, "fragments": [[6, 8], [11, 15]], "label": "LOC"}]}
  written-again:
    format: jsonl
    commands:
      - score bad/a.jsonl good/a.jsonl --errors errors.csv
      - score good/a.jsonl bad/a.jsonl --report page.html
      - compare bad/a.jsonl good/a.jsonl bad/a.jsonl
      - convert bad/a.jsonl brat --to brat --overwrite
      - convert bad/a.jsonl a.xml --to bioc --overwrite
      - convert bad/a.jsonl a.conll --to conll --overwrite
      - convert bad/a.jsonl a.txt --to pubtator --overwrite
    files:
      a.jsonl: '{"id": "d1", "text": "Ada left", "spans": [{"start": 0, "end": 3, "label": "PER", "ids": ["1"], "score": 0.5}]}'
  json-relations:
    format: jsonl
    commands:
      - score bad/a.json good/a.json --level relation --undirected
      - score good/a.json bad/a.json --attribute negated --min-score 0.2
      - score bad/a.json good/a.json --by year
    files:
      a.json: |
        {"text": "Ada met Bo", "meta": {"year": 1843}, "relations": [{"type": "Met", "from_id": "a", "to_id": "b", "score": 0.5}],
         "spans": [{"id": "a", "start": 0, "end": 3, "label": "PER", "score": 1, "attributes": {"negated": true}}, {"id": "b", "start": 8, "end": 10, "label": "PER", "score": 0.5}]}
  prodigy:
    format: jsonl
    files:
      a.json: |
        [{"text": "Ada met Bo", "_input_hash": 7, "_annotator_id": "a", "answer": "accept", "spans": [{"start": 0, "end": 3, "label": "PER"}, {"start": 4, "end": 7, "label": "X", "answer": "reject"}]},
         {"text": "Ada met Bo", "_input_hash": 7, "spans": [{"start": 8, "end": 10, "label": "ORG"}], "relations": [{"head_span": {"start": 8, "end": 10, "label": "ORG"}, "child_span": {"start": 8, "end": 10, "label": "ORG"}, "label": "Is"}]}]
  token-pieces:
    format: jsonl
    files: {a.json: '{"text": "Adam left", "entities": [{"entity": "B-PER", "index": 1, "word": "Ada", "start": 0, "end": 3, "score": 0.5}, {"entity": "I-PER", "index": 2, "word": "##m", "start": 3, "end": 4}]}'}
  doccano:
    files:
      a.jsonl: |
        [{"id": 1, "text": "Ada left", "annotations": [{"start_offset": 0, "end_offset": 3, "label": 2, "user": 1}]},
         {"id": 2, "text": "Bo", "answer": "accept", "annotations": [[0, 2, "PER"]]}]
  spacy:
    files:
      a.json: |
        [["Ada left", {"entities": [[0, 3, "PER"]]}], ["Bo", {"entities": []}]]
  json-tags:
    format: jsonl
    files: {a.jsonl: '{"tokens": ["Bo", "left"], "ner_tags": ["B-PER", "O"]}'}
  json-mapping:
    format: jsonl
    commands: [inspect bad/a.json --with mapping=bad/m.yaml]
    files:
      a.json: '{"all": [{"n": "d1", "parts": [[0, "Ada left"]], "hits": [{"at": [0, 3], "kind": ["PER"]}]}]}'
      m.yaml: "documents: all\nid: n\npassages: parts\nspans: hits[?at]\nbegin: at[0]\nlength: at[1]\nlabel: kind\n"
  azure:
    format: jsonl
    files: {a.json: '{"results": {"documents": [{"id": "1", "text": "😀 Ada", "entities": [{"text": "Ada", "category": "Person", "offset": 3, "length": 3, "confidenceScore": 0.5}]}]}}'}
  bern2:
    format: jsonl
    files: {a.json: '{"text": "gout", "annotations": [{"id": ["mesh:D1"], "mention": "gout", "obj": "disease", "prob": 0.5, "span": {"begin": 0, "end": 4}}]}'}
  bigbio:
    format: jsonl
    files: {a.jsonl: '{"document_id": "7", "passages": [{"text": ["Qel2"], "offsets": [[0, 4]]}, {"text": ["a b"], "offsets": [[5, 8]]}], "entities": [{"type": "Gene", "text": ["Qel2", "b"], "offsets": [[0, 4], [7, 8]], "normalized": [{"db_id": "1"}]}]}'}
  comprehend:
    format: jsonl
    files: {a.jsonl: '{"Entities": [{"BeginOffset": 0, "EndOffset": 3, "Score": 0.5, "Text": "Ada", "Type": "PERSON"}], "File": "a.txt", "text": "Ada"}'}
  flair:
    format: jsonl
    files: {a.jsonl: '{"text": "Ada", "entities": [{"text": "Ada", "start_pos": 0, "end_pos": 3, "labels": [{"value": "PER", "confidence": 0.5}]}]}'}
  gliner:
    format: jsonl
    files: {a.json: '[{"tokenized_text": ["Ada", "left"], "ner": [[0, 0, "PER"]]}]'}
  langextract:
    format: jsonl
    files: {a.jsonl: '{"text": "Ada", "document_id": "d", "extractions": [{"extraction_class": "PER", "extraction_text": "Ada", "char_interval": {"start_pos": 0, "end_pos": 3}, "alignment_status": "match_exact"}, {"extraction_class": "PER", "extraction_text": "Bo"}]}'}
  presidio:
    format: jsonl
    files: {a.jsonl: "[]\n[{\"entity_type\": \"URL\", \"start\": 0, \"end\": 3, \"score\": 0.5, \"analysis_explanation\": null}]\n"}
  pubannotation:
    format: jsonl
    files: {a.json: '{"sourceid": "7", "text": "Qel2 a b", "denotations": [{"span": [{"begin": 0, "end": 4}, {"begin": 7, "end": 8}], "obj": "Gene"}]}'}
  spert:
    format: jsonl
    files: {a.json: '[{"tokens": ["Ada", "left"], "entities": [{"type": "PER", "start": 0, "end": 1}], "relations": []}]'}
  json-tokens:
    format: jsonl
    commands: [score bad/a.jsonl good/a.jsonl --level token]
    files: {a.jsonl: '{"text": "Ada left", "tokens": [{"text": "Ada", "start": 0, "end": 3}, {"start": 4, "end": 8}], "spans": [[0, 3, "PER"]]}'}
  webanno-tsv:
    files:
      a.tsv: "#FORMAT=WebAnno TSV 3.3\n#T_SP=a.NamedEntity|identifier|value\n#T_RL=a.Link|BT_a.NamedEntity\n\n\n#Text=😀 Port Alder\n1-1\t0-2\t😀\t_\t_\t_\t\n1-2\t3-7\tPort\t*[1]\tA\\_B[1]\t_\t\n1-3\t8-13\tAlder\t*[1]|Q7[2]\tA\\_B[1]|LOC[2]\t1-2[1_2]\t\n1-3.1\t8-9\tA\t*\tX\t_\t\n"
  label-studio:
    files:
      a.json: |
        [{"id": 1, "data": {"text": "😀 Ada left"}, "annotations": [{"completed_by": {"id": 1, "email": "a@example.org"},
          "was_cancelled": false, "result": [{"id": "r", "type": "labels", "from_name": "label", "to_name": "text",
          "score": 0.5, "value": {"start": 2, "end": 5, "text": "Ada", "labels": ["PER"]}}]}], "predictions": []}]
  label-studio-relations:
    format: label-studio
    commands: [score bad/a.json good/a.json --level relation, inspect bad/a.json, agree bad/a.json good/a.json]
    files:
      a.json: |
        [{"id": 1, "data": {"text": "Ada met Bo"}, "annotations": [{"completed_by": 1, "result": [
          {"id": "a", "from_name": "label", "value": {"start": 0, "end": 3, "labels": ["PER"]}},
          {"id": "a", "from_name": "sure", "value": {"start": 0, "end": 3, "choices": ["yes"]}},
          {"id": "b", "from_name": "label", "value": {"start": 8, "end": 10, "taxonomy": [["PER", "man"]]}},
          {"from_id": "a", "to_id": "b", "direction": "bi", "labels": ["Met"]}]}]}]
  label-studio-min:
    format: label-studio
    files:
      a.json: |
        [{"id": 1, "text": "Ada left", "annotator": 1, "annotation_id": 4, "lead_time": 2.5,
          "label": [{"start": 0, "end": 3, "text": "Ada", "labels": ["PER"]}]}]
  bioc:
    files:
      a.xml: |
        <?xml version="1.0" encoding="UTF-8"?><!DOCTYPE collection SYSTEM "BioC.dtd">
        <collection><source>s</source><document><id>7</id>
        <passage><offset>0</offset><text>Qel2 é</text><annotation id="1"><infon key="type">Gene</infon>
        <infon key="identifier">11</infon><location offset="0" length="4"/><text>Qel2</text></annotation></passage>
        <passage><offset>7</offset><sentence><offset>7</offset><text>ZRP.</text></sentence></passage><relation/>
        </document></collection>
  bioc-json:
    format: bioc
    files:
      a.json: |
        {"source": "s", "key": "k", "documents": [{"id": "7", "relations": [], "passages": [{"offset": 0, "text": "Qel2 é",
         "annotations": [{"infons": {"type": "Gene", "identifier": "11"}, "text": "Qel2", "locations": [{"offset": 0, "length": 4}]}]},
         {"offset": 7, "sentences": [{"offset": 7, "text": "ZRP."}]}]}]}
  bioc-relations:
    format: bioc
    commands: [score bad/a.json good/a.json --level relation, inspect bad/a.json]
    files:
      a.json: |
        {"source": "s", "key": "k", "documents": [{"id": "7", "passages": [{"offset": 0, "text": "Qel2 ZRP", "annotations": [
          {"id": "1", "infons": {"type": "Gene", "sure": "true"}, "locations": [{"offset": 0, "length": 4}]}, {"id": "2", "infons": {"type": "Gene"}, "locations": [{"offset": 5, "length": 3}]}]}],
         "relations": [{"infons": {"type": "Binds"}, "nodes": [{"refid": "1", "role": "Arg1"}, {"refid": "2", "role": "Arg2"}]}, {"infons": {"type": "CID", "entity1": "D1", "entity2": "D2"}}]}]}
  project:
    format: conll
    commands: [inspect bad, agree bad, score bad good --gold-with annotator=a --pred-with annotator=b]
    files:
      exportedproject.json: |
        {"source_documents": [{"name": "d.txt", "state": "CURATION_FINISHED"}],
         "annotation_documents": [{"name": "d.txt", "user": "a", "state": "FINISHED"}, {"name": "d.txt", "user": "b", "state": "FINISHED"}]}
      annotation/d.txt/a.conll: "Ada B-PER\nleft O\n"
      annotation/d.txt/b.conll: "Ada B-ORG\nleft O\n"
      curation/d.txt/CURATION_USER.conll: "Ada B-PER\nleft O\n"
  genia:
    files:
      a.xml: |
        <?xml version="1.0"?>
        <set><article><articleinfo><bibliomisc>MEDLINE:77</bibliomisc></articleinfo>
        <title><sentence><cons sem="G#DNA"><cons sem="G#protein">Qel&amp;2</cons> gene</cons>.</sentence></title><abstract>
        <sentence><cons sem="(AND G#cell G#cell)"><cons>B</cons> and <cons>T</cons></cons> grow.</sentence></abstract></article></set>
  wordfreak:
    path: c
    files:
      c/a.txt: "😀 Qel2 binds ZRP."
      c/a.txt.ann: |
        <?xml version="1.0" encoding="UTF-8"?><AnnotationFile version="2.4"><Annotation type="file" span="0..18">
        <Annotation type="ge" span="3..7" comment="sure"/><Annotation type="ge" span="14..17"/></Annotation></AnnotationFile>
  ppi-xml:
    files:
      a.xml: |
        <corpus source="made up"><document id="X.d0" origId="42"><sentence id="s1" text="ZRP-1 and -2 bind.">
        <entity charOffset="0-5" text="ZRP-1" type="protein"/><entity charOffset="0-3,10-12" text="ZRP -2" type="protein"/>
        <interaction e1="e0" e2="e1"/></sentence></document></corpus>
  yapex:
    options: --encoding utf-8
    files:
      a.txt: |
        <PubmedArticle><MedlineID>7</MedlineID><PMID>8</PMID><ArticleTitle><Protname>Qel2</Protname> &amp; gout</ArticleTitle>
        <AbstractText>The <Protname><Protname>ZRP</Protname> kinase</Protname>.</AbstractText></PubmedArticle>
  texas:
    files: {a.txt: "TI - <p1 pair=1 > <prot> Qel2 </prot> </p1> binds <prot> ZRP </prot> .\n"}
  inline:
    options: --with document=doc --with label_attribute=type
    files:
      a.txt: |
        <!DOCTYPE a [ ]><!-- c --><doc><e type="Gene">Qel&#50;</e> <![CDATA[<]]> a < b <e type=DNA>ZRP <e type='x'>1</e></e></doc>
  opennlp:
    format: inline
    files: {a.txt: "<START:gene> Qel2 <END> binds <START> ZRP <END> .\n\nNo .\n"}
  token-tag:
    files: {a.txt: "@@7 Qel/NEWGENE //NEWGENE 2/NEWGENE ZRP/NEWGENE1 binds/VBZ\n@@8 No/DT and/or/CC\n"}
  conll-untagged:
    commands: [inspect bad/a.txt --format conll-untagged]
    files: {a.txt: "-DOCSTART-\n\nQel2\nbinds\n\nNo\n"}
  text:
    commands: [inspect bad, inspect bad --format text --encoding latin-1]
    files: {a.txt: "Qel2 binds.\n", b.txt: "No."}
  meddoprof:
    commands: [meddoprof -g good -p bad -s ner, meddoprof -g bad -p good -s ner --json, inspect bad --format meddoprof --with subtask=ner]
    files: {a.txt: "Un médico en paro.\n", a.ann: "T1\tPROFESION 3 9\tmédico\nT2\tSITUACION_LABORAL 13 17\tparo\n"}
  meddoprof-norm:
    format: meddoprof
    commands:
      - meddoprof -g good/a.tsv -p bad/a.tsv -s norm -c bad/codes.tsv
      - meddoprof -g bad/a.tsv -p good/a.tsv -s norm -c good/codes.tsv --json
    files:
      a.tsv: "filename\ttext\tspan\tcode\nd1\tmédico\t0 6\t0110\nd2\tparo\t3 7\tSCTID: 1\n"
      codes.tsv: "\"code\"\t\"label\"\n\"0110\"\t\"a\nb\"\n\"SCTID: 1\"\t\"e\"\n"
  term-list:
    commands: [terms good/a.tsv bad/a.tsv, terms bad/a.tsv good/a.tsv --json]
    files: {a.tsv: "heart failure\tSpecific_Term\ngout\tCommon_Term\n"}
  term-table:
    format: term-list
    commands: [terms good/a.csv bad/a.csv --average micro, terms bad/a.csv good/a.csv --json]
    files: {a.csv: "doc_id,term,score\nx,\"heart, left\",0.9\ny,gout,0.5\n"}
  term-json:
    format: term-list
    commands: [terms good/a.json bad/a.json, terms bad/a.json good/a.json --json]
    files: {a.json: '{"x": [{"term": "heart", "score": 0.9}, {"term": "gout", "score": 0.1}], "y": [{"term": "a", "score": 1}]}'}
  teanga:
    commands: [inspect bad/a.yaml, terms bad/a.yaml good/terms.txt]
    files:
      terms.txt: "heart failure\n"
      a.yaml: |
        _meta:
          text: {type: characters}
          tokens: &span {type: span, base: text}
          words: *span
          terms: {type: span, base: tokens}
        d1:
          text: 🧬 heart failure
          tokens: [[0, 1], [2, 7], [8, 15]]
          terms: [[1, 3]]
  teanga-json:
    format: teanga
    files:
      a.json: |
        {"_meta": {"text": {"type": "characters"}, "parts": {"type": "div", "base": "text"},
          "terms": {"type": "element", "base": "parts", "data": "string"}}, "_order": ["d1"],
         "d1": {"text": "heart failure", "parts": [0, 6], "terms": [[1, "Term"]]}}
  suite:
    files:
      a.yaml: |
        label: GENE
        names: [Qel2, {text: ZRP 1, label: DNA, features: {case: upper}}]
        decoys: [gout]
        frames: ["We saw {name}.", {text: "{{{name}}} in {decoy}", features: {place: first}}]

lexicons:
  plain: "# names\nQel2\n\"ZRP, 1\"\n"
  biocreative: "11\tQel2\tqel two\n12\tZRP\tZRP-1\n"
  gene_info: "#tax_id\tGeneID\tSymbol\tLocusTag\tSynonyms\tdbXrefs\tchromosome\tmap_location\tdescription\ttype_of_gene\tSymbol_from_nomenclature_authority\tFull_name_from_nomenclature_authority\tNomenclature_status\tOther_designations\n9606\t11\tQEL2\t-\tQ2|QL\t-\t1\t1q21\tqel two\tprotein-coding\tQEL2\tqel two\tO\tqel|second qel\n"

configs:
  engines: |
    schema: 1
    description: A sample.
    corpora:
      a: {use: pubtator, with: {path: a.pubtator, encoding: utf-8, trust_offsets: false}, map: {Gene: GENE}, only: [GENE]}
    engines:
      rules: &rules {use: rules, on_error: skip, timeout: 60}
      again: {<<: *rules, timeout: 5}
      names: {use: dictionary, with: {lexicon: names.tsv, min_length: 2}}
      stored: {use: precomputed, with: {path: a.pubtator}}
      agreed: {use: consensus, in: [rules, names], with: {threshold: 2, weights: {names: 1.5}}}
      whole:
        use: aggregate
        engines: {sentences: {use: sentences}, inner: {use: rules}}
    consumers:
      mentions: {use: spans, in: [agreed], with: {match: [strict, sloppy], pairing: any, level: mention}}
      terms: {use: terms, with: {top_k: 10, resamples: 0}}
  sweeps: |
    include: base.yaml
    engines:
      rules: {use: rules}
      names: {use: dictionary, with: {lexicon: names.tsv}}
    sweeps:
      all:
        taggers: [rules, names]
        combiners: {plain: {use: consensus}}
        thresholds: [2]
        folds: 2
        seed: 0
        engines: {genes: {use: normalizer, in: [combined], with: {lexicon: names.tsv}}}
      ablation:
        one_at_a_time: {names.min_length: [2, 4]}

# For the texts "Qel2 binds ZRP & é." and "No."
outputs:
  columns: {output: standoff, printed: "1\t0\t4\tGENE\n1\t11\t14\tGENE\n"}
  pattern: {output: standoff, pattern: '(?P<id>\d+)\|(?P<begin>\d+) (?P<end>\d+)\|(?P<text>\w+)\|(?P<score>.*)', printed: "1|0 4|Qel2|0.5\n1|11 14|ZRP|1\n"}
  lingpipe: {output: lingpipe, printed: "Chunking=Qel2 binds ZRP & é. : [0-4:GENE@-Infinity, 11-14:GENE@0.5]\nChunking=No. : []\n"}
  conll: {output: conll, printed: "Qel2\tB-GENE\nbinds\tO\nZRP\tB-GENE\n&amp;\tO\né\tO\n.\tO\n\nNo\tO\n.\tO\n"}
  inline: {output: inline, printed: "<g>Qel2</g> binds <g>ZRP</g> & é .\nNo .\n"}
  token-tag: {output: token-tag, printed: "Qel2|B-GENE binds|O ZRP|B-GENE &|O é|O .|O\nNo|O .|O\n"}
  pubtator: {input: pubtator, output: pubtator, printed: "1|t|Qel2 binds ZRP & é.\n1|a|\n1\t0\t4\tQel2\tGene\t11\n1\t11\t14\tZRP\tGene\n\n2|t|No.\n2|a|\n"}
  jsonl: {input: jsonl, output: jsonl, printed: '[{"id": "1", "spans": [[0, 4, "G"], {"start": 11, "end": 14, "label": "G", "text": "ZRP"}]}, {"id": "2", "spans": []}]'}
