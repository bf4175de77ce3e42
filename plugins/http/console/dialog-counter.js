// The dialogs that move or bound a counter: advance, rewind and limits.

import {nonEmpty} from './address.js';
import {dryRun, post} from './api.js';
import {recheck} from './changes.js';
import {LONG_TEXT, wholeNumber} from './checks.js';
import {openDialog} from './dialog.js';
import {box, element} from './dom.js';
import {nextCode, nextCodeOf, showForecast} from './forecast.js';
import {checkbox, field, isReady, valuesOf} from './form.js';
import {outlook} from './fullness.js';
import {counted, text} from './language.js';
import {rowOf} from './lookup.js';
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

/** @type {(listed: Sequence, done: () => void) => void} */
export function openAdvance(listed, done) {
  const row = {...listed};
  const counter = newCounter(row, (distance) => distance <= 0n && text.notAbove(row.sequence));
  const form = openDialog({
    title: text.advanceTitle(row.prefix),
    content: [
      element('p', {}, text.advanceAbout(counted(row.sequence))),
      field(text.advanceTo, counter),
      row.ledger && field(text.fields.reason, {...LONG_TEXT, name: 'reason'}, text.reasonHint),
    ],
    verb: text.advance,
    done,
    async submit() {
      const {sequence, reason} = valuesOf(form);
      const changed = await recheck(row, 'codeLength', 'max');
      if (changed || BigInt(row.sequence) >= BigInt(sequence)) {
        forecast.refresh();
        return changed ?? notice('warning', text.overtaken(row.sequence), text.nothingDone);
      }
      if (valuesOf(form).sequence !== sequence || !await forecast.agreed()) {
        return null;
      }
      /** @type {Sequence} */
      const now = await post('sequence/advance', {...byId(row), ...nonEmpty({sequence, reason})});
      return text.standsAt(now.prefix, now.sequence);
    },
  });
  const forecast = showForecast(form, ['sequence'], async () => {
    if (!isReady(form, 'sequence')) {
      return [];
    }
    const [now, after] = await Promise.all([
      rowOf(byId(row)),
      dryRun('sequence/advance', {...byId(row), sequence: valuesOf(form).sequence}),
    ]);
    const skipped = counted(BigInt(after.sequence) - BigInt(now.sequence));
    return [...nextCodeOf(now, after), element('small', {}, text.skips(skipped))];
  });
}

/** @type {(listed: Sequence, done: () => void, offered?: string) => void} */
export function openRewind(listed, done, offered = '') {
  const row = {...listed};
  const counter = newCounter(row, (distance) => distance >= 0n && text.notBelow(row.sequence));
  const form = openDialog({
    title: text.rewindTitle(row.prefix),
    content: [
      element('p', {}, text.rewindAbout(counted(row.sequence))),
      field(text.rewindTo, {...counter, value: offered}),
      field(text.fields.reason, {...LONG_TEXT, name: 'reason', required: true}, text.reasonHint),
    ],
    verb: text.rewind,
    done,
    async submit() {
      const {sequence, reason} = valuesOf(form);
      const changed = await recheck(row, 'sequence');
      if (changed) {
        forecast.refresh();
        return changed;
      }
      await post('ledger/rewind', {...byId(row), sequence, reason});
      return text.standsAt(row.prefix, sequence);
    },
  });
  const forecast = showForecast(form, ['sequence'], async () => [
    isReady(form, 'sequence') && element('small', {},
      text.takesBack(counted(BigInt(row.sequence) - BigInt(valuesOf(form).sequence)))),
  ]);
}

/** @type {(listed: Sequence, done: () => void) => void} */
export function openLimits(listed, done) {
  const row = {...listed};
  const form = openDialog({
    title: text.limitsTitle(row.prefix),
    content: [
      element('p', {}, text.limitsAbout(counted(row.sequence))),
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
      const changed = await recheck(row, 'max', 'validUntil', 'closed');
      if (changed || !await forecast.agreed()) {
        return changed;
      }
      await post('sequence/limit', request());
      return text.saved(row.prefix);
    },
  });

  /** @returns {Params} */
  function request() {
    const {max, validUntil, closed, reason} = valuesOf(form);
    return {
      ...byId(row),
      max: max || 'none',
      validUntil: validUntil || 'none',
      // Sent unchanged, it would open a period that the sequence's series has closed.
      ...(Boolean(closed) !== row.closed && {closed: closed || 'false'}),
      ...nonEmpty({reason}),
    };
  }

  const forecast = showForecast(form, ['max', 'validUntil', 'closed'], async () => {
    if (!isReady(form, 'max', 'validUntil')) {
      return [];
    }
    const after = await dryRun('sequence/limit', request());
    return [
      ...nextCode(after, row.left !== '0'), after.next && element('small', {}, outlook(after)),
    ];
  });
}
