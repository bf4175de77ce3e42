// The shapes of what the server sends. Numbers arrive as strings: see api.js.

/**
 * @typedef {{id: string, prefix: string, seqName: ?string, sequence: string, codeLength: string,
 *   sort: ?string, remark: ?string, version: string, createTime: ?string, createBy: ?string,
 *   updateTime: ?string, updateBy: ?string, backend: string, tenant: ?string, fullness: string,
 *   overflow: 'widen'|'refuse', ledger: boolean, max: ?string, validUntil: ?string,
 *   closed: boolean, series: ?string, left: ?string, gapless: ?string}} Sequence
 *
 * @typedef {{next: ?string, refusal: ?string, refusalMessage: ?string}} Forecast of a dry run
 *
 * @typedef {{code: string, series: ?string, vars: Params, prefix: string, number: string,
 *   drawn: boolean, state: ?State}} ParsedCode
 *
 * @typedef {{first: string, last: string}} Span
 * @typedef {Span & {firstCode: string, lastCode: string}} Codes
 *
 * @typedef {'draw'|'confirm'|'void'|'jump'|'rewind'|'limit'|'release'|'seal'} Kind
 *
 * @typedef {{id: string, kind: Kind, prefix: string, first: string, last: string,
 *   firstCode: string, lastCode: string, key: ?string, by: ?string, reason: ?string, time: string,
 *   tenant: ?string, date: ?string, ref: ?string, open: ?string, openRanges: Codes[]}} Entry
 *
 * @typedef {{name: string, pattern: string, vars: Record<string, string[]|string>,
 *   timezone: ?string, restart: ?string, yearStarts: ?string, ledger: ?boolean, overflow: ?string,
 *   start: ?string, maxLength: ?string, maxPast: ?string, maxFuture: ?string,
 *   source: 'file'|'stored', version: ?string, updateBy: ?string, updateTime: ?string,
 *   example: string, warnings: string[], tenant: ?string, orderedDates: boolean,
 *   gapless: ?string}} Series
 *
 * @typedef {'confirmed'|'open'|'voided'|'skipped'|'released'|'lost'|'unaccounted'} State
 *
 * @typedef {Record<State, string> & {prefix: string, sequence: string, since: ?string,
 *   ranges: {state: State, first: string, last: string, reason: ?string}[], more: boolean,
 *   complete: boolean, intact: boolean, problem: ?string, head: ?string, unsealed: string}} Audit
 *
 * @typedef {{name: string, driver: string, up: boolean, waiting: string, problem: ?string,
 *   schemaVersion: ?string, held: boolean, awaited: ?string}} Backend
 */

/**
 * @template T
 * @typedef {{current: string, size: string, total: string, records: T[]}} Page
 */

/** @typedef {import('./api.js').Params} Params */

/**
 * The parameters that name this very row, whatever has become of its prefix.
 * @type {(row: Sequence) => Params}
 */
export const byId = ({id, backend, tenant}) => ({id, backend, tenant: tenant ?? ''});

/** @type {(range: {first: string, last: string}) => bigint} */
export const sizeOf = ({first, last}) => BigInt(last) - BigInt(first) + 1n;

/** @type {(range: {first: string, last: string}, number: bigint) => boolean} */
export const covers = ({first, last}, number) => BigInt(first) <= number && number <= BigInt(last);

/**
 * How many numbers two ranges share.
 * @type {(a: {first: string, last: string}, b: {first: string, last: string}) => bigint}
 */
export function shared(a, b) {
  const first = BigInt(a.first) > BigInt(b.first) ? a.first : b.first;
  const last = BigInt(a.last) < BigInt(b.last) ? a.last : b.last;
  return BigInt(first) > BigInt(last) ? 0n : sizeOf({first, last});
}

/** @type {(first: string, last: string) => string} */
export const span = (first, last) => (first === last ? first : `${first} – ${last}`);
