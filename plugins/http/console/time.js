// Times as the user's clock shows them, labelled with their zone.

import {element} from './dom.js';

const MINUTE_MS = 60000;

/**
 * The wall-clock time here, as 2026-08-30 18:00:00.
 * @type {(moment: Date) => string}
 */
const wallClock = (moment) =>
  new Date(moment.getTime() - moment.getTimezoneOffset() * MINUTE_MS)
    .toISOString().slice(0, 19).replace('T', ' ');

/**
 * @param {string} utc in RFC 3339, or as 2026-08-30 10:00:00
 * @returns {string} as 2026-08-30 18:00:00 UTC+8
 */
export function localTime(utc) {
  const moment = new Date(utc.replace(/ (.*)/, 'T$1Z'));
  if (Number.isNaN(moment.getTime())) {
    return utc; // other programs write to the same tables
  }
  const ahead = -moment.getTimezoneOffset();
  const [hours, minutes] = [Math.floor(Math.abs(ahead) / 60), Math.abs(ahead) % 60];
  const offset = `${ahead < 0 ? '-' : '+'}${hours}${minutes ? `:${minutes}` : ''}`;
  return `${wallClock(moment)} UTC${ahead ? offset : ''}`;
}

/** @type {(utc: ?string) => ?HTMLElement} */
export const timeOf = (utc) => (utc ? element('time', {}, localTime(utc)) : null);
