// Previews and draws codes.

import {addressOf, remember} from './address.js';
import {get, getFile, nullOn, serverNow} from './api.js';
import {HIGHEST_COUNTER, wholeNumber} from './checks.js';
import {openSettle} from './dialog-settle.js';
import {ask} from './dialog.js';
import {box, button, element, fill, heading, link} from './dom.js';
import {drawnCodes, recentCodes} from './drawn.js';
import {drawCodes, failedDraw, mayHaveDrawn, recentDraws} from './draws.js';
import {sample} from './forecast.js';
import {
  attempt, field, isReady, latestInto, onSearch, submitButton, validate, valuesOf,
} from './form.js';
import {counted, text} from './language.js';
import {endsInNumber, isOfAnotherPeriod, rowOf, withSeries} from './lookup.js';
import {errorNotice, notice} from './notice.js';
import {may} from './session.js';
import {drawInputs, seriesToPick, targetOf, targetPicker} from './target.js';

/** @typedef {import('./api.js').Params} Params */
/** @typedef {import('./records.js').Series} Series */

const LARGEST_DRAW = 100000n;
/** A larger draw is questioned, since it may be a number typed into the wrong field. */
const LARGEST_USUAL_DRAW = 100n;
/** A press this soon after the last is part of the same gesture. */
const GESTURE_MS = 500;

/**
 * Whether the sequence exists, for a token that may not read it: an export of none of its open
 * draws is empty if so, and otherwise not found.
 * @type {(target: Params) => Promise<boolean>}
 */
const exists = async (target) => null !== await getFile('ledger/export', {
  ...(target.series && {date: serverNow()}), ...target, open: 'true', after: `${HIGHEST_COUNTER}`,
}).catch(nullOn('not_found'));

/**
 * The likely next code, and what about it the user may not have meant.
 * @type {(target: Params, known: Series[]) =>
 *   Promise<{code: string, doubts: HTMLElement[], isGapless: boolean}>}
 */
async function foresee(target, known) {
  const code = await get('sequence/preview', target);
  const doubts = [];
  const row = may('browse') ? await rowOf(target).catch(nullOn('not_found')) : null;
  if (!row && (may('browse') || !await exists(target))) {
    const meant = known.find(({name}) => name.toLowerCase() === target.prefix?.toLowerCase());
    doubts.push(notice('warning', text.startsNew,
      meant ? text.isSeriesName(meant.name) : text[target.series ? 'newPeriod' : 'newPrefix'],
      meant && link(text.useSeries(meant.name), addressOf('draw', {series: meant.name}))));
  }
  const year = target.date?.split('-')[0];
  if (year && !serverNow().startsWith(`${year}-`)) {
    doubts.push(notice('warning', text.otherYear(year), text.otherYearAbout));
  }
  if (target.prefix && row && await isOfAnotherPeriod(row)) {
    doubts.push(notice('warning', text.otherPeriod, text.otherPeriodAbout));
  }
  const {gapless} = row ?? known.find(({name}) => name === target.series) ?? {};
  return {code, doubts, isGapless: Boolean(gapless)};
}

/**
 * A button that acts once for a double click, or for a burst of presses.
 * @type {(label: string, act: () => unknown) => HTMLElement}
 */
function onceButton(label, act) {
  let resting = 0;
  const node = button(label, () => {
    if (!node.ariaDisabled) {
      act();
    }
    node.ariaDisabled = 'true';
    clearTimeout(resting);
    resting = setTimeout(() => Object.assign(node, {ariaDisabled: null}), GESTURE_MS);
  }, 'primary');
  return node;
}

/**
 * Removes the advice to draw again once the codes have been fetched or given up, in any tab.
 * @type {(advice: HTMLElement, target: Params, size: string) => HTMLElement}
 */
function whileUnfinished(advice, target, size) {
  const listening = new AbortController();
  const check = () => {
    if (!failedDraw(target, size)) {
      advice.remove();
      listening.abort();
    }
  };
  for (const event of ['draws', 'storage']) {
    addEventListener(event, check, {signal: listening.signal});
  }
  return advice;
}

