// What the page opens with. The sentences are made in Python, and are those that the command line prints.

function findingOf({ corpus, consumer, matcher, verdict, warnings, losses }, at) {
  const isRival = (score) => score.corpus === corpus && score.consumer === consumer && score.matcher === matcher;
  const groups = data.groups.filter(isRival), lossOf = new Map(losses);
  const rows = groups.length ? groups : totals.filter(isRival).sort((a, b) => b.f1 - a.f1);
  const where = lossOf.size
    ? [{ title: "Most frequent error", show: (row) => lossOf.get(row.system) }]
    : [numberColumn("False positives", "fp"), numberColumn("False negatives", "fn")];
  const name = data.findings.length > 1 ? `Findings for ${corpus}, ${consumer}` : "Findings";
  return [
    data.findings.length > 1 && el("h3", `${corpus}, ${consumer}`),
    el("p.verdict", verdict),
    warnings.map((text) => warning(text)),
    rows.length > 0 && table(`findings${at}`, name, [
      textColumn("System", "system", (row) => markedName(row.system)),
      fractionColumn(groups.length ? "Mean F1" : "F1", "f1"),
      ...(groups.length ? [] : where),
    ], rows, { size: 10, narrow: true }).node,
  ];
}

function findingsCard() {
  const sweeps = data.sections.sweeps ?? [];
  return card("Findings", data.findings.map(findingOf), (sweeps.length > 0 || data.notes.length > 0) && remark(
    sweeps.length > 0 && ["This is about the single systems. ", tabLink("The sweep’s best row", "sweeps"), " is in a tab of its own. "],
    data.notes.length > 0 && [tabLink(`Read the ${data.notes.length > 1 ? `${data.notes.length} notes` : "note"}`, "provenance"), " before you quote these scores."]));
}
