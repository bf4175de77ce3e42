// The inputs for the settings of a series.

import {SHORT_TEXT, wholeNumber} from './checks.js';
import {variablesOf} from './code.js';
import {box, button, element, fill, option} from './dom.js';
import {checkbox, field, labelled, suggesting} from './form.js';
import {text} from './language.js';

/** @typedef {import('./api.js').Params} Params */
/** @typedef {import('./form.js').Input} Input */
/** @typedef {import('./records.js').Series} Series */

export const SETTINGS = /** @type {const} */ ([
  'pattern', 'restart', 'timezone', 'ledger', 'overflow', 'yearStarts', 'start', 'maxLength',
  'maxPast', 'maxFuture',
]);

/**
 * A variable as `define` takes it. Values with a sign that means something there go as JSON.
 * @type {(allowed: string[]|string) => string}
 */
const spelt = (allowed) => (typeof allowed === 'string' ? allowed :
  allowed.some((value) => /[,，*?[]|^\s|\s$/.test(value)) ? JSON.stringify(allowed) :
    allowed.join(', '));

/**
 * What was typed for a variable, without the spaces that people put after commas.
 * @type {(typed: string) => string}
 */
export const tidied = (typed) => (/^\[|[*?]/.test(typed) ? typed :
  typed.split(/[,，]/).map((value) => value.trim()).filter(Boolean).join(','));

/**
 * A series as its inputs hold it.
 * @type {(series: ?Series) => Params}
 */
export const settingsOf = (series) => Object.fromEntries([
  ...SETTINGS.map((name) => [name, String(series?.[name] || '')]),
  ...Object.entries(series?.vars ?? {}).map(([name, allowed]) => [`vars.${name}`, spelt(allowed)]),
]);

/**
 * The pattern, buttons that put a field into it, and an input for each variable that it prints.
 * @type {(series: ?Series) => HTMLElement[]}
 */
function patternInputs(series) {
  const values = settingsOf(series);
  const label = field(text.fields.pattern, {
    name: 'pattern',
    className: 'code',
    value: values.pattern,
    required: true,
    placeholder: 'INV-{yyyy}-{n:5}',
  });
  const pattern = /** @type {HTMLInputElement} */ (label.querySelector('input'));
  const variables = box('row');
  /** @type {Map<string, HTMLElement>} so that typed values outlast an edit of the pattern */
  const inputs = new Map();
  const showVariables = () => {
    // A variable of the series may bear the name of a built-in field.
    const kept =
      Object.keys(series?.vars ?? {}).filter((name) => pattern.value.includes(`{${name}}`));
    fill(variables, ...[...new Set([...variablesOf(pattern.value), ...kept])].map((variable) => {
      const name = `vars.${variable}`;
      inputs.set(name, inputs.get(name) ?? field(text.valuesOf(variable),
        {name, value: values[name] ?? '', required: true}, text.valuesHint));
      return inputs.get(name);
    }));
  };
  pattern.addEventListener('input', showVariables);
  showVariables();

  const pieces = Object.entries(text.pieces).map(([piece, name]) =>
    Object.assign(button(name, () => {
      pattern.setRangeText(piece, pattern.selectionStart ?? 0, pattern.selectionEnd ?? 0, 'end');
      pattern.dispatchEvent(new Event('input', {bubbles: true}));
      pattern.focus();
    }), {title: piece}));
  return [
    label,
    element('div', {className: 'pieces', role: 'group', ariaLabel: text.insert}, ...pieces),
    variables,
  ];
}

/** @returns {Promise<HTMLOptionElement[]>} */
const zones = async () =>
  // The type checker's library predates supportedValuesOf.
  /** @type {any} */ (Intl).supportedValuesOf('timeZone')
    .map((/** @type {string} */ zone) => option(zone, ''));

/** @type {(series: ?Series) => HTMLElement[]} */
export function seriesInputs(series) {
  const values = settingsOf(series);
  const {fields} = text;
  /** @type {(name: typeof SETTINGS[number], input: Input) => HTMLLabelElement} */
  const setting = (name, input) => field(fields[name], {...input, name, value: values[name]});
  /** @type {(name: 'restart'|'overflow', choices: Record<string, string>) => HTMLElement} */
  const choice = (name, choices) => labelled(fields[name], element('select', {name},
    ...Object.entries(choices).map(([value, label]) => option(value, label, values[name]))));
  /** @type {(form: RegExp, placeholder: string) => Input} */
  const like = (form, placeholder) =>
    ({placeholder, check: (value) => !form.test(value) && text.writeLike(placeholder)});
  const duration = like(/^[\d.]+ *(ms|[smhd])$/, '30d');

  return [
    field(fields.name,
      {...SHORT_TEXT, name: 'name', value: series?.name ?? '', required: true, readOnly: !!series}),
    ...patternInputs(series),
    box('row',
      choice('restart', text.restarts),
      suggesting(setting('timezone', {placeholder: 'UTC'}), zones)),
    checkbox(text.keepLedger, {name: 'ledger', checked: Boolean(values.ledger)}),
    element('details', {},
      element('summary', {}, text.moreSettings),
      box('row',
        choice('overflow', text.overflows),
        setting('yearStarts', like(/^\d\d-\d\d$/, '01-01')),
        setting('start', {...wholeNumber(1n), placeholder: '1'}),
        setting('maxLength', wholeNumber(1n)),
        setting('maxPast', duration),
        setting('maxFuture', duration))),
  ];
}
