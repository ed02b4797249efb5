// Sorts and folds the tables and lists.
import { toggled } from "./address.js";
import { all, element } from "./dom.js";

/** A list of more rows than this is folded to the first ten, which style/screen.css counts. */
const foldedAbove = 14;
/** Below this width in pixels, a table of more than three columns is too cramped to read. */
const leastWidth = 560;
/** A longer text takes several lines of a cell. */
const longestPhrase = 40;

/**
 * Each list's rows, in the order in which they were written.
 * @type {WeakMap<Element, HTMLElement[]>}
 */
const written = new WeakMap();
const byName = new Intl.Collator("en", { numeric: true });

/**
 * @param {HTMLElement} list
 * @returns {Element}
 */
function bodyOf(list) {
  return list.querySelector("tbody") ?? list;
}

/**
 * Gives a table buttons to sort by, and its cells the titles that a narrow page shows.
 * @param {HTMLElement} table
 * @param {HTMLElement[]} rows
 * @returns {void}
 */
function addHeadings(table, rows) {
  for (const [c, cell] of all("thead tr > *", table).entries()) {
    const title = cell.matches("th") ? cell.textContent ?? "" : "";
    for (const row of title ? rows : []) row.children[c].setAttribute("data-title", title);
    if (title && rows.length > 1) cell.replaceChildren(element("button", { type: "button", "data-sort": title }, ...cell.childNodes));
  }
}

/**
 * Names a list by its first title, and by its place among those with the same.
 * @param {HTMLElement} list
 * @param {Map<string, number>} seen
 * @returns {string}
 */
function keyOf(list, seen) {
  const title = all("thead th", list).find((cell) => cell.textContent)?.textContent ?? list.className;
  const place = (seen.get(title) ?? 0) + 1;
  seen.set(title, place);
  return list.dataset.key ?? (place > 1 ? `${title} ${place}` : title);
}

/**
 * The figure with which a cell starts, as in "1,336", "<1%" or "+80.7 ms".
 * @param {string} text
 * @returns {number}
 */
function figureIn(text) {
  const nudge = text.startsWith("<") ? -1e-6 : text.startsWith(">") ? 1e-6 : 0;
  return parseFloat(text.replace(/[,<>]/g, "")) + nudge || 0;
}

/**
 * Puts a table's rows in an order: a column's title, with a minus if it is descending,
 * or "" for the order in which they were written. Empty cells go last either way.
 * @param {HTMLElement} table
 * @param {string} order
 * @returns {void}
 */
function sortRows(table, order) {
  if ((table.dataset.order ?? "") === order) return;
  table.dataset.order = order;
  const sign = order.startsWith("-") ? -1 : 1;
  const headings = all("thead tr > *", table);
  const column = headings.findIndex((cell) => order && cell.textContent === order.replace(/^-/, ""));
  for (const [c, cell] of headings.entries()) cell.ariaSort = c !== column ? null : sign > 0 ? "ascending" : "descending";
  const numeric = headings[column]?.classList.contains("n");
  const rows = (written.get(table) ?? []).map((row) => ({ row, text: row.children[column]?.textContent ?? "" }));
  rows.sort((a, b) =>
    Number(!a.text) - Number(!b.text) || sign * (numeric ? figureIn(a.text) - figureIn(b.text) : byName.compare(a.text, b.text)));
  const body = bodyOf(table);
  body.replaceChildren();
  for (const { row } of rows) body.append(row);
  markRepeats(rows.map(({ row }) => row));
}

/**
 * Marks the long texts that repeat the one above them, as the messages of one fault do.
 * @param {HTMLElement[]} rows
 * @returns {void}
 */
function markRepeats(rows) {
  for (const [r, row] of rows.entries()) {
    for (const [c, cell] of [...row.children].entries()) {
      const text = cell.textContent ?? "";
      cell.classList.toggle("again", text.length > longestPhrase && text === rows[r - 1]?.children[c]?.textContent);
    }
  }
}

/**
 * @param {URLSearchParams} state
 * @param {HTMLElement} table
 * @returns {string}
 */
function orderOf(state, table) {
  const prefix = table.dataset.key + ":";
  return state.getAll("sort").find((entry) => entry.startsWith(prefix))?.slice(prefix.length) ?? "";
}

/**
 * The state after a click on a column's heading. Figures are sorted largest first and
 * words from A; a second click reverses that, and a third undoes it.
 * @param {URLSearchParams} state
 * @param {HTMLElement} button
 * @returns {URLSearchParams}
 */
export function sortedBy(state, button) {
  const table = /** @type {HTMLElement} */ (button.closest("table"));
  const title = button.dataset.sort ?? "";
  const orders = button.closest(".n") ? ["-" + title, title] : [title, "-" + title];
  const now = orderOf(state, table);
  const next = orders[orders.indexOf(now) + 1];
  const unsorted = now ? toggled(state, "sort", `${table.dataset.key}:${now}`) : state;
  return next ? toggled(unsorted, "sort", `${table.dataset.key}:${next}`) : unsorted;
}

/**
 * Stacks the cells of each table whose columns do not fit.
 * @param {HTMLElement} within
 * @returns {void}
 */
export function fitTables(within) {
  const tables = all(".list", within);
  // All are measured before any is changed, so that the page is laid out once for each step.
  for (const table of tables) table.classList.remove("tight", "stacked");
  const cramped = tables.filter(isCramped);
  for (const table of cramped) table.classList.add("tight");
  for (const table of cramped.filter(isCramped)) table.classList.replace("tight", "stacked");
}

/**
 * @param {HTMLElement} table
 * @returns {boolean}
 */
function isCramped(table) {
  const room = roomFor(table);
  return table.offsetWidth > room + 1 || (room < leastWidth && all("thead tr > *", table).length > 3);
}

/**
 * @param {HTMLElement} table
 * @returns {number}
 */
function roomFor(table) {
  const holder = /** @type {HTMLElement} */ (table.parentElement);
  const { paddingLeft, paddingRight } = window.getComputedStyle(holder);
  return holder.clientWidth - parseFloat(paddingLeft) - parseFloat(paddingRight);
}

/**
 * Sorts and folds the lists of a view or a card as the state says.
 * @param {HTMLElement} within
 * @param {URLSearchParams} state
 * @returns {void}
 */
export function showLists(within, state) {
  /** @type {Map<string, number>} */
  const seen = new Map();
  for (const list of all(".list, .places, .warnings", within)) {
    const key = list.dataset.key = keyOf(list, seen);
    if (!written.has(list)) {
      const rows = /** @type {HTMLElement[]} */ ([...bodyOf(list).children]);
      written.set(list, rows);
      addHeadings(list, rows);
      if (list.matches("table")) markRepeats(rows);
      // A card scrolls, and a lookup is opened as a whole.
      if (rows.length > foldedAbove && !list.closest("#card, details")) list.after(element("button", { type: "button", "data-all": key }));
    }
    sortRows(list, orderOf(state, list));
    const button = list.nextElementSibling;
    if (button?.matches("[data-all]")) {
      const unfolded = state.getAll("all").includes(key);
      list.classList.toggle("folded", !unfolded);
      button.ariaExpanded = String(unfolded);
      button.textContent = unfolded ? "Show fewer" : `Show all ${bodyOf(list).children.length.toLocaleString("en")}`;
    }
  }
}
