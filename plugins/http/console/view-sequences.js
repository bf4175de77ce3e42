// The list of sequences on one backend.

import {addressOf, nonEmpty, remember} from './address.js';
import {get} from './api.js';
import {openAdvance, openDelete} from './dialog-actions.js';
import {openCreate, openEdit} from './dialog-sequence.js';
import {box, button, element, heading} from './dom.js';
import {field, labelled, onSubmit, submitButton, valuesOf} from './form.js';
import {fullness} from './fullness.js';
import {text} from './language.js';
import {pagedTable} from './paged-table.js';
import {may} from './session.js';

/** @typedef {import('./api.js').Sequence} Sequence */

const TYPING_PAUSE_MS = 200;

/** @type {(row: Sequence, reload: () => void) => HTMLElement} */
function actions(row, reload) {
  /** @type {(view: string, label: string) => HTMLElement} */
  const link = (view, label) => element('a', {href: addressOf(view, {prefix: row.prefix})}, label);
  /** @type {(name: 'edit'|'advance'|'delete', open: typeof openEdit) => HTMLElement|false} */
  const edit = (name, open) => may('edit') &&
    Object.assign(button(text[name], () => open(row, reload), 'link'), {id: `${name}-${row.id}`});
  return element('div', {role: 'group', ariaLabel: row.prefix},
    link('draw', may('draw') ? text.draw : text.preview),
    link('ledger', text.ledger),
    edit('edit', openEdit),
    edit('advance', openAdvance),
    edit('delete', openDelete));
}

/** @type {(reload: () => void) => import('./paged-table.js').Column<Sequence>[]} */
const columns = (reload) => [
  {title: text.prefix, className: 'lead code', cell: (row) => row.prefix},
  {
    title: text.seqName,
    className: 'name',
    cell: (row) => box('', row.seqName, row.remark && element('small', {}, row.remark)),
  },
  {title: text.sequence, className: 'number counter', cell: (row) => row.sequence},
  {title: text.codeLength, className: 'number', cell: (row) => row.codeLength},
  {title: text.fullness, className: '', cell: fullness},
  {title: text.updateTime, className: 'time wide', cell: (row) => row.updateTime ?? row.createTime},
  {title: text.actions, className: 'actions', cell: (row) => actions(row, reload)},
];

/** @type {import('./main.js').View} */
export async function sequencesView(params) {
  /** @type {import('./api.js').Backend[]} */
  const backends = await get('backend/list');
  const backend = element('select', {name: 'backend'}, ...backends.map(({name, up}) =>
    element('option', {value: name, selected: name === params.backend},
      up ? name : `${name} (${text.down})`)));
  /** @type {(name: 'prefix'|'seqName') => HTMLElement} */
  const filter = (name) => field(text[name],
    {type: 'search', name, value: params[name] ?? '', placeholder: text.contains});
  const form = element('form', {className: 'filters', role: 'search'},
    labelled(text.backend, backend),
    box('together', filter('prefix'), filter('seqName'), submitButton(text.search, '')));
  const table = pagedTable({
    route: 'sequence/page',
    columns,
    empty: (query) => (query.prefix || query.seqName ? text.noMatch : text.noSequences),
    onLoad: (query) => remember('sequences', query),
  });

  let typing = 0;
  const search = () => {
    clearTimeout(typing);
    table.search(nonEmpty(valuesOf(form)));
  };
  onSubmit(form, search);
  backend.onchange = search;
  form.oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(search, TYPING_PAUSE_MS);
  };
  // The rules choose a new sequence's backend, which need not be the one on show.
  const create = () => openCreate((created) => {
    form.reset();
    backend.value = created.backend;
    search();
  });

  table.search({...params, backend: backend.value});
  return box('',
    heading(text.sequences, text.sequencesAbout,
      may('edit') && button(text.newSequence, create, 'primary')),
    box('card', form, table.node));
}
