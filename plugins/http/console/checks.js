// What an input accepts. The browser's own messages are vague, and in the browser's language.

import {counted, text} from './language.js';

/** @typedef {import('./form.js').Input} Input */

export const HIGHEST_COUNTER = 2n ** 63n - 1n;

/**
 * A text input, because type=number holds a double and would round a large counter.
 * @type {(least: bigint, most?: bigint) => Input}
 */
export const wholeNumber = (least, most = HIGHEST_COUNTER) => ({
  inputMode: least < 0n ? 'text' : 'numeric',
  check(value) {
    if (!/^-?\d+$/.test(value)) {
      return text.digitsOnly;
    }
    return (BigInt(value) < least && text.atLeast(counted(least))) ||
      (BigInt(value) > most && text.atMost(counted(most)));
  },
});

/**
 * Not maxLength, which would silently cut what is pasted.
 * @type {(most: number) => Input}
 */
const upTo = (most) => ({check: (value) => [...value].length > most && text.tooLong(`${most}`)});

/** For a prefix, and the name of a series or tenant. */
export const SHORT_TEXT = upTo(63);
export const NAME_TEXT = upTo(127);
/** For a remark, reason, reference or key. */
export const LONG_TEXT = upTo(255);
