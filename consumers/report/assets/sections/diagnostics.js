// Scores by kind of mention.

function diagnosticsCard(all) {
  const [first] = all;
  const matcher = choice("Matcher", distinct(all.map((row) => row.matcher)), refresh);
  const feature = filterChoice("Feature", all.map((row) => row.feature), refresh);
  const system = filterChoice("System", all.map((row) => row.system), refresh);
  // A share of nothing is left blank, since a 0 would read as a failure.
  const share = (title, key, known) => numberColumn(title, (row) => (known(row) ? row[key] : null), (value) => heat(value, fixed(value)));
  const rows = table("Diagnostics", [
    textColumn("Feature", "feature"),
    textColumn("Value", "value"),
    textColumn("System", "system"),
    share("Precision", "precision", (row) => row.predicted),
    share("Recall", "recall", (row) => row.gold),
    share("F1", "f1", (row) => row.gold),
    all.some((row) => row.cases != null) && numberColumn("Cases", "cases"),
    ...["Gold", "Found", "Predicted", "Correct"].map((title) => numberColumn(title, title.toLowerCase())),
    all.some((row) => row.unanswered) && numberColumn("Unanswered", "unanswered"),
  ], [], { size: 50 });

  function refresh() {
    const chosen = all.filter((row) => row.matcher === matcher.value && feature.admits(row.feature) && system.admits(row.system));
    rows.update(grouped(chosen, (row) => row.feature).flatMap((own) => grouped(own, (row) => row.value).flat()));
  }

  refresh();
  return card(`${first.corpus} (${first.consumer})`,
    remark("Recall is the share of the gold mentions of a kind that were found; precision, of the predictions of that kind ",
      "that are correct. A row with few mentions says little. ", matcher.node.hidden && `The matcher is ${first.matcher}.`),
    controls(feature.node, system.node, matcher.node), rows.node);
}

sections.push({
  id: "diagnostics",
  title: "Diagnostics",
  present: data.sections.diagnostics?.length > 0,
  draw: () => grouped(data.sections.diagnostics, (row) => [row.corpus, row.consumer]).map(diagnosticsCard),
});
