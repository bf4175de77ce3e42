// Tells the user what has happened to a record since the screen loaded it.

import {get, nullOn} from './api.js';
import {element} from './dom.js';
import {text} from './language.js';
import {notice} from './notice.js';
import {byId} from './records.js';

/** @typedef {import('./records.js').Sequence} Sequence */
/** @typedef {keyof Sequence & keyof typeof text.fields} Field */

/** @type {(value: unknown) => string} */
const shown = (value) =>
  (typeof value === 'boolean' ? text[value ? 'yes' : 'no'] : String(value ?? '') || '—');

/** @type {(label: string, before: unknown, now: unknown) => string} */
export const change = (label, before, now) => `${label}: ${shown(before)} → ${shown(now)}`;

/** @type {(fields: readonly Field[], before: Sequence, now: Sequence) => string[]} */
export const changesOf = (fields, before, now) =>
  fields.filter((name) => before[name] !== now[name])
    .map((name) => change(text.fields[name], before[name], now[name]));

/** @type {(changes: string[], ...advice: import('./dom.js').Child[]) => HTMLElement} */
export const changedNotice = (changes, ...advice) =>
  notice('warning', text.errors.stale_version,
    element('ul', {}, ...changes.map((line) => element('li', {}, line))), ...advice);

/**
 * Reads a row again before an action that the server would apply to whatever it finds.
 * @param {Sequence} row brought up to date
 * @param {Field[]} fields those whose change should stop the action, beside prefix and name
 * @returns {Promise<?HTMLElement>} a notice, if the row is gone or no longer what the user saw
 */
export async function recheck(row, ...fields) {
  /** @type {?Sequence} */
  const now = await get('sequence/info', byId(row)).catch(nullOn('not_found'));
  if (!now) {
    return notice('bad', text.gone(row.prefix), text.nothingDone);
  }
  const changes = changesOf(['prefix', 'seqName', ...fields], row, now);
  Object.assign(row, now);
  return changes.length > 0 ? changedNotice(changes, text.checkAndRepeat(now.prefix)) : null;
}
