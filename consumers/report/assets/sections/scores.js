// The scores with their intervals, Figure 1, and the changes of rank.

const totals = data.scores.filter((score) => score.label === null);

function intervalColumn(title, key) {
  return numberColumn(title, key, (value, row) => [
    key === "f1" ? el("b", fixed(value)) : fixed(value),
    row[`${key}_low`] != null && [" ", el("small", `${fixed(row[`${key}_low`], 3)}–${fixed(row[`${key}_high`], 3)}`)],
  ]);
}

// Among rivals, by the F1 of their totals. A system's labels stay with it.
function bestFirst(scores) {
  const f1 = (own) => own.find(({ label }) => label === null)?.f1 ?? 0;
  return grouped(scores, (score) => [score.corpus, score.consumer, score.matcher])
    .flatMap((rivals) => grouped(rivals, ({ system }) => system).sort((a, b) => f1(b) - f1(a)).flat());
}

// Groups stand for their runs, which are shown on request.
function scoresCard() {
  const groups = data.groups.map((group) => ({ ...group, label: null })), hasGroups = groups.length > 0;
  const filters = ["Corpus", "Consumer", "System", "Matcher"].map((name) => {
    const key = name.toLowerCase(), offered = hasGroups && key === "system" ? groups : totals;
    // Scores under different matchers are not rivals, so a long table opens on one.
    const usual = key === "matcher" && totals.length > 30 ? 1 : 0;
    return Object.assign(filterChoice(`scores.${key}`, name, offered.map((score) => score[key]), refresh, usual), { key });
  });
  const perLabel = checkBox("scores.labels", "Per label", refresh), runs = checkBox("scores.runs", "Single runs", refresh);
  const several = (key) => distinct(totals.map((score) => score[key])).length > 1;
  const severalLabels = distinct(data.scores.map((score) => score.label)).length > 2;
  const scores = table("scores", "Scores", [], [], { size: 50 }), ranked = bestFirst(data.scores);
  const groupOf = new Map(groups.flatMap(({ group, systems }) => systems.map((system) => [system, group])));

  function refresh() {
    const means = hasGroups && !runs.value && !perLabel.value;
    const admitted = (score) => filters.every((f) => f.admits(f.key === "system" && !means ? groupOf.get(score.system) ?? score.system : score[f.key]));
    const rows = (means ? bestFirst(groups) : ranked).filter((score) => (perLabel.value || score.label === null) && admitted(score));
    const least = Math.floor(10 * rows.reduce((low, row) => Math.min(low, row.f1, row.f1_low ?? 1), 0.9)) / 10;
    const most = Math.ceil(10 * rows.reduce((high, row) => Math.max(high, row.f1, row.f1_high ?? 0), least + 0.01)) / 10;
    scores.update(rows, [
      several("corpus") && textColumn("Corpus", "corpus"),
      several("consumer") && textColumn("Consumer", "consumer"),
      textColumn("System", "system", (row) => markedName(row.system)),
      textColumn("Matcher", "matcher"),
      perLabel.value && textColumn("Label", "label", (row) => row.label ?? el("i", "all labels")),
      intervalColumn("Precision", "precision"),
      intervalColumn("Recall", "recall"),
      intervalColumn("F1", "f1"),
      { title: `F1, ${least} to ${most}`, show: (row) => whisker(row.f1, row.f1_low, row.f1_high, least, most) },
      ...(means
        ? [fractionColumn("SD of F1", "f1_sd"), numberColumn("Runs", "runs")]
        : [severalLabels && fractionColumn("Macro F1", "macro_f1"), ...["tp", "fp", "fn"].map((key) => numberColumn(key, key))]),
      totals.some((score) => score.unanswered) && numberColumn("Unanswered", "unanswered"),
    ]);
  }

  refresh();
  const hasIntervals = totals.some((score) => score.f1_low != null);
  return card("Scores",
    remark(`Totals are micro averages${tablesBySection.has("terms") ? ", but for terms the tab Terms names the average" : ""}. `,
      hasGroups && "A group’s scores are the means over its runs. ",
      hasIntervals && "The small figures are 95% bootstrap intervals. ",
      oracleLayers.length > 0 && `${ORACLE_MEANING}. `,
      "Under each matcher, the best F1 comes first."),
    controls(filters.map(({ node }) => node), hasGroups && runs.node, data.scores.length > totals.length && perLabel.node),
    scores.node);
}

function ranksCard(group, at) {
  const systems = distinct(group.rankings.flatMap(({ ranks }) => Object.keys(ranks)));
  const corpora = distinct(group.rankings.map(({ corpus }) => corpus));
  const matchers = distinct(group.rankings.map(({ matcher }) => matcher));
  const slices = [
    ...(corpora.length > 1 ? matchers.map((name) => [["matcher", name, "corpus"], `across corpora, under ${name}`]) : []),
    ...(matchers.length > 1 || corpora.length === 1
      ? corpora.map((name) => [["corpus", name, "matcher"], `across matchers, on ${name}`]) : []),
  ];
  const slice = choice(`ranks${at}.across`, "Ranks", slices, refresh), ranks = table(`ranks${at}`, "Ranks", [], [], { narrow: true }), verdict = el("p");

  function refresh() {
    const [held, name, varies] = slice.value;
    const columns = group.rankings.filter((ranking) => ranking[held] === name).map((ranking) => numberColumn(
      ranking[varies], (system) => new Map(Object.entries(ranking.ranks)).get(system),
      (rank) => heat(1 - (rank - 1) / (systems.length - 1), rank)));
    const order = sortedBy(systems, columns[0], false);
    ranks.update(order, [textColumn("System", markedName), ...columns]);
    const pairs = group.changes.find((change) => change.varies === varies && change.fixed === name)?.pairs ?? [];
    fill(verdict, pairs.length
      ? [el("b", `${counted(pairs.length, "pair changes", "pairs change")} places with the ${varies}: `),
        pairs.map((pair) => pair.join(" and ")).join("; "), "."]
      : columns.length > 1 ? `No pair of systems changes places with the ${varies}.` : "");
  }

  refresh();
  return card(`Changes of rank (${group.consumer})`,
    remark("Ranks by F1. A change counts by any margin: it need not be significant."),
    controls(slice.node), ranks.node, verdict);
}

sections.push({
  id: "scores",
  title: "Scores",
  present: totals.length > 0,
  draw: () => [
    findingsCard(),
    scoresCard(),
    figureCards("scores"),
    (data.sections.ranks ?? []).map(ranksCard),
  ],
});
