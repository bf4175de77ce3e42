// The dialog that settles what became of a code: confirm, or void.

import {nonEmpty} from './address.js';
import {get, post} from './api.js';
import {LONG_TEXT} from './checks.js';
import {codeWithin, numberIn} from './code.js';
import {openDialog} from './dialog.js';
import {box, element, option} from './dom.js';
import {markVoided, recentDraws} from './draws.js';
import {sample, showForecast} from './forecast.js';
import {field, isReady, suggesting, valuesOf} from './form.js';
import {counted, text} from './language.js';
import {notice} from './notice.js';
import {covers, sizeOf} from './records.js';
import {caller, may} from './session.js';
import {nameOf} from './target.js';
import {localTime} from './time.js';

/** @typedef {import('./api.js').Params} Params */
/** @typedef {import('./records.js').Entry} Entry */

/**
 * @typedef {object} Subject
 * @property {Params} target names the sequence that the code came from
 * @property {string} [prefix] of that sequence, where `target` gives only its id
 * @property {string} [code] filled in at first
 * @property {string[]} [choices] offered to pick from
 * @property {Entry} [draw] the code must lie in it, and its bare number will do
 */

const CHOICES_OFFERED = 200;

/** @type {(first: string, last: string) => string} */
export const span = (first, last) => (first === last ? first : `${first} – ${last}`);

/** @type {(typed: string, draw?: Entry) => string} */
const codeFor = (typed, draw) =>
  (draw && /^\d+$/.test(typed) && covers(draw, BigInt(typed)) ?
    codeWithin(draw, BigInt(typed)) : typed);

/** @type {(label: string, input: import('./form.js').Input, subject: Subject) => HTMLElement} */
function codeField(label, input, {draw, choices = []}) {
  const offered = draw ?
    Array.from({length: Math.min(Number(sizeOf(draw)), CHOICES_OFFERED)},
      (_, at) => codeWithin(draw, BigInt(draw.first) + BigInt(at))) :
    choices.slice(0, CHOICES_OFFERED);
  /** @type {import('./form.js').Check} */
  const check = (typed) => draw !== undefined &&
    !covers(draw, numberIn(draw.prefix, codeFor(typed, draw)) ?? 0n) &&
    text.notInDraw(span(draw.firstCode, draw.lastCode));
  return suggesting(field(label, {...input, check}),
    async () => offered.map((code) => option(code, '')));
}

/**
 * The server answers a repeat with the first entry, and so gives no sign that it was one.
 * @type {(kind: 'confirm'|'void', params: Params) => Promise<{entry: Entry, repeated: boolean}>}
 */
async function record(kind, params) {
  const {code, lastCode, reason = null, ref = null, ...target} = params;
  /** @type {?import('./records.js').Page<Entry>} */
  const before = may('browse') ?
    await get('ledger/page', {...target, code, kind}) : null;
  /** @type {Entry} */
  const entry = await post(`ledger/${kind}`, params);
  const repeated = before ? before.records.some(({id}) => id === entry.id) :
    kind === 'void' && !lastCode && recentDraws().some(({voided}) => voided.includes(code));
  const differs =
    entry.by !== caller?.name || (kind === 'void' ? entry.reason !== reason : entry.ref !== ref);
  return {entry, repeated: repeated || differs};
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

/** @type {(kind: 'confirm'|'void', subject: Subject, done?: () => void) => void} */
export function openSettle(kind, subject, done = () => {}) {
  const {target, draw, prefix = target.prefix} = subject;
  const voids = kind === 'void';
  const {fields} = text;
  const note = {...LONG_TEXT, autofocus: Boolean(subject.code)};
  const codes = () => {
    const {code, lastCode = ''} = valuesOf(form);
    return {code: codeFor(code, draw), lastCode: codeFor(lastCode, draw)};
  };
  const form = openDialog({
    title: (voids ? text.voidTitle : text.confirmTitle)(nameOf({...target, prefix, date: ''})),
    content: [
      element('p', {}, voids ? text.voidAbout : text.confirmAbout),
      draw && sizeOf(draw) > 1n &&
        element('p', {}, text.batchAbout(span(draw.firstCode, draw.lastCode))),
      box('row',
        codeField(fields.code, {name: 'code', value: subject.code ?? '', required: true}, subject),
        voids &&
          codeField(fields.lastCode, {name: 'lastCode', placeholder: text.optional}, subject)),
      voids ? field(fields.reason, {...note, name: 'reason', required: true}) :
        field(fields.ref, {...note, name: 'ref', placeholder: text.optional}, text.refHint),
    ],
    verb: text[kind],
    destructive: voids,
    done,
    async submit() {
      const {reason, ref} = valuesOf(form);
      const {entry, repeated} =
        await record(kind, {...target, ...nonEmpty({...codes(), reason, ref})});
      if (voids) {
        markVoided([entry]);
      }
      return repeated ? alreadyNotice(kind, entry) :
        (voids ? text.voided : text.confirmed)(span(entry.firstCode, entry.lastCode));
    },
  });
  showForecast(form, ['code', 'lastCode'], () => {
    const {code, lastCode} = codes();
    const [first, last] = [code, lastCode].map((each) => numberIn(prefix ?? '', each));
    const count = first && last && last > first ? counted(last - first + 1n) : '';
    const label = count ? text.willVoidMany(count) : text[voids ? 'willVoid' : 'willConfirm'];
    return [isReady(form, 'code', 'lastCode') && sample(label, span(code, lastCode || code))];
  });
}
