// Asks for a token.

import {token} from './api.js';
import {box, element} from './dom.js';
import {attempt, field, onSubmit, submitButton, valuesOf} from './form.js';
import {text} from './language.js';
import {notice} from './notice.js';
import {identify, signOut} from './session.js';

/** @type {(done: () => void) => HTMLElement} */
export function signInView(done) {
  const outcome = box('outcome');
  const secret = {type: 'password', name: 'token', required: true};
  const form = element('form', {className: 'card padded stack sign-in'},
    element('h1', {}, text.signIn),
    field(text.token, {...secret, autocomplete: 'current-password'}, text.tokenHint),
    outcome,
    submitButton(text.signIn));
  onSubmit(form, () => attempt(form, outcome, async () => {
    const typed = valuesOf(form).token;
    // The browser would refuse to send these characters, which would look like a network fault.
    if (/[^ -~]/.test(typed)) {
      return notice('bad', text.errors.unauthorized, text.tokenCharacters);
    }
    token.set(typed);
    try {
      await identify();
    } catch (failure) {
      signOut();
      throw failure;
    }
    return done();
  }));
  return form;
}
