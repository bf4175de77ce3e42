// A form in a modal dialog. The browser traps the focus, closes on Escape and gives the focus back.

import {isError} from './api.js';
import {box, button, element, fill} from './dom.js';
import {attempt, onSubmit, submitButton} from './form.js';
import {text} from './language.js';
import {errorNotice, notice} from './notice.js';

/** @typedef {import('./dom.js').Child} Child */

/**
 * @param {object} spec
 * @param {string} spec.title
 * @param {Child[]} spec.content
 * @param {string} spec.verb the label of the button that submits
 * @param {boolean} [spec.destructive]
 * @param {(form: HTMLFormElement) => Promise<HTMLElement|void>} spec.submit closes the dialog,
 *   unless it fails or returns a notice to show
 * @returns {HTMLFormElement}
 */
export function openDialog({title, content, verb, destructive, submit}) {
  const outcome = box('outcome');
  const dialog = element('dialog', {ariaLabel: title});
  dialog.onclose = () => dialog.remove();
  const form = element('form', {className: 'stack'},
    element('h2', {}, title),
    ...content,
    outcome,
    box('buttons',
      button(text.cancel, () => dialog.close()),
      submitButton(verb, destructive ? 'danger' : 'primary')));
  onSubmit(form, () => attempt(form, outcome, async () => (await submit(form)) ?? dialog.close()));
  // Consent covers the values that it was given for, and no others.
  form.addEventListener('input', (event) => {
    const consent = outcome.querySelector('[name=force]');
    if (consent && consent !== event.target) {
      fill(outcome);
    }
  });
  dialog.append(form);
  document.body.append(dialog);
  dialog.showModal();
  return form;
}

/**
 * Runs an edit that may be refused as `would_repeat`. The refusal becomes a warning with a box to
 * tick, which adds `force` to the form.
 * @param {HTMLFormElement} form
 * @param {(force: import('./api.js').Params) => Promise<HTMLElement|void>} edit
 * @returns {Promise<HTMLElement|void>}
 */
export async function withConsent(form, edit) {
  const forced = new FormData(form).has('force');
  try {
    return await edit(forced ? {force: 'true'} : {});
  } catch (failure) {
    if (!isError(failure, 'would_repeat')) {
      throw failure;
    }
    if (forced) {
      return errorNotice(failure, text.cannotForce);
    }
    // The server's advice on sending `force` is for programs; here the box does that.
    const cause = /** @type {Error} */ (failure).message.replace(/; [^;]*force[^;]*$/, '.');
    return notice('warning', text.errors.would_repeat, cause,
      element('label', {className: 'consent'},
        element('input', {type: 'checkbox', name: 'force', required: true}), text.consent));
  }
}
