// A form in a modal dialog. The browser traps the focus, closes on Escape and gives the focus back.

import {PATIENCE_MS, isError} from './api.js';
import {box, button, element, fill} from './dom.js';
import {causeOf, isBeyondForce} from './explain.js';
import {attempt, checkbox, onSubmit, submitButton, valuesOf} from './form.js';
import {text} from './language.js';
import {notice, pin, toast} from './notice.js';

/** @typedef {import('./dom.js').Child} Child */
/** @typedef {string|HTMLElement|null} Outcome what was done; or a notice of why nothing was; or
 *   null if the form itself shows that */

/** @type {(title: string, content: Child[], submit: HTMLElement) => HTMLDialogElement} */
function showModal(title, content, submit) {
  const dialog = element('dialog', {ariaLabel: title});
  dialog.append(element('form', {className: 'stack'},
    element('h2', {}, title),
    ...content,
    box('buttons', button(text.cancel, () => dialog.close()), submit)));
  dialog.addEventListener('close', () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** @type {(dialog: HTMLDialogElement) => HTMLFormElement} */
const formIn = (dialog) => /** @type {HTMLFormElement} */ (dialog.firstChild);

/**
 * @param {object} spec
 * @param {string} spec.title
 * @param {Child[]} spec.content
 * @param {string} spec.verb the label of the button that submits
 * @param {boolean} [spec.destructive]
 * @param {(form: HTMLFormElement) => Promise<Outcome>} spec.submit
 * @param {() => void} spec.done called once the dialog has closed and all that it sent is
 *   answered, if it sent anything: even a refusal may mean that the screen is out of date
 * @returns {HTMLFormElement}
 */
export function openDialog({title, content, verb, destructive, submit, done}) {
  const outcome = box('outcome');
  const dialog =
    showModal(title, [...content, outcome], submitButton(verb, destructive ? 'danger' : 'primary'));
  const form = formIn(dialog);
  const sayWaiting = () => fill(outcome, notice('warning', text.noAnswerYet, text.stillWaiting));
  /** @type {Promise<void>|undefined} */
  let sent;
  let succeeded = false;

  /** @returns {Promise<Child|void>} */
  async function send() {
    const slow = setTimeout(sayWaiting, PATIENCE_MS);
    const result = await submit(form).finally(() => clearTimeout(slow));
    if (typeof result !== 'string') {
      return result ?? (!dialog.open && notice('plain', text.nothingDone));
    }
    succeeded = true;
    if (dialog.open) {
      toast(result);
      dialog.close();
    }
    return notice('good', result);
  }

  onSubmit(form, () => {
    sent = form.ariaBusy ? sent : attempt(form, outcome, send);
  });
  dialog.addEventListener('close', () => {
    // What has been sent cannot be called back, so its outcome must outlive the dialog.
    if (form.ariaBusy && !succeeded) {
      sayWaiting();
      pin(title, outcome);
    }
    sent?.then(done);
  });
  // Consent covers the values that it was given for, and no others.
  form.addEventListener('input', (event) => {
    const consent = outcome.querySelector('[name=force]');
    if (consent && !outcome.contains(/** @type {Node} */ (event.target))) {
      fill(outcome);
    }
  });
  return form;
}

/**
 * Asks before going on. The focus starts on Cancel, so a stray Enter says no.
 * @type {(title: string, content: Child[], verb: string) => Promise<boolean>}
 */
export const ask = (title, content, verb) => new Promise((resolve) => {
  const dialog = showModal(title, content, submitButton(verb));
  onSubmit(formIn(dialog), () => dialog.close('yes'));
  dialog.addEventListener('close', () => resolve(dialog.returnValue === 'yes'));
});

/**
 * A button that leaves this dialog for another.
 * @type {(label: string, open: () => void) => HTMLElement}
 */
export const detour = (label, open) => button(label, () => {
  document.querySelector('dialog')?.close();
  open();
});

/**
 * Runs an edit that may be refused as `would_repeat`. Where force can overcome that, the refusal
 * becomes a warning with a box to tick, which adds `force` to the form.
 * @param {HTMLFormElement} form
 * @param {(force: import('./api.js').Params) => Promise<Outcome>} edit
 * @returns {Promise<Outcome>}
 */
export async function withConsent(form, edit) {
  const {force} = valuesOf(form);
  try {
    return await edit(force ? {force} : {});
  } catch (failure) {
    if (force || !isError(failure, 'would_repeat') || isBeyondForce(failure)) {
      throw failure;
    }
    const cause = causeOf(/** @type {import('./api.js').ApiError} */ (failure));
    return notice('warning', text.errors.would_repeat, cause,
      checkbox(text.consent, {name: 'force', required: true}));
  }
}
