// Previews and draws codes.

import {remember} from './address.js';
import {get, isError, post} from './api.js';
import {openVoid} from './dialog-actions.js';
import {box, button, element, heading} from './dom.js';
import {WHOLE_NUMBER, attempt, field, onSubmit, submitButton, valuesOf} from './form.js';
import {text} from './language.js';
import {errorNotice, notice} from './notice.js';
import {may} from './session.js';
import {targetInputs, targetOf} from './target.js';

/** @typedef {import('./api.js').Params} Params */

const CODES_IN_SIGHT = 10;

/**
 * A request keeps its idempotency key until its codes have arrived, even across a reload. So
 * asking again after a lost reply fetches the same codes and leaves no gap.
 * @type {(request: Params) => Promise<string[]>}
 */
async function drawOnce(request) {
  const slot = `micro-seq.draw ${new URLSearchParams(request)}`;
  const key = sessionStorage.getItem(slot) ??
    `console-${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36)}`;
  sessionStorage.setItem(slot, key);
  try {
    const codes = await post('sequence/generate', {...request, key});
    sessionStorage.removeItem(slot);
    return codes;
  } catch (failure) {
    // Somebody else has signed in since, and the key belongs to the earlier token.
    if (isError(failure, 'key_reused')) {
      sessionStorage.removeItem(slot);
    }
    throw failure;
  }
}

/** @type {(target: Params) => Promise<HTMLElement>} */
async function preview(target) {
  const code = await get('sequence/preview', target);
  return box('stack',
    element('h2', {}, text.likelyNext),
    element('output', {className: 'code likely'}, code),
    element('small', {}, text.previewAbout));
}

/** @type {(target: Params, size: string) => Promise<HTMLElement>} */
async function draw(target, size) {
  let codes;
  try {
    codes = await drawOnce({...target, size});
  } catch (failure) {
    const unknown = isError(failure, 'uncertain') || isError(failure, 'unreachable');
    return errorNotice(failure, unknown && text.drawAgain);
  }
  const rows = Math.min(codes.length, CODES_IN_SIGHT);
  const list = element('textarea',
    {className: 'code drawn', readOnly: true, rows, ariaLabel: text.code, value: codes.join('\n')});
  list.onfocus = () => list.select();
  return box('stack', element('h2', {}, text.drew(codes.length)), list,
    element('small', {}, text.drawnAbout));
}

/** @type {import('./main.js').View} */
export async function drawView(params) {
  const seriesOnly = params.prefix?.includes('{n}');
  const outcome = element('section', {className: 'card padded', ariaLive: 'polite'},
    seriesOnly ? notice('warning', params.prefix, text.seriesOnly) : box('empty', text.drawEmpty));
  // Enter presses the first button, and must not spend a number.
  const previewButton = submitButton(text.preview, '');
  const drawButton = submitButton(text.draw);
  const size = {...WHOLE_NUMBER, name: 'size', value: '1', pattern: '[1-9][0-9]*', required: true};
  const form = element('form', {className: 'card padded stack'},
    seriesOnly ? targetInputs({}, true) : targetInputs(params),
    may('draw') && field(text.howMany, size, text.firstUse),
    box('buttons', previewButton, may('draw') && drawButton));
  onSubmit(form, (submitter) => attempt(form, outcome, () => {
    const values = valuesOf(form);
    const target = targetOf(values);
    remember('draw', target);
    return submitter === drawButton ? draw(target, values.size) : preview(target);
  }));
  const voidCode = () => form.reportValidity() && openVoid(targetOf(valuesOf(form)), '');

  if (form.checkValidity()) {
    attempt(form, outcome, () => preview(targetOf(params)));
  }
  return box('',
    heading(may('draw') ? text.draw : text.preview, text.drawAbout,
      may('draw') && button(text.voidCode, voidCode)),
    box('halves', form, outcome));
}
