// Shows how much room the server says that a sequence has left.

import {serverNow} from './api.js';
import {box, element} from './dom.js';
import {counted, text} from './language.js';

/** @typedef {import('./records.js').Sequence} Sequence */

export const WARNING_PERCENT = 90;

/**
 * `left` says whether it has stopped. The limits only choose the word for that.
 * @type {(row: Sequence) => keyof typeof text.conditions|undefined}
 */
export function conditionOf({left, closed, validUntil, max, sequence, codeLength}) {
  if (left !== '0') {
    return max === null && sequence.length > Number(codeLength) ? 'widened' : undefined;
  }
  if (closed) {
    return 'closed';
  }
  return validUntil && validUntil < serverNow().slice(0, 10) ? 'expired' : 'exhausted';
}

/**
 * What lies ahead of the sequence, in a sentence or two.
 * @type {(row: Sequence) => string}
 */
export function outlook(row) {
  const condition = conditionOf(row);
  if (condition && row.left === '0') {
    return text.conditionHints[condition];
  }
  return [
    row.left !== null && text.leftThenStops(counted(row.left)),
    row.validUntil && text.drawsUntil(row.validUntil),
    condition && text.conditionHints[condition],
  ].filter(Boolean).join(' ') || text.neverStops;
}

/** @type {(row: Sequence) => HTMLElement} */
export function fullness(row) {
  const condition = conditionOf(row);
  const percent = Number(row.fullness);
  const tone = condition === 'closed' ? 'quiet' : row.left === '0' ? 'bad' :
    percent >= WARNING_PERCENT ? 'warning' : '';
  const node = box(`fullness ${tone}`,
    element('progress', {max: 100, value: percent, ariaLabel: text.fullness}),
    element('span', {}, condition ? text.conditions[condition] : `${percent}%`));
  node.title = outlook(row);
  return node;
}
