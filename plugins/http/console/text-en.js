// The console's words in English. The type checker holds every other language to this shape.

import {errors} from './text-en-errors.js';
import {numbers} from './text-en-numbers.js';
import {sequences} from './text-en-sequences.js';

/** @typedef {(...values: string[]) => string} Phrase */

export const english = {
  ...sequences,
  ...numbers,
  ...errors,

  otherLanguage: '中文',
  sequences: 'Sequences',
  series: 'Series',
  draw: 'Draw',
  preview: 'Preview',
  ledger: 'Ledger',
  audit: 'Audit',
  overview: 'Overview',
  health: 'Health',

  signIn: 'Sign in',
  signOut: 'Sign out',
  token: 'Access token',
  tokenHint: "The secret of one of the server's tokens. It is kept in this tab only.",
  tokenCharacters: 'It has characters that cannot be sent, such as curly quotes. Copy it again.',
  tokenRevoked: 'The server no longer accepts your token. Sign in again.',
  /** @type {Phrase} */
  tokenScope: (match) => `For prefixes that match ${match}`,
  roles: {read: 'read', generate: 'generate', admin: 'admin'},
  noTenant: 'None',
  anotherTenant: 'Another tenant',
  tenantAbout: 'Each tenant has its own numbers. A new one begins with its first sequence.',

  fields: {
    backend: 'Backend',
    tenant: 'Tenant',
    prefix: 'Prefix',
    seqName: 'Name',
    sequence: 'Counter',
    codeLength: 'Digits',
    sort: 'Sort order',
    remark: 'Remark',
    max: 'Highest number',
    validUntil: 'Last valid day',
    closed: 'Closed',
    reason: 'Reason',
    series: 'Series',
    date: 'Document date',
    size: 'How many',
    code: 'Code',
    lastCode: 'Up to code',
    ref: 'Reference',
    kind: 'Kind',
    key: 'Idempotency key',
    from: 'From',
    to: 'To',
    head: 'An earlier seal',
    name: 'Name',
    pattern: 'Pattern',
    restart: 'Numbers start again',
    timezone: 'Time zone',
    ledger: 'Ledger',
    overflow: 'When the digits are full',
    yearStarts: 'Fiscal year starts',
    start: 'First number of each period',
    orderedDates: 'Refuse a date before the latest one',
    gapless: 'Gapless',
    maxLength: 'Longest code',
    maxPast: 'Backdating limit',
    maxFuture: 'Postdating limit',
  },

  search: 'Search',
  contains: 'Contains…',
  noMatch: 'Nothing matches this search.',
  tryAgain: 'Try again',
  refresh: 'Refresh',
  cancel: 'Cancel',
  dismiss: 'Dismiss',
  open: 'Open',
  all: 'All',
  yes: 'Yes',
  no: 'No',
  choose: 'Choose…',
  optional: 'Optional',
  copy: 'Copy',
  copied: 'Copied',
  notCopied: 'The browser would not copy. Select the text and copy it yourself.',
  previous: 'Previous',
  next: 'Next',
  pageSize: 'Rows per page',
  /** @type {Phrase} */
  perPage: (size) => `${size} per page`,
  /** @type {Phrase} */
  pageOf: (current, pages, total) => `Page ${current} of ${pages} · ${total} in all`,
  actions: 'Actions',
  moreActions: 'More actions',
  create: 'Create',
  /** @type {Phrase} */
  created: (name) => `Created ${name}`,
  edit: 'Edit',
  /** @type {Phrase} */
  editTitle: (name) => `Edit ${name}`,
  save: 'Save',
  /** @type {Phrase} */
  saved: (name) => `Saved ${name}`,
  delete: 'Delete',
  /** @type {Phrase} */
  deleteTitle: (name) => `Delete ${name}?`,
  /** @type {Phrase} */
  deleted: (name) => `Deleted ${name}`,
  noAnswerYet: 'No answer yet',
  stillWaiting:
    'The request cannot be called back. Its outcome will be shown here, so keep this tab open.',

  overviewAbout: 'What has stopped, will stop soon or is held, over all tenants and backends.',
  concerns: {
    stopped: 'Stopped',
    soon: 'Will stop soon',
    held: 'Backends held',
    down: 'Backends down',
  },
  checking: 'Checking…',
  allWell: 'Every backend is up, and no sequence needs attention.',
  overviewPartial: 'This server is large, so not every sequence has been checked',
  checkAll: 'Check them all',
  /** @type {Phrase} */
  mostUrgent: (count) => `Only the ${count} most urgent are listed.`,
  tenantsLeftOut: "The tenants' sequences are left out.",
  /** @type {Phrase} */
  backendLeftOut: (name) => `The sequences of backend ${name} are left out.`,
  healthAbout: 'The databases behind this server. The page keeps itself up to date.',
  up: 'Up',
  down: 'Down',
  held: 'Held',
  /** @type {Phrase} */
  isHeld: (name) => `Backend ${name} is held`,
  driver: 'Driver',
  schemaVersion: 'Version of the tables',
  waiting: 'Waiting requests',
};
