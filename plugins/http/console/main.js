// The frame of the console: the header, and the view that the address asks for.

import {addressOf, currentAddress} from './address.js';
import {isError} from './api.js';
import {badge, button, element, fill, part} from './dom.js';
import {language, switchLanguage, text} from './language.js';
import {errorNotice, toast} from './notice.js';
import {caller, identify, may, signOut} from './session.js';
import {drawView} from './view-draw.js';
import {healthView} from './view-health.js';
import {ledgerView} from './view-ledger.js';
import {sequencesView} from './view-sequences.js';
import {signInView} from './view-sign-in.js';

/** @typedef {(params: import('./api.js').Params) => Promise<HTMLElement>} View */
/** @typedef {{name: string, title: string, open: View}} Tab */

let renderings = 0;

/** @returns {Tab[]} those that the caller's role can use */
const tabs = () => [
  {name: 'sequences', title: text.sequences, open: sequencesView, shown: may('browse')},
  {name: 'draw', title: may('draw') ? text.draw : text.preview, open: drawView, shown: true},
  {name: 'ledger', title: text.ledger, open: ledgerView, shown: may('browse')},
  {name: 'health', title: text.health, open: healthView, shown: may('browse')},
].filter(({shown}) => caller && shown);

/** @type {(change: () => void) => () => void} */
const thenRender = (change) => () => {
  change();
  render();
};

/** @type {(current: Tab|undefined) => void} */
function showHeader(current) {
  document.documentElement.lang = language;
  document.title = current ? `${current.title} · micro-seq` : 'micro-seq';
  fill(part('nav'), ...tabs().map(({name, title}) =>
    element('a', {href: addressOf(name), ariaCurrent: name === current?.name ? 'page' : null},
      title)));
  fill(part('#account'),
    caller?.name && element('span', {title: text.tokenScope(caller.match)},
      caller.name, badge('plain', text.roles[caller.role])),
    button(text.otherLanguage, thenRender(switchLanguage), 'link'),
    caller?.name && button(text.signOut, thenRender(signOut), 'link'));
}

/** @returns {Promise<{tab?: Tab, content: HTMLElement}>} */
async function openView() {
  /** @type {Tab|undefined} */
  let tab;
  try {
    if (!caller) {
      await identify();
    }
    const {view, params} = currentAddress();
    const asked = tabs().find(({name}) => name === view);
    tab = asked ?? tabs()[0];
    return {tab, content: await tab.open(asked ? params : {})};
  } catch (failure) {
    if (isError(failure, 'unauthorized')) {
      signOut();
      return {content: signInView(render)};
    }
    return {tab, content: errorNotice(failure, button(text.tryAgain, render))};
  }
}

/** @returns {Promise<void>} */
async function render() {
  const mine = ++renderings;
  document.querySelector('dialog')?.close();
  const {tab, content} = await openView();
  if (mine === renderings) {
    showHeader(tab);
    fill(part('main'), content);
    const start = content.querySelector(caller ? 'h1' : 'input');
    /** @type {?HTMLElement} */ (start)?.focus();
  }
}

addEventListener('hashchange', render);
addEventListener('unauthorized', () => {
  if (caller) {
    toast(text.tokenRevoked);
    thenRender(signOut)();
  }
});
render();
