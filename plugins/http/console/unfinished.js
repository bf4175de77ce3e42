// The notice, on every screen, of draws whose codes never arrived.

import {get, isError, nullOn} from './api.js';
import {codeWithin, numberIn} from './code.js';
import {ask} from './dialog.js';
import {box, button, element, fill, part} from './dom.js';
import {drawnCodes} from './drawn.js';
import {finish, forget, isUnfinished, rowOfDraw, send, unfinishedDraws} from './draws.js';
import {attempt} from './form.js';
import {counted, text} from './language.js';
import {errorNotice, notice, pin} from './notice.js';
import {covers} from './records.js';
import {caller, may} from './session.js';
import {nameOf} from './target.js';
import {localTime} from './time.js';
import {voidsOver} from './voids.js';

/** @typedef {import('./draws.js').Draw} Draw */

/** @type {(draw: Draw) => Promise<import('./records.js').Entry|undefined>} */
async function entryOf(draw) {
  const filters = {...rowOfDraw(draw), key: draw.key, ...(!may('browse') && {open: 'true'})};
  /** @type {?import('./records.js').Page<import('./records.js').Entry>} */
  const page = await get('ledger/page', filters).catch(nullOn('not_found', 'forbidden'));
  return page?.records.find(({kind}) => kind === 'draw');
}

/** @type {(draw: Draw) => Promise<HTMLElement|void>} */
async function fetchCodes(draw) {
  const fetcher = caller;
  const isOwn = draw.by === fetcher?.name;
  const entry = isOwn && !may('browse') ? undefined : await entryOf(draw);
  if (!isOwn && !entry) {
    return notice('bad', text.onlyItsOwner(draw.by ?? '—'));
  }
  const voids = entry && may('browse') ? await voidsOver(rowOfDraw(draw), [entry]) : [];
  // The server repeats a key's codes only to the token that drew them, but a ledger shows them too.
  const obtain = !entry || isOwn ? send : async () => Array.from({length: Number(draw.size)},
    (_, at) => codeWithin(entry, BigInt(entry.first) + BigInt(at)));
  try {
    const codes = isUnfinished(draw) && await finish(draw, obtain, () => caller === fetcher);
    if (!codes) {
      return notice('warning', text.takenOver, text.takenOverAbout);
    }
    const usable = codes.filter(
      (code) => !voids.some((each) => covers(each, numberIn(each.prefix, code) ?? 0n)));
    return pin(nameOf(draw.target), box('stack',
      usable.length > 0 && drawnCodes(usable),
      usable.length < codes.length &&
        notice('warning', text.voidedMeanwhile(counted(codes.length - usable.length)))));
  } catch (failure) {
    if (!isError(failure, 'withdrawn')) {
      throw failure;
    }
    return pin(nameOf(draw.target), errorNotice(failure)); // the draw's own notice has gone
  }
}

/** @type {(draw: Draw) => Promise<void>} */
async function giveUp(draw) {
  if (await ask(text.giveUpQuestion, [element('p', {}, text.giveUpAbout)], text.giveUp)) {
    forget(draw);
  }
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
      button(text.giveUp, () => giveUp(draw))),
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
