// The console's words in English. The type checker holds every other language to this shape.

/** @typedef {(value: string) => string} Phrase */

export const english = {
  otherLanguage: '中文',
  sequences: 'Sequences',
  draw: 'Draw',
  preview: 'Preview',
  ledger: 'Ledger',
  health: 'Health',

  signIn: 'Sign in',
  signOut: 'Sign out',
  token: 'Access token',
  tokenHint: "The secret of one of the server's tokens. It is kept in this tab only.",
  tokenRevoked: 'The server no longer accepts your token. Sign in again.',
  /** @type {Phrase} */
  tokenScope: (match) => `For prefixes that match ${match}`,
  roles: {read: 'read', generate: 'generate', admin: 'admin'},

  search: 'Search',
  contains: 'Contains…',
  noMatch: 'Nothing matches this search.',
  tryAgain: 'Try again',
  cancel: 'Cancel',
  previous: 'Previous',
  next: 'Next',
  pageSize: 'Rows per page',
  /** @type {Phrase} */
  perPage: (size) => `${size} per page`,
  /** @type {(current: number, pages: number, total: string) => string} */
  pageOf: (current, pages, total) => `Page ${current} of ${pages} · ${total} in all`,

  sequencesAbout: 'Each prefix has one counter. A code is the prefix and the padded counter.',
  noSequences: 'No sequences on this backend yet. The first draw from a prefix creates it.',
  backend: 'Backend',
  prefix: 'Prefix',
  seqName: 'Name',
  sequence: 'Counter',
  sequenceHint: 'The last number handed out.',
  codeLength: 'Digits',
  sort: 'Sort order',
  remark: 'Remark',
  createTime: 'Created',
  updateTime: 'Updated',
  actions: 'Actions',
  fullness: 'Fullness',
  widened: 'Widened',
  widenedHint: 'The counter has outgrown its digits, so codes are longer now.',
  /** @type {Phrase} */
  numbersLeft: (count) => `${count} left at this width`,

  newSequence: 'New sequence',
  create: 'Create',
  /** @type {Phrase} */
  created: (prefix) => `Created ${prefix}`,
  edit: 'Edit',
  /** @type {Phrase} */
  editTitle: (prefix) => `Edit ${prefix}`,
  save: 'Save',
  /** @type {Phrase} */
  saved: (prefix) => `Saved ${prefix}`,
  staleAdvice: 'Nothing was saved. The form now holds the latest values with your changes on ' +
    'top. Check them, then save again.',
  consent: 'Do it anyway. I accept that a code may be handed out twice.',
  cannotForce: 'This change cannot be forced.',
  advance: 'Advance',
  /** @type {Phrase} */
  advanceTitle: (prefix) => `Advance ${prefix}`,
  /** @type {Phrase} */
  advanceAbout: (counter) =>
    `The counter stands at ${counter}. Advancing skips numbers and never lowers it.`,
  advanceTo: 'Raise the counter to',
  reason: 'Reason',
  reasonHint: 'Goes into the ledger, if this sequence keeps one.',
  /** @type {(prefix: string, counter: string) => string} */
  advanced: (prefix, counter) => `${prefix} stands at ${counter}`,
  delete: 'Delete',
  /** @type {Phrase} */
  deleteTitle: (prefix) => `Delete ${prefix}?`,
  deleteAbout: 'A later draw from this prefix would start again at 1.',
  /** @type {Phrase} */
  deleted: (prefix) => `Deleted ${prefix}`,

  drawAbout: 'A preview spends nothing. A drawn code is never handed out again.',
  drawEmpty: 'Name a prefix or a series to see its next code.',
  namedBy: 'Name the sequence',
  byPrefix: 'By prefix',
  bySeries: 'By series',
  series: 'Series',
  date: 'Date (default: today)',
  variable: 'Variable',
  value: 'Value',
  addVariable: 'Add a variable',
  seriesOnly: 'Only its series can draw from this sequence. Enter the name of that series, as ' +
    "the server's configuration spells it.",
  howMany: 'How many',
  firstUse: 'Drawing from a new prefix creates it, where the rules allow.',
  likelyNext: 'Likely next code',
  previewAbout: 'Not reserved: somebody else may draw it first.',
  /** @type {(count: number) => string} */
  drew: (count) => (count === 1 ? 'Drew 1 code' : `Drew ${count} codes`),
  drawnAbout: 'Yours to use. Click to select, then copy.',
  drawAgain: 'It is safe to press Draw again: if the codes were drawn, you get those same codes.',

  ledgerAbout: 'Where every number went: draws, jumps and voids, newest first.',
  ledgerEmpty: 'Name a prefix or a series to read its ledger.',
  noEntries: 'No entries. A sequence keeps a ledger when its rule says “ledger: true”.',
  code: 'Code',
  codes: 'Codes',
  kind: 'Kind',
  kinds: {draw: 'Drawn', jump: 'Skipped', void: 'Voided'},
  key: 'Idempotency key',
  by: 'By',
  time: 'Time (UTC)',
  exportCsv: 'Export CSV',
  void: 'Void',
  voidCode: 'Void a code',
  /** @type {Phrase} */
  voidTitle: (name) => `Void a code of ${name}`,
  voidAbout: 'The ledger records that the code is not in use. This cannot be undone, and the ' +
    'number is not handed out again.',
  /** @type {Phrase} */
  voided: (code) => `Voided ${code}`,

  healthAbout: 'The databases behind this server. The page keeps itself up to date.',
  up: 'Up',
  down: 'Down',
  driver: 'Driver',
  waiting: 'Waiting requests',

  errors: {
    invalid: 'Check what you entered',
    unauthorized: 'The server does not accept this token',
    forbidden: 'You are not allowed to do this',
    not_found: 'Not found',
    stale_version: 'This sequence changed after you loaded it',
    duplicate: 'This prefix is taken',
    contention: 'Too many writers at once; nothing was spent',
    would_repeat: 'This could hand out the same code twice',
    overlap: 'Another prefix has already printed this code',
    exhausted: 'Not enough numbers are left',
    too_large: 'The request is too large',
    key_reused: 'An earlier draw under another token was left unfinished',
    internal: 'The server could not do this',
    unavailable: 'The database is unavailable',
    busy: 'The server is busy',
    uncertain: 'It is not known whether this was saved',
    unreachable: 'No answer from the server',
  },
};
