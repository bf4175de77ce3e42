// Shows codes that have been drawn: those of one draw, and the recent ones.

import {get, nullOn} from './api.js';
import {copyButton} from './copy.js';
import {openSettle} from './dialog-settle.js';
import {badge, box, button, element, fill} from './dom.js';
import {clearRecent, markVoided, recentDraws, rowOfDraw} from './draws.js';
import {attempt} from './form.js';
import {counted, text} from './language.js';
import {may} from './session.js';
import {nameOf} from './target.js';
import {timeOf} from './time.js';
import {laterEntries} from './voids.js';

/** @typedef {import('./draws.js').Drawn} Drawn */

const CODES_IN_SIGHT = 10;

/** @type {(codes: string[]) => HTMLElement} */
export function drawnCodes(codes) {
  const rows = Math.min(codes.length, CODES_IN_SIGHT);
  const value = codes.join('\n');
  const list = element('textarea',
    {className: 'code drawn', readOnly: true, rows, ariaLabel: text.codes, value});
  list.onfocus = () => list.select();
  return box('stack',
    box('title', element('h2', {}, text.drew(counted(codes.length))), copyButton(value)), list);
}

/** @type {(drawn: Drawn, hasLedger: boolean, onVoid: () => void) => HTMLElement} */
function recentItem(drawn, hasLedger, onVoid) {
  const {target, size, time, codes, voided} = drawn;
  const whole = codes.length === Number(size);
  const usable = codes.filter((code) => !voided.includes(code));
  const outcome = box('outcome');
  /** @type {(kind: 'confirm'|'void') => HTMLElement} */
  const settle = (kind) => {
    const node = button(text[kind], () => attempt(node, outcome, async () => {
      const filters = {key: drawn.key, ...(may('browse') ? {kind: 'draw'} : {open: 'true'})};
      const page = await get('ledger/page', {...rowOfDraw(drawn), ...filters})
        .catch(nullOn('not_found'));
      const draw = page?.records[0];
      const code = size === '1' ? codes[0] : '';
      openSettle(kind, {target: rowOfDraw(drawn), code, choices: usable, draw},
        kind === 'void' ? onVoid : undefined);
    }), 'link');
    return node;
  };
  return element('li', {},
    box('codes code', ...codes.flatMap((code, at) => [
      at > 0 && (whole ? ' ' : ' – '),
      voided.includes(code) ?
        element('span', {}, element('s', {}, code), badge('bad', text.kinds.void)) :
        element('span', {}, code),
    ])),
    element('small', {}, `${nameOf(target)} · `, timeOf(time)),
    usable.length > 0 && box('links',
      copyButton(usable.join(whole ? '\n' : ' – ')),
      ...(hasLedger ? [settle('confirm'), settle('void')] : [])),
    outcome);
}

/**
 * @param {() => void} onVoid
 * @returns {HTMLElement} which follows the draws and voids made while it is on show
 */
export function recentCodes(onVoid) {
  const node = element('section', {className: 'card padded stack recent'});
  /** The keys of the draws that are known to be in no ledger. */
  const unrecorded = new Set();
  const asked = new Set();

  const show = () => {
    const draws = recentDraws();
    node.hidden = draws.length === 0;
    const list = element('ul', {},
      ...draws.map((each) => recentItem(each, !unrecorded.has(each.key), onVoid)));
    // Redrawing what has not changed would drop the focus and the selection.
    if (!list.isEqualNode(node.lastChild)) {
      const clear = button(text.clear, clearRecent, 'link');
      fill(node, box('title', element('h2', {}, text.recent), clear), list);
    }
  };

  /** Others may have voided these codes since. */
  const askLedger = async () => {
    for (const drawn of recentDraws().filter(({key}) => !asked.has(key))) {
      asked.add(drawn.key);
      const {records} = await get('ledger/page', {...rowOfDraw(drawn), code: drawn.codes[0]});
      if (records.length === 0) {
        unrecorded.add(drawn.key);
      }
      markVoided(records, await laterEntries('void', rowOfDraw(drawn), records));
    }
  };

  const refresh = () => {
    show();
    if (may('browse') && !node.ariaBusy) {
      node.ariaBusy = 'true';
      // The codes are worth showing even while the server cannot say more about them.
      askLedger().catch(() => {}).finally(() => Object.assign(node, {ariaBusy: null}));
    }
  };
  addEventListener('draws', function follow() {
    if (node.isConnected) {
      refresh();
    } else {
      removeEventListener('draws', follow);
    }
  });
  refresh();
  return node;
}
