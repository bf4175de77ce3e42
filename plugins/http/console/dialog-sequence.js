// The dialogs that create, edit and delete a sequence.

import {nonEmpty} from './address.js';
import {dryRun, get, isError, nullOn, post} from './api.js';
import {changedNotice, changesOf, recheck} from './changes.js';
import {LONG_TEXT, NAME_TEXT, SHORT_TEXT, wholeNumber} from './checks.js';
import {openAdvance, openLimits, openRewind} from './dialog-counter.js';
import {detour, openDialog, withConsent} from './dialog.js';
import {box, element} from './dom.js';
import {isBeyondForce} from './explain.js';
import {nextCodeOf, showForecast} from './forecast.js';
import {checked, field, isReady, labelled, setValues, valuesOf} from './form.js';
import {text} from './language.js';
import {rowOf} from './lookup.js';
import {notice} from './notice.js';
import {byId} from './records.js';
import {followTenant, tenantField, tenantOf} from './tenants.js';
import {localTime} from './time.js';

/** @typedef {import('./api.js').Params} Params */
/** @typedef {import('./dialog.js').Outcome} Outcome */
/** @typedef {import('./records.js').Sequence} Sequence */

const FIELDS = /** @type {const} */ ([
  'prefix', 'seqName', 'sequence', 'codeLength', 'sort', 'remark',
]);
const CODE_FIELDS = ['prefix', 'sequence', 'codeLength'];

/** @returns {HTMLElement[]} */
function inputs() {
  const {fields} = text;
  return [
    box('row',
      field(fields.prefix, {...SHORT_TEXT, name: 'prefix', required: true}),
      field(fields.seqName, {...NAME_TEXT, name: 'seqName'})),
    box('row',
      field(fields.sequence, {...wholeNumber(0n), name: 'sequence', value: '0', required: true},
        text.sequenceHint),
      box('row narrow',
        field(fields.codeLength,
          {...wholeNumber(1n, 32n), name: 'codeLength', value: '4', required: true}),
        field(fields.sort, {...wholeNumber(-(2n ** 31n), 2n ** 31n - 1n), name: 'sort'}))),
    labelled(fields.remark, checked(element('textarea', {name: 'remark', rows: 2}), LONG_TEXT)),
  ];
}

/** @type {(form: HTMLFormElement, names: readonly string[]) => Params} */
const valuesIn = (form, names) =>
  Object.fromEntries(names.map((name) => [name, valuesOf(form)[name]]));

/** @type {(done: (created: ?Sequence) => void) => void} */
export function openCreate(done) {
  /** @type {?Sequence} */
  let created = null;
  const form = openDialog({
    title: text.newSequence,
    content: [...inputs(), tenantField()],
    verb: text.create,
    done: () => (created && followTenant(created.tenant ?? '')) || done(created),
    async submit() {
      if (!await forecast.agreed()) {
        return null;
      }
      const params = request();
      created = await post('sequence/create', params);
      return text.created(params.prefix);
    },
  });
  /** @returns {Params} */
  const request = () => ({...nonEmpty(valuesIn(form, FIELDS)), tenant: tenantOf(form)});
  const forecast = showForecast(form, [...CODE_FIELDS, 'tenant'], async () =>
    (isReady(form, ...FIELDS) ? nextCodeOf(null, await dryRun('sequence/create', request())) : []));
}

/** @type {(row: Sequence) => HTMLElement} */
function provenance(row) {
  /** @type {(label: string, time: ?string, by: ?string) => string} */
  const event = (label, time, by) =>
    (time ? `${label} ${localTime(time)}${by ? ` (${by})` : ''}` : '');
  const facts = [
    `${row.backend} #${row.id}`,
    event(text.createTime, row.createTime, row.createBy),
    event(text.updateTime, row.updateTime, row.updateBy),
  ];
  return element('small', {}, facts.filter(Boolean).join(' · '));
}

/** @type {(row: Sequence, changes: Params, done: () => void) => HTMLElement} */
const ledgerNotice = (row, {sequence}, done) =>
  notice('bad', text.keptByLedger(row.prefix), text.causes.ledgerKeeps(),
    sequence && text.rewindAdvice,
    sequence && detour(text.rewind, () => openRewind(row, done, sequence)));

/**
 * Why a change to the prefix or counter lost a race with draws, and what will work.
 * @type {(before: Sequence, now: Sequence, changes: Params, done: () => void) => HTMLElement}
 */
