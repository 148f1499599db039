// The page's frame, and the parts that all sections use. Users' text enters the page only as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
// A section is {id, title, present, draw}. It is drawn when it is first opened; `draw` gives a list of nodes.
const sections = [];
// What is being drawn for: the screen, or a sheet of A4 or Letter.
let printing = false;
const PRINTED_WIDTH = 690;
const phone = matchMedia("screen and (max-width: 700px)");

// el("td.number", {title: "…"}, child, …). A function among the attributes listens for the event of that name.
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value != null) node.setAttribute(name, value);
  }
  return fill(node, children);
}

function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child != null && child !== false) node.append(child);
  return node;
}

const card = (title, ...children) => el("div.card", el("h2", title), children);
const remark = (...children) => el("p.remark", children);
const warning = (...children) => el("p.warning", children);
const link = (content, click) => el("button.link", { type: "button", click }, content);
const distinct = (values) => [...new Set(values)];
// Under part credit a count is a fraction.
const whole = (value) => (Number.isInteger(value) ? value : Number(fixed(value, 2))).toLocaleString("en");
const counted = (count, one, many = `${one}s`) => `${whole(count)} ${count === 1 ? one : many}`;

// Exact ties go to the even digit, so that the page agrees with what the command line prints.
function fixed(value, digits = 4) {
  const tie = Math.abs(value * 2 ** (digits + 1)) % 2 === 1;
  return (tie ? (Math.round((value * 10 ** digits) / 2) * 2) / 10 ** digits : value).toFixed(digits);
}

function grouped(rows, key) {
  const groups = new Map();
  for (const row of rows) {
    const name = JSON.stringify(key(row));
    if (!groups.has(name)) groups.set(name, []);
    groups.get(name).push(row);
  }
  return [...groups.values()];
}

// As an image, a figure can run nothing and cannot clash with the page's style. A printout waits for no image, so
// each is loaded at once.
for (const figure of data.figures) {
  figure.url = URL.createObjectURL(new Blob([figure.svg], { type: "image/svg+xml" }));
  figure.loaded = el("img", { src: figure.url });
}

function figureCards(section) {
  return data.figures.filter((figure) => figure.section === section).map(({ name, caption, svg, url }) => {
    const points = Number(svg.match(/viewBox="0 0 (\S+)/)[1]);
    const image = el("img", { src: url, alt: caption, width: Math.round(points * (printing ? 1.4 : 1.8)) });
    const save = el("a", { href: url, download: `${name}.svg` }, "Save as SVG");
    // A caption's first sentence says what the figure shows, and of what.
    const [title, ...rest] = caption.split(/\.(?: |$)/);
    return el("div.card.figure", el("h2", title), el("figure", image, el("figcaption", rest.join(". "), " ", save)));
  });
}

// A link to a tab. It is made up when it is used, since the address changes in the meantime.
function tabLink(content, tab, changes = {}) {
  const update = () => node.setAttribute("href", address.to(tab, changes));
  const node = el("a", { pointerdown: update, focus: update, click: update }, content);
  update();
  return node;
}

const shownSections = () => sections.filter((section) => section.present);

// `afresh` drops what was drawn under another address, or for another width.
function openSection(afresh) {
  const wanted = shownSections().find(({ id }) => id === address.tab) ?? shownSections()[0];
  address.tab = wanted.id;
  for (const section of shownSections()) {
    if (afresh) fill(section.panel);
    section.panel.hidden = section !== wanted;
    if (section === wanted) section.tab.setAttribute("aria-current", "page");
    else section.tab.removeAttribute("aria-current");
  }
  if (!wanted.panel.hasChildNodes()) fill(wanted.panel, wanted.draw());
}

function followAddress() {
  const before = String(address.values);
  address.read();
  openSection(String(address.values) !== before);
  // An entry of the history that was visited before has a state, and the browser restores its scroll position.
  if (history.state !== null) return;
  history.replaceState({}, "");
  scrollTo(0, 0);
}

// All tabs are drawn once more, for paper, and the screen's stay as they are.
function drawPrintout() {
  document.getElementById("printout")?.remove();
  printing = true;
  try {
    const parts = shownSections().map(({ title, draw }) => el("section", el("h2.tab", title), draw()));
    document.body.append(el("div", { id: "printout" }, parts));
  } finally {
    printing = false;
  }
}

const ORACLE_MEANING = "† Depends on an oracle, which writes the gold";
const oracleLayers = distinct(data.scores.filter((score) => score.oracle).map((score) => score.system));
const markedName = (system) => (oracleLayers.includes(system) ? `${system} †` : system);

function start() {
  for (const section of shownSections()) {
    section.tab = tabLink(section.title, section.id);
    section.panel = el("section", { "aria-label": section.title, hidden: "" });
    document.querySelector("nav").append(section.tab);
    document.querySelector("main").append(section.panel);
  }
  const systems = distinct(data.scores.map((score) => score.system));
  const facts = [
    data.corpora.length > 1 && counted(data.corpora.length, "corpus", "corpora"),
    data.corpora.length === 1 && data.sentences > 0 ? counted(data.sentences, "sentence")
      : data.corpora.length > 0 && counted(data.corpora.reduce((sum, corpus) => sum + corpus.documents, 0), "document"),
    systems.length > 0 && counted(systems.length, "system"),
    data.manifest.created?.replace("T", " ").replace(/:\d\d\+00:00$/, " UTC"),
    oracleLayers.length > 0 && `${ORACLE_MEANING}: ${oracleLayers.join(", ")}`,
  ];
  fill(document.getElementById("facts"), facts.filter(Boolean).join(" · "));
  addEventListener("hashchange", followAddress);
  addEventListener("beforeprint", drawPrintout);
  addEventListener("afterprint", () => document.getElementById("printout")?.remove());
  phone.addEventListener("change", () => document.getElementById("printout") || openSection(true));
  followAddress();
  // Nor does a printout wait for documents to be unpacked.
  for (const key of ["errors.corpus", "cases.corpus"]) (views.find(({ name }) => name === address.get(key)) ?? views[0])?.load();
}
