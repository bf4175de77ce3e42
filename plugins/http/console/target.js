// The inputs that name one sequence: a prefix, or a series with its date and variables.

import {nonEmpty} from './address.js';
import {box, button, element} from './dom.js';
import {field, labelled} from './form.js';
import {text} from './language.js';

/** @typedef {import('./api.js').Params} Params */

const VARIABLE = 'vars.';

/**
 * One variable of a series. The value's input is named after what is typed as the variable's name.
 * @type {(parameter: string, value: string) => HTMLElement}
 */
function variable(parameter, value) {
  const valueInput = element('input', {name: parameter, value, autocomplete: 'off'});
  /** @type {(event: Event) => void} */
  const oninput = (event) => {
    const name = /** @type {HTMLInputElement} */ (event.target).value.trim();
    valueInput.name = name && VARIABLE + name;
  };
  return box('row narrow variable',
    field(text.variable, {value: parameter.slice(VARIABLE.length), oninput}),
    labelled(text.value, valueInput));
}

/** @type {(params: Params) => HTMLFieldSetElement} */
function seriesInputs(params) {
  const variables = Object.entries(params).filter(([name]) => name.startsWith(VARIABLE));
  const add = button(text.addVariable, () => {
    const added = variable('', '');
    add.before(added);
    added.querySelector('input')?.focus();
  }, 'link');
  return element('fieldset', {},
    field(text.series, {name: 'series', value: params.series ?? '', required: true}),
    field(text.date, {name: 'date', type: 'date', value: params.date ?? ''}),
    ...variables.map(([name, value]) => variable(name, value)),
    add);
}

/**
 * The inputs that are not chosen are disabled, so the form neither checks nor sends them.
 * @type {(params: Params, bySeries?: boolean) => HTMLElement}
 */
export function targetInputs(params, bySeries = 'series' in params) {
  const prefix = element('fieldset', {},
    field(text.prefix, {name: 'prefix', value: params.prefix ?? '', required: true}));
  const series = seriesInputs(params);
  /** @type {(useSeries: boolean) => void} */
  const choose = (useSeries) => {
    prefix.disabled = useSeries;
    series.disabled = !useSeries;
  };
  /** @type {(label: string, useSeries: boolean) => HTMLElement} */
  const choice = (label, useSeries) =>
    element('label', {},
      element('input', {
        type: 'radio',
        name: 'namedBy',
        checked: useSeries === bySeries,
        onchange: () => choose(useSeries),
      }),
      label);
  choose(bySeries);
  return box('target',
    element('div', {className: 'choices', role: 'radiogroup', ariaLabel: text.namedBy},
      choice(text.byPrefix, false), choice(text.bySeries, true)),
    prefix, series);
}

/**
 * The parameters among `params` that name the sequence.
 * @type {(params: Params) => Params}
 */
export const targetOf = (params) =>
  nonEmpty(Object.fromEntries(Object.entries(params).filter(
    ([name]) => ['prefix', 'series', 'date'].includes(name) || name.startsWith(VARIABLE))));
