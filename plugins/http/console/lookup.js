// Asks the server which sequence a prefix or a code belongs to.

import {get, nullOn, serverNow} from './api.js';
import {allRows, listBackends} from './backends.js';

/** @typedef {import('./api.js').Params} Params */
/** @typedef {import('./records.js').ParsedCode} ParsedCode */
/** @typedef {import('./records.js').Sequence} Sequence */

export const BARE_NUMBER = /^0*[1-9]\d{0,17}$/;

/** @type {(target: Params) => Promise<Sequence>} */
export const rowOf = (target) => get('sequence/info', target);

/**
 * A series can make a prefix that ends in white space, which the server would trim off.
 * @type {(prefix: string) => Promise<Sequence>}
 */
export async function rowWithPrefix(prefix) {
  const alike = prefix === prefix.trim() ? null : await allRows(await listBackends(), {prefix});
  return alike?.records.find((row) => row.prefix === prefix) ?? rowOf({prefix});
}

/** @type {(code: string) => Promise<?ParsedCode>} null if no sequence prints such a code */
export const parse = (code) => get('sequence/parse', {code}).catch(nullOn('not_found'));

/** @type {(code: string) => Promise<?(ParsedCode & {row: Sequence})>} */
export async function findCode(code) {
  const parsed = await parse(code);
  const row = parsed && await rowWithPrefix(parsed.prefix).catch(nullOn('not_found'));
  return parsed && row && {...parsed, row};
}

/**
 * Only where the number ends the code can the server read a prefix and a bare number.
 * @type {(prefix: string) => boolean}
 */
export const endsInNumber = (prefix) => !/\{n[:}]/.test(prefix);

/**
 * Whether the row belongs to series, of which none draws from it today.
 * @type {(row: Sequence) => Promise<boolean>}
 */
export async function isOfAnotherPeriod({id, series, prefix, backend, tenant}) {
  const filters = {prefix, backend, tenant: tenant ?? '', date: serverNow(), size: '1000'};
  /** @type {(?import('./records.js').Page<Sequence>)[]} */
  const pages = await Promise.all((series?.split(',') ?? []).map((name) =>
    get('sequence/page', {...filters, series: name}).catch(nullOn('not_found', 'invalid'))));
  return pages.length > 0 && pages.every((page) => page?.records.every((row) => row.id !== id));
}

/**
 * Adds its series and values to a prefix that cannot be used by itself: one with the counter in
 * it, or with white space at an end.
 * @type {(params: Params) => Promise<Params>}
 */
export async function withSeries(params) {
  const {prefix = ''} = params;
  const row = !params.series && (!endsInNumber(prefix) || prefix !== prefix.trim()) &&
    await rowWithPrefix(prefix).catch(nullOn('not_found', 'forbidden'));
  if (!row || !row.series) {
    return params;
  }
  // The values only save the user some clicks, so the series will do without them.
  const next = await get('sequence/preview', {prefix}).then(parse).catch(() => null);
  const vars = Object.entries(next?.vars ?? {}).map(([name, value]) => [`vars.${name}`, value]);
  return {series: row.series.split(',')[0], ...Object.fromEntries(vars), ...params};
}
