// Sequences over all backends. The server lists one backend at a time.

import {get, getAll} from './api.js';
import {errorNotice} from './notice.js';
import {text} from './language.js';

/** @typedef {import('./api.js').Params} Params */
/** @typedef {import('./records.js').Backend} Backend */
/** @typedef {import('./records.js').Sequence} Sequence */

/** @returns {Promise<Backend[]>} */
export const listBackends = () => get('backend/list', {tenant: ''});

/**
 * Asks every backend. One that fails becomes a note, so that it hides nothing of the others.
 * @template T
 * @param {Backend[]} backends
 * @param {(backend: string) => Promise<T>} read
 * @returns {Promise<{answers: T[], notes: HTMLElement[]}>} rejects if all fail
 */
async function fromEach(backends, read) {
  const results = await Promise.allSettled(backends.map(({name}) => read(name)));
  const answers = results.flatMap((result) => (result.status === 'fulfilled' ? result.value : []));
  const notes = results.flatMap((result, index) => {
    if (result.status === 'rejected' && answers.length === 0) {
      throw result.reason;
    }
    return result.status === 'rejected' ?
      errorNotice(result.reason, text.backendLeftOut(backends[index].name)) : [];
  });
  return {answers, notes};
}

/**
 * Every row that `filters` select.
 * @type {(backends: Backend[], filters: Params) =>
 *   Promise<{records: Sequence[], notes: HTMLElement[]}>}
 */
export async function allRows(backends, filters) {
  const {answers, notes} = await fromEach(backends,
    async (backend) => ({rows: await getAll('sequence/page', {...filters, backend})}));
  return {records: answers.flatMap(({rows}) => rows), notes};
}

/**
 * One page of the backends' lists, laid end to end.
 * @type {(backends: Backend[], query: Params) =>
 *   Promise<import('./paged-table.js').Result<Sequence>>}
 */
export async function pageOfRows(backends, query) {
  const [current, size] = [Number(query.current) || 1, Number(query.size) || 10];
  /** @type {(backend: string, page: number) => Promise<import('./records.js').Page<Sequence>>} */
  const read = (backend, page) =>
    get('sequence/page', {...query, backend, current: String(page), size: String(size)});
  const {answers, notes} =
    await fromEach(backends, async (backend) => ({backend, first: await read(backend, 1)}));

  const records = [];
  let total = 0;
  for (const {backend, first} of answers) {
    let offset = Math.max((current - 1) * size - total, 0);
    // The wanted rows may straddle two of this backend's pages.
    while (records.length < size && offset < Number(first.total)) {
      const page = offset < size ? first : await read(backend, Math.floor(offset / size) + 1);
      records.push(...page.records.slice(offset % size));
      offset += size - offset % size;
    }
    total += Number(first.total);
  }
  return {
    current: String(current),
    size: String(size),
    total: String(total),
    records: records.slice(0, size),
    notes,
  };
}
