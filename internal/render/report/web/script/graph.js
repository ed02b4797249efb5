// Fits the graphs to the page, and lights the paths through a component.
import { all, hrefOf } from "./dom.js";
import { factsAbout } from "./facts.js";

/** Shrunk further, a graph's smallest text would be under 10 px. */
const leastScale = 0.84;

/**
 * Makes a link of each node that has a card or a view.
 * @param {HTMLElement} figure
 * @returns {void}
 */
function linkNodes(figure) {
  const views = all("[data-view]").map((view) => view.dataset.view);
  const own = figure.closest("article")?.dataset.view;
  for (const node of all(".node", figure)) {
    const name = node.dataset.name ?? "";
    const kind = views.includes(name) ? "invariant" : "component";
    if (name === own || (kind === "component" && factsAbout(kind, name).length === 0)) continue;
    const link = document.createElementNS("http://www.w3.org/2000/svg", "a");
    link.setAttribute("href", hrefOf(kind, name));
    link.append(...node.childNodes);
    node.append(link);
  }
}

/**
 * The nodes reached from start along arrows, forwards or backwards.
 * @param {HTMLElement[]} arrows
 * @param {string} start
 * @param {"from" | "to"} near
 * @param {"from" | "to"} far
 * @returns {Set<string | undefined>}
 */
function reach(arrows, start, near, far) {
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
 * Dims what is on no path through a component, if a drawing holds it. An arrow gives its
 * ends by their places among the nodes.
 * @param {HTMLElement} drawing
 * @param {string} component
 * @returns {void}
 */
function lightPaths(drawing, component) {
  const nodes = all(".node", drawing);
  const arrows = all(".arrow", drawing);
  const chosen = nodes.findIndex((node) => node.dataset.name === component);
  const after = reach(arrows, String(chosen), "from", "to");
  const before = reach(arrows, String(chosen), "to", "from");
  for (const [i, node] of nodes.entries()) node.classList.toggle("dim", chosen >= 0 && !after.has(String(i)) && !before.has(String(i)));
  for (const arrow of arrows) arrow.classList.toggle("dim", chosen >= 0 && !after.has(arrow.dataset.from) && !before.has(arrow.dataset.to));
}

/**
 * Shows as a column each of a view's graphs that is too wide for it, and lights the paths
 * through a component, which may be "".
 * @param {HTMLElement} view
 * @param {string} component
 * @returns {void}
 */
export function showGraphs(view, component) {
  for (const figure of all("figure", view)) {
    if (!figure.classList.contains("linked")) {
      figure.classList.add("linked");
      linkNodes(figure);
    }
    figure.classList.toggle("narrow", figure.clientWidth < leastScale * Number(figure.dataset.width));
    for (const drawing of all(".scroll > svg", figure)) lightPaths(drawing, component);
  }
}
