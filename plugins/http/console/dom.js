// Builds elements. A string child is always a text node, so users' text cannot become markup.

/** @typedef {Node|string|false|null|undefined} Child anything falsy is left out */
/** @typedef {'good'|'warning'|'bad'|'plain'} Tone */

/** @type {(children: Child[]) => (Node|string)[]} */
const present = (children) => children.flatMap((child) => child || []);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> & {role?: string}} properties
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...present(children));
  return node;
}

/** @type {(parent: Element, ...children: Child[]) => void} */
export const fill = (parent, ...children) => parent.replaceChildren(...present(children));

/** @type {(className: string, ...children: Child[]) => HTMLDivElement} */
export const box = (className, ...children) => element('div', {className}, ...children);

/** @type {(label: string, onclick: () => unknown, className?: string) => HTMLButtonElement} */
export const button = (label, onclick, className = '') =>
  element('button', {type: 'button', className, onclick}, label);

/** @type {(label: string, href: string) => HTMLElement} */
export const link = (label, href) => element('a', {href}, label);

/** @type {(tone: Tone, label: string) => HTMLElement} */
export const badge = (tone, label) => element('span', {className: `badge ${tone}`}, label);

/**
 * One of the fixed parts of index.html.
 * @type {(selector: string) => HTMLElement}
 */
export const part = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @type {(title: string, about: string, ...actions: Child[]) => HTMLElement} */
export const heading = (title, about, ...actions) =>
  box('heading',
    box('', element('h1', {tabIndex: -1}, title), element('p', {}, about)),
    box('buttons', ...actions));

/** @type {(value: string, label: string, chosen?: ?string) => HTMLOptionElement} */
export const option = (value, label, chosen) =>
  element('option', {value, selected: value === chosen}, label);

/**
 * Starts work that goes on only while `node` is on show. A screen is built before it is shown.
 * @type {(node: HTMLElement, start: () => unknown) => void}
 */
export function whenShown(node, start) {
  node.ariaBusy = 'true';
  setTimeout(() => {
    node.ariaBusy = null;
    if (node.isConnected) {
      start();
    }
  });
}
