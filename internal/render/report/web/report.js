/** What the reader has chosen; "" is nothing. */
const chosen = { invariant: "", component: "" };

/**
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
function all(selector) {
  return [...(/** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(selector)))];
}

const nodes = all("svg .node");
const arrows = all("svg .arrow");
const cards = new Map(all("[data-card]").map((card) => [card.dataset.card, card]));
const invariants = new Set(all("[data-invariant]").map((link) => link.dataset.invariant));
const [dock] = all("#dock");
const [details] = all("#details");
const [hint] = all("#graph-hint");
const firstHint = hint?.textContent;

/**
 * The nodes reached from start along arrows, forwards or backwards.
 * @param {string} start
 * @param {"from" | "to"} near
 * @param {"from" | "to"} far
 * @returns {Set<string | undefined>}
 */
function reach(start, near, far) {
  /** @type {Set<string | undefined>} */
  const found = new Set([start]);
  for (const name of found) {
    for (const arrow of arrows) {
      if (arrow.dataset[near] === name) found.add(arrow.dataset[far]);
    }
  }
  return found;
}

/**
 * The nodes on the paths through the chosen component and into the chosen invariant.
 * @returns {(name: string | undefined) => boolean}
 */
function onChosenPaths() {
  const { component, invariant } = chosen;
  const into = reach(invariant, "to", "from");
  const through = reach(component, "from", "to");
  const before = reach(component, "to", "from");
  return (name) =>
    name === component || name === invariant ||
    ((!component || through.has(name) || before.has(name)) && (!invariant || into.has(name)));
}

/** @returns {void} */
function showGraph() {
  const names = [chosen.component, chosen.invariant].filter(Boolean);
  const missing = names.find((name) => !nodes.some((node) => node.dataset.name === name));
  const active = names.length > 0 && missing === undefined;
  const lit = onChosenPaths();
  const after = reach(chosen.component, "from", "to");
  const before = reach(chosen.component, "to", "from");
  for (const node of nodes) {
    node.classList.toggle("dim", active && !lit(node.dataset.name));
    if (node.role) node.ariaPressed = String(names.includes(node.dataset.name ?? ""));
  }
  for (const arrow of arrows) {
    const { from, to } = arrow.dataset;
    const through = !chosen.component || after.has(from) || before.has(to);
    arrow.classList.toggle("dim", active && !(lit(from) && lit(to) && through));
  }
  if (hint) hint.textContent = missing === undefined ? firstHint : `${missing} is not in this picture, which shows only what matters most.`;
}

/** @returns {void} */
function showInvariant() {
  for (const panel of all("[data-panel]")) {
    panel.hidden = chosen.invariant ? panel.dataset.panel !== chosen.invariant : panel.classList.contains("extra");
  }
  for (const link of all("nav a")) link.ariaCurrent = String(link.dataset.invariant === chosen.invariant);
  for (const cell of all("[data-column]")) cell.classList.toggle("chosen", cell.dataset.column === chosen.invariant);
}

/** @returns {void} */
function showComponent() {
  for (const row of all("[data-row]")) row.classList.toggle("chosen", row.dataset.row === chosen.component);
  for (const row of all("[data-names]")) {
    /** @type {string[]} */
    const names = JSON.parse(row.dataset.names ?? "[]");
    row.classList.toggle("chosen", names.includes(chosen.component));
  }
  const card = cards.get(chosen.component);
  details.replaceChildren(...[...(card?.children ?? [])].map((child) => child.cloneNode(true)));
  dock.hidden = !card;
}

/**
 * Applies a choice, and keeps the element that made it where it is on the screen.
 * @param {"invariant" | "component"} kind
 * @param {string} name
 * @param {Element} source
 * @returns {void}
 */
function choose(kind, name, source) {
  const top = source.getBoundingClientRect().top;
  chosen[kind] = chosen[kind] === name ? "" : name;
  showInvariant();
  showComponent();
  showGraph();
  if (source.closest("main")) window.scrollBy(0, source.getBoundingClientRect().top - top);
}

/**
 * @param {Event} event
 * @returns {void}
 */
function activate(event) {
  const source = /** @type {HTMLElement | null} */ (
    /** @type {Element} */ (event.target).closest("[data-component], [data-invariant]")
  );
  if (!source) return;
  event.preventDefault();
  const { component, invariant } = source.dataset;
  if (component === undefined) choose("invariant", invariant ?? "", source);
  else choose("component", component, source);
}

for (const node of nodes) {
  const name = node.dataset.name;
  if (cards.has(name)) node.dataset.component = name;
  else if (invariants.has(name)) node.dataset.invariant = name;
  else continue;
  node.tabIndex = 0;
  node.role = "button";
}

document.addEventListener("click", activate);
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") choose(chosen.component ? "component" : "invariant", "", dock);
  if (event.target instanceof SVGElement && (event.key === "Enter" || event.key === " ")) activate(event);
});
all("#close")[0].addEventListener("click", () => choose("component", "", dock));
document.documentElement.classList.add("js");
showInvariant();
showGraph();
