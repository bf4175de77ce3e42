// Who is using the console. The server enforces the role; here it only hides what would be refused.

import {currentAddress} from './address.js';
import {get, token} from './api.js';

/** @typedef {'read'|'generate'|'admin'} Role */
/** @typedef {'preview'|'browse'|'draw'|'edit'|'define'} Right */

/** @type {Record<Role, Right[]>} */
const RIGHTS = {
  read: ['preview', 'browse'],
  generate: ['preview', 'draw'],
  admin: ['preview', 'browse', 'draw', 'edit', 'define'],
};

/**
 * Null until signed in. On a server without tokens, everyone is an admin with no name.
 * @type {?{name: ?string, role: Role, match: string, tenant: ?string}}
 */
export let caller = null;

/** @returns {Promise<void>} */
export async function identify() {
  caller = await get('token/info', {tenant: ''});
}

/** @returns {void} */
export function signOut() {
  token.forget();
  caller = null;
}

/**
 * A series may span any prefixes, so a token that is limited to some may not define or close one.
 * @type {(right: Right) => boolean}
 */
export const may = (right) => caller !== null && RIGHTS[caller.role].includes(right) &&
  (right !== 'define' || caller.match === '*');

/** @returns {string} the tenant whose sequences are on show; empty for none */
export const currentTenant = () => caller?.tenant ?? currentAddress().tenant;
