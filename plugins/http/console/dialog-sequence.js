// The dialogs that create and edit a sequence.

import {nonEmpty} from './address.js';
import {get, isError, post} from './api.js';
import {openDialog, withConsent} from './dialog.js';
import {box, element} from './dom.js';
import {WHOLE_NUMBER, field, labelled, valuesOf} from './form.js';
import {text} from './language.js';
import {notice, toast} from './notice.js';

/** @typedef {import('./api.js').Params} Params */
/** @typedef {import('./api.js').Sequence} Sequence */

const FIELDS = /** @type {const} */ ([
  'prefix', 'seqName', 'sequence', 'codeLength', 'sort', 'remark',
]);

/** @typedef {typeof FIELDS[number]} Field */

/** @returns {HTMLElement[]} */
function inputs() {
  const number = {...WHOLE_NUMBER, required: true};
  return [
    box('row',
      field(text.prefix, {name: 'prefix', required: true}),
      field(text.seqName, {name: 'seqName'})),
    box('row',
      field(text.sequence, {...number, name: 'sequence', value: '0'}, text.sequenceHint),
      box('row narrow',
        field(text.codeLength, {...number, name: 'codeLength', value: '4'}),
        field(text.sort, {name: 'sort', pattern: '-?[0-9]+', value: '0'}))),
    labelled(text.remark, element('textarea', {name: 'remark', rows: 2})),
  ];
}

/** @type {(done: (created: Sequence) => void) => void} */
export function openCreate(done) {
  openDialog({
    title: text.newSequence,
    content: inputs(),
    verb: text.create,
    async submit(form) {
      /** @type {Sequence} */
      const created = await post('sequence/create', nonEmpty(valuesOf(form)));
      toast(text.created(created.prefix));
      done(created);
    },
  });
}

/** @type {(row: Sequence) => HTMLElement} */
function provenance(row) {
  /** @type {(label: string, time: ?string, by: ?string) => string} */
  const event = (label, time, by) => (time ? `${label} ${time}${by ? ` (${by})` : ''}` : '');
  const facts = [
    `${row.backend} #${row.id}`,
    event(text.createTime, row.createTime, row.createBy),
    event(text.updateTime, row.updateTime, row.updateBy),
  ];
  return element('small', {}, facts.filter(Boolean).join(' · '));
}

/** @type {(moved: Field[], before: Sequence, now: Sequence) => HTMLElement} */
const staleNotice = (moved, before, now) =>
  notice('warning', text.errors.stale_version,
    element('ul', {}, ...moved.map((name) =>
      element('li', {}, `${text[name]}: ${before[name] || '—'} → ${now[name] || '—'}`))),
    text.staleAdvice);

/** @type {(opened: Sequence, done: () => void) => void} */
export function openEdit(opened, done) {
  let row = opened;
  /** What each input held before the user touched it; an input may respell a line break. */
  const untouched = /** @type {Params} */ ({});
  const form = openDialog({
    title: text.editTitle(row.prefix),
    content: [...inputs(), provenance(row)],
    verb: text.save,
    submit: () => withConsent(form, save),
  });
  /** @type {(name: Field) => HTMLInputElement} */
  const input = (name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));

  /** @type {(latest: Sequence, keep: Params) => void} */
  function show(latest, keep) {
    row = latest;
    for (const name of FIELDS) {
      input(name).value = row[name] ?? '';
      untouched[name] = input(name).value;
      input(name).value = keep[name] ?? untouched[name];
    }
  }

  /** @type {(force: Params) => Promise<HTMLElement|void>} */
  async function save(force) {
    const edited = FIELDS.filter((name) => input(name).value !== untouched[name]);
    const changes = Object.fromEntries(edited.map((name) => [name, input(name).value]));
    const which = {id: row.id, backend: row.backend};
    const update = {...which, ...changes, ...force};
    try {
      await post('sequence/update', {...update, version: row.version});
    } catch (failure) {
      if (!isError(failure, 'stale_version')) {
        throw failure;
      }
      const [before, now] = [row, /** @type {Sequence} */ (await get('sequence/info', which))];
      const moved = FIELDS.filter((name) => before[name] !== now[name]);
      if (edited.some((name) => ['prefix', 'sequence', ...moved].includes(name))) {
        show(now, changes);
        return staleNotice(moved, before, now);
      }
      // Every draw raises the version, so a busy sequence could otherwise never be edited.
      await post('sequence/update', update);
    }
    toast(text.saved(input('prefix').value));
    done();
  }

  show(row, {});
}
