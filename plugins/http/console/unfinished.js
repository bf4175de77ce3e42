// The notice, on every screen, of draws whose codes never arrived.

import {get, isError, nullOn} from './api.js';
import {codeWithin} from './code.js';
import {box, button, fill, part} from './dom.js';
import {drawnCodes} from './drawn.js';
import {forget, rowOfDraw, send, unfinishedDraws} from './draws.js';
import {attempt} from './form.js';
import {counted, text} from './language.js';
import {notice, pin} from './notice.js';
import {caller, may} from './session.js';
import {nameOf} from './target.js';
import {localTime} from './time.js';

/** @typedef {import('./draws.js').Draw} Draw */

/**
 * The server repeats a key's codes only to the token that drew them, but a ledger shows them too.
 * @type {(draw: Draw) => Promise<?string[]>}
 */
async function codesInLedger(draw) {
  const filters = {...rowOfDraw(draw), key: draw.key, ...(!may('browse') && {open: 'true'})};
  /** @type {?import('./records.js').Page<import('./records.js').Entry>} */
  const page = await get('ledger/page', filters).catch(nullOn('not_found', 'forbidden'));
  const entry = page?.records.find(({kind}) => kind === 'draw');
  return entry ? Array.from({length: Number(draw.size)},
    (_, at) => codeWithin(entry, BigInt(entry.first) + BigInt(at))) : null;
}

/** @type {(draw: Draw) => Promise<HTMLElement|void>} */
async function fetchCodes(draw) {
  const codes = await (draw.by === caller?.name ? send(draw) : codesInLedger(draw))
    .catch((failure) => {
      if (isError(failure, 'withdrawn')) {
        forget(draw);
      }
      throw failure;
    });
  if (!codes) {
    return notice('bad', text.onlyItsOwner(draw.by ?? '—'));
  }
  pin(nameOf(draw.target), drawnCodes(codes));
  return forget(draw);
}

/** @type {(draw: Draw) => HTMLElement} */
function unfinishedNotice(draw) {
  const outcome = box('outcome');
  const facts = [nameOf(draw.target), draw.target.tenant, draw.by, localTime(draw.time)];
  const node = notice('warning', text.unfinished(counted(draw.size)),
    facts.filter(Boolean).join(' · '),
    text.unfinishedAbout,
    box('buttons',
      button(text.fetchCodes, () => attempt(node, outcome, () => fetchCodes(draw)), 'primary'),
      button(text.giveUp, () => forget(draw))),
    outcome);
  return node;
}

/** @returns {void} */
export function showUnfinished() {
  // A token that is bound to a tenant learns nothing of the others.
  const draws = unfinishedDraws().filter(
    ({target}) => caller && [null, target.tenant].includes(caller.tenant));
  fill(part('#unfinished'), ...draws.map(unfinishedNotice));
}
