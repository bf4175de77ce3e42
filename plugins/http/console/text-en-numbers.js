// The English words for drawing, the ledger and the audit.

/** @typedef {import('./text-en.js').Phrase} Phrase */

export const numbers = {
  drawAbout: 'A preview spends nothing. A drawn code is never handed out again.',
  drawEmpty: 'Fill in the form to see the next code.',
  noSeries: 'None: use a prefix',
  seriesLeftOut: 'The series cannot be listed now. Prefixes on other backends still work.',
  dateHint: 'Leave it empty for today.',
  likelyNext: 'Likely next code, not drawn yet',
  startsNew: 'This starts a new sequence',
  newPrefix: 'Nothing has been drawn from this prefix. Check its spelling.',
  newPeriod: 'Nothing has been drawn for this period and these values.',
  /** @type {Phrase} */
  isSeriesName: (name) => `${name} is the name of a series, and not its prefix.`,
  /** @type {Phrase} */
  useSeries: (name) => `Use the series ${name}`,
  /** @type {Phrase} */
  otherYear: (year) => `The date is in ${year}, not in this year`,
  otherYearAbout: 'The code will be one of that year.',
  otherPeriod: 'This prefix belongs to another period',
  otherPeriodAbout: 'Its series draws from another prefix today.',
  /** @type {Phrase} */
  manyCodes: (count) => `This draws ${count} codes`,
  manyCodesAbout: 'Their numbers are spent for good.',
  gaplessAbout: 'This sequence is gapless, so a code that you draw here is confirmed at once.',
  drawQuestion: 'Draw this code?',
  drawAnyway: 'Yes, draw',
  drawing: 'Drawing…',
  /** @type {Phrase} */
  drew: (count) => (count === '1' ? 'Drew 1 code' : `Drew ${count} codes`),
  drawAgain: 'It is safe to press Draw again: if the codes were drawn, you get those same codes.',
  recent: 'Recent codes',
  clear: 'Clear',
  /** @type {Phrase} */
  unfinished: (count) => `A draw of ${count} is unfinished`,
  unfinishedAbout: 'Its codes never arrived. If they were drawn, fetching gets those same codes; ' +
    'if not, it draws them now.',
  fetchCodes: 'Fetch the codes',
  giveUp: 'Give them up',
  giveUpQuestion: 'Give up these codes?',
  giveUpAbout: 'If they were drawn, their numbers stay spent and leave a gap.',
  takenOver: 'This draw was taken over',
  takenOverAbout: 'Its codes were fetched or given up elsewhere in this browser, so they are not ' +
    'shown twice.',
  /** @type {Phrase} */
  voidedMeanwhile: (count) => `Codes left out because they have been voided: ${count}`,

  confirm: 'Confirm',
  confirmCode: 'Confirm a code',
  confirmAbout: 'The ledger records that a document with this code exists.',
  refHint: 'Where the document is to be found, such as its id in your books.',
  /** @type {Phrase} */
  confirmed: (code) => `Confirmed ${code}`,
  /** @type {Phrase} */
  alreadyConfirmed: (code, by) => `${code} was already confirmed by ${by}`,
  void: 'Void',
  voidCode: 'Void a code',
  voidAbout: 'The ledger records that the code is not in use. This cannot be undone, and the ' +
    'number is not handed out again.',
  /** @type {Phrase} */
  voided: (code) => `Voided ${code}`,
  /** @type {Phrase} */
  alreadyVoided: (code, by) => `${code} was already voided by ${by}`,
  /** @type {Phrase} */
  batchAbout: (codes) => `This draw was ${codes}. Type a code, or pick from those that are open.`,
  allOpen: 'All that are open',
  otherStates: 'Voided or not drawn',
  outsideDraw: 'Outside this draw',
  /** @type {Phrase} */
  someOutside: (count) => `Codes that are not of this draw: ${count}`,
  outsideToo: 'I mean those too.',
  /** @type {Phrase} */
  someConfirmed: (count) => `Codes that are confirmed, and so on a document: ${count}`,
  onlyOpenVoided: 'They stay confirmed unless you tick this box.',
  confirmedToo: 'Void the confirmed codes too.',
  checkCounts: 'Nothing was changed yet. Check these counts, then press again.',
  /** @type {Phrase} */
  voidedOpen: (count) => `Open codes voided: ${count}`,
  /** @type {Phrase} */
  confirmedOpen: (count) => `Open codes confirmed: ${count}`,
  nobodyNamed: 'a caller without a token',

  ledgerAbout: 'Where every number went, newest first.',
  ledgerEmpty: 'Pick a sequence, or search for a whole code.',
  numberNeedsSequence: 'Pick the sequence that this number belongs to.',
  noEntries: 'This sequence has no ledger entries.',
  /** @type {Phrase} */
  noEntryFor: (code) => `No ledger entry covers ${code}.`,
  keepsNoLedger: 'This sequence keeps no ledger.',
  foundElsewhere: 'The code belongs to this sequence, not to the one that you picked.',
  sequence: 'Sequence',
  noneYet: 'None yet',
  codeOrNumber: 'Code or number',
  codes: 'Codes',
  kinds: {
    draw: 'Drawn',
    confirm: 'Confirmed',
    void: 'Voided',
    jump: 'Skipped',
    rewind: 'Rewound',
    release: 'Released',
    seal: 'Sealed',
    limit: 'Limits set',
  },
  stillOpen: 'Drawn, still open',
  undecided: 'Undecided',
  /** @type {Phrase} */
  openNumbers: (numbers) => `Open: ${numbers}`,
  stateNow: 'State',
  note: 'Note',
  /** @type {Phrase} */
  dated: (day) => `Dated ${day}`,
  noLimits: 'No limits',
  by: 'By',
  time: 'Time',
  exportCsv: 'Export CSV',

  auditAbout: 'Is every number accounted for, and is the ledger as the server wrote it?',
  auditEmpty: 'Pick a series or a prefix to audit.',
  nothingToAudit: 'Nothing has been drawn for this choice.',
  year: 'Year',
  /** @type {Phrase} */
  auditPassed: (count) =>
    `Every number is accounted for, and no alteration was found. Sequences audited: ${count}`,
  /** @type {Phrase} */
  auditFailed: (failed, count) => `Sequences that need attention: ${failed} of ${count}`,
  auditing: 'Auditing…',
  /** @type {Phrase} */
  auditOpen: (count) => 'No alteration was found, but some numbers are still open. Sequences ' +
    `audited: ${count}`,
  /** @type {Phrase} */
  closeYear: (year) => `Close ${year}`,
  /** @type {Phrase} */
  reopenYear: (year) => `Reopen ${year}`,
  /** @type {Phrase} */
  closeAbout: (year) => `No code can be drawn for ${year} any more, also from a sequence that ` +
    'does not exist yet. Codes can still be confirmed and voided.',
  /** @type {Phrase} */
  reopenAbout: (year) => `Codes can be drawn for ${year} again.`,
  /** @type {Phrase} */
  leftOpen: (count) => `Numbers that are still open: ${count}`,
  /** @type {Phrase} */
  closedYear: (year) => `Closed ${year}`,
  /** @type {Phrase} */
  reopenedYear: (year) => `Reopened ${year}`,
  auditPartial: 'This audit may have missed sequences',
  complete: 'Complete',
  incomplete: 'Numbers are missing',
  intact: 'Intact',
  altered: 'Altered',
  states: {
    confirmed: 'Confirmed',
    open: 'Open',
    voided: 'Voided',
    skipped: 'Skipped',
    released: 'Released',
    lost: 'Lost in a restore',
    unaccounted: 'Unaccounted for',
    mixed: 'In several states',
  },
  numbers: 'Numbers',
  count: 'How many',
  /** @type {Phrase} */
  gaps: (count) => `Gaps: ${count}`,
  /** @type {Phrase} */
  firstGaps: (count) => `The first ${count} gaps; the ledger has the rest`,
  /** @type {Phrase} */
  coversFrom: (number) => `The ledger begins at number ${number}, so earlier ones are not audited.`,
  coversNothing: 'The ledger covers none of its numbers yet.',
  /** @type {Phrase} */
  unsealed: (count) => `Entries that have no seal, and so are not vouched for: ${count}`,
  seal: 'Seal',
  sealAbout: 'Keep this seal outside the database. Checking it later shows that the entries up ' +
    'to now are still the same.',
  verify: 'Check',
  notASeal: 'A seal has 64 characters, from 0 to 9 and a to f.',
  sealHolds: 'The entries up to that seal are unchanged.',
  sealBroken: 'This ledger does not match that seal.',
};
