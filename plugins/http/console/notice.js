// Messages to the user: notices that stay in place, and a toast that passes.

import {ApiError} from './api.js';
import {box, button, element, fill, part} from './dom.js';
import {causeOf, titleOf} from './explain.js';
import {text} from './language.js';

/** @typedef {import('./dom.js').Child} Child */

const TOAST_MS = 5000;
let toastTimer = 0;

/** @type {(tone: import('./dom.js').Tone, title: string, ...details: Child[]) => HTMLElement} */
export const notice = (tone, title, ...details) =>
  element('div', {className: `notice ${tone}`, role: 'alert'},
    element('strong', {}, title),
    ...details.map((detail) =>
      (detail && typeof detail === 'string' ? element('p', {}, detail) : detail)));

/**
 * The server's own words, folded away, for whoever runs it.
 * @type {(message: ?string) => Child}
 */
export const serverWords = (message) =>
  message && element('details', {},
    element('summary', {}, text.serverSaid), element('p', {lang: 'en'}, message));

/**
 * @param {unknown} failure anything but an ApiError is a fault of the console, and is thrown on
 * @param {Child[]} advice
 * @returns {HTMLElement}
 */
export function errorNotice(failure, ...advice) {
  if (!(failure instanceof ApiError)) {
    throw failure;
  }
  return notice('bad', titleOf(failure), causeOf(failure), ...advice, serverWords(failure.message));
}

/** @type {(message: string) => void} */
export function toast(message) {
  fill(part('#toast'), element('p', {}, message));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(part('#toast')), TOAST_MS);
}

/**
 * Keeps `content` in a corner of every screen until the user dismisses it.
 * @type {(title: string, content: HTMLElement) => void}
 */
export function pin(title, content) {
  const card = box('card padded stack',
    box('title', element('h2', {}, title), button(text.dismiss, () => card.remove(), 'link')),
    content);
  part('#pinned').append(card);
}
