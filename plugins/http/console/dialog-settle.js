// The dialogs that settle what became of codes: confirm, or void.

import {nonEmpty} from './address.js';
import {get, nullOn, post} from './api.js';
import {LONG_TEXT} from './checks.js';
import {openDialog} from './dialog.js';
import {box, button, element, option} from './dom.js';
import {markVoided} from './draws.js';
import {sample, showForecast} from './forecast.js';
import {checkbox, field, isReady, setValues, suggesting, valuesOf} from './form.js';
import {counted, text} from './language.js';
import {BARE_NUMBER, endsInNumber, findCode, parse} from './lookup.js';
import {notice} from './notice.js';
import {survey} from './ranges.js';
import {byId, covers, shared, sizeOf, span} from './records.js';
import {caller, may} from './session.js';
import {localTime} from './time.js';

/** @typedef {import('./api.js').Params} Params */
/** @typedef {import('./dom.js').Child} Child */
/** @typedef {import('./ranges.js').Survey} Survey */
/** @typedef {import('./records.js').Codes} Codes */
/** @typedef {import('./records.js').Entry} Entry */

/**
 * @typedef {object} Subject
 * @property {Params} target names the sequence or series that the code most likely came from
 * @property {string} [code] filled in at first
 * @property {string[]} [choices] offered to pick from
 * @property {Entry} [draw] the one that the user means; a bare number may do for its codes
 */

const CHOICES_OFFERED = 200;

/**
 * The request for what was typed. A code of another year or sequence leads to its own row.
 * @type {(subject: Subject, typed: Params) => Promise<Params>}
 */
async function requestFor({target, draw}, {code, lastCode}) {
  if (!may('browse')) {
    return {...target, ...nonEmpty({code, lastCode})};
  }
  /** @type {(typed: string) => Promise<boolean>} */
  const isTargets = async (typed) => Object.keys(target).length > 0 &&
    (await get('ledger/page', {...target, code: typed, size: '1'})
      .catch(nullOn('not_found', 'invalid')))?.records.length > 0;
  /** @type {(typed: string) => Promise<string>} */
  const spelt = async (typed) => (!typed || await isTargets(typed) ? typed :
    (await parse(draw && endsInNumber(draw.prefix) && BARE_NUMBER.test(typed) ?
      draw.prefix + typed : typed))?.code ?? typed);
  const codes = nonEmpty({code: await spelt(code), lastCode: await spelt(lastCode)});
  const found = !draw && !await isTargets(codes.code) && await findCode(codes.code);
  return {...(found ? byId(found.row) : target), ...codes};
}

/** @type {(kind: 'confirm'|'void', entry: Entry) => HTMLElement} */
function alreadyNotice(kind, {firstCode, lastCode, by, time, reason, ref}) {
  const say = kind === 'void' ? text.alreadyVoided : text.alreadyConfirmed;
  return notice('warning', say(span(firstCode, lastCode), by ?? text.nobodyNamed),
    localTime(time),
    reason && `${text.fields.reason}: ${reason}`,
    ref && `${text.fields.ref}: ${ref}`,
    text.nothingDone);
}

/**
 * Buttons that fill in a batch's open codes: each stretch of them, or all.
 * @type {(draw: Entry) => HTMLElement}
 */
function openCodes({openRanges, firstCode, lastCode}) {
  /** @type {(label: string, from: string, to: string) => HTMLElement} */
  function pick(label, from, to) {
    const node = button(label, () => {
      const form = /** @type {HTMLFormElement} */ (node.form);
      setValues(form, {code: from, lastCode: to === from ? '' : to});
      form.querySelector('[name=code]')?.dispatchEvent(new Event('input', {bubbles: true}));
    });
    return node;
  }
  const last = openRanges[openRanges.length - 1];
  return box('stack',
    element('small', {}, text.batchAbout(span(firstCode, lastCode))),
    last && box('choices',
      ...openRanges.slice(0, CHOICES_OFFERED).map((each) =>
        pick(span(each.firstCode, each.lastCode), each.firstCode, each.lastCode)),
      openRanges.length > 1 && pick(text.allOpen, openRanges[0].firstCode, last.lastCode)));
}

/** @type {(kind: 'confirm'|'void', subject: Subject) => Child[]} */
function inputs(kind, {code = '', choices = [], draw}) {
  const {fields} = text;
  const offered = async () => choices.slice(0, CHOICES_OFFERED).map((each) => option(each, ''));
  const note = {...LONG_TEXT, autofocus: Boolean(code)};
  return [
    element('p', {}, kind === 'void' ? text.voidAbout : text.confirmAbout),
    box('row',
      suggesting(field(fields.code, {name: 'code', value: code, required: true}), offered),
      suggesting(field(fields.lastCode, {name: 'lastCode', placeholder: text.optional}), offered)),
    draw && sizeOf(draw) > 1n && openCodes(draw),
    kind === 'void' ? field(fields.reason, {...note, name: 'reason', required: true}) :
      field(fields.ref, {...note, name: 'ref', placeholder: text.optional}, text.refHint),
  ];
}

