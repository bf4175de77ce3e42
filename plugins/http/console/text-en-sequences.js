// The English words for the screens and dialogs of sequences and series.

/** @typedef {import('./text-en.js').Phrase} Phrase */

export const sequences = {
  sequencesAbout: 'Each prefix has one counter. A code is the prefix and the padded counter.',
  noSequences: 'No sequences yet. The first draw from a prefix or series creates one.',
  /** @type {Phrase} */
  noMatchOn: (backend) =>
    `Nothing matches on backend ${backend}. Choose All to search the others too.`,
  sequenceHint: 'The last number handed out.',
  createTime: 'Created',
  updateTime: 'Updated',
  fullness: 'Fullness',
  conditions: {widened: 'Widened', exhausted: 'Exhausted', closed: 'Closed', expired: 'Expired'},
  conditionHints: {
    widened: 'The counter has outgrown its digits, so codes are longer now.',
    exhausted: 'No number is left, so draws are refused.',
    closed: 'It is closed, so draws are refused.',
    expired: 'Its last valid day has passed, so draws are refused.',
  },
  neverStops: 'Nothing stops it: codes grow longer when the digits are full.',
  /** @type {Phrase} */
  drawsUntil: (day) => `It draws until ${day}.`,
  /** @type {Phrase} */
  leftThenStops: (count) => `${count} left, then draws stop.`,

  newSequence: 'New sequence',
  nextCode: 'Next code',
  noCode: 'None',
  /** @type {Phrase} */
  willWiden: (digits) =>
    `The next number does not fit in ${digits} digits, so codes will be longer.`,
  willStop: 'Draws will be refused',
  staysStopped: 'Draws are still refused',
  /** @type {Phrase} */
  willNarrow: (digits) => `With ${digits} digits, codes get shorter.`,
  understood: 'That is what I want.',
  consent: 'Do it anyway. I accept that a code may be handed out twice.',
  deleteAbout: 'A later draw from this prefix would start again at 1.',
  nothingDone: 'Nothing was changed.',
  /** @type {Phrase} */
  gone: (prefix) => `${prefix} has been deleted meanwhile`,
  /** @type {Phrase} */
  checkAndRepeat: (name) =>
    `Nothing was changed. If you do mean ${name} as it is now, press again.`,
  staleAdvice: 'Nothing was saved. The form now holds the latest values with your changes on ' +
    'top. Check them, then save again.',
  /** @type {Phrase} */
  inUse: (before, now) => `This sequence is in use: its counter has gone from ${before} to ${now}`,
  inUseRaise: 'Nothing was saved. Advance raises a counter even while others draw.',
  inUseStop: 'Nothing was saved, and nothing will be while others draw. Stop them first, or ' +
    'close the sequence under Limits. A new prefix is safer: it repeats no code.',
  /** @type {Phrase} */
  keptByLedger: (prefix) => `${prefix} keeps a ledger`,
  rewindAdvice: 'If these numbers were only skipped, and never drawn, Rewind takes them back.',

  advance: 'Advance',
  /** @type {Phrase} */
  advanceTitle: (prefix) => `Advance ${prefix}`,
  /** @type {Phrase} */
  advanceAbout: (counter) => `The counter stands at ${counter}. Advancing skips numbers for good.`,
  advanceTo: 'Raise the counter to',
  reasonHint: 'Goes into the ledger.',
  /** @type {Phrase} */
  notAbove: (counter) => `The counter is already at ${counter}, and advancing never lowers it.`,
  /** @type {Phrase} */
  overtaken: (counter) => `The counter has reached ${counter} meanwhile`,
  /** @type {Phrase} */
  skips: (count) => `Numbers skipped: ${count}`,
  /** @type {Phrase} */
  standsAt: (prefix, counter) => `${prefix} stands at ${counter}`,
  rewind: 'Rewind',
  /** @type {Phrase} */
  rewindTitle: (prefix) => `Rewind ${prefix}`,
  /** @type {Phrase} */
  rewindAbout: (counter) => `The counter stands at ${counter}. Rewinding takes back numbers that ` +
    'were skipped by mistake, and never one that was drawn.',
  rewindTo: 'Lower the counter to',
  /** @type {Phrase} */
  notBelow: (counter) => `Enter a number below the counter, which is ${counter}.`,
  /** @type {Phrase} */
  takesBack: (count) => `Numbers taken back: ${count}`,
  limits: 'Limits',
  /** @type {Phrase} */
  limitsTitle: (prefix) => `Limits of ${prefix}`,
  /** @type {Phrase} */
  limitsAbout: (counter) =>
    `The counter stands at ${counter}. Past a limit, draws are refused. Empty means none.`,
  closedChoice: 'Closed: refuse every draw',

  seriesAbout: 'A series makes codes from a pattern, with a counter for each period and value.',
  noSeriesYet: 'No series yet.',
  newSeries: 'New series',
  example: 'Example',
  exampleEmpty: 'Give a name, a pattern and any values to see an example.',
  source: 'Defined in',
  sources: {file: 'Configuration', stored: 'Database'},
  insert: 'Insert into the pattern',
  pieces: {
    '{n:5}': 'Number',
    '{yyyy}': 'Year',
    '{yy}': 'Short year',
    '{MM}': 'Month',
    '{dd}': 'Day',
    '{Q}': 'Quarter',
    '{wyyyy}W{ww}': 'Week',
    '{fyyyy}': 'Fiscal year',
    '{branch}': 'Variable',
    '{check:luhn}': 'Check digit',
  },
  moreFields: 'More fields…',
  morePieces: {
    '{n:AA###}': 'Letters and digits: AA001',
    '{n:XXXXXX:scramble=WORD}': 'Scrambled letters and digits',
    '{n:########:scramble=WORD}': 'Scrambled digits',
    '{MMM}': 'Month as JAN',
    '{MM:roman}': 'Month as XII',
    '{y}': 'Last digit of the year',
    '{yyyy+543}': 'Buddhist year',
    '{yyyy-1911}': 'Minguo year',
    '{DDD}': 'Day of the year',
    '{check:gs1}': 'Check digit of a barcode',
    '{check:mod97}': 'Check digits as in an IBAN',
    '{check:be97}': 'Belgian check digits',
  },
  /** @type {Phrase} */
  valuesOf: (variable) => `Values of ${variable}`,
  valuesHint: 'Between commas, or a shape with * and ?, such as T??',
  restarts: {
    '': 'With the printed date',
    'yearly': 'Every year',
    'quarterly': 'Every quarter',
    'monthly': 'Every month',
    'weekly': 'Every week',
    'daily': 'Every day',
    'never': 'Never',
  },
  overflows: {'': 'As the rules say', 'widen': 'Codes grow longer', 'refuse': 'Draws stop'},
  gaplessModes: {
    '': 'No',
    'serial': 'Yes, in the order of commits',
    'parallel': 'Yes, in any order',
  },
  startHint: 'To go on from an old system, give the last code used instead.',
  lastUsed: 'Last code used',
  lastUsedHint: 'If another system has numbered this period so far.',
  takeOver: 'Take over',
  /** @type {Phrase} */
  takeOverTitle: (name) => `Take over the count of ${name}`,
  takeOverAbout: 'The series goes on after this code. Later periods start afresh.',
  takeOverFollows: 'The next step shows the code that follows the last one used.',
  keepLedger: 'Keep a ledger, so that every number can be audited',
  moreSettings: 'More settings',
  /** @type {Phrase} */
  saveAndAdvance: (prefix, counter) => `Save, and advance ${prefix} to ${counter}`,
  saveAndReopen: 'Save, and reopen this period',
  /** @type {Phrase} */
  saveAndOpenLimits: (prefix) => `Save, and change the limits of ${prefix}`,
  /** @type {Phrase} */
  saveAndWiden: (prefix) => `Save, and give ${prefix} more digits`,
  /** @type {Phrase} */
  hidesFile: (tenant, pattern) => `For ${tenant}, this takes the place of the configuration's ` +
    `${pattern}`,
  undefineAbout: 'Its sequences and ledgers stay.',
  noneInForce: 'Nobody can draw from this series any more',
  /** @type {Phrase} */
  fileReturns: (pattern) => `The configuration's ${pattern} will be in force again`,
  fileMayReturn: "The configuration's series of this name will be in force, if there is one. " +
    'Otherwise draws stop',
  saveOverTheirs: 'Nothing was saved. Save again to put your changes on top of these.',
};
