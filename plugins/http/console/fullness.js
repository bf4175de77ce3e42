// How much room a sequence has left, and what happens when it has none.

import {HIGHEST_COUNTER} from './checks.js';
import {box, element} from './dom.js';
import {counted, text} from './language.js';
import {today} from './time.js';

/** @typedef {import('./records.js').Sequence} Sequence */
/** @typedef {Pick<Sequence, 'sequence'|'codeLength'|'overflow'|'max'>} Counter */

export const WARNING_PERCENT = 90;

/** @type {(a: bigint, b: bigint) => bigint} */
const lesser = (a, b) => (a < b ? a : b);

/**
 * @param {Counter} counter
 * @returns {{left: bigint, stops: boolean}} the numbers left, below zero once past the last; and
 *   whether draws end there, or codes just grow
 */
export function roomOf({sequence, codeLength, overflow, max}) {
  // Another program may have stored any width; twenty digits outgrow every counter.
  const width = BigInt(Math.min(Math.max(Number(codeLength), 1), 20));
  const widest = lesser(10n ** width - 1n, HIGHEST_COUNTER);
  const refuses = overflow === 'refuse' || widest === HIGHEST_COUNTER;
  const highest = max === null ? widest : lesser(BigInt(max), refuses ? widest : HIGHEST_COUNTER);
  return {left: highest - BigInt(sequence), stops: refuses || max !== null};
}

/** @type {(row: Sequence) => keyof typeof text.conditions|undefined} */
function conditionOf(row) {
  const {left, stops} = roomOf(row);
  if (row.closed) {
    return 'closed';
  }
  if (row.validUntil && row.validUntil < today()) {
    return 'expired';
  }
  if (stops) {
    return left <= 0n ? 'exhausted' : undefined;
  }
  return left < 0n ? 'widened' : undefined;
}

/**
 * What lies ahead of the sequence, in a sentence.
 * @type {(row: Sequence) => string}
 */
export function outlook(row) {
  const condition = conditionOf(row);
  const {left, stops} = roomOf(row);
  return condition ? text.conditionHints[condition] :
    text[stops ? 'leftThenStops' : 'leftThenWidens'](counted(left));
}

/** @type {(row: Sequence) => HTMLElement} */
export function fullness(row) {
  const condition = conditionOf(row);
  const percent = Number(row.fullness);
  const tone = condition || percent >= 100 ? 'bad' : percent >= WARNING_PERCENT ? 'warning' : '';
  const node = box(`fullness ${tone}`,
    element('progress', {max: 100, value: percent, ariaLabel: text.fullness}),
    element('span', {}, condition ? text.conditions[condition] : `${percent}%`));
  node.title = outlook(row);
  return node;
}
