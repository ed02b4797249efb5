// Shows what the address says, and changes the address as the reader acts. The files are
// joined in the order of their names, and this one must be the last.
import { cardOf, followed, readAddress, toggled, withoutCard } from "./address.js";
import { all, element } from "./dom.js";
import { factsAbout, lineOf, tableOf } from "./facts.js";
import { showGraphs } from "./graph.js";
import { fitTables, showLists, sortedBy } from "./lists.js";
import { search } from "./search.js";

const views = all("[data-view]");
const [overview] = views;
const [cardBox] = all("#card");
const [cardName] = all("#card-name");
const [statusLine] = all("#status");
/** @type {HTMLInputElement[]} */
const [searchBox] = all("#search");
const pageTitle = document.title;

/** The state that is on the screen. */
let shown = new URLSearchParams();
/**
 * What opened the card, and gets the focus back.
 * @type {HTMLElement | undefined}
 */
let opener;

/**
 * @param {URLSearchParams} state
 * @returns {HTMLElement}
 */
function viewOf(state) {
  return views.find((view) => view.dataset.view === state.get("invariant")) ?? overview;
}

/**
 * @param {URLSearchParams} state
 * @returns {string}
 */
function queryOf(state) {
  return state.get("q")?.trim() ?? "";
}

/**
 * Fills the lookups that the state opens.
 * @param {HTMLElement} view
 * @param {URLSearchParams} state
 * @returns {void}
 */
function showLookups(view, state) {
  for (const details of /** @type {HTMLDetailsElement[]} */ (all("[data-relation]", view))) {
    const { relation = "", invariant = "" } = details.dataset;
    details.open = state.getAll("all").includes(relation);
    if (details.open && !details.querySelector("table")) {
      details.append(...factsAbout("invariant", invariant).filter(({ title }) => title === relation).map(tableOf));
    }
  }
}

/**
 * Marks the current tab, and scrolls the tabs, but not the page, to it.
 * @param {URLSearchParams} state
 * @returns {void}
 */
function showTabs(state) {
  const [tabs] = all("nav");
  for (const tab of /** @type {HTMLAnchorElement[]} */ (all("a:not(.part)", tabs))) {
    const current = !queryOf(state) && viewOf(readAddress(tab.hash)) === viewOf(state);
    if (current && !tab.ariaCurrent) {
      const box = tab.getBoundingClientRect();
      const frame = tabs.getBoundingClientRect();
      const outside = box.left < frame.left || box.right > frame.right || box.top < frame.top || box.bottom > frame.bottom;
      if (outside) tabs.scrollBy((box.left + box.right - frame.left - frame.right) / 2, (box.top + box.bottom - frame.top - frame.bottom) / 2);
    }
    tab.ariaCurrent = current ? "page" : null;
  }
}

/**
 * Gives the focus to what opened the card or, if the address did, to a link to its name.
 * @returns {void}
 */
function returnFocus() {
  const candidates = [opener, ...all(".current .chosen"), ...all(".current h1"), searchBox];
  candidates.find((candidate) => candidate?.getClientRects().length)?.focus({ preventScroll: true });
  opener = undefined;
}

/**
 * Opens, changes or closes the card. The focus goes in with it, and comes back.
 * @param {URLSearchParams} state
 * @returns {void}
 */
function showCard(state) {
  const card = cardOf(state);
  if (JSON.stringify(card) !== JSON.stringify(cardOf(shown))) {
    const selections = card ? factsAbout(card.kind, card.name) : [];
    const hadFocus = cardBox.contains(document.activeElement);
    cardBox.hidden = selections.length === 0;
    cardName.replaceChildren(element("small", {}, card?.kind ?? ""), " ", element("bdi", {}, card?.name ?? ""));
    const parts = selections.flatMap((selection) =>
      selection.columns.some((column) => column.names) ? [element("h3", {}, selection.title), tableOf(selection)] : [lineOf(selection)]);
    all("#card-facts")[0].replaceChildren(...parts);
    cardBox.scrollTop = 0;
    if (!cardBox.hidden) cardName.focus({ preventScroll: true });
    else if (hadFocus) returnFocus();
  }
  showLists(cardBox, state);
  fitTables(cardBox);
}

/**
 * Marks the links to the card's name, and on a test's card the jobs in which it is red.
 * @param {HTMLElement} view
 * @param {URLSearchParams} state
 * @returns {void}
 */
function markChosen(view, state) {
  const card = cardOf(state);
  const jobs = all('a[href^="#job="]', cardBox).map((link) => readAddress(link.getAttribute("href") ?? "").get("job"));
  for (const link of all(card ? "a[href]" : "a.chosen", view)) {
    const target = cardOf(readAddress(link.getAttribute("href") ?? ""));
    const same = target?.kind === card?.kind && target?.name === card?.name;
    link.classList.toggle("chosen", !!card && (same || (target?.kind === "job" && jobs.includes(target.name))));
  }
}

