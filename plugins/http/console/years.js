// The server audits and closes the period that a date lies in. This names the dates for a year.

import {serverNow} from './api.js';
import {dateFieldsOf} from './pattern.js';

/** @typedef {import('./records.js').Series} Series */

const THURSDAY = 4;

/** From the shortest period to the longest, each with the fields that print it. */
const PERIODS = Object.entries({
  hourly: /HH/, daily: /dd|DDD/, weekly: /ww/, monthly: /MM/, quarterly: /Q/, yearly: /y/,
});

/** @type {(series: Series) => string} */
const restartOf = (series) => series.restart ??
  PERIODS.find(([, field]) => field.test(dateFieldsOf(series).join()))?.[0] ?? 'never';

/** @type {(series: Series) => string} the month and day on which its year begins */
const yearStart = (series) =>
  (dateFieldsOf(series).some((name) => name.startsWith('f')) && series.yearStarts) || '01-01';

/**
 * A year of hours would take too many requests.
 * @type {(series: Series) => boolean}
 */
export const hasYears = (series) => !['never', 'hourly'].includes(restartOf(series));

/** @type {(series: Series) => number} a fiscal year goes by the year in which it begins */
export const currentYear = (series) =>
  Number(serverNow().slice(0, 4)) - (serverNow().slice(5, 10) < yearStart(series) ? 1 : 0);

/** @type {(series: Series, year: string) => string[]} a day in each of that year's periods */
export function datesIn(series, year) {
  const [first, end] = [0, 1].map((later) =>
    new Date(`${String(Number(year) + later).padStart(4, '0')}-${yearStart(series)}`));
  /** @type {Date[]} */
  const days = [];
  for (const day = new Date(first); day < end; day.setUTCDate(day.getUTCDate() + 1)) {
    days.push(new Date(day));
  }
  /** @type {Record<string, (day: Date, at: number) => boolean>} */
  const picks = {
    daily: () => true,
    weekly: (day) => day.getUTCDay() === THURSDAY,
    monthly: (day) => day.getUTCDate() === 15,
    quarterly: (_, at) => at % 91 === 45,
    // A pattern that also prints the calendar year has two periods in one fiscal year.
    yearly: (_, at) =>
      (yearStart(series) === '01-01' ? at === 182 : [0, days.length - 1].includes(at)),
  };
  return days.filter(picks[restartOf(series)]).map((day) => day.toISOString().slice(0, 10));
}