/** @type {(found: Survey, meant?: Entry) => bigint} */
function countOutside({range, draws}, meant) {
  const draw = meant ?? draws.find((each) => covers(each, BigInt(range.first)));
  return draw ? sizeOf(range) - shared(range, draw) : 0n;
}

/** @type {(kind: 'confirm'|'void', found: Survey, meant?: Entry) => Child[]} */
function describe(kind, found, meant) {
  const {range, open, confirmed} = found;
  if (range.id !== '0') {
    return [alreadyNotice('void', range)];
  }
  const outside = countOutside(found, meant);
  /** @type {(label: string, count: bigint) => HTMLElement} */
  const tile = (label, count) =>
    box('', element('strong', {}, counted(count)), element('small', {}, label));
  return [
    sample(text.codes, span(range.firstCode, range.lastCode)),
    sizeOf(range) > 1n && box('tally',
      tile(text.states.open, open),
      tile(text.states.confirmed, confirmed),
      tile(text.otherStates, sizeOf(range) - open - confirmed),
      tile(text.outsideDraw, outside)),
    outside > 0n && notice('warning', text.someOutside(counted(outside)),
      checkbox(text.outsideToo, {name: 'outside', required: true})),
    kind === 'void' && confirmed > 0n &&
      notice('warning', text.someConfirmed(counted(confirmed)), open > 0n && text.onlyOpenVoided,
        checkbox(text.confirmedToo, {name: 'confirmedToo', required: open === 0n})),
  ];
}

/** @type {(found: Survey) => Codes[]} its open stretches, cut to its range */
const openWithin = ({range, draws}) => draws.flatMap((draw) => draw.openRanges)
  .filter((each) => shared(each, range) > 0n)
  .map((each) => ({
    ...each,
    ...(covers(each, BigInt(range.first)) && {first: range.first, firstCode: range.firstCode}),
    ...(covers(each, BigInt(range.last)) && {last: range.last, lastCode: range.lastCode}),
  }));

/** @type {(request: Params, found: Survey, values: Params) => Promise<string|HTMLElement>} */
async function sendVoid(request, found, {reason, confirmedToo}) {
  const {range, draws, open, confirmed} = found;
  await post('ledger/void',
    {...request, reason, ...(confirmedToo ? {force: 'true'} : {only: 'open'})});
  const whole = confirmedToo || confirmed === 0n;
  markVoided([range, ...draws], whole ? [range] : openWithin(found));
  return whole ? text.voided(span(range.firstCode, range.lastCode)) :
    text.voidedOpen(counted(open));
}

/** @type {(request: Params, found: Survey, values: Params) => Promise<string|HTMLElement>} */
async function sendConfirm(request, found, {ref}) {
  const {range, open} = found;
  if (open > 0n && open < sizeOf(range)) {
    // The server refuses a range with a voided code in it, or one that has another reference.
    for (const {firstCode, lastCode} of openWithin(found)) {
      await post('ledger/confirm', {...request, code: firstCode, lastCode, ...nonEmpty({ref})});
    }
    return text.confirmedOpen(counted(open));
  }
  /** @type {Entry} */
  const entry = await post('ledger/confirm', {...request, ...nonEmpty({ref})});
  // The server answers a repeat with the first entry, and so gives no sign that it was one.
  return found.confirmed === sizeOf(range) || entry.by !== caller?.name ?
    alreadyNotice('confirm', entry) : text.confirmed(span(entry.firstCode, entry.lastCode));
}

/** @type {(kind: 'confirm'|'void', subject: Subject, done?: () => void) => void} */
export function openSettle(kind, subject, done = () => {}) {
  /** @type {?{request: Params, found: Survey, words: string}} what the user has been shown */
  let seen = null;
  /** @type {unknown} */
  let refusal;
  const form = openDialog({
    title: kind === 'void' ? text.voidCode : text.confirmCode,
    content: inputs(kind, subject),
    verb: text[kind],
    destructive: kind === 'void',
    done,
    async submit() {
      const before = seen?.words;
      const agreed = await forecast.agreed();
      if (refusal) {
        throw refusal;
      }
      if (!agreed || !seen || seen.found.range.id !== '0') {
        return null;
      }
      if (sizeOf(seen.found.range) > 1n && seen.words !== before) {
        return notice('plain', text.checkCounts);
      }
      return (kind === 'void' ? sendVoid : sendConfirm)(seen.request, seen.found, valuesOf(form));
    },
  });

  let calls = 0;
  const forecast = showForecast(form, ['code', 'lastCode'], async () => {
    const mine = ++calls;
    [seen, refusal] = [null, null];
    if (!isReady(form, 'code', 'lastCode')) {
      return [];
    }
    try {
      const request = await requestFor(subject, valuesOf(form));
      const found = await survey(request);
      const shown = describe(kind, found, subject.draw);
      const words = shown.map((each) => each instanceof Node && each.textContent).join();
      seen = mine === calls ? {request, found, words} : seen;
      return shown;
    } catch (failure) {
      refusal = mine === calls ? failure : refusal;
      throw failure;
    }
  });
}
