// The ledger of one sequence.

import {addressOf, nonEmpty, remember} from './address.js';
import {get, getFile, nullOn} from './api.js';
import {allRows, listBackends} from './backends.js';
import {LONG_TEXT} from './checks.js';
import {openSettle} from './dialog-settle.js';
import {box, button, element, fill, heading, link, option} from './dom.js';
import {entryColumns} from './entries.js';
import {attempt, field, labelled, onSearch, submitButton, validate, valuesOf} from './form.js';
import {counted, text} from './language.js';
import {BARE_NUMBER, endsInNumber, findCode, rowOf, rowWithPrefix, withSeries} from './lookup.js';
import {errorNotice, notice} from './notice.js';
import {pagedTable} from './paged-table.js';
import {byId} from './records.js';
import {may} from './session.js';
import {seriesToPick, targetOf, targetPicker} from './target.js';
import {laterEntries} from './voids.js';

/** @typedef {import('./api.js').Params} Params */
/** @typedef {import('./entries.js').Shown} Shown */
/** @typedef {import('./records.js').Entry} Entry */
/** @typedef {import('./records.js').Sequence} Sequence */

/**
 * The row that a search is about, and the server's filters for it.
 * @typedef {{row: Sequence, filters: Params}} Search
 */

/** @type {(filters: Params) => Promise<Entry|undefined>} */
const anyEntry = async (filters) => (await get('ledger/page', {...filters, size: '1'})).records[0];

/**
 * What was typed is a code or a bare number of the chosen row, or else a code of any other row,
 * such as another year's.
 * @type {(query: Params) => Promise<?Search>} null if the query names no row
 */
async function locate({prefix, code, kind, key, from, to}) {
  const others = nonEmpty({key, from, to, ...(kind === 'open' ? {open: 'true'} : {kind})});
  /** @type {(row: Sequence, which: Params) => Search} */
  const within = (row, which) => ({row, filters: {...byId(row), ...others, ...which}});
  const chosen = prefix ? await rowWithPrefix(prefix) : null;
  if (!code) {
    return chosen && within(chosen, {});
  }
  /** @type {Params[]} */
  const readings = BARE_NUMBER.test(code) ? [{code}, {number: code}] : [{code}];
  for (const reading of readings) {
    if (chosen && await anyEntry({...byId(chosen), ...reading})) {
      return within(chosen, reading);
    }
  }
  const found = await findCode(code);
  return found ? within(found.row, {code: found.code}) : chosen && within(chosen, {code});
}

/** @type {(row: Sequence, query: Params) => HTMLElement} */
const caption = ({prefix, seqName, sequence, ledger}, query) =>
  box('caption',
    element('strong', {className: 'code'}, prefix),
    seqName !== prefix && seqName,
    element('small', {}, `${text.fields.sequence} ${counted(sequence)}`),
    query.prefix && query.prefix !== prefix && element('em', {}, text.foundElsewhere),
    ledger ? link(text.audit, addressOf('audit', {prefix})) :
      element('em', {}, text.keepsNoLedger));

/** @type {(query: Params) => Promise<import('./paged-table.js').Result<Shown>>} */
async function read(query) {
  const search = await locate(query);
  if (!search) {
    return {current: '1', size: '1', total: '0', records: []};
  }
  const {row, filters} = search;
  /** @type {import('./records.js').Page<Entry>} */
  const page =
    await get('ledger/page', {...filters, ...nonEmpty({current: query.current, size: query.size})});
  const voids = await laterEntries('void', byId(row), page.records);
  const releases = await laterEntries('release', byId(row), page.records);
  const sought = filters.code ?? (endsInNumber(row.prefix) ? filters.number : '') ?? '';
  const records = page.records.map((entry) => ({...entry, row, voids, releases, sought}));
  return {...page, records, notes: [caption(row, query)]};
}

/** @type {(query: Params) => string} */
function whyEmpty({prefix, code, kind, key, from, to}) {
  if (!prefix && (!code || BARE_NUMBER.test(code))) {
    return code ? text.numberNeedsSequence : text.ledgerEmpty;
  }
  if (kind || key || from || to) {
    return text.noMatch;
  }
  return code ? text.noEntryFor(code) : text.noEntries;
}

/**
 * A plain link could not carry the token, so the file is fetched and then handed to the browser.
 * @type {(search: Search) => Promise<void>}
 */
