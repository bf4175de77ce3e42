// Shows in a dialog, while the user types, what the server says that a change would lead to.

import {ApiError, isError} from './api.js';
import {box, element, fill} from './dom.js';
import {causeOf} from './explain.js';
import {afterPause, checkbox, validate} from './form.js';
import {text} from './language.js';
import {errorNotice, notice, serverWords} from './notice.js';

/** @typedef {import('./dom.js').Child} Child */
/** @typedef {import('./records.js').Forecast} Forecast */
/** @typedef {import('./records.js').Sequence} Sequence */

/**
 * @typedef {object} Forecaster
 * @property {() => Promise<unknown>} refresh
 * @property {() => Promise<boolean>} agreed asks the server once more, just before the change is
 *   sent. False if a box must first be ticked, or if the dialog was closed meanwhile.
 */

/** @type {(label: string, code: string) => HTMLElement} */
export const sample = (label, code) =>
  box('sample', element('small', {}, label), element('output', {className: 'code'}, code));

/**
 * A warning that must be ticked.
 * @type {(title: string, ...details: Child[]) => HTMLElement}
 */
export const caution = (title, ...details) => notice('warning', title, ...details,
  checkbox(text.understood, {name: 'understood', required: true}));

/**
 * The next code, or else why draws would be refused.
 * @param {Forecast} forecast
 * @param {boolean} isNews false if draws are refused already, so that no tick is needed
 * @param {Child} [remedy]
 * @returns {Child[]}
 */
export function nextCode({next, refusal, refusalMessage}, isNews, remedy) {
  const details = refusal ? [
    causeOf(new ApiError(refusal, refusalMessage ?? '', {method: 'GET', route: '', params: {}})),
    remedy,
    serverWords(refusalMessage),
  ] : [];
  return [
    sample(text.nextCode, next ?? text.noCode),
    refusal && (isNews ? caution(text.willStop, ...details) :
      notice('plain', text.staysStopped, ...details)),
  ];
}

/**
 * Like nextCode(), with a warning too if the codes would change their length.
 * @type {(before: ?Sequence, after: Sequence & Forecast) => Child[]}
 */
export function nextCodeOf(before, after) {
  const moves = after.sequence !== before?.sequence || after.codeLength !== before.codeLength;
  const widens = moves && after.max === null && Number(after.fullness) >= 100;
  const narrows = before !== null && Number(after.codeLength) < Number(before.codeLength);
  return [
    ...nextCode(after, before?.left !== '0'),
    after.next && (widens || narrows) &&
      caution(text[widens ? 'willWiden' : 'willNarrow'](after.codeLength)),
  ];
}

/** @type {(node: HTMLElement) => [string, HTMLInputElement][]} each box, by what it agrees to */
const boxesIn = (node) => [...node.querySelectorAll('input')].map((input) =>
  [`${input.name} ${input.closest('.notice')?.firstChild?.textContent}`, input]);

/**
 * Keeps a forecast above a dialog's outcome. A tick lasts while its warning and the inputs do.
 * @param {HTMLFormElement} form
 * @param {?string[]} names the inputs that it depends on; null for all
 * @param {() => Promise<Child[]>} foresee
 * @returns {Forecaster}
 */
export function showForecast(form, names, foresee) {
  const node = element('div', {className: 'forecast stack', ariaLive: 'polite'});
  let calls = 0;
  let shown = '';

  /** @returns {Promise<unknown>} the server's refusal of the change itself, if any */
  async function refresh() {
    const mine = ++calls;
    let failure;
    node.ariaBusy = 'true';
    const latest = box('', ...await foresee().catch((caught) => {
      failure = caught;
      return [box('refused', errorNotice(caught))];
    }));
    if (mine === calls) {
      const ticked = boxesIn(node).filter(([, input]) => input.checked).map(([key]) => key);
      boxesIn(latest).forEach(([key, input]) => (input.checked = ticked.includes(key)));
      // Redrawing what has not changed would drop the focus, and swallow a click.
      if (latest.textContent !== shown) {
        shown = latest.textContent ?? '';
        fill(node, ...latest.children);
      }
      node.ariaBusy = null;
    }
    return failure;
  }

  let edits = 0;
  let pending = false;
  const later = afterPause(() => pending && form.isConnected && refresh());
  form.addEventListener('input', ({target}) => {
    const input = /** @type {HTMLInputElement} */ (target);
    if (!input.closest('.forecast, .outcome') && (!names || names.includes(input.name))) {
      [calls, edits, pending, node.ariaBusy] = [calls + 1, edits + 1, true, 'true'];
      boxesIn(node).forEach(([, each]) => (each.checked = false));
      later();
    }
  });
  form.querySelector('.outcome')?.before(node);
  refresh();

  return {
    refresh,
    async agreed() {
      const before = edits;
      pending = false;
      const failure = await refresh();
      // The change itself would meet any other refusal too, and its caller explains those.
      if (isError(failure, 'unreachable', 'unavailable', 'busy', 'contention', 'internal')) {
        throw failure;
      }
      return edits === before && form.isConnected && validate(form);
    },
  };
}
