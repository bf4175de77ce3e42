// Looks through the sequences of all tenants and backends for those that need attention.

import {LARGEST_PAGE, get, serverNow} from './api.js';
import {WARNING_PERCENT, conditionOf} from './fullness.js';
import {text} from './language.js';
import {isOfAnotherPeriod} from './lookup.js';
import {errorNotice} from './notice.js';
import {caller} from './session.js';

/** @typedef {import('./records.js').Sequence} Sequence */
/** @typedef {Sequence & {concern: 'stopped'|'soon'|'widening', room: number}} Troubled */

const WARNING_DAYS = 30;
const DAY_MS = 86400000;

/**
 * `room` orders them: the share of the warning's margin, in numbers or in days, that is left.
 * @type {(row: Sequence) => ?Troubled}
 */
function troubleOf(row) {
  const {left, sequence, validUntil, fullness, closed} = row;
  if (left === '0') {
    return closed ? null : {...row, concern: 'stopped', room: -1};
  }
  const margin = (Number(sequence) + Number(left)) * (100 - WARNING_PERCENT) / 100;
  const days = validUntil ? (Date.parse(validUntil) - Date.parse(serverNow())) / DAY_MS + 1 : null;
  const room = Math.min(left === null ? Infinity : Number(left) / margin,
    days === null ? Infinity : days / WARNING_DAYS);
  if (room <= 1) {
    return {...row, concern: 'soon', room};
  }
  return Number(fullness) >= WARNING_PERCENT && conditionOf(row) !== 'widened' ?
    {...row, concern: 'widening', room: 102 - Math.min(Number(fullness), 100)} : null;
}

/**
 * @param {import('./records.js').Backend[]} backends
 * @param {() => boolean} mayGoOn asked before each page is read
 * @returns {Promise<{rows: Troubled[], notes: HTMLElement[], isWhole: boolean}>} the most urgent
 *   first. Closed sequences and those of other periods are left out, as nobody draws from them.
 */
export async function findTroubles(backends, mayGoOn) {
  /** @type {Troubled[]} */
  const rows = [];
  /** @type {Map<string, HTMLElement>} by backend; by the empty name for the list of tenants */
  const notes = new Map();
  let isWhole = true;

  /** @type {(route: string, params: import('./api.js').Params) => AsyncGenerator<any>} */
  async function* recordsOf(route, params) {
    const {backend = ''} = params;
    for (let current = 1; !notes.has(backend) && (isWhole = isWhole && mayGoOn()); current++) {
      const page = await get(route, {...params, size: LARGEST_PAGE, current: String(current)})
        .catch((failure) => {
          notes.set(backend,
            errorNotice(failure, backend ? text.backendLeftOut(backend) : text.tenantsLeftOut));
        });
      yield* page?.records ?? [];
      if (page?.records.length < Number(LARGEST_PAGE)) {
        return;
      }
    }
  }

  /** @type {(tenant: string) => Promise<unknown>} */
  const search = (tenant) => Promise.all(backends.map(async ({name: backend}) => {
    for await (const row of recordsOf('sequence/page', {tenant, backend})) {
      const troubled = troubleOf(row);
      if (troubled && !await isOfAnotherPeriod(row)) {
        rows.push(troubled);
      }
    }
  }));

  await search('');
  for await (const {name} of caller?.tenant ? [] : recordsOf('tenant/page', {tenant: ''})) {
    await search(name);
  }
  return {rows: rows.sort((a, b) => a.room - b.room), notes: [...notes.values()], isWhole};
}
