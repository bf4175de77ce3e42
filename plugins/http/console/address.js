// The view, its filters and the tenant live in the address (#ledger?prefix=INV), so links and Back
// work.

/** @typedef {import('./api.js').Params} Params */

/** @type {(params: Record<string, string|undefined>) => Params} */
export const nonEmpty = (params) =>
  Object.fromEntries(Object.entries(params).flatMap(([name, value]) =>
    (value ? [[name, value]] : [])));

/** @returns {{view: string, tenant: string, params: Params}} */
export function currentAddress() {
  const [view, query] = location.hash.slice(1).split('?');
  const {tenant = '', ...params} = Object.fromEntries(new URLSearchParams(query));
  return {view, tenant, params};
}

/**
 * Stays with the current tenant, unless `params` has one.
 * @type {(view: string, params?: Params) => string}
 */
export function addressOf(view, params = {}) {
  const query = String(new URLSearchParams(nonEmpty({tenant: currentAddress().tenant, ...params})));
  return query ? `#${view}?${query}` : `#${view}`;
}

/**
 * Records a view's state without opening the view again.
 * @type {(view: string, params: Params) => void}
 */
export const remember = (view, params) => history.replaceState(null, '', addressOf(view, params));

/**
 * A name in the browser's storage. Consoles under different paths of one site are different
 * servers, and must not see each other's.
 * @type {(name: string) => string}
 */
export const storageName = (name) => `micro-seq${location.pathname}${name}`;
