// A picture of a sequence's numbers by state, in which each stretch leads to its entries.

import {box, element} from './dom.js';
import {counted, text} from './language.js';
import {sizeOf, span} from './records.js';

/** @typedef {import('./records.js').Audit} Audit */
/** @typedef {import('./records.js').Entry} Entry */
/** @typedef {{state: keyof typeof text.states, first: string, last: string}} Stretch */

/**
 * The audit only counts the confirmed and open numbers, and places all the others. So the
 * open ranges are laid over a ground of confirmed ones. What neither places for sure is `mixed`.
 * @param {Audit} audit
 * @param {import('./records.js').Page<Entry>} open the newest draws that have an open number
 * @returns {Stretch[]} in the order in which to paint them
 */
export function stretchesOf(audit, open) {
  const whole = {first: audit.since ?? '1', last: audit.sequence};
  /** @type {Stretch[]} */
  const stretches = [{...whole, state: audit.confirmed === '0' ? 'open' : 'confirmed'}];
  const draws = audit.confirmed === '0' ? [] : [...open.records].reverse();
  if (draws.length > 0 && draws.length < Number(open.total)) {
    stretches.push({first: whole.first, last: draws[0].first, state: 'mixed'});
  }
  for (const {first, last} of draws.flatMap((draw) => draw.openRanges)) {
    const previous = stretches[stretches.length - 1];
    if (previous.state === 'open' && BigInt(previous.last) + 1n === BigInt(first)) {
      previous.last = last;
    } else {
      stretches.push({first, last, state: 'open'});
    }
  }
  if (audit.more) {
    stretches.push({...whole, first: audit.ranges[audit.ranges.length - 1].last, state: 'mixed'});
  }
  return [...stretches, ...audit.ranges];
}

/**
 * @param {Stretch[]} stretches the first spans the whole line
 * @param {(filters: import('./api.js').Params) => string} ledgerAt the address of such entries
 * @returns {HTMLElement}
 */
export function numberLine(stretches, ledgerAt) {
  const [whole] = stretches;
  /** @type {(count: bigint) => string} */
  const share = (count) => `${100 * Number(count) / Number(sizeOf(whole))}%`;
  const painted = stretches.map((stretch) => {
    const {state, first, last} = stretch;
    const isGround = stretch === whole;
    // The legend and the table below offer the same links to a keyboard.
    const node = element('a', {
      className: `stretch ${state}`,
      tabIndex: -1,
      href: ledgerAt(isGround ? {kind: state === 'open' ? 'open' : 'confirm'} : {code: first}),
      title: isGround ? text.states[state] : `${text.states[state]} ${span(first, last)}`,
    });
    node.style.setProperty('--from', share(BigInt(first) - BigInt(whole.first)));
    node.style.setProperty('--size', share(sizeOf(stretch)));
    return node;
  });
  return element('figure', {className: 'number-line', ariaHidden: 'true'},
    box('line', ...painted),
    box('ends', ...[whole.first, whole.last].map((end) => element('small', {}, counted(end)))));
}
