// Finds the voids and releases that concern other entries, so that their codes can be marked.

import {getAll} from './api.js';
import {shared, sizeOf} from './records.js';

/** @typedef {import('./records.js').Entry} Entry */

/**
 * @param {'void'|'release'} kind
 * @param {import('./api.js').Params} target names a sequence
 * @param {Entry[]} entries of that sequence
 * @returns {Promise<Entry[]>} the entries of that kind for any of their numbers
 */
export async function laterEntries(kind, target, entries) {
  // A draw whose numbers are all open has none voided or released.
  const suspects = entries.filter((entry) => entry.kind === 'confirm' ||
    (entry.kind === 'draw' && entry.open !== String(sizeOf(entry))));
  if (suspects.length === 0) {
    return [];
  }
  const oldest = suspects.map(({id}) => BigInt(id)).reduce((a, b) => (a < b ? a : b));
  /** @type {Entry[]} */
  const voids = await getAll('ledger/page', {...target, kind, after: String(oldest)});
  return voids.filter((each) => suspects.some((entry) => shared(entry, each) > 0n));
}

/**
 * How many numbers of a range are voided. Voids may overlap each other.
 * @type {(range: {first: string, last: string}, voids: {first: string, last: string}[]) => bigint}
 */
export function voidedIn({first, last}, voids) {
  let [from, count] = [BigInt(first), 0n];
  for (const each of [...voids].sort((a, b) => Number(BigInt(a.first) - BigInt(b.first)))) {
    count += shared({first: String(from), last}, each);
    from = BigInt(each.last) >= from ? BigInt(each.last) + 1n : from;
  }
  return count;
}
