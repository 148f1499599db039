// Tables that sort and page, and what goes into their cells.

const collator = new Intl.Collator("en", { numeric: true });

// A column is {title, value(row), show(row), number}. It sorts by `value`, if it has one; `show` is for other content.
const getter = (key) => (typeof key === "function" ? key : (row) => row[key]);
const textColumn = (title, key, show) => ({ title, value: getter(key), show });

function numberColumn(title, key, format = whole) {
  const value = getter(key);
  return { title, value, number: true, show: (row) => (value(row) == null ? "" : format(value(row), row)) };
}

const fractionColumn = (title, key) => numberColumn(title, key, (value) => fixed(value));

// `show(begin, end)` is called whenever the page changes. On paper it is given `printed` items, from that page on.
function pager(key, { size, printed = 10 * size, noun = "row" }, show) {
  let total = 0, page = 0;
  const pages = () => Math.max(1, Math.ceil(total / size));
  const status = el("span", { role: "status" });
  // Not `disabled`, which would throw the keyboard's focus out.
  const back = el("button", { type: "button", click: () => turn(page - 1) }, "Previous");
  const next = el("button", { type: "button", click: () => turn(page + 1) }, "Next");
  const number = el("input", { type: "number", min: 1, "aria-label": "Page", change: () => turn(number.value - 1) });
  const last = el("span");
  const node = el("div.pager", status, back, number, last, next);
  function draw(wanted) {
    page = Math.max(0, Math.min(Math.floor(wanted) || 0, pages() - 1));
    const begin = printing && total <= printed ? 0 : page * size, end = Math.min(total, begin + (printing ? printed : size));
    fill(status, `${whole(begin + 1)}–${whole(end)} of ${counted(total, noun)}`);
    fill(last, `of ${whole(pages())}`);
    Object.assign(number, { value: page + 1, max: pages() });
    back.ariaDisabled = page === 0;
    next.ariaDisabled = page === pages() - 1;
    node.hidden = end - begin === total;
    show(begin, end);
  }
  function turn(wanted) {
    const before = page;
    draw(wanted);
    if (page === before) return;
    address.write({ [`${key}.page`]: page + 1 });
    // The pager stands under what it pages, and reading goes on at the top of that.
    if (node.parentNode.getBoundingClientRect().top < 50) node.parentNode.scrollIntoView();
  }
  // Unless the address names a page, it opens on the one that has this item.
  function reset(count, item = 0) {
    total = count;
    const stored = address.get(`${key}.page`);
    draw(stored === null ? item / size : stored - 1);
  }
  return { node, reset };
}

// `key` is its name in the address, and `sort` the title of a column to begin with. `update` gives it other rows or
// columns. `only` takes a function that picks from the sorted rows, so that searching sorts nothing anew.
function table(key, name, columns, rows, options = {}) {
  const { size = 25, printed, narrow = false, empty = "None." } = options;
  let { sort = null, descending = true } = options, pick = (all) => all, sorted = [], shown = [];
  const stored = address.get(`${key}.sort`)?.match(/^(up|down):(.*)$/s);
  if (stored) [descending, sort] = [stored[1] === "down", stored[2]];
  const head = el("tr"), body = el("tbody"), nothing = remark(empty);
  const grid = el("table", { "aria-label": name, class: narrow ? "narrow" : null }, el("thead", head), body);
  const pages = pager(key, { size, printed }, (begin, end) => fill(body, shown.slice(begin, end).map(line)));
  const line = (row) => el("tr", columns.map((column) => cellOf(column, row)));

  function only(newPick) {
    pick = newPick;
    shown = pick(sorted);
    nothing.hidden = shown.length > 0;
    grid.hidden = shown.length === 0;
    pages.reset(shown.length);
    return shown;
  }

  function order() {
    const column = columns.find((column) => column.title === sort && column.value);
    columns.forEach((other, at) => {
      if (other === column) head.children[at].setAttribute("aria-sort", descending ? "descending" : "ascending");
      else head.children[at].removeAttribute("aria-sort");
    });
    sorted = column ? sortedBy(rows, column, descending) : rows;
    only(pick);
  }

  function heading(column) {
    function click() {
      descending = sort === column.title ? !descending : Boolean(column.number);
      sort = column.title;
      address.filter(`${key}.sort`, `${descending ? "down" : "up"}:${sort}`);
      order();
    }
    // A browser repeats the headings on each sheet, but not their buttons.
    const content = column.value && !printing ? el("button", { type: "button", click }, column.title) : column.title;
    return el(column.number ? "th.number" : "th", { scope: "col" }, content);
  }

  function update(newRows, newColumns = columns) {
    rows = newRows;
    columns = newColumns.filter(Boolean);
    // Where the columns have no room side by side, each row becomes a block of named values.
    grid.classList.toggle("stacked", columns.length > (printing ? 14 : phone.matches ? 3 : Infinity));
    fill(head, columns.map(heading));
    order();
  }

  update(rows);
  return { node: el("div", el("div.scroll", grid), nothing, pages.node), update, only };
}

// Only a very long word is broken, or narrow columns would break all.
function cellOf(column, row) {
  const cell = el(column.number ? "td.number" : "td", { "data-title": column.title }, (column.show ?? column.value)(row));
  cell.classList.toggle("long", /\S{21}/.test(cell.textContent));
  return cell;
}

// Empty cells come last in either direction.
function sortedBy(rows, column, descending) {
  const values = rows.map((row) => column.value(row));
  const ranks = column.number ? values : ranksOfTexts(values);
  const places = rows.map((_, at) => at), sign = descending ? -1 : 1;
  const filled = places.filter((at) => ranks[at] != null).sort((a, b) => sign * (ranks[a] - ranks[b]));
  return filled.concat(places.filter((at) => ranks[at] == null)).map((at) => rows[at]);
}

// Texts that spell numbers come first, by value: the collator would put 0.05 after 0.2.
function ranksOfTexts(values) {
  const texts = distinct(values).filter((text) => text != null && text !== "");
  const isNumber = (text) => Number.isFinite(Number(text));
  const ordered = texts.filter(isNumber).sort((a, b) => a - b).concat(texts.filter((text) => !isNumber(text)).sort(collator.compare));
  const ranks = new Map(ordered.map((text, at) => [text, at]));
  return values.map((text) => ranks.get(text));
}

// A value and its interval on a line from `least` to `most`. The numbers stand beside it, so it is decoration.
function whisker(value, low, high, least = 0, most = 1) {
  const share = (length) => `${(100 * length) / (most - least)}%`;
  return el("span.whisker", { "aria-hidden": "true" },
    least < 0 && el("i.zero", { style: `left:${share(-least)}` }),
    low != null && el("i.range", { style: `left:${share(low - least)};width:${share(high - low)}` }),
    el("i.value", { style: `left:${share(value - least)}` }));
}

// Blue marks much of something, and orange a weakness.
const heat = (share, content, weak = false) => el("span.heat",
  { style: `background:rgb(${weak ? "213 94 0" : "0 114 178"} / ${(weak ? 0.45 : 0.3) * share})` }, content);
