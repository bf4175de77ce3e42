// The audit of one sequence.

import {addressOf, nonEmpty} from './address.js';
import {LARGEST_PAGE, get} from './api.js';
import {copyButton} from './copy.js';
import {badge, box, element, link} from './dom.js';
import {breachOf} from './explain.js';
import {attempt, field, onSubmit, submitButton, valuesOf} from './form.js';
import {counted, text} from './language.js';
import {notice, serverWords} from './notice.js';
import {numberLine, stretchesOf} from './number-line.js';
import {table} from './paged-table.js';
import {byId, sizeOf, span} from './records.js';

/** @typedef {import('./api.js').Params} Params */
/** @typedef {import('./records.js').Audit} Audit */
/** @typedef {import('./records.js').Sequence} Sequence */
/** @typedef {(filters: Params) => string} LedgerAt */

const RANGES_IN_SIGHT = 6;

/** The ledger's filter for the entries behind each state. */
const KINDS = /** @type {const} */ ([
  ['confirmed', 'confirm'], ['open', 'open'], ['voided', 'void'], ['skipped', 'jump'],
  ['released', 'release'], ['lost', 'jump'], ['unaccounted', ''],
]);

/** @type {(row: Sequence, audit: Audit, ledgerAt: LedgerAt) => HTMLElement} */
const legend = (row, audit, ledgerAt) =>
  box('legend', ...KINDS.map(([state, kind]) =>
    element('a', kind && audit[state] !== '0' ? {href: ledgerAt({kind})} : {},
      element('strong', {}, counted(audit[state])),
      element('span', {className: `state ${state}`},
        row.gapless && state === 'open' ? text.undecided : text.states[state]))));

/** @type {(audit: Audit, ledgerAt: LedgerAt) => HTMLElement} */
const gaps = ({ranges, more}, ledgerAt) =>
  element('details', {className: 'gaps', open: ranges.length <= RANGES_IN_SIGHT},
    element('summary', {}, text[more ? 'firstGaps' : 'gaps'](counted(ranges.length))),
    table([
      {
        title: text.numbers,
        className: 'lead code',
        cell: ({first, last}) => link(span(first, last), ledgerAt({code: first})),
      },
      {title: text.count, className: 'number', cell: (range) => counted(sizeOf(range))},
      {
        title: text.stateNow,
        className: 'now',
        cell: ({state}) => element('span', {className: `state ${state}`}, text.states[state]),
      },
      {title: text.fields.reason, className: 'name', cell: (range) => range.reason},
    ], ranges));

/** @type {(row: Sequence, head: string) => HTMLElement} */
function seal(row, head) {
  const outcome = box('outcome');
  /** @type {import('./form.js').Check} */
  const check = (value) => !/^[0-9a-f]{64}$/i.test(value) && text.notASeal;
  const form = element('form', {className: 'together'},
    field(text.fields.head, {name: 'head', required: true, check}), submitButton(text.verify, ''));
  onSubmit(form, () => attempt(form, outcome, async () => {
    /** @type {Audit} */
    const {intact, problem} =
      await get('ledger/audit', {...byId(row), head: valuesOf(form).head.toLowerCase()});
    return intact ? notice('good', text.sealHolds) :
      notice('bad', text.sealBroken, serverWords(problem));
  }));
  return element('details', {className: 'seal'},
    element('summary', {}, text.seal),
    box('stack',
      element('small', {}, text.sealAbout),
      box('title', element('span', {className: 'code'}, head), copyButton(head)),
      form, outcome));
}

/** @type {(row: Sequence, audit: Audit, series?: string) => Promise<HTMLElement>} */
export async function auditCard(row, audit, series) {
  const {complete, intact, since, sequence} = audit;
  const open = audit.open === '0' || audit.confirmed === '0' ? {records: []} :
    await get('ledger/page', {...byId(row), open: 'true', size: LARGEST_PAGE});
  /** @type {LedgerAt} */
  const ledgerAt = (filters) =>
    addressOf('ledger', nonEmpty({series, prefix: row.prefix, ...filters}));
  const covered = since !== null && BigInt(since) <= BigInt(sequence);
  const stretches = covered ? stretchesOf(audit, open) : [];

  return element('section', {className: 'card padded stack audit'},
    box('title',
      element('h2', {className: 'code'}, row.prefix),
      box('links',
        row.gapless && badge('plain', text.fields.gapless),
        row.closed && badge('plain', text.conditions.closed),
        complete ? badge('good', text.complete) : badge('bad', text.incomplete),
        intact ? badge('good', text.intact) : badge('bad', text.altered),
        link(text.ledger, ledgerAt({})))),
    !intact && notice('bad', breachOf(audit.problem ?? ''), serverWords(audit.problem)),
    covered && numberLine(stretches, ledgerAt),
    legend(row, audit, ledgerAt),
    stretches.some(({state}) => state === 'mixed') &&
      element('span', {className: 'state mixed'}, text.states.mixed),
    sequence !== '0' && since !== '1' &&
      element('small', {}, covered ? text.coversFrom(since) : text.coversNothing),
    audit.unsealed !== '0' && element('small', {}, text.unsealed(counted(audit.unsealed))),
    audit.ranges.length > 0 && gaps(audit, ledgerAt),
    audit.head && seal(row, audit.head));
}
