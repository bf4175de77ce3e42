// The columns of a ledger's table.

import {openRewind} from './dialog-counter.js';
import {openSettle} from './dialog-settle.js';
import {badge, box, button, element} from './dom.js';
import {counted, text} from './language.js';
import {rowActions} from './menu.js';
import {byId, covers, shared, sizeOf, span} from './records.js';
import {may} from './session.js';
import {timeOf} from './time.js';
import {voidedIn} from './voids.js';

/** @typedef {import('./dom.js').Child} Child */
/** @typedef {import('./records.js').Entry} Entry */

/**
 * An entry with what its cells need: its row, the voids and releases of its numbers, and the code
 * searched for, if any.
 * @typedef {Entry & {row: import('./records.js').Sequence, voids: Entry[], releases: Entry[],
 *   sought: string}} Shown
 */

const RANGES_IN_SIGHT = 5;

/** @type {Record<import('./records.js').Kind, import('./dom.js').Tone>} */
const TONES = {
  draw: 'plain', confirm: 'good', void: 'bad', jump: 'warning', rewind: 'warning', limit: 'plain',
  release: 'warning', seal: 'plain',
};

/** @type {(draw: Shown) => boolean} */
const isReleased = (draw) =>
  draw.releases.some((each) => BigInt(each.id) > BigInt(draw.id) && shared(each, draw) > 0n);

/** @type {(draw: Shown) => Child} */
const openNumbers = ({openRanges}) => element('small', {className: 'open-numbers'},
  text.openNumbers(openRanges.slice(0, RANGES_IN_SIGHT).map(({first, last}) => span(first, last))
    .concat(openRanges.length > RANGES_IN_SIGHT ? ['…'] : []).join(', ')));

/** @type {(entry: Shown) => bigint} */
const voidedOf = (entry) => (entry.kind === 'void' ? sizeOf(entry) :
  ['draw', 'confirm'].includes(entry.kind) ? voidedIn(entry, entry.voids) : 0n);

/** @type {(entry: Shown) => Child} */
function codes(entry) {
  const {firstCode, lastCode, first, last, voids} = entry;
  /** @type {(code: string, number: string) => HTMLElement} */
  const shown = (code, number) => element(
    voidedOf(entry) > 0n && [entry, ...voids].some(
      (each) => each.kind === 'void' && covers(each, BigInt(number))) ? 's' : 'span', {}, code);
  return firstCode === lastCode ? shown(firstCode, first) :
    box('range', shown(firstCode, first), ' – ', shown(lastCode, last));
}

/** @type {(entry: Shown) => Child} */
function state(entry) {
  const [size, voided, open] = [sizeOf(entry), voidedOf(entry), BigInt(entry.open ?? 0)];
  const names = {...text.states, ...(entry.row.gapless && {open: text.undecided})};
  /** @type {(name: import('./records.js').State, count: bigint) => Child} */
  const share = (name, count) => count > 0n && element('span', {className: `state ${name}`},
    count === size ? names[name] : `${names[name]} ${counted(count)}`);
  if (entry.kind === 'draw') {
    return isReleased(entry) ? box('states', share('released', size)) : box('states',
      share('open', open), share('confirmed', size - open - voided), share('voided', voided),
      open > 0n && open < size && openNumbers(entry));
  }
  return entry.kind === 'confirm' && share('voided', voided);
}

/**
 * The reason of a `limit` entry begins with the limits, as the API spells them.
 * @type {(reason: string) => string}
 */
const limitsInWords = (reason) =>
  reason.replace(/^max=(\S+) validUntil=(\S+) closed=(\w+)/, (_, max, validUntil, closed) => [
    max !== 'none' && `${text.fields.max} ${max}`,
    validUntil !== 'none' && `${text.fields.validUntil} ${validUntil}`,
    closed === 'true' && text.fields.closed,
  ].filter(Boolean).join(' · ') || text.noLimits);

/** @type {(entry: Shown) => Child} */
const note = ({kind, reason, ref, date}) => (reason || ref || date) &&
  box('', kind === 'limit' ? limitsInWords(reason ?? '') : reason ?? ref,
    kind === 'draw' && date && element('small', {className: 'time'}, text.dated(date)));

/** @type {(entry: Shown, reload: () => void) => Child} */
function actions(entry, reload) {
  const {row, sought} = entry;
  if (entry.kind === 'jump' && entry.last === row.sequence && may('edit')) {
    const before = String(BigInt(entry.first) - 1n);
    return button(text.rewind, () => openRewind(row, reload, before), 'link');
  }
  // Only its transaction decides a gapless draw that is still open.
  if (entry.kind !== 'draw' || !may('draw') || voidedOf(entry) === sizeOf(entry) ||
      (row.gapless && entry.open !== '0')) {
    return null;
  }
  // Of a batch, no code is offered but the one that was searched for.
  const code = sizeOf(entry) === 1n ? entry.firstCode : sought;
  const subject = {target: byId(row), code, draw: entry};
  /** @type {(kind: 'confirm'|'void') => HTMLElement} */
  const settle = (kind) => Object.assign(button(text[kind],
    () => openSettle(kind, subject, reload), 'link'), {id: `${kind}-${entry.id}`});
  return rowActions({
    id: `menu-${entry.id}`,
    name: span(entry.firstCode, entry.lastCode),
    main: entry.open !== '0' && settle('confirm'),
    others: [],
    destructive: settle('void'),
  });
}

/** @type {(reload: () => void) => import('./paged-table.js').Column<Shown>[]} */
export const entryColumns = (reload) => [
  {title: text.codes, className: 'lead code', cell: codes},
  {
    title: text.fields.kind,
    className: 'kind',
    cell: ({kind}) => badge(TONES[kind], text.kinds[kind]),
  },
  {title: text.stateNow, className: 'now', cell: state},
  {title: text.note, className: 'name', cell: note},
  {title: text.by, className: 'by', cell: (entry) => entry.by},
  {title: text.fields.key, className: 'code key wide', cell: (entry) => entry.key},
  {title: text.time, className: 'time', cell: (entry) => timeOf(entry.time)},
  {
    title: may('draw') ? text.actions : '',
    className: 'actions',
    cell: (entry) => actions(entry, reload),
  },
];
