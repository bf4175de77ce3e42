// The list of series.

import {addressOf, nonEmpty, remember} from './address.js';
import {get} from './api.js';
import {SHORT_TEXT} from './checks.js';
import {openDefine, openTakeOver, openUndefine} from './dialog-series.js';
import {badge, box, button, element, heading, link} from './dom.js';
import {warningOf} from './explain.js';
import {field, onSearch, submitButton, valuesOf} from './form.js';
import {text} from './language.js';
import {rowActions} from './menu.js';
import {pagedTable} from './paged-table.js';
import {currentTenant, may} from './session.js';

/** @typedef {import('./records.js').Series} Series */

/** @type {(series: Series, reload: () => void) => HTMLElement} */
function actions(series, reload) {
  const stored = series.source === 'stored';
  const {name} = series;
  /** @type {(label: string, open: () => void) => HTMLElement} */
  const item = (label, open) => button(label, open, 'link');
  return rowActions({
    id: `menu-${name}`,
    name,
    main: link(may('draw') ? text.draw : text.preview, addressOf('draw', {series: name})),
    others: [
      link(text.audit, addressOf('audit', {series: name})),
      // A tenant may store a series of its own in place of one from the file.
      may('define') && (stored || currentTenant()) &&
        item(text.edit, () => openDefine(series, reload)),
      may('edit') &&
        item(text.takeOver, () => openTakeOver({name, tenant: currentTenant()}, '', reload)),
    ],
    destructive: may('define') && stored && item(text.delete, () => openUndefine(series, reload)),
  });
}

/** @type {(series: Series) => HTMLElement} */
const pattern = (series) =>
  box('', element('span', {className: 'code'}, series.pattern),
    series.gapless && badge('plain', text.fields.gapless),
    ...Object.entries(series.vars).map(([name, allowed]) =>
      element('small', {}, `${name}: ${[allowed].flat().join(', ')}`)),
    ...series.warnings.map((warning) =>
      element('small', {className: 'warning toned', title: warning}, warningOf(warning))));

/** @type {(reload: () => void) => import('./paged-table.js').Column<Series>[]} */
const columns = (reload) => [
  {title: text.fields.name, className: 'lead', cell: (series) => series.name},
  {title: text.fields.pattern, className: 'pattern', cell: pattern},
  {title: text.example, className: 'code example', cell: (series) => series.example},
  {title: text.source, className: 'source', cell: (series) => text.sources[series.source]},
  {title: text.actions, className: 'actions', cell: (series) => actions(series, reload)},
];

/** @type {import('./main.js').View} */
export async function seriesView(params) {
  const filter = {type: 'search', name: 'name', value: params.name ?? '', ...SHORT_TEXT};
  const form = element('form', {className: 'filters', role: 'search'},
    box('together',
      field(text.fields.name, {...filter, placeholder: text.contains}),
      submitButton(text.search, '')));
  const table = pagedTable({
    read: (query) => get('series/page', query),
    columns,
    empty: (query) => (query.name ? text.noMatch : text.noSeriesYet),
    onLoad: (query) => remember('series', query),
  });
  onSearch(form, () => table.search(nonEmpty(valuesOf(form))));
  table.search(nonEmpty({current: params.current, size: params.size, name: params.name}));
  return box('',
    heading(text.series, text.seriesAbout,
      may('define') && button(text.newSeries, () => openDefine(null, table.reload), 'primary')),
    box('card', form, table.node));
}
