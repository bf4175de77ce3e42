// The state of each backend, kept up to date while it is on show.

import {listBackends} from './backends.js';
import {badge, box, element, fill, heading} from './dom.js';
import {troubleOf} from './explain.js';
import {text} from './language.js';
import {errorNotice, notice, serverWords} from './notice.js';

/** @typedef {import('./records.js').Backend} Backend */

const REFRESH_MS = 2000;

/** @type {(backend: Backend) => HTMLElement} */
export const heldNotice = ({name, awaited}) =>
  notice('bad', text.isHeld(name), awaited ? text.causes.heldFor(awaited) : text.causes.held());

/** @type {(backend: Backend) => HTMLElement} */
function card(backend) {
  const {name, driver, up, waiting, problem, schemaVersion, held} = backend;
  const state = !up ? text.down : held ? text.held : text.up;
  return element('section', {className: 'card padded stack backend'},
    box('title', element('h2', {}, name), badge(up && !held ? 'good' : 'bad', state)),
    element('dl', {},
      element('dt', {}, text.driver), element('dd', {}, driver),
      element('dt', {}, text.schemaVersion), element('dd', {}, schemaVersion ?? '—'),
      element('dt', {}, text.waiting), element('dd', {}, waiting)),
    held ? heldNotice(backend) :
      problem && notice('bad', troubleOf(problem), serverWords(problem)));
}

/** @returns {Promise<HTMLElement[]>} */
const readCards = () =>
  listBackends().then((backends) => backends.map(card), (failure) => [errorNotice(failure)]);

/** @type {import('./main.js').View} */
export async function healthView() {
  const cards = box('cards', ...await readCards());
  const refresh = async () => {
    if (cards.isConnected) {
      const latest = box('cards', ...await readCards());
      // Redrawing what has not changed would fold the details and repeat alerts.
      if (latest.textContent !== cards.textContent) {
        fill(cards, ...latest.children);
      }
      setTimeout(refresh, REFRESH_MS);
    }
  };
  setTimeout(refresh, REFRESH_MS);
  return box('', heading(text.health, text.healthAbout), cards);
}
