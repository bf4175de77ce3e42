// Puts the server's errors and warnings into the console's language and field names. The error's
// word and the request say most; where one word has several causes, the English message decides.

import {text} from './language.js';

/** @typedef {import('./api.js').ApiError} ApiError */
/** @typedef {keyof typeof text.causes} Cause */

const BEYOND_FORCE = /even with force/;

/**
 * For each error, messages and their causes. What a message's groups match fills in the phrase.
 * @type {Record<string, [RegExp, Cause][]|undefined>}
 */
const CAUSES = {
  invalid: [
    [/keeps no ledger/, 'noLedger'],
    [/must not hold \{n\}/, 'seriesOnly'],
    [/control character|printable/, 'unprintable'],
    [/rules send prefix (.*) to backend (.*), but/, 'otherBackend'],
    [/^vars\.(\S+) is needed/, 'valueNeeded'],
    [/^vars\.\S+ must match (.*), but/, 'mustMatch'],
    [/^vars\.(\S+) is/, 'valueRefused'],
    [/wrong check digit|check digit is wrong/, 'wrongCheck'],
    [/^code (.*) is none of series .* look like (.*)/, 'notOfSeries'],
    [/did you mean series=([^\s?]+)/, 'seriesMeant'],
    [/gapless needs/, 'gaplessNeeds'],
    [/unknown field (\{[^}]*\}); did you mean (\S+)\?/, 'fieldMeant'],
    [/make the prefix .* longer|prefix of at most/, 'prefixTooLong'],
    [/max_?past/i, 'dateTooEarly'],
    [/max_?future/i, 'dateTooLate'],
    [/^lastCode/, 'rangeBackwards'],
    [/exactly one \{n:WIDTH\}/, 'oneCounter'],
    [/with a width from 1 to (\d+)/, 'counterWidth'],
    [/unknown field (\{[^}]*\})/, 'unknownField'],
    [/braces in pairs/, 'braces'],
    [/or its codes would repeat/, 'restartUnprinted'],
    [/unknown time zone "(.*?)"/, 'unknownZone'],
    [/month and day that every year has/, 'yearStart'],
    [/at most one check/, 'checkPlace'],
  ],
  forbidden: [
    [/^(?:Origin|Host) (\S+)/, 'foreignHost'],
    [/only the prefixes that match (.*)/, 'outsideMatch'],
  ],
  not_found: [
    [/auto_create: false/, 'createFirst'],
    [/^code (.*) is none/, 'noCode'],
    [/no series named (.*)/, 'noSeries'],
    [/no sequence with prefix (.*)/, 'noSequence'],
  ],
  would_repeat: [
    [BEYOND_FORCE, 'ledgerKeeps'],
    [/^(.*) has reached (\d+), so lowering/, 'lowering'],
    [/^(.*) has reached (\d+), so renaming/, 'renaming'],
    [/^(.*) has reached (\d+), so deleting/, 'deleting'],
    [/is held.*It awaits (.*)/, 'heldFor'],
    [/is held/, 'held'],
  ],
  overlap: [
    [/^(.*) is a code that prefix (.*) has already passed; advance (.*) to (\d+)/, 'passed'],
    [/^prefix (.*) exists, and this one differs/, 'looksAlike'],
    [/this token may not use|^another prefix exists/, 'meetsHidden'],
  ],
  exhausted: [
    [/^series (.*) is closed/, 'periodClosed'],
    [/is closed/, 'closed'],
    [/end of its mask|to fit the mask/, 'maskFull'],
    [/only on and for days up to (\S+);/, 'expired'],
    [/max_?length/i, 'codeTooLong'],
    [/has (\d+) numbers left below its max/, 'fewToMax'],
    [/has (\d+) numbers left below the limit of its width/, 'fewToWidth'],
    [/at most (\d+) in this table/, 'aboveColumn'],
  ],
  withdrawn: [[/rollback has released/, 'released']],
  unavailable: [
    [/micro-seq schema /, 'oldSchema'],
    [/put it back/, 'missingData'],
    [/is locked/, 'locked'],
    [/takes no writes/, 'readOnly'],
  ],
};

/**
 * @param {[RegExp, Cause][]} causes
 * @param {string} message
 * @returns {string|undefined}
 */
function firstOf(causes, message) {
  for (const [form, cause] of causes) {
    const match = message.match(form);
    if (match) {
      return /** @type {import('./text-en.js').Phrase} */ (text.causes[cause])(...match.slice(1));
    }
  }
  return undefined;
}

