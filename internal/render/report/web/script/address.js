// The page's whole state is the fragment of its address, with names for values:
//
//   invariant=NAME                       the view; without it, the overview
//   section=HEADING                      where the view is scrolled to
//   component=NAME, test=NAME, job=NAME  the open card
//   q=WORDS                              the search
//   sort=TABLE:COLUMN                    a table's order; :-COLUMN is descending
//   all=TABLE                            a table that is unfolded

/** The kinds of name that have a card. */
export const cardKinds = ["component", "test", "job"];

/**
 * @param {string} [hash]
 * @returns {URLSearchParams}
 */
export function readAddress(hash = window.location.hash) {
  return new URLSearchParams(hash.slice(1));
}

/**
 * @param {URLSearchParams} state
 * @returns {{kind: string, name: string} | undefined}
 */
export function cardOf(state) {
  const kind = cardKinds.find((key) => state.has(key));
  return kind ? { kind, name: state.get(kind) ?? "" } : undefined;
}

/**
 * @param {URLSearchParams} state
 * @returns {URLSearchParams}
 */
export function withoutCard(state) {
  return new URLSearchParams([...state].filter(([key]) => !cardKinds.includes(key)));
}

/**
 * The state after following a link. A card opens over the place where the reader is, or
 * closes if it was open. Any other link leaves that place, and its search.
 * @param {URLSearchParams} state
 * @param {URLSearchParams} link
 * @returns {URLSearchParams}
 */
export function followed(state, link) {
  const card = cardOf(link);
  if (!card) return new URLSearchParams([...link, ...[...state].filter(([key]) => key === "sort")]);
  const next = withoutCard(state);
  if (state.get(card.kind) !== card.name) next.set(card.kind, card.name);
  return next;
}

/**
 * Adds an entry to a state, or removes it if it is there.
 * @param {URLSearchParams} state
 * @param {string} key
 * @param {string} value
 * @returns {URLSearchParams}
 */
export function toggled(state, key, value) {
  const others = [...state].filter((entry) => entry[0] !== key || entry[1] !== value);
  return new URLSearchParams(state.getAll(key).includes(value) ? others : [...others, [key, value]]);
}
