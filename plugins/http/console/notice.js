// Messages to the user: notices that stay in place, and a toast that passes.

import {ApiError} from './api.js';
import {element, fill, part} from './dom.js';
import {text} from './language.js';

/** @typedef {import('./dom.js').Child} Child */

const TOAST_MS = 5000;
let toastTimer = 0;

/** @type {(tone: 'bad'|'warning', title: string, ...details: Child[]) => HTMLElement} */
export const notice = (tone, title, ...details) =>
  element('div', {className: `notice ${tone}`, role: 'alert'},
    element('strong', {}, title),
    ...details.map((detail) => (typeof detail === 'string' ? element('p', {}, detail) : detail)));

/**
 * The kind of error in the user's language, then the server's own account of it.
 * @param {unknown} failure anything but an ApiError is a fault of the console, and is thrown on
 * @param {Child[]} advice
 * @returns {HTMLElement}
 */
export function errorNotice(failure, ...advice) {
  if (!(failure instanceof ApiError)) {
    throw failure;
  }
  /** @type {Record<string, string|undefined>} */
  const titles = text.errors;
  return notice('bad', titles[failure.error] ?? text.errors.internal, failure.message, ...advice);
}

/** @type {(message: string) => void} */
export function toast(message) {
  fill(part('#toast'), element('p', {}, message));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(part('#toast')), TOAST_MS);
}
