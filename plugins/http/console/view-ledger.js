// The ledger of one sequence.

import {nonEmpty, remember} from './address.js';
import {getFile} from './api.js';
import {openVoid} from './dialog-actions.js';
import {badge, box, button, element, fill, heading} from './dom.js';
import {attempt, field, onSubmit, submitButton, valuesOf} from './form.js';
import {text} from './language.js';
import {pagedTable} from './paged-table.js';
import {may} from './session.js';
import {targetInputs, targetOf} from './target.js';

/** @typedef {import('./api.js').Entry} Entry */
/** @typedef {import('./api.js').Params} Params */

const TONES = /** @type {const} */ ({draw: 'plain', jump: 'warning', void: 'bad'});

/** @type {(reload: () => void) => import('./paged-table.js').Column<Entry>[]} */
const columns = (reload) => [
  {
    title: text.codes,
    className: 'lead code',
    cell: ({firstCode, lastCode}) => (firstCode === lastCode ? firstCode :
      box('range', element('span', {}, `${firstCode} –`), ' ', element('span', {}, lastCode))),
  },
  {title: text.kind, className: 'kind', cell: ({kind}) => badge(TONES[kind], text.kinds[kind])},
  {title: text.reason, className: 'name', cell: (entry) => entry.reason},
  {title: text.by, className: '', cell: (entry) => entry.by},
  {title: text.key, className: 'code', cell: (entry) => entry.key},
  {title: text.time, className: 'time', cell: (entry) => entry.time.replace(/T(.*)Z/, ' $1')},
  {
    title: may('draw') ? text.actions : '',
    className: 'actions',
    cell: ({kind, prefix, firstCode}) => may('draw') && kind === 'draw' &&
      button(text.void, () => openVoid({prefix}, firstCode, reload), 'link'),
  },
];

/**
 * A plain link could not carry the token, so the file is fetched and then handed to the browser.
 * @type {(query: Params) => Promise<void>}
 */
async function download(query) {
  const href = URL.createObjectURL(await getFile('ledger/export', query));
  element('a', {href, download: `ledger-${query.prefix ?? query.series}.csv`}).click();
  URL.revokeObjectURL(href);
}

/** @type {import('./main.js').View} */
export async function ledgerView(params) {
  const form = element('form', {className: 'filters', role: 'search'},
    targetInputs(params),
    box('together',
      field(text.code, {type: 'search', name: 'code', value: params.code ?? ''}),
      field(text.key, {type: 'search', name: 'key', value: params.key ?? ''}),
      submitButton(text.search, '')));
  const table = pagedTable({
    route: 'ledger/page',
    columns,
    empty: (query) => (query.code || query.key ? text.noMatch : text.noEntries),
    onLoad: (query) => remember('ledger', query),
  });
  const filters = () => {
    const values = valuesOf(form);
    return {...targetOf(values), ...nonEmpty({code: values.code, key: values.key})};
  };
  const search = () => table.search(filters());
  onSubmit(form, search);

  const outcome = box('outcome');
  const exportButton = button(text.exportCsv,
    () => form.reportValidity() && attempt(exportButton, outcome, () => download(filters())));
  const voidCode = () =>
    form.reportValidity() && openVoid(targetOf(filters()), valuesOf(form).code, search);

  if (form.checkValidity()) {
    table.search(params);
  } else {
    fill(table.node, box('empty', text.ledgerEmpty));
  }
  return box('',
    heading(text.ledger, text.ledgerAbout,
      may('draw') && button(text.voidCode, voidCode), exportButton),
    outcome,
    box('card', form, table.node));
}
