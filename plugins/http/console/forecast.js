// Shows, while the user types, the code that a change to a sequence will lead to.

import {codeOf} from './code.js';
import {box, element, fill} from './dom.js';
import {checkbox} from './form.js';
import {roomOf} from './fullness.js';
import {counted, text} from './language.js';
import {notice} from './notice.js';

/** @typedef {import('./dom.js').Child} Child */
/** @typedef {import('./fullness.js').Counter & {prefix: string}} Counter */

/** @type {(label: string, code: string) => HTMLElement} */
export const sample = (label, code) =>
  box('sample', element('small', {}, label), element('output', {className: 'code'}, code));

/** @type {(before: ?Counter, after: Counter) => string|false} */
function warningOf(before, after) {
  const {left, stops} = roomOf(after);
  const same = after.sequence === before?.sequence && after.codeLength === before.codeLength;
  if (!same && left <= 0n) {
    return stops ? text.willBeExhausted : text.willWiden(after.codeLength);
  }
  return before !== null && Number(after.codeLength) < Number(before.codeLength) &&
    text.willNarrow(after.codeLength, counted(left));
}

/**
 * The next code. A surprising one comes with a warning, which must be ticked.
 * @type {(before: ?Counter, after: Counter) => Child[]}
 */
export function nextCode(before, after) {
  const {left, stops} = roomOf(after);
  const warning = warningOf(before, after);
  const code = codeOf(after.prefix, Number(after.codeLength), BigInt(after.sequence) + 1n);
  return [
    sample(text.nextCode, stops && left <= 0n ? text.noCode : code),
    warning && notice('warning', warning,
      checkbox(text.understood, {name: 'understood', required: true})),
  ];
}

/**
 * Keeps a forecast above a dialog's outcome.
 * @param {HTMLFormElement} form
 * @param {string[]} names the inputs that it depends on
 * @param {() => Child[]} foresee
 * @returns {() => void} brings it up to date after another change
 */
export function showForecast(form, names, foresee) {
  const node = element('div', {className: 'forecast stack', ariaLive: 'polite'});
  const refresh = () => fill(node, ...foresee());
  form.addEventListener('input', (event) => {
    if (names.includes(/** @type {HTMLInputElement} */ (event.target).name)) {
      refresh();
    }
  });
  form.querySelector('.outcome')?.before(node);
  refresh();
  return refresh;
}
