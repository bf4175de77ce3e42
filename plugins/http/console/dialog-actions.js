// The short dialogs: advance, delete and void.

import {nonEmpty} from './address.js';
import {post} from './api.js';
import {openDialog, withConsent} from './dialog.js';
import {element} from './dom.js';
import {WHOLE_NUMBER, field, valuesOf} from './form.js';
import {text} from './language.js';
import {toast} from './notice.js';

/** @typedef {import('./api.js').Params} Params */
/** @typedef {import('./api.js').Sequence} Sequence */

/** @type {(row: Sequence, done: () => void) => void} */
export function openAdvance(row, done) {
  openDialog({
    title: text.advanceTitle(row.prefix),
    content: [
      element('p', {}, text.advanceAbout(row.sequence)),
      field(text.advanceTo, {...WHOLE_NUMBER, name: 'sequence', required: true}),
      field(text.reason, {name: 'reason'}, text.reasonHint),
    ],
    verb: text.advance,
    async submit(form) {
      /** @type {Sequence} */
      const now = await post('sequence/advance', {prefix: row.prefix, ...nonEmpty(valuesOf(form))});
      toast(text.advanced(now.prefix, now.sequence));
      done();
    },
  });
}

/** @type {(row: Sequence, done: () => void) => void} */
export function openDelete(row, done) {
  openDialog({
    title: text.deleteTitle(row.prefix),
    content: [element('p', {}, text.deleteAbout)],
    verb: text.delete,
    destructive: true,
    submit: (form) => withConsent(form, async (force) => {
      await post('sequence/delete', {id: row.id, backend: row.backend, ...force});
      toast(text.deleted(row.prefix));
      done();
    }),
  });
}

/**
 * @param {Params} target the prefix or series that the code came from
 * @param {string} code offered in the input
 * @param {() => void} [done]
 * @returns {void}
 */
export function openVoid(target, code, done) {
  openDialog({
    title: text.voidTitle(target.prefix ?? target.series),
    content: [
      element('p', {}, text.voidAbout),
      field(text.code, {name: 'code', value: code, required: true}),
      field(text.reason, {name: 'reason', required: true}),
    ],
    verb: text.void,
    destructive: true,
    async submit(form) {
      /** @type {import('./api.js').Entry} */
      const entry = await post('ledger/void', {...target, ...valuesOf(form)});
      toast(text.voided(entry.firstCode));
      done?.();
    },
  });
}
