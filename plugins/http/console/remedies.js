// What will let a series draw again, where the server foresees a refusal.

import {post} from './api.js';
import {openLimits} from './dialog-counter.js';
import {openEdit} from './dialog-sequence.js';
import {obstacleIn} from './explain.js';
import {text} from './language.js';
import {rowOf} from './lookup.js';

/**
 * @typedef {object} Remedy
 * @property {string} label
 * @property {() => Promise<((done: () => void) => void)|void>} apply to call once the series is
 *   saved. It may return a dialog to open next.
 */

/**
 * @param {import('./records.js').Series & import('./records.js').Forecast} series
 * @param {string} tenant
 * @returns {?Remedy}
 */
export function remedyFor({name, refusalMessage}, tenant) {
  const {cause, prefix = '', sequence = ''} = obstacleIn(refusalMessage ?? '');
  /** @type {(label: string, route: string, params: import('./api.js').Params) => Remedy} */
  const sending = (label, route, params) =>
    ({label, apply: () => post(route, {...params, tenant}).then(() => {})});
  /** @type {(label: string, open: typeof openEdit) => Remedy} */
  const opening = (label, open) => ({
    label,
    apply: () => rowOf({prefix, tenant}).then((row) => (done) => open(row, done)),
  });
  switch (cause) {
  case 'passed':
    return sending(text.saveAndAdvance(prefix, sequence), 'sequence/advance', {prefix, sequence});
  case 'period':
    return sending(text.saveAndReopen, 'sequence/limit', {series: name, closed: 'none'});
  case 'limit':
    return opening(text.saveAndOpenLimits(prefix), openLimits);
  case 'width':
    return opening(text.saveAndWiden(prefix), openEdit);
  default:
    return null;
  }
}
