// Labelled inputs, and forms that run one request at a time.

import {element, fill} from './dom.js';
import {errorNotice} from './notice.js';

/** @typedef {import('./api.js').Params} Params */
/** @typedef {import('./dom.js').Child} Child */

/** A text input, because type=number holds a double and would round a large counter. */
export const WHOLE_NUMBER = {inputMode: 'numeric', pattern: '[0-9]+'};

/** @type {(label: string, control: HTMLElement, hint?: string) => HTMLLabelElement} */
export const labelled = (label, control, hint) =>
  element('label', {className: 'field'},
    element('span', {}, label), control, hint && element('small', {}, hint));

/** @type {(label: string, input: Partial<HTMLInputElement>, hint?: string) => HTMLLabelElement} */
export const field = (label, input, hint) =>
  labelled(label, element('input', {autocomplete: 'off', spellcheck: false, ...input}), hint);

/** @type {(label: string, className?: string) => HTMLButtonElement} */
export const submitButton = (label, className = 'primary') =>
  element('button', {type: 'submit', className}, label);

/** @type {(form: HTMLFormElement) => Params} */
export const valuesOf = (form) =>
  Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value)]));

/**
 * Runs `action` and puts what it returns, or its error, into `outcome`. While it runs, `owner` is
 * marked busy and takes no second action, so a double click does not act twice.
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

/** @type {(form: HTMLFormElement, handle: (submitter: ?HTMLElement) => unknown) => void} */
export function onSubmit(form, handle) {
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    handle(event.submitter);
  });
}
