// The header's choice of tenant, shown only where there are tenants.

import {addressOf, currentAddress} from './address.js';
import {get} from './api.js';
import {SHORT_TEXT} from './checks.js';
import {ask} from './dialog.js';
import {element, fill, option} from './dom.js';
import {field, suggesting, valuesOf} from './form.js';
import {text} from './language.js';
import {caller, currentTenant, may} from './session.js';

const LISTED = '100';
/** No tenant can have this name, since it is not printable. */
const ANOTHER = '\n';

/** @type {(part: string) => Promise<string[]>} */
async function tenantsWith(part) {
  /** @type {?import('./records.js').Page<{name: string}>} */
  const page =
    may('browse') ? await get('tenant/page', {tenant: '', name: part, size: LISTED}) : null;
  return page?.records.map(({name}) => name) ?? [];
}

/** @returns {Promise<?string>} a tenant that is new, or beyond those listed */
async function askForTenant() {
  const input = suggesting(
    field(text.fields.tenant, {...SHORT_TEXT, name: 'tenant', required: true}),
    async (typed) => (await tenantsWith(typed)).map((name) => option(name, '')));
  const agreed =
    await ask(text.anotherTenant, [element('p', {}, text.tenantAbout), input], text.open);
  return agreed ? valuesOf(input).tenant : null;
}

/** @returns {HTMLElement} */
export function tenantPicker() {
  const current = currentTenant();
  const node = element('label', {className: 'tenant', hidden: !current}, text.fields.tenant);
  if (caller?.tenant) {
    node.append(element('strong', {}, current));
    return node;
  }
  const choice = element('select', {});
  /** @type {(names: string[]) => void} */
  const offer = (names) => {
    const all = [...new Set([...names, current])].filter(Boolean);
    fill(choice, option('', text.noTenant), ...all.map((name) => option(name, name, current)),
      option(ANOTHER, `${text.anotherTenant}…`));
    node.hidden = all.length === 0;
  };
  choice.onchange = async () => {
    const tenant = choice.value === ANOTHER ? await askForTenant() : choice.value;
    choice.value = current;
    if (tenant !== null) {
      location.hash = addressOf(currentAddress().view, {tenant});
    }
  };
  offer([]);
  // The screen itself reports a backend that is down.
  tenantsWith('').then(offer, () => {});
  node.append(choice);
  return node;
}
