// Draws codes, and keeps in the browser the draws that are unfinished and those that are recent.

import {storageName} from './address.js';
import {ApiError, isError, postRepeatable, serverNow} from './api.js';
import {wantsTicket} from './explain.js';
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
 * @property {string} [claim] marks the latest attempt, in any tab, to get its codes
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
/** The keys of the draws that failed in this tab, and that Draw therefore repeats. */
const failed = new Set();

/** @returns {string} */
const randomText = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);

/** @type {(tenant: string) => string} */
const recentName = (tenant) => storageName(`recent ${JSON.stringify([caller?.name, tenant])}`);

/** @returns {boolean} */
const announce = () => dispatchEvent(new Event('draws'));

/**
 * Names the row of a draw, also once its series has moved on to the next period.
 * @type {(draw: Draw) => Params}
 */
export const rowOfDraw = ({target, time}) => (target.series ? {date: time, ...target} : target);

/** @type {(tenant?: string) => Drawn[]} the caller's, newest first */
export const recentDraws = (tenant = currentTenant()) =>
  JSON.parse(localStorage.getItem(recentName(tenant)) ?? '[]');

/** @type {(draws: Drawn[], tenant?: string) => void} */
function keepRecent(draws, tenant = currentTenant()) {
  try {
    localStorage.setItem(recentName(tenant), JSON.stringify(draws.slice(0, RECENT_DRAWS)));
  } catch (full) {
    return; // the codes must reach the screen all the same
  }
  announce();
}

/** @returns {void} */
export const clearRecent = () => keepRecent([]);

/**
 * Those of a draw's codes whose numbers are in `ranges`.
 * @param {Pick<Drawn, 'codes'|'size'>} drawn
 * @param {import('./records.js').Codes[]} anchors one that begins or ends in the draw tells its
 *   numbers, which are consecutive
 * @param {import('./records.js').Span[]} ranges
 * @returns {string[]}
 */
export function codesIn({codes, size}, anchors, ranges) {
  /** @type {(at: number) => bigint} */
  const offset = (at) => (at === codes.length - 1 ? BigInt(size) - 1n : BigInt(at));
  const known = anchors
    .flatMap((each) => [[each.firstCode, each.first], [each.lastCode, each.last]])
    .find(([code]) => codes.includes(code));
  const first = known && BigInt(known[1]) - offset(codes.indexOf(known[0]));
  return first ? codes.filter((_, at) => ranges.some((each) => covers(each, first + offset(at)))) :
    [];
}

/**
 * Marks the recent codes that have been voided. See codesIn().
 * @type {(anchors: import('./records.js').Codes[], voids: import('./records.js').Span[]) => void}
 */
export const markVoided = (anchors, voids) => keepRecent(recentDraws().map((drawn) =>
  ({...drawn, voided: [...new Set([...drawn.voided, ...codesIn(drawn, anchors, voids)])]})));

/** @returns {Draw[]} the caller's whose codes never arrived, in any tab; oldest first */
export const unfinishedDraws = () =>
  Object.entries(localStorage).filter(([name]) => name.startsWith(UNFINISHED))
    .map(([, json]) => JSON.parse(json))
    .filter(({key, by}) => by === caller?.name && !waiting.has(key))
    .sort((a, b) => a.time.localeCompare(b.time));

/** @type {(draw: Draw) => boolean} */
export const isUnfinished = ({key}) => localStorage.getItem(UNFINISHED + key) !== null;

/** @type {(draw: Draw) => void} */
export function forget({key}) {
  localStorage.removeItem(UNFINISHED + key);
  announce();
}

/**
 * Its key gets the same codes each time. A person has no transaction that could decide a gapless
 * draw, so that is confirmed at once.
 * @type {(draw: Draw) => Promise<string[]>}
 */
const send = ({key, target, size}) =>
  postRepeatable('sequence/generate', {...target, size, key}).catch((failure) => {
    if (!wantsTicket(failure)) {
      throw failure;
    }
    return postRepeatable('sequence/generate', {...target, size, key, confirm: 'true'});
  });

/**
 * Moves a draw from the unfinished to the recent ones. Two tabs may ask for its codes at once, and
 * each would pass them off as its own, so only the latest attempt gets them.
 * @param {Draw} draw
 * @param {() => boolean} isShown whether the user would still see the codes
 * @returns {Promise<?string[]>} null if they are not to be shown here
 */
export async function finish(draw, isShown) {
  const claimed = JSON.stringify({...draw, claim: randomText()});
  localStorage.setItem(UNFINISHED + draw.key, claimed);
  const codes = await send(draw).catch((failure) => {
    if (isError(failure, 'withdrawn')) {
      forget(draw);
    }
    throw failure;
  });
  if (!isShown() || localStorage.getItem(UNFINISHED + draw.key) !== claimed) {
    return null;
  }
  forget(draw);
  const {tenant} = draw.target;
  const kept = codes.length > CODES_KEPT ? [codes[0], codes[codes.length - 1]] : codes;
  keepRecent([{...draw, codes: kept, voided: []}, ...recentDraws(tenant)], tenant);
  return codes;
}

/** @type {(failure: unknown) => boolean} */
export const mayHaveDrawn = (failure) =>
  !(failure instanceof ApiError) || isError(failure, 'uncertain', 'unreachable', 'internal');

/** @type {(target: Params, size: string) => Pick<Draw, 'target'|'size'|'by'>} */
const requestOf = (target, size) =>
  ({target: {...target, tenant: currentTenant()}, size, by: caller?.name ?? null});

/** @type {(target: Params, size: string) => Draw|undefined} the one that this request repeats */
export const failedDraw = (target, size) =>
  unfinishedDraws().find((each) => failed.has(each.key) &&
    JSON.stringify({...each, ...requestOf(target, size)}) === JSON.stringify(each));

/**
 * A draw counts as unfinished from before it is sent until its outcome is known and can be shown.
 * After a failure, the same request takes that draw up again, so it leaves no gap.
 * @type {(target: Params, size: string, isShown: () => boolean) => Promise<?string[]>}
 */
export async function drawCodes(target, size, isShown) {
  const earlier = failedDraw(target, size);
  const draw = earlier ??
    {...requestOf(target, size), key: `console-${randomText()}`, time: serverNow()};
  waiting.add(draw.key);
  try {
    return await finish(draw, isShown);
  } catch (failure) {
    // A refusal says nothing of what an earlier attempt did.
    if (earlier || mayHaveDrawn(failure)) {
      failed.add(draw.key);
    } else {
      forget(draw);
    }
    throw failure;
  } finally {
    waiting.delete(draw.key);
    announce();
  }
}
