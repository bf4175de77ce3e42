// Audits the sequences of a series and year, or one sequence.

import {nonEmpty, remember} from './address.js';
import {auditCard} from './audit-card.js';
import {allRows, listBackends} from './backends.js';
import {readPrefix} from './code.js';
import {box, element, fill, heading, option} from './dom.js';
import {isReady, labelled, onSearch, submitButton, valuesOf} from './form.js';
import {counted, text} from './language.js';
import {errorNotice, notice} from './notice.js';
import {rowOf, seriesToPick, targetPicker, variableInputs, varsOf, withSeries} from './target.js';

/** @typedef {import('./api.js').Params} Params */
/** @typedef {import('./records.js').Sequence} Sequence */
/** @typedef {import('./records.js').Series} Series */

const EVERY_YEAR = 'all';

/** @type {(series: Series, params: Params) => HTMLElement[]} */
const seriesInputs = (series, params) => [
  labelled(text.year, element('select', {name: 'year'}, params.year && option(params.year, ''))),
  ...variableInputs(series, params, text.all),
];

/**
 * The series' rows that the form selects. Also offers in it the years that have any.
 * @type {(series: Series, form: HTMLFormElement) =>
 *   Promise<{records: Sequence[], notes: HTMLElement[]}>}
 */
async function rowsOf(series, form) {
  const choice = /** @type {HTMLSelectElement} */ (form.elements.namedItem('year'));
  const {records, notes} = await allRows(await listBackends(), {series: series.name});
  const rows = records.map((row) => ({row, ...readPrefix(series, row.prefix)}));
  const years = [...new Set([...rows.map((each) => each.year), choice.value])]
    .flatMap((each) => (each && each !== EVERY_YEAR ? each : [])).sort().reverse();
  const thisYear = String(new Date().getFullYear());
  const year = choice.value || (years.includes(thisYear) ? thisYear : years[0] ?? EVERY_YEAR);
  fill(choice,
    ...years.map((each) => option(each, each, year)), option(EVERY_YEAR, text.all, year));

  const wanted = Object.entries(varsOf(valuesOf(form)));
  return {
    notes,
    records: rows.filter((each) => [EVERY_YEAR, each.year].includes(year) &&
      wanted.every(([name, value]) => each.vars?.[name] === value))
      .map(({row}) => row).sort((a, b) => a.prefix.localeCompare(b.prefix)),
  };
}

/**
 * Audits one row after the other, for as long as `list` is on show. A row that cannot be audited
 * counts against the verdict, and so does a backend that could not be asked for its rows.
 * @type {(list: HTMLElement, rows: Sequence[], notes: HTMLElement[], series?: string) =>
 *   Promise<void>}
 */
async function auditAll(list, rows, notes, series) {
  const verdict = box('verdict');
  fill(list, verdict, ...notes);
  let failed = 0;
  for (const [done, row] of rows.entries()) {
    fill(verdict, element('small', {}, text.auditing(counted(done + 1), counted(rows.length))));
    const {passed, card} = !row.ledger ?
      {passed: false, card: notice('warning', row.prefix, text.keepsNoLedger)} :
      await auditCard(row, series).catch(
        (failure) => ({passed: false, card: errorNotice(failure, row.prefix)}));
    if (!list.isConnected) {
      return;
    }
    failed += passed ? 0 : 1;
    list.append(card);
  }
  if (failed > 0 || notes.length > 0) {
    fill(verdict, notice('bad',
      failed > 0 ? text.auditFailed(counted(failed), counted(rows.length)) : text.auditPartial));
  } else {
    fill(verdict, rows.length > 0 ? notice('good', text.auditPassed(counted(rows.length))) :
      box('card empty', text.nothingToAudit));
  }
}

/** @type {import('./main.js').View} */
export async function auditView(params) {
  const {known, note} = await seriesToPick();
  const start = params.series || params.prefix ? withSeries(params, known) :
    nonEmpty({series: known.find(({ledger}) => ledger)?.name});
  const form = element('form', {className: 'card filters', role: 'search'},
    targetPicker({known, params: start, inputsOf: seriesInputs}), submitButton(text.audit, ''));
  const results = box('');

  /** @returns {Promise<void>} */
  async function audit() {
    const list = element('div', {className: 'stack', ariaBusy: 'true'});
    fill(results, list);
    const {series: name, prefix} = valuesOf(form);
    const series = known.find((each) => each.name === name);
    try {
      const {records, notes} = series ? await rowsOf(series, form) :
        {records: [await rowOf(name ? {series: name} : {prefix})], notes: []};
      if (list.isConnected) {
        remember('audit', valuesOf(form));
      }
      await auditAll(list, records, notes, series?.name);
    } catch (failure) {
      fill(list, errorNotice(failure));
    }
    list.ariaBusy = null;
  }

  onSearch(form, audit);
  if (isReady(form)) {
    audit();
  } else {
    fill(results, box('card empty', text.auditEmpty));
  }
  return box('', heading(text.audit, text.auditAbout), box('stack', note, form, results));
}
