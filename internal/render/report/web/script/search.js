import { all } from "./dom.js";

/**
 * Text as it is compared: without case or accents.
 * @param {string} text
 * @returns {string}
 */
function searchable(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

/** @type {{row: HTMLElement, text: string}[] | undefined} */
let searchedRows;

/**
 * Marks as found the rows, in all views, that hold every word of a query, and whatever
 * holds those rows.
 * @param {string} query
 * @returns {number} how many rows it found
 */
export function search(query) {
  for (const old of all(".found")) old.classList.remove("found");
  if (!query) return 0;
  // What a lookup shows is left out, so that the result does not depend on what was opened.
  searchedRows ??= all(".panel > .list > tbody > tr, .places > li, .warnings > li").map((row) => ({
    row,
    text: searchable([...row.childNodes].map((cell) => cell.textContent).join(" ")),
  }));
  const words = searchable(query).split(/\s+/);
  const found = searchedRows.filter(({ text }) => words.every((word) => text.includes(word)));
  for (const { row } of found) {
    for (const holder of [row, row.closest(".panel"), row.closest("section"), row.closest("article")]) holder?.classList.add("found");
  }
  return found.length;
}
