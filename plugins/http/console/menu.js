// A row's actions: the main one in sight, and the rest in a menu.

import {box, element} from './dom.js';
import {text} from './language.js';

/** @typedef {import('./dom.js').Child} Child */

/** @type {(keep?: ?Element) => void} */
function closeMenus(keep) {
  for (const menu of document.querySelectorAll('.menu[open]')) {
    if (menu !== keep) {
      menu.removeAttribute('open');
    }
  }
}

/** @type {(event: Event) => void} */
const closeOthers = ({target}) =>
  closeMenus(target instanceof Element ? target.closest('.menu') : null);

/**
 * The list is fixed, since a table that scrolls sideways would clip it.
 * @type {(menu: Element) => void}
 */
function place(menu) {
  const list = /** @type {HTMLElement} */ (menu.lastChild);
  const {top, bottom, right} = menu.getBoundingClientRect();
  const fitsBelow = bottom + list.offsetHeight < innerHeight;
  list.style.top = `${fitsBelow ? bottom : Math.max(top - list.offsetHeight, 0)}px`;
  list.style.left = `${Math.max(right - list.offsetWidth, 0)}px`;
}

addEventListener('click', closeOthers);
addEventListener('focusin', closeOthers);
addEventListener('scroll', () => document.querySelectorAll('.menu[open]').forEach(place), true);

/**
 * @param {object} spec
 * @param {string} spec.id lets the focus come back to the menu when its table is redrawn
 * @param {string} spec.name of the row
 * @param {Child} spec.main
 * @param {Child[]} spec.others
 * @param {Child} [spec.destructive] set apart, at the end
 * @returns {HTMLElement}
 */
export function rowActions({id, name, main, others, destructive}) {
  const opener = element('summary', {id, ariaLabel: text.moreActions}, '⋯');
  const list = box('items', ...others, destructive && box('apart', destructive));
  const menu = element('details', {className: 'menu'}, opener, list);
  const close = () => {
    menu.open = false;
    opener.focus();
  };
  opener.onclick = (event) => {
    event.preventDefault();
    menu.open = !menu.open;
    place(menu);
  };
  // Before the item acts, so that a dialog gives the focus back to something visible.
  list.addEventListener('click', close, {capture: true});
  menu.onkeydown = ({key}) => key !== 'Escape' || close();
  return element('div', {role: 'group', ariaLabel: name}, main, list.hasChildNodes() && menu);
}
