// The server's HTTP API. Every number travels as a string, since counters and ids have 64 bits.

import {language} from './language.js';

/**
 * @typedef {Record<string, string>} Params
 * @typedef {{id: string, prefix: string, seqName: ?string, sequence: string, codeLength: string,
 *   sort: ?string, remark: ?string, version: string, createTime: ?string, createBy: ?string,
 *   updateTime: ?string, updateBy: ?string, backend: string}} Sequence
 * @typedef {{id: string, kind: 'draw'|'jump'|'void', prefix: string, firstCode: string,
 *   lastCode: string, key: ?string, by: ?string, reason: ?string, time: string}} Entry
 * @typedef {{name: string, driver: string, up: boolean, waiting: string, problem: ?string}} Backend
 */

/**
 * @template T
 * @typedef {{current: string, size: string, total: string, records: T[]}} Page
 */

const TOKEN = 'micro-seq.token';

export class ApiError extends Error {
  /**
   * @param {string} error the server's name for it, or `unreachable`
   * @param {string} message
   */
  constructor(error, message) {
    super(message);
    this.error = error;
  }
}

/** @type {(failure: unknown, error: string) => boolean} */
export const isError = (failure, error) => failure instanceof ApiError && failure.error === error;

/** The token lives as long as the tab. */
export const token = {
  get: () => sessionStorage.getItem(TOKEN),
  set: (/** @type {string} */ secret) => sessionStorage.setItem(TOKEN, secret),
  forget: () => sessionStorage.removeItem(TOKEN),
};

/**
 * JSON.parse alone would round a number beyond 2^53, so numbers are quoted first.
 * @param {string} json
 * @returns {any}
 */
function parseExactly(json) {
  const stringOrNumber = /"(?:[^"\\]|\\.)*"|(-?\d[\d.eE+-]*)/g;
  return JSON.parse(json.replace(stringOrNumber, (all, number) => (number ? `"${all}"` : all)));
}

/**
 * Rejects only with an ApiError; a refused token also fires `unauthorized` on the window.
 * @param {'GET'|'POST'} method
 * @param {string} route
 * @param {Params} params
 * @param {(response: Response) => Promise<any>} read takes the result out of a good response
 * @returns {Promise<any>}
 */
async function call(method, route, params, read) {
  const form = new URLSearchParams(params);
  const url = `micro-seq/${route}${method === 'GET' ? `?${form}` : ''}`;
  const secret = token.get();
  let refusal;
  try {
    const response = await fetch(url, {
      method,
      headers: {'Accept-Language': language, ...(secret && {Authorization: `Bearer ${secret}`})},
      body: method === 'POST' ? form : null,
      cache: 'no-store',
    });
    if (response.ok) {
      return await read(response);
    }
    refusal = await response.json();
  } catch (cause) {
    throw new ApiError('unreachable', String(cause));
  }
  if (refusal.error === 'unauthorized') {
    dispatchEvent(new Event('unauthorized'));
  }
  throw new ApiError(refusal.error, refusal.msg);
}

/** @type {(response: Response) => Promise<any>} */
const readData = async (response) => parseExactly(await response.text()).data;

/** @type {(route: string, params?: Params) => Promise<any>} */
export const get = (route, params = {}) => call('GET', route, params, readData);

/** @type {(route: string, params: Params) => Promise<any>} */
export const post = (route, params) => call('POST', route, params, readData);

/** @type {(route: string, params: Params) => Promise<Blob>} */
export const getFile = (route, params) => call('GET', route, params, (reply) => reply.blob());
