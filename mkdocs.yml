site_name: spanbench
# Plain file names, so that the built site also opens from a disk.
use_directory_urls: false
theme: {name: mkdocs, highlightjs: false}
hooks: [docs/site_hooks.py]
exclude_docs: |
  *.py
  __pycache__/
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: README.md
  - Start:
      - Installing: installing.md
      - Tutorial: tutorial.md
      - Coming from seqeval: seqeval.md
      - The words of this manual: concepts.md
  - How to score:
      - Comparing systems: comparing.md
      - Error analysis: errors.md
      - Scores by kind of mention: diagnostics.md
      - Part credit and further measures: measures.md
      - Attributes and relations: relations.md
      - Thresholds: thresholds.md
      - Training loops: training-loops.md
      - Notebooks: notebooks.md
      - The report: report.md
      - Tables for papers: tables.md
      - Inspecting and converting: converting.md
      - Agreement between annotators: agreement.md
      - Shared tasks: shared-tasks.md
      - Ranked terms: terms.md
      - MEDDOPROF: meddoprof.md
  - How to run taggers:
      - Writing a config: configs.md
      - Your own tagger: wrappers.md
      - Language models: language-models.md
      - Training and cross-validation: training.md
      - Sweeps: sweeps.md
      - Oracles and stages: stages.md
      - Reproducing a run: reproducing.md
      - Plugins: plugins.md
      - UIMA pipelines: uima.md
      - Large corpora: large-corpora.md
      - Clusters: cluster.md
      - Public data: data.md
  - Reference:
      - Scoring rules: scoring.md
      - Statistics and gates: statistics.md
      - Python API: python.md
      - Formats: formats.md
      - Exports of other tools: exports.md
      - Published corpora: corpora.md
      - Cache, workers and failures: running.md
      - Limits: limits.md
      - All components: components.md
      - The CRF tagger: crf.md
      - Dictionary and rules: taggers.md
      - Combiners: combiners.md
      - Gene normalization: normalization.md
  - Project:
      - Experiments: experiments.md
      - Benchmarks: benchmarks.md
      - Architecture: architecture.md
      - Contributing: CONTRIBUTING.md
