// Which inputs a series' pattern calls for. What the pattern prints is for the server to say.

/** @typedef {import('./records.js').Series} Series */

const DATE_FIELD = /^([fw]?y{1,4}(_end|[+-]\d+)?|MMM?|MM:roman|dd|DDD|HH|Q|ww)$/;

/** @type {(pattern: string) => string[]} */
const fieldsOf = (pattern) => [...pattern.matchAll(/\{([^{}]*)\}/g)].map((match) => match[1]);

/** @type {(pattern: string) => string[]} */
export const variablesOf = (pattern) =>
  [...new Set(fieldsOf(pattern))].filter(
    (name) => /^[\w-]+$/.test(name) && name !== 'n' && !DATE_FIELD.test(name));

/** @type {(series: Series) => string[]} */
export const dateFieldsOf = ({pattern, vars}) =>
  fieldsOf(pattern).filter((name) => DATE_FIELD.test(name) && !(name in vars));
