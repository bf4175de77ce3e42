// The state of each backend, kept up to date while it is on show.

import {get} from './api.js';
import {badge, box, element, fill, heading} from './dom.js';
import {text} from './language.js';
import {errorNotice} from './notice.js';

const REFRESH_MS = 2000;

/** @type {(backend: import('./api.js').Backend) => HTMLElement} */
const card = ({name, driver, up, waiting, problem}) =>
  element('section', {className: 'card padded stack backend'},
    box('title', element('h2', {}, name), up ? badge('good', text.up) : badge('bad', text.down)),
    element('dl', {},
      element('dt', {}, text.driver), element('dd', {}, driver),
      element('dt', {}, text.waiting), element('dd', {}, waiting)),
    problem && element('p', {className: 'notice bad'}, problem));

/** @returns {Promise<HTMLElement[]>} */
const readCards = () =>
  get('backend/list').then((backends) => backends.map(card), (failure) => [errorNotice(failure)]);

/** @type {import('./main.js').View} */
export async function healthView() {
  const cards = box('cards', ...await readCards());
  const refresh = async () => {
    if (cards.isConnected) {
      const latest = box('cards', ...await readCards());
      // Redrawing what has not changed would drop the user's selection and repeat alerts.
      if (!latest.isEqualNode(cards)) {
        fill(cards, ...latest.children);
      }
      setTimeout(refresh, REFRESH_MS);
    }
  };
  setTimeout(refresh, REFRESH_MS);
  return box('', heading(text.health, text.healthAbout), cards);
}
