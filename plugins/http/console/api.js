// The server's HTTP API. Every number travels as a string, since counters and ids have 64 bits.

import {currentAddress, nonEmpty, storageName} from './address.js';

/**
 * A request is for the address's tenant unless it has a `tenant`; an empty one means none.
 * @typedef {Record<string, string>} Params
 */

/** @typedef {{method: 'GET'|'POST', route: string, params: Params}} Call */

/** How long a request waits before the server is asked for a sign of life, and that for one. */
export const PATIENCE_MS = 2500;
export const LARGEST_PAGE = '1000';
const TOKEN = storageName('token');

/** How far the server's clock is ahead of the browser's. */
let clockOffset = 0;

/** @returns {string} the time by the server's clock, in RFC 3339 and UTC */
export const serverNow = () => new Date(Date.now() + clockOffset).toISOString();

export class ApiError extends Error {
  /**
   * @param {string} error the server's name for it, or `unreachable`
   * @param {string} message the server's own words, if it answered
   * @param {Call} call
   */
  constructor(error, message, call) {
    super(message);
    this.error = error;
    this.call = call;
  }
}

/** @type {(failure: unknown, ...errors: string[]) => boolean} */
export const isError = (failure, ...errors) =>
  failure instanceof ApiError && errors.includes(failure.error);

/**
 * For catch(): turns these errors into null, and throws the others on.
 * @type {(...errors: string[]) => (failure: unknown) => null}
 */
export const nullOn = (...errors) => (failure) => {
  if (!isError(failure, ...errors)) {
    throw failure;
  }
  return null;
};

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
 * @param {Call} call
 * @param {(response: Response) => Promise<any>} read takes the result out of a good response
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
async function send(call, read, signal) {
  const {method, route, params: {tenant = currentAddress().tenant, ...params}} = call;
  const form = new URLSearchParams({...params, ...nonEmpty({tenant})});
  const secret = token.get();
  let refusal;
  try {
    const response = await fetch(`micro-seq/${route}${method === 'GET' ? `?${form}` : ''}`, {
      method,
      // The server's English messages name the cause, which explain.js then puts in any language.
      headers: {'Accept-Language': 'en', ...(secret && {Authorization: `Bearer ${secret}`})},
      body: method === 'POST' ? form : null,
      cache: 'no-store',
      signal,
    });
    clockOffset = Date.parse(response.headers.get('Date') ?? '') - Date.now() || clockOffset;
    if (response.ok) {
      return await read(response);
    }
    refusal = await response.json();
  } catch (cause) {
    throw new ApiError('unreachable', '', call);
  }
  if (refusal.error === 'unauthorized') {
    dispatchEvent(new Event('unauthorized'));
  }
  // An error in another form is a proxy's, which cannot know what the server did.
  throw new ApiError((refusal.msg && refusal.error) || 'unreachable', refusal.msg ?? '', call);
}

/**
 * Like send(), but gives up on a server that hangs. A fixed time limit would not do, since an
 * audit or an export may rightly take long.
 * @type {(call: Call, read: (response: Response) => Promise<any>) => Promise<any>}
 */
function sendWatched(call, read) {
  const request = new AbortController();
  const watch = setInterval(() => {
    const silence = setTimeout(() => request.abort(), PATIENCE_MS);
    fetch('healthz', {signal: request.signal}).then(() => clearTimeout(silence), () => {});
  }, PATIENCE_MS);
  return send(call, read, request.signal).finally(() => clearInterval(watch));
}

/** @type {(response: Response) => Promise<any>} */
const readData = async (response) => parseExactly(await response.text()).data;

/** @type {(route: string, params?: Params) => Promise<any>} */
export const get = (route, params = {}) => sendWatched({method: 'GET', route, params}, readData);

/** @type {(route: string, params: Params) => Promise<Blob>} */
export const getFile = (route, params) =>
  sendWatched({method: 'GET', route, params}, (reply) => reply.blob());

/**
 * Waits as long as the connection lasts: a change may yet be made, and the user must learn of it.
 * @type {(route: string, params: Params) => Promise<any>}
 */
export const post = (route, params) => send({method: 'POST', route, params}, readData);

/**
 * For a request that is safe to give up and send again.
 * @type {(route: string, params: Params) => Promise<any>}
 */
export const postRepeatable = (route, params) =>
  sendWatched({method: 'POST', route, params}, readData);

/**
 * The answer or the error that a change would get. Nothing is stored.
 * @type {(route: string, params: Params) => Promise<any>}
 */
export const dryRun = (route, params) => postRepeatable(route, {...params, dryRun: 'true'});

/**
 * The records of all pages.
 * @type {(route: string, params?: Params) => Promise<any[]>}
 */
export async function getAll(route, params = {}) {
  const records = [];
  for (let current = 1; ; current++) {
    const page = await get(route, {...params, size: LARGEST_PAGE, current: String(current)});
    records.push(...page.records);
    if (page.records.length < Number(LARGEST_PAGE)) {
      return records;
    }
  }
}