/**
 * Says what the search found, or which name in the address is not in this report.
 * @param {URLSearchParams} state
 * @param {number} found
 * @returns {string}
 */
function statusOf(state, found) {
  const card = cardOf(state);
  const invariant = state.get("invariant");
  if (card && cardBox.hidden) return `This report has no ${card.kind} “\u2068${card.name}\u2069”.`;
  if (queryOf(state)) return found === 0 ? "No row matches." : found === 1 ? "1 row matches." : `${found.toLocaleString("en")} rows match.`;
  const known = !invariant || viewOf(state).dataset.view === invariant;
  return known ? "" : `This report has no view of the invariant “\u2068${invariant}\u2069”.`;
}

/**
 * @param {URLSearchParams} state
 * @returns {void}
 */
function show(state) {
  const query = queryOf(state);
  const current = viewOf(state);
  const found = search(query);
  document.body.classList.toggle("searching", query !== "");
  if (searchBox.value !== (state.get("q") ?? "")) searchBox.value = state.get("q") ?? "";
  for (const view of views) view.classList.toggle("current", query ? view.classList.contains("found") : view === current);
  showCard(state);
  for (const view of all(".current")) {
    showLookups(view, state);
    showLists(view, state);
    fitTables(view);
    showGraphs(view, state.get("component") ?? "");
    markChosen(view, state);
  }
  showTabs(state);
  statusLine.textContent = statusOf(state, found);
  document.title = [cardOf(state)?.name, current.dataset.view, pageTitle].filter(Boolean).join(" · ");
  shown = state;
}

/**
 * Scrolls to the state's section, or to the top, and returns the heading there.
 * @param {URLSearchParams} state
 * @returns {HTMLElement}
 */
function scrollToPlace(state) {
  const view = viewOf(state);
  const section = all("[data-section]", view).find((part) => part.dataset.section === state.get("section"));
  if (section) section.scrollIntoView();
  else window.scrollTo(0, 0);
  return all("h1, h2", section ?? view)[0];
}

/**
 * Goes to a state, as a step that Back undoes.
 * @param {URLSearchParams} state
 * @returns {void}
 */
function go(state) {
  if (String(state) !== String(shown)) window.history.pushState(null, "", "#" + state);
  show(state);
}

/**
 * @param {HTMLElement} link
 * @returns {void}
 */
function follow(link) {
  const target = readAddress(link.getAttribute("href") ?? "");
  const isCard = cardOf(target) !== undefined;
  if (isCard && !cardBox.contains(link)) opener = link;
  go(followed(shown, target));
  if (!isCard) scrollToPlace(shown).focus({ preventScroll: true });
  // The card must not cover what opened it.
  else if (opener === link) link.scrollIntoView({ block: "nearest" });
}

/**
 * @param {MouseEvent} event
 * @returns {void}
 */
function onClick(event) {
  const control = /** @type {HTMLElement | null} */ (/** @type {Element} */ (event.target).closest("a[href], button, summary"));
  // With a modifier the browser opens a link elsewhere.
  if (!control || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (control.id === "close") go(withoutCard(shown));
  else if (control.id === "skip") all(".current h1")[0]?.focus();
  else if (control.dataset.sort) go(sortedBy(shown, control));
  else if (control.localName === "summary") go(toggled(shown, "all", control.parentElement?.dataset.relation ?? ""));
  else if (control.dataset.all) {
    go(toggled(shown, "all", control.dataset.all));
    if (control.ariaExpanded === "false") control.scrollIntoView({ block: "nearest" });
  } else follow(control);
}

/**
 * A search is one step back, however many keys it took.
 * @returns {void}
 */
function onSearch() {
  const state = withoutCard(shown);
  state.delete("q");
  if (searchBox.value) state.set("q", searchBox.value);
  if (shown.has("q") && state.has("q")) window.history.replaceState(null, "", "#" + state);
  else window.history.pushState(null, "", "#" + state);
  show(state);
  window.scrollTo(0, 0);
}

/**
 * @param {KeyboardEvent} event
 * @returns {void}
 */
function onKey(event) {
  if (event.key === "Escape" && cardOf(shown)) go(withoutCard(shown));
  else if (event.key === "Escape" && shown.has("q")) go(toggled(shown, "q", shown.get("q") ?? ""));
  else if (event.key === "/" && event.target !== searchBox) searchBox.select();
  else return;
  event.preventDefault();
}

document.addEventListener("click", onClick);
document.addEventListener("keydown", onKey);
searchBox.addEventListener("input", onSearch);
window.addEventListener("popstate", () => show(readAddress()));
window.addEventListener("resize", () => show(shown));
// Their ids serve only the page without scripts; the browser would scroll to them.
for (const view of views) view.removeAttribute("id");
document.documentElement.classList.add("js");
show(readAddress());
if (shown.has("section")) scrollToPlace(shown);
