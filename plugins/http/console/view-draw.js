// Previews and draws codes.

import {addressOf, remember} from './address.js';
import {get, nullOn} from './api.js';
import {wholeNumber} from './checks.js';
import {formOf, numberIn, readPrefix} from './code.js';
import {openSettle} from './dialog-settle.js';
import {ask} from './dialog.js';
import {box, button, element, fill, heading, link} from './dom.js';
import {drawnCodes, recentCodes} from './drawn.js';
import {drawCodes, failedDraw, mayHaveDrawn, recentDraws} from './draws.js';
import {sample} from './forecast.js';
import {
  attempt, field, isReady, latestInto, onSearch, submitButton, validate, valuesOf,
} from './form.js';
import {text} from './language.js';
import {errorNotice, notice} from './notice.js';
import {may} from './session.js';
import {drawInputs, rowOf, seriesToPick, targetOf, targetPicker, withSeries} from './target.js';
import {today} from './time.js';

/** @typedef {import('./api.js').Params} Params */
/** @typedef {import('./records.js').Series} Series */

const LARGEST_DRAW = 100000n;
/** A press this soon after the last is part of the same gesture. */
const GESTURE_MS = 500;

/**
 * Whether `code` would be the first of its sequence. A token that only draws may not ask for the
 * row, so for it the code's number must tell.
 * @type {(target: Params, code: string, series?: Series) => Promise<boolean>}
 */
async function isNew(target, code, series) {
  if (may('browse')) {
    return !await rowOf(target).catch(nullOn('not_found'));
  }
  return numberIn(series ? formOf(series, target) : target.prefix, code) ===
    BigInt(series?.start ?? 1);
}

/**
 * The calendar year that a prefix prints, if it is a row of a series.
 * @type {(prefix: string, known: Series[]) => string|undefined}
 */
const yearOfPrefix = (prefix, known) =>
  known.filter(({pattern}) => !/\{[fw]yy/.test(pattern))
    .map((series) => readPrefix(series, prefix)?.year).find(Boolean);

/**
 * The likely next code, and what about it the user may not have meant.
 * @type {(target: Params, known: Series[]) => Promise<{code: string, doubts: HTMLElement[]}>}
 */
async function foresee(target, known) {
  const code = await get('sequence/preview', target);
  const doubts = [];
  if (await isNew(target, code, known.find(({name}) => name === target.series))) {
    const meant = known.find(({name}) => name.toLowerCase() === target.prefix?.toLowerCase());
    doubts.push(notice('warning', text.startsNew,
      meant ? text.isSeriesName(meant.name) : text[target.series ? 'newPeriod' : 'newPrefix'],
      meant && link(text.useSeries(meant.name), addressOf('draw', {series: meant.name}))));
  }
  const year = target.prefix ? yearOfPrefix(target.prefix, known) : target.date?.split('-')[0];
  if (year && !today().startsWith(`${year}-`)) {
    doubts.push(notice('warning', text[target.prefix ? 'otherYearsPrefix' : 'otherYear'](year),
      text.otherYearAbout));
  }
  return {code, doubts};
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

/** @type {import('./main.js').View} */
export async function drawView(params) {
  const {known, note} = await seriesToPick();
  // A clerk mostly draws again from where the last draw was; its date was that document's own.
  const start = params.series || params.prefix ? withSeries(params, known) :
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
    if (target().prefix?.includes('{n}')) {
      return notice('warning', text.causes.seriesOnly()); // the server previews it all the same
    }
    const {code, doubts} = await foresee(target(), known);
    return box('stack likely', sample(text.likelyNext, code), ...doubts);
  });

  /** @returns {Promise<import('./dom.js').Child>} */
  async function draw() {
    const [wanted, {size}] = [target(), valuesOf(form)];
    // The last draw's codes must not pass for this one's.
    fill(outcome, element('small', {}, text.drawing));
    // A repeat has been questioned already. If the preview is refused, the draw says why.
    const foreseen = failedDraw(wanted, size) ? null :
      await foresee(wanted, known).catch(nullOn('exhausted', 'overlap'));
    if (foreseen?.doubts.length && !await ask(text.drawQuestion,
      [sample(text.likelyNext, foreseen.code), ...foreseen.doubts], text.drawAnyway)) {
      return null;
    }
    try {
      const codes = form.isConnected && await drawCodes(wanted, size, () => form.isConnected);
      return codes ? drawnCodes(codes) : notice('warning', text.takenOver, text.takenOverAbout);
    } catch (failure) {
      return errorNotice(failure, mayHaveDrawn(failure) && text.drawAgain);
    } finally {
      preview();
    }
  }

  onSearch(form, () => {
    remember('draw', target());
    preview().then(() => likely.scrollIntoView({block: 'nearest'}));
  });
  form.addEventListener('input', () => isReady(form) || preview());
  // The box of the last draw cannot mark a voided code, so it gives way to the list that can.
  const onVoid = () => fill(outcome);
  /** @type {(kind: 'confirm'|'void') => HTMLElement|false} */
  const settle = (kind) => may('draw') && button(kind === 'void' ? text.voidCode : text.confirmCode,
    () => validate(form) &&
      openSettle(kind, {target: target()}, kind === 'void' ? onVoid : undefined));

  preview();
  return box('',
    heading(may('draw') ? text.draw : text.preview, text.drawAbout,
      settle('confirm'), settle('void')),
    box('outcome', note),
    box('halves', form, box('stack', outcome, may('draw') && recentCodes(onVoid))));
}
