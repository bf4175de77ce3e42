// Draws codes, and keeps in the browser the draws that are unfinished and those that are recent.

import {storageName} from './address.js';
import {isError, postRepeatable} from './api.js';
import {numberIn} from './code.js';
import {covers} from './records.js';
import {caller, currentTenant} from './session.js';

/** @typedef {import('./api.js').Params} Params */

/**
 * @typedef {object} Draw
 * @property {string} key its idempotency key
 * @property {Params} target with `tenant`, which is empty for none
 * @property {string} size
 * @property {?string} by the token's name
 * @property {string} time
 */

/**
 * Of a very large draw, `codes` holds only the first and the last.
 * @typedef {Draw & {codes: string[], voided: string[]}} Drawn
 */

const UNFINISHED = storageName('unfinished ');
const RECENT_DRAWS = 10;
/** So that ten draws of the longest codes fit into the browser's storage. */
const CODES_KEPT = 1000;

/** The keys of the draws that this tab is waiting for. */
const waiting = new Set();

/** @type {(by: ?string|undefined) => string} */
const recentName = (by) => storageName(`recent ${JSON.stringify([by, currentTenant()])}`);

/** @returns {boolean} */
const announce = () => dispatchEvent(new Event('draws'));

/**
 * Names the row of a draw, also once its series has moved on to the next period.
 * @type {(draw: Draw) => Params}
 */
export const rowOfDraw = ({target, time}) => (target.series ? {date: time, ...target} : target);

/** @returns {Drawn[]} the caller's, for the current tenant, newest first */
export const recentDraws = () => JSON.parse(localStorage.getItem(recentName(caller?.name)) ?? '[]');

/** @type {(draws: Drawn[]) => void} */
function keepRecent(draws) {
  localStorage.setItem(recentName(caller?.name), JSON.stringify(draws.slice(0, RECENT_DRAWS)));
  announce();
}

/** @returns {void} */
export const clearRecent = () => keepRecent([]);

/**
 * Marks the recent codes that these entries void.
 * @type {(voids: import('./records.js').Entry[]) => void}
 */
export function markVoided(voids) {
  /** @type {(code: string) => boolean} */
  const isVoided = (code) =>
    voids.some((entry) => covers(entry, numberIn(entry.prefix, code) ?? 0n));
  keepRecent(recentDraws().map((drawn) => ({
    ...drawn,
    voided: drawn.codes.filter((code) => drawn.voided.includes(code) || isVoided(code)),
  })));
}

/** @returns {Draw[]} whose codes never arrived, in any tab and for any user; oldest first */
export const unfinishedDraws = () =>
  Object.entries(localStorage).filter(([name]) => name.startsWith(UNFINISHED))
    .map(([, json]) => JSON.parse(json))
    .filter(({key}) => !waiting.has(key))
    .sort((a, b) => a.time.localeCompare(b.time));

/** @type {(draw: Draw) => void} */
export function forget({key}) {
  localStorage.removeItem(UNFINISHED + key);
  announce();
}

/** @type {(draw: Draw, codes: string[]) => void} */
function keep(draw, codes) {
  if (draw.target.tenant === currentTenant() && draw.by === caller?.name) {
    const kept = codes.length > CODES_KEPT ? [codes[0], codes[codes.length - 1]] : codes;
    const others = recentDraws().filter(({key}) => key !== draw.key);
    keepRecent([{...draw, codes: kept, voided: []}, ...others]);
  }
}

/**
 * Sends a draw, for the first time or again: its key gets the same codes each time.
 * @type {(draw: Draw) => Promise<string[]>}
 */
export async function send(draw) {
  const {key, target, size} = draw;
  const codes = await postRepeatable('sequence/generate', {...target, size, key});
  keep(draw, codes);
  return codes;
}

/**
 * A draw counts as unfinished from before it is sent until its outcome is known and can be shown.
 * The same request again takes that draw up, so it leaves no gap.
 * @type {(target: Params, size: string, isShown: () => boolean) => Promise<string[]>}
 */
export async function drawCodes(target, size, isShown) {
  const request = {target: {...target, tenant: currentTenant()}, size, by: caller?.name ?? null};
  const earlier = unfinishedDraws().find(
    (each) => JSON.stringify({...each, ...request}) === JSON.stringify(each));
  const draw = earlier ?? {
    ...request,
    key: `console-${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36)}`,
    time: new Date().toISOString(),
  };
  localStorage.setItem(UNFINISHED + draw.key, JSON.stringify(draw));
  waiting.add(draw.key);
  try {
    const codes = await send(draw);
    if (isShown()) {
      forget(draw);
    }
    return codes;
  } catch (failure) {
    // A refusal says nothing of what an earlier attempt did.
    if (!earlier && !isError(failure, 'uncertain', 'unreachable')) {
      forget(draw);
    }
    throw failure;
  } finally {
    waiting.delete(draw.key);
    announce();
  }
}
