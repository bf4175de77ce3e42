// The English words for what goes wrong.

/** @typedef {import('./text-en.js').Phrase} Phrase */

export const errors = {
  required: 'This is needed.',
  tickFirst: 'Tick this to go on.',
  wholeDate: 'Enter a whole date, or none.',
  digitsOnly: 'Write digits only, without commas, points or spaces.',
  /** @type {Phrase} */
  atLeast: (least) => `It must be at least ${least}.`,
  /** @type {Phrase} */
  atMost: (most) => `It must be at most ${most}.`,
  /** @type {Phrase} */
  tooLong: (most) => `It may have at most ${most} characters.`,
  /** @type {Phrase} */
  writeLike: (example) => `Write it like ${example}.`,
  serverSaid: "The server's own words",

  errors: {
    invalid: 'Check what you entered',
    no_version: 'This exists already',
    unauthorized: 'The server does not accept this token',
    out_of_order: 'A later document has been numbered already',
    forbidden: 'You are not allowed to do this',
    not_found: 'Not found',
    stale_version: 'This changed after you loaded it',
    duplicate: 'This exists already',
    contention: 'Too many writers at once; nothing was spent',
    would_repeat: 'This could hand out the same code twice',
    overlap: 'Another sequence has already printed this code',
    exhausted: 'Not enough numbers are left',
    withdrawn: 'This has been voided',
    too_large: 'The request is too large',
    key_reused: 'Another token began this draw',
    internal: 'The server could not do this',
    unavailable: 'The database is unavailable',
    busy: 'The server is busy',
    uncertain: 'It is not known whether this was saved',
    unreachable: 'No answer from the server',
  },

  usualCauses: {
    forbidden: "Your token's role or tenant does not cover it.",
    stale_version: 'Close this, and open it again to see the latest.',
    contention: 'Try again.',
    would_repeat: 'The database is behind numbers that were already handed out. An operator must ' +
      'put that right.',
    too_large: 'Do it in smaller parts.',
    exhausted: 'Draw fewer, or use a new prefix.',
    withdrawn: 'A voided code can be neither confirmed nor fetched again.',
    internal: 'Its log has the details.',
    unavailable: 'Nothing was spent. Try again in a moment.',
    busy: 'Nothing was spent. Try again in a moment.',
    uncertain: 'The database did not confirm it. Look before you do it again.',
    unreachable: 'It may have stopped, or the network may be down.',
  },

  causes: {
    /** @type {Phrase} */
    fieldRefused: (label) => `The server does not accept this value of “${label}”.`,
    unprintable: () =>
      'The text holds a tab, a line break or another character that cannot be printed.',
    noLedger: () => 'This sequence keeps no ledger. Its series or rule must ask for one.',
    seriesOnly: () => 'Only its series can draw from this sequence. Pick that series.',
    /** @type {Phrase} */
    otherBackend: (prefix, backend) =>
      `${prefix} belongs to backend ${backend}. Create a new sequence instead.`,
    /** @type {Phrase} */
    valueNeeded: (variable) => `The series now needs a value for ${variable}. Reload the page.`,
    /** @type {Phrase} */
    valueRefused: (variable) =>
      `The series does not allow this value of ${variable}. Reload the page.`,
    /** @type {Phrase} */
    mustMatch: (glob) => `It must look like ${glob}, where ? is one character and * any number ` +
      'of them.',
    wrongCheck: () => 'The check digit of this code is wrong, so it was mistyped or misread.',
    /** @type {Phrase} */
    notOfSeries: (code, example) => `${code} is no code of this series, whose codes look like ` +
      `${example}.`,
    /** @type {Phrase} */
    seriesMeant: (name) => `${name} is the name of a series, and not its prefix. Pick that series.`,
    gaplessNeeds: () => "Gapless numbering needs the application's own PostgreSQL or MySQL " +
      'database.',
    /** @type {Phrase} */
    fieldMeant: (typed, meant) => `${typed} is no field. Did you mean ${meant}?`,
    prefixTooLong: () => 'Apart from its number, a code may have at most 63 characters.',
    dateTooEarly: () => 'The document date is further back than this series allows.',
    dateTooLate: () => 'The document date is further ahead than this series allows.',
    rangeBackwards: () => '“Up to code” must be a later code of the same sequence.',
    oneCounter: () => 'The pattern needs exactly one number, such as {n:5}.',
    /** @type {Phrase} */
    counterWidth: (most) => `The number needs from 1 to ${most} digits, as in {n:5}.`,
    /** @type {Phrase} */
    unknownField: (field) => `${field} is no field that a pattern can print.`,
    braces: () => 'The braces in the pattern must come in pairs.',
    checkPlace: () => 'A pattern may have one check digit, after the number.',
    restartUnprinted: () =>
      'The pattern must print the period in which numbers start again, or its codes would repeat.',
    /** @type {Phrase} */
    unknownZone: (zone) => `There is no time zone ${zone}. Pick one from the list.`,
    yearStart: () =>
      'The fiscal year must start on a month and day that every year has, such as 04-01.',
    /** @type {Phrase} */
    foreignHost: (host) => `The server does not know the address ${host}. An operator must add ` +
      'it to “hosts” in the configuration.',
    /** @type {Phrase} */
    outsideMatch: (match) => `Your token may use only the prefixes that match ${match}.`,
    createFirst: () => 'There is no such sequence, and an administrator must create it first.',
    /** @type {Phrase} */
    noCode: (code) => `This sequence has not handed out ${code}.`,
    /** @type {Phrase} */
    noSeries: (name) => `There is no such series: ${name}`,
    /** @type {Phrase} */
    noSequence: (prefix) => `There is no such sequence: ${prefix}`,
    /** @type {Phrase} */
    prefixTaken: (prefix) => `Another sequence has the prefix ${prefix}.`,
    /** @type {Phrase} */
    seriesTaken: (name) => `There is already a series named ${name}.`,
    /** @type {Phrase} */
    otherRef: (code) => `${code} was already confirmed, with another reference.`,
    ledgerKeeps: () => 'A sequence with ledger entries cannot be lowered, renamed or deleted. ' +
      'Close it under Limits, and use a new prefix.',
    /** @type {Phrase} */
    lowering: (prefix, counter) =>
      `${prefix} has reached ${counter}, so lowering it could repeat codes.`,
    /** @type {Phrase} */
    renaming: (prefix, counter) =>
      `${prefix} has reached ${counter}, so changing its prefix could repeat codes.`,
    /** @type {Phrase} */
    deleting: (prefix, counter) =>
      `${prefix} has reached ${counter}, so deleting it could repeat codes.`,
    notOnlySkipped: () => 'Some of these numbers were not just skipped: they were, or may have ' +
      'been, handed out. Rewind less far.',
    held: () => 'The database may have been put back to an older state. Draws are refused ' +
      'until every witness has added its marks, or an operator runs “micro-seq recover”.',
    /** @type {Phrase} */
    heldFor: (witnesses) => 'The database may have been put back to an older state. Draws are ' +
      `refused until these witnesses have answered: ${witnesses}. Start their servers, or an ` +
      'operator runs “micro-seq recover”.',
    /** @type {Phrase} */
    passed: (code, other, prefix, counter) => `${other} has already passed ${code}. Advance ` +
      `${prefix} to ${counter} to go on after its codes.`,
    /** @type {Phrase} */
    looksAlike: (other) => `This prefix looks just like ${other}, but differs in spaces or ` +
      'invisible characters. Pick that one.',
    meetsHidden: () => 'Its codes would clash with those of a sequence that you may not use. ' +
      'Ask an administrator.',
    closed: () => 'The sequence is closed. An administrator can open it under Limits.',
    /** @type {Phrase} */
    expired: (day) => `The last valid day of this sequence is ${day}.`,
    /** @type {Phrase} */
    periodClosed: (name) => `The series ${name} is closed for this date. An administrator can ` +
      'open it again under Audit.',
    maskFull: () => 'Its letters and digits are used up. Give the series a longer form of number.',
    released: () => 'A rollback gave this number back, so it must not be on a document.',
    codeTooLong: () => 'The code would be longer than its series allows.',
    /** @type {Phrase} */
    fewToMax: (count) =>
      `Numbers left up to its highest: ${count}. Draw fewer, or raise that under Limits.`,
    /** @type {Phrase} */
    fewToWidth: (count) =>
      `Numbers left in its digits: ${count}. Draw fewer, or give it more digits.`,
    /** @type {Phrase} */
    aboveColumn: (most) => `In this database a counter can reach ${most} at most.`,
    oldSchema: () => 'This needs newer tables. An operator can get them from “micro-seq schema”.',
    missingData: () => 'Its file or tables are missing. An operator must bring them back, or run ' +
      '“micro-seq recover”.',
    locked: () => 'Another program has locked the database.',
    readOnly: () => 'The database takes no writes: it is read-only, or its disk is full.',
    noConnection: () => 'The server cannot use this database.',
    maybeDone: () => 'It is not known whether this was done.',
    /** @type {Phrase} */
    sharedCounter: (one, other) => `The series ${one} and ${other} share a counter.`,
    /** @type {Phrase} */
    printAlike: (one, other) => `The series ${one} and ${other} can print alike, so they may ` +
      'share a counter or have draws refused.',
    meetsItself: () =>
      'This pattern can print one code in two ways. Put a separator after each variable.',
    /** @type {Phrase} */
    moreWarnings: (count) => `Further warnings of this kind: ${count}.`,
    /** @type {Phrase} */
    uncheckedWarnings: (count) => `Checks that were left out, as too slow: ${count}.`,
    unusableSeries: () => 'The server cannot use these settings. Define the series again.',
    /** @type {Phrase} */
    entryAltered: (id) => `The ledger was changed behind the server's back, at entry ${id}.`,
    chainBroken: () => "The ledger was changed behind the server's back.",
  },
};
