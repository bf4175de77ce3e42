// Audits a series' year, or one sequence.

import {nonEmpty, remember} from './address.js';
import {get, nullOn} from './api.js';
import {auditCard} from './audit-card.js';
import {allRows, listBackends} from './backends.js';
import {openYear} from './dialog-year.js';
import {box, button, element, fill, heading, option, whenShown} from './dom.js';
import {isReady, labelled, onSearch, submitButton, valuesOf} from './form.js';
import {counted, text} from './language.js';
import {rowWithPrefix} from './lookup.js';
import {errorNotice, notice} from './notice.js';
import {byId} from './records.js';
import {currentTenant, may} from './session.js';
import {seriesToPick, targetOf, targetPicker, variableInputs} from './target.js';
import {currentYear, datesIn, hasYears} from './years.js';

/** @typedef {import('./api.js').Params} Params */
/** @typedef {import('./records.js').Audit} Audit */
/** @typedef {import('./records.js').Sequence} Sequence */
/** @typedef {import('./records.js').Series} Series */
/** @typedef {{row: Sequence, audit: Audit}} Audited */

const EVERY_YEAR = 'all';
const YEARS_OFFERED = 12;
const STATES_TO_SETTLE = /** @type {const} */ (['open', 'released', 'lost', 'unaccounted']);

/** @type {(series: Series, params: Params) => import('./dom.js').Child[]} */
function seriesInputs(series, params) {
  const chosen = /^(\d{4}|all)$/.test(params.year) ? params.year : String(currentYear(series));
  const years = Array.from({length: YEARS_OFFERED}, (_, at) => `${currentYear(series) + 1 - at}`);
  return [
    hasYears(series) && labelled(text.year, element('select', {name: 'year'},
      ...[...new Set([...years, chosen, EVERY_YEAR])].map(
        (year) => option(year, year === EVERY_YEAR ? text.all : year, chosen)))),
    ...variableInputs(series, params, text.all),
  ];
}

/** @type {(row: Sequence) => Promise<Audited>} */
const auditRow = async (row) => ({row, audit: await get('ledger/audit', byId(row))});

/**
 * Every sequence that a series has used on these dates, under any pattern.
 * @type {(target: Params, dates: string[], isWanted: () => boolean) => Promise<Audited[]>}
 */
async function auditDates(target, dates, isWanted) {
  /** @type {Map<string, Audited>} */
  const found = new Map();
  for (const date of dates) {
    const answer = isWanted() &&
      await get('ledger/audit', {...target, date}).catch(nullOn('not_found'));
    for (const audit of answer ? answer.sequences : []) {
      found.set(audit.prefix, {audit, row: await rowWithPrefix(audit.prefix)});
    }
  }
  return [...found.values()];
}

/**
 * Every sequence of a series. A backend that cannot be asked adds to `notes`.
 * @type {(target: Params, notes: HTMLElement[], isWanted: () => boolean) => Promise<Audited[]>}
 */
async function auditEverything(target, notes, isWanted) {
  const rows = await allRows(await listBackends(), target);
  notes.push(...rows.notes);
  const all = [];
  for (const row of rows.records.reverse()) {
    if (isWanted()) {
      all.push(await auditRow(row));
    }
  }
  return all;
}

/** @type {(all: Audited[], state: import('./records.js').State) => bigint} */
const total = (all, state) => all.reduce((sum, {audit}) => sum + BigInt(audit[state]), 0n);

/** @type {(all: Audited[], isPartial: boolean) => HTMLElement} */
function verdict(all, isPartial) {
  const failed = all.filter(({row, audit}) => !row.ledger || !audit.complete || !audit.intact);
  const kept = all.filter(({row}) => row.ledger);
  const counts = STATES_TO_SETTLE.filter((state) => total(kept, state) > 0n)
    .map((state) => `${text.states[state]}: ${counted(total(kept, state))}`).join(' · ');
  if (failed.length > 0 || isPartial) {
    return notice('bad', failed.length === 0 ? text.auditPartial :
      text.auditFailed(counted(failed.length), counted(all.length)), counts);
  }
  if (all.length === 0) {
    return box('card empty', text.nothingToAudit);
  }
  const isSettled = total(all, 'open') === 0n;
  return notice(isSettled ? 'good' : 'warning',
    text[isSettled ? 'auditPassed' : 'auditOpen'](counted(all.length)), counts);
}

/** @type {import('./main.js').View} */
export async function auditView(params) {
  const {known, note} = await seriesToPick();
  const start = params.series || params.prefix ? params :
    nonEmpty({series: known.find(({ledger}) => ledger)?.name});
  const form = element('form', {className: 'card filters', role: 'search'},
    targetPicker({known, params: start, inputsOf: seriesInputs}), submitButton(text.audit, ''));
  const results = box('');
  const closing = box('buttons');

  /** @type {(target: Params, year: string, dates: string[], all: Audited[]) => void} */
  function offerClosing(target, year, dates, all) {
    /** @type {(closes: boolean) => HTMLElement} */
    const offer = (closes) => button(text[closes ? 'closeYear' : 'reopenYear'](year),
      () => openYear({target, year, dates, closes, open: total(all, 'open')}, audit));
    // A year without a sequence may be closed or not, and only a draw would tell.
    fill(closing, (all.length === 0 || all.some(({row}) => row.closed)) && offer(false),
      (all.length === 0 || all.some(({row}) => !row.closed)) && offer(true));
  }

  /** @returns {Promise<void>} */
  async function audit() {
    const list = element('div', {className: 'stack', ariaBusy: 'true'},
      element('small', {}, text.auditing));
    fill(results, list);
    fill(closing);
    const values = valuesOf(form);
    const {series: name, year = EVERY_YEAR} = values;
    const target = {...targetOf(values), tenant: currentTenant()};
    const series = known.find((each) => each.name === name);
    const dates = series && year !== EVERY_YEAR ? datesIn(series, year) : null;
    // The input drops the white space at the end of a prefix that a link has given.
    const prefix = values.prefix === start.prefix?.trim() ? start.prefix : values.prefix;
    const isWanted = () => list.isConnected;
    /** @type {HTMLElement[]} */
    const notes = [];
    try {
      const all = dates ? await auditDates(target, dates, isWanted) :
        name ? await auditEverything(target, notes, isWanted) :
          [await auditRow(await rowWithPrefix(prefix))];
      if (!isWanted()) {
        return;
      }
      remember('audit', {...values, prefix});
      fill(list, box('verdict', verdict(all, notes.length > 0)), ...notes);
      for (const {row, audit: answer} of all) {
        list.append(!row.ledger ? notice('warning', row.prefix, text.keepsNoLedger) :
          await auditCard(row, answer, name));
      }
      if (dates && may('define') && isWanted()) {
        offerClosing(target, year, dates, all);
      }
    } catch (failure) {
      fill(list, errorNotice(failure));
    }
    list.ariaBusy = null;
  }

  onSearch(form, audit);
  if (isReady(form)) {
    whenShown(results, audit);
  } else {
    fill(results, box('card empty', text.auditEmpty));
  }
  return box('',
    heading(text.audit, text.auditAbout, closing), box('stack', note, form, results));
}