function busyNotice(before, now, changes, done) {
  const raises = !changes.prefix && BigInt(changes.sequence) > BigInt(now.sequence);
  if (now.ledger && !raises) {
    return ledgerNotice(now, changes, done);
  }
  return notice('warning', text.inUse(before.sequence, now.sequence),
    raises ? text.inUseRaise : text.inUseStop,
    raises ? detour(text.advance, () => openAdvance(now, done)) :
      detour(text.limits, () => openLimits(now, done)));
}

/** @type {(listed: Sequence, done: () => void) => void} */
export function openEdit(listed, done) {
  const row = {...listed};
  /** What each input held before the user touched it; an input may respell a line break. */
  let untouched = /** @type {Params} */ ({});
  const form = openDialog({
    title: text.editTitle(row.prefix),
    content: [...inputs(), provenance(row)],
    verb: text.save,
    done,
    submit: async () => (await forecast.agreed() ? withConsent(form, save) : null),
  });

  /** @type {(latest: Sequence, keep: Params) => void} */
  function show(latest, keep) {
    Object.assign(row, latest);
    setValues(form, Object.fromEntries(FIELDS.map((name) => [name, row[name] ?? ''])));
    untouched = valuesOf(form);
    setValues(form, keep);
  }

  /** @type {(changes: Params, force: Params) => Promise<Outcome>} */
  async function saveOverNewer(changes, force) {
    /** @type {[Sequence, ?Sequence]} */
    const [before, now] =
      [{...row}, await get('sequence/info', byId(row)).catch(nullOn('not_found'))];
    if (!now) {
      return notice('bad', text.gone(row.prefix), text.nothingDone);
    }
    const needsVersion = 'prefix' in changes || 'sequence' in changes;
    const clashes = FIELDS.some(
      (name) => before[name] !== now[name] && (name in changes || name === 'prefix'));
    if (!needsVersion && !clashes) {
      // Every draw raises the version, so a busy sequence could otherwise never be edited.
      await post('sequence/update', {...byId(row), ...changes, ...force});
      return text.saved(now.prefix);
    }
    show(now, changes);
    forecast.refresh();
    return needsVersion && BigInt(now.sequence) > BigInt(before.sequence) ?
      busyNotice(before, now, changes, done) :
      changedNotice(changesOf(FIELDS, before, now), text.staleAdvice);
  }

  /** @returns {Params} */
  function changed() {
    const values = valuesOf(form);
    // The server would take an empty number as no change.
    return Object.fromEntries(FIELDS.filter((name) => values[name] !== untouched[name])
      .map((name) => [name, values[name] || (name === 'sort' ? '0' : '')]));
  }

  /** @type {(force: Params) => Promise<Outcome>} */
  async function save(force) {
    const [values, changes] = [valuesOf(form), changed()];
    try {
      await post('sequence/update', {...byId(row), ...changes, ...force, version: row.version});
      return text.saved(values.prefix);
    } catch (failure) {
      if (isError(failure, 'stale_version', 'not_found')) {
        return saveOverNewer(changes, force);
      }
      if (isBeyondForce(failure) && row.ledger) {
        return ledgerNotice(row, changes, done);
      }
      throw failure;
    }
  }

  show(row, {});
  const forecast = showForecast(form, CODE_FIELDS, async () => {
    if (!isReady(form, ...FIELDS)) {
      return [];
    }
    const [changes, now] = [changed(), await rowOf(byId(row))];
    const version = nonEmpty({version: (changes.prefix || changes.sequence) && now.version});
    return nextCodeOf(now,
      await dryRun('sequence/update', {...byId(row), ...changes, ...version, force: 'true'}));
  });
}

/** @type {(listed: Sequence, done: () => void) => void} */
export function openDelete(listed, done) {
  const row = {...listed};
  const form = openDialog({
    title: text.deleteTitle(row.prefix),
    content: [element('p', {}, text.deleteAbout)],
    verb: text.delete,
    destructive: true,
    done,
    submit: () => withConsent(form, async (force) => {
      const changed = await recheck(row);
      if (changed) {
        return changed;
      }
      await post('sequence/delete', {...byId(row), ...force});
      return text.deleted(row.prefix);
    }),
  });
  showForecast(form, [],
    () => dryRun('sequence/delete', {...byId(row), force: 'true'}).then(() => []));
}
