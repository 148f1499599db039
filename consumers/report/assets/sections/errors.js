// Sums up the stored cases, by the rules of the consumer `errors`. The counts lead to their cases.

const MEANINGS = {
  correct: "Same span and label, or an accepted alternative",
  left: "It ends where the gold does, and starts elsewhere",
  right: "It starts where the gold does, and ends elsewhere",
  both: "It overlaps the gold, and shares neither boundary",
  label: "Another label",
  identifier: "Same span and label, other identifiers",
  attribute: "Same span and label, another value of an attribute",
  split: "One gold mention, several predictions",
  merged: "Several gold mentions, one prediction",
  missed: "In the gold only",
  spurious: "Predicted only",
};

const RELATION_MEANINGS = {
  correct: "Same label and arguments",
  direction: "Head and tail are swapped",
  label: "Same arguments, another label",
  argument: "The other side lacks an argument, or has it with other boundaries, label or attributes",
  link: "The other side has both arguments, and does not link them",
};

const CHANGES = {
  fixed: (a) => `Right only in ${a}`,
  broken: (a, b) => `Right only in ${b}`,
  removed: (a, b) => `Wrong only in ${b}`,
  added: (a) => `Wrong only in ${a}`,
};

const CLASS_REMARKS = {
  classes: "Each gold mention is in one class, under strict matching. Only “spurious” counts predictions.",
  relations: "Each gold and predicted relation is in one class, under strict matching.",
  identifiers: "Identifiers, counted once in each document.",
};

// The link from a count to the cases that were counted. `of` is their key, or null for all.
function toCases(content, view, tally, { system, against, of }) {
  return tabLink(content, "documents", {
    "cases.": null, "document.": null, "cases.corpus": views.length > 1 ? view.name : null, "cases.system": system,
    "cases.tally": tally, "cases.against": against, "cases.of": of && JSON.stringify(of),
  });
}

const countsOf = (items) => grouped(items, ({ key }) => key).map((group) => ({ key: group[0].key, count: group.length }));

// Under strict matching, which the classes follow, if it was used.
function f1Of(view, system) {
  const own = totals.filter((score) => score.corpus === view.corpus.corpus && view.consumers.includes(score.consumer) && score.system === system);
  return own.find(({ matcher }) => matcher === "strict") ?? own[0];
}

function classesCard(view) {
  const relations = view.kind === "relations", sideOf = (row, kind) => row.side ?? (kind === "spurious" ? "predicted" : "gold");
  const systems = [...view.systems].sort((a, b) => (f1Of(view, b)?.f1 ?? 0) - (f1Of(view, a)?.f1 ?? 0));
  const rows = systems.flatMap((system) => {
    const counts = (side) => new Map(countsOf(TALLIES[side].items(view, system)).map(({ key, count }) => [key[0], count]));
    const bySide = { gold: counts("gold"), predicted: counts("predicted") };
    return (relations ? ["gold", "predicted"] : [undefined]).map((side) => (
      { system, side, counts: view.classes.map((kind) => bySide[sideOf({ side }, kind)].get(kind) ?? 0) }));
  });
  const most = Math.max(1, ...rows.flatMap(({ counts }) => counts.slice(1)));
  const columns = view.classes.map((kind, at) => numberColumn(nameOf(kind), (row) => row.counts[at], (value, row) => (
    value ? heat(at && value / most, toCases(whole(value), view, sideOf(row, kind), { system: row.system, of: [kind] }), true) : "0")));
  const meanings = relations ? RELATION_MEANINGS : MEANINGS;
  return card("Classes of error",
    remark(CLASS_REMARKS[view.kind], " A number leads to its cases."),
    table("errors.classes", "Classes of error", [textColumn("System", "system"), relations && textColumn("Side", "side"), ...columns], rows).node,
    view.kind !== "identifiers" && el("p.remark.tags", view.classes.map((kind) => el("span", tag(kind), ` ${meanings[kind]}.\u2003`))));
}

// Identifiers have no label, and spans with no text have no name to count by.
function frequentTable(key, name, view, tally, items, systems) {
  const spans = view.kind !== "identifiers";
  const rows = countsOf(items.filter(({ found }) => !spans || found.entry.document.text !== null));
  // Ties go by character codes, as in the terminal, so that both name the same errors first.
  const order = (a, b) => (a > b) - (a < b);
  rows.sort((a, b) => b.count - a.count || order(a.key[0], b.key[0]) || order(a.key[1], b.key[1]));
  return table(key, name, [
    textColumn(spans ? "Text" : "Identifier", ({ key }) => key[0], ({ key }) => toCases(key[0], view, tally, { ...systems, of: key })),
    spans && textColumn("Label", ({ key }) => key[1]),
    numberColumn("Count", "count"),
  ], rows, { size: 10, printed: 20, empty: items.length ? "There are no texts to count." : "None." }).node;
}

