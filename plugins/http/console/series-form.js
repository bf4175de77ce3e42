// The inputs for the settings of a series.

import {SHORT_TEXT, wholeNumber} from './checks.js';
import {box, button, element, fill, option} from './dom.js';
import {checkbox, field, labelled, suggesting} from './form.js';
import {text} from './language.js';
import {variablesOf} from './pattern.js';
import {tenantField} from './tenants.js';

/** @typedef {import('./api.js').Params} Params */
/** @typedef {import('./form.js').Input} Input */
/** @typedef {import('./records.js').Series} Series */

export const SETTINGS = /** @type {const} */ ([
  'pattern', 'restart', 'timezone', 'ledger', 'overflow', 'yearStarts', 'start', 'maxLength',
  'maxPast', 'maxFuture', 'orderedDates', 'gapless',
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

/** @returns {string} for the key of a scrambled counter */
const randomWord = () => crypto.getRandomValues(new Uint32Array(1))[0].toString(36);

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

  /** @type {(piece: string) => void} */
  function insert(piece) {
    // A pattern has one counter and one check, so a second takes the place of the first.
    const kind = piece.match(/^\{(n|check):/)?.[0];
    const rival = kind ? pattern.value.indexOf(kind) : -1;
    const [from, to] = rival >= 0 ? [rival, pattern.value.indexOf('}', rival) + 1 || rival] :
      [pattern.selectionStart ?? 0, pattern.selectionEnd ?? 0];
    pattern.setRangeText(piece.replace('WORD', randomWord()), from, to, 'end');
    pattern.dispatchEvent(new Event('input', {bubbles: true}));
    pattern.focus();
  }
  const pieces = Object.entries(text.pieces).map(([piece, name]) =>
    Object.assign(button(name, () => insert(piece)), {title: piece}));
  const more = element('select', {ariaLabel: text.moreFields}, option('', text.moreFields),
    ...Object.entries(text.morePieces).map(([piece, name]) => option(piece, name)));
  more.onchange = () => {
    insert(more.value);
    more.value = '';
  };
  return [
    label,
    element('div', {className: 'pieces', role: 'group', ariaLabel: text.insert}, ...pieces, more),
    variables,
  ];
}

/** @returns {Promise<HTMLOptionElement[]>} */
const zones = async () =>
  // The type checker's library predates supportedValuesOf.
  /** @type {any} */ (Intl).supportedValuesOf('timeZone')
    .map((/** @type {string} */ zone) => option(zone, ''));

/** @type {(series: ?Series) => import('./dom.js').Child[]} */
export function seriesInputs(series) {
  const values = settingsOf(series);
  const {fields} = text;
  /** @type {(name: typeof SETTINGS[number], input: Input, hint?: string) => HTMLLabelElement} */
  const setting = (name, input, hint) =>
    field(fields[name], {...input, name, value: values[name]}, hint);
  /** @type {(name: 'restart'|'overflow'|'gapless', choices: Params) => HTMLElement} */
  const choice = (name, choices) => labelled(fields[name], element('select', {name},
    ...Object.entries(choices).map(([value, label]) => option(value, label, values[name]))));
  /** @type {(form: RegExp, placeholder: string) => Input} */
  const like = (form, placeholder) =>
    ({placeholder, check: (value) => !form.test(value) && text.writeLike(placeholder)});
  const duration = like(/^[\d.]+ *(ms|[smhd])$/, '30d');

  return [
    box('row',
      field(fields.name, {
        ...SHORT_TEXT, name: 'name', value: series?.name ?? '', required: true, readOnly: !!series,
      }),
      !series && tenantField()),
    ...patternInputs(series),
    box('row',
      choice('restart', text.restarts),
      suggesting(setting('timezone', {placeholder: 'UTC'}), zones)),
    !series && field(text.lastUsed,
      {name: 'lastUsed', className: 'code', placeholder: text.optional}, text.lastUsedHint),
    checkbox(text.keepLedger, {name: 'ledger', checked: !series || Boolean(values.ledger)}),
    element('details', {},
      element('summary', {}, text.moreSettings),
      box('row',
        choice('overflow', text.overflows),
        setting('yearStarts', like(/^\d\d-\d\d$/, '01-01')),
        setting('start', {...wholeNumber(1n), placeholder: '1'}, text.startHint),
        setting('maxLength', wholeNumber(1n)),
        setting('maxPast', duration),
        setting('maxFuture', duration),
        choice('gapless', text.gaplessModes)),
      checkbox(text.fields.orderedDates,
        {name: 'orderedDates', checked: Boolean(values.orderedDates)})),
  ];
}
