// The list of sequences, of all backends or of one.

import {addressOf, nonEmpty, remember} from './address.js';
import {nullOn} from './api.js';
import {listBackends, pageOfRows} from './backends.js';
import {NAME_TEXT, SHORT_TEXT} from './checks.js';
import {openAdvance, openLimits} from './dialog-counter.js';
import {openCreate, openDelete, openEdit} from './dialog-sequence.js';
import {badge, box, button, element, heading, link, option} from './dom.js';
import {field, labelled, onSearch, setValues, submitButton, valuesOf} from './form.js';
import {fullness} from './fullness.js';
import {counted, text} from './language.js';
import {parse} from './lookup.js';
import {rowActions} from './menu.js';
import {pagedTable} from './paged-table.js';
import {may} from './session.js';
import {timeOf} from './time.js';

/** @typedef {import('./records.js').Sequence} Sequence */

/** @type {(row: Sequence, reload: () => void) => HTMLElement} */
function actions(row, reload) {
  const {prefix} = row;
  /** @type {(name: 'edit'|'advance'|'limits'|'delete', open: typeof openEdit) => Node|false} */
  const edit = (name, open) => may('edit') && button(text[name], () => open(row, reload), 'link');
  /** @type {(label: string, view: string) => HTMLElement} */
  const to = (label, view) => link(label, addressOf(view, {prefix, tenant: row.tenant ?? ''}));
  return rowActions({
    id: `menu-${row.backend}-${row.id}`,
    name: prefix,
    main: row.left === '0' && may('edit') ? edit('limits', openLimits) :
      to(may('draw') ? text.draw : text.preview, 'draw'),
    others: [
      row.ledger && to(text.ledger, 'ledger'),
      row.ledger && to(text.audit, 'audit'),
      edit('edit', openEdit),
      edit('advance', openAdvance),
      row.left !== '0' && edit('limits', openLimits),
    ],
    destructive: edit('delete', openDelete),
  });
}

/**
 * Where the prefix as typed finds nothing, tries it in plain characters, and then as a whole code.
 * @type {(backends: import('./records.js').Backend[], query: import('./api.js').Params) =>
 *   ReturnType<typeof pageOfRows>}
 */
async function find(backends, query) {
  const page = await pageOfRows(backends, query);
  if (page.total !== '0' || !query.prefix) {
    return page;
  }
  const plain = query.prefix.normalize('NFKC');
  if (plain !== query.prefix) {
    return find(backends, {...query, prefix: plain});
  }
  const parsed = await parse(plain).catch(nullOn('invalid', 'unavailable'));
  return parsed ? pageOfRows(backends, {...query, prefix: parsed.prefix}) : page;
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
    cell: ({prefix, seqName, remark, series, gapless}) => box('',
      seqName !== prefix ? seqName : series, gapless && badge('plain', text.fields.gapless),
      remark && element('small', {}, remark)),
  },
  {title: text.fields.sequence, className: 'number counter', cell: (row) => counted(row.sequence)},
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
    read: (query) => find(backends.filter(({name}) => name === (query.backend ?? name)), query),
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
