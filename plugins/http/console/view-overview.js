// What needs attention, over all tenants and backends: what has stopped, will stop, or is held.

import {findTroubles} from './attention.js';
import {listBackends} from './backends.js';
import {box, button, element, fill, heading, whenShown} from './dom.js';
import {latestInto} from './form.js';
import {fullness, outlook} from './fullness.js';
import {counted, text} from './language.js';
import {notice} from './notice.js';
import {table} from './paged-table.js';
import {heldNotice} from './view-health.js';
import {sequenceColumns} from './view-sequences.js';

/** @typedef {import('./records.js').Sequence} Sequence */

/** A first page must not flood a large server, so it asks before it reads more than this. */
const PAGES_UNASKED = 200;
const ROWS_SHOWN = 200;

/** @type {(label: string, count: number, tone: import('./dom.js').Tone) => HTMLElement} */
const tile = (label, count, tone) => box(`card padded tile ${count > 0 ? tone : ''}`,
  element('small', {}, label), element('strong', {}, counted(count)));

/** @type {(row: Sequence) => HTMLElement} */
const withOutlook = (row) => box('', fullness(row), element('small', {}, outlook(row)));

/** @type {(reload: () => void) => import('./paged-table.js').Column<Sequence>[]} */
function columns(reload) {
  const [prefix, ...others] = sequenceColumns(true, reload)
    .filter(({title}) => title !== text.fields.codeLength)
    .map((column) => (column.cell === fullness ? {...column, cell: withOutlook} : column));
  return [
    prefix, {title: text.fields.tenant, className: 'owner', cell: (row) => row.tenant}, ...others,
  ];
}

/** @type {import('./main.js').View} */
export async function overviewView() {
  const node = box('');
  let budget = PAGES_UNASKED;
  const readAll = () => {
    budget = Infinity;
    refresh();
  };

  /** @type {() => Promise<void>} */
  const refresh = latestInto(node, async () => {
    let pages = 0;
    const backends = await listBackends();
    const {rows, notes, isWhole} =
      await findTroubles(backends, () => node.isConnected && ++pages <= budget);
    /** @type {(concern: string) => number} */
    const count = (concern) => rows.filter((row) => row.concern === concern).length;
    const held = backends.filter((backend) => backend.held);
    const down = backends.filter((backend) => !backend.up && !backend.held);
    const isWell = isWhole && notes.length + held.length + down.length === 0;
    return box('stack',
      box('tiles',
        tile(text.concerns.stopped, count('stopped'), 'bad'),
        tile(text.concerns.soon, count('soon'), 'warning'),
        tile(text.concerns.held, held.length, 'bad'),
        tile(text.concerns.down, down.length, 'bad')),
      ...held.map(heldNotice),
      ...notes,
      !isWhole && notice('warning', text.overviewPartial, button(text.checkAll, readAll)),
      rows.length > 0 ? box('card results', table(columns(refresh), rows.slice(0, ROWS_SHOWN))) :
        isWell && box('card empty', text.allWell),
      rows.length > ROWS_SHOWN && element('small', {}, text.mostUrgent(counted(ROWS_SHOWN))));
  });

  fill(node, element('small', {}, text.checking));
  whenShown(node, refresh);
  return box('', heading(text.overview, text.overviewAbout, button(text.refresh, refresh)), node);
}
