// How much of its width a sequence has used.

import {box, element} from './dom.js';
import {text} from './language.js';

const HIGHEST_COUNTER = 2n ** 63n - 1n;
const COUNTER_DIGITS = String(HIGHEST_COUNTER).length;
const WARNING_PERCENT = 90;

/** @type {(row: import('./api.js').Sequence) => HTMLElement} */
export function fullness({sequence, codeLength}) {
  const width = Math.max(Number(codeLength), 1);
  const highest = width < COUNTER_DIGITS ? 10n ** BigInt(width) - 1n : HIGHEST_COUNTER;
  const left = highest - BigInt(sequence);
  // Rounded down, so that 100% means that no number is left.
  const percent = Number((BigInt(sequence) * 100n) / highest);
  const tone = left <= 0n ? 'bad' : percent >= WARNING_PERCENT ? 'warning' : '';
  const node = box(`fullness ${tone}`,
    element('progress', {max: 100, value: percent, ariaLabel: text.fullness}),
    element('span', {}, left < 0n ? text.widened : `${percent}%`));
  node.title = left < 0n ? text.widenedHint : text.numbersLeft(left.toLocaleString());
  return node;
}
