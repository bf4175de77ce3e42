// Copies text to the clipboard.

import {button, element} from './dom.js';
import {text} from './language.js';
import {toast} from './notice.js';

/** @type {(content: string) => HTMLElement} */
export function copyButton(content) {
  const copy = button(text.copy, () => {
    // navigator.clipboard does not exist on plain HTTP, other than on localhost.
    const source = element('textarea', {className: 'unseen', value: content});
    copy.after(source);
    source.select();
    toast(document.execCommand('copy') ? text.copied : text.notCopied);
    source.remove();
    copy.focus();
  }, 'link');
  return copy;
}
