// Makes tables of the relations that facts.go writes.
import { all, element, hrefOf } from "./dom.js";

/** @typedef {{title: string, numeric: boolean, names: string}} Column */
/** @typedef {{title: string, columns: Column[], rows: number[][]}} Relation */
/** @typedef {{title: string, columns: Column[], rows: string[][]}} Selection */

/** @type {{texts: string[], relations: Relation[]}} */
const facts = JSON.parse(all("#facts")[0].textContent ?? "");

/** The marks around right-to-left words. */
const isolates = /[\u2068\u2069]/g;
const plainTexts = facts.texts.map((text) => text.replace(isolates, ""));

/**
 * The rows of each relation that hold a name, less its column and the empty ones.
 * @param {string} kind
 * @param {string} name
 * @returns {Selection[]}
 */
export function factsAbout(kind, name) {
  const wanted = plainTexts.indexOf(name);
  return facts.relations.flatMap(({ title, columns, rows }) => {
    const key = columns.findIndex((column) => column.names === kind);
    const own = rows.filter((row) => row[key] === wanted).map((row) => row.map((text) => facts.texts[text]));
    const kept = columns.map((_, c) => c !== key && own.some((row) => row[c] !== ""));
    if (own.length === 0) return [];
    return [{ title, columns: columns.filter((_, c) => kept[c]), rows: own.map((row) => row.filter((_, c) => kept[c])) }];
  });
}

/**
 * @param {string} text
 * @param {Column} column
 * @returns {(Node | string)[]}
 */
function cellContent(text, column) {
  const parts = text.split(isolates).map((part, i) => (i % 2 ? element("bdi", {}, part) : part));
  return column.names ? [element("a", { href: hrefOf(column.names, text.replace(isolates, "")) }, ...parts)] : parts;
}

/**
 * A table in the form that page/htmltable.go gives those of the file.
 * @param {Selection} selection
 * @returns {HTMLTableElement}
 */
export function tableOf({ title, columns, rows }) {
  const name = columns.findIndex((column) => !column.numeric);
  const classes = columns.map((column, c) => ({ class: c < name ? "n rank" : column.numeric ? "n" : "" }));
  const head = element("tr", {}, ...columns.map((column, c) => element("th", classes[c], column.title)));
  const body = element("tbody", {});
  for (const row of rows) {
    body.append(element("tr", {}, ...row.map((text, c) => element(c === name ? "th" : "td", classes[c], ...cellContent(text, columns[c])))));
  }
  return element("table", { class: "list wordy", "data-key": title }, element("thead", {}, head), body);
}

/**
 * The facts about a name alone, as a line of titles and values.
 * @param {Selection} selection
 * @returns {HTMLElement}
 */
export function lineOf({ columns, rows }) {
  const pairs = columns.map((column, c) =>
    element("div", {}, element("dt", {}, column.title || "rank"), element("dd", {}, ...cellContent(rows[0][c], column))));
  return element("dl", {}, ...pairs);
}
