// The view and its filters live in the address (#ledger?prefix=INV), so links and Back work.

/** @typedef {import('./api.js').Params} Params */

/** @type {(params: Params) => Params} */
export const nonEmpty = (params) =>
  Object.fromEntries(Object.entries(params).filter(([, value]) => value !== ''));

/** @type {(view: string, params?: Params) => string} */
export function addressOf(view, params = {}) {
  const query = String(new URLSearchParams(nonEmpty(params)));
  return query ? `#${view}?${query}` : `#${view}`;
}

/** @returns {{view: string, params: Params}} */
export function currentAddress() {
  const [view, query] = location.hash.slice(1).split('?');
  return {view, params: Object.fromEntries(new URLSearchParams(query))};
}

/**
 * Records a view's state without opening the view again.
 * @type {(view: string, params: Params) => void}
 */
export const remember = (view, params) => history.replaceState(null, '', addressOf(view, params));
