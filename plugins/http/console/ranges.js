// Asks the server what has become of a range of codes, before it is voided.

import {LARGEST_PAGE, dryRun, get, isError} from './api.js';
import {confirmedIn} from './explain.js';
import {covers, shared, sizeOf} from './records.js';

/** @typedef {import('./api.js').Params} Params */
/** @typedef {import('./records.js').Entry} Entry */

/**
 * @typedef {object} Survey
 * @property {Entry} range what a void of them all would record; or, with an id, the earlier void
 *   that leaves nothing to do
 * @property {Entry[]} draws those that hold its open numbers
 * @property {bigint} open
 * @property {bigint} confirmed
 */

/** @type {(row: Params, range: Entry) => Promise<Entry[]>} */
async function openDrawsOver(row, range) {
  const filters = {...row, open: 'true', size: LARGEST_PAGE};
  /** @type {Entry[]} */
  const atFirst = (await get('ledger/page', {...filters, number: range.first})).records;
  if (sizeOf(range) === 1n || atFirst.some((draw) => covers(draw, BigInt(range.last)))) {
    return atFirst;
  }
  const draws = [];
  for (let current = 1; ; current++) {
    /** @type {Entry[]} */
    const page = (await get('ledger/page', {...filters, current: String(current)})).records;
    draws.push(...page.filter((draw) => shared(draw, range) > 0n));
    if (page.length < Number(LARGEST_PAGE) ||
        page.every((draw) => BigInt(draw.last) < BigInt(range.first))) {
      return draws;
    }
  }
}

/** @type {(request: Params, range: Entry) => Promise<bigint>} */
async function countConfirmed(request, range) {
  const isSingle = sizeOf(range) === 1n;
  try {
    await dryRun('ledger/void', isSingle ? {...request, only: 'open'} : request);
    return 0n;
  } catch (failure) {
    const count = isSingle && isError(failure, 'invalid') ? 1n : confirmedIn(failure);
    if (count === null) {
      throw failure;
    }
    return count;
  }
}

/** @type {(request: Params) => Promise<Survey>} of what a void names */
export async function survey(request) {
  /** @type {Entry} */
  const range = await dryRun('ledger/void', {...request, force: 'true'});
  if (range.id !== '0') {
    return {range, draws: [], open: 0n, confirmed: 0n};
  }
  const {id, backend} = request;
  const row = {tenant: range.tenant ?? '', ...(id ? {id, backend} : {prefix: range.prefix})};
  const [draws, confirmed] =
    await Promise.all([openDrawsOver(row, range), countConfirmed(request, range)]);
  const open = draws.flatMap((draw) => draw.openRanges)
    .reduce((sum, each) => sum + shared(each, range), 0n);
  return {range, draws, open, confirmed};
}
