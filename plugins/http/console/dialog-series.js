// The dialogs that define, edit and delete a series, and that take over its count from elsewhere.

import {nonEmpty} from './address.js';
import {dryRun, get, isError, nullOn, post} from './api.js';
import {change, changedNotice} from './changes.js';
import {openDialog} from './dialog.js';
import {box, button, element} from './dom.js';
import {warningOf} from './explain.js';
import {nextCode, sample, showForecast} from './forecast.js';
import {field, isReady, validate, valuesOf} from './form.js';
import {counted, text} from './language.js';
import {notice} from './notice.js';
import {remedyFor} from './remedies.js';
import {SETTINGS, seriesInputs, settingsOf, tidied} from './series-form.js';
import {caller, currentTenant} from './session.js';
import {followTenant, tenantOf} from './tenants.js';

/** @typedef {import('./api.js').Params} Params */
/** @typedef {import('./records.js').Series} Series */

/** @type {(before: Series, now: Series) => string[]} */
function changesOf(before, now) {
  const [old, latest] = [settingsOf(before), settingsOf(now)];
  /** @type {Record<string, string|undefined>} */
  const labels = text.fields;
  return Object.keys({...old, ...latest}).filter((name) => old[name] !== latest[name])
    .map((name) => change(labels[name] ?? name.replace('vars.', ''), old[name], latest[name]));
}

/** @type {(name: string, tenant: string) => Promise<?Series>} the one in force, if the file's */
async function fromFile(name, tenant) {
  /** @type {?Series} */
  const series = await get('series/info', {name, tenant}).catch(nullOn('not_found'));
  return series?.source === 'file' ? series : null;
}

/**
 * Goes on after the last code that another system has used. Later periods are not affected.
 * @type {(series: Params, code: string, done: () => void) => void}
 */
export function openTakeOver({name, tenant}, code, done) {
  const request = () => ({series: name, tenant, code: valuesOf(form).code});
  const form = openDialog({
    title: text.takeOverTitle(name),
    content: [
      element('p', {}, text.takeOverAbout),
      field(text.lastUsed, {name: 'code', className: 'code', value: code, required: true}),
    ],
    verb: text.takeOver,
    done: () => {},
    async submit() {
      if (!await forecast.agreed()) {
        return null;
      }
      const row = await post('sequence/advance', request());
      return text.standsAt(row.prefix, counted(row.sequence));
    },
  });
  form.parentElement?.addEventListener('close', done);
  const forecast = showForecast(form, ['code'], async () =>
    (isReady(form, 'code') ? nextCode(await dryRun('sequence/advance', request()), true) : []));
}

/** @type {(opened: ?Series, done: () => void) => void} */
export function openDefine(opened, done) {
  let stored = opened?.source === 'stored' ? opened : null;
  let afterwards = done;
  /** @type {?import('./remedies.js').Remedy} the one whose button is saving the form */
  let chosen = null;
  const form = openDialog({
    title: opened ? text.editTitle(opened.name) : text.newSeries,
    content: seriesInputs(opened),
    verb: opened ? text.save : text.create,
    done: () => afterwards(),
    submit: save,
  });
  const untouched = stored ? valuesOf(form) : {};

  /** @returns {Params} only what the user changed, so that others' changes stay */
  function request() {
    const values = valuesOf(form);
    const changed = Object.entries(values).filter(([key, value]) => value !== untouched[key] &&
      (key.startsWith('vars.') || SETTINGS.some((setting) => setting === key)));
    const unset = stored ? SETTINGS.filter((key) => untouched[key] && !values[key]) : [];
    return {
      name: values.name,
      tenant: tenantOf(form),
      ...nonEmpty({
        ...Object.fromEntries(changed.map(
          ([key, value]) => [key, key.startsWith('vars.') ? tidied(value) : value])),
        unset: unset.join(','),
        version: stored?.version ?? '',
      }),
    };
  }

  /** @returns {Promise<import('./dialog.js').Outcome>} */
  async function save() {
    const remedy = chosen;
    chosen = null;
    if (!await forecast.agreed()) {
      return null;
    }
    const [params, {lastUsed}] = [request(), valuesOf(form)];
    const {name, tenant} = params;
    const finish = () => followTenant(tenant) || done();
    try {
      stored = await post('series/define', params);
      const followUp = await remedy?.apply();
      afterwards = lastUsed ? () => openTakeOver(params, lastUsed, finish) :
        () => (followUp ? followUp(finish) : finish());
      return (opened ? text.saved : text.created)(name);
    } catch (failure) {
      if (!stored || !isError(failure, 'stale_version')) {
        throw failure;
      }
      const [before, now] = [stored, await get('series/info', {name, tenant})];
      stored = now;
      forecast.refresh();
      return changedNotice(changesOf(before, now), text.saveOverTheirs);
    }
  }

  /** @type {(remedy: import('./remedies.js').Remedy) => HTMLElement} */
  const remedyButton = (remedy) => button(remedy.label, () => {
    /** @type {HTMLInputElement} */ (form.elements.namedItem('understood')).checked = true;
    chosen = validate(form) ? remedy : null;
    form.requestSubmit();
  });

  const forecast = showForecast(form, null, async () => {
    if (!isReady(form, 'name', 'tenant', ...SETTINGS)) {
      return [box('sample', element('small', {}, text.exampleEmpty))];
    }
    const params = request();
    /** @type {[Series & import('./records.js').Forecast, ?Series]} */
    const [series, hidden] = await Promise.all([
      dryRun('series/define', params),
      params.tenant ? fromFile(params.name, params.tenant) : null,
    ]);
    const remedy = remedyFor(series, params.tenant);
    return [
      ...(valuesOf(form).lastUsed ?
        [sample(text.example, series.example), element('small', {}, text.takeOverFollows)] :
        nextCode(series, true, remedy && remedyButton(remedy))),
      hidden && notice('plain', text.hidesFile(params.tenant, hidden.pattern)),
      ...series.warnings.map((warning) => notice('warning', warningOf(warning))),
    ];
  });
}

/** @type {(listed: Series, done: () => void) => void} */
export function openUndefine(listed, done) {
  const which = {name: listed.name, tenant: currentTenant()};
  let seen = listed;
  const form = openDialog({
    title: text.deleteTitle(listed.name),
    content: [element('p', {}, text.undefineAbout)],
    verb: text.delete,
    destructive: true,
    done,
    async submit() {
      const now = await get('series/info', which);
      const changes = changesOf(seen, now);
      seen = now;
      if (changes.length > 0) {
        return changedNotice(changes, text.checkAndRepeat(listed.name));
      }
      await post('series/undefine', which);
      return text.deleted(listed.name);
    },
  });
  showForecast(form, [], async () => {
    // A token that is bound to a tenant cannot see past that tenant's own series.
    const hidden = which.tenant && !caller?.tenant && await fromFile(listed.name, '');
    return [notice('warning', hidden ? text.fileReturns(hidden.pattern) :
      text[caller?.tenant ? 'fileMayReturn' : 'noneInForce'])];
  });
}
