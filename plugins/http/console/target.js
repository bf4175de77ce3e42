// The inputs that name one sequence: a series to pick, or else a prefix.

import {nonEmpty} from './address.js';
import {getAll, isError} from './api.js';
import {listBackends, pageOfRows} from './backends.js';
import {SHORT_TEXT} from './checks.js';
import {box, element, fill, option} from './dom.js';
import {field, labelled, suggesting} from './form.js';
import {text} from './language.js';
import {errorNotice} from './notice.js';
import {dateFieldsOf} from './pattern.js';
import {may} from './session.js';

/** @typedef {import('./api.js').Params} Params */
/** @typedef {import('./dom.js').Child} Child */
/** @typedef {import('./records.js').Series} Series */

const SUGGESTIONS = '25';

/**
 * Stored series live in the first backend. While that is down, the others' prefixes still work.
 * @returns {Promise<{known: Series[], note?: HTMLElement}>}
 */
export async function seriesToPick() {
  try {
    return {known: await getAll('series/page')};
  } catch (failure) {
    if (!isError(failure, 'unavailable')) {
      throw failure;
    }
    return {known: [], note: errorNotice(failure, text.seriesLeftOut)};
  }
}

/** @type {(typed: string) => Promise<HTMLOptionElement[]>} */
async function prefixesWith(typed) {
  const {records} = await pageOfRows(await listBackends(), {prefix: typed, size: SUGGESTIONS});
  return records.map(({prefix, seqName}) => option(prefix, seqName ?? ''));
}

/** @type {(value: string, required: boolean) => HTMLElement} */
function prefixField(value, required) {
  const label = field(text.fields.prefix, {...SHORT_TEXT, name: 'prefix', value, required});
  return may('browse') ? suggesting(label, prefixesWith) : label;
}

/**
 * @param {object} spec
 * @param {Series[]} spec.known
 * @param {Params} spec.params what is chosen at first; by default the first series
 * @param {(series: Series, params: Params) => Child[]} spec.inputsOf what else a series needs
 * @param {boolean} [spec.optional]
 * @returns {HTMLElement}
 */
export function targetPicker({known, params, inputsOf, optional}) {
  const first = params.series ?? (params.prefix || optional ? '' : known[0]?.name ?? '');
  const names = known.map(({name}) => name);
  const choice = element('select', {name: 'series'},
    // A link may name a series that has gone; the server will then say so.
    ...[...new Set([...names, first])].filter(Boolean).map((name) => option(name, name, first)),
    option('', text.noSeries, first));
  const details = box('target');
  /** @type {(given: Params) => void} */
  const show = (given) => {
    const series = known.find(({name}) => name === choice.value);
    fill(details, ...(series ? inputsOf(series, given) :
      [!choice.value && prefixField(given.prefix ?? '', !optional)]));
  };
  choice.onchange = () => show({});
  show(params);
  return box('target', choice.length > 1 && labelled(text.fields.series, choice), details);
}

/**
 * The variables of a series. `blank` is the label of choosing none, where that is allowed.
 * @type {(series: Series, params: Params, blank?: string) => HTMLElement[]}
 */
export const variableInputs = (series, params, blank) =>
  Object.entries(series.vars).map(([variable, allowed]) => {
    const name = `vars.${variable}`;
    const required = !blank;
    if (Array.isArray(allowed)) {
      return labelled(variable, element('select', {name, required},
        (blank || allowed.length > 1) && option('', blank ?? text.choose),
        ...allowed.map((value) => option(value, value, params[name]))));
    }
    return field(variable,
      {name, required, value: params[name] ?? '', placeholder: blank ?? allowed});
  });

/**
 * What a draw from a series needs.
 * @type {(series: Series, params: Params) => Child[]}
 */
export const drawInputs = (series, params) => [
  ...variableInputs(series, params),
  (dateFieldsOf(series).length > 0 || series.orderedDates) &&
    field(text.fields.date, {name: 'date', type: 'date', value: params.date ?? ''}, text.dateHint),
];

/** @type {(params: Params) => Params} */
export const varsOf = (params) =>
  nonEmpty(Object.fromEntries(Object.entries(params).filter(([name]) => name.startsWith('vars.'))));

/**
 * The parameters among `params` that name the sequence.
 * @type {(params: Params) => Params}
 */
export const targetOf = (params) =>
  (params.series ? nonEmpty({series: params.series, date: params.date, ...varsOf(params)}) :
    nonEmpty({prefix: params.prefix}));

/** @type {(target: Params) => string} */
export const nameOf = (target) =>
  [target.series ?? target.prefix, ...Object.values(varsOf(target)), target.date]
    .filter(Boolean).join(' · ');
