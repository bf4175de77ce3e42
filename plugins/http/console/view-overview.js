// What needs attention, over all backends: those that are held or down, and sequences running out.

import {remember} from './address.js';
import {allRows, listBackends} from './backends.js';
import {box, element, heading, option} from './dom.js';
import {labelled, onSearch, submitButton, valuesOf} from './form.js';
import {WARNING_PERCENT, fullness, outlook} from './fullness.js';
import {text} from './language.js';
import {notice} from './notice.js';
import {pagedTable} from './paged-table.js';
import {heldNotice} from './view-health.js';
import {sequenceColumns} from './view-sequences.js';

/** @typedef {import('./records.js').Sequence} Sequence */

const THRESHOLDS = ['50', '75', String(WARNING_PERCENT), '100'];

/**
 * The fullest first, which the server cannot sort by.
 * @type {(query: import('./api.js').Params) =>
 *   Promise<import('./paged-table.js').Result<Sequence>>}
 */
async function read({minFullness, current = '1', size = '25'}) {
  const backends = await listBackends();
  const {records, notes} = await allRows(backends, {minFullness});
  const troubles = [...backends.filter(({held}) => held).map(heldNotice), ...notes];
  const end = Number(current) * Number(size);
  return {
    current,
    size,
    total: String(records.length),
    records: records.sort((a, b) => Number(b.fullness) - Number(a.fullness))
      .slice(end - Number(size), end),
    notes: troubles.length > 0 ? troubles : [backends.every(({up}) => up) ?
      notice('good', text.allBackendsWell) : notice('bad', text.someBackendDown)],
  };
}

/** @type {(row: Sequence) => HTMLElement} */
const withOutlook = (row) => box('', fullness(row), element('small', {}, outlook(row)));

/** @type {import('./main.js').View} */
export async function overviewView(params) {
  const chosen = params.minFullness ?? String(WARNING_PERCENT);
  const form = element('form', {className: 'filters brief', role: 'search'},
    labelled(text.runningOut, element('select', {name: 'minFullness'},
      ...THRESHOLDS.map((percent) => option(percent, text.atLeastFull(percent), chosen)))),
    submitButton(text.refresh, ''));
  const table = pagedTable({
    read,
    columns: (reload) => sequenceColumns(true, reload).map(
      (column) => (column.cell === fullness ? {...column, cell: withOutlook} : column)),
    empty: (query) => text.nothingRunsOut(query.minFullness),
    onLoad: (query) => remember('overview', query),
  });
  onSearch(form, () => table.search(valuesOf(form)));
  table.search({...params, ...valuesOf(form)});
  return box('', heading(text.overview, text.overviewAbout), box('card', form, table.node));
}
