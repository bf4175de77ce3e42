// The dialog that closes a series' year, or opens it again.

import {nonEmpty} from './address.js';
import {post} from './api.js';
import {LONG_TEXT} from './checks.js';
import {openDialog} from './dialog.js';
import {element} from './dom.js';
import {caution} from './forecast.js';
import {field, valuesOf} from './form.js';
import {counted, text} from './language.js';
import {nameOf} from './target.js';

/**
 * @param {object} spec
 * @param {import('./api.js').Params} spec.target the series, and any values
 * @param {string} spec.year
 * @param {string[]} spec.dates one in each of the year's periods
 * @param {boolean} spec.closes false to open it again
 * @param {bigint} spec.open how many of its numbers are neither confirmed nor voided
 * @param {() => void} done
 * @returns {void}
 */
export function openYear({target, year, dates, closes, open}, done) {
  const verb = text[closes ? 'closeYear' : 'reopenYear'](year);
  openDialog({
    title: `${verb} · ${nameOf(target)}`,
    content: [
      element('p', {}, text[closes ? 'closeAbout' : 'reopenAbout'](year)),
      field(text.fields.reason, {...LONG_TEXT, name: 'reason'}, text.reasonHint),
      closes && caution(text.willStop, open > 0n && text.leftOpen(counted(open))),
    ],
    verb,
    destructive: closes,
    done,
    async submit(form) {
      const reason = nonEmpty({reason: valuesOf(form).reason});
      for (const date of dates) {
        await post('sequence/limit', {...target, ...reason, date, closed: String(closes)});
      }
      return text[closes ? 'closedYear' : 'reopenedYear'](year);
    },
  });
}
