// The measures of ranked terms, and precision at K.

function termsCard(entries) {
  const [first] = entries;
  const scoreOf = (entry) => totals.find((score) => ["corpus", "consumer", "system"].every((key) => score[key] === entry[key]));
  const tied = (title, key, value = (entry) => entry[key]) => numberColumn(title, value, (number, entry) => [
    fixed(number),
    entry.ties[key] && [el("br"), el("small", entry.ties[key].map((end) => fixed(end)).join(" to "))],
  ]);
  const rows = table("Terms", [
    textColumn("System", "system"),
    numberColumn("Ranked", "ranked_terms"),
    ...[["Precision", "precision"], ["Recall", "recall"], ["F1", "f1"]]
      .map(([title, key]) => tied(title, key, (entry) => scoreOf(entry)[key])),
    tied("MCC", "mcc"),
    tied("Average precision", "average_precision"),
    tied("R-precision", "r_precision"),
    ...Object.keys(first.precision_at_k).map((k) => tied(`P@${k}`, `precision_at_${k}`, (entry) => entry.precision_at_k[k])),
  ], entries);
  const settings = scoreOf(first).signature.split("|").filter((part) => !/^(rules|level|match):/.test(part));
  return card(`${first.corpus} (${first.consumer})`,
    remark(`${counted(first.gold_terms, "gold term")}; ${settings.join(", ").replaceAll(":", " ")}. `,
      entries.some((entry) => Object.keys(entry.ties).length > 0) && "The small figures are what other orders of tied terms would give. ",
      "MCC is at most 0 unless top_k cuts the ranking."),
    rows.node);
}

sections.push({
  id: "terms",
  title: "Terms",
  present: "terms" in data.sections,
  draw: () => [
    grouped(data.sections.terms, (entry) => [entry.corpus, entry.consumer]).map(termsCard),
    figuresOf("terms").map((figure) => figureCard("Precision at K", figure)),
  ],
});
