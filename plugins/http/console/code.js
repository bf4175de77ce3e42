// Reads and spells codes, to show what an action will do. The server checks every code it is sent.

/** @typedef {import('./api.js').Params} Params */
/** @typedef {import('./records.js').Series} Series */

const COUNTER = '{n}';
const CHECK = /\{check:(\w+)\}/;
const YEAR = /^[fw]?yy/;

/** How many digits each built-in field prints. */
const DIGITS = new Map(Object.entries({
  'yyyy': 4, 'yy': 2, 'MM': 2, 'dd': 2, 'HH': 2, 'Q': 1, 'ww': 2, 'wyyyy': 4, 'wyy': 2, 'DDD': 3,
  'fyyyy': 4, 'fyy': 2, 'fyyyy_end': 4, 'fyy_end': 2,
  'check:luhn': 1, 'check:gs1': 1, 'check:mod97': 2,
}));

/** @type {(plain: string) => string} */
const literally = (plain) => plain.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/**
 * A regular expression for what a pattern prints.
 * @type {(pattern: string, expressionOf: (field: string) => string) => RegExp}
 */
function expression(pattern, expressionOf) {
  const pieces = pattern.split(/\{([^{}]*)\}/);
  return new RegExp(
    `^${pieces.map((piece, at) => (at % 2 ? expressionOf(piece) : literally(piece))).join('')}$`,
    'u');
}

/** @type {(pattern: string) => string[]} */
const fieldsOf = (pattern) => [...pattern.matchAll(/\{([^{}]*)\}/g)].map((match) => match[1]);

/** @type {(pattern: string) => string[]} */
export const variablesOf = (pattern) =>
  [...new Set(fieldsOf(pattern))].filter(
    (name) => /^[\w-]+$/.test(name) && name !== 'n' && !DIGITS.has(name));

/** @type {(series: Series) => boolean} */
export const printsDate = ({pattern, vars}) =>
  fieldsOf(pattern).some((name) => DIGITS.has(name) && !name.includes(':') && !(name in vars));

/**
 * A series' pattern with the values of `target` filled in, spelt as a row's prefix is.
 * @type {(series: Series, target: Params) => string}
 */
export const formOf = ({pattern}, target) =>
  pattern.replace(/\{([^{}]*)\}/g,
    (field, name) => (name.startsWith('n:') ? COUNTER : target[`vars.${name}`] ?? field));

/**
 * Cuts a code round its number.
 * @type {(prefix: string, code: string) => ?{head: string, digits: string, tail: string}}
 */
export function cut(prefix, code) {
  if (!prefix.includes(COUNTER)) {
    const digits = code.slice(prefix.length);
    const fits = code.startsWith(prefix) && /^\d+$/.test(digits);
    return fits ? {head: prefix, digits, tail: ''} : null;
  }
  /** @type {(field: string) => string} */
  const printed = (field) =>
    (DIGITS.has(field) ? `\\d{${DIGITS.get(field)}}` : literally(`{${field}}`));
  const [before, after] =
    prefix.split(COUNTER).map((side) => expression(side, printed).source.slice(1, -1));
  const match = code.match(new RegExp(`^(${before})(\\d+)(${after})$`, 'u'));
  return match && {head: match[1], digits: match[2], tail: match[3]};
}

/** @type {(prefix: string, code: string) => ?bigint} */
export function numberIn(prefix, code) {
  const parts = cut(prefix, code);
  return parts && BigInt(parts.digits);
}

/** @type {(kind: string, before: string) => string} */
function checkDigits(kind, before) {
  if (kind === 'mod97') {
    const digits = before.replace(/[^0-9a-z]/gi, '')
      .replace(/[a-z]/gi, (letter) => String(parseInt(letter, 36)));
    return String(98n - BigInt(`${digits}00`) % 97n).padStart(2, '0');
  }
  /** @type {(digit: number) => number} */
  const weighted = (digit) => (kind === 'gs1' ? digit * 3 : digit * 2 - (digit > 4 ? 9 : 0));
  const sum = [...before.replace(/\D/g, '')].reverse().map(Number)
    .reduce((total, digit, at) => total + (at % 2 ? digit : weighted(digit)), 0);
  return String((10 - sum % 10) % 10);
}

/**
 * The code of a number. Date fields that the prefix leaves open stay as they are.
 * @type {(prefix: string, width: number, number: bigint) => string}
 */
export function codeOf(prefix, width, number) {
  const digits = String(number).padStart(width, '0');
  if (!prefix.includes(COUNTER)) {
    return prefix + digits;
  }
  return prefix.replace(COUNTER, digits).replace(CHECK, (field, kind, at, code) =>
    (code.slice(0, at).includes('{') ? field : checkDigits(kind, code.slice(0, at))));
}

/**
 * The code of a number within a draw, with the date and width that the draw printed.
 * @type {(entry: import('./records.js').Entry, number: bigint) => string}
 */
export function codeWithin({prefix, firstCode}, number) {
  const parts = cut(prefix, firstCode);
  if (!parts) {
    return '';
  }
  const check = prefix.includes(COUNTER) && prefix.match(CHECK);
  let {tail} = parts;
  if (check) {
    /** @type {(fields: string) => number} */
    const printedLength = (fields) =>
      fields.replace(/\{([^{}]*)\}/g, (_, name) => '0'.repeat(DIGITS.get(name) ?? 0)).length;
    const at = printedLength(prefix.slice(prefix.indexOf(COUNTER), check.index));
    tail = tail.slice(0, at) + check[0] + tail.slice(at + printedLength(check[0]));
  }
  return codeOf(parts.head + COUNTER + tail, parts.digits.length, number);
}

/**
 * What a row's prefix says of its series' variables and year.
 * @type {(series: Series, prefix: string) => ?{vars: Params, year: string}} null for another's row
 */
export function readPrefix({pattern, vars}, prefix) {
  const match = prefix.match(expression(pattern, (field) => {
    const allowed = vars[field];
    if (allowed) {
      return `(${Array.isArray(allowed) ? allowed.map(literally).join('|') : globSource(allowed)})`;
    }
    return field.startsWith('n:') ? '(\\{n\\}|$)' : `(\\d{${DIGITS.get(field)}}|\\{${field}\\})`;
  }));
  if (!match) {
    return null;
  }
  const printed = fieldsOf(pattern).map((name, at) => ({name, value: match[at + 1]}));
  const year = printed.find(
    ({name, value}) => !(name in vars) && YEAR.test(name) && /^\d+$/.test(value));
  return {
    vars: Object.fromEntries(printed.filter(({name}) => name in vars)
      .map(({name, value}) => [`vars.${name}`, value])),
    year: year ? year.value.padStart(4, '20') : '',
  };
}

/** @type {(glob: string) => string} */
const globSource = (glob) =>
  [...glob].map((sign) => (sign === '*' ? '.*' : sign === '?' ? '.' : literally(sign))).join('');

/** @type {(glob: string, value: string) => boolean} */
export const matchesGlob = (glob, value) => new RegExp(`^${globSource(glob)}$`, 'u').test(value);