async function download({row, filters}) {
  const words = ['ledger', row.tenant, row.prefix.replace(/\{[^{}]*\}/g, '')].join('-');
  const href = URL.createObjectURL(await getFile('ledger/export', filters));
  element('a', {href, download: `${words.match(/[\p{L}\p{N}]+/gu)?.join('-')}.csv`}).click();
  URL.revokeObjectURL(href);
}

/**
 * The rows of a series to pick from. Fires `input` once they have come, which starts the search.
 * @type {(series: import('./records.js').Series, params: Params) => HTMLElement[]}
 */
function rowChoice({name}, {prefix}) {
  const choice = element('select', {name: 'prefix', ariaBusy: 'true'},
    prefix && option(prefix, prefix));
  const label = labelled(text.sequence, choice);
  listBackends().then((backends) => allRows(backends, {series: name})).then(({records, notes}) => {
    const prefixes = new Set([...records.map((row) => row.prefix), prefix].filter(Boolean));
    fill(choice, ...[...prefixes].map((each) => option(each, each, prefix)),
      prefixes.size === 0 && option('', text.noneYet));
    label.append(...notes);
    if (!prefix) {
      choice.dispatchEvent(new Event('input', {bubbles: true}));
    }
  }).catch((failure) => label.append(errorNotice(failure)))
    .finally(() => Object.assign(choice, {ariaBusy: null}));
  return [label];
}

/** @type {(params: Params) => HTMLElement[]} */
function filterInputs(params) {
  const {fields} = text;
  /** @type {(name: 'code'|'key'|'from'|'to', type: string, label?: string) => HTMLElement} */
  const filter = (name, type, label = fields[name]) =>
    field(label, {...LONG_TEXT, type, name, value: params[name] ?? ''});
  const kinds = Object.entries({'': text.all, ...text.kinds, 'open': text.stillOpen});
  return [
    box('together', filter('code', 'search', text.codeOrNumber), submitButton(text.search, '')),
    box('more',
      labelled(fields.kind, element('select', {name: 'kind'},
        ...kinds.map(([kind, label]) => option(kind, label, params.kind)))),
      filter('from', 'date'), filter('to', 'date'), filter('key', 'search')),
  ];
}

/** @type {import('./main.js').View} */
export async function ledgerView(given) {
  const {known, note} = await seriesToPick();
  // A link may name the row as a draw does: by series, date and variables.
  const named = given.series && !given.prefix &&
    await rowOf(targetOf(given)).catch(nullOn('not_found', 'invalid'));
  const params = named ? {...given, prefix: named.prefix} :
    Object.keys(given).length > 0 ? await withSeries(given) :
      nonEmpty({series: known.find(({ledger}) => ledger)?.name});

  const form = element('form', {className: 'filters', role: 'search'},
    targetPicker({known, params, inputsOf: rowChoice, optional: true}), ...filterInputs(params));
  const query = () => nonEmpty(valuesOf(form));
  const table = pagedTable({
    read,
    columns: entryColumns,
    empty: whyEmpty,
    onLoad: (loaded) => remember('ledger', loaded),
  });
  onSearch(form, () => table.search(query()));

  const outcome = box('outcome', note);
  /** @type {(label: string, act: (search: Search) => Promise<void>|void) => HTMLElement} */
  function action(label, act) {
    const node = button(label, () => validate(form) && attempt(node, outcome, async () => {
      const search = await locate(query());
      return search ? act(search) : notice('warning', whyEmpty(query()));
    }));
    return node;
  }
  /** @type {(kind: 'confirm'|'void') => (search: Search) => Promise<void>} */
  const settle = (kind) => async ({row, filters: {code, number}}) => {
    const draw = number ? await anyEntry({...byId(row), number, kind: 'draw'}) : undefined;
    const subject =
      {target: byId(row), code: endsInNumber(row.prefix) && draw ? number : code, draw};
    openSettle(kind, subject, table.reload);
  };

  table.search(nonEmpty({current: params.current, size: params.size, ...query()}));
  return box('',
    heading(text.ledger, text.ledgerAbout,
      may('draw') && action(text.confirmCode, settle('confirm')),
      may('draw') && action(text.voidCode, settle('void')),
      action(text.exportCsv, download)),
    outcome,
    box('card', form, table.node));
}
