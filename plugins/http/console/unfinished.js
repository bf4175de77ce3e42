// The notice, on every screen, of the caller's draws whose codes never arrived.

import {get, isError, nullOn} from './api.js';
import {ask} from './dialog.js';
import {box, button, element, fill, part} from './dom.js';
import {drawnCodes} from './drawn.js';
import {codesIn, finish, forget, isUnfinished, rowOfDraw, unfinishedDraws} from './draws.js';
import {attempt} from './form.js';
import {counted, text} from './language.js';
import {errorNotice, notice, pin} from './notice.js';
import {caller, may} from './session.js';
import {nameOf} from './target.js';
import {localTime} from './time.js';
import {laterEntries} from './voids.js';

/** @typedef {import('./draws.js').Draw} Draw */

/** @type {(draw: Draw) => Promise<HTMLElement|void>} */
async function fetchCodes(draw) {
  const fetcher = caller;
  const page = may('browse') &&
    await get('ledger/page', {...rowOfDraw(draw), key: draw.key, kind: 'draw'})
      .catch(nullOn('not_found', 'forbidden'));
  const entries = page ? page.records : [];
  const voids = await laterEntries('void', rowOfDraw(draw), entries);
  try {
    const codes = isUnfinished(draw) && await finish(draw, () => caller === fetcher);
    if (!codes) {
      return notice('warning', text.takenOver, text.takenOverAbout);
    }
    const voided = new Set(codesIn({codes, size: draw.size}, entries, voids));
    const usable = codes.filter((code) => !voided.has(code));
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
  const facts = [nameOf(draw.target), draw.target.tenant, localTime(draw.time)];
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
  fill(part('#unfinished'), ...unfinishedDraws().map(unfinishedNotice));
}
