// The frame of the console: the header, and the view that the address asks for.

import {addressOf, currentAddress, remember} from './address.js';
import {isError} from './api.js';
import {badge, button, element, fill, part} from './dom.js';
import {language, switchLanguage, text} from './language.js';
import {errorNotice, toast} from './notice.js';
import {caller, identify, may, signOut} from './session.js';
import {tenantPicker} from './tenants.js';
import {showUnfinished} from './unfinished.js';
import {auditView} from './view-audit.js';
import {drawView} from './view-draw.js';
import {healthView} from './view-health.js';
import {ledgerView} from './view-ledger.js';
import {overviewView} from './view-overview.js';
import {sequencesView} from './view-sequences.js';
import {seriesView} from './view-series.js';
import {signInView} from './view-sign-in.js';

/** @typedef {(params: import('./api.js').Params) => Promise<HTMLElement>} View */
/** @typedef {{name: string, title: string, open: View}} Tab */

let renderings = 0;

/** @returns {Tab[]} those that the caller's role can use */
const tabs = () => [
  {name: 'overview', title: text.overview, open: overviewView, shown: may('browse')},
  {name: 'sequences', title: text.sequences, open: sequencesView, shown: may('browse')},
  {name: 'series', title: text.series, open: seriesView, shown: may('browse')},
  {name: 'draw', title: may('draw') ? text.draw : text.preview, open: drawView, shown: true},
  {name: 'ledger', title: text.ledger, open: ledgerView, shown: may('browse')},
  {name: 'audit', title: text.audit, open: auditView, shown: may('browse')},
  {name: 'health', title: text.health, open: healthView, shown: may('browse')},
].filter(({shown}) => caller && shown);

/** @type {(change: () => void) => () => void} */
const thenRender = (change) => () => {
  change();
  render();
};

/**
 * Signs out, and leaves the next user no date of this one's.
 * @returns {void}
 */
function leave() {
  const {view, params} = currentAddress();
  remember(view, {...params, date: ''});
  signOut();
}

/** @type {(current: Tab|undefined) => void} */
function showHeader(current) {
  document.documentElement.lang = language;
  document.title = current ? `${current.title} · micro-seq` : 'micro-seq';
  fill(part('nav'), ...tabs().map(({name, title}) =>
    element('a', {href: addressOf(name), ariaCurrent: name === current?.name ? 'page' : null},
      title)));
  fill(part('#account'),
    caller && tenantPicker(),
    caller?.name && element('span', {title: text.tokenScope(caller.match)},
      caller.name, badge('plain', text.roles[caller.role])),
    button(text.otherLanguage, thenRender(switchLanguage), 'link'),
    caller?.name && button(text.signOut, thenRender(leave), 'link'));
}

/** @returns {Promise<{tab?: Tab, content: HTMLElement}>} */
async function openView() {
  /** @type {Tab|undefined} */
  let tab;
  try {
    if (!caller) {
      await identify();
    }
    const {view, tenant, params} = currentAddress();
    if (caller?.tenant && tenant) {
      remember(view, {...params, tenant: ''}); // the token implies its own
    }
    const asked = tabs().find(({name}) => name === view);
    tab = asked ?? tabs()[caller?.role === 'read' ? 1 : 0];
    return {tab, content: await tab.open(asked ? params : {})};
  } catch (failure) {
    if (isError(failure, 'unauthorized')) {
      signOut();
      fill(part('#pinned'));
      return {content: signInView(render)};
    }
    return {tab, content: errorNotice(failure, button(text.tryAgain, render))};
  }
}

/** @returns {Promise<void>} */
async function render() {
  const mine = ++renderings;
  document.querySelector('dialog')?.close();
  part('main').ariaBusy = 'true';
  const {tab, content} = await openView();
  if (mine === renderings) {
    showHeader(tab);
    showUnfinished();
    fill(part('main'), content);
    part('main').ariaBusy = null;
    scrollTo(0, 0);
    const start = content.querySelector(caller ? 'h1' : 'input');
    /** @type {?HTMLElement} */ (start)?.focus({preventScroll: true});
  }
}

addEventListener('hashchange', render);
addEventListener('draws', showUnfinished);
// Another tab has finished a draw. Its start is no news, since that tab is still waiting.
addEventListener('storage', ({newValue}) => newValue === null && showUnfinished());
// A held key and the second half of a double click would act again, or on the next question.
addEventListener('keydown', (event) => event.key === 'Enter' && event.repeat &&
  !(event.target instanceof HTMLTextAreaElement) && event.preventDefault());
addEventListener('click', (event) => {
  if (event.detail > 1 && /** @type {Element} */ (event.target).matches('.primary, .danger')) {
    event.preventDefault();
    event.stopPropagation();
  }
}, {capture: true});
addEventListener('unauthorized', () => {
  if (caller) {
    toast(text.tokenRevoked);
    thenRender(leave)();
  }
});
render();
