// Labelled inputs, and forms that run one request at a time.

import {element, fill} from './dom.js';
import {text} from './language.js';
import {errorNotice} from './notice.js';

/** @typedef {import('./api.js').Params} Params */
/** @typedef {import('./dom.js').Child} Child */
/** @typedef {(value: string) => string|false} Check says what is wrong with a filled input */
/** @typedef {Partial<HTMLInputElement> & {check?: Check}} Input */
/** @typedef {HTMLInputElement|HTMLSelectElement|HTMLTextAreaElement} Control */

const TYPING_PAUSE_MS = 200;

/** @type {WeakMap<Control, Check>} */
const checks = new WeakMap();

/**
 * What is typed counts without the white space that a paste brings along.
 * @type {(control: Control) => string}
 */
function valueOf(control) {
  if (control instanceof HTMLInputElement && control.type === 'checkbox') {
    return control.checked ? 'true' : '';
  }
  return control instanceof HTMLSelectElement ? control.value : control.value.trim();
}

/** @type {(control: Control) => string|false|undefined} */
function problemOf(control) {
  if (control.validity.badInput) {
    return text.wholeDate;
  }
  if (valueOf(control)) {
    return checks.get(control)?.(valueOf(control));
  }
  return control.required && (control.type === 'checkbox' ? text.tickFirst : text.required);
}

/** @type {(control: Control, problem: string|false|undefined) => void} */
function mark(control, problem) {
  control.setAttribute('aria-invalid', String(Boolean(problem)));
  control.parentElement?.querySelector('.problem')?.remove();
  if (problem) {
    control.parentElement?.append(element('small', {className: 'problem', role: 'alert'}, problem));
  }
}

/** @type {(label: string, control: Control, hint?: string) => HTMLLabelElement} */
export function labelled(label, control, hint = '') {
  control.addEventListener('input', () => mark(control, valueOf(control) && problemOf(control)));
  return element('label', {className: 'field'},
    element('span', {}, label), control, hint && element('small', {}, hint));
}

/** @type {(control: Control, input: Input) => Control} */
export function checked(control, {check}) {
  if (check) {
    checks.set(control, check);
  }
  return control;
}

/** @type {(label: string, input: Input, hint?: string) => HTMLLabelElement} */
export function field(label, {check, ...properties}, hint = '') {
  const input = element('input', {autocomplete: 'off', spellcheck: false, ...properties});
  return labelled(label, checked(input, {check}), hint);
}

/** @type {(label: string, input: Partial<HTMLInputElement>) => HTMLLabelElement} */
export function checkbox(label, properties) {
  const input = element('input', {type: 'checkbox', ...properties});
  input.oninput = () => mark(input, false);
  return element('label', {className: 'check'}, input, label);
}

/**
 * Gives a field a list to pick from.
 * @param {HTMLLabelElement} label
 * @param {(typed: string) => Promise<HTMLOptionElement[]>} find
 * @returns {HTMLLabelElement} the same
 */
export function suggesting(label, find) {
  const input = /** @type {HTMLInputElement} */ (label.querySelector('input'));
  const list = element('datalist', {id: `${input.name}-suggestions`});
  input.setAttribute('list', list.id);
  // A failure shows when the form is sent; until then the user can do without suggestions.
  const refresh = () => find(valueOf(input)).then((found) => fill(list, ...found), () => {});
  input.addEventListener('focus', refresh);
  input.addEventListener('input', afterPause(refresh));
  label.append(list);
  return label;
}

/** @type {(label: string, className?: string) => HTMLButtonElement} */
export const submitButton = (label, className = 'primary') =>
  element('button', {type: 'submit', className}, label);

/** @type {(parent: HTMLElement) => Control[]} */
const controlsOf = (parent) =>
  /** @type {Control[]} */ ([...parent.querySelectorAll('[name]:enabled')]);

/** @type {(parent: HTMLElement, values: Params) => void} */
export function setValues(parent, values) {
  for (const control of controlsOf(parent).filter(({name}) => name in values)) {
    control.value = values[control.name];
  }
}

/** @type {(parent: HTMLElement) => Params} */
export const valuesOf = (parent) =>
  Object.fromEntries(controlsOf(parent).map((control) => [control.name, valueOf(control)]));

/**
 * Whether these inputs, or else all, could be sent. Shows nothing.
 * @type {(parent: HTMLElement, ...names: string[]) => boolean}
 */
export const isReady = (parent, ...names) =>
  controlsOf(parent).every(
    (control) => (names.length > 0 && !names.includes(control.name)) || !problemOf(control));

/**
 * Like isReady(), but says at each input what is wrong with it, and goes to the first.
 * @type {(parent: HTMLElement) => boolean}
 */
export function validate(parent) {
  controlsOf(parent).forEach((control) => mark(control, problemOf(control)));
  const first = controlsOf(parent).find(problemOf);
  first?.closest('details')?.setAttribute('open', '');
  first?.focus();
  return !first;
}

/**
 * Runs `action` and puts what it returns, or its error, into `outcome`. While it runs, `owner` is
 * marked busy and takes no second action.
 * @param {HTMLElement} owner
 * @param {HTMLElement} outcome
 * @param {() => Promise<Child|void>} action
 * @returns {Promise<void>}
 */
export async function attempt(owner, outcome, action) {
  if (owner.ariaBusy) {
    return;
  }
  owner.ariaBusy = 'true';
  try {
    fill(outcome, (await action()) || null);
  } catch (failure) {
    fill(outcome, errorNotice(failure));
  } finally {
    owner.ariaBusy = null;
  }
  // On a small screen the answer would otherwise land out of sight.
  outcome.scrollIntoView({block: 'nearest'});
}

/**
 * @param {HTMLElement} outcome
 * @param {() => Promise<Child>} read
 * @returns {() => Promise<void>} puts the result, or the error, into `outcome`, unless a later
 *   call has overtaken it
 */
export function latestInto(outcome, read) {
  let calls = 0;
  return async () => {
    const mine = ++calls;
    outcome.ariaBusy = 'true';
    const content = await read().catch(errorNotice);
    if (mine === calls) {
      fill(outcome, content);
      outcome.ariaBusy = null;
    }
  };
}

/**
 * @param {() => unknown} action
 * @returns {() => void} runs it once the calls have paused
 */
export function afterPause(action) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, TYPING_PAUSE_MS);
  };
}

/** @type {(form: HTMLFormElement, handle: () => unknown) => void} */
export function onSubmit(form, handle) {
  form.noValidate = true;
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    if (validate(form)) {
      handle();
    }
  });
}

/**
 * Searches on Enter, and whenever the inputs have changed, so that emptying one ends its filter.
 * @type {(form: HTMLFormElement, search: () => unknown) => void}
 */
export function onSearch(form, search) {
  let pending = false;
  const run = () => {
    pending = false;
    form.ariaBusy = null;
    search();
  };
  const later = afterPause(() => {
    form.ariaBusy = null;
    if (pending && form.isConnected && isReady(form)) {
      run();
    }
  });
  onSubmit(form, run);
  form.addEventListener('input', () => {
    pending = true;
    form.ariaBusy = 'true';
    later();
  });
}