function confusionCard(view, system) {
  const cells = countsOf(TALLIES.confusion.items(view, system)).map(({ key: [gold, predicted], count }) => ({ gold, predicted, count }));
  const labels = distinct(cells.flatMap(({ gold, predicted }) => [gold, predicted])).filter((label) => label !== null).sort(collator.compare);
  const goldColumn = (key) => textColumn("Gold", key, (row) => getter(key)(row) ?? el("i", "(spurious)"));
  const linked = (count, gold, predicted) => toCases(whole(count), view, "confusion", { system, of: [gold, predicted] });
  const matrix = (...given) => table("errors.confusion", "Confusion of labels", ...given).node;
  const most = cells.reduce((high, { count }) => Math.max(high, count), 1);
  const column = (label) => numberColumn(label ?? "(missed)",
    (gold) => cells.find((cell) => cell.gold === gold && cell.predicted === label)?.count,
    (count, gold) => heat(Math.sqrt(count / most), linked(count, gold, label), gold !== label));
  return card(`Confusion of labels: ${system}`,
    remark("Gold labels down, predicted labels across, whether or not the boundaries agree. A number leads to its cases."),
    labels.length > 30
      ? matrix([
        goldColumn("gold"),
        textColumn("Predicted", "predicted", (row) => row.predicted ?? el("i", "(missed)")),
        numberColumn("Count", "count", (count, row) => linked(count, row.gold, row.predicted)),
      ], cells, { sort: "Count" })
      : matrix([goldColumn((label) => label), ...[...labels, null].map(column)], [...labels, null], { size: 31, narrow: true }));
}

// A against B, as the comparisons have it, where a difference is A's F1 less B's.
function changesCard(view) {
  const a = choice("changes.a", "Compare", view.systems, refresh), b = choice("changes.b", "Against", view.systems, refresh, 1);
  const body = el("div");
  function refresh() {
    const systems = { system: a.value, against: b.value };
    if (a.value === b.value) return fill(body, remark("Choose two different systems."));
    const items = Object.fromEntries(Object.keys(CHANGES).map((tally) => [tally, TALLIES[tally].items(view, a.value, b.value)]));
    const net = (more, fewer) => {
      const difference = items[more].length - items[fewer].length;
      return `${whole(Math.abs(difference))} ${difference < 0 ? "fewer" : "more"}`;
    };
    const [own, other] = [a.value, b.value].map((system) => f1Of(view, system));
    fill(body,
      el("p", el("b", `${a.value} has ${net("fixed", "broken")} of the gold right than ${b.value}, and makes ${net("added", "removed")} wrong predictions.`),
        own && other && ` Its F1 (${own.matcher}) is ${fixed(own.f1)} against ${fixed(other.f1)}.`),
      el("div.beside", Object.entries(CHANGES).map(([tally, name]) => el("div",
        el("h3", `${name(a.value, b.value)}: `, items[tally].length ? toCases(whole(items[tally].length), view, tally, systems) : "0", ` ${TALLIES[tally].says(a.value, b.value)}`),
        frequentTable(`changes.${tally}`, name(a.value, b.value), view, tally, items[tally], systems)))));
  }
  refresh();
  return card("Where two systems differ", controls(a.node, b.node), body);
}

function errorsOf(view) {
  const system = choice("errors.system", "System", view.systems, refresh), details = el("div");
  function refresh() {
    const frequent = (title, tally) => card(`${title}: ${system.value}`,
      frequentTable(`errors.${tally}`, title, view, tally, TALLIES[tally].items(view, system.value), { system: system.value }));
    fill(details,
      el("div.beside", frequent("Frequent misses", "misses"), frequent("Frequent false alarms", "alarms")),
      view.kind !== "identifiers" && confusionCard(view, system.value));
  }
  refresh();
  return [classesCard(view), controls(system.node), details, view.systems.length > 1 && changesCard(view)];
}

const judgedViews = views.filter(({ kind }) => kind !== "layers");
const drawErrors = () => withView("errors.corpus", judgedViews, ["changes."], errorsOf);

sections.push({ id: "errors", title: "Errors", present: judgedViews.length > 0, draw: drawErrors });
