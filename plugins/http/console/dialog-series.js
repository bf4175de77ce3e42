// The dialogs that define, edit and delete a series.

import {nonEmpty} from './address.js';
import {get, isError, post, postRepeatable} from './api.js';
import {change, changedNotice} from './changes.js';
import {openDialog} from './dialog.js';
import {box, element} from './dom.js';
import {warningOf} from './explain.js';
import {sample} from './forecast.js';
import {afterPause, isReady, latestInto, valuesOf} from './form.js';
import {text} from './language.js';
import {notice} from './notice.js';
import {SETTINGS, seriesInputs, settingsOf, tidied} from './series-form.js';
import {currentTenant} from './session.js';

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

/** @type {(opened: ?Series, done: () => void) => void} */
export function openDefine(opened, done) {
  const tenant = currentTenant();
  let stored = opened?.source === 'stored' ? opened : null;
  const preview = element('div', {ariaLive: 'polite', className: 'live'});
  const form = openDialog({
    title: opened ? text.editTitle(opened.name) : text.newSeries,
    content: [...seriesInputs(opened), preview],
    verb: opened ? text.save : text.create,
    done,
    submit: save,
  });
  const untouched = stored ? valuesOf(form) : {};

  /** @returns {Params} only what the user changed, so that others' changes stay */
  function request() {
    const {name, ...values} = valuesOf(form);
    const changed = Object.entries(values).filter(([key, value]) => value !== untouched[key]);
    const unset = stored ? SETTINGS.filter((key) => untouched[key] && !values[key]) : [];
    return {
      name,
      tenant,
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
    const params = request();
    try {
      await post('series/define', params);
      return (opened ? text.saved : text.created)(params.name);
    } catch (failure) {
      if (!stored || !isError(failure, 'stale_version')) {
        throw failure;
      }
      const [before, now] = [stored, await get('series/info', {name: params.name, tenant})];
      stored = now;
      refresh();
      return changedNotice(changesOf(before, now), text.saveOverTheirs);
    }
  }

  const refresh = latestInto(preview, async () => {
    if (!isReady(form)) {
      return box('sample', element('small', {}, text.exampleEmpty));
    }
    /** @type {Series} */
    const {example, warnings, pattern} =
      await postRepeatable('series/define', {...request(), dryRun: 'true'});
    const moves =
      stored && (pattern !== stored.pattern || valuesOf(form).restart !== untouched.restart);
    return box('stack', sample(text.example, example),
      moves && element('small', {}, text.patternMoves),
      ...warnings.map((warning) => notice('warning', warningOf(warning))));
  });
  form.addEventListener('input', afterPause(refresh));
  refresh();
}

/** @type {(listed: Series, done: () => void) => void} */
export function openUndefine(listed, done) {
  const which = {name: listed.name, tenant: currentTenant()};
  let seen = listed;
  openDialog({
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
}