/** @type {import('./main.js').View} */
export async function drawView(params) {
  const {known, note} = await seriesToPick();
  // A clerk mostly draws again from where the last draw was; its date was that document's own.
  const start = params.series || params.prefix ? await withSeries(params) :
    targetOf({...recentDraws()[0]?.target, date: ''});
  const likely = element('div', {className: 'stack', ariaLive: 'polite'});
  const outcome = element('section', {className: 'card padded outcome', ariaLive: 'polite'});
  /** @type {HTMLFormElement} */
  const form = element('form', {className: 'card padded stack'},
    targetPicker({known, params: start, inputsOf: drawInputs}),
    may('draw') &&
      field(text.fields.size,
        {...wholeNumber(1n, LARGEST_DRAW), name: 'size', value: '1', required: true}),
    likely,
    // Enter presses the submit button, and must not spend a number.
    box('buttons', submitButton(text.preview, ''),
      may('draw') &&
        onceButton(text.draw, () => validate(form) && attempt(outcome, outcome, draw))));
  const target = () => targetOf(valuesOf(form));

  const preview = latestInto(likely, async () => {
    if (!isReady(form)) {
      return element('small', {}, text.drawEmpty);
    }
    if (!endsInNumber(target().prefix ?? '')) {
      return notice('warning', text.causes.seriesOnly()); // the server previews it all the same
    }
    const {code, doubts, isGapless} = await foresee(target(), known);
    return box('stack likely', sample(text.likelyNext, code), ...doubts,
      isGapless && may('draw') && element('small', {}, text.gaplessAbout));
  });

  /** @returns {Promise<import('./dom.js').Child>} */
  async function draw() {
    const [wanted, {size}] = [target(), valuesOf(form)];
    // The last draw's codes must not pass for this one's.
    fill(outcome, element('small', {}, text.drawing));
    // A repeat has been questioned already. If the preview is refused, the draw says why.
    const foreseen = failedDraw(wanted, size) ? null :
      await foresee(wanted, known).catch(nullOn('exhausted', 'overlap'));
    if (BigInt(size) > LARGEST_USUAL_DRAW) {
      foreseen?.doubts.push(notice('warning', text.manyCodes(counted(size)), text.manyCodesAbout));
    }
    if (foreseen?.doubts.length && !await ask(text.drawQuestion,
      [sample(text.likelyNext, foreseen.code), ...foreseen.doubts], text.drawAnyway)) {
      return null;
    }
    try {
      const codes = form.isConnected && await drawCodes(wanted, size, () => form.isConnected);
      return codes ? drawnCodes(codes) : notice('warning', text.takenOver, text.takenOverAbout);
    } catch (failure) {
      const told = errorNotice(failure, mayHaveDrawn(failure) && text.drawAgain);
      return failedDraw(wanted, size) ? whileUnfinished(told, wanted, size) : told;
    } finally {
      preview();
    }
  }

  onSearch(form, () => {
    // A date is one document's own, so the next user of this address must not inherit it.
    remember('draw', {...target(), date: ''});
    preview().then(() => likely.scrollIntoView({block: 'nearest'}));
  });
  form.addEventListener('input', () => isReady(form) || preview());
  // The box of the last draw cannot mark a voided code, so it gives way to the list that can.
  const onVoid = () => fill(outcome);
  /** @type {(kind: 'confirm'|'void') => HTMLElement|false} */
  const settle = (kind) => may('draw') && button(kind === 'void' ? text.voidCode : text.confirmCode,
    // The code tells its own date, and any values that are not chosen.
    () => openSettle(kind, {target: targetOf({...valuesOf(form), date: ''})},
      kind === 'void' ? onVoid : undefined));

  preview();
  return box('',
    heading(may('draw') ? text.draw : text.preview, text.drawAbout,
      settle('confirm'), settle('void')),
    box('outcome', note),
    box('halves', form, box('stack', outcome, may('draw') && recentCodes(onVoid))));
}