/**
 * What the request alone says. It is all that there is on a server with `language: zh`, which has
 * one fixed message for each of these errors.
 * @type {(failure: ApiError) => string|false}
 */
function causeInRequest({error, call: {method, route, params}}) {
  const {causes} = text;
  const onSeries = route.startsWith('series/');
  switch (error) {
  case 'not_found':
    if (params.code && method === 'POST') {
      return causes.noCode([params.code, params.lastCode].filter(Boolean).join(' – '));
    }
    return onSeries ? causes.noSeries(params.name) :
      causes.noSequence(params.prefix ?? params.series ?? '');
  case 'duplicate':
    return onSeries ? causes.seriesTaken(params.name) :
      params.code ? causes.otherRef(params.code) : causes.prefixTaken(params.prefix);
  case 'no_version':
    return onSeries && causes.seriesTaken(params.name);
  case 'would_repeat':
    return route === 'ledger/rewind' && causes.notOnlySkipped();
  case 'unreachable':
    return method === 'POST' && !params.dryRun && causes.maybeDone();
  default:
    return false;
  }
}

/** @type {(failure: ApiError) => string|false} */
function fieldRefused({error, message}) {
  const [name] = message.replace(/_(.)/g, (_, letter) => letter.toUpperCase()).split(/[\s:]/);
  /** @type {Record<string, string|undefined>} */
  const labels = text.fields;
  const label = labels[name] ?? (name.startsWith('vars.') && name.slice('vars.'.length));
  return error === 'invalid' && label && text.causes.fieldRefused(label);
}

/** @type {(failure: ApiError) => string} */
export function titleOf({error, message}) {
  if (error === 'exhausted' && /is closed|days up to/.test(message)) {
    return text.conditions[/is closed/.test(message) ? 'closed' : 'expired'];
  }
  /** @type {Record<string, string|undefined>} */
  const titles = text.errors;
  return titles[error] ?? text.errors.internal;
}

/** @type {(failure: ApiError) => string|undefined} */
export function causeOf(failure) {
  /** @type {Record<string, string|undefined>} */
  const usual = text.usualCauses;
  return firstOf(CAUSES[failure.error] ?? [], failure.message) || causeInRequest(failure) ||
    fieldRefused(failure) || usual[failure.error];
}

/** @type {(failure: unknown) => boolean} */
export const isBeyondForce = (failure) =>
  failure instanceof Error && BEYOND_FORCE.test(failure.message);

/** @type {(failure: unknown) => boolean} whether a draw was refused for being a gapless one */
export const wantsTicket = (failure) =>
  failure instanceof Error && /ticket.*confirm=true/.test(failure.message);

/** @type {(failure: unknown) => ?bigint} the confirmed numbers in a refused void */
export function confirmedIn(failure) {
  const match =
    failure instanceof Error && failure.message.match(/^(\d+) of these \d+ numbers are/);
  return match ? BigInt(match[1]) : null;
}

/**
 * What a refusal of draws says is in their way.
 * @type {(message: string) => {cause?: string, prefix?: string, sequence?: string}}
 */
export function obstacleIn(message) {
  const forms = {
    passed: /already passed; advance (.*) to (\d+)/,
    period: /^series .* is closed/,
    limit: /^(.*) (?:is closed|draws only on|has \d+ numbers left below its max)/,
    width: /^(.*) has \d+ numbers left below the limit of its width/,
  };
  const [cause, form] = Object.entries(forms).find(([, each]) => each.test(message)) ?? [];
  const [, prefix, sequence] = (form && message.match(form)) ?? [];
  return {cause, prefix, sequence};
}

/**
 * A backend's `problem`.
 * @type {(problem: string) => string}
 */
export const troubleOf = (problem) =>
  firstOf(CAUSES.unavailable ?? [], problem) ?? text.causes.noConnection();

/**
 * One of a series' `warnings`.
 * @type {(warning: string) => string}
 */
export const warningOf = (warning) =>
  firstOf([
    [/series (.*) and (.*) share a counter/, 'sharedCounter'],
    [/series (.*) and (.*) can print alike/, 'printAlike'],
    [/can print one code for different vars/, 'meetsItself'],
    [/has (\d+) more such warnings$/, 'moreWarnings'],
    [/may have (\d+) more warnings/, 'uncheckedWarnings'],
    [/cannot use its settings/, 'unusableSeries'],
  ], warning) ?? warning;

/**
 * An audit's `problem`.
 * @type {(problem: string) => string}
 */
export const breachOf = (problem) =>
  firstOf([[/entry (\d+)/, 'entryAltered']], problem) ?? text.causes.chainBroken();
