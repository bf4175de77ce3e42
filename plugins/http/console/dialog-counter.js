// The dialogs that move or bound a counter: advance, rewind and limits.

import {nonEmpty} from './address.js';
import {post} from './api.js';
import {recheck} from './changes.js';
import {LONG_TEXT, wholeNumber} from './checks.js';
import {openDialog} from './dialog.js';
import {box, element} from './dom.js';
import {nextCode, showForecast} from './forecast.js';
import {checkbox, field, isReady, valuesOf} from './form.js';
import {outlook} from './fullness.js';
import {counted, text} from './language.js';
import {notice} from './notice.js';
import {byId} from './records.js';

/** @typedef {import('./api.js').Params} Params */
/** @typedef {import('./records.js').Sequence} Sequence */

/**
 * @param {Sequence} row
 * @param {(distance: bigint) => string|false} refusal of a move by so much
 * @returns {import('./form.js').Input}
 */
function newCounter(row, refusal) {
  const {check, ...number} = wholeNumber(0n);
  return {
    ...number,
    name: 'sequence',
    required: true,
    check: (value) => check?.(value) || refusal(BigInt(value) - BigInt(row.sequence)),
  };
}

/** @type {(form: HTMLFormElement, row: Sequence, say: (count: string) => string) => () => void} */
const forecastMove = (form, row, say) => showForecast(form, ['sequence'], () => {
  const {sequence} = valuesOf(form);
  if (!isReady(form, 'sequence')) {
    return [];
  }
  const distance = BigInt(sequence) - BigInt(row.sequence);
  return [
    ...nextCode(row, {...row, sequence}),
    element('small', {}, say(counted(distance < 0n ? -distance : distance))),
  ];
});

/** @type {(listed: Sequence, done: () => void) => void} */
export function openAdvance(listed, done) {
  const row = {...listed};
  const counter = newCounter(row, (distance) => distance <= 0n && text.notAbove(row.sequence));
  const form = openDialog({
    title: text.advanceTitle(row.prefix),
    content: [
      element('p', {}, text.advanceAbout(row.sequence)),
      field(text.advanceTo, counter),
      row.ledger && field(text.fields.reason, {...LONG_TEXT, name: 'reason'}, text.reasonHint),
    ],
    verb: text.advance,
    done,
    async submit() {
      const {sequence, reason} = valuesOf(form);
      const changed = await recheck(row, 'codeLength', 'max');
      if (changed || BigInt(row.sequence) >= BigInt(sequence)) {
        refresh();
        return changed ?? notice('warning', text.overtaken(row.sequence), text.nothingDone);
      }
      /** @type {Sequence} */
      const now = await post('sequence/advance', {...byId(row), ...nonEmpty({sequence, reason})});
      return text.standsAt(now.prefix, now.sequence);
    },
  });
  const refresh = forecastMove(form, row, text.skips);
}

/** @type {(listed: Sequence, done: () => void, offered?: string) => void} */
export function openRewind(listed, done, offered = '') {
  const row = {...listed};
  const counter = newCounter(row, (distance) => distance >= 0n && text.notBelow(row.sequence));
  const form = openDialog({
    title: text.rewindTitle(row.prefix),
    content: [
      element('p', {}, text.rewindAbout(row.sequence)),
      field(text.rewindTo, {...counter, value: offered}),
      field(text.fields.reason, {...LONG_TEXT, name: 'reason', required: true}, text.reasonHint),
    ],
    verb: text.rewind,
    done,
    async submit() {
      const {sequence, reason} = valuesOf(form);
      const changed = await recheck(row, 'sequence');
      if (changed) {
        refresh();
        return changed;
      }
      await post('ledger/rewind', {...byId(row), sequence, reason});
      return text.standsAt(row.prefix, sequence);
    },
  });
  const refresh = forecastMove(form, row, text.takesBack);
}

/** @type {(listed: Sequence, done: () => void) => void} */
export function openLimits(listed, done) {
  const row = {...listed};
  const form = openDialog({
    title: text.limitsTitle(row.prefix),
    content: [
      element('p', {}, text.limitsAbout(row.sequence)),
      box('row',
        field(text.fields.max, {...wholeNumber(0n), name: 'max', value: row.max ?? ''}),
        field(text.fields.validUntil,
          {type: 'date', name: 'validUntil', value: row.validUntil ?? ''})),
      checkbox(text.closedChoice, {name: 'closed', checked: row.closed}),
      row.ledger && field(text.fields.reason, {...LONG_TEXT, name: 'reason'}, text.reasonHint),
    ],
    verb: text.save,
    done,
    async submit() {
      const {max, validUntil, closed, reason} = valuesOf(form);
      const changed = await recheck(row, 'max', 'validUntil', 'closed');
      if (changed) {
        return changed;
      }
      await post('sequence/limit', {
        ...byId(row),
        max: max || 'none',
        validUntil: validUntil || 'none',
        closed: closed || 'false',
        ...nonEmpty({reason}),
      });
      return text.saved(row.prefix);
    },
  });
  showForecast(form, ['max', 'validUntil', 'closed'], () => {
    const {max, validUntil, closed} = valuesOf(form);
    const limited = {...row, max: max || null, validUntil, closed: Boolean(closed)};
    return [isReady(form, 'max') && box('sample', outlook(limited))];
  });
}
