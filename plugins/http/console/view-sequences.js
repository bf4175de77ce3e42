// The list of sequences, of all backends or of one.

import {addressOf, nonEmpty, remember} from './address.js';
import {listBackends, pageOfRows} from './backends.js';
import {NAME_TEXT, SHORT_TEXT} from './checks.js';
import {openAdvance, openLimits} from './dialog-counter.js';
import {openCreate, openDelete, openEdit} from './dialog-sequence.js';
import {box, button, element, heading, link, option} from './dom.js';
import {field, labelled, onSearch, setValues, submitButton, valuesOf} from './form.js';
import {fullness} from './fullness.js';
import {text} from './language.js';
import {pagedTable} from './paged-table.js';
import {may} from './session.js';
import {timeOf} from './time.js';

/** @typedef {import('./records.js').Sequence} Sequence */

/** @type {(row: Sequence, reload: () => void) => HTMLElement} */
function actions(row, reload) {
  const {prefix} = row;
  /** @type {(name: 'edit'|'advance'|'limits'|'delete', open: typeof openEdit) => Node|false} */
  const edit = (name, open) => may('edit') &&
    Object.assign(button(text[name], () => open(row, reload), 'link'),
      {id: `${name}-${row.backend}-${row.id}`});
  return element('div', {role: 'group', ariaLabel: prefix},
    row.ledger && link(text.ledger, addressOf('ledger', {prefix})),
    link(may('draw') ? text.draw : text.preview, addressOf('draw', {prefix})),
    edit('edit', openEdit),
    edit('advance', openAdvance),
    edit('limits', openLimits),
    edit('delete', openDelete));
}

/**
 * @param {boolean} withBackend
 * @param {() => void} reload
 * @returns {import('./paged-table.js').Column<Sequence>[]}
 */
export const sequenceColumns = (withBackend, reload) => [
  {title: text.fields.prefix, className: 'lead code', cell: (row) => row.prefix},
  {
    title: text.fields.seqName,
    className: 'name',
    // A sequence that nobody has named is called after its prefix.
    cell: ({prefix, seqName, remark}) =>
      box('', seqName !== prefix && seqName, remark && element('small', {}, remark)),
  },
  {title: text.fields.sequence, className: 'number counter', cell: (row) => row.sequence},
  {title: text.fields.codeLength, className: 'number', cell: (row) => row.codeLength},
  {title: text.fullness, className: '', cell: fullness},
  {
    title: withBackend ? text.fields.backend : text.updateTime,
    className: withBackend ? 'place' : 'time wide',
    cell: (row) => (withBackend ? row.backend : timeOf(row.updateTime ?? row.createTime)),
  },
  {title: text.actions, className: 'actions', cell: (row) => actions(row, reload)},
];

/** @type {import('./main.js').View} */
export async function sequencesView(params) {
  const backends = await listBackends();
  const several = backends.length > 1;
  /** @type {(name: 'prefix'|'seqName', input: import('./form.js').Input) => HTMLElement} */
  const filter = (name, input) => field(text.fields[name],
    {...input, type: 'search', name, value: params[name] ?? '', placeholder: text.contains});
  const form = element('form', {className: 'filters', role: 'search'},
    several && labelled(text.fields.backend, element('select', {name: 'backend'},
      option('', text.all),
      ...backends.map(({name, up}) =>
        option(name, up ? name : `${name} (${text.down})`, params.backend)))),
    box('together',
      filter('prefix', SHORT_TEXT), filter('seqName', NAME_TEXT), submitButton(text.search, '')));
  const table = pagedTable({
    read: (query) =>
      pageOfRows(backends.filter(({name}) => name === (query.backend ?? name)), query),
    columns: (reload) => sequenceColumns(several, reload),
    empty: (query) => (query.backend ? text.noMatchOn(query.backend) :
      text[query.prefix || query.seqName ? 'noMatch' : 'noSequences']),
    onLoad: (query) => remember('sequences', query),
  });
  const search = () => table.search(nonEmpty(valuesOf(form)));
  onSearch(form, search);

  // The rules choose a new sequence's backend, and it is first only in that backend's list.
  const create = () => openCreate((created) => {
    if (created) {
      const wanted = {prefix: '', seqName: '', ...(several && {backend: created.backend})};
      setValues(form, wanted);
    }
    search();
  });

  table.search(nonEmpty({current: params.current, size: params.size, ...valuesOf(form)}));
  return box('',
    heading(text.sequences, text.sequencesAbout,
      may('edit') && button(text.newSequence, create, 'primary')),
    box('card', form, table.node));
}
