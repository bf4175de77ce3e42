// The language that the console speaks: the user's last choice, or else the browser's.

import {english} from './text-en.js';
import {chinese} from './text-zh.js';

const CHOICE = 'micro-seq.language';

export let language = localStorage.getItem(CHOICE) ?? navigator.language;
language = language.startsWith('zh') ? 'zh' : 'en';

export let text = language === 'zh' ? chinese : english;

/** @returns {void} */
export function switchLanguage() {
  [language, text] = language === 'zh' ? ['en', english] : ['zh', chinese];
  localStorage.setItem(CHOICE, language);
}

/**
 * A count, with its thousands marked.
 * @type {(count: string|number|bigint) => string}
 */
export const counted = (count) => BigInt(count).toLocaleString(language);
