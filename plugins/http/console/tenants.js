// The choice of tenant: in the header, and in a form that makes something new.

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

/** @type {(input: import('./form.js').Input, hint?: string) => HTMLLabelElement} */
const tenantInput = (input, hint) => suggesting(
  field(text.fields.tenant, {...SHORT_TEXT, name: 'tenant', ...input}, hint),
  async (typed) => (await tenantsWith(typed)).map((name) => option(name, '')));

/** @returns {HTMLElement|false} nothing for a token that is bound to a tenant */
export const tenantField = () => !caller?.tenant &&
  tenantInput({value: currentTenant(), placeholder: text.noTenant}, text.tenantAbout);

/** @type {(form: HTMLFormElement) => string} */
export const tenantOf = (form) => valuesOf(form).tenant ?? currentTenant();

/** @type {(tenant: string) => boolean} whether it had to open this screen for that tenant */
export function followTenant(tenant) {
  const differs = tenant !== currentTenant();
  if (differs) {
    location.hash = addressOf(currentAddress().view, {tenant});
  }
  return differs;
}

/** @returns {Promise<?string>} a tenant that is new, or beyond those listed */
async function askForTenant() {
  const input = tenantInput({required: true});
  const agreed =
    await ask(text.anotherTenant, [element('p', {}, text.tenantAbout), input], text.open);
  return agreed ? valuesOf(input).tenant : null;
}

/** @returns {HTMLElement} */
export function tenantPicker() {
  const current = currentTenant();
  const node = element('label', {className: 'tenant'}, text.fields.tenant);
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
  };
  choice.onchange = async () => {
    const tenant = choice.value === ANOTHER ? await askForTenant() : choice.value;
    choice.value = current;
    if (tenant !== null) {
      followTenant(tenant);
    }
  };
  offer([]);
  // The screen itself reports a backend that is down.
  tenantsWith('').then(offer, () => {});
  node.append(choice);
  return node;
}
